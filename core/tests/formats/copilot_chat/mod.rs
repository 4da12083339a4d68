//! VS Code Copilot Chat in the unified model.

mod answers;
mod fixtures;
mod prompts;
mod stores;
mod tools;
mod versions;

use crate::common::{Home, counts, fixture_home, jsonl, script, skeleton, with};
use agentscroll::DiagnosticCode::{BadField, BadRecord, RepairedText, TornTail, UnknownRecord};
use agentscroll::{
    Attachment, ChatKind, Detail, FileEdit, Message, Part, Reader, Session, ToolCall, ToolResult,
    UsageScope,
};
use serde_json::{Value, json};

const ID: &str = "c0de00aa-0000-4000-8000-0000000000aa";
const STORAGE: &str = ".config/Code/User/workspaceStorage/w";
/// 2026-03-01T00:00:00Z.
const T: i64 = 1_772_323_200_000;

fn flat(requests: Value) -> Value {
    json!({"version": 3, "sessionId": ID, "creationDate": T, "requests": requests})
}

fn request(id: &str, more: Value) -> Value {
    with(json!({"requestId": id, "timestamp": T + 1000, "message": {"text": id}}), more)
}

fn md(text: &str) -> Value {
    json!({"value": text})
}

fn uri(path: &str) -> Value {
    json!({"$mid": 1, "scheme": "file", "path": path})
}

fn shown(id: &str, tool: &str, more: Value) -> Value {
    with(json!({"kind": "toolInvocationSerialized", "toolCallId": id, "toolId": tool}), more)
}

fn terminal(id: &str, command: &str, more: Value) -> Value {
    let data = with(json!({"kind": "terminal", "commandLine": {"original": command}}), more);
    shown(id, "run_in_terminal", json!({"toolSpecificData": data}))
}

fn made(id: &str, name: &str, arguments: Value) -> Value {
    json!({"id": id, "name": name, "arguments": arguments.to_string()})
}

/// A `result` with these calls in each round, and the text that the model was told of each.
fn result(rounds: Value, told: &[(&str, &str)]) -> Value {
    let rounds = rounds.as_array().unwrap().iter().map(|calls| json!({"toolCalls": calls}));
    let told = told.iter().map(|(id, text)| (*id, json!({"content": [{"value": text}]})));
    json!({"metadata": {
        "toolCallRounds": Value::from_iter(rounds),
        "toolCallResults": Value::from_iter(told),
    }})
}

fn edit(path: &str) -> Value {
    json!({"kind": "textEditGroup", "uri": uri(path), "edits": [[]]})
}

fn at_every_level(read: impl Fn(Reader) -> agentscroll::Result<Session>) -> Session {
    let full = read(Reader::new()).unwrap();
    for detail in [Detail::Summary, Detail::Text] {
        let less = read(Reader::new().detail(detail)).unwrap();
        assert_eq!(skeleton(less), skeleton(full.clone()), "{detail}");
    }
    full
}

fn read_odd(content: impl ToString) -> Session {
    at_every_level(|reader| reader.agent("copilot-chat").read_bytes(content.to_string()))
}

/// For content that must be recognised, and have nothing to report.
fn read(content: impl ToString) -> Session {
    let session = at_every_level(|reader| reader.read_bytes(content.to_string()));
    assert_eq!(session.diagnostics, []);
    session
}

/// A session of one turn.
fn turn(more: Value) -> Session {
    read(flat(json!([request("ask", more)])))
}

fn lines(session: &Session) -> Vec<String> {
    script(&session.chats[0])
}

/// The lines after the first prompt.
fn answer(session: &Session) -> Vec<String> {
    lines(session).split_off(1)
}

fn last(session: &Session) -> &Message {
    session.messages().last().unwrap()
}

fn codes(session: &Session) -> Vec<agentscroll::DiagnosticCode> {
    session.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

macro_rules! finders {
    ($($name:ident: $kind:ident),+) => {$(
        fn $name(session: &Session) -> Vec<&$kind> {
            let parts = session.messages().iter().flat_map(|message| &message.parts);
            parts.filter_map(|part| if let Part::$kind(it) = part { Some(it) } else { None }).collect()
        }
    )+};
}

finders!(calls: ToolCall, results: ToolResult, edits: FileEdit, attachments: Attachment);
