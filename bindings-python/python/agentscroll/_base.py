"""What all generated classes share: a view of JSON that converts a member when it is touched."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Any, ClassVar, TypeVar

M = TypeVar("M", bound="Model")

# What a repr shows, as far as a class has it. Any other class shows its first few fields.
_TELLING = ("key", "role", "id", "name", "code", "path", "title", "status", "message", "text")


def parse_json(text: bytes | str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        # Python refuses integers of thousands of digits.
        return json.loads(text, parse_int=lambda it: int(it) if len(it) < 640 else float(it))


def to_text(text: str) -> str:
    """With U+FFFD for each lone surrogate, as in a store. Every index stays the same."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def to_json(value: object) -> str:
    return to_text(json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=parse_json))


def parse_time(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


class Model:
    """A read-only value with attributes. It compares by content, and pickles."""

    _tag: ClassVar[str | None] = None
    _kinds: ClassVar[dict[str, Any]]

    # A member that is `bytes` is JSON that nobody has needed yet.
    _data: dict[str, Any]
    _converted: dict[str, Any]

    def __init_subclass__(cls, tag: str | None = None, kind: str | None = None) -> None:
        if tag:
            cls._tag, cls._kinds = tag, {}
        if kind:
            cls._kinds[kind] = cls

    def __init__(self) -> None:
        raise TypeError(f"a {type(self).__name__} is a result; from_dict() restores one")

    @classmethod
    def _wrap(cls: type[M], data: dict[str, Any]) -> M:
        kind = cls._kinds.get(data.get(cls._tag, ""), cls) if cls._tag else cls
        self: M = object.__new__(cls if issubclass(cls, kind) else kind)
        self._data, self._converted = data, {}
        return self

    @classmethod
    def _load(cls: type[M], text: bytes | str) -> M:
        return cls._wrap(parse_json(text))

    def _get(self, key: str, convert: Callable[[Any], Any] | None = None) -> Any:
        value = self._data.get(key)
        if convert is None or value is None:
            return value
        if key not in self._converted:
            if isinstance(value, bytes):
                value = self._data[key] = parse_json(value)
            is_list = isinstance(value, list)
            self._converted[key] = [convert(it) for it in value] if is_list else convert(value)
        return self._converted[key]

    @classmethod
    def from_dict(cls: type[M], data: Mapping[str, Any]) -> M:
        """The inverse of `to_dict`, which also takes what the command prints as JSON."""
        return cls._load(json.dumps(dict(data)))

    def to_dict(self) -> dict[str, Any]:
        """A copy as plain JSON values: times are strings, and what is unknown is left out."""
        return dict(parse_json(json.dumps(self._data, default=parse_json)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model) or type(other) is not type(self):
            return NotImplemented
        return self._data == other._data or self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(frozenset(it for it in self._data.items() if isinstance(it[1], str | int)))

    # As text, since pickle recurses twice as deep as the value nests. Stored pickles name `_load`.
    def __reduce__(self) -> tuple[Any, ...]:
        return self._load, (to_json(self._data),)

    def _shown(self) -> dict[str, Any]:
        simple = {
            key: value
            for key, value in self._data.items()
            if isinstance(value, str | int | float) and key != self._tag
        }
        return {key: simple[key] for key in _TELLING if key in simple} or simple

    def __repr__(self) -> str:
        shown = list(self._shown().items())[:5]
        fields = ", ".join(f"{key}={_short(value)!r}" for key, value in shown)
        return f"{type(self).__name__}({fields})"


def restored_by_call(cls: type, arguments: Mapping[str, Any]) -> tuple[Any, ...]:
    """A pickle that names only the class and the arguments given, so later versions load it."""
    return partial(cls, **{key: it for key, it in arguments.items() if it is not None}), ()


def _short(value: Any) -> Any:
    return value[:59] + "…" if isinstance(value, str) and len(value) > 60 else value
