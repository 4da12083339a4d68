"""Removal of secrets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from agentscroll import _native
from agentscroll._base import restored_by_call, to_json, to_text
from agentscroll._generated import Event, Session
from agentscroll._job import results

_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


class Redactor:
    """Replaces each secret by a marker of its kind, such as `[REDACTED:github_token]`.

    This is best effort: a secret with no known shape and no telling name stays. Each method gives
    a redacted copy, and how many secrets of each kind it replaced. A redactor pickles.

    Args:
        patterns: Further regular expressions, by the kind that their marker names. One with a
            group `secret` replaces only that. They have no look-around and no backreferences.
    """

    def __init__(self, *, patterns: Mapping[str, str | re.Pattern[str]] | None = None) -> None:
        self._patterns = {kind: _source(it) for kind, it in (patterns or {}).items()}
        self._native = _native.Redactor([*self._patterns.items()])

    def text(self, text: str) -> tuple[str, dict[str, int]]:
        """Redact before you cut a text short: half a secret may not be recognised."""
        return self._native.text(to_text(text))

    def session(self, session: Session) -> tuple[Session, dict[str, int]]:
        """Redacts every string of a session. Ids that were equal stay equal."""
        redacted, counts = results(self._native.session(*session._split()), [])
        return redacted, counts

    def event(self, event: Event) -> tuple[Event, dict[str, int]]:
        """Redacts every string of an event."""
        redacted, counts = results(self._native.event(to_json(event._data)), [])
        return Event._wrap(redacted), counts

    def __reduce__(self) -> tuple[Any, ...]:
        return restored_by_call(type(self), {"patterns": self._patterns})

    def __repr__(self) -> str:
        # A pattern may itself be a secret.
        return f"<Redactor: {', '.join(['built-in rules', *self._patterns])}>"


def _source(pattern: str | re.Pattern[str]) -> str:
    if isinstance(pattern, str):
        return pattern
    flags = "".join(letter for flag, letter in _FLAGS.items() if pattern.flags & flag)
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern
