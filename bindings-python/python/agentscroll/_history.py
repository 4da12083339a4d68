"""All the history of a machine, a home folder, or some paths."""

from __future__ import annotations

import builtins
import json
import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from typing import Any, Literal

from agentscroll import _native
from agentscroll._base import restored_by_call, to_text
from agentscroll._errors import error
from agentscroll._file import Detail, Limits
from agentscroll._generated import (
    Diagnosis,
    Diagnostic,
    Listing,
    Location,
    Scan,
    Session,
    Source,
    UsageReport,
)
from agentscroll._job import (
    OnProgress,
    Reading,
    Stream,
    StrPath,
    Watch,
    one,
    pace,
    results,
    to_path,
)
from agentscroll._redact import Redactor
from agentscroll._tables import Table, Tables

Prices = StrPath | Mapping[str, Any]
When = datetime | date | timedelta | str


class History:
    """All the history of this machine, of a home folder, or under some paths.

    Copies of a session are merged, and each model call counts once. A source that fails is
    reported, and the others go on. Nothing is cached, and a history pickles.

    Args:
        home: Look only under this folder, in the layouts of Linux, macOS and Windows alike.
        roots: Further folders to search, such as a portable editor's.
        agents: Keep to the agents with these ids.
        since: Keep sessions updated at or after this time, and undated ones. It may be a datetime
            or a date (local unless it has a zone), either in ISO format, or an age as a timedelta.
        paths: In place of a home: only these files, and the history under these folders.
        editors: The `User` folders of further editors of the VS Code family.
        project: Keep sessions whose project is this folder or lies under it.
        detail: How much of each message is read. By default, as much as each call needs.
        include_empty: Also give sessions that have no message.
        threads: How many decode. The default is one for each core, up to 8.
        limits: How large and how deep the content may be.
        progress: True for a tqdm bar, or a function that takes a `Progress`. Each call that reads
            takes this too.
    """

    def __init__(
        self,
        home: StrPath | None = None,
        roots: StrPath | Iterable[StrPath] | None = None,
        agents: str | Iterable[str] | None = None,
        since: When | None = None,
        *,
        paths: StrPath | Iterable[StrPath] | None = None,
        editors: StrPath | Iterable[StrPath] | None = None,
        project: StrPath | None = None,
        detail: Detail | None = None,
        include_empty: bool = False,
        threads: int = 0,
        limits: Limits | None = None,
        progress: OnProgress = False,
    ) -> None:
        if home is not None and paths is not None:
            raise error("invalid_argument", "give `home` or `paths`, not both")
        self._progress = progress
        self._options = {
            "home": None if home is None else to_path(home),
            "paths": None if paths is None else _paths(paths),
            "roots": _paths(roots or []),
            "editors": _paths(editors or []),
            "agents": to_ids(agents),
            "since": None if since is None else to_instant(since),
            "project": None if project is None else to_text(to_path(project)),
            "detail": detail,
            "include_empty": include_empty,
            "threads": threads,
            "limits": dict(limits or {}),
        }

    def sources(self) -> builtins.list[Source]:
        """The files that were found, unread. Each can stand wherever a path can."""
        return [Source._wrap(it) for it in self._one("sources", False)]

    def locations(self) -> builtins.list[Location]:
        """The places that are searched, and what is in each."""
        return [Location._wrap(it) for it in self._one("locations", False)]

    def list(self, *, progress: OnProgress | None = None) -> Listing:
        """Each session without its messages, oldest first."""
        return Listing._wrap(self._one("list", progress))

    def get(self, key: str, *, progress: OnProgress | None = None) -> Session:
        """The session with this key or id, or the only one whose key or id starts so."""
        session: Session = self._one("get", progress, key)
        return session

    def sessions(self, *, progress: OnProgress | None = None) -> Reading[Session]:
        """Each session with its messages, one at a time: oldest first, but store by store."""
        return Reading(self._start("sessions"), lambda session: session, self._or_own(progress))

    def stream(self, *, progress: OnProgress | None = None) -> Stream:
        """The events of all sessions, in the order of `sessions` and in bounded memory."""
        return Stream(self._start, self._or_own(progress))

    def stream_session(self, key: str, *, progress: OnProgress | None = None) -> Stream:
        """The events of the session that `get` would give, in bounded memory."""
        return Stream(lambda call: self._start(f"session_{call}", key), self._or_own(progress))

    def watch(
        self,
        *,
        from_now: bool = False,
        delay: float = 0.05,
        max_delay: float = 0.5,
        poll: bool = False,
        poll_interval: float = 1.0,
    ) -> Watch:
        """All sessions as they are, and then each change, until it is closed. See `follow`."""
        timing = pace(from_now, delay, max_delay, poll, poll_interval)
        return Watch(_native.watch(self._options, timing))

    def scan(self, *, progress: OnProgress | None = None) -> Scan:
        """Totals, overall and for each agent."""
        return Scan._wrap(self._one("scan", progress))

    def diagnose(self, *, progress: OnProgress | None = None) -> Diagnosis:
        """Where it looked, what it found, and everything that was odd."""
        return Diagnosis._wrap(self._one("diagnose", progress))

    def usage(
        self,
        *,
        by: Literal["day", "model", "project", "agent"] | str = "day",
        prices: Prices | None = None,
        progress: OnProgress | None = None,
    ) -> UsageReport:
        """Tokens and costs, summed by group. Days are local. For `prices`, see `tables`."""
        return UsageReport._wrap(self._one("usage", progress, by, prices))

    def tables(
        self,
        *,
        prices: Prices | None = None,
        redact: Redactor | bool = False,
        progress: OnProgress | None = None,
    ) -> Tables:
        """The history as five tables. Each is read when it is first touched.

        `prices` is a file or a mapping in LiteLLM's layout, and overrides the built-in prices.
        `redact` removes secrets from every column; True stands for `Redactor()`.
        """
        if not isinstance(redact, Redactor | bool):
            raise TypeError("`redact` must be a Redactor, True or False")
        redactor = Redactor() if redact is True else redact or None

        def read(name: str) -> Table:
            diagnostics: list[Diagnostic] = []
            job = self._start("table", name, prices, redactor)
            [table] = results(job, diagnostics, self._or_own(progress))
            return Table(name, table, diagnostics)

        return Tables(read)

    def _start(
        self,
        call: str,
        argument: str = "",
        prices: Prices | None = None,
        redactor: Redactor | None = None,
    ) -> _native.Job:
        if isinstance(prices, Mapping):
            table: str | bytes | None = json.dumps({**prices}).encode()
        else:
            table = None if prices is None else to_path(prices)
        rules = redactor._native if redactor else None
        return _native.history(call, self._options, to_text(argument), table, rules)

    def _one(self, call: str, progress: OnProgress | None, *arguments: Any) -> Any:
        return one(self._start(call, *arguments), self._or_own(progress))

    def _or_own(self, progress: OnProgress | None) -> OnProgress:
        return self._progress if progress is None else progress

    def __reduce__(self) -> tuple[Any, ...]:
        return restored_by_call(type(self), {**self._options, "progress": self._progress})

    def __repr__(self) -> str:
        given = (f"{key}={value!r}" for key, value in self._options.items() if value)
        return f"History({', '.join(given)})"


def _paths(paths: StrPath | Iterable[StrPath]) -> list[str]:
    return [to_path(it) for it in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def to_ids(agents: str | Iterable[str] | None) -> list[str]:
    return [agents] if isinstance(agents, str) else [*(agents or [])]


def to_instant(when: When) -> str:
    try:
        if isinstance(when, str):
            when = datetime.fromisoformat(when.replace("Z", "+00:00"))
        if isinstance(when, timedelta):
            when = datetime.now(timezone.utc) - abs(when)
        moment = when if isinstance(when, datetime) else datetime.combine(when, time())
        return moment.astimezone(timezone.utc).isoformat()
    except (ValueError, OverflowError, OSError):
        message = "expected a date or time of the years 1 to 9999, or its ISO format"
        raise error("invalid_argument", message) from None
