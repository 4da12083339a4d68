"""URIs, and collections of entries."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from agentscroll import _native
from agentscroll._base import Model, restored_by_call, to_json, to_text
from agentscroll._errors import error
from agentscroll._job import Input, Reading, one, to_input
from agentscroll.ccreq._generated import Entry, Parsed
from agentscroll.ccreq._methods import Format


class Uri:
    """The address of a document: an entry in some format. `str` gives its text."""

    def __init__(self, id: str | None, *, format: Format = "markdown") -> None:
        self._id, self._format, self._text = id, format, _native.build_uri(id, format)

    @property
    def id(self) -> str | None:
        """The entry's id; None for the latest."""
        return self._id

    @property
    def format(self) -> str:
        """Which of the entry's documents it names."""
        return self._format

    @classmethod
    def latest(cls, *, format: Format = "markdown") -> Uri:
        """The URI of whichever entry came last."""
        return cls(None, format=format)

    @classmethod
    def parse(cls, text: str) -> Uri:
        """Reads a URI as the editor does, which passes over anything around it."""
        # Not through `__init__`: the editor reads some ids that cannot be written.
        uri = object.__new__(cls)
        uri._id, uri._format, uri._text = _native.parse_uri(to_text(text))
        return uri

    @classmethod
    def find_all(cls, text: str) -> list[Link]:
        """The URIs in a text, as the editor underlines them."""
        found = _native.find_uris(to_text(text))
        return [Link._wrap({"uri": text[a:b], "range": [a, b]}) for a, b in found]

    def __str__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, Uri) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.parse, (str(self),)

    def __repr__(self) -> str:
        return f"Uri.parse({str(self)!r})"


class Link(Model):
    """A URI in a text."""

    @property
    def uri(self) -> Uri:
        """What it says."""
        return Uri.parse(self._data["uri"])

    @property
    def range(self) -> tuple[int, int]:
        """Where it stands: at `text[start:end]`."""
        start, end = self._data["range"]
        return start, end


class RequestLog:
    """The last `limit` entries, as the editor keeps them. It iterates from the oldest."""

    def __init__(self, entries: Iterable[Entry] = (), *, limit: int = 100) -> None:
        self._entries = deque(entries, limit)
        self._listeners: dict[object, Callable[[Entry], object]] = {}

    @property
    def latest(self) -> Entry | None:
        """The entry that came last, of any kind."""
        return self._entries[-1] if self._entries else None

    def push(self, entry: Entry) -> Entry | None:
        """Adds an entry and tells the listeners. Gives the oldest one back if that had to go."""
        if self._entries.maxlen == 0:
            return entry
        dropped = self._entries[0] if len(self) == self._entries.maxlen else None
        self._entries.append(entry)
        for listener in [*self._listeners.values()]:
            listener(entry)
        return dropped

    def get(self, uri: Uri | str) -> Entry | None:
        """The entry that a URI names. Of several with one id, it is the oldest."""
        id = _uri(uri).id
        return self.latest if id is None else next((it for it in self if it.id == id), None)

    def render(self, uri: Uri | str) -> str:
        """The document that a URI names. Fails with the code `request_not_found`."""
        if entry := self.get(uri):
            return entry.render(format=_uri(uri).format)
        raise error("request_not_found", "the log has no such entry")

    def on_change(self, listener: Callable[[Entry], object]) -> Callable[[], object]:
        """Has `push` call `listener` with each new entry. Gives a function that ends this."""
        key = object()
        self._listeners[key] = listener
        return lambda: self._listeners.pop(key, None)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return restored_by_call(type(self), {"entries": [*self], "limit": self._entries.maxlen})


def entries(path: Input) -> Reading[Parsed]:
    """The entries of a `.chatreplay.json`, an archive or a saved document: a path, or bytes."""
    return Reading(_native.entries(to_input(path)), Parsed._wrap)


def replay(entries: Iterable[Entry], *, texts: Mapping[str, str] | None = None) -> dict[str, str]:
    """Applies the recorded edits, in order, to texts by their paths. It touches no file.

    A path without a text starts empty. An edit that does not fit fails with the code `bad_edit`.
    """
    given = {path: to_text(text) for path, text in (texts or {}).items()}
    return dict(one(_native.replay(to_json([it._data for it in entries]), given)))


def _uri(uri: Uri | str) -> Uri:
    return Uri.parse(uri) if isinstance(uri, str) else uri
