//! The task folders of Cline and its forks.

use crate::common::{Home, counts, diagnostics, fixture_home, script};
use agentscroll::{Detail, DiagnosticCode, MessageStatus, Part, Session};
use serde_json::{Value, json};

const CLINE: &str = ".config/Code/User/globalStorage/saoudrizwan.claude-dev";
const ROO: &str = ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline";
const API: &str = "api_conversation_history.json";
const PANEL: &str = "ui_messages.json";
/// April 2025 and March 2026.
const EARLY: i64 = 1_744_000_000_000;
const LATE: i64 = 1_772_000_000_000;

fn api(role: &str, texts: &[&str]) -> Value {
    let blocks: Vec<_> = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
    json!({"role": role, "content": blocks})
}

fn at(ms: i64, mut record: Value) -> Value {
    record["ts"] = json!(EARLY + ms);
    record
}

fn row(ms: i64, say: &str, text: impl ToString) -> Value {
    at(ms, json!({"type": "say", "say": say, "text": text.to_string()}))
}

fn request(ms: i64, output: u64) -> Value {
    row(ms, "api_req_started", json!({"tokensIn": 1, "tokensOut": output}))
}

fn write(home: &Home, base: &str, id: &str, files: &[(&str, Value)]) {
    for (name, content) in files {
        home.write(&format!("{base}/tasks/{id}/{name}"), content.to_string());
    }
}

fn task(base: &str, files: &[(&str, Value)]) -> Session {
    let home = Home::new();
    write(&home, base, "1", files);
    home.sessions().remove(0)
}

fn outputs(session: &Session) -> Vec<Option<u64>> {
    session.messages().iter().map(|it| it.usage.first()?.tokens.output).collect()
}

fn parts(session: &Session) -> impl Iterator<Item = &Part> {
    session.messages().iter().flat_map(|message| &message.parts)
}

#[test]
fn clines_fixture() {
    let session = fixture_home().get("cline:1772704800000").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Slow the ramp in @/bisque.toml | context - | attachment image/png | context environment_details",
            r#"assistant: reasoning Thick walls need time. | Lowering it. | call replace_in_file {"path":"bisque.toml","diff":"------- SEARCH\nramp = 150\n=======\nramp = 80\n+++++++ REPLACE\n"}"#,
            "tool: result ok The content was successfully saved to bisque.toml. | edit update /home/dev/projects/kiln/bisque.toml | context environment_details",
            r#"assistant: call execute_command {"command":"kiln check"}"#,
            "tool: result denied The user denied this operation. | context - | context environment_details",
            "user: Not while it is firing.",
            r#"assistant: call attempt_completion {"result":"The ramp is 80 degrees an hour."} | The ramp is 80 degrees an hour."#,
        ]
    );
    let usage = session.usage.as_ref().unwrap();
    assert_eq!((counts(usage), usage.costs[0].amount), ([22, 1860, 990, 75].map(Some), 0.5));
    assert_eq!(session.agent_version.as_deref(), Some("3.68.0"));
    assert_eq!(session.messages()[1].duration_ms, Some(3000));
}

#[test]
fn roos_fixture() {
    let session = fixture_home().get("roo:7c1e52a0-9b3d-4e61-8f27-5a0c3d9e1b44").unwrap();
    let reply = r#"assistant: call attempt_completion {"result":"Tenmoku is in the book."} | Tenmoku is in the book."#;
    assert_eq!(
        script(&session.chats[0])[3..],
        ["system: compaction The recipe is written.", reply, "system:"]
    );
    let child = &session.chats[1];
    assert_eq!(child.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("call_roo_1"));
    assert!(matches!(&child.messages[2].parts[2], Part::ToolResult(it) if it.exit_code == Some(1)));
    let usage = session.usage.as_ref().unwrap();
    assert_eq!((counts(usage), usage.costs[0].amount), ([1500, 2300, 0, 98].map(Some), 0.625));
    assert_eq!(
        (session.counts.prompts, session.messages()[1].model.as_deref()),
        (1, Some("gpt-5.2"))
    );
}

#[test]
fn tagged_calls_are_not_xml() {
    for (text, expected) in [
        ("Use <read_file> for it.", "Use <read_file> for it."),
        (
            "<write_to_file><path>a</path><content>\n if a<b </content> &\n</content></write_to_file> Done",
            r#"call write_to_file {"path":"a","content":" if a<b </content> &\n"} | Done"#,
        ),
        (
            "<thinking>Hm<read_file>\n<path>a.p\n\n[Response interrupted by user]",
            r#"reasoning Hm | call read_file {"path":"a.p"} | context interruption"#,
        ),
    ] {
        let session = task(
            CLINE,
            &[(API, json!([api("user", &["<task>Go</task>"]), api("assistant", &[text])]))],
        );
        assert_eq!(script(&session.chats[0])[1], format!("assistant: {expected}"));
        let cancelled = session.messages()[1].status == Some(MessageStatus::Cancelled);
        assert_eq!(cancelled, text.ends_with("user]"));
    }
}

#[test]
fn results_in_every_form() {
    let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "0", "name": "read_file", "input": {}}]});
    let heading = "[read_file for 'a'] Result:";
    let failed = format!("{heading}\nThe tool execution failed");
    for (blocks, expected) in [
        (&[heading, "<task>x</task>"][..], &["tool: result ok <task>x</task>"][..]),
        (&[&failed, "[read_file] Result:\nx"], &["tool: result ok The tool execution failed\nx"]),
        (&[&failed], &["tool: result error The tool execution failed"]),
        (
            &[heading, "<answer>\nYes\n</answer>"],
            &["tool: result ok <answer>\nYes\n</answer>", "user: Yes"],
        ),
        (&["[list_files for '.'] Result:\nx"], &["tool: context tool_result"]),
        (&["[ERROR] You did not use a tool"], &["user: context error"]),
    ] {
        let session = task(
            CLINE,
            &[(API, json!([api("user", &["<task>Go</task>"]), call, api("user", blocks)]))],
        );
        assert_eq!(script(&session.chats[0])[2..], *expected);
    }
}

#[test]
fn each_block_of_a_diff_is_an_edit() {
    let block = |old, new| {
        format!("<<<<<<< SEARCH\n:start_line:1\n-------\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n")
    };
    let diff = block("a", "b") + &block("c", "d");
    let call = format!(
        "<apply_diff><args><file><path>/f</path><diff><content>\n{diff}</content></diff></file></args></apply_diff>"
    );
    let records = [
        api("user", &["<task>Go</task>"]),
        api("assistant", &[&call]),
        api("user", &["[apply_diff] Result:\nDone"]),
    ];
    let session = task(ROO, &[(API, json!(records))]);
    let edits = parts(&session).filter_map(|part| match part {
        Part::FileEdit(it) => Some((&*it.path, it.old.as_deref()?, it.new.as_deref()?)),
        _ => None,
    });
    assert_eq!(edits.collect::<Vec<_>>(), [("/f", "a\n", "b\n"), ("/f", "c\n", "d\n")]);
}

#[test]
fn the_panel_stands_in_for_what_is_lost() {
    let mut draft = row(2, "text", "Lis");
    draft["partial"] = json!(true);
    let panel = json!([
        row(0, "text", "Go"),
        request(1, 10),
        draft,
        row(2, "text", "Listing."),
        row(3, "command", "ls"),
        row(4, "command_output", "a\n"),
        row(4, "command_output", "b"),
        row(5, "user_feedback", "More"),
        request(6, 20),
        row(7, "reasoning", "Hm."),
        row(8, "completion_result", "Done.HAS_CHANGES"),
    ]);
    let truncated =
        json!([at(1, api("user", &["<task>\nGo\n</task>"])), at(9, api("assistant", &["Done."]))]);
    for (model_file, warnings) in
        [(truncated, 0), (json!([]), 0), (json!({"version": 2, "messages": []}), 1)]
    {
        let session = task(ROO, &[(API, model_file), (PANEL, panel.clone())]);
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Go",
                r#"assistant: Listing. | call execute_command {"command":"ls"}"#,
                "tool: result unknown a\nb",
                "user: More",
                "assistant: reasoning Hm. | Done.",
            ]
        );
        assert_eq!(outputs(&session), [None, Some(10), None, None, Some(20)]);
        assert_eq!(session.diagnostics.len(), warnings);
    }
}

#[test]
fn the_oldest_files_pair_in_order_only_if_their_counts_agree() {
    let records = json!([api("user", &["<task>Go</task>"]), api("assistant", &["Done."])]);
    let mut rows = vec![
        row(0, "text", "Go"),
        row(1, "api_req_started", "{}"),
        row(2, "api_req_finished", r#"{"tokensOut":7}"#),
        row(3, "text", "Done."),
    ];
    let read = |rows: &[Value]| {
        task(CLINE, &[(API, records.clone()), ("claude_messages.json", json!(rows))])
    };
    assert_eq!(outputs(&read(&rows)), [None, Some(7)]);
    rows.extend([request(4, 8), row(5, "novelty", "")]);
    let session = read(&rows);
    assert_eq!(script(&session.chats[0]), ["user: Go", "assistant: Done.", "system:", "system:"]);
    assert_eq!(outputs(&session), [None, None, Some(7), Some(8)]);
    assert_eq!(diagnostics(&session), [(DiagnosticCode::UnknownRecord, None)]);
}

#[test]
fn whether_input_includes_the_cache() {
    for (base, time, protocol, provider, second, input) in [
        (CLINE, LATE, "", "anthropic", 100, 200),
        (CLINE, LATE, "", "openai", 100, 80),
        (ROO, EARLY, "anthropic", "", 100, 200),
        (ROO, EARLY, "openai", "", 100, 80),
        (ROO, LATE, "anthropic", "", 100, 80),
        (ROO, LATE, "openai", "", 4, 104),
    ] {
        let request = |input: u64| {
            let text = json!({"tokensIn": input, "cacheReads": 50, "cacheWrites": 10, "apiProtocol": protocol});
            let mut row = row(time - EARLY, "api_req_started", text);
            row["modelInfo"] = json!({"providerId": provider});
            row
        };
        let session =
            task(base, &[(PANEL, json!([row(0, "text", "Go"), request(100), request(second)]))]);
        assert_eq!(session.usage.unwrap().input, Some(input), "{protocol} {provider}");
    }
}

#[test]
fn undone_requests_and_subagents_count_and_missing_counts_do_not() {
    let panel = json!([
        row(0, "task", "Go"),
        row(1, "api_req_started", r#"{"tokensIn":0,"tokensOut":0,"usageMissing":true}"#),
        row(2, "deleted_api_reqs", r#"{"tokensOut":5}"#),
        row(3, "subagent_usage", r#"{"tokensOut":6}"#),
    ]);
    let session = task(CLINE, &[(PANEL, panel)]);
    assert_eq!(script(&session.chats[0]), ["user: Go", "system (superseded):", "system:"]);
    assert_eq!(counts(&session.usage.unwrap()), [None, None, None, Some(11)]);
}

#[test]
fn subtasks_find_their_parents() {
    let home = Home::new();
    let delegates = row(2, "tool", json!({"tool": "newTask", "content": "Count"}));
    write(&home, ROO, "old", &[(PANEL, json!([row(0, "text", "Go"), request(1, 1), delegates]))]);
    for (id, start, parent) in [
        ("earlier", 1, None),
        ("child", 3, None),
        ("orphan", 4, Some("gone")),
        ("a", 5, Some("b")),
        ("b", 6, Some("a")),
    ] {
        write(&home, ROO, id, &[(PANEL, json!([row(start, "text", "Count")]))]);
        if let Some(parent) = parent {
            write(
                &home,
                ROO,
                id,
                &[("history_item.json", json!({"id": id, "parentTaskId": parent}))],
            );
        }
    }
    let sessions = home.sessions();
    let chats =
        |it: &Session| it.chats.iter().map(|chat| format!(" {}", chat.id)).collect::<String>();
    let found: Vec<_> = sessions.iter().map(|it| it.id.clone() + &chats(it)).collect();
    assert_eq!(found, ["old main child", "earlier main", "gone main orphan", "a main b"]);
    assert!(sessions[0].chats[1].parent.as_ref().unwrap().tool_call_id.is_some());
    let alone = agentscroll::read(home.path(&format!("{ROO}/tasks/old/{PANEL}"))).unwrap();
    assert_eq!(alone.chats.len(), 2);
}

#[test]
fn a_summary_links_a_subtask_to_any_call_that_delegates() {
    for name in ["new_task", "newTask", "delegate_task"] {
        let home = Home::new();
        let call = json!({"type": "tool_use", "id": "c", "name": name, "input": {"task": "Count"}});
        let reply = json!({"role": "assistant", "content": [call]});
        write(&home, ROO, "a", &[(API, json!([api("user", &["<task>Go</task>"]), reply]))]);
        let item = ("history_item.json", json!({"id": "b", "parentTaskId": "a"}));
        write(&home, ROO, "b", &[(PANEL, json!([row(3, "text", "Count")])), item]);
        let history = home.history().detail(Detail::Summary);
        let session = history.sessions().next().unwrap().unwrap();
        let parent = session.chats[1].parent.as_ref().unwrap();
        assert_eq!(parent.tool_call_id.as_deref(), Some("c"), "{name}");
    }
}

#[test]
fn both_files_of_a_copied_folder_have_one_writer() {
    let home = Home::new();
    let panel = json!([row(0, "text", "Go"), row(1, "checkpoint_saved", "")]);
    write(&home, "copy", "1", &[(API, json!([api("user", &["<task>Go</task>"])])), (PANEL, panel)]);
    for name in [API, PANEL] {
        assert_eq!(
            agentscroll::read(home.path(&format!("copy/tasks/1/{name}"))).unwrap().key,
            "roo:1"
        );
    }
}

#[cfg(feature = "sqlite")]
#[test]
fn the_editors_database_is_the_oldest_index() {
    let home = Home::new();
    write(&home, ROO, "1", &[(API, json!([api("user", &["<task>Go</task>"])]))]);
    let state = json!({"taskHistory": [{"id": "1", "workspace": "/kiln", "tokensOut": 9}]});
    let sql = format!(
        "CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES ('RooVeterinaryInc.roo-cline', '{state}')"
    );
    home.database(".config/Code/User/globalStorage/state.vscdb", &sql);
    let session = home.sessions().remove(0);
    assert_eq!((session.cwd.as_deref(), outputs(&session)), (Some("/kiln"), vec![None, Some(9)]));
}
