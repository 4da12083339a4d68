"""Reading one file, or bytes."""

from __future__ import annotations

from typing import Any, Literal

from agentscroll import _native
from agentscroll._generated import Diagnostic, Session, Update
from agentscroll._job import Input, Reading, Stream, StrPath, pace, results, to_input, to_path

Detail = Literal["summary", "text", "full"]


def read(
    source: Input,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
) -> Session:
    """The one session of a file, with its subagents. For a store of several, use `read_all`.

    Args:
        source: A path, or the content of a file as bytes.
        agent: Whose history it is. By default the content tells.
        detail: How much of each message is read.
        companions: Whether the other files of the session are read too.
        threads: How many decode. The default is one for each core, up to 8.
    """
    job = _native.file("read", to_input(source), agent, detail, companions, threads)
    found: list[Session] = list(results(job, []))
    return found[0]


def read_all(
    source: Input,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
) -> list[Session]:
    """Every session of a file, empty ones included. The arguments are those of `read`."""
    job = _native.file("read_all", to_input(source), agent, detail, companions, threads)
    return list(results(job, []))


def stream(
    source: Input,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
) -> Stream:
    """The events of a file of any size. The arguments are those of `read`."""
    given = to_input(source)
    return Stream(lambda call: _native.file(call, given, agent, detail, companions, threads))


def follow(
    path: StrPath,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    from_now: bool = False,
    delay: float = 0.05,
    max_delay: float = 0.5,
    poll: bool = False,
    poll_interval: float = 1.0,
) -> Reading[Update]:
    """The sessions of a file as they are, and then each change, until it is closed.

    Args:
        from_now: Leave out what is there at the start.
        delay: The seconds that a file must be quiet before it is read.
        max_delay: The seconds that a file which is never quiet waits at most.
        poll: Do without the system's file events.
        poll_interval: The seconds between sweeps.

    The other arguments are those of `read`.
    """
    timing = pace(from_now, delay, max_delay, poll, poll_interval)
    return Reading(_native.follow(to_path(path), agent, detail, companions, timing), Update._wrap)


def records(source: Input, *, agent: str | None = None) -> Reading[Any]:
    """The vendor's own records of a file, one at a time, as plain JSON values.

    They are the lines of a log, the elements of an array, the rows of a database, or else the one
    document. A flat file of Copilot Chat gives its header and then each request. A format that is
    not JSON raises `UnknownFormatError`.
    """
    job = _native.file("records", to_input(source), agent, "full", False, 0)
    return Reading(job, lambda record: record)


def validate(source: Input, *, agent: str | None = None) -> list[Diagnostic]:
    """Checks every field of a file against its format, and says which is wrong and where."""
    [found] = results(_native.file("validate", to_input(source), agent, "full", False, 0), [])
    return [Diagnostic._wrap(it) for it in found]


def raw(ref: str, content: bytes | None = None) -> bytes:
    """The vendor's exact bytes behind one of `Message.refs`.

    Give `content` if the session was read from bytes. Raises `SourceChangedError` if the record is
    no longer at its place.
    """
    return _native.fetch(ref, content, False)


def attachment_bytes(ref: str, content: bytes | None = None) -> bytes:
    """The decoded content behind `Attachment.ref`. See `raw`."""
    return _native.fetch(ref, content, True)


def agents() -> dict[str, str]:
    """The name of each agent that can be read, by its id."""
    return dict(_native.agents())
