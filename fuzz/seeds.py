"""Makes each target's first inputs from the fixtures. Usage: seeds.py CORPUS"""

import base64
import json
import sys
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
FILES = sorted(path for path in FIXTURES.rglob("*") if path.is_file() and path.suffix != ".sql")
PLAIN = [content for path in FILES if not (content := path.read_bytes()).startswith(b"SQLite")]
LINES = sorted({line for content in PLAIN for line in content.splitlines() if len(line) < 600})

# No fixture has these forms.
PATCH = """*** Begin Patch
*** Update File: b
*** Move to: c
@@
-🏺
*** End Patch
--- a/d
+++ b/d
@@ -1 +1 @@
+y
"""
URIS = [
    "🏺 ccreq:ab.request.json ccreq:latest.copilotmd",
    "2026-03-02 10:00:00.000 [info] ccreq:ab.copilotmd | success | gpt-5 | 12ms | [panel]",
    "ahp-chat://subagent/Y2xhdWRlOi9zMQ/call%2F7",
    "ahp-chat://default/Y2xhdWRlOi9zMQ?generation=2",
    "vscode-remote://wsl%2Bubuntu/c%3A/kiln",
]
EVENTS = [
    ("message/complete", {"message": {"role": "user", "id": "a", "content": "Cone 6?"}}),
    ("session/config", {"modelRef": "p/m"}),
    ("message/upsert", {"message": {"role": "assistant", "id": "b", "content": "Yes."}}),
    ("tool/call", {"id": "1/2", "parentId": "1"}),
    ("message/complete", {"message": {"role": "tool", "tool_call_id": "2"}}),
    ("message/retract", {"messageIds": ["b"]}),
    ("compaction", {"messages": [{"role": "user", "content": "In short."}]}),
]
SECRETS = [
    "export DB_PASSWORD='tiger 12'",
    'curl -H "Authorization: Bearer ' + "aB3" * 12 + '" https://app:tiger@db/shop',
    json.dumps({"api_key": "ghp_" + "a1B" * 12, "note": json.dumps({"token": "x9Y" * 8})}),
    "\n".join(["-----BEGIN " + "PRIVATE KEY-----", "QUJD" * 16, "-----END " + "PRIVATE KEY-----"]),
    ".".join(["eyJhbGciOiJub25lIn0", "eyJzdWIiOiJraWxuIn0", "c2ln" * 8]),
]


def matching(pattern):
    return [path.read_bytes() for path in FILES if path.match(pattern)]


def framings():
    yield from (b"copilotmd\n" + content for content in matching("*.copilotmd"))
    yield from (b"aider\n" + content for content in matching(".aider.chat.history.md"))
    yield from (b"jetbrains\n" + content for content in matching("workspace/*.xml"))
    for content in matching("*.events"):
        header, *records = content.splitlines()
        yield b"\n".join([b"jetbrains", header, *map(base64.b64decode, records), b""])
    events = [{"seq": n, "kind": kind, "payload": it} for n, (kind, it) in enumerate(EVENTS)]
    yield f"reasonix\n{json.dumps(events[:3])}\n{json.dumps(events[3:])}\n".encode()


SEEDS = {
    "detect": [content[:2000] for content in PLAIN],
    "edits": ["\0\3\5\7\n" + PATCH],
    "families": [path.relative_to(FIXTURES).as_posix() + "\n" for path in FILES],
    "framer": LINES,
    "framing": framings(),
    "index": LINES,
    "redact": SECRETS + LINES[::40],
    "replay": matching("*hatSessions/*.jsonl"),
    "uris": URIS,
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
