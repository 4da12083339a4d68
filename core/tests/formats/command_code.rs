use crate::common::{Home, counts, fixture_home, jsonl, script};
use agentscroll::Part;
use serde_json::{Value, json};

#[test]
fn the_fixture() {
    let session = fixture_home().get("command-code:3b9f0c62-7d15-4a8e-9c40-e2a61f58d7b3").unwrap();
    assert_eq!(
        script(&session.chats[0])[2..],
        [
            "tool: result ok Edited. | edit update /home/dev/projects/kiln/glaze.toml | result error Exit code: 2\nno hold time",
            "assistant: It needs a hold time.",
            "user (superseded): Hold for an hour.",
            "assistant (superseded): That would overfire.",
            "user: Hold for ten minutes.",
            "assistant: Ten minutes it is.",
            "system: compaction Cone 6, short hold.",
        ]
    );
    let usage = session.usage.as_ref().unwrap();
    assert_eq!((counts(usage), usage.costs[0].amount), ([500, 2900, 1000, 61].map(Some), 0.5));
    assert_eq!((session.title.as_deref(), session.counts.prompts), (Some("Glaze firing"), 2));
}

#[test]
fn versions_one_and_two_mix_in_file_order() {
    let line = |role, content: Value, metadata: Value| {
        json!({"id": "a", "parentId": null, "timestamp": "2026-03-01T08:00:00Z", "sessionId": "s",
            "gitBranch": "-", "role": role, "content": content, "metadata": metadata})
    };
    let two = || json!({"version": 2});
    let result = |id, kind, value: Value| json!({"type": "tool-result", "toolCallId": id, "toolName": "", "output": {"type": kind, "value": value}});
    let session = agentscroll::read_bytes(jsonl(&[
        line("user", json!("Look"), json!({})),
        line("assistant", json!([{"type": "tool_use", "id": "1", "name": "grep", "input": {}}]), json!({})),
        line("user", json!([{"type": "tool_result", "tool_use_id": "1", "content": "x"}]), json!({})),
        line("user", json!([{"type": "image", "image": "data:image/png;base64,AAAA"}]), two()),
        line("assistant", json!([{"type": "reasoning", "text": "Hm"}, {"type": "tool-call", "toolCallId": "2", "toolName": "grep", "input": "{\"a\": 1}"}]), two()),
        line("tool", json!([result("2", "error-json", json!({"b": 2})), result("2", "content", json!([{"type": "text", "text": "y"}]))]), two()),
        line("user", json!("Go on"), json!({"isAutomated": true})),
        line("user", json!("So far"), json!({"isSummary": true})),
    ]))
    .unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Look",
            "assistant: call grep {}",
            "tool: result ok x",
            "user: attachment image/png",
            r#"assistant: reasoning Hm | call grep {"a":1}"#,
            r#"tool: result error {"b":2} | result ok y"#,
            "user: context -",
            "system: compaction So far",
        ]
    );
    assert!(matches!(&session.messages()[3].parts[0], Part::Attachment(it) if it.size == Some(3)));
    assert_eq!((&*session.key, &session.git, &session.usage), ("command-code:s", &None, &None));
}

#[test]
fn a_fork_pays_only_for_its_own_calls() {
    let reply = |id, parent: Option<&str>, time, output| {
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": time,
            "message": {"role": "assistant", "content": id}, "usage": {"outputTokens": output}})
    };
    let home = Home::new();
    let header = json!({"type": "session", "version": 3, "id": "f", "timestamp": "2026-03-02T00:00:00Z", "parentSession": "C:\\x\\p.jsonl"});
    let lines = [
        header,
        reply("a", None, "2026-03-01T00:00:00Z", 1),
        reply("b", Some("a"), "2026-03-03T00:00:00Z", 2),
    ];
    home.write(".commandcode/projects/k/f.jsonl", jsonl(&lines));
    home.write(".commandcode/projects/k/f.checkpoints.jsonl", "{\"id\":1}\n");
    home.write(".commandcode/projects/k/f.meta.json", r#"{"title":"Second try"}"#);
    let [session] = &home.sessions()[..] else { panic!("one session") };
    assert_eq!(script(&session.chats[0]), ["assistant (inherited): a", "assistant: b"]);
    assert_eq!(session.usage.as_ref().unwrap().output, Some(2));
    assert_eq!(session.forked_from.as_ref().unwrap().key.as_deref(), Some("command-code:p"));
    assert_eq!(session.title.as_deref(), Some("Second try"));
    assert_eq!(home.history().sources().unwrap().len(), 1);
}
