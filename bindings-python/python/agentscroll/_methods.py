"""What the generated classes of these names have beyond their fields."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from agentscroll import _html
from agentscroll._base import Model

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

    def _repr_html_(self) -> str:
        return _html.session(cast("model.Session", self))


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


class Source(Model):
    def __fspath__(self) -> str:
        return str(self._data["path"])


class Diagnostic(Model):
    def __str__(self) -> str:
        data = self._data
        place = [f"{unit} {data[unit]}" for unit in ("line", "offset") if unit in data][:1]
        return ": ".join(
            filter(None, [data.get("path"), *place, data.get("field"), data["message"]])
        )
