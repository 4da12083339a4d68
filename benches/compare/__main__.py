"""Compares agentscroll with other readers, as whole processes that take turns.

Writes results.md and results.svg. No time is given for a command whose counts are wrong.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import families
import report
import stores
from measure import Command, Failure, alternate
from readers import Store, agentscroll

TARGET = Path(__file__).resolve().parents[2] / "target"
PARTS = [*stores.WRITERS, "cursor", "empty", "engines", "families"]


def options():
    def path(text):
        return Path(text).absolute()

    parser = argparse.ArgumentParser(prog="benches/compare", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all, unless --home is given")
    add("--home", type=path, nargs="+", default=[], help="existing homes, of one agent each")
    add("--only", nargs="+", metavar="READER", help="such as scan, 'scan --threads 1', JSON.parse")
    add("--cli", type=path, default=TARGET / "release/agentscroll", help="the binary to measure")
    add("--tools", type=path, help="the folder of framer, engines and cursor-store; by default its")
    add("--peers", type=path, default=TARGET / "bench/peers", help="where install.sh has put them")
    add("--out", type=path, default=TARGET / "bench", help="the folder for stores and results")
    add("--scale", type=float, default=1, help="multiplies the size of each store")
    add("--seed", type=int, default=1)
    add("--rounds", type=int, default=7)
    add("--budget", type=float, default=40, help="seconds on a store after which 3 rounds will do")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    given.parts = given.parts or ([] if given.home else PARTS)
    given.tools = given.tools or given.cli.parent
    return given


def made(name, given):
    def cursor(home):
        arguments = [given.tools / "cursor-store", home, max(1, int(500 * given.scale)), given.seed]
        done = subprocess.run(list(map(str, arguments)), check=True, capture_output=True)
        return {"sessions": int(done.stderr.split()[0])}

    writers = {
        "cursor": cursor,
        "families": partial(families.write, given.cli, int(8e6 * given.scale)),
    }
    write = writers.get(name, partial(stores.write, name, given.scale, given.seed))
    return stores.generated(given.out / f"stores-{given.scale:g}-{given.seed}" / name, write)


def compare(home, given):
    print(f"measuring {home.name}", file=sys.stderr)
    store = Store.at(home, given.cli)
    commands = store.commands(given.cli, given.tools, given.peers)
    commands = {name: it for name, it in commands.items() if name in (given.only or commands)}
    if export := commands.get("export"):
        try:
            checked = Command(export.arguments, lambda output: {"sessions": output.count(b"\n")})
            checked.run(store.expected)
        except Failure as failure:
            export.failure = str(failure)
    alternate(commands.values(), store.expected, given.rounds, given.budget)
    return store, commands


def empty(given):
    with tempfile.TemporaryDirectory() as home:
        commands = {
            "--version": agentscroll(given.cli, "--version", counts=None),
            "scan": agentscroll(given.cli, "scan", "--json", "--home", home),
        }
        alternate(commands.values(), {"sessions": 0}, 15 * given.rounds, given.budget)
    return commands


def engines(given):
    text = "## JSON engines\n"
    for name in ["copilot-log", "claude"]:
        log = max(made(name, given).rglob("*.jsonl"), key=lambda path: path.stat().st_size)
        lines = subprocess.check_output([given.tools / "engines", log], text=True)
        text += f"\nThe largest file of {name}:\n\n```text\n{lines}```\n"
    return text


def main():
    given = options()
    homes = [made(name, given) for name in given.parts if name not in PARTS[-3:]] + given.home
    results = [compare(home, given) for home in homes]
    sections = report.stores(results) if results else []
    commands = [command for _, commands in results for command in commands.values()]
    if "empty" in given.parts:
        sections.append(report.empty(empty(given)))
    if "engines" in given.parts:
        sections.append(engines(given))
    if "families" in given.parts:
        speeds = families.measure(given.cli, made("families", given), given.rounds)
        sections.append(report.families(speeds))
    given.out.mkdir(parents=True, exist_ok=True)
    (given.out / "results.md").write_text("\n".join(sections), "utf-8")
    (given.out / "results.svg").write_text(report.chart(results), "utf-8")
    print("\n".join(sections))
    return any(command.failure for command in commands)


sys.exit(main())
