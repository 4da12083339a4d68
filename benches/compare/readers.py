"""The commands that are compared on a store."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Command

PEERS = Path(__file__).resolve().parent.parent / "peers"

# V8 has no longer string.
LARGEST_DOCUMENT = 512 << 20


def totals(output):
    scan = json.loads(output)
    counts = {name: scan[name] for name in ["sessions", "prompts", "messages", "bytes"]}
    return counts | {"output": scan["usage"].get("output", 0)}


def tokscale_totals(output):
    return {"output": json.loads(output)["totalOutput"]}


def franken_totals(output):
    """Its messages are records, so their number is not comparable."""
    return {"sessions": json.loads(output)["sessions"]}


def agentscroll(cli, *arguments, counts=totals):
    return Command([cli, *arguments], counts)


@dataclass
class Store:
    name: str
    home: Path
    agent: str
    files: list
    size: int
    expected: dict

    @classmethod
    def at(cls, home, cli):
        """Looks at a home of one agent, which also brings its files into the page cache."""
        arguments = [cli, "list", "--json", "--home", home]
        sessions = json.loads(subprocess.run(arguments, env={}, capture_output=True).stdout or "[]")
        agents = {session["agent"] for session in sessions}
        if len(agents) != 1:
            sys.exit(f"{home} must have the history of one agent, and has {len(agents)}")
        sizes = {file["path"]: file["size"] for it in sessions for file in it["sources"]}
        counts = home / "counts.json"
        expected = json.loads(counts.read_text()) if counts.exists() else {}
        return cls(home.name, home, agents.pop(), sorted(sizes), sum(sizes.values()), expected)

    @property
    def is_one_file(self):
        return self.agent == "copilot-chat" and len(self.files) == 1

    @property
    def is_huge(self):
        return self.is_one_file and self.size > LARGEST_DOCUMENT

    def commands(self, cli, tools, peers):
        def scan(*options):
            return agentscroll(cli, "scan", "--json", "--home", self.home, *options)

        commands = {"scan": scan()}
        commands |= {f"scan --threads {count}": scan("--threads", count) for count in [1, 2]}
        commands["scan --detail full"] = scan("--detail", "full")
        if self.is_one_file:
            commands["framer alone"] = Command([tools / "framer", self.files[0]])
        if self.is_huge or self.agent not in ["copilot-chat", "claude-code", "codex"]:
            return commands

        commands["export"] = agentscroll(cli, "export", "--home", self.home, counts=None)
        files = "\n".join(self.files)
        node, python = shutil.which("node"), peers / "venv/bin/python"
        commands["JSON.parse"] = Command([node, PEERS / "json-parse.mjs"], stdin=files)
        commands["orjson"] = Command([python, PEERS / "orjson_loads.py"], stdin=files)
        if self.agent != "copilot-chat":
            links = (self.home / (".codex" if self.agent == "codex" else ".claude"),)
            commands["tokscale"] = Command(
                [peers / "bin/tokscale", "models", "--json", "--no-spinner"],
                tokscale_totals,
                {"TOKSCALE_PRICING_CACHE_ONLY": "1"},
                links=links,
                # Where no generator knows better, it need only show that it has read the store.
                leeway=0 if "output" in self.expected else 0.25,
            )
            commands["franken"] = Command(
                [peers / "bin/franken", self.agent], franken_totals, links=links
            )
        return commands
