"""One Copilot Chat session, in each of its three containers.

The sizes follow the shares of real sessions' bytes: 40% tool results, half of them trees, 16% tool
rounds, 14% tool invocations and 8% edits. The median request has 8 KB, and one in 100 has 700 KB.
"""

import json

from .words import compact

TOOLS = [
    ("read_file", "copilot_readFile"),
    ("grep_search", "copilot_findTextInFiles"),
    ("run_in_terminal", "run_in_terminal"),
    ("replace_string_in_file", "copilot_replaceString"),
]
PRIORITY = 2**53 - 1


def uri(path):
    return {"$mid": 1, "fsPath": path, "path": path, "scheme": "file"}


def span(words):
    line, column = words.randrange(1, 900), words.randrange(1, 90)
    return {"startLineNumber": line, "startColumn": 1, "endLineNumber": line, "endColumn": column}


def markdown(text, **more):
    return {"value": text, "supportThemeIcons": False, "supportHtml": False, **more}


def tree(words, leaves):
    if leaves > 1:
        first = leaves // 2
        children = [tree(words, first), tree(words, leaves - first)]
        return {"type": 1, "ctor": 2, "ctorName": "Qz", "children": children, "props": {}}
    return {"type": 2, "priority": PRIORITY, "text": words.code(12, 1.3), "lineBreakBefore": True}


def result(words):
    if words.random() < 0.5:
        return {"$mid": 23, "value": {"node": tree(words, 1 + words.size(27, most=600))}}
    return {"$mid": 21, "value": words.code(700, 1.6)}


def call(words, parts, results):
    """Adds its parts and its result, and gives its entry in the round."""
    (name, tool), key, path = words.choice(TOOLS), words.key("call"), words.path()
    arguments = {"filePath": path, "explanation": words.prose(50)}
    part = {
        "kind": "toolInvocationSerialized",
        "invocationMessage": markdown(f"Reading [](file://{path})", uris={path: uri(path)}),
        "pastTenseMessage": markdown(f"Read [](file://{path})", uris={path: uri(path)}),
        "isConfirmed": {"type": 1},
        "isComplete": True,
        "source": {"type": "internal", "label": "Built-In"},
        "toolCallId": key,
        "toolId": tool,
    }
    parts.append(part)
    if name == "grep_search":
        found = range(words.size(4))
        part["resultDetails"] = [{"uri": uri(words.path()), "range": span(words)} for _ in found]
    elif name == "run_in_terminal":
        arguments = {"command": words.code(80), "isBackground": False}
        part["toolSpecificData"] = {
            "kind": "terminal",
            "commandLine": {"original": arguments["command"]},
            "terminalCommandOutput": {"text": words.code(600, 1.5)},
            "terminalCommandState": {"exitCode": words.randrange(8) // 7, "duration": 800},
        }
    elif name == "replace_string_in_file":
        arguments |= {"oldString": words.code(500), "newString": words.code(700)}
        edits = [[{"text": words.code(50), "range": span(words)}] for _ in range(words.size(13))]
        parts.append({"kind": "undoStop", "id": words.uuid()})
        parts.append({"kind": "textEditGroup", "uri": uri(path), "edits": edits, "done": True})
    key += f"__vscode-{words.millis()}"
    results[key] = {"$mid": 20, "content": [result(words)]}
    return {"name": name, "arguments": compact(arguments), "id": key}


def request(words, counts):
    parts, rounds, results = [], [], {}
    left = words.size(1.15, 1.75, most=120)
    while not rounds or rounds[-1]["toolCalls"]:
        text, calls = words.prose(300), min(left, words.randint(1, 4))
        rounds.append({"response": text if calls else "", "toolInputRetry": 0, "id": words.uuid()})
        if calls:
            rounds[-1]["thinking"] = {"id": words.key("rs"), "encrypted": words.sealed(900)}
            parts.append({"kind": "thinking", "value": words.prose(600), "id": words.key("rs")})
        parts.append(markdown(text, baseUri=uri("/home/dev/projects/kiln/")))
        rounds[-1]["toolCalls"] = [call(words, parts, results) for _ in range(calls)]
        left -= calls
    prompt, output = words.prose(100), words.randrange(50, 4000)
    counts.update(prompts=1, output=output)
    files = [words.path() for _ in range(words.size(2.5))]
    variables = [{"kind": "file", "id": it, "name": it[24:], "value": uri(it)} for it in files]
    commands = [{"name": it, "description": words.prose(60, 0)} for it in words.some(8)]
    metadata = {
        "renderedUserMessage": [{"type": 1, "text": words.code(1200)}],
        "toolCallRounds": rounds,
        "toolCallResults": results,
    }
    return {
        "requestId": words.key("request"),
        "timestamp": words.millis(),
        "agent": {"id": "github.copilot.editsAgent", "slashCommands": commands},
        "modelId": "copilot/claude-sonnet-4.5",
        "responseId": words.key("response"),
        "message": {"text": prompt, "parts": [{"kind": "text", "text": prompt}]},
        "variableData": {"variables": variables},
        "response": parts,
        "result": {"timings": {"totalElapsed": words.size(20_000)}, "metadata": metadata},
        "promptTokens": words.randrange(5000, 120_000),
        "completionTokens": output,
        "modelState": {"value": 1, "completedAt": words.millis()},
    }


def entries(words, index, whole):
    """How the editor logs a request: first its start, then tails that it rewrites, then its end."""
    late = {key: whole[key] for key in ["result", "promptTokens", "completionTokens", "modelState"]}
    early = {key: value for key, value in whole.items() if key not in late}
    yield {"kind": 1, "k": ["inputState", "inputText"], "v": whole["message"]["text"][:20]}
    yield {"kind": 2, "k": ["requests"], "v": [early | {"response": []}]}
    parts, step = whole["response"], words.randint(3, 6)
    for start in range(0, len(parts), step):
        tail = parts[start : start + step + 1]
        yield {"kind": 2, "k": ["requests", index, "response"], "v": tail, "i": start}
    for key, value in late.items():
        yield {"kind": 1, "k": ["requests", index, key], "v": value}


def write(container, home, size, words, counts):
    """`container` is `flat`, `compacted` or `log`."""
    session = {"version": 3, "sessionId": words.uuid(), "creationDate": words.millis()}
    session |= {"responderUsername": "GitHub Copilot", "inputState": {}, "requests": []}
    name = session["sessionId"] + (".json" if container == "flat" else ".jsonl")
    path = home / ".config/Code/User/workspaceStorage/a1f0/chatSessions" / name
    path.parent.mkdir(parents=True)
    text = (
        json.dumps(session, indent=2) if container == "flat" else compact({"kind": 0, "v": session})
    )
    cut = len(text) if container == "log" else text.index("[]") + 1
    counts.update(sessions=1, values=1)
    with path.open("wb") as file:
        file.write(text[:cut].encode())
        while file.tell() < size:
            index, whole = counts["prompts"], request(words, counts)
            if container == "log":
                pieces = ["\n" + compact(entry) for entry in entries(words, index, whole)]
                counts.update(values=len(pieces))
            elif container == "flat":
                lines = "\n" + json.dumps(whole, ensure_ascii=False, indent=2)
                pieces = ["," if index else "", lines.replace("\n", "\n    ")]
            else:
                pieces = ["," if index else "", compact(whole)]
            file.write("".join(pieces).encode())
        file.write(f"{text[cut:]}\n".encode())
