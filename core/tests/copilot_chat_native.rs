//! VS Code Copilot Chat as the editor's own records, and `validate`.

mod common;

use agentscroll::DiagnosticCode::{BadField, TornTail, UnknownRecord};
use agentscroll::formats::copilot_chat::{
    Approval, CopilotChatSession, DebugEntry, EditingState, LogEntry, Prompt, PromptPart, Request,
    ResponsePart, ResultValue, SessionIndex, SessionReader, ToolData, TranscriptEvent,
};
use agentscroll::formats::{Owned, Records};
use agentscroll::{ErrorCode, validate, validate_bytes};
use common::{fixture, fixture_home, jsonl};
use serde_json::{Value, json};
use std::borrow::Cow;

const LOG: &str = "home/.config/Code/User/workspaceStorage/a1f0/chatSessions/\
    c0de0001-0000-4000-8000-000000000001.jsonl";
const TRANSCRIPT: &str = "home/AppData/Roaming/Code/User/workspaceStorage/c3d2/\
    GitHub.copilot-chat/transcripts/c0de0004-0000-4000-8000-000000000004.jsonl";

fn session(request: &str) -> String {
    format!(r#"{{"version":3,"responderUsername":"","requests":[{request}]}}"#)
}

fn request(json: Value) -> Owned<Request<'static>> {
    Owned::parse(json.to_string()).unwrap()
}

fn parts(request: Request<'_>) -> Vec<ResponsePart<'_>> {
    request.response().unwrap().parts().collect()
}

#[test]
fn a_log_reads_as_the_session_that_the_editor_would_load() {
    let mut reader = SessionReader::open(fixture(LOG)).unwrap();
    let header = reader.header().unwrap();
    assert_eq!(header.get().custom_title().unwrap(), "Slow the bisque ramp");
    assert_eq!(header.get().input_state().unwrap().input_text().unwrap(), "");
    assert!(header.get().requests().is_none());
    assert_eq!(reader.session().unwrap().get().requests().unwrap().len(), 2);

    let mut kept = Vec::new();
    while let Some(request) = reader.next_record().unwrap() {
        kept.push(request.into_owned());
    }
    assert_eq!(reader.take_diagnostics(), []);
    drop(reader);
    let ids: Vec<_> = kept.iter().map(|request| request.get().request_id().unwrap()).collect();
    assert_eq!(ids, ["request_kiln-ramp-1", "request_kiln-ramp-3"]);

    let first = kept[0].get();
    assert_eq!((first.completion_tokens(), first.copilot_credits()), (Some(310), Some(1.5)));
    assert_eq!(first.model_state().unwrap().value(), Some(1));
    // Three parts stand before the last cut, and ten follow it.
    let parts = parts(first);
    assert_eq!(parts.len(), 3 + 10);
    let ResponsePart::ToolInvocation(call) = parts[3] else { panic!("a call") };
    let Some(ToolData::Terminal(terminal)) = call.data() else { panic!("a terminal") };
    assert_eq!(terminal.original_command().unwrap().get(), "pytest -q");
    assert_eq!(terminal.state().unwrap().exit_code(), Some(1));
    let metadata = first.result().unwrap().metadata().unwrap();
    assert_eq!(metadata.tool_call_rounds().unwrap().len(), 3);
    let told = metadata.tool_call_results().unwrap().get("call_edit__vscode-1").unwrap();
    let value = told.content().unwrap().iter().next().unwrap().value();
    let Some(ResultValue::Text(text)) = value else { panic!("text") };
    assert_eq!(text.iter().next().unwrap().get(), "Edited schedule.py");
}

#[test]
fn raw_is_exact_in_a_flat_file_and_put_together_in_a_log() {
    let stored = "{ \"message\" : \"a\\u0062\",\n \"novel\": 123456789012345678901234567890 }";
    let mut reader = SessionReader::from_bytes(session(stored)).unwrap();
    let record = reader.next_record().unwrap().unwrap();
    assert_eq!(record.raw(), stored.as_bytes());
    assert_eq!(record.into_owned().get().raw(), stored.as_bytes());
    assert_eq!(record.message().unwrap().text().unwrap().get(), "ab");

    let log = jsonl(&[
        json!({"kind": 0, "v": {"requests": [{"message": "a", "vote": 0, "novel": 1}]}}),
        json!({"kind": 3, "k": ["requests", 0, "vote"]}),
        json!({"kind": 2, "k": ["requests", 0, "response"], "v": ["b"]}),
    ]);
    let mut reader = SessionReader::from_bytes(log).unwrap();
    let raw: Value = serde_json::from_slice(reader.next_record().unwrap().unwrap().raw()).unwrap();
    assert_eq!(raw, json!({"message": "a", "novel": 1, "response": ["b"]}));
}

#[test]
fn a_large_value_is_not_left_out_of_a_record() {
    let stored =
        json!({"variableData": {"variables": [{"value": "x".repeat(50_000)}]}}).to_string();
    let mut reader = SessionReader::from_bytes(session(&stored)).unwrap();
    assert_eq!(reader.next_record().unwrap().unwrap().raw(), stored.as_bytes());
}

#[test]
fn strings_are_borrowed_unless_they_have_escapes() {
    let owned = request(json!({"requestId": "plain", "modelId": "two\nlines"}));
    assert!(matches!(owned.get().request_id(), Some(Cow::Borrowed("plain"))));
    assert!(matches!(owned.get().model_id(), Some(Cow::Owned(text)) if text == "two\nlines"));
}

#[test]
fn a_member_of_another_type_costs_only_itself() {
    let content = session(r#"7,{"modelId":4,"requestId":"r"}"#);
    let mut reader = SessionReader::from_bytes(content.clone()).unwrap();
    let record = reader.next_record().unwrap().unwrap();
    assert_eq!((record.model_id(), record.request_id()), (None, Some("r".into())));
    let found: Vec<_> = reader.take_diagnostics().iter().map(|it| (it.code, it.offset)).collect();
    let place = |digit| content.find(digit).map(|at| at as u64);
    assert_eq!(found, [(BadField, place('7')), (BadField, place('4'))]);
}

#[test]
fn parts_are_told_by_kind_and_else_by_shape() {
    let owned = request(json!({"response": [
        "bare",
        {"value": "prose"},
        {"value": "thought", "kind": "thinking"},
        {"label": "src", "children": [{"label": "a.rs"}]},
        {"kind": "inlineReference", "inlineReference": {"kind": 11, "name": "f",
            "location": {"uri": {"scheme": "file", "path": "/c:/a.rs"}}}},
        {"kind": "toolInvocationSerialized", "isConfirmed": true},
        {"kind": "toolInvocationSerialized", "isConfirmed": {"type": 4}},
        {"kind": "hologram", "value": "new"},
    ]}));
    let describe = |part: ResponsePart<'_>| match part {
        ResponsePart::Plain(text) => format!("plain {}", text.get()),
        ResponsePart::Markdown(it) => format!("markdown {}", it.value().unwrap().get()),
        ResponsePart::Thinking(it) => format!("thinking {}", it.value().unwrap().iter().count()),
        ResponsePart::FileTree(it) => format!("tree {}", it.children().unwrap().len()),
        ResponsePart::InlineReference(it) => it.target().unwrap().to_path().unwrap(),
        ResponsePart::ToolInvocation(it) => match it.is_confirmed() {
            Some(Approval::Plain(approved)) => format!("approved {approved}"),
            Some(Approval::Reasoned(reason)) => format!("reason {}", reason.kind().unwrap()),
            other => panic!("{other:?}"),
        },
        ResponsePart::Unknown(_) => format!("unknown {}", part.tag().unwrap()),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        parts(owned.get()).into_iter().map(describe).collect::<Vec<_>>(),
        [
            "plain bare",
            "markdown prose",
            "thinking 1",
            "tree 1",
            r"c:\a.rs",
            "approved true",
            "reason 4",
            "unknown hologram",
        ]
    );
}

#[test]
fn a_prompt_has_parts_with_places() {
    let part =
        json!({"kind": "agent", "agent": {"id": "w"}, "range": {"start": 0, "endExclusive": 2}});
    let owned = request(json!({"message": {"text": "@w hi", "parts": [part]}}));
    let Some(Prompt::Parsed(prompt)) = owned.get().message() else { panic!("a parsed prompt") };
    let Some(PromptPart::Agent(part)) = prompt.parts().unwrap().iter().next() else {
        panic!("an agent")
    };
    assert_eq!(part.agent().unwrap().id().unwrap(), "w");
    assert_eq!(part.place().range().unwrap().end_exclusive(), Some(2));
}

#[test]
fn the_lines_of_a_log_and_of_a_transcript_are_records_too() {
    let mut log = Records::<LogEntry>::open(fixture(LOG)).unwrap();
    let mut cuts = Vec::new();
    while let Some(entry) = log.next_record().unwrap() {
        cuts.extend(entry.length());
    }
    assert_eq!(cuts, [2, 3, 1]);

    let mut transcript = Records::<TranscriptEvent>::open(fixture(TRANSCRIPT)).unwrap();
    let mut tools = Vec::new();
    while let Some(event) = transcript.next_record().unwrap() {
        if let TranscriptEvent::ToolStart(line) = event {
            tools.push(line.data().unwrap().tool_name().unwrap().into_owned());
        }
    }
    assert_eq!(tools, ["read_file"]);
    let refusal = SessionReader::open(fixture(TRANSCRIPT)).err().unwrap();
    assert_eq!(refusal.code(), ErrorCode::UnknownFormat);
}

#[test]
fn side_files_are_typed() {
    let entry = r#"{"type":"llm_request","spanId":"s","attrs":{"inputTokens":9}}"#;
    let entry = Owned::<DebugEntry>::parse(entry).unwrap();
    assert_eq!(entry.get().attributes().unwrap().input_tokens(), Some(9));
    let index = Owned::<SessionIndex>::parse(r#"{"entries":{"a":{"title":"Kiln"}}}"#).unwrap();
    assert_eq!(index.get().entries().unwrap().get("a").unwrap().title().unwrap(), "Kiln");
    let state = r#"{"recentSnapshot":{"entries":[{"resource":"file:///a%20b"}]}}"#;
    let state = Owned::<EditingState>::parse(state).unwrap();
    let file = state.get().recent_snapshot().unwrap().entries().unwrap().iter().next().unwrap();
    assert_eq!(file.resource().unwrap().to_path().unwrap(), "/a b");
    assert!(Owned::<CopilotChatSession>::parse("[]").is_err());
}

#[test]
fn the_fixtures_are_valid() {
    let mut sources = fixture_home().agents(["copilot-chat"]).sources().unwrap();
    // Cursor is an editor of the family, and its databases hold its own chats.
    sources.retain(|source| source.path.extension().unwrap() != "vscdb");
    assert_eq!(sources.len(), 4);
    for source in sources {
        assert_eq!(validate(&source.path).unwrap(), []);
    }
}

#[test]
fn validate_names_the_field_and_its_byte() {
    // `BAD` stands for the value at fault.
    for (stored, bad, field, expected) in [
        ("BAD", "77", "", "an object"),
        (r#"{"timestamp":BAD}"#, "true", ".timestamp", "a time"),
        (r#"{"completionTokens":BAD}"#, "-1", ".completionTokens", "a count"),
        (r#"{"message":BAD}"#, "[]", ".message", "a string or an object"),
        (r#"{"response":["a",{"value":BAD}]}"#, "77", ".response[1].value", "a string"),
        (
            r#"{"response":[{"kind":"toolInvocationSerialized","isConfirmed":BAD}]}"#,
            r#""private""#,
            ".response[0].isConfirmed",
            "a boolean or an object",
        ),
        (
            r#"{"result":{"metadata":{"toolCallResults":{"private":{"content":BAD}}}}}"#,
            "77",
            ".result.metadata.toolCallResults[0].content",
            "an array",
        ),
    ] {
        let flat = session(&format!("{{}},{stored}"));
        let log = format!(
            "{{\"kind\":0,\"v\":{}}}\n{{\"kind\":2,\"k\":[\"requests\"],\"v\":[{stored}]}}\n",
            session("{}")
        );
        for content in [flat, log] {
            let found = validate_bytes(content.replace("BAD", bad)).unwrap();
            let [fault] = &found[..] else { panic!("{content}: {found:?}") };
            assert_eq!(
                (fault.code, fault.field.clone()),
                (BadField, Some(format!("requests[1]{field}")))
            );
            assert_eq!(fault.offset, content.find("BAD").map(|at| at as u64), "{content}");
            assert!(fault.message.contains(&format!("expected {expected},")), "{fault}");
            assert!(!fault.to_string().contains("private"));
        }
    }
}

#[test]
fn validate_checks_the_session_itself() {
    let log = format!("{{\"kind\":0,\"v\":{}}}\n{{\"kind\":1,", session(""));
    for (content, code, field) in [
        (r#"{"responderUsername":""}"#, BadField, Some("requests")),
        (r#"{"responderUsername":"","requests":{}}"#, BadField, Some("requests")),
        (r#"{"responderUsername":"","requests":[],"version":4}"#, BadField, Some("version")),
        (
            r#"{"responderUsername":"","requests":[],"customTitle":1}"#,
            BadField,
            Some("customTitle"),
        ),
        (
            &session(r#"{"response":[{"kind":"new"}]}"#),
            UnknownRecord,
            Some("requests[0].response[0]"),
        ),
        (&log, TornTail, None),
    ] {
        let found = validate_bytes(content).unwrap();
        let found: Vec<_> = found.iter().map(|it| (it.code, it.field.as_deref())).collect();
        assert_eq!(found, [(code, field)], "{content}");
    }
}

#[test]
fn validate_gives_the_line_in_a_transcript() {
    let found = validate_bytes(jsonl(&[
        json!({"type": "session.start", "data": {"vscodeVersion": "1.112.0"}}),
        json!({"type": "tool.execution_complete", "data": {"success": "yes"}}),
    ]));
    let found: Vec<_> = found.unwrap().into_iter().map(|it| (it.line, it.field)).collect();
    assert_eq!(found, [(Some(2), Some("data.success".to_owned()))]);
}

#[cfg(feature = "sqlite")]
#[test]
fn a_database_gives_a_reader_for_each_session() {
    let home = common::Home::new();
    let path = home.write("state.vscdb", "");
    let sql = r#"CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB);
        INSERT INTO ItemTable VALUES ('interactive.sessions', CAST(
            '[{"sessionId":"a","requests":[]},{"sessionId":"b","requests":[{"vote":"up"}]}]' AS BLOB));"#;
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();

    let mut readers = SessionReader::open_database(&path).unwrap();
    assert_eq!(readers.len(), 2);
    assert_eq!(readers[0].header().unwrap().get().session_id().unwrap(), "a");
    assert_eq!(readers[1].next_record().unwrap().unwrap().raw(), br#"{"vote":"up"}"#);
    let fields: Vec<_> = validate(&path).unwrap().into_iter().filter_map(|it| it.field).collect();
    assert_eq!(fields, ["[1].requests[0].vote"]);
}
