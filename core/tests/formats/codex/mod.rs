//! The Codex reader, on the made-up store and on small rollouts built here.

mod forks;
mod generations;
mod prompts;
mod store;
mod tools;
mod turns;

use crate::common::{Home, counts, diagnostics, fixture, fixture_home, jsonl, script, with};
use agentscroll::{
    ChatKind, Detail, DiagnosticCode, History, MessageStatus, Part, Reader, Session, ToolCall,
};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Version 4 UUIDs, which tell no time.
const A: &str = "aaaaaaaa-0000-4000-8000-00000000000a";
const B: &str = "bbbbbbbb-0000-4000-8000-00000000000b";
const C: &str = "cccccccc-0000-4000-8000-00000000000c";
const KILN: &str = "codex:019cd6f9-7a80-7000-8000-0000c0de0001";

fn line(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
}

fn at(time: &str, line: Value) -> Value {
    with(line, json!({"timestamp": format!("2026-03-01T{time}Z")}))
}

fn meta(id: &str, more: Value) -> Value {
    line("session_meta", with(json!({"id": id, "cwd": "/kiln"}), more))
}

fn item(kind: &str, fields: Value) -> Value {
    line("response_item", with(fields, json!({"type": kind})))
}

fn event(kind: &str, fields: Value) -> Value {
    line("event_msg", with(fields, json!({"type": kind})))
}

fn completed(kind: &str, fields: Value) -> Value {
    event("item_completed", json!({"item": with(fields, json!({"type": kind}))}))
}

fn message(role: &str, texts: &[&str]) -> Value {
    let blocks: Vec<_> = texts.iter().map(|it| json!({"type": "input_text", "text": it})).collect();
    item("message", json!({"role": role, "content": blocks}))
}

fn user(text: &str) -> Value {
    message("user", &[text])
}

fn reply(text: &str) -> Value {
    message("assistant", &[text])
}

fn typed(text: &str) -> Value {
    event("user_message", json!({"message": text}))
}

fn started(turn: &str) -> Value {
    event("task_started", json!({"turn_id": turn}))
}

fn call(id: &str, name: &str) -> Value {
    item("function_call", json!({"call_id": id, "name": name, "arguments": "{}"}))
}

fn output(id: &str, text: &str) -> Value {
    item("function_call_output", json!({"call_id": id, "output": text}))
}

fn count(total: u64, last: u64) -> Value {
    let [total, last] = [total, last].map(|input| json!({"input_tokens": input}));
    event("token_count", json!({"info": {"total_token_usage": total, "last_token_usage": last}}))
}

fn exact(response: &str, input: u64) -> Value {
    line("token_usage_record", json!({"response_id": response, "usage": {"input_tokens": input}}))
}

/// Four lines: the prompt `q<n>`, its event, the reply `a<n>` and its usage.
fn turn(n: u8, total: u64, last: u64) -> Vec<Value> {
    let prompt = format!("q{n}");
    vec![user(&prompt), typed(&prompt), reply(&format!("a{n}")), count(total, last)]
}

fn file(first: Value, rest: &[Vec<Value>]) -> Vec<Value> {
    std::iter::once(first).chain(rest.concat()).collect()
}

fn numbered(first: u64, lines: Vec<Value>) -> Vec<Value> {
    lines.into_iter().zip(first..).map(|(it, n)| with(it, json!({"ordinal": n}))).collect()
}

fn base(rollout: &str, end: u64) -> Value {
    json!({"history_base": {"thread_id": rollout, "end_ordinal_exclusive": end}})
}

fn path(ids: &str) -> String {
    format!(".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{ids}.jsonl")
}

fn archived_path(ids: &str) -> String {
    path(ids).replace("sessions/2026/03/01", "archived_sessions")
}

fn save(home: &Home, ids: &str, lines: &[Value]) -> PathBuf {
    home.write(&path(ids), jsonl(lines))
}

/// Reads at every detail level, which must differ only in parts and refs.
fn at_each_detail(read: impl Fn(Detail) -> Session) -> Session {
    let outline = |mut session: Session| {
        session.detail = Detail::Summary;
        for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
            (message.parts, message.refs) = (Vec::new(), Vec::new());
        }
        session
    };
    let full = read(Detail::Full);
    assert_eq!(outline(read(Detail::Text)), outline(full.clone()));
    assert_eq!(outline(read(Detail::Summary)), outline(full.clone()));
    full
}

fn read_text(text: &str) -> Session {
    at_each_detail(|detail| Reader::new().detail(detail).read_bytes(text).unwrap())
}

fn read(lines: &[Value]) -> Session {
    read_text(&jsonl(&file(meta(A, json!({})), &[lines.to_vec()])))
}

fn get(history: &History, id: &str) -> Session {
    let key = format!("codex:{}", id.trim_start_matches("codex:"));
    at_each_detail(|detail| history.clone().detail(detail).get(&key).unwrap())
}

/// The main chat on one line.
fn story(session: &Session) -> String {
    script(&session.chats[0]).join("; ")
}

/// The texts of the main chat; `^` marks the inherited and `~` the superseded.
fn marks(session: &Session) -> String {
    let marked = session.messages().iter().filter(|it| !it.text().is_empty()).map(|it| {
        let flags = "^".repeat(it.inherited.into()) + &"~".repeat(it.superseded.into());
        flags + &it.text()
    });
    marked.collect::<Vec<_>>().join(" ")
}

fn input(session: &Session) -> Option<u64> {
    session.usage.as_ref()?.input
}

fn calls(session: &Session) -> Vec<&ToolCall> {
    let parts = session.messages().iter().flat_map(|message| &message.parts);
    parts.filter_map(|it| if let Part::ToolCall(call) = it { Some(call) } else { None }).collect()
}

fn check_stories(cases: &[(Vec<Value>, &str)]) {
    for (lines, expected) in cases {
        let session = read(lines);
        assert_eq!(story(&session), *expected);
        assert_eq!(diagnostics(&session), [], "{expected}");
    }
}

/// Ordinals 0 to 8. The second turn starts at 5.
fn two_turns() -> Vec<Value> {
    numbered(0, file(meta(A, json!({})), &[turn(1, 10, 10), turn(2, 30, 20)]))
}

/// Goes on from the first of `two_turns`, and sends its total again. Ordinals 5 to 10.
fn third_turn(thread: &str) -> Vec<Value> {
    numbered(5, file(meta(thread, base(A, 5)), &[vec![count(10, 10)], turn(3, 14, 4)]))
}
