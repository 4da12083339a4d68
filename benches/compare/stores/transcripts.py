"""Homes of Claude Code and Codex: a file of JSON Lines for each session."""

from .words import compact


def claude_turn(words, counts):
    """The type, the message and the further members of each record."""
    counts.update(prompts=1)
    yield "user", {"role": "user", "content": words.prose(120)}, {}
    for left in reversed(range(1 + words.size(3, most=60))):
        call, path, text = words.key("toolu"), words.path(), words.code(900, 1.4)
        name, arguments, stored = (
            "Bash",
            {"command": words.code(80)},
            {"stdout": text, "stderr": ""},
        )
        if (choice := words.random()) < 0.4:
            name, arguments = "Read", {"file_path": path}
            stored = {"type": "text", "file": {"filePath": path, "content": text, "startLine": 1}}
        elif choice < 0.6:
            old, new = words.code(200), words.code(300)
            name, arguments = "Edit", {"file_path": path, "old_string": old, "new_string": new}
            stored = {"filePath": path, "oldString": old, "newString": new, "originalFile": text}
            text = f"Updated {path}."
        blocks = [
            {"type": "thinking", "thinking": words.prose(300), "signature": words.sealed(500)},
            {"type": "text", "text": words.prose(200)},
            {"type": "tool_use", "id": call, "name": name, "input": arguments},
        ]
        usage = {
            "input_tokens": words.randrange(1, 20),
            "cache_creation_input_tokens": words.size(800),
            "cache_read_input_tokens": words.size(40_000),
            "output_tokens": words.randrange(20, 900),
            "service_tier": "standard",
        }
        counts.update(output=usage["output_tokens"])
        head = {"model": "claude-sonnet-4-6", "id": words.key("msg"), "role": "assistant"}
        request = {"requestId": words.key("req")}
        # Each block is a record, and each repeats the usage.
        for block in blocks[words.randrange(3) :] if left else blocks[1:2]:
            rest = {"content": [block], "stop_reason": "tool_use" if left else "end_turn"}
            yield "assistant", head | rest | {"usage": usage}, request
        if left:
            result = {"tool_use_id": call, "type": "tool_result", "content": text}
            yield "user", {"role": "user", "content": [result]}, {"toolUseResult": stored}


def claude(words, counts):
    """The path of a session, and then its turns without end."""
    session, project, parent = words.uuid(), f"kiln{words.randrange(40)}", None
    yield f".claude/projects/-home-dev-{project}/{session}.jsonl"
    shared = {"userType": "external", "cwd": f"/home/dev/{project}", "sessionId": session}
    shared |= {"version": "2.1.120", "gitBranch": "main"}
    while True:
        records = []
        for kind, message, more in claude_turn(words, counts):
            record = {"parentUuid": parent, "isSidechain": False, "type": kind, "message": message}
            parent = words.uuid()
            records.append(record | more | {"uuid": parent, "timestamp": words.time()} | shared)
        yield records


def codex_turn(words, counts, total):
    """The type and the payload of each record. What is said is also an event."""

    def said(role, kind, text):
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    prompt = words.prose(120)
    counts.update(prompts=1)
    yield "turn_context", {"cwd": "/home/dev/kiln", "model": "gpt-5.4", "effort": "medium"}
    yield "response_item", said("user", "input_text", prompt)
    yield "event_msg", {"type": "user_message", "message": prompt, "images": []}
    for left in reversed(range(1 + words.size(4, most=60))):
        call, text = {"call_id": words.key("call")}, words.prose(200)
        thought = {
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": words.prose(150)}],
        }
        yield "response_item", thought | {"encrypted_content": words.sealed(1200)}
        if left:
            command = {"name": "exec_command", "arguments": compact({"cmd": words.code(80)})}
            output = "Process exited with code 0\nOutput:\n" + words.code(900, 1.4)
            yield "response_item", {"type": "function_call"} | command | call
            yield "response_item", {"type": "function_call_output"} | call | {"output": output}
        else:
            yield "event_msg", {"type": "agent_message", "message": text}
            yield "response_item", said("assistant", "output_text", text)
        cached, output = words.size(30_000), words.randrange(20, 900)
        last = {
            "input_tokens": cached + 900,
            "cached_input_tokens": cached,
            "output_tokens": output,
        }
        last |= {"reasoning_output_tokens": 0, "total_tokens": cached + 900 + output}
        total |= {key: total.get(key, 0) + count for key, count in last.items()}
        counts.update(output=output)
        info = {"total_token_usage": dict(total), "last_token_usage": last}
        yield "event_msg", {"type": "token_count", "info": info}


def codex(words, counts):
    """The same as `claude`."""
    session, time, total = words.uuid(), words.time(), {}
    name = f"rollout-{time[:19].replace(':', '-')}-{session}.jsonl"
    yield f".codex/sessions/{time[:10].replace('-', '/')}/{name}"
    meta = {"id": session, "timestamp": time, "cwd": "/home/dev/kiln", "originator": "codex_cli_rs"}
    records = [("session_meta", meta | {"cli_version": "0.120.0", "source": "cli"})]
    while True:
        records += codex_turn(words, counts, total)
        yield [{"timestamp": words.time(), "type": kind, "payload": it} for kind, it in records]
        records = []


def write_session(agent, home, size, words, counts):
    """Writes whole turns until the file has `size` bytes, and gives its size."""
    turns = agent(words, counts)
    path = home / next(turns)
    path.parent.mkdir(parents=True, exist_ok=True)
    counts.update(sessions=1)
    with path.open("wb") as file:
        while file.tell() < size:
            records = next(turns)
            counts.update(values=len(records))
            file.write("".join(compact(record) + "\n" for record in records).encode())
        return file.tell()


def write(agent, home, size, words, counts):
    """Sessions of up to 20 MB."""
    while size > 0:
        wanted = min(size, 1 + words.size(700_000, 1.2, most=20_000_000))
        size -= write_session(agent, home, wanted, words, counts)


def write_small(home, files, words, counts):
    """Sessions of one turn."""
    for _ in range(files):
        write_session(claude, home, 1, words, counts)
