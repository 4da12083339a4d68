"""What the generated classes of these names have beyond their fields."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast, overload

from agentscroll import _html
from agentscroll._base import Model, parse_json, to_json

if TYPE_CHECKING:
    from agentscroll import _generated as model
    from agentscroll._tool_use import ToolUse


class Session(Model):
    @property
    def messages(self) -> list[model.Message]:
        """The messages of the main chat."""
        chats = cast("model.Session", self).chats
        return chats[0].messages if chats else []

    @cached_property
    def tool_calls(self) -> list[ToolUse]:
        """The tool calls of all chats, each with its result."""
        from agentscroll._tool_use import join

        return join(cast("model.Session", self).chats)

    @classmethod
    def _join(cls, header: bytes, messages: list[bytes]) -> Any:
        """From the JSON of the header, and that of each chat's messages, which stays unparsed."""
        data = parse_json(header)
        for chat, unparsed in zip(data["chats"], messages, strict=True):
            chat["messages"] = unparsed
        return cls._wrap(data)

    def _split(self) -> tuple[bytes, list[bytes]]:
        chats = self._data["chats"]
        header = {**self._data, "chats": [{**chat, "messages": []} for chat in chats]}
        pieces = (header, *(chat["messages"] for chat in chats))
        first, *rest = (it if isinstance(it, bytes) else to_json(it).encode() for it in pieces)
        return first, rest

    # Stored pickles name `_join`.
    def __reduce__(self) -> tuple[Any, ...]:
        return self._join, self._split()

    def _repr_html_(self) -> str:
        return _html.session(cast("model.Session", self))


class Listing(Model):
    def __iter__(self) -> Iterator[model.Session]:
        return iter(cast("model.Listing", self).sessions)

    def __len__(self) -> int:
        return len(self._data["sessions"])

    @overload
    def __getitem__(self, index: int) -> model.Session: ...
    @overload
    def __getitem__(self, index: slice) -> list[model.Session]: ...
    def __getitem__(self, index: int | slice) -> model.Session | list[model.Session]:
        return cast("model.Listing", self).sessions[index]

    def _shown(self) -> dict[str, Any]:
        return {key: len(self._data[key]) for key in ("sessions", "diagnostics")}


class Message(Model):
    @property
    def text(self) -> str:
        """The `text` parts, with a line break between them."""
        return "\n".join(it["text"] for it in self._data["parts"] if it["type"] == "text")

    @property
    def is_live(self) -> bool:
        """Whether it is neither superseded nor inherited."""
        return not (self._data["superseded"] or self._data["inherited"])

    def _shown(self) -> dict[str, Any]:
        return {"role": self._data["role"], "id": self._data["id"], "text": self.text}


class Event(Model):
    def _shown(self) -> dict[str, Any]:
        return {key: self._data[key] for key in ("session", "chat") if key in self._data}


class Scan(Model):
    def _shown(self) -> dict[str, Any]:
        return {key: self._data[key] for key in ("files", "sessions", "prompts", "messages")}


class Diagnosis(Model):
    def _shown(self) -> dict[str, Any]:
        return {key: len(self._data[key]) for key in ("locations", "notes")}


class IndexStatus(Model):
    def _shown(self) -> dict[str, Any]:
        return {key: self._data[key] for key in ("path", "sessions", "missing", "forgotten")}


class SearchResults(Model):
    def _repr_html_(self) -> str:
        return _html.results(cast("model.SearchResults", self))


class SessionMatch(Model):
    def _shown(self) -> dict[str, Any]:
        session = self._data["session"]
        return {key: session[key] for key in ("key", "title") if key in session}


class Hit(Model):
    def _shown(self) -> dict[str, Any]:
        return {key: self._data[key] for key in ("position", "kind", "snippet")}


class Source(Model):
    def __fspath__(self) -> str:
        return str(self._data["path"])


class Diagnostic(Model):
    @property
    def is_problem(self) -> bool:
        """Whether it is a warning or an error."""
        return bool(self._data["severity"] != "info")

    def __str__(self) -> str:
        data = self._data
        place = [f"{unit} {data[unit]}" for unit in ("line", "offset") if unit in data][:1]
        return ": ".join(
            filter(None, [data.get("path"), *place, data.get("field"), data["message"]])
        )
