"""Copilot Chat's request log: the documents behind `ccreq:` URIs, and the exports made of them.

`agentscroll.read` takes all of these too, and gives the conversation.
"""

from agentscroll.ccreq import _generated
from agentscroll.ccreq._generated import *  # noqa: F403
from agentscroll.ccreq._log import Link, RequestLog, Uri, entries, replay

__all__ = ["Link", "RequestLog", "Uri", "entries", "replay"]
__all__ += _generated.__all__

for _name in __all__:
    globals()[_name].__module__ = __name__
