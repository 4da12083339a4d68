"""Calls orjson.loads on each file that stdin lists, or on each line of one that is a log."""

import contextlib
import sys

import orjson

values = 0
for path in sys.stdin.read().split("\n"):
    with open(path, "rb") as file:
        for value in file if path.endswith(".jsonl") else [file.read()]:
            values += 1
            # It refuses a lone surrogate, which real stores have.
            with contextlib.suppress(orjson.JSONDecodeError):
                orjson.loads(value)
print(orjson.dumps({"values": values}).decode())
