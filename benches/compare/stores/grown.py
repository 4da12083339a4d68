"""Grows a fixture of any format by repeating its records under fresh ids."""

import itertools
import json
import re
import sqlite3
from contextlib import closing

from .words import compact

ID_NAME = r"\w*(?:\b|_|[a-z](?=[A-Z]))(?:id|Id|ID|uuid|Uuid|key)"
ID_MEMBER = re.compile(rf'"({ID_NAME})\\?": ?\\?"([^"\\]+)')
COUNTER = re.compile(r'("(?:seq|sequence|ordinal|step_index|step_id|ts)": ?)(\d+)')
NOT_A_RECORD = re.compile("model|provider|tool_?id|agent|project|workspace", re.IGNORECASE)


def ids_in(text):
    return {value for name, value in ID_MEMBER.findall(text) if not NOT_A_RECORD.search(name)}


def renamer(ids):
    """A function of a text and a number, which gives the text with that copy's ids and counters."""
    names = "|".join(map(re.escape, sorted(ids, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf'(?<![^":])(?:{names})(?![^"\\:])')

    def rename(text, copy):
        text = pattern.sub(lambda match: f"{match[0]}-{copy}", text)
        return COUNTER.sub(lambda match: f"{match[1]}{int(match[2]) + copy * 100_000}", text)

    return rename


def copies(text, size, kept):
    """The text, and copies of it up to `size` bytes. Ids that occur in `kept` stay."""
    rename = renamer({it for it in ids_in(text) if len(it) < 8 or it not in kept})
    return [text, *(rename(text, copy) for copy in range(1, size // len(text)))]


def grow_document(document, size, name):
    members = document.values() if isinstance(document, dict) else [document]
    longest = max((it for it in members if isinstance(it, list)), key=lambda it: len(compact(it)))
    longest[:] = json.loads(f"[{','.join(copies(compact(longest)[1:-1], size, name))}]")
    return compact(document)


def grow_database(path, size):
    with closing(sqlite3.connect(path)) as database, database:
        listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        tables, ids = {}, set()
        for (table,) in database.execute(listing).fetchall():
            cursor = database.execute(f"SELECT * FROM [{table}]")
            names = [column[0] for column in cursor.description]
            is_id = [
                re.fullmatch(f"{ID_NAME}|idx", it) and not NOT_A_RECORD.search(it) for it in names
            ]
            tables[table] = [list(zip(row, is_id, strict=True)) for row in cursor]
            for cell, is_id in itertools.chain(*tables[table]):
                if isinstance(cell, str):
                    ids |= {cell} if is_id and ":" not in cell else ids_in(cell)
        rename = renamer(ids)

        def copied(cell, is_id, copy):
            if isinstance(cell, str):
                return rename(cell, copy)
            return cell + copy * 1000 if is_id and isinstance(cell, int) else cell

        for copy in range(1, size // len(repr(tables))):
            for table, rows in tables.items():
                for row in rows:
                    insert = f"INSERT OR IGNORE INTO [{table}] VALUES ({','.join('?' * len(row))})"
                    database.execute(insert, [copied(*cell, copy) for cell in row])


def grow(path, size):
    """A log gets more lines, a document a longer list, and a database more of every row."""
    if path.read_bytes().startswith(b"SQLite"):
        return grow_database(path, size)
    text = path.read_text("utf-8")
    try:
        text = grow_document(json.loads(text), size, str(path))
    except ValueError:
        head, _, rest = text.partition("\n")
        # Without a header, the first line is a record like the others.
        if not re.search("session|kind|protocol|^[^{]", head, re.IGNORECASE):
            head, rest = "", text
        text = "".join([head and head + "\n", *copies(rest.rstrip("\n") + "\n", size, str(path))])
    path.write_text(text, "utf-8")
