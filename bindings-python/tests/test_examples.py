import json
import os
import pickle
import re
import runpy
import shutil
import subprocess
import sys

import nbclient
import nbformat
import pandas as pd
import pytest
from conftest import CHAT, HOME, ROOT, cli
from dask.distributed import Client

import agentscroll

EXAMPLES = ROOT / "bindings-python" / "examples"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TEXTS = {it.relative_to(ROOT).as_posix(): it.read_text(encoding="utf-8") for it in PAGES}
# The blocks of a page are one program.
CODE = {page: re.findall(r"(?ms)^```py(?:thon)?\n(.*?)^```", text) for page, text in TEXTS.items()}


@pytest.mark.parametrize("page", [page for page, blocks in CODE.items() if blocks])
def test_the_manual_runs(tmp_path, page):
    home = shutil.copytree(HOME, tmp_path / "home")
    shutil.copy(CHAT, home)
    shutil.copytree(CHAT.parent / "ccreq", home, dirs_exist_ok=True)
    # No variable may lead `History()` to a real store.
    env = {"HOME": str(home), "USERPROFILE": str(home), "PYTHONUTF8": "1"}
    env |= {key: os.environ[key] for key in ("SYSTEMROOT", "PYTHONPATH") if key in os.environ}
    subprocess.run([sys.executable, "-c", "\n".join(CODE[page])], cwd=home, env=env, check=True)


def test_the_manual_has_an_example_of_each_entry_point():
    listing = (ROOT / "api" / "python.txt").read_text(encoding="utf-8")
    names = re.findall(r"(?m)^def (\w+)", listing)
    names += re.findall(r"(?m)^class (\w+).*\n(?:  .*\n)*?  (?:__init__|static )", listing)
    assert {"read", "History", "ChatUri"} < set(names)
    code = "".join(CODE["docs/python.md"])
    assert [it for it in names if not re.search(rf"(agentscroll|ccreq)\.{it}[(.]", code)] == []


def shown_by(name, monkeypatch, *more):
    monkeypatch.setenv("HISTORY_HOME", str(HOME))
    notebook = nbformat.read(EXAMPLES / name, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells += map(nbformat.v4.new_code_cell, more)
    nbclient.execute(notebook)
    return [it for cell in notebook.cells for it in cell.get("outputs", [])]


def test_the_notebook_of_history_runs(monkeypatch):
    shown = [it.get("data", {}) for it in shown_by("history.ipynb", monkeypatch)]
    assert sum("image/png" in it for it in shown) == 3
    assert "<details>" in shown[-1]["text/html"]


def test_the_notebook_of_cost_agrees_with_the_command(monkeypatch):
    *shown, costs = shown_by("cost.ipynb", monkeypatch, "print(projects.cost.dropna().to_json())")
    assert sum("image/png" in it.get("data", {}) for it in shown) == 1
    [report] = cli("usage", "--by", "project", "--json", "--home", HOME)
    priced = (it for it in report["groups"] if "estimated_cost" in it)
    expected = {it.get("key", "(no project)"): it["estimated_cost"] for it in priced}
    assert json.loads(costs.text) == pytest.approx(expected)


def write_session(home, id, outputs):
    """A session of Claude Code with a model call for each of these output counts."""
    lines, parent = [], None
    for output in outputs:
        usage = {"input_tokens": 1, "output_tokens": output}
        message = {
            "id": f"msg_01Kiln{output:016}",
            "role": "assistant",
            "content": "Fired.",
            "usage": usage,
        }
        record = {"type": "assistant", "sessionId": id, "uuid": f"u{output}", "parentUuid": parent}
        lines.append(
            json.dumps({**record, "requestId": f"req_01Kiln{output:016}", "message": message})
        )
        parent = record["uuid"]
    folder = home / ".claude" / "projects" / "-kiln"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{id}.jsonl").write_text("\n".join(lines) + "\n")


def test_dask_totals_equal_a_plain_scan(history, tmp_path):
    # The second machine has copies of pi's sessions, and a fork of a session of the first.
    first, second = shutil.copytree(HOME, tmp_path / "first"), tmp_path / "second"
    shutil.copytree(HOME / ".pi", second / ".pi")
    write_session(first, "original", [100])
    write_session(second, "fork", [100, 20])

    sources = agentscroll.History(HOME, agents="codex").sources()
    assert pickle.loads(pickle.dumps(sources)) == sources
    write_usage = runpy.run_path(str(EXAMPLES / "team.py"))["write_usage"]
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        write_usage(client, [first, second], tmp_path / "usage.parquet")
        read = client.gather(client.map(agentscroll.read_all, sources))
    assert read == [agentscroll.read_all(it) for it in sources]

    usage = pd.read_parquet(tmp_path / "usage.parquet")
    totals = agentscroll.History(first, roots=second).scan().usage
    assert totals.output == history.scan().usage.output + 120
    for name in ("input", "cache_read", "cache_write", "output"):
        assert usage[name].sum() == getattr(totals, name)
