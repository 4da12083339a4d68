use crate::common::{Home, fixture_home, jsonl, script};
use agentscroll::{DiagnosticCode, Session};
use serde_json::{Value, json};

const ID: &str = "7c1e90aa-2b4d-4e61-8f03-5d6a1c9e0b0";

fn fixture(prefix: &str, number: u8) -> Session {
    fixture_home().get(&format!("kiro:{prefix}{ID}{number}")).unwrap()
}

fn credits(session: &Session) -> Option<f64> {
    let tokens = session.usage.as_ref()?;
    assert_eq!((tokens.input, &*tokens.costs[0].unit), (None, "credits"));
    Some(tokens.costs[0].amount)
}

fn line(kind: &str, text: &str, second: u64) -> Value {
    let (content, meta) =
        (json!([{"kind": "text", "data": text}]), json!({"timestamp": 1_772_442_000 + second}));
    json!({"version": "v1", "kind": kind, "data": {"message_id": text, "content": content, "meta": meta}})
}

#[test]
fn a_session_folder() {
    let session = fixture("sess_", 1);
    let expected = [
        "user: Label this tile. | attachment image/png",
        r#"assistant: reasoning It looks like celadon. | call invoke_sub_agent {"prompt":"Find the next number."}"#,
        "tool: result ok 17.",
        r#"assistant: call fs_write {"path":"tile-17.txt","text":"celadon"}"#,
        "tool: result ok Written. | edit update /home/dev/projects/kiln/tile-17.txt",
        "assistant: It is tile 17.",
        "user (superseded): Print it.",
        r#"assistant (superseded): call execute_bash {"command":"lp"}"#,
        "tool (superseded): result error No printer\nExit Code: 1",
        "system: compaction Tile 17 is celadon.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(credits(&session), Some(0.75));
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("kiro-1"));
    for name in ["session.json", "sub-executions/kiro-sub-1.jsonl"] {
        assert_eq!(
            agentscroll::read(session.sources[0].path.with_file_name(name)).unwrap(),
            session
        );
    }
}

#[test]
fn a_log_of_the_cli() {
    let session = fixture("", 2);
    let expected = [
        "user: Start a firing log.",
        r#"assistant: reasoning Is there one? | call shell {"command":"ls log"} | call write {"command":"create","path":"log","content":"cone 6"}"#,
        "tool: result error No such file | result ok Created. | edit create /home/dev/projects/kiln/log",
        "assistant: The log is ready.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!((credits(&session), session.messages()[3].duration_ms), (Some(0.375), Some(4500)));
    assert_eq!(agentscroll::read(session.sources[0].path.with_extension("json")).unwrap(), session);
}

#[test]
fn the_older_ide() {
    let (session, chat) = (fixture("", 4), fixture("", 5));
    let expected = [
        "user: Raise the price of bowls.",
        r#"assistant: call replace {"file":"prices","originalContent":"18","modifiedContent":"22"}"#,
        "tool: result ok | edit update /home/dev/projects/kiln/prices",
        "assistant: Bowls are 22.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(credits(&session), Some(1.5));
    assert_eq!(session.created_at.unwrap().to_string(), "2026-03-02T09:01:40.000Z");
    let expected = [
        "system: context human",
        "system: context bot",
        "user: What is grog? | context EnvironmentContext",
        "assistant: Fired clay, ground up.",
    ];
    assert_eq!(script(&chat.chats[0]), expected);
}

#[test]
fn a_stub_without_its_execution_is_reported() {
    let home = Home::new();
    let stub = json!({"message": {"role": "assistant", "content": "On it."}, "executionId": "e"});
    let path = ".config/Kiro/User/globalStorage/kiro.kiroagent/workspace-sessions/w/s.json";
    let session =
        agentscroll::read(home.write(path, json!({"history": [stub]}).to_string())).unwrap();
    assert_eq!(script(&session.chats[0]), ["assistant:"]);
    assert_eq!(session.diagnostics[0].code, DiagnosticCode::MissingSource);
}

#[test]
fn a_parent_makes_a_fork_or_a_subagent() {
    let home = Home::new();
    let write = |id: &str, reason: &str, lines: &[Value]| {
        let turn = |id| json!({"message_ids": [id], "metering_usage": [{"value": 1}]});
        let turns: Vec<_> = lines.iter().map(|line| turn(&line["data"]["message_id"])).collect();
        let header = json!({
            "created_at": 1_772_442_010, "session_created_reason": reason,
            "parent_session_id": (id != "p").then_some("p"),
            "session_state": {"conversation_metadata": {"user_turn_metadatas": turns}},
        });
        home.write(&format!(".kiro/sessions/cli/{id}.json"), header.to_string());
        home.write(&format!(".kiro/sessions/cli/{id}.jsonl"), jsonl(lines));
    };
    let start = [line("Prompt", "A", 0), line("AssistantMessage", "a", 0)];
    write("p", "subagent", &start);
    write("c", "subagent", &[line("Prompt", "Task", 1)]);
    write("f", "rewind", &[start[0].clone(), start[1].clone(), line("Prompt", "B", 10)]);
    let [parent, fork] = &home.sessions()[..] else { panic!() };
    assert_eq!((&*parent.chats[1].id, credits(parent)), ("c", Some(3.0)));
    assert_eq!((fork.counts.prompts, credits(fork)), (1, Some(1.0)));
    assert_eq!(fork.forked_from.as_ref().unwrap().key.as_deref(), Some("kiro:p"));
}

#[test]
fn a_repeated_prompt_rewinds_and_a_compaction_repeats_nothing() {
    let snapshot = json!({"summary": "S", "messages_snapshot": [line("Prompt", "A", 0)]});
    let log = jsonl(&[
        line("Prompt", "A", 0),
        line("Prompt", "B", 1),
        line("Prompt", "A", 0),
        json!({"version": "v1", "kind": "Compaction", "data": snapshot}),
        json!({"version": "v1", "kind": "Clear"}),
    ]);
    let expected =
        ["user (superseded): A", "user (superseded): B", "user: A", "system: compaction S"];
    assert_eq!(script(&agentscroll::read_bytes(log).unwrap().chats[0]), expected);
}

#[test]
fn early_session_folders_have_flat_lines() {
    let home = Home::new();
    let lines =
        [json!({"role": "user", "content": "A"}), json!({"role": "assistant", "content": "a"})];
    home.write(".kiro/sessions/w/sess_1/messages.jsonl", jsonl(&lines));
    assert_eq!(script(&home.sessions()[0].chats[0]), ["user: A", "assistant: a"]);
}

#[cfg(feature = "sqlite")]
#[test]
fn the_database() {
    let expected = [
        "user: Count the shelves.",
        r#"assistant: call execute_bash {"command":"wc -l shelves"}"#,
        "tool: result ok 4",
        "assistant: Four.",
    ];
    assert_eq!(script(&fixture("", 3).chats[0]), expected);

    let home = Home::new();
    let stopped =
        json!({"prompt": "No", "tool_use_results": [{"tool_use_id": "1", "status": "Error"}]});
    let history = json!([{"user": {"content": {"CancelledToolUses": stopped}}}]);
    let value = json!({"conversation_id": "c", "latest_summary": ["S", {}], "history": history});
    let sql = format!(
        "CREATE TABLE conversations (key, value); INSERT INTO conversations VALUES ('/r', '{value}')"
    );
    home.database("Library/Application Support/kiro-cli/data.sqlite3", &sql);
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!((&*session.id, session.cwd.as_deref()), ("c", Some("/r")));
    assert_eq!(
        script(&session.chats[0]),
        ["system: compaction S", "tool: result cancelled", "user: No"]
    );
}

#[test]
fn a_lone_file_needs_no_hint() {
    let home = Home::new();
    for (path, record) in [
        ("log.json", line("Prompt", "Hi", 0)),
        (".kiro/sessions/ab/sess_1/messages.jsonl", json!({"role": "user", "content": "Hi"})),
    ] {
        let session =
            agentscroll::read(home.write(path, jsonl(&[record.clone(), record]))).unwrap();
        assert_eq!((&*session.agent, &*session.diagnostics), ("kiro", &[][..]));
    }
}
