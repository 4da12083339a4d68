"""What the generated classes of these names have beyond their fields."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from agentscroll import _native
from agentscroll._base import Model, parse_json, to_json, to_text
from agentscroll._job import one

if TYPE_CHECKING:
    from agentscroll.ccreq import _generated as model

Format = Literal["markdown", "json", "rawrequest"] | str


class Entry(Model):
    @staticmethod
    def parse(text: str, *, format: Format = "markdown") -> model.Parsed:
        """Reads the text of one document."""
        from agentscroll.ccreq._generated import Parsed

        return Parsed._wrap(one(_native.parse_entry(to_text(text), format)))

    @property
    def id(self) -> str:
        """The id that its URIs have."""
        return str(self._data["id"])

    def render(self, *, format: Format = "markdown") -> str:
        """Writes one of its documents."""
        return str(one(_native.render_entry(to_json(self._data), format)))


class Message(Model):
    @property
    def text(self) -> str:
        """The texts, with a line break between them."""
        return "\n".join(it["value"] for it in self._data["content"] if it["type"] == "text")


class OutputLine(Model):
    @staticmethod
    def parse(line: str) -> model.OutputLine | None:
        """Reads a line of the output channel; None if it names no entry."""
        from agentscroll.ccreq._generated import OutputLine

        data = parse_json(_native.parse_output_line(to_text(line)))
        return None if data is None else OutputLine._wrap(data)
