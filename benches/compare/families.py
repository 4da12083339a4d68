"""The speed of each format on one thread, to find those that are slower than their neighbours."""

import json
import shutil
import subprocess
from pathlib import Path

from measure import alternate
from readers import agentscroll
from stores.grown import grow

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
# Seconds for one scan. A format that is linear needs less than one.
LIMIT = 10
DETAILS = ["summary", "full"]


def write(cli, size, folder):
    """Grows the largest fixture of each format, and gives its path by the format's name."""
    shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)
    largest = {}
    for scope in [["--home", folder / "home"], [folder / "loose"]]:
        listing = subprocess.check_output([cli, "list", "--json", *scope], env={})
        for session in sorted(json.loads(listing), key=lambda it: it["counts"]["messages"]):
            largest[session["format"]] = session["sources"][0]["path"]
    # Formats that share a file share a row.
    by_path = {path: name for name, path in sorted(largest.items(), reverse=True)}
    grown = {}
    for path, name in by_path.items():
        before = agentscroll(cli, "scan", "--json", path).run({})["messages"]
        grow(Path(path), size)
        grown[name] = {"path": str(Path(path).relative_to(folder)), "messages": before}
    return grown


def ends_in_time(*command):
    try:
        subprocess.run(list(map(str, command)), capture_output=True, env={}, timeout=LIMIT)
    except subprocess.TimeoutExpired:
        return False
    return True


def measure(cli, folder, rounds):
    """For each format: the counts and both scans, or why it has none."""
    results = {}
    for name, fixture in sorted(json.loads((folder / "counts.json").read_text()).items()):
        arguments = ["scan", "--json", "--threads", 1, folder / fixture["path"], "--detail"]
        if not all(ends_in_time(cli, *arguments, detail) for detail in DETAILS):
            results[name] = f"**stopped after {LIMIT} seconds**"
            continue
        counts = agentscroll(cli, *arguments, "summary").run({})
        if counts["messages"] < 5 * fixture["messages"]:
            results[name] = "the fixture does not grow"
            continue
        scans = [agentscroll(cli, *arguments, detail) for detail in DETAILS]
        alternate(scans, counts, rounds, budget=0)
        results[name] = (counts, *scans)
    return results
