"""Waits for work that the native module does on a thread of its own."""

from __future__ import annotations

import os
import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any, TypeVar, cast

from agentscroll import _native
from agentscroll._base import Model, parse_json
from agentscroll._errors import DamageWarning
from agentscroll._generated import Diagnostic, Event, Message, Session, Update

# Builds the table of agents now. A fork while a thread builds it would leave the child waiting.
_native.agents()

T = TypeVar("T")
R = TypeVar("R", bound="Reading[Any]")

StrPath = str | os.PathLike[str]
Bytes = bytes | bytearray | memoryview
Input = StrPath | Bytes


class Progress(Model):
    """How far a call is. One that passes over the files twice counts them twice."""

    @property
    def files_done(self) -> int:
        """The files that have been read."""
        return cast(int, self._get("files_done"))

    @property
    def files_total(self) -> int:
        """The files that there are to read."""
        return cast(int, self._get("files_total"))

    @property
    def bytes_done(self) -> int:
        """The bytes that have been read."""
        return cast(int, self._get("bytes_done"))

    @property
    def bytes_total(self) -> int:
        """The bytes that there are to read."""
        return cast(int, self._get("bytes_total"))


_PROGRESS = ("files_done", "files_total", "bytes_done", "bytes_total")

OnProgress = bool | Callable[[Progress], object]


def to_path(path: StrPath) -> str:
    return os.path.expanduser(os.fsdecode(path))


def to_input(source: Input) -> str | bytes:
    return bytes(source) if isinstance(source, Bytes) else to_path(source)


def pace(
    from_now: bool, delay: float, max_delay: float, poll: bool, poll_interval: float
) -> dict[str, object]:
    times = {"delay": delay, "max_delay": max_delay, "poll_interval": poll_interval}
    return {"from_now": from_now, "poll": poll, **times}


def results(
    job: _native.Job, diagnostics: list[Diagnostic], progress: OnProgress = False
) -> Generator[Any, None, None]:
    """The job's values. Each wait is short and without the GIL, so Ctrl-C gets through."""
    with ExitStack() as stack:
        stack.callback(job.close)
        report = _bar(stack) if progress is True else progress
        shown = (0, 0, 0, 0)
        while True:
            kind, content = job.poll()
            if report and shown != (shown := job.progress()):
                report(Progress._wrap(dict(zip(_PROGRESS, shown, strict=True))))
            match kind:
                case "value":
                    yield parse_json(content)
                case "session":
                    yield Session._join(*content)
                case "whole":
                    yield content
                case "diagnostics":
                    found = [Diagnostic._wrap(it) for it in parse_json(content)]
                    diagnostics += found
                    _warn([it for it in found if it.is_problem])
                case "end":
                    return


def one(job: _native.Job, progress: OnProgress = False) -> Any:
    [value] = results(job, [], progress)
    return value


def _bar(stack: ExitStack) -> Callable[[Progress], object]:
    from tqdm.auto import tqdm

    # It appears once there is something to show.
    @cache
    def bar() -> Any:
        return stack.enter_context(tqdm(desc="agentscroll", unit="B", unit_scale=True))

    def show(progress: Progress) -> None:
        bar().total = progress.bytes_total
        bar().update(progress.bytes_done - bar().n)

    return show


def _warn(problems: list[Diagnostic]) -> None:
    if not problems:
        return
    # The warning names the caller's line, however deep in the package this is.
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("agentscroll."):
        level, frame = level + 1, frame.f_back
    more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
    warnings.warn(f"{problems[0]}{more}", DamageWarning, stacklevel=level)


class Reading(Iterator[T]):
    """An iterator that reads a step ahead. Closing or dropping it stops the work.

    Attributes:
        diagnostics: What was passed over. It is complete once the iteration has ended.
    """

    diagnostics: list[Diagnostic]

    def __init__(
        self, job: _native.Job, convert: Callable[[Any], T], progress: OnProgress = False
    ) -> None:
        self.diagnostics = []
        self._job = job
        self._results, self._convert = results(job, self.diagnostics, progress), convert
        # The first value only says that the source is open.
        next(self._results)

    def __next__(self) -> T:
        return self._convert(next(self._results))

    def close(self) -> None:
        """Stops reading, and waits until files and threads are freed. Any thread may call it."""
        self._job.close()
        # A thread that is waiting for an item ends the generator itself.
        with suppress(ValueError):
            self._results.close()
        while self._job.is_running():
            time.sleep(0.001)

    def __enter__(self: R) -> R:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Watch(Reading[Update]):
    """Updates as they come. Waiting for the next ends only when it is closed."""

    def __init__(self, job: _native.Job) -> None:
        super().__init__(job, Update._wrap)

    def refresh(self) -> None:
        """Looks at every file now. One more `ReadyUpdate` follows what was found."""
        self._job.refresh()


class Stream(Reading[Event]):
    """The events of a file or a history, in bounded memory. Damage is among the events."""

    def __init__(self, start: Callable[[str], _native.Job], progress: OnProgress = False) -> None:
        super().__init__(start("stream"), Event._wrap, progress)
        self._start, self._progress = start, progress

    def messages(self) -> Reading[Message]:
        """In place of the events: the messages of all chats from the start, their flags final."""
        self.close()
        return Reading(self._start("messages"), Message._wrap, self._progress)
