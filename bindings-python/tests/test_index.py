import pickle
from datetime import datetime, timezone

import pytest
from conftest import HOME, cli, log

import agentscroll
from agentscroll import History, Index

KEY = "claude-code:s1"


@pytest.fixture
def store(tmp_path):
    path = tmp_path / "store" / "s1.jsonl"
    path.parent.mkdir()
    path.write_bytes(log("Cone 6?", "🏺 <b>tenmoku</b> runs"))
    return path


@pytest.fixture
def index(store, tmp_path):
    return Index(history=History(paths=store.parent), path=tmp_path / "index.db")


def test_results_equal_the_commands_json(history, tmp_path):
    index, day = Index(history=history, path=tmp_path), "2026-03-03T00:00:00Z"
    common = ["--json", "--home", HOME, "--index", index.path]
    for options, flags in [
        ({}, []),
        ({"agents": "codex", "role": "user"}, ["--agent", "codex", "--role", "user"]),
        ({"since": day, "limit": 2}, ["--since", day, "--limit", "2"]),
    ]:
        results = index.search("the", **options)
        assert results.sessions
        assert [results.to_dict()] == cli("search", "the", *common, *flags)


def test_a_hit_leads_to_its_passage(index):
    [match] = pickle.loads(pickle.dumps(index)).search("tenmoku").sessions
    [hit] = match.hits
    assert repr(match) == f"SessionMatch(key='{KEY}', title='Cone 6?')"
    assert [it.text for it in hit.fragments if it.matched] == ["tenmoku"]
    assert hit.timestamp == datetime(2026, 3, 1, 9, tzinfo=timezone.utc)
    assert [it.text for it in index.passages(KEY, offset=hit.position)] == [
        "🏺 <b>tenmoku</b> runs"
    ]
    assert [it.text for it in index.passages(KEY, limit=1)] == ["Cone 6?"]
    assert "🏺 &lt;b&gt;<mark>tenmoku</mark>&lt;/b&gt;" in index.search("tenmoku")._repr_html_()


@pytest.mark.parametrize(
    ("words", "options", "total"),
    [
        ("", {}, 1),
        ("tenm", {}, 0),
        ("tenm", {"as_you_type": True}, 1),
        ("tenmoku", {"refresh": False}, 0),
        ("tenmoku", {"role": "assistant"}, 0),
        ("tenmoku", {"until": "2026-02-01"}, 0),
        ("tenmoku", {"project": "/kiln"}, 0),
        ("tenmoku", {"file": "kiln.rs"}, 0),
        ("tenmoku\" OR ';--\ud800", {}, 0),
    ],
)
def test_queries(index, words, options, total):
    assert index.search(words, **options).total == total


def test_the_life_of_a_session(index, store):
    assert (index.status().sessions, index.path.exists()) == (0, False)
    seen = []
    assert index.update(progress=seen.append).added == 1
    assert seen[-1].bytes_done == seen[-1].bytes_total > 0
    assert index.forget("s1").key == KEY
    assert index.search("tenmoku").total == 0
    index.remember(KEY)
    assert index.search("tenmoku").total == 1
    store.unlink()
    assert (index.update().missing, index.get(KEY).missing) == (1, True)
    assert [it.key for it in index.prune()] == [KEY]
    with pytest.raises(agentscroll.NoSessionError):
        index.get(KEY)


def test_the_default_place_is_under_the_home(tmp_path):
    assert Index(history=History(HOME)).path.is_relative_to(tmp_path)
    with pytest.raises(TypeError, match="must be a History"):
        Index(history="index.db")


def test_highlights_count_characters():
    assert agentscroll.highlight("cone 窯", "🏺\ud800 Cone 窯") == [(3, 7), (8, 9)]
