# Written by scripts/generate.py from the Rust types. Do not edit.

from __future__ import annotations

from datetime import datetime
from typing import Any

from agentscroll import _methods
from agentscroll._base import Model, parse_time

__all__ = [
    "AgentTotals",
    "Attachment",
    "Chat",
    "ChatParent",
    "ChatStartEvent",
    "CompactionPart",
    "ContextPart",
    "Cost",
    "Counts",
    "Diagnosis",
    "Diagnostic",
    "DiagnosticEvent",
    "DiagnosticUpdate",
    "Event",
    "FileEdit",
    "Fork",
    "Fragment",
    "Git",
    "HeaderUpdate",
    "Hit",
    "IndexStatus",
    "IndexUpdate",
    "IndexedSession",
    "Listing",
    "Location",
    "Message",
    "MessageEvent",
    "OtherPart",
    "Part",
    "Passage",
    "Position",
    "ReadyUpdate",
    "ReasoningPart",
    "RemovedUpdate",
    "ResetUpdate",
    "Scan",
    "SearchResults",
    "Session",
    "SessionEndEvent",
    "SessionMatch",
    "SessionStartEvent",
    "Source",
    "SourceFile",
    "SupersededEvent",
    "SupersededUpdate",
    "TextEdit",
    "TextPart",
    "TextRange",
    "Tokens",
    "ToolCall",
    "ToolResult",
    "Update",
    "UpsertUpdate",
    "Usage",
    "UsageGroup",
    "UsageReport",
    "WithdrawnUpdate",
]


class Event(_methods.Event, tag="type"):
    """One step of reading. `session` is a session's key, and `chat` a chat's id in it.

    Sessions never overlap. The chats of one session may interleave.
    """

    @property
    def type(self) -> str:
        """Which kind of `Event` this is."""
        return self._get("type")  # type: ignore[no-any-return]


class SessionStartEvent(Event, kind="session_start"):
    """A session begins."""

    @property
    def header(self) -> Session:
        """What is known so far. Only `key`, `agent`, `id`, `format` and `detail` are final."""
        return self._get("header", Session._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class ChatStartEvent(Event, kind="chat_start"):
    """A chat begins. The main chat comes first."""

    @property
    def chat(self) -> str:
        """The chat's id."""
        return self._get("chat")  # type: ignore[no-any-return]

    @property
    def header(self) -> Chat:
        """The chat, without messages."""
        return self._get("header", Chat._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class MessageEvent(Event, kind="message"):
    """A finished message. Each comes once."""

    @property
    def chat(self) -> str:
        """The chat's id."""
        return self._get("chat")  # type: ignore[no-any-return]

    @property
    def message(self) -> Message:
        """The message."""
        return self._get("message", Message._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class SupersededEvent(Event, kind="superseded"):
    """Earlier messages turned out to be rewound, retried or edited away."""

    @property
    def chat(self) -> str:
        """The chat's id."""
        return self._get("chat")  # type: ignore[no-any-return]

    @property
    def ids(self) -> list[str]:
        """The ids of the messages."""
        return self._get("ids")  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class DiagnosticEvent(Event, kind="diagnostic"):
    """Something odd in a source."""

    @property
    def diagnostic(self) -> Diagnostic:
        """What and where."""
        return self._get("diagnostic", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str | None:
        """The session's key; None when the matter belongs to no session."""
        return self._get("session")  # type: ignore[no-any-return]


class SessionEndEvent(Event, kind="session_end"):
    """A session is complete."""

    @property
    def header(self) -> Session:
        """The final header, with counts, usage, diagnostics, and chats without their messages."""
        return self._get("header", Session._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class Part(Model, tag="type"):
    """One piece of a message's content."""

    @property
    def type(self) -> str:
        """Which kind of `Part` this is."""
        return self._get("type")  # type: ignore[no-any-return]


class TextPart(Part, kind="text"):
    """What was said. In a user message of the main chat, exactly what the person typed."""

    @property
    def text(self) -> str:
        """Never blank."""
        return self._get("text")  # type: ignore[no-any-return]


class ReasoningPart(Part, kind="reasoning"):
    """The model's readable reasoning."""

    @property
    def text(self) -> str:
        """Never blank."""
        return self._get("text")  # type: ignore[no-any-return]


class ContextPart(Part, kind="context"):
    """Text that the client put into the conversation."""

    @property
    def label(self) -> str | None:
        """The vendor's name for this kind of text."""
        return self._get("label")  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """As the store has it, wrappers included."""
        return self._get("text")  # type: ignore[no-any-return]


class ToolCall(Part, kind="tool_call"):
    """A call of a tool. Each appears once, however often the vendor stores it."""

    @property
    def category(self) -> str:
        """What the tool is for.

        One of `shell`, `read`, `edit`, `search`, `web`, `agent`, `mcp`, `other`. More may be added.
        """
        return self._get("category")  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """Unique in the session."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def input(self) -> Any:
        """The arguments: a string if they never parsed, `null` if the store lacks them."""
        return self._get("input")

    @property
    def mcp_server(self) -> str | None:
        """The MCP server that provides it."""
        return self._get("mcp_server")  # type: ignore[no-any-return]

    @property
    def name(self) -> str:
        """The name that the model called."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def native_id(self) -> str | None:
        """The vendor's id, where it differs from `id`."""
        return self._get("native_id")  # type: ignore[no-any-return]


class ToolResult(Part, kind="tool_result"):
    """The answer to a `ToolCall`."""

    @property
    def call_id(self) -> str:
        """The call's `id`."""
        return self._get("call_id")  # type: ignore[no-any-return]

    @property
    def duration_ms(self) -> int | None:
        """How long it ran."""
        return self._get("duration_ms")  # type: ignore[no-any-return]

    @property
    def exit_code(self) -> int | None:
        """The command's exit code."""
        return self._get("exit_code")  # type: ignore[no-any-return]

    @property
    def status(self) -> str | None:
        """How the call ended; None when the store does not say.

        One of `ok`, `error`, `denied`, `cancelled`. More may be added.
        """
        return self._get("status")  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """The output."""
        return self._get("text")  # type: ignore[no-any-return]


class FileEdit(Part, kind="file_edit"):
    """A change to one file."""

    @property
    def call_id(self) -> str | None:
        """The `id` of the call that did it."""
        return self._get("call_id")  # type: ignore[no-any-return]

    @property
    def diff(self) -> str | None:
        """The change as diff hunks."""
        return self._get("diff")  # type: ignore[no-any-return]

    @property
    def edits(self) -> list[TextEdit]:
        """The change as replaced ranges, to be applied one after the other."""
        return self._get("edits", TextEdit._wrap)  # type: ignore[no-any-return]

    @property
    def new(self) -> str | None:
        """The text put in its place, or the whole of a written file."""
        return self._get("new")  # type: ignore[no-any-return]

    @property
    def old(self) -> str | None:
        """The text that was replaced."""
        return self._get("old")  # type: ignore[no-any-return]

    @property
    def old_path(self) -> str | None:
        """Where a renamed file was."""
        return self._get("old_path")  # type: ignore[no-any-return]

    @property
    def op(self) -> str:
        """What was done.

        One of `create`, `update`, `delete`, `rename`. More may be added.
        """
        return self._get("op")  # type: ignore[no-any-return]

    @property
    def path(self) -> str:
        """The file, in the style of the machine that wrote the store."""
        return self._get("path")  # type: ignore[no-any-return]


class Attachment(Part, kind="attachment"):
    """A resource that goes with a message. Its bytes stay in the store."""

    @property
    def media_type(self) -> str | None:
        """Its media type, such as `image/png`."""
        return self._get("media_type")  # type: ignore[no-any-return]

    @property
    def name(self) -> str | None:
        """Its display name."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def ref(self) -> str | None:
        """Where the store holds its content, for `attachment_bytes`."""
        return self._get("ref")  # type: ignore[no-any-return]

    @property
    def size(self) -> int | None:
        """The size of its content in bytes, where the store holds that."""
        return self._get("size")  # type: ignore[no-any-return]

    @property
    def uri(self) -> str | None:
        """Its path or address."""
        return self._get("uri")  # type: ignore[no-any-return]


class CompactionPart(Part, kind="compaction"):
    """The earlier conversation was condensed here."""

    @property
    def summary(self) -> str | None:
        """What the model saw in its place; None when the store has it only encrypted."""
        return self._get("summary")  # type: ignore[no-any-return]


class OtherPart(Part, kind="other"):
    """Content with no place in the model."""

    @property
    def kind(self) -> str:
        """The vendor's name for it."""
        return self._get("kind")  # type: ignore[no-any-return]

    @property
    def raw(self) -> Any:
        """The vendor's JSON."""
        return self._get("raw")


class Update(Model, tag="type"):
    """One change to what has been told so far. `session` is a session's key, and `chat` a chat's id.

    Applied in order, they give what a fresh read gives. Each run of changes to a session ends with
    its `header`, so the messages of a new session or chat come before its description.
    """

    @property
    def type(self) -> str:
        """Which kind of `Update` this is."""
        return self._get("type")  # type: ignore[no-any-return]


class UpsertUpdate(Update, kind="upsert"):
    """A message, perhaps unfinished. It replaces the one with its id, or else ends its chat."""

    @property
    def chat(self) -> str:
        """The chat's id."""
        return self._get("chat")  # type: ignore[no-any-return]

    @property
    def message(self) -> Message:
        """The message."""
        return self._get("message", Message._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class SupersededUpdate(Update, kind="superseded"):
    """Messages were rewound, retried or edited away. They stay, with `superseded` set."""

    @property
    def chat(self) -> str:
        """The chat's id."""
        return self._get("chat")  # type: ignore[no-any-return]

    @property
    def ids(self) -> list[str]:
        """The ids of the messages."""
        return self._get("ids")  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class WithdrawnUpdate(Update, kind="withdrawn"):
    """The last messages of a chat are to be dropped, as when an unfinished turn takes another
    shape. Those that still exist are sent again.
    """

    @property
    def chat(self) -> str:
        """The chat's id."""
        return self._get("chat")  # type: ignore[no-any-return]

    @property
    def ids(self) -> list[str]:
        """The ids of the messages."""
        return self._get("ids")  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class HeaderUpdate(Update, kind="header"):
    """The session as it now stands."""

    @property
    def header(self) -> Session:
        """With counts, usage, diagnostics, and chats without their messages."""
        return self._get("header", Session._wrap)  # type: ignore[no-any-return]

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class ResetUpdate(Update, kind="reset"):
    """Earlier bytes of a log have changed. All messages of the session are to be dropped, and
    those that it has now follow.
    """

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class RemovedUpdate(Update, kind="removed"):
    """The session is gone, or no longer passes the filters."""

    @property
    def session(self) -> str:
        """The session's key."""
        return self._get("session")  # type: ignore[no-any-return]


class DiagnosticUpdate(Update, kind="diagnostic"):
    """Something odd that belongs to no session, such as a source that cannot be read."""

    @property
    def diagnostic(self) -> Diagnostic:
        """What and where."""
        return self._get("diagnostic", Diagnostic._wrap)  # type: ignore[no-any-return]


class ReadyUpdate(Update, kind="ready"):
    """All that was there at the start, or at a `refresh`, has been told."""


class AgentTotals(Model):
    """The totals of one agent."""

    @property
    def agent(self) -> str:
        """Its id."""
        return self._get("agent")  # type: ignore[no-any-return]

    @property
    def bytes(self) -> int:
        """Their size."""
        return self._get("bytes")  # type: ignore[no-any-return]

    @property
    def files(self) -> int:
        """The history files found, whether or not a session of theirs passed the filters."""
        return self._get("files")  # type: ignore[no-any-return]

    @property
    def messages(self) -> int:
        """See `Counts.messages`."""
        return self._get("messages")  # type: ignore[no-any-return]

    @property
    def newest(self) -> datetime | None:
        """The latest activity."""
        return self._get("newest", parse_time)  # type: ignore[no-any-return]

    @property
    def oldest(self) -> datetime | None:
        """The start of the oldest session."""
        return self._get("oldest", parse_time)  # type: ignore[no-any-return]

    @property
    def prompts(self) -> int:
        """See `Counts.prompts`."""
        return self._get("prompts")  # type: ignore[no-any-return]

    @property
    def sessions(self) -> int:
        """The sessions."""
        return self._get("sessions")  # type: ignore[no-any-return]

    @property
    def usage(self) -> Tokens:
        """Each model call, once."""
        return self._get("usage", Tokens._wrap)  # type: ignore[no-any-return]


class Chat(Model):
    """One thread of messages."""

    @property
    def agent_name(self) -> str | None:
        """The name or type of the subagent."""
        return self._get("agent_name")  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """Unique in the session. The main chat's is `main`."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def kind(self) -> str:
        """What it is to the session.

        One of `main`, `subagent`, `fork`, `side`, `peer`. More may be added.
        """
        return self._get("kind")  # type: ignore[no-any-return]

    @property
    def messages(self) -> list[Message]:
        """The messages, in order."""
        return self._get("messages", Message._wrap)  # type: ignore[no-any-return]

    @property
    def parent(self) -> ChatParent | None:
        """What started it."""
        return self._get("parent", ChatParent._wrap)  # type: ignore[no-any-return]

    @property
    def title(self) -> str | None:
        """What it is about."""
        return self._get("title")  # type: ignore[no-any-return]


class ChatParent(Model):
    """Where a chat was started from."""

    @property
    def chat_id(self) -> str:
        """The chat."""
        return self._get("chat_id")  # type: ignore[no-any-return]

    @property
    def message_id(self) -> str | None:
        """The message in it."""
        return self._get("message_id")  # type: ignore[no-any-return]

    @property
    def selection(self) -> str | None:
        """The text that the person had selected."""
        return self._get("selection")  # type: ignore[no-any-return]

    @property
    def tool_call_id(self) -> str | None:
        """The tool call in that message."""
        return self._get("tool_call_id")  # type: ignore[no-any-return]


class Cost(Model):
    """An amount in some unit."""

    @property
    def amount(self) -> float:
        """How much."""
        return self._get("amount")  # type: ignore[no-any-return]

    @property
    def unit(self) -> str:
        """`USD`, or a vendor's own unit such as `credits`."""
        return self._get("unit")  # type: ignore[no-any-return]


class Counts(Model):
    """The size of a session."""

    @property
    def messages(self) -> int:
        """The messages of all chats, without inherited ones."""
        return self._get("messages")  # type: ignore[no-any-return]

    @property
    def prompts(self) -> int:
        """What the person typed in the main chat, without superseded and inherited messages."""
        return self._get("prompts")  # type: ignore[no-any-return]


class Diagnosis(_methods.Diagnosis):
    """The state of a history."""

    @property
    def locations(self) -> list[Location]:
        """Where it looked."""
        return self._get("locations", Location._wrap)  # type: ignore[no-any-return]

    @property
    def notes(self) -> list[Diagnostic]:
        """Unknown records and repairs: each kind once, with its first place and its count."""
        return self._get("notes", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def scan(self) -> Scan:
        """What it found, and what was lost."""
        return self._get("scan", Scan._wrap)  # type: ignore[no-any-return]


class Diagnostic(_methods.Diagnostic):
    """Something odd in a source, and where. It never quotes the conversation."""

    @property
    def code(self) -> str:
        """What happened.

        One of `repaired_text`, `nul_bytes`, `unknown_record`, `torn_tail`, `bad_record`, `bad_field`, `ambiguous`, `limit_exceeded`, `missing_source`, `diverged_copy`, `unreadable_source`. More may be added.
        """
        return self._get("code")  # type: ignore[no-any-return]

    @property
    def count(self) -> int:
        """How many occurrences this stands for."""
        return self._get("count")  # type: ignore[no-any-return]

    @property
    def error(self) -> str | None:
        """For a source that could not be read: why.

        One of `not_found`, `permission_denied`, `locked`, `io`, `unknown_format`, `no_session`, `many_sessions`, `source_changed`, `limit_exceeded`, `database`, `incompatible_index`, `feature_disabled`, `invalid_argument`, `invalid_uri`, `request_not_found`, `not_available`, `render_failed`, `bad_edit`, `cancelled`. More may be added.
        """
        return self._get("error")  # type: ignore[no-any-return]

    @property
    def field(self) -> str | None:
        """From `validate`: the way to the field, such as `requests[2].timestamp`."""
        return self._get("field")  # type: ignore[no-any-return]

    @property
    def line(self) -> int | None:
        """The line of the first occurrence, from 1."""
        return self._get("line")  # type: ignore[no-any-return]

    @property
    def message(self) -> str:
        """The same in words."""
        return self._get("message")  # type: ignore[no-any-return]

    @property
    def offset(self) -> int | None:
        """The byte offset of the first occurrence, after any decompression."""
        return self._get("offset")  # type: ignore[no-any-return]

    @property
    def path(self) -> str | None:
        """The file; None when bytes were read."""
        return self._get("path")  # type: ignore[no-any-return]

    @property
    def severity(self) -> str:
        """How much it matters.

        One of `info`, `warning`, `error`. More may be added.
        """
        return self._get("severity")  # type: ignore[no-any-return]


class Fork(Model):
    """Where a session branched off."""

    @property
    def key(self) -> str | None:
        """The key of the other session."""
        return self._get("key")  # type: ignore[no-any-return]

    @property
    def message_id(self) -> str | None:
        """The vendor's id of the last record copied from it."""
        return self._get("message_id")  # type: ignore[no-any-return]


class Fragment(Model):
    """A stretch of a snippet."""

    @property
    def matched(self) -> bool:
        """Whether it matches the query."""
        return self._get("matched")  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """Never empty."""
        return self._get("text")  # type: ignore[no-any-return]


class Git(Model):
    """The state of a repository."""

    @property
    def branch(self) -> str | None:
        """The branch."""
        return self._get("branch")  # type: ignore[no-any-return]

    @property
    def commit(self) -> str | None:
        """The commit."""
        return self._get("commit")  # type: ignore[no-any-return]

    @property
    def remote(self) -> str | None:
        """The remote's address."""
        return self._get("remote")  # type: ignore[no-any-return]


class Hit(_methods.Hit):
    """A passage that matches."""

    @property
    def chat_id(self) -> str | None:
        """The chat's id; None for the title."""
        return self._get("chat_id")  # type: ignore[no-any-return]

    @property
    def fragments(self) -> list[Fragment]:
        """The snippet, cut where a match begins or ends."""
        return self._get("fragments", Fragment._wrap)  # type: ignore[no-any-return]

    @property
    def kind(self) -> str:
        """Where its text comes from.

        One of `text`, `command`, `path`, `failure`, `title`. More may be added.
        """
        return self._get("kind")  # type: ignore[no-any-return]

    @property
    def message_id(self) -> str | None:
        """The message's id; None for the title."""
        return self._get("message_id")  # type: ignore[no-any-return]

    @property
    def position(self) -> int:
        """The passage's position in its session; 0 for the title."""
        return self._get("position")  # type: ignore[no-any-return]

    @property
    def role(self) -> str | None:
        """Who the message is from; None for the title.

        One of `user`, `assistant`, `tool`, `system`. More may be added.
        """
        return self._get("role")  # type: ignore[no-any-return]

    @property
    def snippet(self) -> str:
        """The text around the match, on one line and without control characters."""
        return self._get("snippet")  # type: ignore[no-any-return]

    @property
    def superseded(self) -> bool:
        """The message was rewound, retried or edited away."""
        return self._get("superseded")  # type: ignore[no-any-return]

    @property
    def timestamp(self) -> datetime | None:
        """When the message was written."""
        return self._get("timestamp", parse_time)  # type: ignore[no-any-return]


class IndexStatus(_methods.IndexStatus):
    """What an index holds of one history."""

    @property
    def forgotten(self) -> int:
        """The sessions that are kept out because they were forgotten."""
        return self._get("forgotten")  # type: ignore[no-any-return]

    @property
    def missing(self) -> int:
        """Those whose source is gone."""
        return self._get("missing")  # type: ignore[no-any-return]

    @property
    def passages(self) -> int:
        """The passages of all sessions."""
        return self._get("passages")  # type: ignore[no-any-return]

    @property
    def path(self) -> str:
        """Its file."""
        return self._get("path")  # type: ignore[no-any-return]

    @property
    def sessions(self) -> int:
        """The sessions, the missing ones among them."""
        return self._get("sessions")  # type: ignore[no-any-return]

    @property
    def size(self) -> int:
        """The file's size in bytes; 0 before the first update."""
        return self._get("size")  # type: ignore[no-any-return]

    @property
    def updated_at(self) -> datetime | None:
        """When an update last found something to do."""
        return self._get("updated_at", parse_time)  # type: ignore[no-any-return]

    @property
    def version(self) -> int:
        """The version of its format."""
        return self._get("version")  # type: ignore[no-any-return]


class IndexUpdate(Model):
    """What an update did."""

    @property
    def added(self) -> int:
        """The sessions that are new to the index."""
        return self._get("added")  # type: ignore[no-any-return]

    @property
    def changed(self) -> int:
        """Those whose text has changed."""
        return self._get("changed")  # type: ignore[no-any-return]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The warnings and errors of those files, and what could not be read at all."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def files_read(self) -> int:
        """The files that were read because they are new or have changed."""
        return self._get("files_read")  # type: ignore[no-any-return]

    @property
    def missing(self) -> int:
        """All sessions that are missing now."""
        return self._get("missing")  # type: ignore[no-any-return]

    @property
    def sessions(self) -> int:
        """All sessions in the index now, the missing ones among them."""
        return self._get("sessions")  # type: ignore[no-any-return]


class IndexedSession(Model):
    """What an index knows of a session. Its text is redacted."""

    @property
    def agent(self) -> str:
        """The agent's id."""
        return self._get("agent")  # type: ignore[no-any-return]

    @property
    def created_at(self) -> datetime | None:
        """When it began."""
        return self._get("created_at", parse_time)  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """The agent's id for the session."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def key(self) -> str:
        """`agent:id`."""
        return self._get("key")  # type: ignore[no-any-return]

    @property
    def missing(self) -> bool:
        """Its source is gone, or one of them, and the index holds text that the agent no longer has."""
        return self._get("missing")  # type: ignore[no-any-return]

    @property
    def passages(self) -> int:
        """How many passages the index holds of it."""
        return self._get("passages")  # type: ignore[no-any-return]

    @property
    def path(self) -> str | None:
        """The main file that it was read from."""
        return self._get("path")  # type: ignore[no-any-return]

    @property
    def project(self) -> str | None:
        """The repository where the store names one, else the working directory."""
        return self._get("project")  # type: ignore[no-any-return]

    @property
    def prompts(self) -> int:
        """How many prompts the person typed."""
        return self._get("prompts")  # type: ignore[no-any-return]

    @property
    def title(self) -> str | None:
        """The stored title, else the first line of the first prompt."""
        return self._get("title")  # type: ignore[no-any-return]

    @property
    def updated_at(self) -> datetime | None:
        """Its last activity."""
        return self._get("updated_at", parse_time)  # type: ignore[no-any-return]


class Listing(_methods.Listing):
    """The sessions of a history, without their messages."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The sources that failed, and damage that belongs to no listed session."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def sessions(self) -> list[Session]:
        """Oldest first."""
        return self._get("sessions", Session._wrap)  # type: ignore[no-any-return]


class Location(Model):
    """A place that is searched."""

    @property
    def agent(self) -> str | None:
        """The agent whose store may be there, or `vscode-agents-window`; None for a path that
        the caller gave.
        """
        return self._get("agent")  # type: ignore[no-any-return]

    @property
    def exists(self) -> bool:
        """Whether it exists."""
        return self._get("exists")  # type: ignore[no-any-return]

    @property
    def files(self) -> int:
        """The history files in it."""
        return self._get("files")  # type: ignore[no-any-return]

    @property
    def passed_over(self) -> int:
        """In a folder that the caller gave: the files that are no known history or were not opened,
        and the folders that were not entered.
        """
        return self._get("passed_over")  # type: ignore[no-any-return]

    @property
    def path(self) -> str:
        """The place."""
        return self._get("path")  # type: ignore[no-any-return]


class Message(_methods.Message):
    """One message of a chat."""

    @property
    def duration_ms(self) -> int | None:
        """How long the response, or the turn it ends, took."""
        return self._get("duration_ms")  # type: ignore[no-any-return]

    @property
    def error(self) -> str | None:
        """The client's words for the failure."""
        return self._get("error")  # type: ignore[no-any-return]

    @property
    def first_token_ms(self) -> int | None:
        """How long it took until the first token came."""
        return self._get("first_token_ms")  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """Unique in the session, and the same in every read."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def inherited(self) -> bool:
        """Copied from the session or chat this one was forked from. Its usage does not count again."""
        return self._get("inherited")  # type: ignore[no-any-return]

    @property
    def max_input_tokens(self) -> int | None:
        """The most tokens that the model was allowed to be sent."""
        return self._get("max_input_tokens")  # type: ignore[no-any-return]

    @property
    def max_output_tokens(self) -> int | None:
        """The most tokens that it was allowed to answer with."""
        return self._get("max_output_tokens")  # type: ignore[no-any-return]

    @property
    def model(self) -> str | None:
        """The model that answered."""
        return self._get("model")  # type: ignore[no-any-return]

    @property
    def native_id(self) -> str | None:
        """The vendor's id, which may repeat."""
        return self._get("native_id")  # type: ignore[no-any-return]

    @property
    def origin_key(self) -> str | None:
        """The vendor's key for the model call or record. Copies in other files have the same."""
        return self._get("origin_key")  # type: ignore[no-any-return]

    @property
    def parent_id(self) -> str | None:
        """The message this one follows, where the store keeps a tree."""
        return self._get("parent_id")  # type: ignore[no-any-return]

    @property
    def parts(self) -> list[Part]:
        """The content, as far as the detail level asks for it."""
        return self._get("parts", Part._wrap)  # type: ignore[no-any-return]

    @property
    def refs(self) -> list[str]:
        """The records it was made from, for `raw`. Empty at the `summary` level."""
        return self._get("refs")  # type: ignore[no-any-return]

    @property
    def role(self) -> str:
        """Who it is from.

        One of `user`, `assistant`, `tool`, `system`. More may be added.
        """
        return self._get("role")  # type: ignore[no-any-return]

    @property
    def status(self) -> str | None:
        """How the response ended.

        One of `complete`, `cancelled`, `error`, `in_progress`. More may be added.
        """
        return self._get("status")  # type: ignore[no-any-return]

    @property
    def superseded(self) -> bool:
        """Rewound, retried or edited away. Its usage still counts."""
        return self._get("superseded")  # type: ignore[no-any-return]

    @property
    def timestamp(self) -> datetime | None:
        """When it was written."""
        return self._get("timestamp", parse_time)  # type: ignore[no-any-return]

    @property
    def usage(self) -> list[Usage]:
        """The model calls paid for."""
        return self._get("usage", Usage._wrap)  # type: ignore[no-any-return]


class Passage(Model):
    """A piece of a message, as an index holds it: redacted, and 16 KiB at most."""

    @property
    def chat_id(self) -> str | None:
        """The chat's id."""
        return self._get("chat_id")  # type: ignore[no-any-return]

    @property
    def kind(self) -> str:
        """Where its text comes from.

        One of `text`, `command`, `path`, `failure`, `title`. More may be added.
        """
        return self._get("kind")  # type: ignore[no-any-return]

    @property
    def message_id(self) -> str | None:
        """The message's id."""
        return self._get("message_id")  # type: ignore[no-any-return]

    @property
    def position(self) -> int:
        """Its position in the session, from 0."""
        return self._get("position")  # type: ignore[no-any-return]

    @property
    def role(self) -> str | None:
        """Who the message is from.

        One of `user`, `assistant`, `tool`, `system`. More may be added.
        """
        return self._get("role")  # type: ignore[no-any-return]

    @property
    def superseded(self) -> bool:
        """The message was rewound, retried or edited away."""
        return self._get("superseded")  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """The text."""
        return self._get("text")  # type: ignore[no-any-return]

    @property
    def timestamp(self) -> datetime | None:
        """When the message was written."""
        return self._get("timestamp", parse_time)  # type: ignore[no-any-return]


class Position(Model):
    """A place in a text file."""

    @property
    def column(self) -> int:
        """The column, from 1."""
        return self._get("column")  # type: ignore[no-any-return]

    @property
    def line(self) -> int:
        """The line, from 1."""
        return self._get("line")  # type: ignore[no-any-return]


class Scan(_methods.Scan):
    """The totals of a history."""

    @property
    def agents(self) -> list[AgentTotals]:
        """For each agent that has files or sessions."""
        return self._get("agents", AgentTotals._wrap)  # type: ignore[no-any-return]

    @property
    def bytes(self) -> int:
        """Their size."""
        return self._get("bytes")  # type: ignore[no-any-return]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The warnings and errors. Past the first hundred, like ones are counted together."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def elapsed_ms(self) -> int:
        """The time taken."""
        return self._get("elapsed_ms")  # type: ignore[no-any-return]

    @property
    def files(self) -> int:
        """The history files found, whether or not a session of theirs passed the filters."""
        return self._get("files")  # type: ignore[no-any-return]

    @property
    def messages(self) -> int:
        """See `Counts.messages`."""
        return self._get("messages")  # type: ignore[no-any-return]

    @property
    def newest(self) -> datetime | None:
        """The latest activity."""
        return self._get("newest", parse_time)  # type: ignore[no-any-return]

    @property
    def oldest(self) -> datetime | None:
        """The start of the oldest session."""
        return self._get("oldest", parse_time)  # type: ignore[no-any-return]

    @property
    def prompts(self) -> int:
        """See `Counts.prompts`."""
        return self._get("prompts")  # type: ignore[no-any-return]

    @property
    def sessions(self) -> int:
        """The sessions."""
        return self._get("sessions")  # type: ignore[no-any-return]

    @property
    def usage(self) -> Tokens:
        """Each model call, once."""
        return self._get("usage", Tokens._wrap)  # type: ignore[no-any-return]


class SearchResults(_methods.SearchResults):
    """The answer to a query."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The warnings and errors that the refresh met."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def sessions(self) -> list[SessionMatch]:
        """The best first, from the query's offset and up to its limit."""
        return self._get("sessions", SessionMatch._wrap)  # type: ignore[no-any-return]

    @property
    def stale(self) -> bool:
        """Another process is updating the index, which may lack the latest changes."""
        return self._get("stale")  # type: ignore[no-any-return]

    @property
    def total(self) -> int:
        """How many sessions match in all."""
        return self._get("total")  # type: ignore[no-any-return]


class Session(_methods.Session):
    """One conversation, with its subagents."""

    @property
    def agent(self) -> str:
        """The agent's id, such as `claude-code`."""
        return self._get("agent")  # type: ignore[no-any-return]

    @property
    def agent_version(self) -> str | None:
        """The agent's version."""
        return self._get("agent_version")  # type: ignore[no-any-return]

    @property
    def archived(self) -> bool | None:
        """Whether the person has put it away."""
        return self._get("archived")  # type: ignore[no-any-return]

    @property
    def chats(self) -> list[Chat]:
        """The chats. The first is the main chat, even when that is empty."""
        return self._get("chats", Chat._wrap)  # type: ignore[no-any-return]

    @property
    def client(self) -> str | None:
        """The program that hosted the agent."""
        return self._get("client")  # type: ignore[no-any-return]

    @property
    def counts(self) -> Counts:
        """How much it holds, at any detail level."""
        return self._get("counts", Counts._wrap)  # type: ignore[no-any-return]

    @property
    def created_at(self) -> datetime | None:
        """When it began."""
        return self._get("created_at", parse_time)  # type: ignore[no-any-return]

    @property
    def cwd(self) -> str | None:
        """The working directory."""
        return self._get("cwd")  # type: ignore[no-any-return]

    @property
    def detail(self) -> str:
        """The level it was read at.

        One of `summary`, `text`, `full`. More may be added.
        """
        return self._get("detail")  # type: ignore[no-any-return]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What was odd in its sources."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def folders(self) -> list[str]:
        """The workspace's folders."""
        return self._get("folders")  # type: ignore[no-any-return]

    @property
    def forked_from(self) -> Fork | None:
        """The session it was forked or resumed from."""
        return self._get("forked_from", Fork._wrap)  # type: ignore[no-any-return]

    @property
    def format(self) -> str:
        """The kind of file it was read from, such as `copilot-chat-log`."""
        return self._get("format")  # type: ignore[no-any-return]

    @property
    def git(self) -> Git | None:
        """The state of the repository."""
        return self._get("git", Git._wrap)  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """The agent's id for the session."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def interactive(self) -> bool | None:
        """Whether a person drove it, and not a script."""
        return self._get("interactive")  # type: ignore[no-any-return]

    @property
    def key(self) -> str:
        """`agent:id`."""
        return self._get("key")  # type: ignore[no-any-return]

    @property
    def project(self) -> str | None:
        """The repository where the store names one, else `cwd`."""
        return self._get("project")  # type: ignore[no-any-return]

    @property
    def schema_version(self) -> int:
        """The version of this model: 1."""
        return self._get("schema_version")  # type: ignore[no-any-return]

    @property
    def sources(self) -> list[SourceFile]:
        """The files that hold it, the main one first."""
        return self._get("sources", SourceFile._wrap)  # type: ignore[no-any-return]

    @property
    def title(self) -> str | None:
        """The stored title, else the first line of the first prompt."""
        return self._get("title")  # type: ignore[no-any-return]

    @property
    def updated_at(self) -> datetime | None:
        """Its last activity."""
        return self._get("updated_at", parse_time)  # type: ignore[no-any-return]

    @property
    def usage(self) -> Tokens | None:
        """The sum over all messages that are not inherited, subagents included."""
        return self._get("usage", Tokens._wrap)  # type: ignore[no-any-return]


class SessionMatch(_methods.SessionMatch):
    """A session that has every word of a query."""

    @property
    def hits(self) -> list[Hit]:
        """Its best passages."""
        return self._get("hits", Hit._wrap)  # type: ignore[no-any-return]

    @property
    def score(self) -> float:
        """Higher is better. Scores compare only within one search."""
        return self._get("score")  # type: ignore[no-any-return]

    @property
    def session(self) -> IndexedSession:
        """The session."""
        return self._get("session", IndexedSession._wrap)  # type: ignore[no-any-return]


class Source(_methods.Source):
    """A history file that was found."""

    @property
    def agent(self) -> str:
        """The id of the agent that wrote it."""
        return self._get("agent")  # type: ignore[no-any-return]

    @property
    def path(self) -> str:
        """Its absolute path."""
        return self._get("path")  # type: ignore[no-any-return]

    @property
    def size(self) -> int:
        """Its size in bytes."""
        return self._get("size")  # type: ignore[no-any-return]


class SourceFile(Model):
    """A file that holds a session or a piece of it."""

    @property
    def path(self) -> str:
        """Its absolute path."""
        return self._get("path")  # type: ignore[no-any-return]

    @property
    def size(self) -> int:
        """Its size in bytes."""
        return self._get("size")  # type: ignore[no-any-return]


class TextEdit(Model):
    """One replaced range."""

    @property
    def range(self) -> TextRange:
        """What is replaced."""
        return self._get("range", TextRange._wrap)  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """The new text."""
        return self._get("text")  # type: ignore[no-any-return]

    @property
    def unit(self) -> str:
        """What the columns count.

        One of `utf16`. More may be added.
        """
        return self._get("unit")  # type: ignore[no-any-return]


class TextRange(Model):
    """A stretch of a text file."""

    @property
    def end(self) -> Position:
        """The position after its last."""
        return self._get("end", Position._wrap)  # type: ignore[no-any-return]

    @property
    def start(self) -> Position:
        """Its first position."""
        return self._get("start", Position._wrap)  # type: ignore[no-any-return]


class Tokens(Model):
    """Token counts and recorded costs. An None count is unknown, not zero."""

    @property
    def cache_read(self) -> int | None:
        """Input tokens read from the cache."""
        return self._get("cache_read")  # type: ignore[no-any-return]

    @property
    def cache_write(self) -> int | None:
        """Input tokens written to the cache."""
        return self._get("cache_write")  # type: ignore[no-any-return]

    @property
    def costs(self) -> list[Cost]:
        """What the store recorded as the cost, one entry per unit. Never estimated."""
        return self._get("costs", Cost._wrap)  # type: ignore[no-any-return]

    @property
    def input(self) -> int | None:
        """Input tokens, without cache reads and writes."""
        return self._get("input")  # type: ignore[no-any-return]

    @property
    def output(self) -> int | None:
        """Output tokens, reasoning included."""
        return self._get("output")  # type: ignore[no-any-return]

    @property
    def partial(self) -> bool:
        """The counts are lower bounds."""
        return self._get("partial")  # type: ignore[no-any-return]

    @property
    def reasoning(self) -> int | None:
        """The share of `output` spent on reasoning."""
        return self._get("reasoning")  # type: ignore[no-any-return]


class Usage(Model):
    """What a message paid for."""

    @property
    def cache_read(self) -> int | None:
        """Input tokens read from the cache."""
        return self._get("cache_read")  # type: ignore[no-any-return]

    @property
    def cache_write(self) -> int | None:
        """Input tokens written to the cache."""
        return self._get("cache_write")  # type: ignore[no-any-return]

    @property
    def cache_write_1h(self) -> int | None:
        """The share of `cache_write` kept for an hour, which costs more."""
        return self._get("cache_write_1h")  # type: ignore[no-any-return]

    @property
    def context_tokens(self) -> int | None:
        """The size of the last prompt sent, cached or not."""
        return self._get("context_tokens")  # type: ignore[no-any-return]

    @property
    def costs(self) -> list[Cost]:
        """What the store recorded as the cost, one entry per unit. Never estimated."""
        return self._get("costs", Cost._wrap)  # type: ignore[no-any-return]

    @property
    def input(self) -> int | None:
        """Input tokens, without cache reads and writes."""
        return self._get("input")  # type: ignore[no-any-return]

    @property
    def model(self) -> str | None:
        """The model that was billed."""
        return self._get("model")  # type: ignore[no-any-return]

    @property
    def output(self) -> int | None:
        """Output tokens, reasoning included."""
        return self._get("output")  # type: ignore[no-any-return]

    @property
    def partial(self) -> bool:
        """The counts are lower bounds."""
        return self._get("partial")  # type: ignore[no-any-return]

    @property
    def provider(self) -> str | None:
        """Who served it."""
        return self._get("provider")  # type: ignore[no-any-return]

    @property
    def reasoning(self) -> int | None:
        """The share of `output` spent on reasoning."""
        return self._get("reasoning")  # type: ignore[no-any-return]

    @property
    def scope(self) -> str:
        """How much work this covers.

        One of `call`, `turn`, `run`. More may be added.
        """
        return self._get("scope")  # type: ignore[no-any-return]

    @property
    def service_tier(self) -> str | None:
        """The provider's tier or speed, where it sets the price."""
        return self._get("service_tier")  # type: ignore[no-any-return]


class UsageGroup(Model):
    """The totals of one day, model, project or agent."""

    @property
    def estimated_cost(self) -> float | None:
        """US dollars at list prices, for the calls that have one. None if none has."""
        return self._get("estimated_cost")  # type: ignore[no-any-return]

    @property
    def key(self) -> str | None:
        """Which one. None for the calls of which the store does not say."""
        return self._get("key")  # type: ignore[no-any-return]

    @property
    def unpriced_models(self) -> list[str]:
        """The models whose tokens the estimate leaves out; `unknown` where the store names none."""
        return self._get("unpriced_models")  # type: ignore[no-any-return]

    @property
    def usage(self) -> Tokens:
        """The tokens, and the costs that the stores recorded."""
        return self._get("usage", Tokens._wrap)  # type: ignore[no-any-return]


class UsageReport(Model):
    """The usage of a history. Each model call counts once."""

    @property
    def by(self) -> str:
        """What the groups are.

        One of `day`, `model`, `project`, `agent`. More may be added.
        """
        return self._get("by")  # type: ignore[no-any-return]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The warnings and errors, as in a `Scan`."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def estimated_cost(self) -> float | None:
        """US dollars at list prices, for the calls that have one. None if none has."""
        return self._get("estimated_cost")  # type: ignore[no-any-return]

    @property
    def groups(self) -> list[UsageGroup]:
        """In the order of their keys. The one without a key is last."""
        return self._get("groups", UsageGroup._wrap)  # type: ignore[no-any-return]

    @property
    def prices_date(self) -> str:
        """The day on which they were taken from it."""
        return self._get("prices_date")  # type: ignore[no-any-return]

    @property
    def prices_source(self) -> str:
        """The published table that the built-in prices are from."""
        return self._get("prices_source")  # type: ignore[no-any-return]

    @property
    def unpriced_models(self) -> list[str]:
        """The models whose tokens the estimate leaves out; `unknown` where the store names none."""
        return self._get("unpriced_models")  # type: ignore[no-any-return]

    @property
    def usage(self) -> Tokens:
        """The tokens, and the costs that the stores recorded."""
        return self._get("usage", Tokens._wrap)  # type: ignore[no-any-return]
