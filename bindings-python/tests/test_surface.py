"""What a release promises: its names, and that stored pickles load."""

import pickle
import pickletools
import subprocess
import sys

import pytest
from conftest import ROOT, log

import agentscroll
from agentscroll import ChatUri, History, Index, Redactor, ccreq

# Written by version 0.1.0 from `values()`, and never to be rewritten.
STORED = ROOT / "bindings-python" / "tests" / "values-0.1.0.pickle"


def test_the_public_names_keep_the_rules_and_are_those_listed():
    script = ROOT / "bindings-python" / "scripts" / "api.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == (ROOT / "api" / "python.txt").read_text(), "run `make api`"


def values():
    session = agentscroll.read(log("Cone 6?"))
    history = History("homes", agents="codex", since="2026-03-01T00:00:00Z", limits={"nesting": 9})
    with pytest.raises(agentscroll.Error) as caught:
        agentscroll.read("gone")
    note = ccreq.Entry.from_dict({"kind": "note", "id": "a", "name": "", "content": "clay"})
    return [
        session,
        session.messages[0],
        history,
        Index(history=history, path="index.db"),
        Redactor(patterns={"glaze": "tenmoku"}),
        caught.value,
        ccreq.RequestLog([note], limit=1),
        ccreq.Uri("a", format="json"),
        ChatUri.peer("claude:/s1", "c2"),
    ]


@pytest.mark.parametrize("stored", [True, False])
def test_pickles_load(stored):
    content = STORED.read_bytes() if stored else pickle.dumps(values())
    session, message, history, index, redactor, error, entries, *uris = pickle.loads(content)
    assert (session.key, session.messages, message.text) == ("claude-code:s1", [message], "Cone 6?")
    assert repr(history) == repr(values()[2])
    assert (index.path.name, redactor.text("tenmoku")[0]) == ("index.db", "[REDACTED:glaze]")
    assert isinstance(error, FileNotFoundError)
    assert (error.code, error.errno, error.filename[-4:]) == ("not_found", 2, "gone")
    assert entries.push(entries.latest).content == "clay"
    assert [str(it) for it in uris] == ["ccreq:a.json", "ahp-chat://c2/Y2xhdWRlOi9zMQ"]


def test_no_pickle_names_a_private_module():
    # Not the values themselves: once Dask is imported, an exception pickles with its traceback.
    content = pickle.dumps([it.__reduce__() for it in values()])
    texts = (str(argument) for _, argument, _ in pickletools.genops(content))
    assert [it for it in texts if "._" in it] == []


def test_a_listing_has_its_sessions_and_what_failed(tmp_path):
    (tmp_path / "s1.jsonl").write_bytes(log("a"))
    (tmp_path / "bad.db").write_bytes(b"clay" * 1000)
    with pytest.warns(agentscroll.DamageWarning):
        listing = History(paths=[*tmp_path.iterdir()]).list()
    assert (len(listing), listing[0].id, [*listing]) == (1, "s1", listing.sessions)
    assert [it.is_problem for it in listing.diagnostics] == [True]


def test_agents():
    assert {it.id: it.name for it in agentscroll.agents()}["claude-code"] == "Claude Code"
