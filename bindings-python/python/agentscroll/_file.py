"""Reading one file, or bytes."""

from __future__ import annotations

from typing import Any, Literal, TypedDict, cast

from agentscroll import _native
from agentscroll._base import Model
from agentscroll._errors import error
from agentscroll._generated import Diagnostic, Session
from agentscroll._job import (
    Bytes,
    Input,
    Reading,
    Stream,
    StrPath,
    Watch,
    one,
    pace,
    results,
    to_input,
    to_path,
)

Detail = Literal["summary", "text", "full"] | str


class Agent(Model):
    """A coding agent whose history can be read."""

    @property
    def id(self) -> str:
        """What sessions and filters call it, such as `claude-code`."""
        return cast(str, self._get("id"))

    @property
    def name(self) -> str:
        """The product's name."""
        return cast(str, self._get("name"))


class Limits(TypedDict, total=False):
    """How large and how deep input may be. The defaults lie above what agents write.

    Attributes:
        nesting: How deep arrays and objects may nest in one record.
        record_size: The most bytes that are held as one piece, such as a line.
        decompressed_size: The most bytes that one compressed file or value may unpack to.
        array_index: How far the indexes of a mutation log may reach past their arrays' ends.
        archive_members: The most members that are read of one archive.
    """

    nesting: int
    record_size: int
    decompressed_size: int
    array_index: int
    archive_members: int


def _options(
    agent: str | None,
    limits: Limits | None,
    detail: Detail = "full",
    companions: bool = False,
    threads: int = 0,
) -> dict[str, object]:
    given = {"agent": agent, "detail": detail, "companions": companions, "threads": threads}
    return {**given, "limits": dict(limits or {})}


def read(
    path: Input,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
    limits: Limits | None = None,
) -> Session:
    """The one session of a file, with its subagents. For a store of several, use `read_all`.

    Args:
        path: A path, or the content of a file as bytes.
        agent: Whose history it is. By default the content tells.
        detail: How much of each message is read.
        companions: Whether the other files of the session are read too.
        threads: How many decode. The default is one for each core, up to 8.
        limits: How large and how deep the content may be.
    """
    options = _options(agent, limits, detail, companions, threads)
    job = _native.file("read", to_input(path), options)
    return cast(Session, one(job))


def read_all(
    path: Input,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
    limits: Limits | None = None,
) -> list[Session]:
    """Every session of a file, empty ones included. The arguments are those of `read`."""
    options = _options(agent, limits, detail, companions, threads)
    job = _native.file("read_all", to_input(path), options)
    return list(results(job, []))


def stream(
    path: Input,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
    limits: Limits | None = None,
) -> Stream:
    """The events of a file of any size. The arguments are those of `read`."""
    given, options = to_input(path), _options(agent, limits, detail, companions, threads)
    return Stream(lambda call: _native.file(call, given, options))


def follow(
    path: StrPath,
    *,
    agent: str | None = None,
    detail: Detail = "full",
    companions: bool = True,
    threads: int = 0,
    limits: Limits | None = None,
    from_now: bool = False,
    delay: float = 0.05,
    max_delay: float = 0.5,
    poll: bool = False,
    poll_interval: float = 1.0,
) -> Watch:
    """The sessions of a file as they are, and then each change, until it is closed.

    Args:
        from_now: Leave out what is there at the start.
        delay: The seconds that a file must be quiet before it is read.
        max_delay: The seconds that a file which is never quiet waits at most.
        poll: Do without the system's file events.
        poll_interval: The seconds between sweeps.

    The other arguments are those of `read`.
    """
    if isinstance(path, Bytes):
        raise error("invalid_argument", "only a file can be followed")
    timing = pace(from_now, delay, max_delay, poll, poll_interval)
    options = _options(agent, limits, detail, companions, threads)
    return Watch(_native.follow(to_path(path), options, timing))


def records(path: Input, *, agent: str | None = None, limits: Limits | None = None) -> Reading[Any]:
    """The vendor's own records of a file, one at a time, as plain JSON values.

    They are the lines of a log, the elements of an array, the rows of a database, or else the one
    document. A flat file of Copilot Chat gives its header and then each request. A format that is
    not JSON raises `UnknownFormatError`.
    """
    job = _native.file("records", to_input(path), _options(agent, limits))
    return Reading(job, lambda record: record)


def validate(
    path: Input, *, agent: str | None = None, limits: Limits | None = None
) -> list[Diagnostic]:
    """Checks every field of a file against its format, and says which is wrong and where."""
    found = one(_native.file("validate", to_input(path), _options(agent, limits)))
    return [Diagnostic._wrap(it) for it in found]


def raw(ref: str, *, content: Bytes | None = None) -> bytes:
    """The vendor's exact bytes behind one of `Message.refs`.

    Give `content` if the session was read from bytes. Raises `SourceChangedError` if the record is
    no longer at its place.
    """
    return _fetch(ref, content, False)


def attachment_bytes(ref: str, *, content: Bytes | None = None) -> bytes:
    """The decoded content behind `Attachment.ref`. See `raw`."""
    return _fetch(ref, content, True)


def _fetch(ref: str, content: Bytes | None, decode: bool) -> bytes:
    given = content if content is None or isinstance(content, bytes) else bytes(memoryview(content))
    return cast(bytes, one(_native.fetch(ref, given, decode)))


def agents() -> list[Agent]:
    """Every agent that this version reads."""
    return [Agent._wrap({"id": id, "name": name}) for id, name in _native.agents()]
