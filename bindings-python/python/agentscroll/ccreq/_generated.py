# Written by scripts/generate.py from the Rust types. Do not edit.

from __future__ import annotations

from datetime import datetime
from typing import Any

from agentscroll._base import Model, parse_time
from agentscroll._generated import Diagnostic
from agentscroll.ccreq import _methods

__all__ = [
    "CacheBreakpointPart",
    "Call",
    "DocumentPart",
    "Element",
    "Entry",
    "FileEdits",
    "Image",
    "ImagePart",
    "Lost",
    "Marker",
    "MarkerPart",
    "Media",
    "Message",
    "Metadata",
    "Note",
    "OtherPart",
    "OutputLine",
    "Parsed",
    "Part",
    "Prompt",
    "Replacement",
    "Request",
    "Response",
    "TextPart",
    "Thinking",
    "ThinkingPart",
    "ToolCall",
    "Usage",
]


class Entry(_methods.Entry, tag="kind"):
    """One entry of the log.

    To build one, start from a `default()` and set its fields. Serde gives this library's own
    names; `render` gives the editor's documents.
    """

    @property
    def kind(self) -> str:
        """Which kind of `Entry` this is."""
        return self._get("kind")  # type: ignore[no-any-return]


class Request(Entry, kind="request"):
    """A call of a model."""

    @property
    def body(self) -> Any:
        """The exact `Body`, which only `.request.json` holds."""
        return self._get("body")

    @property
    def id(self) -> str:
        """Unique in the log. Empty if only a body was read."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def messages(self) -> list[Message]:
        """All that was sent, earlier rounds included."""
        return self._get("messages", Message._wrap)  # type: ignore[no-any-return]

    @property
    def metadata(self) -> Metadata:
        """The model, its limits, the times and the usage."""
        return self._get("metadata", Metadata._wrap)  # type: ignore[no-any-return]

    @property
    def name(self) -> str:
        """Who asked, such as `panel/editAgent` or `title`."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def prediction(self) -> str | None:
        """The output that the model was told to expect."""
        return self._get("prediction")  # type: ignore[no-any-return]

    @property
    def response(self) -> Response | None:
        """None if only a body was read, or the document is cut short."""
        return self._get("response", Response._wrap)  # type: ignore[no-any-return]


class ToolCall(Entry, kind="tool_call"):
    """A tool that was run. Markdown lacks its time, edits and metadata."""

    @property
    def arguments(self) -> Any:
        """A string if they are not valid JSON."""
        return self._get("arguments")

    @property
    def edits(self) -> list[FileEdits]:
        """What changed in the workspace since the call before, if that was being recorded."""
        return self._get("edits", FileEdits._wrap)  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """The id of the `Call`, as a rule with `__vscode-` and a number after it."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def metadata(self) -> Any:
        """Whatever else the tool reported."""
        return self._get("metadata")

    @property
    def name(self) -> str:
        """The tool. ` [server]` follows if the provider ran it."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def response(self) -> list[str]:
        """The parts of its result. An image is a data URL."""
        return self._get("response")  # type: ignore[no-any-return]

    @property
    def thinking(self) -> Thinking | None:
        """The reasoning of the round, which each of its calls repeats."""
        return self._get("thinking", Thinking._wrap)  # type: ignore[no-any-return]

    @property
    def time(self) -> datetime | None:
        """When it was logged."""
        return self._get("time", parse_time)  # type: ignore[no-any-return]


class Note(Entry, kind="note"):
    """Free Markdown, such as the list of models. Its own document holds nothing but `content`."""

    @property
    def content(self) -> str:
        """The text, verbatim."""
        return self._get("content")  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """Unique in the log."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def name(self) -> str:
        """What it is, such as `modelList` or `contentExclusion`."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def time(self) -> datetime | None:
        """When it was logged."""
        return self._get("time", parse_time)  # type: ignore[no-any-return]


class Element(Entry, kind="element"):
    """The size of a piece of a prompt. It is no usage, and has no Markdown."""

    @property
    def id(self) -> str:
        """Unique in the log."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def max_tokens(self) -> int | None:
        """The room that it had."""
        return self._get("max_tokens")  # type: ignore[no-any-return]

    @property
    def name(self) -> str:
        """Its class, often minified."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def tokens(self) -> int | None:
        """Its size."""
        return self._get("tokens")  # type: ignore[no-any-return]


class Lost(Entry, kind="lost"):
    """Stands in for an entry that the editor failed to export. It has no Markdown."""

    @property
    def error(self) -> str:
        """The editor's words for the failure."""
        return self._get("error")  # type: ignore[no-any-return]

    @property
    def id(self) -> str:
        """The id of that entry."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def time(self) -> datetime | None:
        """When it failed."""
        return self._get("time", parse_time)  # type: ignore[no-any-return]


class Part(Model, tag="type"):
    """One piece of a `Message`."""

    @property
    def type(self) -> str:
        """Which kind of `Part` this is."""
        return self._get("type")  # type: ignore[no-any-return]


class TextPart(Part, kind="text"):
    """Prose. Markdown does not show where one ends and the next begins."""

    @property
    def value(self) -> str:
        """The content."""
        return self._get("value")  # type: ignore[no-any-return]


class ImagePart(Part, kind="image"):
    """An image."""

    @property
    def value(self) -> Image:
        """The content."""
        return self._get("value", Image._wrap)  # type: ignore[no-any-return]


class DocumentPart(Part, kind="document"):
    """A document, such as a PDF. Markdown leaves it out."""

    @property
    def value(self) -> Media:
        """The content."""
        return self._get("value", Media._wrap)  # type: ignore[no-any-return]


class ThinkingPart(Part, kind="thinking"):
    """The model's reasoning."""

    @property
    def value(self) -> Thinking:
        """The content."""
        return self._get("value", Thinking._wrap)  # type: ignore[no-any-return]


class MarkerPart(Part, kind="marker"):
    """The response that the provider keeps this message under."""

    @property
    def value(self) -> Marker:
        """The content."""
        return self._get("value", Marker._wrap)  # type: ignore[no-any-return]


class CacheBreakpointPart(Part, kind="cache_breakpoint"):
    """The provider may cache the prompt up to here."""


class OtherPart(Part, kind="other"):
    """Any other part, as the editor writes it. Markdown leaves it out."""

    @property
    def value(self) -> Any:
        """The content."""
        return self._get("value")


class Call(Model):
    """The model asks for a tool."""

    @property
    def arguments(self) -> Any:
        """A string if they are not valid JSON."""
        return self._get("arguments")

    @property
    def id(self) -> str:
        """The model's id for the call."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def name(self) -> str:
        """The tool."""
        return self._get("name")  # type: ignore[no-any-return]


class FileEdits(Model):
    """The changes to one file between two tool calls, the person's own included."""

    @property
    def path(self) -> str:
        """Relative to the workspace, or absolute. Check it before you write to it."""
        return self._get("path")  # type: ignore[no-any-return]

    @property
    def replacements(self) -> list[Replacement]:
        """All refer to the text as it was before any of them."""
        return self._get("replacements", Replacement._wrap)  # type: ignore[no-any-return]


class Image(Model):
    """An image in a message."""

    @property
    def detail(self) -> str | None:
        """How closely the model is to look."""
        return self._get("detail")  # type: ignore[no-any-return]

    @property
    def url(self) -> str:
        """An address or a data URL."""
        return self._get("url")  # type: ignore[no-any-return]


class Marker(Model):
    """Names a response that the provider keeps."""

    @property
    def id(self) -> str:
        """The provider's id."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def model(self) -> str:
        """The model that gave it."""
        return self._get("model")  # type: ignore[no-any-return]


class Media(Model):
    """A document in a message."""

    @property
    def data(self) -> str:
        """Base64."""
        return self._get("data")  # type: ignore[no-any-return]

    @property
    def media_type(self) -> str | None:
        """Its media type."""
        return self._get("media_type")  # type: ignore[no-any-return]


class Message(_methods.Message):
    """A message that was sent to the model."""

    @property
    def call_id(self) -> str | None:
        """The call that a tool message answers."""
        return self._get("call_id")  # type: ignore[no-any-return]

    @property
    def calls(self) -> list[Call]:
        """The tools that an assistant message calls."""
        return self._get("calls", Call._wrap)  # type: ignore[no-any-return]

    @property
    def content(self) -> list[Part]:
        """What it says."""
        return self._get("content", Part._wrap)  # type: ignore[no-any-return]

    @property
    def name(self) -> str | None:
        """The name of its author. Markdown leaves it out."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def role(self) -> str:
        """Who it is from.

        One of `user`, `assistant`, `tool`, `system`. More may be added.
        """
        return self._get("role")  # type: ignore[no-any-return]


class Metadata(Model):
    """What is known about a `Request`."""

    @property
    def duration_ms(self) -> int | None:
        """How long it took."""
        return self._get("duration_ms")  # type: ignore[no-any-return]

    @property
    def end_time(self) -> datetime | None:
        """When it ended."""
        return self._get("end_time", parse_time)  # type: ignore[no-any-return]

    @property
    def extra(self) -> list[list[str]]:
        """Any other names and values. The editor writes them only in Markdown."""
        return self._get("extra")  # type: ignore[no-any-return]

    @property
    def first_token_ms(self) -> int | None:
        """How long it took until the first token came."""
        return self._get("first_token_ms")  # type: ignore[no-any-return]

    @property
    def intent(self) -> str | None:
        """What the request is for."""
        return self._get("intent")  # type: ignore[no-any-return]

    @property
    def last_response(self) -> Marker | None:
        """The response that this request builds on."""
        return self._get("last_response", Marker._wrap)  # type: ignore[no-any-return]

    @property
    def location(self) -> int | None:
        """Where the chat is: 1 panel, 2 terminal, 3 notebook, 4 editor, 7 agent, and others."""
        return self._get("location")  # type: ignore[no-any-return]

    @property
    def max_prompt_tokens(self) -> int | None:
        """The limit of the prompt."""
        return self._get("max_prompt_tokens")  # type: ignore[no-any-return]

    @property
    def max_response_tokens(self) -> int | None:
        """The limit of the response."""
        return self._get("max_response_tokens")  # type: ignore[no-any-return]

    @property
    def model(self) -> str | None:
        """The model that was asked for."""
        return self._get("model")  # type: ignore[no-any-return]

    @property
    def options(self) -> Any:
        """`temperature` and the like."""
        return self._get("options")

    @property
    def our_request_id(self) -> str | None:
        """The same in every round of a turn."""
        return self._get("our_request_id")  # type: ignore[no-any-return]

    @property
    def reasoning(self) -> Any:
        """The settings for reasoning."""
        return self._get("reasoning")

    @property
    def request_id(self) -> str | None:
        """The id that came back, as a rule the same."""
        return self._get("request_id")  # type: ignore[no-any-return]

    @property
    def request_type(self) -> str | None:
        """`ChatCompletions`, `ChatResponses` or `ChatMessages`."""
        return self._get("request_type")  # type: ignore[no-any-return]

    @property
    def resolved_model(self) -> str | None:
        """The model that answered. The editor writes it only in Markdown."""
        return self._get("resolved_model")  # type: ignore[no-any-return]

    @property
    def server_request_id(self) -> str | None:
        """The server's id."""
        return self._get("server_request_id")  # type: ignore[no-any-return]

    @property
    def start_time(self) -> datetime | None:
        """When it was sent."""
        return self._get("start_time", parse_time)  # type: ignore[no-any-return]

    @property
    def tools(self) -> Any:
        """The array of tools on offer, in the dialect of the API."""
        return self._get("tools")

    @property
    def url(self) -> str | None:
        """The endpoint, if it is not Copilot's own."""
        return self._get("url")  # type: ignore[no-any-return]

    @property
    def usage(self) -> Usage | None:
        """The tokens."""
        return self._get("usage", Usage._wrap)  # type: ignore[no-any-return]


class OutputLine(_methods.OutputLine):
    """A line of the output channel `GitHub Copilot Chat` that names an entry."""

    @property
    def duration_ms(self) -> int | None:
        """How long the request took."""
        return self._get("duration_ms")  # type: ignore[no-any-return]

    @property
    def local_time(self) -> str | None:
        """`YYYY-MM-DD HH:MM:SS.mmm`, in a zone that the log does not name."""
        return self._get("local_time")  # type: ignore[no-any-return]

    @property
    def model(self) -> str | None:
        """The model that was asked for."""
        return self._get("model")  # type: ignore[no-any-return]

    @property
    def name(self) -> str | None:
        """Who asked, such as `panel/editAgent`."""
        return self._get("name")  # type: ignore[no-any-return]

    @property
    def resolved_model(self) -> str | None:
        """The model that answered, if it is another."""
        return self._get("resolved_model")  # type: ignore[no-any-return]

    @property
    def status(self) -> str | None:
        """`markdown` for a note; for a request `success`, `cancelled` or the kind of failure."""
        return self._get("status")  # type: ignore[no-any-return]

    @property
    def uri(self) -> str:
        """The entry. The first line of a log names the latest, and says no more."""
        return self._get("uri")  # type: ignore[no-any-return]


class Parsed(Model):
    """An entry, and what was learnt in reading it."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What was odd or ambiguous in it."""
        return self._get("diagnostics", Diagnostic._wrap)  # type: ignore[no-any-return]

    @property
    def entry(self) -> Entry:
        """The entry."""
        return self._get("entry", Entry._wrap)  # type: ignore[no-any-return]

    @property
    def prompt(self) -> Prompt | None:
        """The group that a `.chatreplay.json` has it in."""
        return self._get("prompt", Prompt._wrap)  # type: ignore[no-any-return]


class Prompt(Model):
    """A group of entries in a `.chatreplay.json`."""

    @property
    def id(self) -> str | None:
        """The group's id."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def is_continuation(self) -> bool:
        """It goes on with the turn of an earlier group."""
        return self._get("is_continuation")  # type: ignore[no-any-return]

    @property
    def label(self) -> str:
        """What the person typed, or a name such as `title`."""
        return self._get("label")  # type: ignore[no-any-return]


class Replacement(Model):
    """A replaced range, in UTF-16 code units from 0."""

    @property
    def end(self) -> int:
        """The unit after its last."""
        return self._get("end")  # type: ignore[no-any-return]

    @property
    def start(self) -> int:
        """Its first unit."""
        return self._get("start")  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """What takes its place."""
        return self._get("text")  # type: ignore[no-any-return]


class Response(Model):
    """The end of a `Request`."""

    @property
    def calls(self) -> list[Call]:
        """The tools that it calls. The editor writes them only in Markdown."""
        return self._get("calls", Call._wrap)  # type: ignore[no-any-return]

    @property
    def choices(self) -> list[str]:
        """The text of each answer; as a rule there is one."""
        return self._get("choices")  # type: ignore[no-any-return]

    @property
    def context_cleared(self) -> str | None:
        """What the provider dropped from the prompt, such as `900 tokens, 2 tool uses`."""
        return self._get("context_cleared")  # type: ignore[no-any-return]

    @property
    def outcome(self) -> str:
        """How it ended.

        One of `success`, `truncated`, `failure`, `cancelled`. More may be added.
        """
        return self._get("outcome")  # type: ignore[no-any-return]

    @property
    def reason(self) -> str | None:
        """Why it failed."""
        return self._get("reason")  # type: ignore[no-any-return]


class Thinking(Model):
    """The model's reasoning."""

    @property
    def encrypted(self) -> str | None:
        """What only the provider can read. Markdown has just its length."""
        return self._get("encrypted")  # type: ignore[no-any-return]

    @property
    def encrypted_len(self) -> int | None:
        """The length of that, where only the length is known."""
        return self._get("encrypted_len")  # type: ignore[no-any-return]

    @property
    def id(self) -> str | None:
        """The provider's id."""
        return self._get("id")  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        """As much as is readable."""
        return self._get("text")  # type: ignore[no-any-return]

    @property
    def tokens(self) -> int | None:
        """The tokens that it took."""
        return self._get("tokens")  # type: ignore[no-any-return]


class Usage(Model):
    """The tokens of a request, as the provider counts them."""

    @property
    def accepted_prediction_tokens(self) -> int | None:
        """The tokens of the prediction that came true."""
        return self._get("accepted_prediction_tokens")  # type: ignore[no-any-return]

    @property
    def cached_tokens(self) -> int | None:
        """The share of the prompt that was read from the cache."""
        return self._get("cached_tokens")  # type: ignore[no-any-return]

    @property
    def completion_tokens(self) -> int | None:
        """The output."""
        return self._get("completion_tokens")  # type: ignore[no-any-return]

    @property
    def nano_aiu(self) -> int | None:
        """The cost, in billionths of a credit."""
        return self._get("nano_aiu")  # type: ignore[no-any-return]

    @property
    def prompt_tokens(self) -> int | None:
        """Cache reads and writes included."""
        return self._get("prompt_tokens")  # type: ignore[no-any-return]

    @property
    def reasoning_tokens(self) -> int | None:
        """The output that was spent on reasoning."""
        return self._get("reasoning_tokens")  # type: ignore[no-any-return]

    @property
    def rejected_prediction_tokens(self) -> int | None:
        """Those that did not."""
        return self._get("rejected_prediction_tokens")  # type: ignore[no-any-return]

    @property
    def total_tokens(self) -> int | None:
        """Prompt and output together."""
        return self._get("total_tokens")  # type: ignore[no-any-return]
