"""The addresses of chats in VS Code's Agents window."""

from __future__ import annotations

import json
from typing import Any, cast

from agentscroll import _native


class ChatUri:
    """An `ahp-chat:` URI, which names one chat of a session. `str` gives its text.

    Make one with `parse` or another of the class methods.
    """

    def __init__(self, parts: bytes, /) -> None:
        self._parts = json.loads(parts)

    @property
    def session(self) -> str | None:
        """The URI of its session. An opaque chat does not tell."""
        return cast("str | None", self._parts["session"])

    @property
    def chat_id(self) -> str:
        """Its id in the session: `default`, `subagent/<tool call id>`, or its own."""
        return cast("str", self._parts["chat_id"])

    @property
    def is_default(self) -> bool:
        """Whether it has the form of a main chat. An opaque chat may be one too."""
        return cast("bool", self._parts["is_default"])

    @property
    def generation(self) -> str | None:
        """What tells a main chat from that of a deleted session with the same id."""
        return cast("str | None", self._parts["generation"])

    @property
    def tool_call_id(self) -> str | None:
        """The call that started a subagent. An opaque chat does not tell."""
        return cast("str | None", self._parts["tool_call_id"])

    @classmethod
    def parse(cls, text: str) -> ChatUri:
        """Reads a URI of any form."""
        return cls(_native.parse_chat_uri(text))

    @classmethod
    def default_chat(cls, session: str, *, generation: str | None = None) -> ChatUri:
        """The main chat of the session with this URI."""
        return cls.parse(_native.build_chat_uri("default_chat", session, generation))

    @classmethod
    def peer(cls, session: str, chat_id: str) -> ChatUri:
        """Another chat of a session."""
        return cls.parse(_native.build_chat_uri("peer", session, chat_id))

    @classmethod
    def subagent(cls, session: str, tool_call_id: str) -> ChatUri:
        """The subagent that a tool call has started."""
        return cls.parse(_native.build_chat_uri("subagent", session, tool_call_id))

    @classmethod
    def opaque(cls, id: str) -> ChatUri:
        """A chat of the newer form, whose session only the catalog knows."""
        return cls.parse(_native.build_chat_uri("opaque", id, None))

    @classmethod
    def opaque_subagent(cls, root: ChatUri, tool_call_id: str) -> ChatUri:
        """A subagent of the newer form."""
        return cls.parse(_native.build_chat_uri("opaque_subagent", str(root), tool_call_id))

    def __str__(self) -> str:
        return cast(str, self._parts["text"])

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, ChatUri) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.parse, (str(self),)

    def __repr__(self) -> str:
        return f"ChatUri.parse({str(self)!r})"
