import json
import os
import subprocess
from pathlib import Path

import pytest

import agentscroll

ROOT = Path(__file__).parents[2]
HOME = (ROOT / "fixtures" / "home").resolve()
LOOSE = HOME.parent / "loose"
CHAT = LOOSE / "chat.json"


@pytest.fixture(autouse=True)
def no_real_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def history():
    return agentscroll.History(HOME)


def cli(*arguments):
    """Each line that the command prints, as JSON."""
    command = os.environ.get("AGENTSCROLL_CLI", ROOT / "target" / "debug" / "agentscroll")
    done = subprocess.run([command, *arguments], check=True, capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def log(*texts):
    """A transcript of Claude Code with these prompts."""
    record = {"type": "user", "sessionId": "s1", "timestamp": "2026-03-01T09:00:00Z"}
    lines = (
        {**record, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None}
        | {"message": {"role": "user", "content": text}}
        for n, text in enumerate(texts)
    )
    return "".join(json.dumps(line) + "\n" for line in lines).encode()
