#![cfg(feature = "sqlite")]

use crate::common::{Home, counts, diagnostics, fixture_home, script};
use agentscroll::{DiagnosticCode, MessageStatus, Part, Session};
use serde_json::{Value, json};

/// The first schema. Sessions are `(id, parent, cost)`; messages are `(session, role, parts)`.
fn sql(sessions: &str, messages: &[(&str, &str, Value)]) -> String {
    let row = |(at, (session, role, parts)): (usize, &(&str, &str, Value))| {
        format!(
            "INSERT INTO messages VALUES ('m{}', '{session}', '{role}', '{parts}', 1770000000, NULL);",
            9 - at
        )
    };
    format!(
        "CREATE TABLE sessions (id, parent_session_id, cost, prompt_tokens DEFAULT 5);
        CREATE TABLE messages (id, session_id, role, parts, created_at, finished_at);
        INSERT INTO sessions (id, parent_session_id, cost) VALUES {sessions}; {}",
        messages.iter().enumerate().map(row).collect::<String>()
    )
}

fn read(sessions: &str, messages: &[(&str, &str, Value)]) -> Session {
    agentscroll::read(Home::new().database("any.db", &sql(sessions, messages))).unwrap()
}

fn part(kind: &str, data: Value) -> Value {
    json!([{"type": kind, "data": data}])
}

fn call(name: &str, input: Value) -> Value {
    part("tool_call", json!({"id": "c", "name": name, "input": input.to_string()}))
}

const ALONE: &str = "('a', NULL, 0)";

#[test]
fn the_fixture_reads_as_worked_out() {
    let session = fixture_home().get("crush:5c1e7b20-93aa-4f06-b7d1-c0ffee0a1b01").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Update the shrinkage table. | attachment /home/dev/projects/kiln/bar.png",
            r#"assistant: reasoning Measure first. | call bash {"command":"make measure"}"#,
            "tool: result error no bars\nExit code 2",
            r#"assistant: call edit {"file_path":"shrink.csv","old_string":"11","new_string":"12"}"#,
            "tool: result ok Content replaced | edit update /home/dev/projects/kiln/shrink.csv",
            r#"assistant: call agent {"prompt":"Find the clay"}"#,
            "tool: result ok Stoneware.",
            "system: compaction Stoneware shrinks by 12%.",
            "system:",
        ]
    );
    let Part::ToolResult(result) = &session.messages()[2].parts[0] else { panic!() };
    assert_eq!((result.exit_code, result.duration_ms), (Some(2), Some(250)));
    let usage = session.usage.unwrap();
    assert_eq!((counts(&usage), usage.costs[0].amount), ([None; 4], 0.5));
}

#[test]
fn the_list_leads_to_databases_and_names_their_projects() {
    let home = Home::new();
    for (id, folder) in
        [("a", ".data/a"), ("b", "1/2/3/4/5/6/7/.crush"), ("c", ".data/c"), ("d", "d/.crush")]
    {
        let hello = [(id, "user", part("text", json!({"text": "Hi"})))];
        home.database(&format!("{folder}/crush.db"), &sql(&format!("('{id}', NULL, 0)"), &hello));
    }
    let listed = [
        (r"C:\Users\dev\a", r"C:\Users\dev\.data\a"),
        ("/home/dev/1/2/3/4/5/6/7", ".crush"),
        ("/home/dev/1/2/3/4/5/6/7/8", "/home/dev/1/2/3/4/5/6/7/.crush"),
        ("/srv/one", "/home/dev/.data/c"),
        ("/srv/two", "/home/dev/.data/c"),
        ("/home/dev/gone", "/home/dev/gone/.crush"),
    ];
    let listed = listed.map(|(path, data)| json!({"path": path, "data_dir": data}));
    home.write("AppData/Local/crush/projects.json", json!({"projects": listed}).to_string());
    let folders: Vec<_> =
        home.sessions().into_iter().map(|it| it.cwd.unwrap_or_default()).collect();
    assert_eq!(
        folders,
        [r"C:\Users\dev\a", "/home/dev/1/2/3/4/5/6/7", "", home.path("d").to_str().unwrap()]
    );

    home.write("AppData/Local/crush/projects.json", "{\"projects\": [");
    assert_eq!(home.history().scan().unwrap().diagnostics.len(), 1);
}

#[test]
fn a_list_does_not_lead_out_of_a_given_home() {
    let (home, other) = (Home::new(), Home::new());
    other.database("x/crush.db", &sql(ALONE, &[("a", "user", json!([]))]));
    let list = json!({"projects": [{"path": "/p", "data_dir": other.path("x")}]});
    home.write(".local/share/crush/projects.json", list.to_string());
    assert_eq!(home.sessions(), []);
}

#[test]
fn subagents_find_their_calls() {
    let (spawn, hello) = (call("agent", json!({})), part("text", json!({"text": "Hi"})));
    let session = read(
        "('a', NULL, 0), ('m9$$c', 'a', 0), ('c', 'a', 0), ('title-a', 'a', 0)",
        &[
            ("a", "assistant", spawn.clone()),
            ("a", "assistant", spawn),
            ("c", "user", hello.clone()),
        ],
    );
    let parents =
        session.chats[1..].iter().map(|it| it.parent.clone().unwrap().tool_call_id.unwrap());
    assert_eq!(
        (parents.collect::<Vec<_>>(), session.usage),
        (vec!["c".into(), "c~2".into()], None)
    );

    let orphan = read("('c', 'gone', 0.25)", &[("c", "user", hello)]);
    assert_eq!((&*orphan.id, orphan.counts.prompts, orphan.chats.len()), ("gone", 0, 2));
    assert_eq!(orphan.usage.unwrap().costs[0].amount, 0.25);
}

#[test]
fn results_get_their_status_and_edits() {
    let edits = json!({"file_path": "/f", "edits": [{"old_string": "", "new_string": "1"}, {"old_string": "2"}]});
    let failed = r#"{"edits_failed":[{"index":2}]}"#;
    let diff = r#"{"diff":"--- a\n+++ b\n@@ -0,0 +1 @@\n+1"}"#;
    for (name, input, content, metadata, is_error, expected) in [
        ("bash", json!({}), "\nExit code 1", "", false, "error \nExit code 1"),
        ("bash", json!({}), "Exit code 1\n\n\n<cwd>/</cwd>", "", false, "ok Exit code 1"),
        ("view", json!({}), "Exit code 1", "", false, "ok Exit code 1"),
        ("multiedit", edits.clone(), "Done", failed, false, "ok Done | edit create /f"),
        ("multiedit", edits, "User denied permission", "", true, "denied User denied permission"),
        ("write", json!({"file_path": "/f"}), "Done", diff, false, "ok Done | edit create /f"),
    ] {
        let answer = json!({"tool_call_id": "c", "name": "", "content": content, "metadata": metadata, "is_error": is_error});
        let rows =
            [("a", "assistant", call(name, input)), ("a", "tool", part("tool_result", answer))];
        assert_eq!(script(&read(ALONE, &rows).chats[0])[1], format!("tool: result {expected}"));
    }
}

#[test]
fn injected_unfinished_and_damaged_rows_are_told() {
    let again = "The previous session was interrupted because it got too long, the initial…";
    let session = read(
        ALONE,
        &[
            ("a", "user", part("text", json!({"text": again}))),
            ("a", "user", part("shell_command", json!({"command": "ls", "output": ""}))),
            (
                "a",
                "assistant",
                part("finish", json!({"reason": "error", "message": "No", "details": "429"})),
            ),
            (
                "a",
                "assistant",
                part("tool_call", json!({"id": "c", "name": "ls", "input": "{\"p"})),
            ),
            ("a", "assistant", part("hologram", json!({}))),
            ("a", "user", json!(7)),
        ],
    );
    let lines = ["user: context resume", "user: context shell_command", "assistant:"];
    let more = [r#"assistant: call ls "{\"p""#, "assistant: other hologram", "user:"];
    assert_eq!(script(&session.chats[0]), [lines, more].concat());
    assert_eq!(session.messages()[2].error.as_deref(), Some("No: 429"));
    assert_eq!(session.messages()[3].status, Some(MessageStatus::InProgress));
    let codes: Vec<_> = diagnostics(&session).into_iter().map(|it| it.0).collect();
    assert!(
        codes.len() == 2
            && codes[0] == DiagnosticCode::UnknownRecord
            && session.diagnostics[1].is_problem()
    );
}
