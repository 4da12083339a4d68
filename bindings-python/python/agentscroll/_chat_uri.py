"""The addresses of chats in VS Code's Agents window."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from agentscroll import _native


@dataclass(frozen=True)
class ChatUri:
    """An `ahp-chat:` URI, which names one chat of a session. `str` gives its text.

    Make one with `parse` or another of the class methods. An opaque chat tells neither its
    `session` nor the `tool_call_id` that started it.
    """

    text: str
    session: str | None = field(repr=False)
    chat_id: str = field(repr=False)
    is_default: bool = field(repr=False)
    generation: str | None = field(repr=False)
    tool_call_id: str | None = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> ChatUri:
        """Reads a URI of any form."""
        return cls(**json.loads(_native.parse_chat_uri(text)))

    @classmethod
    def default_chat(cls, session: str, generation: str | None = None) -> ChatUri:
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
        return cls.parse(_native.build_chat_uri("opaque_subagent", root.text, tool_call_id))

    def __str__(self) -> str:
        return self.text
