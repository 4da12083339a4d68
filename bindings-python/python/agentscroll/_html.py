"""Sessions and search results as HTML. Every text of a store passes through `_text`."""

from __future__ import annotations

import html
import json
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agentscroll._generated import Chat, Message, SearchResults, Session, ToolResult

MAX_TEXT = 4000
MAX_FOLDED = 2000
MAX_MESSAGES = 300
MAX_PARTS = 2000
MAX_CHATS = 100

# Control characters, those that turn the direction of writing, and lone surrogates.
_UNSEEN = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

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


class _Budget:
    """How much more the page may show."""

    messages, parts = MAX_MESSAGES, MAX_PARTS


def session(session: Session) -> str:
    results = {call.id: call.result for call in session.tool_calls}
    day = f"{session.created_at:%Y-%m-%d %H:%M} UTC" if session.created_at else None
    prompts = f"{session.counts.prompts} prompt{'s' * (session.counts.prompts != 1)}"
    out = [f"<b>{_text(session.title or session.key, 200)}</b>"]
    out.append(_note(session.agent, session.project, day, prompts))
    budget = _Budget()
    for index, chat in enumerate(session.chats[:MAX_CHATS]):
        body = _chat(chat, results, budget)
        label = _text(f"{chat.kind}: {chat.title or chat.agent_name or chat.id}", 200)
        out.append(f"<details><summary>{label}</summary>{body}</details>" if index else body)
    out.append(_more(len(session.chats) - MAX_CHATS, "chats"))
    return _page(out)


def results(results: SearchResults) -> str:
    out = []
    for match in results.sessions[:MAX_CHATS]:
        found = match.session
        day = f"{found.updated_at:%Y-%m-%d}" if found.updated_at else None
        body = f"<b>{_text(found.title or found.key, 200)}</b>"
        body += _note(found.key, found.project, day, "missing" if found.missing else None)
        for hit in match.hits[:10]:
            pieces = ((_text(it.text, MAX_FOLDED), it.matched) for it in hit.fragments)
            said = "".join(f"<mark>{text}</mark>" if is_hit else text for text, is_hit in pieces)
            body += f'<div class="said">{said}</div>'
        out.append(f'<div class="turn">{body}</div>')
    return _page([*out, _note(f"{len(out):,} of {results.total:,} sessions")])


def _page(out: list[str]) -> str:
    # MathJax would take dollar signs for formulas.
    classes = "agentscroll tex2jax_ignore mathjax_ignore"
    return f'{_STYLE}<div class="{classes}">{"".join(out)}</div>'


def _chat(chat: Chat, results: dict[str, ToolResult | None], budget: _Budget) -> str:
    out = []
    for message in chat.messages:
        if min(budget.messages, budget.parts) <= 0:
            break
        out.append(_message(message, results, budget.parts))
        budget.messages -= 1
        budget.parts -= len(message.parts)
    return "".join(out) + _more(len(chat.messages) - len(out), "messages")


def _message(message: Message, results: dict[str, ToolResult | None], most: int) -> str:
    body = "".join(_part(part._data, results) for part in message.parts[:most])
    body += _more(len(message.parts) - most, "parts")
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
    shown = given if isinstance(given, str) else _indented(given)
    label = f"{call['name']}{f' ({status})' if status else ''}{f': {gist}' if gist else ''}"
    return _fold(label, shown, result.text if result else None, failed=status is not None)


def _indented(value: Any) -> str:
    """Only as much as is shown, since the encoder recurses as deep as the value nests."""
    text = ""
    for piece in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(value):
        text += piece
        if len(text) > MAX_FOLDED:
            return text[: MAX_FOLDED - 1] + "…"
    return text


def _more(count: int, what: str) -> str:
    return _note(f"… {count:,} more {what}") if count > 0 else ""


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
    shown = html.escape(_UNSEEN.sub("\ufffd", text[:limit].replace("\r\n", "\n")))
    # Where the page is exported to Markdown, a blank line would end the HTML.
    return shown.replace("\n", "&#10;") + rest
