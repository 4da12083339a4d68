"""The exceptions, and the warning."""

from __future__ import annotations

import errno
from typing import Any


class Error(Exception):
    """Why a call failed. Damage inside a readable file is no error but a `Diagnostic`.

    Attributes:
        code: Stable, and the same in Rust and Node. More may be added.
        message: What went wrong, for people.
        path: The file concerned, or None.
    """

    code: str
    message: str
    path: str | None

    def __init__(self, code: str, message: str, path: str | None, /) -> None:
        super().__init__(message)
        self.code, self.message, self.path = code, message, path
        if isinstance(self, OSError):
            native: OSError = self
            native.errno = errno.ENOENT if code == "not_found" else errno.EACCES
            native.strerror, native.filename = message, path

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.message, self.path)


class NotFoundError(Error, FileNotFoundError):
    """The file or folder does not exist."""


class PermissionDeniedError(Error, PermissionError):
    """The file or folder may not be read."""


class UnknownFormatError(Error, ValueError):
    """The content is no history of a known agent."""


class NoSessionError(Error, LookupError):
    """The store holds no session, or none with that key."""


class ManySessionsError(Error):
    """One session was asked for, and there are several."""


class SourceChangedError(Error):
    """The source no longer holds the bytes that were read from it."""


class LimitExceededError(Error):
    """The content is past one of the `Limits`."""


class InvalidArgumentError(Error, ValueError):
    """An argument is wrong: an agent's id, a time, a reference, a URI."""


class DamageWarning(UserWarning):
    """A source could not be read in whole, and the result lacks something."""


_CLASSES = {
    "not_found": NotFoundError,
    "permission_denied": PermissionDeniedError,
    "unknown_format": UnknownFormatError,
    "no_session": NoSessionError,
    "many_sessions": ManySessionsError,
    "source_changed": SourceChangedError,
    "limit_exceeded": LimitExceededError,
    "invalid_argument": InvalidArgumentError,
    "invalid_uri": InvalidArgumentError,
}


def error(code: str, message: str, path: str | None = None) -> Error:
    """The exception for a code. The native module calls this."""
    return _CLASSES.get(code, Error)(code, message, path)
