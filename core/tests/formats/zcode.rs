use crate::common::{Home, counts, fixture_home, jsonl, script};
use serde_json::json;

#[test]
fn a_task_file_and_a_log() {
    let session = fixture_home().get("zcode:task-a41d-zcode").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        ["user: Why wedge clay?", "assistant: To get the air out."]
    );

    let home = Home::new();
    let line = json!({"role": "assistant", "content": "Dry.", "timestamp": "2026-03-01T08:00:00Z",
        "sessionId": "s", "usage": {"input_tokens": 8, "output_tokens": 2}});
    home.write(".zcode/projects/k/a.jsonl", jsonl(&[line]));
    let deleted = json!({"meta": {"taskId": "t"}, "messages": [{"role": "user", "content": "Hi"}]});
    home.write(".zcode/v2/sessions/w/t.deleted.json", deleted.to_string());
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!((&*session.key, session.messages()[0].text()), ("zcode:s", "Dry.".into()));
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(8), None, None, Some(2)]);
}

#[cfg(feature = "sqlite")]
#[test]
fn the_database_of_the_fixture() {
    let session = fixture_home().get("zcode:sess_a41d-zcode").unwrap();
    let mut lines = script(&session.chats[0]);
    let reply = lines.remove(2);
    assert!(reply.contains("edit update /home/dev/projects/kiln/slip.toml"), "{reply}");
    assert!(reply.contains("result error Exit code 3"), "{reply}");
    assert_eq!(
        lines,
        [
            "user: Thin the slip.",
            "user: context todo_reminder",
            "user (superseded): Make it 60.",
            "system: compaction Slip is at 45.",
            "system:",
        ]
    );
    assert_eq!(counts(session.usage.as_ref().unwrap()), [550, 600, 100, 50].map(Some));
    assert_eq!(script(&session.chats[1]), ["user: Check recipes.", "assistant: All fine."]);
    assert_eq!(
        session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(),
        Some("call_z3@msg_a41d90zcode_03")
    );
    assert_eq!(session.git.unwrap().branch.as_deref(), Some("slip"));
}

#[cfg(feature = "sqlite")]
#[test]
fn forks_deletions_order_and_a_database_without_a_usage_table() {
    let home = Home::new();
    let sql = r#"
        CREATE TABLE session (id, parent_id, task_type, directory, time_deleted);
        CREATE TABLE message (id, session_id, sequence, data);
        CREATE TABLE part (id, message_id, session_id, data);
        INSERT INTO session VALUES ('a', NULL, 'interactive', '/k', 1772355600000), ('b', 'a', 'fork', '/k', NULL);
        INSERT INTO message VALUES ('m0', 'a', 0, '{"role":"user"}'),
            ('m3', 'b', -1, '{"role":"user"}'),
            ('m4', 'b', 2, '{"role":"user","semantics":{"kind":"compact_summary"}}'),
            ('m2', 'b', 0, '{"role":"assistant","metadata":{"forkOrigin":{}},"tokens":{"input":5}}'),
            ('m1', 'b', 1, '{"role":"assistant","tokens":{"input":30,"output":4,"reasoning":3,"cache":{"read":20}}}');
        INSERT INTO part VALUES ('p1', 'm1', 'b', '{"type":"tool","tool":"Read","blockIndex":1}'),
            ('p4', 'm4', 'b', '{"type":"text","text":"Fired."}'),
            ('p2', 'm1', 'b', '{"type":"text","text":"First","blockIndex":0}'),
            ('p3', 'm1', 'b', '{"type":"tool","blockIndex":2,"state":{"input":{"source":"browser_turn_end"}}}')"#;
    home.database(".zcode/cli/db/db.sqlite", sql);
    let [fork] = &home.sessions()[..] else { panic!() };
    assert_eq!(
        script(&fork.chats[0]),
        [
            "user (inherited):",
            "assistant (inherited):",
            "assistant: First | call Read null",
            "system: compaction Fired."
        ]
    );
    assert_eq!(fork.forked_from.as_ref().unwrap().key.as_deref(), Some("zcode:a"));
    assert_eq!(counts(fork.usage.as_ref().unwrap()), [Some(10), Some(20), None, Some(4)]);
}
