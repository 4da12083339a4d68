//! Zed.

use crate::common::{Home, counts, diagnostics, script};
use agentscroll::{DiagnosticCode, Part, Session};
use serde_json::{Value, json};

fn read(thread: Value) -> Session {
    let session = agentscroll::read_bytes(thread.to_string()).unwrap();
    assert_eq!(session.agent, "zed");
    session
}

fn prompt() -> Value {
    json!({"User": {"id": "u", "content": [{"Text": "Hi"}]}})
}

fn thread(messages: Value) -> Value {
    json!({"version": "0.3.0", "title": "T", "messages": messages})
}

#[test]
fn older_generations() {
    let calls = json!([{"id": "c", "name": "terminal", "input": {}}]);
    let results = json!([{"tool_use_id": "c", "is_error": true, "content": "no"}]);
    let text = |text| json!([{"type": "text", "text": text}]);
    let thought =
        json!([{"type": "thinking", "text": "Hm"}, {"type": "RedactedThinking", "data": "x"}]);
    for (messages, expected) in [
        (
            json!([
                {"id": 0, "role": "user", "text": "Hi", "tool_uses": []},
                {"id": 1, "role": "assistant", "text": "So", "tool_uses": calls},
                {"id": 2, "role": "user", "text": "Results", "tool_results": results},
            ]),
            &["user: Hi", "assistant: So | call terminal {}", "tool: context - | result error no"]
                [..],
        ),
        (
            json!([
                {"id": 0, "role": "user", "segments": text("Hi"), "context": "a file"},
                {"id": 1, "role": "assistant", "segments": thought, "tool_uses": calls, "tool_results": results},
                {"id": 2, "role": "user", "segments": text("Go on"), "is_hidden": true},
            ]),
            &[
                "user: context attached | Hi",
                "assistant: reasoning Hm | call terminal {}",
                "tool: result error no",
                "user: context -",
            ],
        ),
    ] {
        let session = read(
            json!({"summary": "S", "updated_at": "2026-03-01T09:00:00Z", "messages": messages}),
        );
        assert_eq!(script(&session.chats[0]), expected);
        assert_eq!((session.title.as_deref(), session.counts.prompts), (Some("S"), 1));
        assert_eq!(session.diagnostics, []);
    }
}

#[test]
fn results_tell_their_status_and_edits() {
    let none = || json!({});
    for (name, input, said, output, expected, code) in [
        (
            "terminal",
            none(),
            "Command \"a\" failed with exit code 7.\n\n```\nx\n```",
            Value::Null,
            "error",
            Some(7),
        ),
        (
            "terminal",
            none(),
            "```\nCommand \"a\" failed with exit code 7.\n```",
            Value::Null,
            "ok",
            None,
        ),
        ("terminal", none(), "Command executed successfully.", Value::Null, "ok", Some(0)),
        (
            "terminal",
            none(),
            "Command \"a\" timed out. No output was captured.",
            Value::Null,
            "error",
            None,
        ),
        ("terminal", none(), "Tool canceled by user", Value::Null, "cancelled", None),
        (
            "edit_file",
            json!({"path": "k/a"}),
            "Permission to run tool denied by user",
            Value::Null,
            "denied",
            None,
        ),
        ("edit_file", json!({"path": "k/a"}), "", json!({"error": "x"}), "error", None),
        (
            "edit_file",
            json!({"mode": "create", "path": "k/a"}),
            "",
            json!({"original_path": "k/a"}),
            "ok create /p/k/a",
            None,
        ),
        ("delete_path", json!({"path": "k/a"}), "", Value::Null, "ok delete /p/k/a", None),
        (
            "move_path",
            json!({"source_path": "k/a", "destination_path": "k/b"}),
            "",
            Value::Null,
            "ok rename /p/k/b",
            None,
        ),
    ] {
        let result = json!({"tool_use_id": "c", "is_error": false, "content": {"Text": said}, "output": output});
        let call = json!({"ToolUse": {"id": "c", "name": name, "input": input}});
        let mut thread = thread(
            json!([prompt(), {"Agent": {"content": [call], "tool_results": {"c": result}}}]),
        );
        thread["initial_project_snapshot"] =
            json!({"worktree_snapshots": [{"worktree_path": "/p/k"}]});
        let session = read(thread);
        let [Part::ToolResult(result), edits @ ..] = &session.messages()[2].parts[..] else {
            panic!()
        };
        let mut found = result.status.unwrap().to_string();
        if let [Part::FileEdit(edit)] = edits {
            found += &format!(" {} {}", edit.op, edit.path);
        }
        assert_eq!((&*found, result.exit_code), (expected, code));
    }
}

#[test]
fn the_total_and_the_requests_are_never_added() {
    let used = |input| json!({"input_tokens": input});
    let requests = json!({"a": used(10), "b": used(20)});
    for (total, requests, expected) in [
        (used(70), requests.clone(), Some((70, false))),
        (json!({}), requests.clone(), Some((30, true))),
        (used(25), requests, Some((30, true))),
        (json!({}), json!([{}, used(10), used(10), used(20)]), Some((30, true))),
        (json!({}), json!({}), None),
    ] {
        let mut thread = thread(json!([prompt()]));
        (thread["cumulative_token_usage"], thread["request_token_usage"]) = (total, requests);
        let found = read(thread).usage.map(|usage| (counts(&usage), usage.partial));
        assert_eq!(found, expected.map(|(input, partial)| ([input, 0, 0, 0].map(Some), partial)));
    }
}

#[test]
fn unknown_variants_are_kept() {
    let content =
        json!([{"Mention": {"uri": "PastedImage"}}, {"Image": {"source": "AAAA"}}, {"Sound": 1}]);
    let native = json!({"Compaction": {"ProviderNative": {}}});
    let session =
        read(thread(json!([{"User": {"content": content}}, "Pause", {"Note": {}}, native])));
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: attachment PastedImage | attachment image/png | other Sound",
            "system: other Pause",
            "system: other Note",
            "system: compaction -"
        ]
    );
    assert_eq!(diagnostics(&session), [(DiagnosticCode::UnknownRecord, None); 3]);
}

#[test]
fn the_earlier_store_is_reported() {
    let home = Home::new();
    home.write("AppData/Local/Zed/threads/threads-db.1.mdb/data.mdb", [0; 64]);
    let found = home.history().diagnose().unwrap().scan.diagnostics;
    assert!(matches!(&found[..], [only] if only.message.contains("LMDB")), "{found:?}");
}

#[cfg(all(feature = "sqlite", feature = "zstd"))]
mod database {
    use super::*;
    use crate::common::fixture_home;

    const PATH: &str = "Library/Application Support/Zed/threads/threads.db";

    #[test]
    fn the_fixture() {
        let session = fixture_home().get("zed:2ed00000-51c3-4b7e-8a10-000000000001").unwrap();
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Slow the cooling in please. | attachment /home/dev/projects/kiln/schedule.toml | context mention",
                r#"assistant: reasoning Halve the rate. | call edit_file {"path":"kiln/schedule.toml","mode":"edit"} | call terminal {"command":"make check"}"#,
                r#"tool: result ok Edited | edit update /home/dev/projects/kiln/schedule.toml | result error Command "make check" failed with exit code 2."#,
                "user: context resume",
                r#"assistant: call spawn_agent {"label":"Check","message":"Why does it fail?"}"#,
                "tool: result ok No makefile.",
                "assistant: It cools at 75 an hour.",
                "system: compaction Cooling was slowed.",
                "system:",
            ]
        );
        assert_eq!(
            session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(),
            Some("zed_3")
        );
        assert_eq!(counts(&session.usage.unwrap()), [330, 2000, 40, 95].map(Some));
        assert_eq!(session.git.unwrap().remote.as_deref(), Some("https://example.org/kiln.git"));
        // 2026-03-19T09:00:00Z, from the snapshot, and 50 seconds later.
        let times = [session.created_at, session.updated_at].map(|time| time.unwrap().as_millis());
        assert_eq!(times, [1_773_910_800_000, 1_773_910_850_000]);
    }

    #[test]
    fn a_bad_thread_costs_only_itself() {
        let (home, body) = (Home::new(), thread(json!([prompt()])));
        home.database(PATH, &format!("CREATE TABLE threads (id, summary, data_type, data);
            INSERT INTO threads VALUES ('a', '', 'zstd', x'28b52ffd0102'), ('b', '', 'lz4', '{body}'),
                ('c', '', 'json', ''), ('d', '', 'zstd', zstd('{body}'))"));
        let keys: Vec<_> = home.sessions().into_iter().map(|session| session.key).collect();
        assert_eq!(keys, ["zed:d"]);
        assert_eq!(home.history().diagnose().unwrap().scan.diagnostics.len(), 3);
    }

    #[test]
    fn parents_and_folders() {
        let (home, body) = (Home::new(), thread(json!([prompt()])));
        let row = |(id, parent)| {
            format!("('{id}', '', 'json', '{body}', {parent}, '/a\n/b\n/c', '2,0,1')")
        };
        let rows = [("c", "'b'"), ("a", "NULL"), ("b", "'a'"), ("o", "'gone'"), ("x", "'x'")]
            .map(row)
            .join(",");
        home.database(
            PATH,
            &format!(
                "CREATE TABLE threads
            (id, summary, data_type, data, parent_id, folder_paths, folder_paths_order);
            INSERT INTO threads VALUES {rows}"
            ),
        );
        let sessions = home.sessions();
        let links = |session: &Session| {
            let link = |chat: &agentscroll::Chat| {
                format!(" {}>{}", chat.parent.as_ref().unwrap().chat_id, chat.id)
            };
            session.counts.prompts.to_string()
                + &session.chats[1..].iter().map(link).collect::<String>()
        };
        assert_eq!(
            sessions.iter().map(links).collect::<Vec<_>>(),
            ["1 main>b b>c", "0 main>o", "0 main>x"]
        );
        assert_eq!(sessions[0].folders, ["/b", "/c", "/a"]);
        assert_eq!(sessions[0].cwd.as_deref(), Some("/b"));
    }

    #[test]
    fn parents_come_from_the_index_where_it_is() {
        let (home, body) = (Home::new(), thread(json!([prompt()])));
        home.database(PATH, &format!("CREATE TABLE threads (id PRIMARY KEY, summary, data_type, data, parent_id);
            CREATE INDEX threads_list_metadata ON threads (id, parent_id, summary);
            INSERT INTO threads VALUES ('a', '', 'json', '{body}', 'b'), ('b', '', 'json', '{body}', NULL)"));
        let found: Vec<_> = home.sessions().into_iter().map(|it| (it.id, it.chats.len())).collect();
        assert_eq!(found, [("b".to_owned(), 2)]);
    }
}
