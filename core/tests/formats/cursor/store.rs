use super::{fixture, links};
use crate::common::{Home, script};
use agentscroll::{DiagnosticCode, Part, Session};
use serde_json::{Value, json};
use std::path::PathBuf;

/// The messages are the blobs `01`, `02` and so on, and the root is `f0` among the `others`.
fn store(home: &Home, mut meta: Value, messages: &[Value], others: &str) -> PathBuf {
    meta["latestRootBlobId"] = "f0".into();
    let rows: String =
        (1..).zip(messages).map(|(id, it)| format!("('{id:02}', '{it}'),")).collect();
    let sql = format!(
        "CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key, value);
        INSERT INTO meta VALUES ('0', hex('{meta}')); INSERT INTO blobs VALUES {rows} {others}"
    );
    home.database(&format!(".cursor/chats/0a/{}/store.db", meta["agentId"].as_str().unwrap()), &sql)
}

fn read(messages: &[Value], others: &str) -> Session {
    let home = Home::new();
    let meta = json!({"agentId": "a", "name": "New Agent", "lastUsedModel": "last"});
    agentscroll::read(store(&home, meta, messages, others)).unwrap()
}

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

fn call(id: &str, name: &str) -> Value {
    json!({"role": "assistant", "content": [{"type": "tool-call", "toolCallId": id, "toolName": name}]})
}

#[test]
fn the_fixture() {
    let session = fixture(4);
    let expected = [
        "system: context -",
        "user: context user_info",
        "user: Log the celadon.",
        r#"assistant: reasoning One line will do. | Adding it. | call Write {"path":"glazes.md","contents":"celadon\n"}"#,
        "tool: result ok Wrote it. | edit update /home/dev/projects/kiln/glazes.md",
        "assistant: Logged.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    let start = session.created_at.unwrap().as_millis();
    let times = session.messages().iter().filter_map(|it| Some(it.timestamp?.as_millis() - start));
    assert_eq!(times.collect::<Vec<_>>(), [1000, 2000, 3250, 4000]);
    let [Part::ToolResult(result), Part::FileEdit(edit)] = &session.messages()[4].parts[..] else {
        panic!()
    };
    assert_eq!((result.duration_ms, edit.diff.as_deref()), (Some(250), Some("+celadon")));
    assert_eq!(session.title.as_deref(), Some("Glaze log"));
    assert_eq!(session.git.unwrap().branch.as_deref(), Some("glazes"));
}

#[test]
fn archives_come_before_the_tail() {
    let summary = json!({"role": "user", "content": "So far", "providerOptions": {"cursor": {"isSummary": true}}});
    let messages =
        [said("user", "OS: linux"), said("user", "Again"), said("assistant", "Done"), summary];
    for archive in ["2, 'So far', 4, x'04'", "4, x'04'"] {
        let blobs = format!(
            "('a0', pb(1, x'01', 1, x'02', 1, x'03', {archive})),
            ('f0', pb(1, x'04', 1, x'02', 1, x'99', 1, x'03', 13, x'a0', 9, 'file:///kiln'))"
        );
        let session = read(&messages, &blobs);
        let expected = [
            "user: context -",
            "user: Again",
            "assistant: Done",
            "system: compaction So far",
            "user: Again",
            "assistant: Done",
        ];
        assert_eq!(script(&session.chats[0]), expected);
        assert_eq!([2, 5].map(|at| session.messages()[at].model.as_deref()), [None, Some("last")]);
        assert_eq!(
            [session.title.as_deref(), session.cwd.as_deref()],
            [Some("Again"), Some("/kiln")]
        );
        assert_eq!(crate::common::diagnostics(&session), [(DiagnosticCode::MissingSource, None)]);
    }
}

#[test]
fn a_command_ends_as_either_view_says() {
    for (text, output, step, expected) in [
        ("Exit code: 3", json!({}), "pb()", ("error", Some(3))),
        ("", json!({"failure": {"exitCode": 2}}), "pb()", ("error", Some(2))),
        ("", json!({"rejected": {}}), "pb()", ("denied", None)),
        ("", json!({}), "pb(1, pb(5, 'out'))", ("ok", Some(0))),
        ("", json!({}), "pb(2, pb(3, 7))", ("error", Some(7))),
        ("", json!({}), "pb(4, pb())", ("denied", None)),
    ] {
        let result = json!({"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c", "result": text}],
            "providerOptions": {"cursor": {"highLevelToolCallResult": {"output": output}}}});
        let blobs = format!(
            "('a1', pb(1, 'Run')), ('a2', pb(2, pb(1, pb(2, {step}), 57, 'c'))),
            ('e0', pb(1, pb(1, x'a1', 2, x'a2'))), ('f0', pb(1, x'01', 1, x'02', 1, x'03', 8, x'e0'))"
        );
        let session = read(&[said("user", "Run"), call("c", "Shell"), result], &blobs);
        let Part::ToolResult(result) = &session.messages()[2].parts[0] else { panic!() };
        assert_eq!((result.status.unwrap().as_str(), result.exit_code), expected);
    }
}

#[test]
fn turns_tell_what_nobody_typed() {
    let blobs = "('a1', pb(1, 'ls')), ('a2', pb(1, 'pots')), ('a3', pb(1, 'Go on', 5, 1)),
        ('e0', pb(2, pb(1, x'a1', 2, x'a2'))), ('e1', pb(1, pb(1, x'a3', 7, 'routed'))),
        ('f0', pb(1, x'01', 1, x'02', 8, x'e0', 8, x'e1'))";
    let session = read(&[said("user", "Go on"), said("assistant", "Yes")], blobs);
    let expected =
        ["user: context shell_command | context shell_output", "user: context -", "assistant: Yes"];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.messages()[2].model.as_deref(), Some("routed"));
}

#[test]
fn subagents_lie_in_the_store_or_beside_it() {
    let home = Home::new();
    // The stored subagent names itself as its own.
    let blobs = "('b0', pb(1, pb(1, x'04', 31, pb(1, 'stored', 2, x'b0')))),
        ('f0', pb(1, x'01', 1, x'02', 1, x'03', 16, pb(1, 'inline', 2, pb(1, pb(1, x'04'))),
            16, pb(1, 'apart', 2, pb()), 31, pb(1, 'stored', 2, x'b0'),
            30, pb(1, 'c1', 2, pb(2, 'inline')), 30, pb(1, 'c2', 2, pb(2, 'stored'))))";
    let messages = [call("c1", "Task"), call("c2", "Task"), call("c3", "Task"), said("user", "Go")];
    store(&home, json!({"agentId": "parent"}), &messages, blobs);
    let meta = json!({"agentId": "apart", "subagentInfo": {"parentAgentId": "parent", "toolCallId": "c3"}});
    let child = store(&home, meta, &[said("user", "Go")], "('f0', pb(1, x'01'))");
    let titles = "CREATE TABLE conversation_summaries (conversationId, title);
        INSERT INTO conversation_summaries VALUES ('parent', 'Errands')";
    home.database(".cursor/ai-tracking/ai-code-tracking.db", titles);
    let [session] = &home.sessions()[..] else { panic!() };
    let expected =
        ["subagent inline < main c1", "subagent stored < main c2", "subagent apart < main c3"];
    assert_eq!(links(session), expected);
    assert!(session.chats[1..].iter().all(|chat| script(chat) == ["user: Go"]));
    assert_eq!(session.title.as_deref(), Some("Errands"));
    assert_eq!(&agentscroll::read(child).unwrap(), session);
}

#[test]
fn a_damaged_root_is_reported() {
    let session = read(&[], "('f0', x'0a7f')");
    assert_eq!(crate::common::diagnostics(&session), [(DiagnosticCode::BadRecord, None)]);
}
