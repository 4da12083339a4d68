"""A session as HTML for notebooks. Every text of a store passes through `_text`."""

from __future__ import annotations

import html
import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agentscroll._generated import Chat, Message, Session, ToolResult

MAX_TEXT = 4000
MAX_FOLDED = 2000
MAX_MESSAGES = 300

# Translucent colours suit light and dark themes alike.
_STYLE = """<style>
.agentscroll{font:14px/1.45 system-ui,sans-serif;max-width:56em;overflow-wrap:anywhere}
.agentscroll .note{opacity:.65;font-size:12px}
.agentscroll .turn{margin:.6em 0;padding:.4em .8em;border-left:3px solid #8886}
.agentscroll .user{border-color:#3b82f6;background:#3b82f614}
.agentscroll .assistant{border-color:#10b981}
.agentscroll .past{opacity:.55}
.agentscroll .said{white-space:pre-wrap;margin:.2em 0}
.agentscroll .failed{color:#dc4c4c}
.agentscroll summary{cursor:pointer;display:list-item;font-size:13px}
.agentscroll pre{white-space:pre-wrap;font-size:12px;margin:.3em 0;padding:.5em;background:#8881}
</style>"""


def session(session: Session) -> str:
    results = {call.id: call.result for call in session.tool_calls}
    day = f"{session.created_at:%Y-%m-%d %H:%M} UTC" if session.created_at else None
    prompts = f"{session.counts.prompts} prompt{'s' * (session.counts.prompts != 1)}"
    out = [f"<b>{_text(session.title or session.key, 200)}</b>"]
    out.append(_note(session.agent, session.project, day, prompts))
    budget = MAX_MESSAGES
    for index, chat in enumerate(session.chats):
        body = _chat(chat, results, budget)
        budget = max(budget - len(chat.messages), 0)
        label = _text(f"{chat.kind}: {chat.title or chat.agent_name or chat.id}", 200)
        out.append(f"<details><summary>{label}</summary>{body}</details>" if index else body)
    # MathJax would take dollar signs for formulas.
    classes = "agentscroll tex2jax_ignore mathjax_ignore"
    return f'{_STYLE}<div class="{classes}">{"".join(out)}</div>'


def _chat(chat: Chat, results: dict[str, ToolResult | None], budget: int) -> str:
    out = "".join(_message(message, results) for message in chat.messages[:budget])
    left = len(chat.messages) - budget
    return out + _note(f"… {left:,} more messages") if left > 0 else out


def _message(message: Message, results: dict[str, ToolResult | None]) -> str:
    body = "".join(_part(part._data, results) for part in message.parts)
    if message.error:
        body += f'<div class="said failed">{_text(message.error, MAX_FOLDED)}</div>'
    if not body:
        return ""
    time = f"{message.timestamp:%H:%M}" if message.timestamp else None
    flags = "superseded" if message.superseded else "inherited" if message.inherited else None
    classes = f"turn {_text(message.role, 20)}{' past' if flags else ''}"
    return f'<div class="{classes}">{_note(message.role, message.model, time, flags)}{body}</div>'


def _part(part: dict[str, Any], results: dict[str, ToolResult | None]) -> str:
    match part["type"]:
        case "text":
            return f'<div class="said">{_text(part["text"], MAX_TEXT)}</div>'
        case "tool_call":
            return _call(part, results.get(part["id"]))
        case "tool_result":
            return "" if part["call_id"] in results else _fold("result", part["text"])
        case "file_edit":
            texts = (part.get(key) for key in ("diff", "old", "new"))
            edits = "\n".join(edit["text"] for edit in part["edits"])
            return _fold(f"{part['op']} {part['path']}", *texts, edits)
        case "attachment":
            return _note("attachment", part.get("name") or part.get("uri"), part.get("media_type"))
        case kind:
            label = part.get("label") or part.get("kind")
            label = f"{kind}: {label}" if label else kind
            return _fold(label, part.get("text") or part.get("summary"))


def _call(call: dict[str, Any], result: ToolResult | None) -> str:
    given = call["input"]
    values = given.values() if isinstance(given, dict) else [given]
    gist = next((value for value in values if isinstance(value, str)), "")
    status = result.status if result and result.status != "ok" else None
    shown = given if isinstance(given, str) else json.dumps(given, indent=2, ensure_ascii=False)
    label = f"{call['name']}{f' ({status})' if status else ''}{f': {gist}' if gist else ''}"
    return _fold(label, shown, result.text if result else None, failed=status is not None)


def _fold(label: str, *texts: str | None, failed: bool = False) -> str:
    body = "".join(f"<pre>{_text(text, MAX_FOLDED)}</pre>" for text in texts if text)
    if not body:
        return _note(label)
    label = _text(label if len(label) <= 100 else label[:99] + "…", 100)
    mark = ' class="failed"' if failed else ""
    return f"<details><summary{mark}>{label}</summary>{body}</details>"


def _note(*facts: str | None) -> str:
    return f'<div class="note">{" · ".join(_text(it, 200) for it in facts if it)}</div>'


def _text(text: str, limit: int) -> str:
    rest = f"… ({len(text) - limit:,} more characters)" if len(text) > limit else ""
    return html.escape(text[:limit]) + rest
