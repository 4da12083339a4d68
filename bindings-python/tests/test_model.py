import pickle
import pydoc
import runpy
from datetime import datetime, timezone
from html.parser import HTMLParser

import pytest
from conftest import CHAT, HOME, LOOSE, ROOT, cli, log

import agentscroll


def test_the_generated_classes_are_fresh():
    generate = runpy.run_path(str(ROOT / "bindings-python/scripts/generate.py"))["generate"]
    for path, text in generate().items():
        assert path.read_text(encoding="utf-8") == text, "run `make generate`"


def test_every_fixture_equals_the_commands_json(history):
    sessions = [it.to_dict() for it in history.sessions()]
    assert sessions == cli("export", "--home", HOME)
    assert {it["agent"] for it in sessions} >= {"codex", "cursor", "aider"}
    for path in (it for it in LOOSE.rglob("*") if it.is_file()):
        assert [agentscroll.read(path).to_dict()] == cli("export", path)


def touch(value):
    """The value as JSON again, by way of its attributes."""
    if isinstance(value, list):
        return [touch(it) for it in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if not hasattr(value, "to_dict"):
        return value
    assert len(repr(value)) < 400
    return {key: touch(getattr(value, key)) for key in value.to_dict()}


def test_every_member_is_an_attribute(history):
    reports = [history.diagnose(), history.usage(), *history.sources(), *history.stream()]
    for value in [*history.sessions(), *reports]:
        assert touch(value) == value.to_dict()


def test_a_session_is_a_value():
    session, untouched = agentscroll.read(log("Cone 6?")), agentscroll.read(log("Cone 6?"))
    [message] = session.messages
    assert message.timestamp == datetime(2026, 3, 1, 9, tzinfo=timezone.utc)
    assert (message.text, message.is_live, message.model) == ("Cone 6?", True, None)
    assert repr(message) == f"Message(role='user', id='{message.id}', text='Cone 6?')"
    assert isinstance(message.parts[0], agentscroll.TextPart)
    assert session == untouched != agentscroll.read(log("Cone 7?"))
    assert len({session, untouched}) == 1
    assert pickle.loads(pickle.dumps(untouched)) == session
    assert agentscroll.Session.from_dict(session.to_dict()) == session
    session.to_dict()["chats"].clear()
    assert session.to_dict()["chats"]
    with pytest.raises(AttributeError):
        session.title = "Other"


def test_a_later_kind_of_part_is_a_plain_part():
    part = agentscroll.Part.from_dict({"type": "glaze"})
    assert (type(part), part.type) == (agentscroll.Part, "glaze")


def test_tool_calls_are_joined_as_in_the_table(history):
    calls = [(session.key, it) for session in history.sessions() for it in session.tool_calls]
    ours = {(key, it.id): (it.chat_id, it.message.id, it.status) for key, it in calls}
    rows = history.tables().tool_calls.to_arrow().to_pylist()
    assert ours == {
        (it["session_key"], it["call_id"]): (it["chat_id"], it["message_id"], it["status"])
        for it in rows
    }
    assert pickle.loads(pickle.dumps(calls[0])) == calls[0]


def test_help_shows_the_fields():
    assert "The working directory." in pydoc.render_doc(agentscroll.Session)


def test_html_escapes_every_text(history):
    def hostile(value, key=None):
        if isinstance(value, dict):
            return {key: hostile(it, key) for key, it in value.items()}
        if isinstance(value, list):
            return [hostile(it) for it in value]
        is_text = isinstance(value, str) and key not in ("type", "timestamp", "created_at")
        return f'"><img>{value}' if is_text else value

    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    for session in history.sessions():
        parser.feed(agentscroll.Session.from_dict(hostile(session.to_dict()))._repr_html_())
    assert tags == {"style", "div", "b", "details", "summary", "pre"}


def test_html_cuts_what_is_long():
    assert "How long should greenware dry?" in agentscroll.read(CHAT)._repr_html_()
    page = agentscroll.read(log("x" * 5000, *["y"] * 301))._repr_html_()
    assert "(1,000 more characters)" in page and "2 more messages" in page
    parts = [{"type": "image", "source": {"type": "base64", "data": "iVA="}}] * 2005
    page = agentscroll.read(log(parts, "y"))._repr_html_()
    assert "5 more parts" in page and "1 more messages" in page


def test_html_has_no_control_character_and_no_blank_line():
    page = agentscroll.read(log("a\x1b[2J\u202e\r\n\n![](b)"))._repr_html_()
    assert ">a\ufffd[2J\ufffd&#10;&#10;![](b)<" in page
    assert "\n\n" not in page
