"""Finds and reads the conversation history of coding agents.

    import agentscroll

    usage = agentscroll.History().tables().usage.to_pandas()
    session = agentscroll.read("chat.json")

A `Session` has `Chat`s of `Message`s, which have `Part`s and `Usage`, the same for every agent.
`agentscroll.ccreq` has the types of Copilot's request log.
"""

from agentscroll import _generated, _native, ccreq
from agentscroll._chat_uri import ChatUri
from agentscroll._errors import (
    DamageWarning,
    Error,
    InvalidArgumentError,
    LimitExceededError,
    ManySessionsError,
    NoSessionError,
    NotFoundError,
    PermissionDeniedError,
    SourceChangedError,
    UnknownFormatError,
)
from agentscroll._file import (
    Agent,
    Limits,
    agents,
    attachment_bytes,
    follow,
    raw,
    read,
    read_all,
    records,
    stream,
    validate,
)
from agentscroll._generated import *  # noqa: F403
from agentscroll._history import History
from agentscroll._index import Index, highlight
from agentscroll._job import Progress, Reading, Stream, Watch
from agentscroll._redact import Redactor
from agentscroll._tables import Table, Tables
from agentscroll._tool_use import ToolUse

__version__ = _native.VERSION

__all__ = [
    "Agent",
    "ChatUri",
    "DamageWarning",
    "Error",
    "History",
    "Index",
    "InvalidArgumentError",
    "LimitExceededError",
    "Limits",
    "ManySessionsError",
    "NoSessionError",
    "NotFoundError",
    "PermissionDeniedError",
    "Progress",
    "Reading",
    "Redactor",
    "SourceChangedError",
    "Stream",
    "Table",
    "Tables",
    "ToolUse",
    "UnknownFormatError",
    "Watch",
    "agents",
    "attachment_bytes",
    "ccreq",
    "follow",
    "highlight",
    "raw",
    "read",
    "read_all",
    "records",
    "stream",
    "validate",
]
__all__ += _generated.__all__

# Tracebacks and pickles name the package, so that its private modules are free to change.
for _name in __all__:
    globals()[_name].__module__ = __name__
