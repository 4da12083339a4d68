"""What test_survival.py runs in processes of their own: `child.py NAME FOLDER ARGUMENT…`."""

import _thread
import contextlib
import copy
import gc
import os
import pickle
import resource
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from itertools import takewhile
from pathlib import Path

import agentscroll
from agentscroll import ChatUri, History, Index, Redactor, ccreq

FOLDER, INDEX = Path(sys.argv[2]), Path.home() / "index.db"


def outcome(call):
    """`ok`, the code of the error, or the name of another exception."""
    try:
        call()
    except agentscroll.Error as error:
        return error.code
    except Exception as error:
        return type(error).__name__
    return "ok"


def use(value):
    """Does all that can be done with a result."""
    if isinstance(value, list | agentscroll.Reading):
        return [use(it) for it in value]
    repr(value)
    if hasattr(value, "to_dict"):
        assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
        assert hash(type(value).from_dict(value.to_dict())) == hash(value)
        for key in value.to_dict().keys() - {"input", "raw"}:
            use(getattr(value, key, None))
    if isinstance(value, agentscroll.Session):
        value._repr_html_().encode()
        use(value.tool_calls)


def until_ready(updates):
    with updates:
        return list(takewhile(lambda it: it.type != "ready", updates))


def read_everything(nesting=None):
    """Prints what `read` says of the folder's one file, and then what any call says."""
    [path] = FOLDER.iterdir()
    given = {"limits": {"nesting": int(nesting)}} if nesting else {}
    history = History(paths=[path], **given)
    calls = [
        lambda: agentscroll.read(path, **given),
        lambda: agentscroll.read_all(path, agent="claude-code", **given),
        lambda: agentscroll.stream(path, **given),
        lambda: agentscroll.stream(path, **given).messages(),
        lambda: agentscroll.records(path, **given),
        lambda: agentscroll.validate(path, **given),
        lambda: until_ready(agentscroll.follow(path, **given)),
        lambda: [it.entry.render(format="json") for it in ccreq.entries(path)],
        lambda: [agentscroll.raw(it.refs[0]) for it in agentscroll.read(path, **given).messages],
        lambda: Redactor().session(agentscroll.read(path, **given))[0],
        lambda: Index(history=history, path=INDEX).search("clay"),
        *(history.sources, history.list, history.sessions, history.usage, history.diagnose),
        lambda: [history.tables().tool_calls, history.tables().usage],
    ]
    threading.stack_size(256 << 10)
    with ThreadPoolExecutor(1) as pool:
        found = list(pool.map(lambda call: outcome(lambda: use(call())), calls))
    print(found[0], *sorted(set(found)))


def odd_arguments():
    lone, fifo, history = "a\ud800", FOLDER / "fifo", History(FOLDER)
    os.mkfifo(fifo)
    deep = '{"id": "c", "kind": "toolCall", "args": %s}' % ("[" * 120 + "]" * 120)
    table = [
        (lambda: agentscroll.read(lone), "TypeError"),
        (lambda: agentscroll.read("a\udcff"), "not_found"),
        (lambda: agentscroll.read("a\0"), "io"),
        (lambda: agentscroll.read(None), "TypeError"),
        (lambda: agentscroll.read(b"", agent=lone), "TypeError"),
        (lambda: agentscroll.read(b"", threads=10**30), "TypeError"),
        (lambda: agentscroll.read(b"", limits={"nesting": -1}), "TypeError"),
        (lambda: agentscroll.raw(f"1|0|{2**62}|0||", content=b""), "source_changed"),
        (lambda: agentscroll.raw(f"1|0|1|0||{fifo}"), "io"),
        (lambda: History(lone).scan(), "TypeError"),
        (lambda: History(fifo).scan(), "not_found"),
        (lambda: History(FOLDER, project=lone, threads=2**40).scan(), "ok"),
        (lambda: History(FOLDER, since=date.min), "invalid_argument"),
        (lambda: History(FOLDER, since=timedelta.max), "invalid_argument"),
        (lambda: History(FOLDER, since=datetime.max).scan(), "invalid_argument"),
        (lambda: history.tables(redact={}), "TypeError"),
        (lambda: agentscroll.follow(b"{}"), "invalid_argument"),
        (lambda: history.get(lone), "no_session"),
        (lambda: history.usage(prices=fifo), "invalid_argument"),
        (lambda: history.watch(delay=float("inf")), "invalid_argument"),
        (lambda: until_ready(history.watch(delay=1e19, max_delay=1e19, poll_interval=1e19)), "ok"),
        (lambda: ccreq.Uri.find_all(lone), "ok"),
        (lambda: ccreq.Entry.parse(deep, format="json").entry.render(), "ok"),
        (lambda: ChatUri.parse(lone), "UnicodeEncodeError"),
        (lambda: Redactor().text(lone), "ok"),
        (lambda: Index(history=history, path=INDEX).search(lone, limit=2**63), "ok"),
        (lambda: Index(history=history, path=fifo).status(), "incompatible_index"),
    ]
    threading.stack_size(256 << 10)
    with ThreadPoolExecutor(1) as pool:
        found = list(pool.map(outcome, (call for call, _ in table)))
    print([(n, it) for n, it in enumerate(found) if it != table[n][1]])


def no_memory():
    content = bytes(600 << 20)  # Never touched, so it costs only addresses.
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    print(outcome(lambda: agentscroll.read(content)))


def work(name, progress=False):
    """An iterator that is under way, or a call that blocks."""
    history = History(paths=FOLDER, progress=progress)
    return {
        "scan": history.diagnose,
        "table": lambda: history.tables().messages,
        "index": lambda: Index(history=history, path=INDEX).update(),
        "stream": history.stream,
        "sessions": history.sessions,
        "watch": history.watch,
        "records": lambda: agentscroll.records(FOLDER / "0.jsonl"),
    }[name]()


def threads_end():
    while len(os.listdir("/proc/self/task")) > 1:
        time.sleep(0.01)


def dropped(name):
    items = work(name)
    next(items)
    del items
    gc.collect()
    threads_end()
    print("freed")


def closed(name):
    with work(name) as items:
        next(items)
    files = [os.path.realpath(it) for it in Path("/proc/self/fd").iterdir()]
    print(sum(it.endswith(".jsonl") for it in files), list(items))
    threads_end()


def callback_throws(name):
    print(outcome(lambda: work(name, lambda _: 1 / 0)))
    threads_end()


def interrupted(name):
    try:
        work(name, lambda _: _thread.interrupt_main())
    except KeyboardInterrupt:
        print("interrupted")
    threads_end()


def exits(name):
    """The interpreter ends while one thread waits for work, and other work waits for it."""
    started = threading.Event()

    def forever():
        while True:
            result = work(name, lambda _: started.set())
            for _ in result if isinstance(result, agentscroll.Reading) else []:
                started.set()

    threading.Thread(target=forever, daemon=True).start()
    globals()["left"] = work("stream")
    started.wait()
    print("leaving")


def two_threads():
    messages = agentscroll.stream(FOLDER / "0.jsonl").messages()

    def take(_):
        ids = []
        while True:
            # As with any generator, a thread is refused while another is inside.
            with contextlib.suppress(ValueError):
                ids += (it.id for it in messages)
                return ids

    with ThreadPoolExecutor(2) as pool:
        ids = [id for ids in pool.map(take, "ab") for id in ids]
    print(len(ids), len(set(ids)))


def forks():
    events, updates = work("stream"), work("watch")
    if os.fork() == 0:
        print(outcome(lambda: next(events)), outcome(updates.close), end=" ")
        del events, updates
        print(len(agentscroll.read(FOLDER / "0.jsonl").messages), end=" ")
        sys.exit()
    print(os.wait()[1], next(events).type, next(updates).type)


warnings.simplefilter("ignore")
globals()[sys.argv[1]](*sys.argv[3:])
