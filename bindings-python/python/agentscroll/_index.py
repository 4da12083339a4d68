"""The search index."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agentscroll import _native
from agentscroll._base import restored_by_call, to_json, to_text
from agentscroll._generated import IndexedSession, IndexStatus, IndexUpdate, Passage, SearchResults
from agentscroll._history import History, When, to_ids, to_instant
from agentscroll._job import OnProgress, StrPath, one, to_path


class Index:
    """Finds sessions by their words, across all agents.

    It holds titles, prompts, replies, commands, edited paths and the head of failed tools' output,
    redacted before they are written. A session whose source vanishes stays, marked `missing`, so
    the file is the user's data and no cache. Threads and processes can share it, and it pickles.

    Args:
        history: What is indexed; by default, this machine's history. Its filters narrow searches.
        path: The file, or a folder for it. By default it is in the user's data folder.
    """

    def __init__(self, *, history: History | None = None, path: StrPath | None = None) -> None:
        if not isinstance(history, History | None):
            raise TypeError("`history` must be a History")
        self._history = history or History()
        given = None if path is None else to_path(path)
        self._path = _native.index_path(self._history._options, given)

    @property
    def path(self) -> Path:
        """Its file, which the first update creates."""
        return Path(self._path)

    def search(
        self,
        words: str = "",
        *,
        agents: str | Iterable[str] | None = None,
        project: StrPath | None = None,
        since: When | None = None,
        until: When | None = None,
        role: str | None = None,
        file: StrPath | None = None,
        limit: int = 20,
        offset: int = 0,
        hits: int = 3,
        refresh: bool = True,
        as_you_type: bool = False,
        progress: OnProgress | None = None,
    ) -> SearchResults:
        """The sessions that match, the best first. Without words, the newest first.

        Args:
            words: Words, "phrases" and prefixes*. Anything else is text.
            until: Keep sessions that began before this time, and undated ones.
            role: Look only in messages with this role.
            file: Keep sessions that edited this file, or one in this folder: `src/db.rs`.
            limit: The most sessions to give.
            offset: How many of the best to pass over.
            hits: The most hits to give for each session.
            refresh: Whether the index is updated first.
            as_you_type: Take the last word for a prefix, unless a space follows it.

        The other arguments are those of `History`.
        """
        query = {
            "words": words,
            "agents": to_ids(agents),
            "project": None if project is None else to_path(project),
            "since": None if since is None else to_instant(since),
            "until": None if until is None else to_instant(until),
            "role": role,
            "file": None if file is None else to_path(file),
            "limit": limit,
            "offset": offset,
            "hits": hits,
            "refresh": refresh,
            "as_you_type": as_you_type,
        }
        return SearchResults._wrap(self._call({"search": query}, progress))

    def update(self, *, progress: OnProgress | None = None) -> IndexUpdate:
        """Reads what has changed. One that is interrupted keeps what it has done."""
        return IndexUpdate._wrap(self._call("update", progress))

    def get(self, key: str) -> IndexedSession:
        """The session with this key or id, or the only one whose key or id starts so."""
        return IndexedSession._wrap(self._call({"get": key}))

    def passages(self, key: str, *, offset: int = 0, limit: int | None = None) -> list[Passage]:
        """The indexed text of a session from a hit's `position` on, even if its source is gone."""
        return [Passage._wrap(it) for it in self._call({"passages": [key, offset, limit]})]

    def forget(self, key: str) -> IndexedSession:
        """Removes a session and its text. No update brings it back, and the agent's files stay."""
        return IndexedSession._wrap(self._call({"forget": key}))

    def remember(self, key: str) -> None:
        """Lets the next update take in a forgotten session again."""
        self._call({"remember": key})

    def prune(self, *, progress: OnProgress | None = None) -> list[IndexedSession]:
        """Updates, and then removes the missing sessions and their text."""
        return [IndexedSession._wrap(it) for it in self._call("prune", progress)]

    def status(self) -> IndexStatus:
        """What it holds. It does not update, and creates no file."""
        return IndexStatus._wrap(self._call("status"))

    def _call(self, call: object, progress: OnProgress | None = False) -> Any:
        job = _native.index(self._history._options, self._path, to_json(call))
        return one(job, self._history._or_own(progress))

    def __reduce__(self) -> tuple[Any, ...]:
        return restored_by_call(type(self), {"history": self._history, "path": self._path})

    def __repr__(self) -> str:
        return f"Index(history={self._history!r}, path={self._path!r})"


def highlight(words: str, text: str, *, as_you_type: bool = False) -> list[tuple[int, int]]:
    """Where a search for `words` matches `text`: each match is `text[start:end]`."""
    return _native.highlight(to_text(words), to_text(text), as_you_type)
