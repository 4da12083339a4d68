use crate::common::{Home, counts, fixture_home, jsonl, script};
use agentscroll::{MessageStatus, Session};
use serde_json::{Value, json};

const OWN: &str = "22222222-2222-7222-8222-222222222222";
const PARENT: &str = "11111111-1111-7111-8111-111111111111";

/// Lines of the old kind, without an envelope.
fn log(id: &str, updates: &[Value]) -> String {
    jsonl(&updates.iter().map(|it| json!({"sessionId": id, "update": it})).collect::<Vec<_>>())
}

fn read(updates: &[Value]) -> Session {
    let session = agentscroll::read_bytes(log(OWN, updates)).unwrap();
    assert_eq!((&*session.agent, &*session.diagnostics), ("grok", &[][..]));
    session
}

fn user(text: &str, meta: Value) -> Value {
    json!({"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": text}, "_meta": meta})
}

fn prompt(text: &str, index: u64) -> Value {
    user(text, json!({"promptIndex": index}))
}

fn done(prompt: &str, output: u64, incomplete: bool) -> Value {
    json!({"sessionUpdate": "turn_completed", "prompt_id": prompt, "stop_reason": "end_turn",
        "usage": {"outputTokens": output, "costUsdTicks": 10_000_000_000_u64, "usageIsIncomplete": incomplete}})
}

#[test]
fn the_fixture_has_updates_and_a_context_of_version_0() {
    let get =
        |n| fixture_home().get(&format!("grok:019cfb20-670c-7a41-8d55-9e0b7c2f000{n}")).unwrap();
    let session = get(1);
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context user_info | Why does this glaze craze? | attachment image/png",
            r#"assistant: reasoning Check the expansion. | I will test it. | call run_terminal_command {"command":"make fit"}"#,
            "tool: result error too little silica",
            r#"assistant: call search_replace {"file_path":"celadon.toml"}"#,
            "tool: result ok Updated. | edit update /home/dev/projects/kiln/celadon.toml",
            r#"assistant: call spawn_subagent {"description":"Other glazes"}"#,
            "tool: result ok They fit.",
            "assistant: It needed silica.",
            "user (superseded): Double the batch.",
            "assistant (superseded): Doubled.",
            "system: compaction Silica is 30 now.",
        ]
    );
    assert_eq!(script(&session.chats[1]), ["user: Do the others fit?", "assistant: They fit."]);
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("g3"));
    assert_eq!(session.project.as_deref(), Some("/home/dev/projects/kiln"));
    // Both turns, the undone one too, and the subagent only as a share of the first.
    let usage = session.usage.unwrap();
    assert_eq!((counts(&usage), usage.costs[0].amount), ([2200, 1800, 0, 220].map(Some), 0.5));
    assert_eq!(
        script(&get(3).chats[0])[1..4],
        [
            "user: How hot is cone 10?",
            r#"assistant: reasoning Look it up. | call run_terminal_command {"command":"cones 10"}"#,
            "tool: result ok exit: 0\n1285",
        ]
    );
}

#[test]
fn a_rewind_counts_only_numbered_prompts() {
    let rewind = |index| json!({"sessionUpdate": "rewind_marker", "target_prompt_index": index});
    let during =
        "The user sent a message while you were working:\n<user_query>\nStop\n</user_query>";
    let mut skill = prompt("All the steps", 2);
    skill["content"]["_meta"] = json!({"displayText": "/glaze"});
    let session = read(&[
        user("/hooks", json!({"hostTurn": true})),
        prompt("A", 0),
        user(during, json!({})),
        prompt("B", 1),
        rewind(1),
        user("Wake", json!({"promptIndex": 1, "hideFromScrollback": true})),
        skill,
        rewind(3),
    ]);
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context host_turn",
            "user: A",
            "user: context - | Stop",
            "user (superseded): B",
            "user: context hidden",
            "user: /glaze | context -",
        ]
    );
}

#[test]
fn an_edit_that_does_not_complete_changes_nothing() {
    for (text, status) in [("Not found", "error"), ("User rejected the execution", "denied")] {
        let session = read(&[
            json!({"sessionUpdate": "tool_call", "toolCallId": "c", "title": "write"}),
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "content": [{"path": "/a", "newText": "b"}]}),
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "failed", "content": [{"content": {"text": text}}]}),
            json!({"sessionUpdate": "turn_completed", "stop_reason": "cancelled"}),
        ]);
        assert_eq!(script(&session.chats[0])[1], format!("tool: result {status} {text}"));
        assert_eq!(session.messages()[2].status, Some(MessageStatus::Cancelled));
    }
}

#[test]
fn a_prompts_last_usage_stands_and_an_incomplete_one_has_no_cost() {
    let usage =
        read(&[done("a", 10, false), done("a", 15, false), done("b", 7, true)]).usage.unwrap();
    assert_eq!((usage.output, usage.costs[0].amount, usage.partial), (Some(22), 1.0, true));
}

#[test]
fn a_fork_inherits_the_lines_of_another_session() {
    let line = |(maker, update): (&str, Value)| {
        json!({"timestamp": 1_772_355_600, "method": "session/update",
            "params": {"sessionId": OWN, "update": update, "_meta": {"eventId": format!("{maker}-1")}}})
    };
    let lines = [
        (PARENT, prompt("Old", 0)),
        (PARENT, done("a", 10, false)),
        (OWN, prompt("New", 1)),
        (OWN, done("b", 7, false)),
    ];
    let session = agentscroll::read_bytes(jsonl(&lines.map(line))).unwrap();
    assert_eq!((session.counts.prompts, session.usage.unwrap().output), (1, Some(7)));
    assert_eq!(session.forked_from.unwrap().key, Some(format!("grok:{PARENT}")));
}

#[test]
fn a_subagent_counts_unless_its_parent_has_counted_it() {
    let child = |kind| json!({"sessionUpdate": kind, "child_session_id": "kid"});
    for (rest, output) in [
        (vec![done("a", 30, false)], 30),
        (vec![child("subagent_finished"), done("a", 30, true)], 30),
        (vec![done("a", 30, true)], 35),
        (vec![], 5),
    ] {
        let home = Home::new();
        let updates = [vec![prompt("Go", 0), child("subagent_spawned")], rest].concat();
        let path = home.write(".grok/sessions/%2Fa/top/updates.jsonl", log("top", &updates));
        home.write(
            ".grok/sessions/%2Fa/top/subagents/x/meta.json",
            r#"{"child_session_id": "kid"}"#,
        );
        home.write(".grok/sessions/%2Fb/kid/updates.jsonl", log("kid", &[done("k", 5, false)]));
        home.write(".grok/sessions/%2Fb/kid/subagents/top/meta.json", "{}");
        let session = agentscroll::read(path).unwrap();
        assert_eq!(home.sessions(), std::slice::from_ref(&session));
        assert_eq!(
            (session.cwd.as_deref(), session.usage.unwrap().output),
            (Some("/a"), Some(output))
        );
    }
}

#[test]
fn the_context_stands_in_for_empty_updates() {
    let home = Home::new();
    let text = |text| json!([{"type": "text", "text": text}]);
    let items = [
        json!({"type": "user", "content": text("Old"), "prompt_index": 0}),
        json!({"type": "user", "content": text("Rules"), "synthetic_reason": "project_instructions"}),
        json!({"type": "user", "content": text("<user_query>\nFind it\n</user_query>")}),
        json!({"type": "reasoning", "summary": [{"text": "Hm."}]}),
        json!({"type": "backend_tool_call", "kind": {"tool_type": "web_search", "id": "w", "action": {}}}),
        json!({"type": "assistant", "content": "Here"}),
    ];
    home.write(".grok/sessions/slug-1/.cwd", "/long\n");
    home.write(".grok/sessions/slug-1/s/updates.jsonl", "");
    home.write(".grok/sessions/slug-1/s/chat_history.jsonl", jsonl(&items));
    home.write(
        ".grok/sessions/slug-1/s/summary.json",
        r#"{"session_kind": "subagent_fork", "inherited_prefix_len": 1}"#,
    );
    let session = &home.sessions()[0];
    assert_eq!((session.cwd.as_deref(), session.messages()), (Some("/long"), &[][..]));
    assert_eq!(
        script(&session.chats[1]),
        [
            "user (inherited): Old",
            "user: context project_instructions",
            "user: Find it",
            "assistant: reasoning Hm. | call web_search {} | Here",
        ]
    );
}

#[test]
fn a_subagent_without_its_link_counts_once() {
    let spawn = json!({"sessionUpdate": "subagent_spawned", "child_session_id": "kid"});
    for summary in [
        None,
        Some(json!({"session_kind": "subagent"})),
        Some(json!({"session_kind": "subagent", "parent_session_id": "top"})),
    ] {
        let home = Home::new();
        let updates = [prompt("Go", 0), spawn.clone(), done("a", 30, false)];
        let path = home.write(".grok/sessions/%2Fa/top/updates.jsonl", log("top", &updates));
        home.write(".grok/sessions/%2Fb/kid/updates.jsonl", log("kid", &[done("k", 5, false)]));
        if let Some(summary) = summary {
            home.write(".grok/sessions/%2Fb/kid/summary.json", summary.to_string());
        }
        let session = agentscroll::read(path).unwrap();
        assert_eq!(home.sessions(), std::slice::from_ref(&session));
        assert_eq!((session.chats.len(), session.usage.unwrap().output), (2, Some(30)));
    }
}

#[test]
fn a_command_of_the_person_is_no_call() {
    let mut command = user("!ls", json!({}));
    command["content"]["_meta"] = json!({"bash_command": "ls"});
    let session = read(&[
        command,
        json!({"sessionUpdate": "tool_call", "toolCallId": "bash-mode-1", "title": "Execute `ls`"}),
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "bash-mode-1", "status": "completed",
            "rawOutput": {"output_for_prompt": "celadon"}}),
        user("Why?", json!({})),
    ]);
    assert_eq!(
        script(&session.chats[0]),
        ["user: context bash_command | context bash_output", "user: Why?"]
    );
    let sent = json!({"type": "user", "content": "I executed a terminal command: `ls`"});
    let typed = json!({"type": "user", "content": "Why?", "prompt_index": 0});
    assert_eq!(agentscroll::read_bytes(jsonl(&[sent, typed])).unwrap().counts.prompts, 1);
}

#[test]
fn an_event_id_without_a_counter_names_no_session() {
    let line = json!({"sessionId": OWN, "update": prompt("Hi", 0), "_meta": {"eventId": PARENT}});
    assert_eq!(agentscroll::read_bytes(jsonl(&[line])).unwrap().counts.prompts, 1);
}
