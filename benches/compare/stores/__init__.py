"""Made-up home folders. Beside its store, each has the counts that a reader must find."""

import json
import shutil
from collections import Counter
from functools import partial

from . import copilot, transcripts
from .words import Words

# What writes each, and its size in bytes or files.
WRITERS = {
    "copilot-flat": (partial(copilot.write, "flat"), 111e6),
    "copilot-compacted": (partial(copilot.write, "compacted"), 111e6),
    "copilot-log": (partial(copilot.write, "log"), 111e6),
    "copilot-huge": (partial(copilot.write, "compacted"), 1110e6),
    "claude": (partial(transcripts.write, transcripts.claude), 1000e6),
    "codex": (partial(transcripts.write, transcripts.codex), 250e6),
    "small-files": (transcripts.write_small, 10_000),
}


def generated(home, write):
    """Has `write` fill `home` and give its counts, unless an earlier run has finished that."""
    counts = home / "counts.json"
    if not counts.exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        counts.write_text(json.dumps(write(home)))
    return home


def write(name, scale, seed, home):
    (writer, size), counts = WRITERS[name], Counter()
    writer(home, max(1, int(size * scale)), Words(f"{name} {seed}"), counts)
    return counts
