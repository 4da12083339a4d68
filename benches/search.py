"""Measures the search index, in whole processes. It needs a release build of the command.

python benches/search.py HOME --baseline "node json-parse.js"

The baseline is given HOME as its last argument. The index goes into a temporary folder.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUERIES = ["the", "error", "the file to update", '"let me"', "CLAUDE.md", "upd*", "最新", "zebra"]


def run(command):
    """Seconds, CPU seconds, peak megabytes and the output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {shlex.join(command)}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, output


def report(name, runs, baseline):
    wall, cpu = (statistics.median(run[column] for run in runs) for column in (0, 1))
    peak = max(run[2] for run in runs)
    print(
        f"| {name} | {wall * 1e3:,.0f} ms | {cpu * 1e3:,.0f} ms | {baseline / wall:.1f} "
        f"| {peak:.0f} MB |"
    )


def size(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--baseline", required=True)
    parser.add_argument("--command", default="target/release/agentscroll")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--query", action="append", help="in place of the built-in ones")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index.db")
        common = ["--home", args.home, "--index", str(index)]
        parses, builds = [], []
        for _ in range(args.runs):
            parses.append(run([*shlex.split(args.baseline), args.home]))
            index.unlink(missing_ok=True)
            builds.append(run([args.command, "index", *common]))
        baseline = statistics.median(run[0] for run in parses)
        print("| Work | Time | CPU time | Times faster | Peak memory |\n|---|--:|--:|--:|--:|")
        report("baseline", parses, baseline)
        report("first index", builds, baseline)
        for query in args.query or QUERIES:
            search = [args.command, "search", query, "--json", *common]
            runs = [run(search) for _ in range(5 * args.runs)]
            report(f"`{query}`, in {json.loads(runs[0][3])['total']} sessions", runs, baseline)
        own = size(folder)
        print(f"\nThe index has {own / 1e6:.1f} MB, {own / size(args.home):.1%} of the store.")


if __name__ == "__main__":
    main()
