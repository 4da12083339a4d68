"""`agentscroll mcp`, through the official client, always with a scratch home."""

import json
import os
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

ROOT = Path(__file__).parents[2]
COMMAND = str(os.environ.get("AGENTSCROLL_CLI", ROOT / "target" / "debug" / "agentscroll"))
BODY = "a1B2c3" * 6
SECRET = "gh" + "p_" + BODY

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def write(home, name, *contents, cwd="/kiln", day=1):
    """A session of Claude Code in which the person and the model take turns."""
    path = home / ".claude" / "projects" / "-kiln" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"sessionId": name, "cwd": cwd, "timestamp": f"2026-03-{day:02}T09:00:00Z"}
    lines = (
        common
        | {"type": "assistant" if n % 2 else "user", "uuid": f"u{n}"}
        | {"parentUuid": f"u{n - 1}" if n else None, "message": {"id": f"u{n}", "content": content}}
        for n, content in enumerate(contents)
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def said(text):
    return [{"type": "text", "text": text}]


def environment(home):
    return {"HOME": str(home), "USERPROFILE": str(home), "TZ": "UTC0"}


class Tools:
    """Checks of every reply that it is small and has no piece of the secret."""

    def __init__(self, client):
        self.client = client

    async def text(self, name, arguments, is_error):
        result = await self.client.call_tool(name, arguments)
        [content] = result.content
        assert result.is_error == is_error, content.text
        assert len(content.text.encode()) < 24_000
        assert BODY[:6] not in result.model_dump_json()
        return content.text

    async def call(self, name, **arguments):
        return json.loads(await self.text(name, arguments, False))

    async def refusal(self, name, **arguments):
        return await self.text(name, arguments, True)

    async def keys(self, name, **arguments):
        return [session["key"] for session in (await self.call(name, **arguments))["sessions"]]

    async def texts(self, key, **arguments):
        """The messages from all pages, with their pieces joined."""
        texts = []
        while True:
            page = await self.call("read_session", key=key, **arguments)
            for message in page["messages"]:
                texts.append((texts.pop() if message.get("continued") else "") + message["text"])
            if "next_cursor" not in page:
                return texts
            arguments = {"cursor": page["next_cursor"]}


@asynccontextmanager
async def serve(home, *options, mode="auto"):
    arguments = ["mcp", "--home", str(home), "--index", str(home / "index.db"), *options]
    server = StdioServerParameters(command=COMMAND, args=arguments, env=environment(home))
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        yield Tools(client)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_search_leads_to_its_message(tmp_path, mode):
    write(tmp_path, "one", "hello", said("hi"), "raise pool_size", said("done"))
    write(tmp_path, "two", "something else")
    async with serve(tmp_path, mode=mode) as tools:
        offered = (await tools.client.list_tools()).tools
        assert [it.name for it in offered] == ["search_sessions", "list_sessions", "read_session"]
        assert all(it.annotations.read_only_hint for it in offered)
        [found] = (await tools.call("search_sessions", query="pool_size"))["sessions"]
        [hit] = found["hits"]
        assert (found["key"], hit["snippet"]) == ("claude-code:one", "raise pool_size")
        texts = await tools.texts(found["key"], message_id=hit["message_id"])
        assert texts == ["raise pool_size", "done"]
        assert await tools.keys("search_sessions", query="pool_size", role="assistant") == []


async def test_a_listing_is_filtered_and_paged(tmp_path):
    for day in range(1, 29):
        write(tmp_path, f"s{day}", '"' * 200, cwd=f"/p{day}/" + "\x01" * 999, day=day)
    keys = [f"claude-code:s{day}" for day in range(28, 0, -1)]
    async with serve(tmp_path) as tools:
        first = await tools.call("list_sessions", limit=1000)
        rest = await tools.keys("list_sessions", limit=1000, offset=first["next_offset"])
        assert [it["key"] for it in first["sessions"]] + rest == keys
        assert await tools.keys("list_sessions", since="2026-03-27") == keys[:2]
        assert await tools.keys("list_sessions", until="2026-03-02") == keys[-1:]
        assert await tools.keys("list_sessions", project="/p28") == keys[:1]
        assert await tools.keys("list_sessions", agent="codex") == []


async def test_pages_lose_nothing(tmp_path):
    texts = ['é😀\x01"' * 5000, *(f"turn {n} " + "x" * 900 for n in range(1, 40))]
    write(tmp_path, "one", *(said(text) for text in texts))
    async with serve(tmp_path) as tools:
        assert await tools.texts("one") == texts


async def test_a_secret_is_in_no_reply_wherever_it_is_cut(tmp_path):
    many = f"{SECRET} " * 2000
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": many}}
    result = {"type": "tool_result", "tool_use_id": "c", "content": many, "is_error": True}
    title = "deploy " + "." * 100 + f" {SECRET}"
    path = write(tmp_path, "one", title, [call], [result], said(many), cwd=f"/{SECRET}")
    async with serve(tmp_path) as tools:
        assert await tools.keys("search_sessions", query="deploy") == ["claude-code:one"]
        assert await tools.keys("search_sessions", query=SECRET) == []
        assert await tools.keys("list_sessions") == ["claude-code:one"]
        brief, whole = await tools.texts("one"), await tools.texts("one", expand=True)
        assert [text.count("[REDACTED:github_token]") for text in whole] == [1, 2000, 2000, 2000]
        assert [len(text) < 600 for text in brief] == [True, True, True, False]
        assert "[REDACTED" in await tools.refusal("read_session", key=many)
        assert "[REDACTED" in await tools.refusal("list_sessions", limit=SECRET)
        path.unlink()
        assert "[REDACTED" in (await tools.texts("one"))[0]


async def test_a_deleted_session_is_read_from_the_index(tmp_path):
    path = write(tmp_path, "one", "first", said("word " * 6000), "last")
    async with serve(tmp_path) as tools:
        cursor = (await tools.call("read_session", key="one"))["next_cursor"]
        path.unlink()
        assert "without `cursor`" in await tools.refusal("read_session", key="one", cursor=cursor)
        page = await tools.call("read_session", key="one")
        assert page["session"]["missing"]
        assert "deleted" in page["note"]
        words = " ".join(await tools.texts("one")).split()
        assert words == ["first", *["word"] * 6000, "last"]


async def test_the_servers_filters_and_forgetting_hold_for_reading(tmp_path):
    write(tmp_path, "shown", "hello")
    write(tmp_path, "forgotten", "hello")
    write(tmp_path, "other", "hello", cwd="/private")
    place = ["--home", tmp_path, "--index", tmp_path / "index.db"]
    for action in [[], ["forget", "claude-code:forgotten"]]:
        subprocess.run([COMMAND, "index", *action, *place], env=environment(tmp_path), check=True)
    async with serve(tmp_path, "--project", "/kiln") as tools:
        assert await tools.keys("search_sessions", query="hello") == ["claude-code:shown"]
        for key in ["forgotten", "other"]:
            assert "no session" in await tools.refusal("read_session", key=key)


async def test_wrong_calls_say_what_is_wrong(tmp_path):
    write(tmp_path, "one", "hello")
    async with serve(tmp_path) as tools:
        for name, arguments, expected in [
            ("search_sessions", {}, "query"),
            ("search_sessions", {"query": "a", "role": "robot"}, "assistant"),
            ("search_sessions", {"query": "a", "folder": "/"}, "folder"),
            ("list_sessions", {"since": "soon"}, "2026-03-01"),
            ("list_sessions", {"agent": "nobody"}, "nobody"),
            ("read_session", {"key": "one", "cursor": "2"}, "next_cursor"),
            ("read_session", {"key": "one", "message_id": "m9"}, "m9"),
            ("read_session", {"key": str(tmp_path / "index.db")}, "no session"),
        ]:
            assert expected in await tools.refusal(name, **arguments)
        with pytest.raises(MCPError):
            await tools.client.call_tool("delete_session", {})


def test_it_ends_with_its_input(tmp_path):
    command = [COMMAND, "mcp", "--home", tmp_path]
    done = subprocess.run(command, input=b"", env=environment(tmp_path), capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
