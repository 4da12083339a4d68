import json
import pickle
import re

import pytest
from conftest import HOME, cli, log

import agentscroll
from agentscroll import History, Redactor

URL, CLEAN = "postgres://app:tiger@db", "postgres://app:[REDACTED:url_password]@db"


@pytest.mark.parametrize(
    ("patterns", "text", "expected", "counts"),
    [
        (None, "clay", "clay", {}),
        (None, f"{URL} 🏺 {URL}", f"{CLEAN} 🏺 {CLEAN}", {"url_password": 2}),
        ({"badge": r"no\. (?P<secret>\d+)"}, "no. 47", "no. [REDACTED:badge]", {"badge": 1}),
        ({"glaze": re.compile("tenmoku", re.I)}, "TENMOKU", "[REDACTED:glaze]", {"glaze": 1}),
    ],
)
def test_text(patterns, text, expected, counts):
    redactor = pickle.loads(pickle.dumps(Redactor(patterns=patterns)))
    assert redactor.text(text) == (expected, counts)


@pytest.mark.parametrize("patterns", [{"a": "(?<=a)"}, {"a b": "c"}])
def test_a_wrong_pattern_is_refused_at_once(patterns):
    with pytest.raises(agentscroll.InvalidArgumentError):
        Redactor(patterns=patterns)


def test_a_session_and_an_event_are_copied():
    content = log("Cone 6?", URL)
    session, event = agentscroll.read(content), list(agentscroll.stream(content))[3]
    clean, counts = Redactor().session(session)
    assert (clean.messages[1].text, counts) == (CLEAN, {"url_password": 1})
    clean, counts = Redactor().event(event)
    assert (clean.message.text, counts) == (CLEAN, {"url_password": 1})
    assert session.messages[1].text == event.message.text == URL


def test_a_secret_is_found_however_deep_it_lies():
    def session(url):
        input = json.loads('{"a":' * 300 + json.dumps([url, 10**30]) + "}" * 300)
        call = {"type": "tool_call", "id": "c", "name": "Kiln", "category": "other", "input": input}
        data = agentscroll.read(log("Cone 6?")).to_dict()
        data["chats"][0]["messages"][0]["parts"].append(call)
        return agentscroll.Session.from_dict(data)

    assert Redactor().session(session(URL)) == (session(CLEAN), {"url_password": 1})


def test_every_fixture_equals_the_commands_json(history):
    redactor = Redactor(patterns={"place": "kiln"})
    ours = [redactor.session(it)[0].to_dict() for it in history.sessions()]
    theirs = cli("export", "--home", HOME, "--redact", "--redact-pattern", "place=kiln")
    assert ours == theirs
    assert inputs(ours) == inputs(theirs)


def inputs(sessions):
    """As text, for the order of keys."""
    calls = (agentscroll.Session.from_dict(it).tool_calls for it in sessions)
    return [json.dumps(call.input) for some in calls for call in some]


def test_tables(tmp_path):
    (tmp_path / "s1.jsonl").write_bytes(log("Cone 6?", URL))
    history = History(paths=tmp_path)
    for redact, text, counts in [
        (False, URL, {}),
        (True, CLEAN, {"url_password": 1}),
        (Redactor(patterns={"all": "postgres.*"}), "[REDACTED:all]", {"all": 1}),
    ]:
        table = history.tables(redact=redact).messages
        assert (table.to_arrow()["text"][1].as_py(), table.redactions) == (text, counts)
