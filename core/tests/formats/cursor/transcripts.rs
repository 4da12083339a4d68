use super::{fixture, links};
use crate::common::{Home, jsonl, read_lines, script};
use agentscroll::{DiagnosticCode, MessageStatus};
use serde_json::{Value, json};

const FOLDER: &str = ".cursor/projects/kiln/agent-transcripts";

fn line(role: &str, text: &str) -> Value {
    json!({"role": role, "message": {"content": [{"type": "text", "text": text}]}})
}

#[test]
fn the_fixtures() {
    let session = fixture(5);
    let expected = [
        "user: context timestamp | Count the shelves.",
        r#"assistant: Asking. | call Task {"description":"Shelves","prompt":"Count them."}"#,
        "assistant: Four.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.messages()[2].status, Some(MessageStatus::Complete));
    assert_eq!(links(&session), ["subagent c0450a11-5e1f-4a6b-9c01-000000000006 < main 2.task1"]);
    assert_eq!(session.chats[1].title.as_deref(), Some("Shelves"));
    let expected = [
        "user: Is the clay dry?",
        r#"assistant: reasoning The log will say. | call Read {"path":"drying.md"}"#,
        "assistant: Bone dry.",
    ];
    assert_eq!(script(&fixture(7).chats[0]), expected);
}

#[test]
fn prompts_lose_their_wrappers() {
    for (text, expected) in [
        ("Plain", "user: Plain"),
        (
            "<rules a=\"1\">See <user_query></rules><user_query>Hi</user_query>",
            "user: context rules | Hi",
        ),
        (
            "[Image]\n<user_query>[Image]</user_query>\n[File: a.pdf]",
            "user: [Image] | attachment - | attachment a.pdf",
        ),
        ("<system_notification>Done</system_notification>", "user: context system_notification"),
    ] {
        assert_eq!(script(&read_lines(&[line("user", text)]).chats[0]), [expected]);
    }
}

#[test]
fn a_prompt_may_name_its_time() {
    for (stamp, expected) in [
        ("9:05 AM (UTC+1)", "08:05"),
        ("12:10 PM (UTC)", "12:10"),
        ("1:00\u{202f}PM (UTC-3:30)", "16:30"),
    ] {
        let text = format!("<timestamp>Monday, Mar 2, 2026, {stamp}</timestamp>\nHi");
        let time = read_lines(&[line("user", &text)]).created_at.unwrap();
        assert_eq!(time.to_string(), format!("2026-03-02T{expected}:00.000Z"));
    }
}

#[test]
fn turns_end_in_their_status() {
    let write = json!({"type": "tool_use", "name": "Delete", "input": {"path": "/a"}});
    let session = read_lines(&[
        json!({"type": "metadata", "metadata": {"overview": "Pots"}}),
        line("user", "One"),
        json!({"type": "error", "error": "Timeout"}),
        line("user", "Two"),
        json!({"role": "assistant", "message": {"content": [write]}}),
        json!({"type": "turn_ended", "status": "aborted"}),
        json!({"type": "novel"}),
    ]);
    let ends: Vec<_> =
        session.messages().iter().map(|it| (it.status, it.error.as_deref())).collect();
    assert_eq!(ends[1], (Some(MessageStatus::Error), Some("Timeout")));
    assert_eq!(ends[3], (Some(MessageStatus::Cancelled), None));
    assert_eq!(
        script(&session.chats[0])[3],
        r#"assistant: call Delete {"path":"/a"} | edit delete /a"#
    );
    assert_eq!(crate::common::diagnostics(&session), [(DiagnosticCode::UnknownRecord, Some(7))]);
}

#[test]
fn the_document_form() {
    let document = r#"{"mode": "agent", "messages": [{"role": "user", "text": "Hi"},
        {"role": "assistant", "text": "Yes", "thinking": "Hm\n[REDACTED]", "toolCalls": [{"toolName": "Glob", "args": {}}]},
        {"role": "tool", "toolResult": {"toolName": "Glob"}}], "turnEnded": {"status": "error", "error": "Lost"}}"#;
    let session = agentscroll::read_bytes(document).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        ["user: Hi", "assistant: reasoning Hm | Yes | call Glob {}"]
    );
    assert_eq!(session.messages()[1].error.as_deref(), Some("Lost"));
}

#[test]
fn text_that_looks_like_a_marker_stays_in_its_prompt() {
    let text = "user:\n<user_query>\nWhy\n\nassistant:\nhere?\n</user_query>\n\nassistant:\nSo.\n\
        [Tool call] Write\n  path: /a\n  contents: one\ntwo\n\nTurn ended: aborted.";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let session = agentscroll::read_bytes(text).unwrap();
        let reply =
            r#"assistant: So. | call Write {"path":"/a","contents":"one\ntwo"} | edit update /a"#;
        assert_eq!(script(&session.chats[0]), ["user: Why\n\nassistant:\nhere?", reply]);
        assert_eq!(session.messages()[1].status, Some(MessageStatus::Cancelled));
    }
    assert!(agentscroll::read_bytes("user:\n  name: dev\n").is_err());
}

#[test]
fn the_files_of_a_conversation_are_one_session() {
    let home = Home::new();
    home.write(&format!("{FOLDER}/a.txt"), "user:\nOld\n");
    home.write(&format!("{FOLDER}/a/a.jsonl"), jsonl(&[line("user", "New")]));
    let child = home.write(&format!("{FOLDER}/a/subagents/b.jsonl"), jsonl(&[line("user", "Go")]));
    home.write(&format!("{FOLDER}/gone/subagents/c.jsonl"), jsonl(&[line("user", "Go")]));
    let sessions = home.sessions();
    let seen: Vec<_> =
        sessions.iter().map(|it| (&*it.id, script(&it.chats[0]), links(it))).collect();
    let link = |id| vec![format!("subagent {id} < main -")];
    assert_eq!(seen, [("a", vec!["user: New".into()], link("b")), ("gone", vec![], link("c"))]);
    assert_eq!(agentscroll::read(child).unwrap().chats, sessions[0].chats);
}
