//! Claude Code: the made-up store, then each generation and trap on a few lines.

mod branches;
mod copies;
mod damage;
mod fixtures;
mod header;
mod prompts;
mod responses;
mod subagents;
mod tools;

use crate::common::{Home, counts, diagnostics, fixture_home, jsonl, script, skeleton, with};
use agentscroll::{
    ChatKind, Detail, DiagnosticCode, MessageStatus, Part, Reader, Session, ToolCategory,
    ToolResult,
};
use serde_json::{Value, json};

const KILN: &str = "claude-code:3f6c1a52-8d47-4b1e-9a30-5c2e7d914b68";
const GLAZES: &str = "claude-code:b81d04e7-26f9-4c53-8e7a-0f4a9c63d215";
const STALL: &str = "claude-code:6a2e9f10-c4b3-47d8-b165-93d7e0a8c4f2";

const ONE: &str = "11111111-1111-4111-8111-111111111111";
const TWO: &str = "22222222-2222-4222-8222-222222222222";
const THREE: &str = "33333333-3333-4333-8333-333333333333";

/// A line of the tree. `link` is `parent>uuid`, where the uuid is a number that also gives the time.
fn line(kind: &str, link: &str, members: Value) -> Value {
    let (parent, uuid) = link.split_once('>').unwrap();
    let envelope = json!({
        "type": kind,
        "uuid": uuid,
        "parentUuid": Some(parent).filter(|parent| !parent.is_empty()),
        "sessionId": ONE,
        "cwd": "/studio",
        "timestamp": format!("2026-03-01T10:00:{uuid:0>2}Z"),
    });
    with(envelope, members)
}

fn all_with(lines: &[Value], members: Value) -> Vec<Value> {
    lines.iter().map(|line| with(line.clone(), members.clone())).collect()
}

fn user(link: &str, content: impl Into<Value>) -> Value {
    line("user", link, json!({"message": {"role": "user", "content": content.into()}}))
}

fn meta(link: &str, text: &str) -> Value {
    with(user(link, text), json!({"isMeta": true}))
}

/// A line of the response `id`, with 10 input tokens.
fn piece(link: &str, id: &str, block: Value, output: u64) -> Value {
    let usage = json!({"input_tokens": 10, "output_tokens": output});
    let id = format!("msg_{id:0>20}");
    let message = json!({"id": id, "model": "m", "content": [block], "usage": usage});
    line("assistant", link, json!({"message": message}))
}

/// A whole response, with 10 input tokens and 1 of output.
fn reply(link: &str, words: &str) -> Value {
    piece(link, link, text(words), 1)
}

fn synthetic(link: &str, words: &str) -> Value {
    let mut line = reply(link, words);
    line["message"]["model"] = json!("<synthetic>");
    line
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

fn ls(id: &str) -> Value {
    call(id, "LS", json!({}))
}

fn task(id: &str, prompt: &str) -> Value {
    call(id, "Task", json!({"prompt": prompt}))
}

fn result(link: &str, id: &str, words: &str) -> Value {
    user(link, json!([{"type": "tool_result", "tool_use_id": id, "content": words}]))
}

fn system(link: &str, subtype: &str, members: Value) -> Value {
    with(line("system", link, members), json!({"subtype": subtype}))
}

fn queued(link: &str, members: Value) -> Value {
    let attachment = with(json!({"type": "queued_command", "prompt": "Also lids"}), members);
    line("attachment", link, json!({"attachment": attachment}))
}

/// The lines of a subagent that answers one prompt. They are numbered from `first`.
fn subagent(first: u32, prompt: &str) -> Vec<Value> {
    let lines =
        [user(&format!(">{first}"), prompt), reply(&format!("{first}>{}", first + 1), "Done")];
    all_with(&lines, json!({"isSidechain": true}))
}

fn write(home: &Home, name: &str, lines: &[Value]) -> std::path::PathBuf {
    home.write(&format!(".claude/projects/-studio/{name}.jsonl"), jsonl(lines))
}

/// Reads in full, and checks that the other levels agree.
fn at_every_level(read: impl Fn(Detail) -> Session) -> Session {
    let full = read(Detail::Full);
    for detail in [Detail::Summary, Detail::Text] {
        assert_eq!(skeleton(read(detail)), skeleton(full.clone()), "at {detail}");
    }
    full
}

fn read_damaged(content: &str) -> Session {
    at_every_level(|detail| Reader::new().detail(detail).read_bytes(content).unwrap())
}

fn read(lines: &[Value]) -> Session {
    let session = read_damaged(&jsonl(lines));
    assert_eq!(session.diagnostics, []);
    session
}

fn said(lines: &[Value]) -> Vec<String> {
    script(&read(lines).chats[0])
}

fn stored(home: &Home, id: &str) -> Session {
    at_every_level(|detail| {
        home.history().detail(detail).get(&format!("claude-code:{id}")).unwrap()
    })
}

fn sample(key: &str) -> Session {
    let session = at_every_level(|detail| {
        fixture_home().agents(["claude-code"]).detail(detail).get(key).unwrap()
    });
    assert_eq!(session.diagnostics, []);
    session
}

fn total(session: &Session) -> [u64; 4] {
    counts(session.usage.as_ref().unwrap()).map(|count| count.unwrap_or(0))
}

fn parts(session: &Session) -> impl Iterator<Item = &Part> {
    session.messages().iter().flat_map(|message| &message.parts)
}

fn first_result(session: &Session) -> &ToolResult {
    parts(session)
        .find_map(|part| if let Part::ToolResult(it) = part { Some(it) } else { None })
        .unwrap()
}

/// Each chat but the main one, as `id kind < parent chat/call`.
fn links(session: &Session) -> Vec<String> {
    let link = |chat: &agentscroll::Chat| {
        let parent = chat.parent.clone().unwrap_or_default();
        let call = parent.tool_call_id.unwrap_or_default();
        format!("{} {} < {}/{call}", chat.id, chat.kind, parent.chat_id)
    };
    session.chats[1..].iter().map(link).collect()
}

fn fork_key(session: &Session) -> Option<&str> {
    session.forked_from.as_ref()?.key.as_deref()?.strip_prefix("claude-code:")
}
