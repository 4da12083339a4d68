"""Whole processes: their time, their peak memory, and whether they counted right."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

# A child of this process would report at least this process's memory. One of `time` does not.
GNU_TIME = shutil.which("gtime") or "/usr/bin/time"
LEAST_ROUNDS = 3


class Failure(Exception):
    """A command failed or miscounted, so it has no time."""


@dataclass
class Command:
    arguments: list
    # Gives the counts in the output. Without it, the output is discarded.
    counts: Callable[[bytes], dict] | None = json.loads
    environment: dict = field(default_factory=dict)
    stdin: str = ""
    # Each run has a fresh HOME with links to these, so no cache lasts.
    links: tuple = ()
    # The share by which a count may differ, and what did.
    leeway: float = 0
    note: str = ""
    times: list = field(default_factory=list)
    peak: float = 0
    failure: str = ""

    @property
    def seconds(self):
        return statistics.median(self.times)

    def run(self, expected):
        """Runs it once, with nothing of this user's environment, and gives its counts."""
        with tempfile.TemporaryDirectory() as scratch:
            for path in self.links:
                Path(scratch, path.name).symlink_to(path)
            memory, start = Path(scratch, "memory"), time.perf_counter()
            done = subprocess.run(
                [GNU_TIME, "--format=%M", f"--output={memory}", *map(str, self.arguments)],
                input=self.stdin.encode(),
                stdout=subprocess.PIPE if self.counts else subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={"HOME": scratch, **self.environment},
                cwd=scratch,
            )
            seconds = time.perf_counter() - start
            if done.returncode:
                raise Failure(done.stderr.decode().strip()[-200:] or f"status {done.returncode}")
            self.peak = max(self.peak, int(memory.read_text()) * 1024 / 1e6)
        counts = self.counts(done.stdout) if self.counts else {}
        for name in counts.keys() & expected.keys():
            if counts[name] != expected[name]:
                self.note = f"{name}: {counts[name]}, not {expected[name]}"
                if abs(counts[name] - expected[name]) > self.leeway * expected[name]:
                    raise Failure(self.note)
        # A micro-benchmark times itself.
        self.times.append(counts.pop("seconds", seconds))
        return counts


def alternate(commands, expected, rounds, budget):
    """Runs the commands in turns, until the rounds or the seconds are used up.

    A count that `expected` lacks is set by the first command that gives it.
    """
    end = time.monotonic() + budget
    for done in range(rounds):
        if done >= LEAST_ROUNDS and time.monotonic() > end:
            break
        for command in (it for it in commands if not it.failure):
            try:
                expected = command.run(expected) | expected
            except Failure as failure:
                command.failure = str(failure)
