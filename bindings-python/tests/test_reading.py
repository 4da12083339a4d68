import _thread
import pickle
import shutil
import threading
from datetime import date, datetime, timedelta, timezone

import pytest
from conftest import CHAT, HOME, cli, log

import agentscroll
from agentscroll import History


def test_a_source_is_a_path_or_bytes(tmp_path):
    shutil.copy(CHAT, tmp_path)
    for source in (CHAT, str(CHAT), "~/chat.json", CHAT.read_bytes(), bytearray(CHAT.read_bytes())):
        assert agentscroll.read(source).messages[0].text == "How long should greenware dry?"
    assert agentscroll.read(CHAT, detail="summary").messages[0].parts == []


TWO = (
    b'{"session_id":"a","ts":1772355600,"text":"6"}\n{"session_id":"b","ts":1772355660,"text":"7"}'
)


@pytest.mark.parametrize(
    ("call", "code", "base"),
    [
        (lambda: agentscroll.read("~/gone"), "not_found", FileNotFoundError),
        (lambda: agentscroll.stream("~/gone"), "not_found", FileNotFoundError),
        (lambda: History("~/gone").sessions(), "not_found", FileNotFoundError),
        (lambda: agentscroll.read(b"clay"), "unknown_format", ValueError),
        (lambda: agentscroll.read(TWO), "many_sessions", agentscroll.ManySessionsError),
        (lambda: agentscroll.read(CHAT, agent="clay"), "invalid_argument", ValueError),
        (lambda: agentscroll.read(CHAT, detail="clay"), "invalid_argument", ValueError),
        (lambda: agentscroll.raw("clay"), "invalid_argument", ValueError),
        (lambda: History(HOME, since="soon"), "invalid_argument", ValueError),
        (lambda: History(HOME).get("clay"), "no_session", LookupError),
    ],
)
def test_errors(call, code, base):
    with pytest.raises(agentscroll.Error) as caught:
        call()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, base)
    assert (copy.code, str(copy)) == (code, str(caught.value))


def test_read_all_and_stream():
    assert [it.id for it in agentscroll.read_all(TWO)] == ["a", "b"]
    events = list(agentscroll.stream(log("a")))
    assert [it.type for it in events] == ["session_start", "chat_start", "message", "session_end"]
    assert events[2].message.text == "a"
    assert [it.text for it in agentscroll.stream(log("a", "b")).messages()] == ["a", "b"]
    with agentscroll.stream(CHAT) as events:
        next(events)
    assert list(events) == []


def test_records_report_damage():
    records = agentscroll.records(b'{"a": 1}\n{oops}\n{"a": 2}\n', agent="codex")
    with pytest.warns(agentscroll.DamageWarning, match="line 2") as caught:
        assert list(records) == [{"a": 1}, {"a": 2}]
    assert caught[0].filename == __file__
    assert [it.code for it in records.diagnostics] == ["bad_record"]


def test_limits(tmp_path):
    path, limits = tmp_path / "s1.jsonl", agentscroll.Limits(record_size=1000)
    path.write_bytes(log("Cone 6?", "x" * 2000))
    for it in (agentscroll.read(path, limits=limits), *History(paths=path, limits=limits).list()):
        assert (it.counts.prompts, it.diagnostics[0].code) == (1, "limit_exceeded")
    with pytest.raises(agentscroll.InvalidArgumentError) as caught:
        agentscroll.read(path, limits={"depth": 1})
    assert caught.value.message.endswith(": " + ", ".join(agentscroll.Limits.__annotations__))


def test_one_session_streams(tmp_path):
    (tmp_path / "s1.jsonl").write_bytes(log("a", "b"))
    history = History(paths=tmp_path)
    assert list(history.stream_session("s1"))[-1].header.counts.prompts == 2
    assert [it.text for it in history.stream_session("s1").messages()] == ["a", "b"]


def test_validate():
    [found] = agentscroll.validate(b'{"responderUsername": "", "requests": [{"modelId": 4}]}')
    assert (found.code, found.field) == ("bad_field", "requests[0].modelId")


def test_raw(tmp_path):
    content, path = log("a"), tmp_path / "s1.jsonl"
    assert (
        agentscroll.raw(agentscroll.read(content).messages[0].refs[0], content=content)
        == content[:-1]
    )
    path.write_bytes(content)
    [ref] = agentscroll.read(path).messages[0].refs
    assert agentscroll.raw(ref) == content[:-1]
    path.write_bytes(log("b"))
    with pytest.raises(agentscroll.SourceChangedError):
        agentscroll.raw(ref)


def test_attachment_bytes():
    image = {"type": "image", "source": {"type": "base64", "data": "iVA="}}
    content = log([image])
    [part] = agentscroll.read(content).messages[0].parts
    assert agentscroll.attachment_bytes(part.ref, content=content) == b"\x89P"


def test_list_equals_the_commands(history):
    [listing] = cli("list", "--json", "--home", HOME)
    listed = listing["sessions"] if isinstance(listing, dict) else listing
    assert [it.to_dict() for it in history.list()] == listed


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"since": date(2026, 2, 27), "agents": "claude-code", "project": "/kiln"}, 0),
        ({"since": "2026-03-01T09:00:00Z", "agents": ["claude-code"]}, 1),
        ({"since": datetime(2026, 3, 1, 9, 0, 1, tzinfo=timezone.utc)}, 0),
        ({"since": timedelta(days=20_000)}, 1),
        ({"since": timedelta(seconds=1)}, 0),
        ({"agents": "codex"}, 0),
    ],
)
def test_filters(tmp_path, options, count):
    (tmp_path / "s1.jsonl").write_bytes(log("a"))
    history = pickle.loads(pickle.dumps(History(paths=tmp_path, **options)))
    assert history.scan().sessions == count


def test_a_source_that_fails_is_a_warning(tmp_path):
    (tmp_path / "s1.jsonl").write_bytes(log("a"))
    (tmp_path / "bad.db").write_bytes(b"clay" * 1000)
    history = History(paths=[tmp_path / "bad.db", tmp_path / "s1.jsonl"])
    with pytest.warns(agentscroll.DamageWarning, match="bad.db"):
        assert [it.id for it in history.sessions()] == ["s1"]
    with pytest.warns(agentscroll.DamageWarning, match="bad.db"):
        assert len(history.tables().messages) == 1


def test_progress(history, capsys):
    seen = []
    history.scan(progress=seen.append)
    assert seen[-1].bytes_done == seen[-1].bytes_total > 0
    History(HOME, progress=True).scan()
    assert "100%" in capsys.readouterr().err


def test_ctrl_c_stops_a_scan(tmp_path):
    content = log(*["clay"] * 20_000)
    for number in range(20):
        (tmp_path / f"{number}.jsonl").write_bytes(content)
    seen, started = [], threading.Event()

    def interrupt():
        started.wait()
        _thread.interrupt_main()

    def report(progress):
        seen.append(progress)
        started.set()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        History(paths=tmp_path, threads=1).diagnose(progress=report)
    assert seen[-1].bytes_done < seen[-1].bytes_total


def test_a_huge_integer_is_no_failure():
    [record] = agentscroll.records(b'{"n": 1%s}' % (b"0" * 5000), agent="codex")
    assert record["n"] > 1e308
