#![cfg(feature = "sqlite")]

use crate::common::{Home, counts, diagnostics, fixture, fixture_home, jsonl, script};
use agentscroll::{Detail, DiagnosticCode, Part, Session};
use serde_json::json;

/// Rows of `(id, parent, source, model_config, end_reason, started_at, ended_at)`, and of
/// `(session, role, content, active, compacted)`. The message with id `n` is written at second `n`.
fn store(sessions: &str, messages: &str) -> Home {
    let home = Home::new();
    let sql = format!(
        "CREATE TABLE sessions (id, parent_session_id, source, model_config, end_reason, started_at,
            ended_at, session_key, input_tokens, model);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, active, compacted,
            tool_calls, tool_name, timestamp, token_count, message_uid);
        INSERT INTO sessions (id, parent_session_id, source, model_config, end_reason, started_at,
            ended_at) VALUES {sessions};
        INSERT INTO messages (session_id, role, content, active, compacted) VALUES {messages};
        UPDATE messages SET timestamp = id + 1770000000;
        UPDATE sessions SET started_at = started_at + 1770000000, ended_at = ended_at + 1770000000"
    );
    home.database(".hermes/state.db", &sql);
    home
}

const ALONE: &str = "('a', NULL, 'cli', NULL, NULL, 0, NULL)";

/// One session from words: `u` or `a` for the role, the text, and `-` if compacted or `!` if undone.
/// The text `S…` is a summary.
fn spoken(words: &str) -> Home {
    let row = |word: &str| {
        let role = if word.starts_with('u') { "user" } else { "assistant" };
        let text = word[1..].trim_end_matches(['-', '!']).replace('S', "[CONTEXT SUMMARY]: S");
        let (active, compacted) = (!word.ends_with(['-', '!']), word.ends_with('-'));
        format!("('a', '{role}', '{text}', {active}, {compacted})")
    };
    store(ALONE, &words.split(' ').map(row).collect::<Vec<_>>().join(","))
}

fn heard(session: &Session) -> String {
    let word = |line: &String| {
        let undone = if line.contains("superseded") { "!" } else { "" };
        format!("{}{undone}", line.rsplit(' ').next().unwrap())
    };
    script(&session.chats[0]).iter().map(word).collect::<Vec<_>>().join(" ")
}

fn logged(records: &[serde_json::Value]) -> Vec<String> {
    let log = jsonl(&[&[json!({"role": "session_meta"})], records].concat());
    script(&agentscroll::read_bytes(log).unwrap().chats[0])
}

#[test]
fn the_database_reads_as_worked_out() {
    let session = fixture_home().get("hermes:20260310_090000_4be1a7").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Why did this glaze blister? | attachment image/png",
            r#"assistant: reasoning The soak may be short. | I will read the log. | call terminal {"command":"cat firing.log"}"#,
            "tool: result error no such file",
            "user (superseded): Skip the soak.",
            "user: Soak for longer.",
            r#"assistant: call patch {"path":"schedule.toml","old_string":"soak = 5","new_string":"soak = 20"}"#,
            r#"tool: result ok {"success":true} | edit update /home/dev/projects/kiln/schedule.toml"#,
            "assistant: The soak is 20 minutes.",
            "system: compaction The soak was lengthened.",
            "user: Have the cones checked.",
            r#"assistant: call delegate_task {"goal":"Check the cones"}"#,
            r#"tool: result ok {"status":"dispatched"}"#,
            "user: context delegation",
            "system:",
            "system:",
        ]
    );
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("call_h3"));
    let usage = session.usage.as_ref().unwrap();
    assert_eq!(counts(usage), [900 + 50 + 200, 4000, 300, 120 + 5 + 30].map(Some));
    assert_eq!((usage.reasoning, usage.costs[0].amount), (Some(20), 0.375));
    let Part::Attachment(image) = &session.messages()[0].parts[1] else { panic!() };
    assert_eq!(
        agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap(),
        b"\x89PNG"
    );
}

#[test]
fn transcripts_and_snapshots_are_read() {
    let read = |path: &str| agentscroll::read(fixture("home/.hermes").join(path)).unwrap();
    let log = read("sessions/20260302_180000_91d0e5f2.jsonl");
    assert_eq!((&*log.id, log.client.as_deref()), ("20260302_180000_91d0e5f2", Some("telegram")));
    assert_eq!(log.messages()[3].model.as_deref(), Some("gpt-5.2"));
    let snapshot = read("profiles/studio/sessions/session_20260303_100000_7a52cc.json");
    assert_eq!(script(&snapshot.chats[0]), ["user: Name a blue oxide.", "assistant: Cobalt."]);
    assert_eq!(snapshot.updated_at.unwrap().to_string(), "2026-03-03T10:00:09.000Z");
}

#[test]
fn copies_are_dropped_and_repeats_are_kept() {
    for (rows, expected) in [
        ("ugo aok ugo aok", "go ok go ok"),
        ("u1- a2- u3- a4- u5- a6- u1 a2 uS a6 u5 a6", "1 2 3 4 5 6 S 5 6"),
        ("u1- a2- u3- a4- u1- aS1- u3- a4- u5- a6- u1 aS2 u5 a6 u7", "1 2 3 4 S1 5 6 S2 7"),
        // The originals of what is kept may be flagged like undone rows.
        ("u1- a2- u3! a4! aS u3 a4", "1 2 3 4 S"),
        ("u1- a2- u3- a4- aS u3! a4! u5", "1 2 3! 4! S 5"),
        ("u1- a2- u3! u3- aS u3", "1 2 3! 3 S"),
        ("u1- a2- u3- a4- aS u3 a5", "1 2 3 4 S 3 5"),
        ("u1- a2- u1 a2 u3", "1 2 3"),
    ] {
        assert_eq!(heard(&spoken(rows).sessions()[0]), expected, "{rows}");
    }
    for (uids, expected) in [("id % 2", "1 2 S 3"), ("id", "1 2 S 2 3")] {
        let home = spoken("u1- a2- uS a2 u3");
        let sql = format!("UPDATE messages SET message_uid = 'm' || ({uids}) WHERE id IN (2, 4)");
        home.database(".hermes/state.db", &sql);
        assert_eq!(heard(&home.sessions()[0]), expected);
    }
}

#[test]
fn a_summary_is_split_from_the_message_that_holds_it() {
    let summary = "[CONTEXT COMPACTION] Read it so:\nS\n\n--- END OF CONTEXT SUMMARY ---";
    for text in [
        format!("[PRIOR CONTEXT]\n3\n\n[END OF PRIOR CONTEXT]\n\n{summary}"),
        format!("{summary}\n\n3"),
    ] {
        let rows = format!("('a','user','1',0,1), ('a','user','3',0,1), ('a','user','{text}',1,0)");
        assert_eq!(heard(&store(ALONE, &rows).sessions()[0]), "1 3 S");
        let alone = logged(&[json!({"role": "user", "content": text})]);
        assert_eq!(alone, ["system: compaction S", "user: 3"]);
    }
}

#[test]
fn a_parent_has_four_meanings() {
    let rows = "('a','user','1',1,0), ('a','assistant','2',1,0), ('b','user','3',1,0)";
    // The number of chats of each session, and whether the last is a fork.
    for (reason, source, config, end, chats, is_fork) in [
        ("compression", "cli", r#"{"_delegate_from":"a"}"#, 9, &[2][..], false),
        ("compression", "cli", r#"{"_delegate_from":"z"}"#, 9, &[1], false),
        ("compression", "tool", "", 9, &[2], false),
        ("compression", "cli", "", 1, &[2], false),
        ("cli_close", "cli", r#"{"_branched_from":"a"}"#, 9, &[1, 1], true),
        ("branched", "cli", "", 9, &[1, 1], true),
        ("cli_close", "cli", r#"{"_reset_from":"a"}"#, 9, &[1, 1], false),
        ("idle", "telegram", "", 9, &[1, 1], false),
        ("cli_close", "cli", "", 9, &[2], false),
    ] {
        let parent = format!("('a', NULL, 'cli', NULL, '{reason}', 0, 2)");
        let home =
            store(&format!("{parent}, ('b', 'a', '{source}', '{config}', NULL, 2.5, {end})"), rows);
        home.database(".hermes/state.db", "UPDATE sessions SET session_key = 'k'");
        let sessions = home.sessions();
        let found: Vec<_> = sessions.iter().map(|it| it.chats.len()).collect();
        let forks = sessions.last().unwrap().forked_from.is_some();
        assert_eq!((&found[..], forks), (chats, is_fork), "{reason} {source} {config}");
    }
}

#[test]
fn a_branch_of_a_continuation_inherits_its_copies() {
    let home = store(
        "('a', NULL, 'cli', NULL, 'compression', 0, 2), ('b', 'a', 'cli', NULL, 'branched', 2.5, 5),
         ('c', 'b', 'cli', NULL, NULL, 5.5, NULL)",
        "('a','user','1',1,0), ('a','assistant','2',1,0),
         ('b','user','[CONTEXT SUMMARY]: S',1,0), ('b','assistant','2',1,0), ('b','user','3',1,0),
         ('c','user','[CONTEXT SUMMARY]: S',1,0), ('c','assistant','2',1,0), ('c','user','3',1,0),
         ('c','user','4',1,0), ('b','user','4',1,0)",
    );
    let stale = r#"{"session_id": "b", "messages": [{"role": "user", "content": "3"}]}"#;
    home.write(".hermes/sessions/session_b.json", stale);
    home.write(".hermes/sessions/session_a.json", stale.replace("\"b\"", "\"a\""));
    home.write(".hermes/sessions/sessions.json", "{}");
    let [whole, branch] = &home.sessions()[..] else { panic!() };
    assert_eq!(heard(whole), "1 2 S 3 4");
    assert_eq!(branch.forked_from.as_ref().unwrap().key.as_deref(), Some("hermes:a"));
    let flags: Vec<_> = branch.messages().iter().map(|it| it.inherited).collect();
    assert_eq!(flags, [true, true, true, false]);
}

#[test]
fn odd_rows_cost_nothing_else() {
    let home = store(
        "('a', 'b', 'cli', NULL, NULL, 0, NULL), ('b', 'a', 'cli', NULL, NULL, 0, NULL)",
        "('a','user','1',NULL,NULL), ('a','assistant','2',1,0), ('a','oracle','3',1,0), ('z','user','4',1,0)",
    );
    let damage = "UPDATE messages SET timestamp = 1e300, tool_calls = '[{' WHERE id = 2";
    home.database(".hermes/state.db", damage);
    let [stray, circle] = &home.sessions()[..] else { panic!() };
    assert_eq!((heard(circle), heard(stray)), ("1 2".into(), "4".into()));
    assert_eq!(circle.messages()[1].timestamp, None);
    let codes =
        [DiagnosticCode::BadRecord, DiagnosticCode::BadField, DiagnosticCode::UnknownRecord];
    assert_eq!(diagnostics(circle), codes.map(|code| (code, None)));
}

#[test]
fn a_call_on_a_tools_row_is_there_at_the_level_of_text() {
    let home = store(ALONE, "('a','user','1',1,0), ('a','tool','2',1,0)");
    let call = json!([{"id": "c", "function": {"name": "terminal", "arguments": "{}"}}]);
    let change = format!("UPDATE messages SET tool_calls = '{call}' WHERE id = 2");
    home.database(".hermes/state.db", &change);
    let session = home.history().detail(Detail::Text).get("hermes:a").unwrap();
    assert_eq!(script(&session.chats[0]), ["user: 1", "tool: call terminal {}"]);
}

#[test]
fn a_total_adds_what_the_models_do_not_explain() {
    let home = spoken("u1 a2");
    let sql = "UPDATE sessions SET input_tokens = 100, model = 'x';
        CREATE TABLE session_model_usage (session_id, model, task, input_tokens);
        INSERT INTO session_model_usage VALUES ('a','x','',30), ('a','y','',50), ('a','z','vision',7)";
    home.database(".hermes/state.db", sql);
    let session = &home.sessions()[0];
    let paid =
        session.messages().iter().flat_map(|it| &it.usage).map(|it| it.tokens.input.unwrap());
    assert_eq!(paid.collect::<Vec<_>>(), [30, 50, 7, 20]);
    assert_eq!(session.messages()[1].model, None);
}

#[test]
fn prompts_lose_their_wrappers() {
    let skill = "[IMPORTANT: The user has invoked the \"glaze\" skill, so.]\nSteps";
    let words = "The user has provided the following instruction alongside the skill invocation: ";
    for (text, expected) in [
        (skill, "/glaze | context skill"),
        (
            &format!("{skill}\n{words}in blue\n\n[Runtime note: x]"),
            "/glaze in blue | context skill",
        ),
        ("[Note: model was just switched from a to b.]\n\nHi", "context note | Hi"),
        ("See @file:a\n\n--- Attached Context ---\n\nx", "See @file:a | context references"),
        ("[System: Continue now.]", "context system"),
        ("[Note: mine]", "[Note: mine]"),
    ] {
        assert_eq!(
            logged(&[json!({"role": "user", "content": text})]),
            [format!("user: {expected}")]
        );
    }
}

#[test]
fn a_status_comes_from_the_answer() {
    for (content, expected) in [
        ("{\"output\":\"x\",\"exit_code\":2}\n\nhint", "error x\n\nhint"),
        (r#"{"output":"","exit_code":-1,"error":"no","status":"blocked"}"#, "denied no"),
        (r#"{"success":false}"#, r#"error {"success":false}"#),
        ("[Tool execution cancelled]", "cancelled [Tool execution cancelled]"),
        ("prose", "unknown prose"),
    ] {
        let lines = logged(&[json!({"role": "tool", "tool_call_id": "c", "content": content})]);
        assert_eq!(lines, [format!("tool: result {expected}")]);
    }
}

#[test]
fn calls_without_ids_are_answered_in_order() {
    let call = |path| json!({"name": "write_file", "arguments": {"path": path}});
    let lines = logged(&[
        json!({"role": "assistant", "tool_calls": [call("/a"), call("/b")]}),
        json!({"role": "tool", "content": "{\"error\":\"full\"}"}),
        json!({"role": "tool", "content": "{}"}),
    ]);
    assert_eq!(
        lines[1..],
        ["tool: result error {\"error\":\"full\"}", "tool: result ok {} | edit update /b"]
    );
}

#[test]
fn flags_decide_where_the_text_does_not() {
    for (rows, sql, expected) in [
        (
            "u1- a2- uS u3",
            "ALTER TABLE messages ADD _compressed_summary;
            UPDATE messages SET _compressed_summary = 1, content = 'S' WHERE id = 3",
            ("1 2 S 3", 2),
        ),
        ("u1 a2 u1!", "UPDATE messages SET message_uid = content", ("1 2", 1)),
        ("u1 a2", "ALTER TABLE messages DROP token_count", ("1 2", 1)),
    ] {
        let home = spoken(rows);
        let session = agentscroll::read(home.database(".hermes/state.db", sql)).unwrap();
        assert_eq!((&*heard(&session), session.counts.prompts), expected);
    }
    let failed = json!({"role": "tool", "tool_call_id": "c", "content": "Error: cold"});
    assert_eq!(logged(&[failed]), ["tool: result error Error: cold"]);
}
