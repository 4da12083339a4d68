use super::{fixture, links};
use crate::common::{Home, counts, jsonl, script};
use agentscroll::{DiagnosticCode, Part, Session};
use serde_json::{Value, json};
use std::path::PathBuf;

const GLOBAL: &str = ".config/Cursor/User/globalStorage/state.vscdb";
const WORKSPACE: &str = ".config/Cursor/User/workspaceStorage/w1";

/// A key with a colon goes into `cursorDiskKV`. A string is stored as it is.
fn database(home: &Home, path: &str, rows: &[(&str, Value)]) -> PathBuf {
    let mut sql = "CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB);
        CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);"
        .to_owned();
    for (key, value) in rows {
        let table = if key.contains(':') { "cursorDiskKV" } else { "ItemTable" };
        let value = match value {
            Value::Null => "NULL".to_owned(),
            Value::String(text) => format!("'{text}'"),
            other => format!("CAST('{other}' AS BLOB)"),
        };
        sql += &format!("INSERT INTO {table} VALUES ('{key}', {value});");
    }
    home.database(path, &sql)
}

fn sessions(rows: &[(&str, Value)]) -> Vec<Session> {
    let home = Home::new();
    database(&home, GLOBAL, rows);
    home.sessions()
}

fn order(ids: &[&str]) -> Value {
    ids.iter().map(|id| json!({"bubbleId": id})).collect()
}

fn said(kind: u8, text: &str, second: u8) -> Value {
    json!({"type": kind, "text": text, "createdAt": format!("2026-03-01T09:00:{second:02}Z")})
}

fn task(id: &str) -> Value {
    json!({"type": 2, "toolFormerData": {"name": "task_v2", "toolCallId": id}})
}

#[test]
fn the_fixtures() {
    let session = fixture(1);
    let expected = [
        "user: Slow the bisque ramp. | attachment /home/dev/projects/kiln/ramp.toml | context gitStatusRaw",
        r#"assistant: reasoning Thick walls need time. | I will halve it. | call edit_file_v2 {"relativeWorkspacePath":"ramp.toml"} | call run_terminal_command_v2 {"command":"make check"}"#,
        r#"tool: result ok {"beforeContentId":"composer.content.01","afterContentId":"composer.content.02"} | edit update /home/dev/projects/kiln/ramp.toml"#,
        "tool: result error too slow",
        r#"assistant: call task_v2 {"prompt":"Find the limit."}"#,
        r#"tool: result ok {"agentId":"c0450a11-5e1f-4a6b-9c01-000000000002"}"#,
        "assistant: The ramp is 60 an hour.",
        "system: compaction -",
        "user (superseded): Undo that.",
        "system:",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    let Part::FileEdit(edit) = &session.messages()[2].parts[1] else { panic!() };
    assert_eq!(
        [edit.old.as_deref(), edit.new.as_deref()],
        [Some("rate = 120\n"), Some("rate = 60\n")]
    );
    let last = &session.messages()[6];
    assert_eq!((last.model.as_deref(), last.duration_ms), (Some("gpt-5"), Some(8000)));
    assert_eq!(
        links(&session),
        ["subagent c0450a11-5e1f-4a6b-9c01-000000000002 < main cursor-call-6"]
    );
    let usage = session.usage.unwrap();
    assert_eq!(
        (counts(&usage), usage.costs[0].amount),
        ([Some(1000), None, None, Some(75)], 0.125)
    );
    assert_eq!((session.title.as_deref(), session.archived), (Some("Bisque ramp"), Some(true)));
    assert_eq!(session.git.unwrap().branch.as_deref(), Some("bisque"));

    let panel = fixture(3);
    assert_eq!(
        script(&panel.chats[0]),
        ["user: How hot is cone 6?", "assistant: About 1222 degrees."]
    );
    assert_eq!(panel.cwd.as_deref(), Some("/home/dev/projects/kiln"));
    assert_eq!(panel.messages()[1].model.as_deref(), Some("gpt-4"));
}

#[test]
fn inline_bubbles_find_their_tools() {
    let tools = json!({"b": {"tool": 5, "params": "{}", "result": r#"{"contents":"clay"}"#}});
    let typed = json!({"root": {"children": [
        {"type": "paragraph", "children": [{"text": "See "}, {"type": "mention", "text": "@a"}]},
        {"type": "paragraph", "children": [{"text": "now"}]}]}});
    let bubbles = json!([
        {"type": 1, "text": "", "richText": typed.to_string(), "timingInfo": {"clientStartTime": 4341.6}},
        {"type": 2, "bubbleId": "b"},
        {"type": 2, "text": "One", "toolFormerData": {"additionalData": {"status": "error"}}},
        {"type": 2, "text": "Two", "tokenCount": {"inputTokens": 0, "outputTokens": 0}},
        {"type": 1, "text": "Go on", "isSimulatedMsg": true}]);
    for tools in [tools.to_string().into(), tools] {
        let capabilities = json!([{"type": 15, "data": {"bubbleDataMap": tools}}]);
        let composer = json!({"conversation": bubbles, "capabilities": capabilities});
        let session = sessions(&[("composerData:c", composer)]).remove(0);
        let expected = [
            "user: See @a\nnow",
            "assistant: call read_file {}",
            "tool: result unknown clay",
            "assistant: One",
            "assistant: Two",
            "user: context -",
        ];
        assert_eq!(script(&session.chats[0]), expected);
        assert_eq!((session.created_at, session.usage), (None, None));
    }
}

#[test]
fn results_have_their_status() {
    let diff = json!({"diff": {"chunks": [{"diffString": "+a"}]}});
    for (mut tool, expected) in [
        (json!({"status": "completed", "result": {"output": "no", "rejected": true}}), "denied no"),
        (json!({"status": "completed", "userDecision": "rejected"}), "denied"),
        (json!({"status": "completed", "additionalData": {"status": "rejected"}}), "denied"),
        (json!({"status": "cancelled", "result": null}), "cancelled"),
        (
            json!({"status": "error", "error": r#"{"modelVisibleErrorMessage":"gone"}"#}),
            "error gone",
        ),
        (json!({"status": "completed", "result": "plain"}), "ok plain | edit update /a"),
        (json!({"status": "completed", "result": diff}), &*format!("ok {diff} | edit update /a")),
        (json!({"status": "loading"}), ""),
    ] {
        tool["name"] = "edit_file".into();
        tool["params"] = r#"{"relativeWorkspacePath":"/a"}"#.into();
        let composer = json!({"conversation": [{"type": 2, "toolFormerData": tool}]});
        let script = script(&sessions(&[("composerData:c", composer)])[0].chats[0]);
        assert_eq!(script[1..].concat().trim_start_matches("tool: result "), expected);
    }
}

#[test]
fn the_headers_give_the_order() {
    let inline = (
        "composerData:c",
        json!({"fullConversationHeadersOnly": order(&["z", "y", "gone", "null", "cut", "inner"])}),
    );
    let chunks = [
        ("composerData:c", json!({"fullConversationHeadersOnly": []})),
        ("composerConvHeaders:c:000001", order(&["gone", "null", "cut", "inner"])),
        ("composerConvHeaders:c:000000", order(&["z", "y"])),
    ];
    let mut renamed = said(1, "Third", 5);
    renamed["bubbleId"] = "inner".into();
    let bubbles = [
        ("bubbleId:c:z", said(1, "First", 1)),
        ("bubbleId:c:y", said(2, "Yes", 1)),
        ("bubbleId:c:a", said(2, "No", 4)),
        ("bubbleId:c:b", said(1, "Second", 3)),
        ("bubbleId:c:null", Value::Null),
        ("bubbleId:c:cut", r#"{"type":"#.into()),
        ("bubbleId:c:x", renamed),
        ("bubbleId:c2:z", said(1, "Other", 1)),
    ];
    for headers in [&[inline][..], &chunks] {
        let session = sessions(&[headers, &bubbles].concat()).remove(0);
        let expected = [
            "user: First",
            "assistant: Yes",
            "user (superseded): Second",
            "assistant (superseded): No",
            "user: Third",
        ];
        assert_eq!(script(&session.chats[0]), expected);
        let found: Vec<_> = session.diagnostics.iter().map(|it| (it.code, it.count)).collect();
        assert_eq!(found, [(DiagnosticCode::BadRecord, 1), (DiagnosticCode::MissingSource, 2)]);
    }
}

#[test]
fn a_lost_row_costs_only_itself() {
    let home = Home::new();
    let rows = [
        ("composerData:deleted", Value::Null),
        ("composerData:c", "".into()),
        ("bubbleId:c:a", said(2, "Yes", 2)),
        ("bubbleId:c:b", said(1, "Hi", 1)),
    ];
    let session = agentscroll::read(database(&home, "copy.vscdb", &rows)).unwrap();
    assert_eq!(script(&session.chats[0]), ["user: Hi", "assistant: Yes"]);
}

#[test]
fn children_join_their_parent_by_any_link() {
    let child = |more: Value| {
        let mut child = more;
        child["conversation"] = json!([said(1, "Go", 1)]);
        child
    };
    let info = |parent| json!({"subagentInfo": {"parentComposerId": parent, "toolCallId": "t"}});
    for (parent, id, composer, expected) in [
        (json!({"subagentComposerIds": ["a", "gone", "p"]}), "a", json!({}), "subagent a < main -"),
        (json!({"subComposerIds": ["a"]}), "a", json!({}), "fork a < main -"),
        (json!({}), "task-t", json!({"subagentInfo": null}), "subagent task-t < main t"),
        (json!({}), "a", info("p"), "subagent a < main t"),
    ] {
        let (mut parent, home) = (parent, Home::new());
        parent["conversation"] = json!([task("t")]);
        database(
            &home,
            GLOBAL,
            &[("composerData:p", parent), (&format!("composerData:{id}"), child(composer))],
        );
        let sessions = home.sessions();
        assert_eq!(sessions.iter().map(links).collect::<Vec<_>>(), [[expected]]);
        assert_eq!(home.history().get("cursor:p").unwrap(), sessions[0]);
    }
    let orphan = sessions(&[("composerData:a", child(info("gone")))]).remove(0);
    assert_eq!((orphan.messages().len(), links(&orphan)), (0, vec!["subagent a < main -".into()]));
    let circle = sessions(&[
        ("composerData:a", child(json!({"subagentComposerIds": ["b"]}))),
        ("composerData:b", child(json!({"subagentComposerIds": ["a"]}))),
    ]);
    assert_eq!(circle.iter().map(links).collect::<Vec<_>>(), [["subagent b < main -"]]);
}

#[test]
fn each_generation_finds_its_folder() {
    let index = |entry: Value| json!({"allComposers": [entry]});
    let remote =
        json!({"uri": {"scheme": "vscode-remote", "path": "/srv/kiln", "fsPath": r"\srv\kiln"}});
    for (identifier, global, local, expected) in [
        (json!(null), json!({}), index(json!({"composerId": "c"})), Some(r"c:\kiln")),
        (
            json!(null),
            index(json!({"composerId": "c", "workspaceIdentifier": {"id": "w1"}})),
            json!({}),
            Some(r"c:\kiln"),
        ),
        (remote, json!({}), json!({}), Some("/srv/kiln")),
        (json!({"id": "../workspaceStorage/w1"}), json!({}), json!({}), None),
    ] {
        let home = Home::new();
        let composer =
            json!({"conversation": [said(1, "Hi", 1)], "workspaceIdentifier": identifier});
        database(
            &home,
            GLOBAL,
            &[("composerData:c", composer), ("composer.composerHeaders", global)],
        );
        database(&home, &format!("{WORKSPACE}/state.vscdb"), &[("composer.composerData", local)]);
        home.write(&format!("{WORKSPACE}/workspace.json"), r#"{"folder": "file:///c%3A/kiln"}"#);
        assert_eq!(home.sessions()[0].cwd.as_deref(), expected);
    }
}

#[test]
fn a_conversation_without_bubbles_is_read_from_its_blobs() {
    // The state is the bytes 0a 01 07: one message, in the blob 07.
    let session = &sessions(&[
        ("composerData:c", json!({"conversationState": "~CgEH"})),
        ("agentKv:blob:07", json!({"role": "user", "content": "<user_query>Hi</user_query>"})),
    ])[0];
    assert_eq!(script(&session.chats[0]), ["user: Hi"]);
}

#[test]
fn the_database_outranks_a_transcript_and_keeps_its_keys() {
    let home = Home::new();
    let mut bubble = said(1, "Rich", 1);
    bubble["blobEncryptionKey"] = "hidden".into();
    let rows = [
        ("composerData:c", json!({"conversation": [bubble]})),
        ("chat.ChatSessionStore.index", json!({})),
    ];
    let path = database(&home, GLOBAL, &rows);
    let line = json!({"role": "user", "message": {"content": [{"type": "text", "text": "Poor"}]}});
    home.write(".cursor/projects/kiln/agent-transcripts/c/c.jsonl", jsonl(&[line]));
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!((script(&session.chats[0]), session.sources.len()), (vec!["user: Rich".into()], 2));
    let raw = String::from_utf8(agentscroll::raw(&session.messages()[0].refs[0]).unwrap()).unwrap();
    assert!(raw.contains("Rich") && !raw.contains("hidden"));
    assert_eq!(agentscroll::read(path).unwrap().agent, "cursor");
}

#[test]
fn a_database_is_the_source_only_of_those_with_chats_in_it() {
    let home = Home::new();
    database(&home, GLOBAL, &[]);
    home.write(&format!("{WORKSPACE}/state.vscdb"), "damaged");
    let agents: Vec<_> = home.history().sources().unwrap().into_iter().map(|it| it.agent).collect();
    assert_eq!(agents, ["cursor", "cursor"]);
}

#[test]
fn copied_bubbles_count_once() {
    let mut reply = said(2, "Yes", 1);
    reply["bubbleId"] = "c0450a11-b0bb-4e00-8000-0000000000ff".into();
    reply["tokenCount"] = json!({"inputTokens": 9, "outputTokens": 1});
    let composer = |time: u64| json!({"createdAt": time, "conversation": [reply]});
    let sessions = sessions(&[("composerData:a", composer(2)), ("composerData:b", composer(1))]);
    assert_eq!(script(&sessions[0].chats[0]), ["assistant (inherited): Yes"]);
    assert_eq!((&*sessions[0].id, &sessions[0].usage), ("a", &None));
}

#[test]
fn subagents_beyond_the_parents_list_and_bubbles_without_any_order() {
    let child = json!({"subagentInfo": {"parentComposerId": "p"}});
    let parent =
        json!({"fullConversationHeadersOnly": order(&["1", "2"]), "subagentComposerIds": ["a"]});
    let found = sessions(&[
        ("composerData:p", parent),
        ("bubbleId:p:1", task("c1")),
        ("bubbleId:p:2", task("c2")),
        ("composerData:a", child.clone()),
        ("composerData:b", child),
        ("bubbleId:b:1", said(1, "Look", 1)),
    ]);
    let [session] = &found[..] else { panic!("{found:?}") };
    assert_eq!(script(&session.chats[2]), ["user: Look"]);
}
