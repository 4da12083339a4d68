"""Tool calls, joined to their results."""

from __future__ import annotations

from typing import cast

from agentscroll._generated import Chat, Message, ToolCall, ToolResult


class ToolUse(ToolCall):
    """A tool call with its result, and the place where it was made."""

    @property
    def result(self) -> ToolResult | None:
        """The answer; None if the store has none."""
        return cast("ToolResult | None", self._get("result", ToolResult._wrap))

    @property
    def status(self) -> str | None:
        """The status of the result; None if that is unknown."""
        return self.result.status if self.result else None

    @property
    def message(self) -> Message:
        """The message that made the call, with its time, model and flags."""
        return cast(Message, self._get("message", Message._wrap))

    @property
    def chat_id(self) -> str:
        """The chat of that message."""
        return cast(str, self._get("chat_id"))


def join(chats: list[Chat]) -> list[ToolUse]:
    parts = [(chat, it, part) for chat in chats for it in chat.messages for part in it.parts]
    # The first result of a call counts, as in the table.
    answers = [it for *_, it in reversed(parts) if isinstance(it, ToolResult)]
    results = {it.call_id: {"result": it._data} for it in answers}
    return [
        ToolUse._wrap(
            {**it._data, **results.get(it.id, {}), "message": message._data, "chat_id": chat.id}
        )
        for chat, message, it in parts
        if isinstance(it, ToolCall)
    ]
