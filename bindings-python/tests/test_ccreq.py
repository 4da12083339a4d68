import pickle

import pytest
from conftest import LOOSE

import agentscroll
from agentscroll import ChatUri, ccreq


def test_uris():
    uri = ccreq.Uri.parse("ccreq:4e5f.request.json")
    assert uri == ccreq.Uri("4e5f", format="rawrequest") == pickle.loads(pickle.dumps(uri))
    assert str(ccreq.Uri.latest()) == "ccreq:latest.copilotmd"
    [link] = ccreq.Uri.find_all("🏺 (ccreq:ab.json)")
    assert (link.uri, link.range) == (ccreq.Uri("ab", format="json"), (3, 16))
    for call in (lambda: ccreq.Uri("a b"), lambda: ccreq.Uri.parse("clay")):
        with pytest.raises(ValueError) as caught:
            call()
        assert caught.value.code == "invalid_uri"


def test_chat_uris():
    assert str(ChatUri.peer("claude:/s1", "c2")) == "ahp-chat://c2/Y2xhdWRlOi9zMQ"
    uri = ChatUri.parse("ahp-chat://subagent/Y2xhdWRlOi9zMQ/call%2F7")
    assert (uri.session, uri.tool_call_id) == ("claude:/s1", "call/7")
    assert uri == ChatUri.subagent("claude:/s1", "call/7")
    assert ChatUri.default_chat("claude:/s1").is_default
    assert ChatUri.opaque_subagent(ChatUri.opaque("a1"), "call").session is None


def test_entries_render_and_parse_again():
    entries = [it.entry for it in ccreq.entries(LOOSE / "ccreq" / "glaze.chatreplay.json")]
    request = next(it for it in entries if isinstance(it, ccreq.Request))
    assert ccreq.Entry.parse(request.render(format="json"), format="json").entry == request
    again = ccreq.Entry.parse(request.render()).entry
    assert [it.text for it in again.messages] == [it.text for it in request.messages]


def test_the_log_keeps_the_last_entries():
    log, seen = ccreq.RequestLog(limit=2), []
    stop = log.on_change(lambda entry: seen.append(entry.id))
    for id in "abc":
        log.push(ccreq.Entry.from_dict({"kind": "note", "id": id, "name": "", "content": id * 2}))
        if id == "b":
            stop()
    assert (seen, [it.id for it in log]) == (["a", "b"], ["b", "c"])
    assert log.render("ccreq:latest.copilotmd") == "cc"
    with pytest.raises(agentscroll.Error) as caught:
        log.render(ccreq.Uri("a"))
    assert caught.value.code == "request_not_found"


def test_replay():
    call = """{"id": "c1", "kind": "toolCall", "edits": [{"path": "a.txt", "edits": {
        "replacements": [{"replaceRange": {"start": 3, "endExclusive": 7}, "newText": "dry"}]}}]}"""
    entry = ccreq.Entry.parse(call, format="json").entry
    assert ccreq.replay([entry], texts={"a.txt": "🏺 damp"}) == {"a.txt": "🏺 dry"}


def test_output_lines():
    line = "2026-03-01 09:00:00.000 [info] ccreq:ab.copilotmd | success | gpt-5 | 12ms | [panel]"
    assert ccreq.OutputLine.parse(line).duration_ms == 12
    assert ccreq.OutputLine.parse("clay") is None
