"""Nothing ends or hangs the interpreter. Each case has a process of its own: see child.py."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import log

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, FIFOs and /proc")


def child(name, folder, *arguments):
    command = [sys.executable, Path(__file__).with_name("child.py"), name, folder, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def call(input, time="2026-03-01T09:00:00Z", tokens="1"):
    """A prompt, and a tool call and a part of an unknown kind that both hold this JSON."""
    parts = [{"type": "tool_use", "id": "c", "name": "Kiln", "input": "@"}, {"type": "z", "z": "@"}]
    message = {"role": "assistant", "content": parts, "usage": {"output_tokens": "#"}}
    record = {"type": "assistant", "sessionId": "s1", "uuid": "a", "parentUuid": "u0"}
    line = json.dumps({**record, "timestamp": time, "message": message})
    return log("clay") + line.replace('"@"', input).replace('"#"', tokens).encode() + b"\n"


def nested(depth):
    return call('{"a":' * depth + "1" + "}" * depth)


FILES = {
    "sound": (call("{}"), "ok"),
    "empty": (b"", "unknown_format"),
    "noise": (bytes(range(256)) * 100, "unknown_format"),
    "brackets": (b"[" * 1_000_000, "unknown_format"),
    "torn": (call("{}")[:-30], "ok"),
    "not utf-8": (call('"clay"').replace(b"clay", b"\xff\xed\xa0\x80"), "ok"),
    "lone surrogates": (call(r'{"\ud800": "\udc00\u0000"}'), "ok"),
    "huge numbers": (call(f"[{'9' * 5000}, 1e999]", tokens=str(2**64 - 1)), "ok"),
    "the first year": (call("{}", "0001-01-01T00:00:00Z"), "ok"),
    "the last year": (call("{}", "9999-12-30T00:00:00Z"), "ok"),
    "no year": (call("{}", 1e30), "ok"),
    "nested to the limit": (nested(500), "ok"),
    "nested past it": (nested(100_000), "ok"),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


@pytest.mark.parametrize("name", FILES)
def test_odd_content_on_a_small_stack(folder, name):
    content, expected = FILES[name]
    (folder / "s1.jsonl").write_bytes(content)
    read, *others = child("read_everything", folder).split()
    assert read == expected
    assert others == ["ok", "unknown_format"]


def test_nesting_past_what_python_takes(folder):
    (folder / "s1.jsonl").write_bytes(nested(5000))
    others = child("read_everything", folder, "10000").split()
    assert set(others) <= {"ok", "unknown_format", "invalid_argument", "RecursionError"}


def test_a_name_that_is_not_utf8(folder):
    (folder / os.fsdecode(b"\xff.jsonl")).write_bytes(call("{}"))
    assert child("read_everything", folder) == "ok ok unknown_format"


def test_a_fifo(folder):
    os.mkfifo(folder / "s1.jsonl")
    assert child("read_everything", folder) == "io io ok"


def test_odd_arguments(folder):
    assert child("odd_arguments", folder) == "[]"


def test_content_that_there_is_no_memory_for(folder):
    assert child("no_memory", folder) == "limit_exceeded"


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """More than a job reads ahead."""
    folder, content = tmp_path_factory.mktemp("busy"), log(*["clay " * 100] * 1000)
    for number in range(4):
        (folder / f"{number}.jsonl").write_bytes(content.replace(b'"s1"', b'"s%d"' % number))
    return folder


ITERATORS, CALLS = ["stream", "sessions", "records", "watch"], ["scan", "table", "index"]


@pytest.mark.parametrize(
    ("case", "work", "output"),
    [
        *(("dropped", it, "freed") for it in ITERATORS),
        *(("closed", it, "0 []") for it in ITERATORS),
        *(("callback_throws", it, "ZeroDivisionError") for it in CALLS),
        *(("interrupted", it, "interrupted") for it in CALLS),
        *(("exits", it, "leaving") for it in ["scan", "index", "stream", "watch"]),
    ],
)
def test_work_that_is_cut_short(busy, case, work, output):
    assert child(case, busy, work) == output


def test_two_threads_share_an_iterator(busy):
    assert child("two_threads", busy) == "1000 1000"


def test_the_child_of_a_fork_reads_anew_and_the_parent_goes_on(busy):
    assert child("forks", busy) == "invalid_argument ok 1000 0 session_start upsert"
