use crate::common::{Home, counts, diagnostics, fixture, fixture_home, jsonl, read_lines, script};
use agentscroll::{ChatKind, DiagnosticCode, MessageStatus};
use serde_json::{Value, json};

fn event(kind: &str, mut members: Value) -> Value {
    members["kind"] = kind.into();
    json!({"kind": "SessionA2uxEvent", "event": {"agentEvent": members}})
}

fn prompt(text: &str) -> Value {
    json!({"kind": "UserPromptEvent", "requestId": text, "prompt": text})
}

#[test]
fn blocks_are_folded_and_late_usage_counts() {
    let session = fixture_home().get("junie:session-260311-090000-kiln").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Lengthen the hold in cone6.toml",
            "assistant: reasoning Read the schedule first.",
            r#"assistant: call view_files {"files":[{"relativePath":"cone6.toml"}]}"#,
            "tool: result ok",
            r#"assistant: call terminal {"command":"make check"}"#,
            "tool: result error hold too short",
            r#"assistant: call subagent {"name":"log-reader","task":"Find the usual hold"}"#,
            "system: compaction -",
            "assistant: call file_changes null",
            "tool: result ok | edit update /home/dev/projects/kiln/cone6.toml",
            "assistant: The hold is now 15 minutes.",
            "system:",
        ]
    );
    assert_eq!(script(&session.chats[1]), ["user: Find the usual hold", "assistant: 15 minutes."]);
    let parent = session.chats[1].parent.as_ref().unwrap();
    assert_eq!(parent.tool_call_id.as_deref(), Some("s3-spawned"));
    let usage = session.usage.as_ref().unwrap();
    assert_eq!(counts(usage), [395, 4000, 4200, 186].map(Some));
    assert_eq!(usage.costs[0].amount, 0.9375);
    let last = &session.messages()[10];
    assert_eq!(
        (last.model.as_deref(), last.duration_ms),
        (Some("claude-sonnet-4-6"), Some(13_000))
    );
    assert_eq!(session.title.as_deref(), Some("Lengthen the cone 6 hold"));
}

#[test]
fn a_prompt_in_mid_task_does_not_double_the_blocks() {
    let step = "0b7d6c1e-0000-4000-8000-000000000001";
    let block = |text| event("MarkdownBlockUpdatedEvent", json!({"stepId": step, "text": text}));
    let session = read_lines(&[prompt("A"), block("Hm"), prompt("B"), block("Done")]);
    assert_eq!(script(&session.chats[0]), ["user: A", "assistant: Done", "user: B"]);
}

#[test]
fn questions_failures_and_dropped_prompts() {
    let session = read_lines(&[
        prompt("A"),
        event("AskAsyncRequestUpdatedEvent", json!({"stepId": "q", "title": "Cone?"})),
        json!({"kind": "UserAsyncResponseEvent", "entries": [{"question": "Cone?", "answer": "6"}]}),
        event("McpBlockUpdatedEvent", json!({"toolName": "idea/run", "input": "{\"a\": 1}"})),
        event("AgentFailureEvent", json!({"message": "No quota"})),
        prompt("B"),
        json!({"kind": "UserMessagesDroppedFromHistory", "userMessageIds": ["B"]}),
        event("NovelEvent", json!({})),
    ]);
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: A",
            r#"assistant: call question {"title":"Cone?"}"#,
            "tool: result ok 6",
            r#"assistant: call idea/run {"a":1}"#,
            "system:",
            "user (superseded): B",
        ]
    );
    assert_eq!(session.messages()[4].status, Some(MessageStatus::Error));
    assert_eq!(diagnostics(&session), [(DiagnosticCode::UnknownRecord, Some(8))]);
}

#[test]
fn a_headless_run_has_its_prompt_in_the_state_and_its_times_in_the_index() {
    let home = Home::new();
    let task = "<additional_context>hook</additional_context>\nFire it";
    let blob = json!({"lastAgentState": {"issue": {"description": task}}}).to_string();
    let state = event("AgentStateUpdatedEvent", json!({"blob": blob}));
    let state = home.write(".junie/sessions/s/state.json", state.to_string());
    let result = event("ResultBlockUpdatedEvent", json!({"result": "Fired"}));
    home.write(".junie/sessions/s/events.jsonl", jsonl(&[result]));
    home.write(".junie/sessions/index.jsonl", r#"{"sessionId":"s","createdAt":1772355600000}"#);
    let session = agentscroll::read(state).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        ["user: context additional_context | Fire it", "assistant: Fired"]
    );
    assert_eq!(session.created_at.unwrap().to_string(), "2026-03-01T09:00:00.000Z");
    assert_eq!(home.sessions(), [session]);
}

#[test]
fn any_file_of_a_chain_gives_the_whole() {
    let root = fixture("home/.cache/JetBrains/IntelliJIdea2025.3/projects/kiln.5c1e/matterhorn");
    let id = "7a3e51c0-22d4-4b6f-9e10-6b8c4d2f0a11";
    for file in [format!("issues/chain-{id}/task-0.json"), format!("events/{id} 0-events.jsonl")] {
        let session = agentscroll::read(root.join(".matterhorn").join(file)).unwrap();
        assert_eq!((&*session.id, session.title.as_deref()), (id, Some("Rename the tenmoku")));
        let input = r#"{"file_path":"glazes.md","search":"temmoku","replace":"tenmoku"}"#;
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Spell it tenmoku",
                &format!("assistant: One place. | call search_replace {input}"),
                "tool: result unknown Replaced. | edit update glazes.md",
            ]
        );
        assert_eq!(session.chats[1].kind, ChatKind::Side);
        let usage = session.usage.unwrap();
        assert_eq!((counts(&usage), usage.costs[0].amount), ([750, 100, 9, 34].map(Some), 0.375));
    }
}
