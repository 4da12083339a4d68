use crate::common::{Home, counts, fixture, script};
use agentscroll::{Part, Session};
use serde_json::{Value, json};

fn stored(number: u8) -> Session {
    let name = format!("home/.continue/sessions/c0471e5a-2b1d-4c55-9e0f-6a7d31b8c00{number}.json");
    agentscroll::read(fixture(&name)).unwrap()
}

fn read(history: Value, usage: Value) -> Session {
    let session =
        json!({"sessionId": "s", "workspaceDirectory": "/w", "history": history, "usage": usage});
    agentscroll::read_bytes(session.to_string()).unwrap()
}

fn exit_codes(session: &Session) -> Vec<Option<i64>> {
    let parts = session.messages().iter().flat_map(|message| &message.parts);
    parts
        .filter_map(|part| if let Part::ToolResult(it) = part { Some(it.exit_code) } else { None })
        .collect()
}

#[test]
fn a_cli_session() {
    let session = stored(1);
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Why does the firing fail?",
            r#"assistant: I will try it. | call Bash {"command":"make fire"}"#,
            "tool: result error Error executing tool Bash: Error (exit code 2): too cold",
            r#"assistant: call Edit {"file_path":"cone.txt","old_string":"5","new_string":"6"}"#,
            "tool: result ok Edited | edit update /home/dev/projects/kiln/cone.txt",
            "assistant: It needed cone 6.",
            "system:",
        ]
    );
    assert_eq!(exit_codes(&session), [Some(2), None]);
    assert_eq!(session.title.unwrap(), "Why does the firing fail?");
    assert_eq!(session.created_at.unwrap().to_string(), "2026-03-02T09:00:00.000Z");
    let usage = session.usage.unwrap();
    assert_eq!(
        (counts(&usage), usage.costs[0].amount),
        ([Some(160), Some(290), None, Some(35)], 0.004)
    );
}

#[test]
fn an_editor_session() {
    let session = stored(2);
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context codeBlock | Is this too much? | attachment /home/dev/projects/kiln/notes.md",
            r#"assistant: reasoning Check the recipe. | call read_file {"filepath":"glaze.txt"}"#,
            "tool: result ok flux 25",
            "assistant: Yes, use 25.",
            "system: compaction The flux was too high.",
        ]
    );
    assert_eq!(session.messages()[1].model.as_deref(), Some("Claude Sonnet"));
    assert_eq!((session.cwd.as_deref(), session.usage), (Some("/home/dev/projects/kiln"), None));
}

#[test]
fn the_total_covers_what_a_compaction_removed() {
    let anthropic = json!({"prompt_tokens": 50, "completion_tokens": 5, "cost_cents": 1,
        "prompt_tokens_details": {"cached_tokens": 30, "cache_read_tokens": 30, "cache_write_tokens": 4}});
    let history = json!([
        {"message": {"role": "assistant", "content": "So far"}, "conversationSummary": "So far"},
        {"message": {"role": "assistant", "content": "On.", "usage": anthropic}},
    ]);
    let total = json!({"totalCost": 0.5, "promptTokens": 80, "completionTokens": 25,
        "promptTokensDetails": {"cachedTokens": 100, "cacheWriteTokens": 4}});
    for (total, expected, cost) in
        [(total, [80, 100, 4, 25], 0.5), (json!(null), [50, 30, 4, 5], 0.01)]
    {
        let session = read(history.clone(), total);
        assert_eq!(script(&session.chats[0])[..2], ["system: compaction So far", "assistant: On."]);
        let usage = session.usage.unwrap();
        assert_eq!((counts(&usage), usage.costs[0].amount), (expected.map(Some), cost));
    }
}

#[test]
fn one_state_for_each_item() {
    let item = |id, status, output| {
        json!({"message": {"role": "assistant", "content": ""}, "toolCallState": {
        "toolCallId": id, "status": status, "output": [output],
        "toolCall": {"id": id, "function": {"name": "run", "arguments": "{\"cut"}}}})
    };
    let session = read(
        json!([
            item(
                "a",
                "done",
                json!({"content": "no", "status": "Command failed with exit code 3"})
            ),
            item("b", "canceled", json!({"content": "Permission denied by user"})),
            item("c", "generating", json!({})),
        ]),
        json!(null),
    );
    let call = r#"assistant: call run "{\"cut""#;
    assert_eq!(
        script(&session.chats[0]),
        [
            call,
            "tool: result error no",
            call,
            "tool: result denied Permission denied by user",
            call
        ]
    );
    assert_eq!(exit_codes(&session), [Some(3), None]);
}

#[test]
fn a_timeline_of_2023() {
    let file = json!({"history": {"current_index": 4, "timeline": [
        {"step": {"name": "Welcome to Continue", "description": "Hello"}},
        {"step": {"name": "User Input", "hide": true, "user_input": "Cone?"}},
        {"step": {"name": "Chat", "description": "Five."}, "deleted": true},
        {"step": {"name": "Setup", "description": "Internal", "hide": true}},
        {"step": {"name": "Chat", "description": "Six."}},
    ]}, "session_info": {"session_id": "old", "title": "Cones", "date_created": "1696150800.5", "workspace_directory": "/w"}});
    let session = agentscroll::read_bytes(file.to_string()).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "system: context Welcome to Continue",
            "user: Cone?",
            "assistant (superseded): Five.",
            "assistant: Six."
        ]
    );
    assert_eq!((&*session.key, session.cwd.as_deref()), ("continue:old", Some("/w")));
    assert_eq!(session.created_at.unwrap().to_string(), "2023-10-01T09:00:00.500Z");
}

#[test]
fn the_files_name_is_the_id_and_the_index_may_be_empty() {
    let home = Home::new();
    let file =
        json!({"sessionId": "other", "history": [{"message": {"role": "user", "content": "Hi"}}]});
    home.write(".continue/sessions/named.json", file.to_string());
    home.write(".continue/sessions/sessions.json", "");
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!((&*session.id, session.created_at, session.diagnostics.len()), ("named", None, 0));
}

#[test]
fn a_fork_of_the_cli_is_told_by_its_start() {
    let prompt = |text: &str| json!({"message": {"role": "user", "content": text}});
    let reply = |calls: Value| json!({"message": {"role": "assistant", "content": "Yes.", "toolCalls": calls, "usage": {"completion_tokens": 5}}});
    let call = json!([{"id": "call_7c1", "function": {"name": "Read", "arguments": "{}"}}]);
    // Without the call, the same start may be chance.
    for (calls, prompts, output) in [(call, 1, 5), (json!([]), 2, 10)] {
        let home = Home::new();
        let history = [prompt("A"), reply(calls), prompt("B"), reply(json!([]))];
        home.write(".continue/sessions/a.json", json!({"history": history[..2]}).to_string());
        home.write(".continue/sessions/b.json", json!({"history": history}).to_string());
        let fork = home.sessions().remove(1);
        assert_eq!((fork.counts.prompts, fork.usage.unwrap().output), (prompts, Some(output)));
        assert_eq!(fork.forked_from.is_some(), prompts == 1);
    }
}
