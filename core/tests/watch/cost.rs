//! An append to a log costs its own bytes.

use super::common::{Home, jsonl};
use super::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Writes 100 turns, watches, and counts the bytes that are read for each of three more.
fn check(name: &str, start: &[Value], turn: impl Fn(usize, &str) -> String) {
    let (home, read, text) = (Home::new(), Arc::new(AtomicU64::new(0)), "glaze ".repeat(1500));
    let turns: String = (0..100).map(|number| turn(number, &text)).collect();
    let path = home.write(name, jsonl(start) + &turns);
    let counter = Arc::clone(&read);
    let history =
        home.history().on_progress(move |it| counter.store(it.bytes_done, Ordering::Relaxed));
    let mut fold = Fold::new(history.watch_with(manual()).unwrap());
    assert!(read.load(Ordering::Relaxed) > turns.len() as u64);
    for number in 100..103 {
        let (before, bytes) = (read.load(Ordering::Relaxed), turn(number, &text));
        append(&path, &bytes);
        assert!(fold.refresh().iter().any(|line| line.starts_with("upsert glaze")));
        // A history reads twice: in summary, and in full. Copilot's log takes two passes each time.
        let cost = read.load(Ordering::Relaxed) - before;
        assert!(cost < 12 * bytes.len() as u64, "{cost} bytes for {}", bytes.len());
    }
    fold.assert_equals(home.sessions(), name);
}

const TIME: &str = "2026-03-02T09:00:00.000Z";
const ID: &str = "019cd6f9-7a80-7000-8000-000000000001";

#[test]
fn claude_code() {
    check(CLAUDE, &[], |n, text| {
        claude("a", 2 * n, (2 * n).checked_sub(1), text)
            + &claude("a", 2 * n + 1, Some(2 * n), text)
    });
}

#[test]
fn copilot_chat() {
    check(COPILOT, &[copilot_start(&[])], |n, text| {
        jsonl(&[
            json!({ "kind": 2, "k": ["requests"], "v": [copilot_request(n, text)] }),
            json!({ "kind": 2, "k": ["requests", n, "response"], "v": [{ "value": text }] }),
            json!({ "kind": 1, "k": ["requests", n, "modelState"], "v": { "value": 1 } }),
            json!({ "kind": 1, "k": ["customTitle"], "v": format!("Firing {n}") }),
        ])
    });
}

#[test]
fn codex() {
    let start = json!({ "timestamp": TIME, "type": "session_meta", "payload": { "id": ID, "timestamp": TIME } });
    let name = format!(".codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-{ID}.jsonl");
    check(&name, &[start], |_, text| {
        jsonl(&[("user", "input_text"), ("assistant", "output_text")].map(|(role, kind)| {
            let item = json!({ "type": "message", "role": role, "content": [{ "type": kind, "text": text }] });
            json!({ "timestamp": TIME, "type": "response_item", "payload": item })
        }))
    });
}

#[test]
fn copilot_cli() {
    let start = json!({ "type": "session.start", "id": "s", "timestamp": TIME, "data": { "sessionId": ID } });
    check(&format!(".copilot/session-state/{ID}/events.jsonl"), &[start], |n, text| {
        jsonl(&["user.message", "assistant.message"].map(|kind| {
            json!({ "type": kind, "id": format!("{kind}{n}"), "timestamp": TIME, "data": { "content": text } })
        }))
    });
}

#[test]
fn pi() {
    let start =
        json!({ "type": "session", "version": 3, "id": ID, "timestamp": TIME, "cwd": "/kiln" });
    check(
        &format!(".pi/agent/sessions/--kiln--/2026-03-02T09-00-00-000Z_{ID}.jsonl"),
        &[start],
        |n, text| {
            jsonl(&[(2 * n, "user"), (2 * n + 1, "assistant")].map(|(n, role)| {
            let message = json!({ "role": role, "content": [{ "type": "text", "text": text }] });
            let parent = n.checked_sub(1).map(|n| n.to_string());
            json!({ "type": "message", "id": n.to_string(), "parentId": parent, "timestamp": TIME, "message": message })
        }))
        },
    );
}
