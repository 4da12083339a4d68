import threading

import pytest
from conftest import log

import agentscroll


def prompts_until(updates, kind):
    texts = []
    for update in updates:
        if isinstance(update, agentscroll.UpsertUpdate):
            texts.append(update.message.text)
        if update.type == kind:
            return texts
    raise AssertionError(f"no {kind} came")


@pytest.mark.parametrize("poll", [False, True])
@pytest.mark.parametrize("whole_home", [False, True])
def test_an_append_comes_as_an_update(tmp_path, poll, whole_home):
    path = tmp_path / ".claude" / "projects" / "kiln" / "s1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(log("Cone 6?"))
    pace = {"poll": poll, "poll_interval": 0.05}
    history = agentscroll.History(tmp_path)
    with history.watch(**pace) if whole_home else agentscroll.follow(path, **pace) as updates:
        deadline = threading.Timer(60, updates.close)
        deadline.daemon = True
        deadline.start()
        assert prompts_until(updates, "ready") == ["Cone 6?"]
        with path.open("ab") as file:
            file.write(log("Cone 6?", "Cone 10?").splitlines(keepends=True)[1])
        assert prompts_until(updates, "header") == ["Cone 10?"]
        deadline.cancel()
    assert list(updates) == []


def test_a_refresh_finds_what_no_event_has_told(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_bytes(log("Cone 6?"))
    with agentscroll.follow(path, poll=True, poll_interval=1e6) as updates:
        assert prompts_until(updates, "ready") == ["Cone 6?"]
        path.write_bytes(log("Cone 6?", "Cone 10?"))
        updates.refresh()
        assert prompts_until(updates, "ready") == ["Cone 10?"]


def test_another_thread_can_end_the_wait(tmp_path):
    updates = agentscroll.History(tmp_path).watch(from_now=True)
    assert next(updates).type == "ready"
    threading.Timer(0.1, updates.close).start()
    assert list(updates) == []


def test_a_negative_delay_is_refused(tmp_path):
    with pytest.raises(agentscroll.InvalidArgumentError):
        agentscroll.History(tmp_path).watch(delay=-1)
