use crate::common::{counts, fixture_home, jsonl, script};
use serde_json::{Value, json};

fn line(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn said(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": "text", "text": text}]})
}

fn typed(id: &str, text: &str) -> Value {
    let item =
        json!({"type": "UserMessage", "id": id, "content": [{"type": "text", "text": text}]});
    json!({"type": "item_completed", "item": item})
}

#[test]
fn mutations_make_the_messages() {
    let session = fixture_home().get("trae:7e1a0c52-9b3d-4f60-8a11-00000000ae01").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context -",
            "user: Note the wax we use",
            r#"assistant: reasoning Ask for the name. | call spawn_agent {"message":"Which wax?"}"#,
            r#"tool: result unknown {"agent_id":"7e1a0c52-9b3d-4f60-8a11-00000000ae02"}"#,
            r#"assistant: call Write {"file_path":"wax.md","content":"Soy\n"}"#,
            "tool: result unknown Written. | edit update /home/dev/projects/kiln/wax.md",
            "assistant: Noted.",
        ]
    );
    assert_eq!(script(&session.chats[1]), ["user: Which wax?", "assistant: Soy."]);
    assert_eq!(counts(&session.usage.unwrap()), [Some(300), Some(600), None, Some(50)]);
}

#[test]
fn what_is_stored_in_both_forms_counts_once() {
    let call = json!({"type": "function_call", "name": "exec", "call_id": "c", "arguments": "{}"});
    let output = json!({"type": "function_call_output", "call_id": "c", "output": "out"});
    let append = |items| line("history_mutation", json!({"operation": "append", "items": items}));
    let session = agentscroll::read_bytes(jsonl(&[
        line("session_meta", json!({"id": "s", "model_provider": "trae"})),
        line("response_item", said("user", "A notice")),
        line("event_msg", json!({"type": "user_message", "message": "Go"})),
        line("response_item", call.clone()),
        append(json!([call, output, said("assistant", "Done")])),
        line("response_item", output),
        line("response_item", said("assistant", "Done")),
        line("event_msg", typed("u1", "Go")),
        line("event_msg", json!({"type": "task_started"})),
        line("event_msg", typed("u2", "Go")),
        line("history_mutation", json!({"display_completions": [typed("u2", "Go")]})),
        append(json!([said("assistant", "Done")])),
        append(json!([said("user", "Another notice")])),
    ]))
    .unwrap();
    assert_eq!(session.agent, "trae");
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context -",
            "user: Go",
            "assistant: call exec {}",
            "tool: result unknown out",
            "assistant: Done",
            "user: Go",
            "assistant: Done",
            "user: context -",
        ]
    );
}

#[cfg(feature = "sqlite")]
#[test]
fn the_older_editor_has_its_sessions_in_a_row() {
    let session = fixture_home().get("trae:67d1trae0001").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: What is in the slip?",
            r#"assistant: Looking. | call view_file {"path":"slip.md"}"#,
            "tool: result unknown ball clay",
            "assistant: Ball clay.",
        ]
    );
    assert_eq!(session.cwd.as_deref(), Some("/home/dev/projects/kiln"));
}

#[test]
fn the_encrypted_database_is_reported() {
    let home = crate::common::Home::new();
    home.write("AppData/Roaming/Trae CN/ModularData/ai-agent/database.db", [7; 64]);
    let found = home.history().diagnose().unwrap().scan.diagnostics;
    let codes: Vec<_> = found.iter().map(|it| it.code).collect();
    assert_eq!(codes, [agentscroll::DiagnosticCode::UnreadableSource]);
}
