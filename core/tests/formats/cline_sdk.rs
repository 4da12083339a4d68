use crate::common::{Home, counts, fixture, fixture_home, script};
use agentscroll::{Part, Session, UsageScope};
use serde_json::{Value, json};

const TIME: i64 = 1_772_000_000_000;

fn write(home: &Home, id: &str, metadata: Value, messages: Value) {
    let base = format!(".cline/data/sessions/{id}/{id}");
    let manifest = json!({"session_id": id, "workspace_root": "/k", "enable_tools": true, "metadata": metadata});
    home.write(&format!("{base}.json"), manifest.to_string());
    let transcript = json!({"version": 1, "agent": "lead", "sessionId": id, "messages": messages});
    home.write(&format!("{base}.messages.json"), transcript.to_string());
}

fn session(metadata: Value, messages: Value) -> Session {
    let home = Home::new();
    write(&home, "s", metadata, messages);
    home.sessions().remove(0)
}

fn reply(time: Option<i64>, text: &str, output: u64) -> Value {
    json!({"role": "assistant", "content": text, "ts": time, "metrics": {"outputTokens": output}})
}

#[test]
fn the_fixture() {
    let session = fixture_home().get("cline:1772877600000_k1ln7").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Plan the shelves.",
            r#"assistant: reasoning Count first. | call spawn_agent {"task":"Count the mugs."}"#,
            "tool: result ok Twelve.",
            r#"assistant: call editor {"path":"/home/dev/projects/kiln/shelves.txt","new_text":"12 mugs\n"}"#,
            "tool: result ok File created. | edit create /home/dev/projects/kiln/shelves.txt",
            "assistant: One shelf holds them all.",
        ]
    );
    let child = &session.chats[1];
    assert_eq!(child.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("call_cl1"));
    assert_eq!(script(child)[2], "tool: result error Command exited with code 1");
    assert!(matches!(&child.messages[2].parts[0], Part::ToolResult(it) if it.exit_code == Some(1)));
    assert_eq!(counts(session.usage.as_ref().unwrap()), [950, 1300, 0, 72].map(Some));
    assert_eq!(session.title.as_deref(), Some("Shelf plan"));
    for name in ["1772877600000_k1ln7.json", "agent_5e0c.messages.json"] {
        let path = fixture("home/.cline/data/sessions/1772877600000_k1ln7").join(name);
        assert_eq!(agentscroll::read(path).unwrap().chats, session.chats);
    }
}

#[test]
fn what_was_typed() {
    for (text, metadata, expected) in [
        (
            "<user_input mode=\"plan\"><mode_notice>x</mode_notice>\nHi</user_input>",
            json!({}),
            "user: context mode_notice | Hi",
        ),
        ("<user_command slash=\"fire\">cone 6</user_command>", json!({}), "user: /fire cone 6"),
        ("Go on", json!({"kind": "recovery_notice"}), "user: context recovery_notice"),
        ("Hi", json!({"kind": "compaction", "displayRole": "system"}), "user: Hi | compaction -"),
        (
            "Summary: x",
            json!({"kind": "compaction_summary", "summary": "x"}),
            "system: compaction x",
        ),
    ] {
        let session =
            session(json!({}), json!([{"role": "user", "content": text, "metadata": metadata}]));
        assert_eq!(script(&session.chats[0]), [expected]);
    }
}

#[test]
fn a_fork_pays_only_for_its_own_calls() {
    let fork = json!({"fork": {"forkedFromSessionId": "p", "forkedAt": TIME + 5}});
    let prompt = json!({"role": "user", "content": "Hi"});
    let session = session(
        fork,
        json!([prompt, reply(Some(TIME), "Old", 1), reply(Some(TIME + 9), "New", 2)]),
    );
    assert_eq!(
        script(&session.chats[0]),
        ["user (inherited): Hi", "assistant (inherited): Old", "assistant: New"]
    );
    assert_eq!(session.usage.unwrap().output, Some(2));
    assert_eq!(session.forked_from.unwrap().key.as_deref(), Some("cline:p"));
}

#[test]
fn a_resumed_task_counts_once() {
    let home = Home::new();
    let prompt = json!({"role": "user", "content": "<task>\nGo\n</task>"});
    let old = reply(None, "<attempt_completion><result>Done</result></attempt_completion>", 30);
    let warning = json!({"role": "user", "content": "Warning: this is a legacy conversation"});
    write(
        &home,
        "1",
        json!({"migratedFromLegacyTask": true}),
        json!([prompt, old, warning, reply(Some(TIME), "New", 2)]),
    );
    let request =
        json!({"ts": TIME, "type": "say", "say": "api_req_started", "text": "{\"tokensOut\":30}"});
    home.write(".cline/data/tasks/1/ui_messages.json", json!([request]).to_string());
    home.write(
        ".cline/data/sessions/1/1.compaction.json",
        r#"{"source_message_count":3,"messages":[{"metadata":{"summary":"x"}}]}"#,
    );
    let [session] = &home.sessions()[..] else { panic!("one session") };
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Go",
            r#"assistant: call attempt_completion {"result":"Done"} | Done"#,
            "user: context -",
            "system: compaction x",
            "assistant: New"
        ]
    );
    assert_eq!(session.messages()[1].usage[0].scope, UsageScope::Run);
    assert_eq!(session.usage.as_ref().unwrap().output, Some(32));
}
