use crate::common::{Home, counts, diagnostics, fixture, fixture_home, jsonl, read_lines, script};
use agentscroll::{DiagnosticCode, Part, Session};
use serde_json::{Value, json};

const ROOT: &str = ".gemini/antigravity-cli";
const A: &str = "a9e1c0de-71a5-4c11-8d00-00000000000a";
const B: &str = "a9e1c0de-71a5-4c11-8d00-00000000000b";
const C: &str = "a9e1c0de-71a5-4c11-8d00-00000000000c";

fn line(index: u32, kind: &str, second: u32, content: &str) -> Value {
    let time = format!("2026-03-01T09:00:{second:02}Z");
    json!({"step_index": index, "source": "MODEL", "type": kind, "status": "DONE", "created_at": time, "content": content})
}

fn calling(index: u32, calls: Value) -> Value {
    let mut reply = line(index, "PLANNER_RESPONSE", index, "");
    reply["tool_calls"] = calls;
    reply
}

fn log(id: &str, name: &str) -> String {
    format!("{ROOT}/brain/{id}/.system_generated/logs/{name}.jsonl")
}

#[test]
fn a_transcript_is_sorted_and_its_arguments_decoded() {
    let session = fixture_home().get(&format!("antigravity:{C}")).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Log the firing. | context -",
            r#"assistant: reasoning A new file. | call write_to_file {"TargetFile":"/home/dev/projects/kiln/log.md","CodeContent":"fired","Overwrite":false} | call run_command {"CommandLine":"false"}"#,
            "tool: result ok Created file log.md | edit create /home/dev/projects/kiln/log.md",
            "tool: result error The command failed with exit code: 1",
            "system: context checkpoint",
            "assistant: Logged.",
        ]
    );
    assert_eq!(session.title.as_deref(), Some("Firing log"));
    assert_eq!(session.cwd.as_deref(), Some("/home/dev/projects/kiln"));
    assert_eq!(session.messages()[5].model.as_deref(), Some("Gemini 3.5 Flash (Low)"));
    let Part::ToolResult(result) = &session.messages()[3].parts[0] else { panic!() };
    assert_eq!((result.exit_code, result.duration_ms), (Some(1), Some(2000)));
    let path = fixture(&format!("home/{}", log(C, "transcript")));
    let bytes = agentscroll::read_bytes(std::fs::read(path).unwrap()).unwrap();
    assert_eq!(script(&bytes.chats[0]), script(&session.chats[0]));
}

#[test]
fn a_result_finds_its_call_past_one_that_has_none() {
    let chunks = json!([{"TargetContent": "a", "ReplacementContent": "b"}, {"TargetContent": "c"}]);
    let edit = json!({"name": "multi_replace_file_content", "args": {"TargetFile": "/f", "ReplacementChunks": chunks}});
    let session = read_lines(&[
        calling(0, json!([{"name": "run_command"}, edit])),
        line(2, "CODE_ACTION", 2, "[diff_block_start]\n-a\n[diff_block_end]"),
        calling(3, json!([{"name": "view_file"}])),
        line(4, "ERROR_MESSAGE", 4, "bad call"),
        line(5, "ERROR_MESSAGE", 5, "no quota"),
        line(6, "TELEPORT", 6, "gone"),
    ]);
    let [_, edited, _, refused, failed, _] = session.messages() else { panic!() };
    let [_, Part::FileEdit(first), Part::FileEdit(second)] = &edited.parts[..] else { panic!() };
    assert_eq!((first.call_id.as_deref(), first.diff.as_deref()), (Some("0.2"), Some("-a\n")));
    assert_eq!(second.old.as_deref(), Some("c"));
    assert!(matches!(&refused.parts[0], Part::ToolResult(it) if it.call_id == "3.1"));
    assert_eq!(failed.error.as_deref(), Some("no quota"));
    assert_eq!(diagnostics(&session), [(DiagnosticCode::UnknownRecord, None)]);
}

#[test]
fn a_repeated_index_is_a_revision_or_a_rewind() {
    let mut billed = line(1, "PLANNER_RESPONSE", 1, "Hot.");
    (billed["input_tokens"], billed["output_tokens"]) = (json!(7), json!(2));
    let session = read_lines(&[
        line(0, "USER_INPUT", 0, "Gas?"),
        line(1, "PLANNER_RESPONSE", 1, "H"),
        billed,
        line(0, "USER_INPUT", 9, "Wood?"),
    ]);
    let expected = ["user (superseded): Gas?", "assistant (superseded): Hot.", "user: Wood?"];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(counts(&session.usage.unwrap()), [Some(7), None, None, Some(2)]);
}

#[test]
fn subagents_join_their_parent_whichever_names_the_other() {
    let home = Home::new();
    let started = format!("Created the following subagents:\n{{\"conversationId\":  \"{B}\"}}");
    let spawn = calling(0, json!([{"name": "invoke_subagent"}]));
    home.write(&log(A, "transcript"), jsonl(&[line(0, "USER_INPUT", 0, "Cut")]));
    let parent = home.write(
        &log(A, "transcript_full"),
        jsonl(&[spawn, line(1, "INVOKE_SUBAGENT", 1, &started)]),
    );
    home.write(&log(B, "transcript"), jsonl(&[line(0, "USER_INPUT", 2, "Look.")]));
    let task = format!("[Message] sender={B} content=Deeper.");
    home.write(&log(C, "transcript"), jsonl(&[line(0, "SYSTEM_MESSAGE", 3, &task)]));
    let parents = |session: &Session| -> Vec<_> {
        let parents = session.chats.iter().filter_map(|chat| chat.parent.clone());
        parents.map(|it| (it.chat_id, it.tool_call_id)).collect()
    };
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(parents(session), [("main".into(), Some("0.1".into())), (B.into(), None)]);

    for gone in [A, B] {
        std::fs::remove_dir_all(parent.ancestors().nth(4).unwrap().join(gone)).unwrap();
    }
    let orphan = home.history().get(&format!("antigravity:{B}")).unwrap();
    assert_eq!((orphan.messages().len(), &*orphan.chats[1].id), (0, C));
}

#[test]
fn an_encrypted_conversation_is_reported() {
    let home = Home::new();
    let alone = home.write(&format!(".gemini/antigravity/conversations/{A}.pb"), [0x9c; 40]);
    let mirrored = home.write(&format!("{ROOT}/conversations/{B}.pb"), [0x9c; 40]);
    home.write(&log(B, "transcript"), jsonl(&[line(0, "USER_INPUT", 0, "Hi")]));
    let paths = |found: &[agentscroll::Diagnostic]| -> Vec<_> {
        found
            .iter()
            .filter(|it| it.message.contains("encrypts"))
            .flat_map(|it| it.path.clone())
            .collect()
    };
    assert!(paths(&home.history().scan().unwrap().diagnostics).contains(&alone));
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(paths(&session.diagnostics), [mirrored]);
}

#[cfg(feature = "sqlite")]
mod database {
    use super::*;

    const TABLES: &str = "CREATE TABLE gen_metadata (idx, data);
        CREATE TABLE steps (idx, step_type, status, step_payload);";

    #[test]
    fn the_fixture_reads_the_same_from_either_file() {
        for id in [A, B] {
            let session =
                agentscroll::read(fixture(&format!("home/{ROOT}/conversations/{id}.db"))).unwrap();
            assert_eq!(session, fixture_home().get(&format!("antigravity:{A}")).unwrap());
            assert_eq!(
                script(&session.chats[0])[3..],
                [
                    "tool: result error cone too low",
                    "tool: result ok | edit update /home/dev/projects/kiln/cones.txt",
                    "tool: result ok",
                    "system:",
                    "assistant: Set to cone 6.",
                    "system: compaction The cone is 6.",
                ]
            );
            assert_eq!(
                script(&session.chats[1]),
                ["user: Read the glazes.", "assistant: Two glazes."]
            );
            assert_eq!(
                session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(),
                Some("agy-3")
            );
            assert_eq!(session.messages()[7].model.as_deref(), Some("gemini-3-pro"));
            assert_eq!(session.title.as_deref(), Some("Cone 6 firing"));
            assert_eq!(session.git.unwrap().branch.as_deref(), Some("main"));
            assert_eq!(counts(&session.usage.unwrap()), [167, 900, 0, 40].map(Some));
        }
    }

    #[test]
    fn a_transcript_fills_what_the_database_lacks() {
        let home = Home::new();
        let rows = "INSERT INTO steps VALUES (0, 14, 3, x'0aff'),
              (1, 31, 3, pb(5, pb(4, pb(1, 'c', 2, 'read_url_content')))), (2, 999, 3, pb(1, 999));";
        home.database(&format!("{ROOT}/conversations/{A}.db"), &format!("{TABLES} {rows}"));
        let lines = [
            line(0, "USER_INPUT", 0, "Hi"),
            line(1, "READ_URL_CONTENT", 1, "A page"),
            line(3, "PLANNER_RESPONSE", 2, "Read."),
        ];
        home.write(&log(A, "transcript"), jsonl(&lines));
        let [session] = &home.sessions()[..] else { panic!() };
        let expected = [
            "user: Hi",
            "assistant: call read_url_content null",
            "tool: result ok A page",
            "assistant: Read.",
        ];
        assert_eq!(script(&session.chats[0]), expected);
        let codes = [DiagnosticCode::BadRecord, DiagnosticCode::UnknownRecord];
        assert_eq!(diagnostics(session), codes.map(|code| (code, None)));
    }

    #[test]
    fn a_transcript_stands_in_for_a_broken_database() {
        let home = Home::new();
        home.write(&format!("{ROOT}/conversations/{A}.db"), [7; 2000]);
        home.write(&log(A, "transcript"), jsonl(&[line(0, "USER_INPUT", 0, "Hi")]));
        let [session] = &home.sessions()[..] else { panic!() };
        assert_eq!((&*session.format, session.counts.prompts), ("antigravity-transcript", 1));
        assert_eq!(diagnostics(session), [(DiagnosticCode::UnreadableSource, None)]);
    }

    #[test]
    fn each_call_counts_once_wherever_it_is_stored() {
        let home = Home::new();
        let rows = "INSERT INTO steps VALUES (0, 15, 3, pb(5, pb(9, pb(2, 1, 11, 'a')))), (1, 15, 3, pb(1, 15));
            INSERT INTO gen_metadata VALUES (0, pb(2, 0, 1, pb(4, pb(2, 1, 11, 'a')))),
              (1, pb(2, 1, 1, pb(4, pb(2, 10, 11, 'b')))), (2, pb(2, 9, 1, pb(4, pb(2, 100, 11, 'c'))));";
        home.database(&format!("{ROOT}/conversations/{A}.db"), &format!("{TABLES} {rows}"));
        let index = format!(
            "CREATE TABLE conversation_summaries (conversation_id, title, workspace_uris);
            INSERT INTO conversation_summaries VALUES ('{A}', 'Named', '[\"file:///c%3A/kiln\"]');"
        );
        home.database(&format!("{ROOT}/conversation_summaries.db"), &index);
        let [session] = &home.sessions()[..] else { panic!() };
        let inputs: Vec<_> = session.messages().iter().map(|it| it.usage[0].tokens.input).collect();
        assert_eq!(inputs, [1, 10, 100].map(Some));
        assert_eq!(
            (session.title.as_deref(), session.cwd.as_deref()),
            (Some("Named"), Some(r"c:\kiln"))
        );
    }
}

#[test]
fn a_summary_finds_a_subagent_whose_step_names_another_tool() {
    let home = Home::new();
    let [parent, _] = [A, B].map(|id| {
        let name = format!("{ROOT}/conversations/{id}.db");
        let sql = std::fs::read_to_string(fixture(&format!("home/{name}.sql"))).unwrap();
        home.database(
            &name,
            &sql.replace("4, pb(1, 'agy-3', 2, 'invoke_subagent'", "4, pb(1, 'agy-3', 2, 'hire'"),
        )
    });
    let reader = agentscroll::Reader::new().detail(agentscroll::Detail::Summary);
    assert_eq!(reader.read(parent).unwrap().chats.len(), 2);
}
