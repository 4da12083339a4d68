use crate::common::{Home, counts, diagnostics, fixture, jsonl, script};
use agentscroll::{DiagnosticCode, Part, Session};
use serde_json::{Value, json};

const KILN: &str = "/home/dev/projects/kiln";
const KILN_HASH: &str = "a72e95379d1dbeb2a8bded0be417f41a4883c4a3030bcff9349d5a3e3e0728b0";

fn header(start: &str) -> Value {
    json!({"sessionId": "s1", "projectHash": KILN_HASH, "startTime": format!("2026-03-01T{start}Z")})
}

fn document(start: &str, messages: &[Value]) -> String {
    let head = header(start).to_string();
    format!(r#"{},"messages":{}}}"#, head.trim_end_matches('}'), json!(messages))
}

fn said(id: &str, kind: &str, content: impl Into<Value>) -> Value {
    json!({"id": id, "timestamp": "2026-03-01T09:00:00Z", "type": kind, "content": content.into()})
}

fn user(text: &str) -> Value {
    said(text, "user", text)
}

fn with(mut record: Value, key: &str, value: Value) -> Value {
    record[key] = value;
    record
}

fn reply(text: &str) -> Value {
    with(said(text, "gemini", text), "tokens", json!({"input": 10, "output": 1}))
}

fn answer(id: &str, response: Value) -> Value {
    json!([{"functionResponse": {"id": id, "name": "run_shell_command", "response": response}}])
}

fn calling(status: &str, result: Value) -> Value {
    let call = json!({"id": "c", "name": "run_shell_command", "args": {}, "status": status, "result": result});
    with(said("g", "gemini", ""), "toolCalls", json!([call]))
}

fn log(lines: &[Value]) -> Session {
    agentscroll::read_bytes(jsonl(&[header("09:00:00")]) + &jsonl(lines)).unwrap()
}

#[test]
fn the_fixture_reads_in_full() {
    let path = "home/.gemini/tmp/kiln/chats/session-2026-03-09T10-00-6e3141a0.jsonl";
    let session = agentscroll::read(fixture(path)).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context session_context",
            "user: Why did the bisque crack? | attachment image/png",
            r#"assistant: reasoning **Checking** Run the schedule check. | Checking. | call run_shell_command {"command":"make check"}"#,
            "tool: result error Output: hold too short\nExit Code: 2\nProcess Group PGID: 7",
            r#"assistant: call replace {"file_path":"/home/dev/projects/kiln/bisque.toml","old_string":"10","new_string":"20"} | call invoke_agent {"agent_name":"generalist","prompt":"List the cones."}"#,
            "tool: result ok Replaced. | edit update /home/dev/projects/kiln/bisque.toml | result ok 04 and 6.",
            "assistant: The hold was too short.",
            "user (superseded): Undo that.",
            "assistant (superseded): Undone.",
            "system: compaction <state_snapshot>Hold is 20.</state_snapshot>",
            "user: Thanks.",
            "system: context error",
        ]
    );
    assert_eq!(
        (session.title.as_deref(), session.cwd.as_deref()),
        (Some("Cracked bisque"), Some(KILN))
    );
    // 690 in, of which 360 cached; 44 out and 5 thought.
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(330), Some(360), None, Some(49)]);
    let subagent = &session.chats[1];
    assert_eq!(script(subagent), ["user: List the cones.", "assistant: 04 and 6."]);
    assert_eq!(subagent.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("ag1"));
    assert_eq!(agentscroll::read(&session.sources[1].path).unwrap(), session);
}

#[test]
fn the_log_is_replayed() {
    let [a, b, c] = ["A", "B", "C"].map(user);
    let summary = said("s", "user", "So: <state_snapshot>A</state_snapshot>");
    let [ack, copy] = [said("k", "gemini", "Got it."), said("b2", "user", "B")];
    let compaction = "system: compaction So: <state_snapshot>A</state_snapshot>";
    for (lines, expected) in [
        (json!([a, b, {"$rewindTo": "B"}, c]), &["user: A", "user (superseded): B", "user: C"][..]),
        (json!([a, {"$rewindTo": "?"}]), &["user (superseded): A"]),
        (json!([a, said("A", "user", "A!")]), &["user: A!"]),
        (
            json!([{"$set": {"messages": [a]}}, {"$set": {"messages": [a, b]}}]),
            &["user: A", "user: B"],
        ),
        (
            json!([a, said("i", "info", "Hm"), b, {"$set": {"messages": [a]}}]),
            &["user: A", "system: context info", "user (superseded): B"],
        ),
        (
            json!([a, {"$patch": {"id": "A", "content": "A!"}}, {"$patch": {"id": "?"}}]),
            &["user: A!"],
        ),
        (
            json!([a, b, c, {"$patch": {"removeIds": ["B"], "orderIds": ["A"]}}]),
            &["user: C", "user (superseded): B", "user: A"],
        ),
        (
            json!([a, b, summary, ack, copy, {"$patch": {"removeIds": ["A", "B"]}}]),
            &["user: A", "user: B", compaction],
        ),
        (
            json!([a, b, {"$set": {"messages": [summary, ack, copy]}}, {"$rewindTo": "b2"}]),
            &["user: A", "user (superseded): B", compaction],
        ),
        (json!([{"$set": {"messages": [summary, ack, copy]}}]), &[compaction, "user: B"]),
        (
            json!([{"$set": {"messages": [summary, reply("Yes")]}}]),
            &["user: So: <state_snapshot>A</state_snapshot>", "assistant: Yes"],
        ),
        (json!([with(header("09:00:00"), "messages", json!([a])), b]), &["user: A", "user: B"]),
    ] {
        assert_eq!(script(&log(lines.as_array().unwrap()).chats[0]), expected, "{lines}");
    }
}

#[test]
fn a_result_comes_once_and_unmasked() {
    let [real, masked] =
        ["real", "<tool_output_masked>"].map(|it| answer("c", json!({"output": it})));
    let part = json!([{"functionCall": {"id": "c", "name": "run_shell_command", "args": {}}}]);
    let (done, repeated) = (calling("success", real.clone()), said("u", "user", real.clone()));
    let rewritten = with(calling("success", masked), "content", part.clone());
    let waiting = calling("scheduled", Value::Null);
    for lines in [
        json!([done, repeated, {"$set": {"messages": [rewritten, repeated]}}]),
        json!([waiting, repeated]),
        json!([waiting, {"$patch": {"id": "g", "toolCalls": [{"id": "c", "result": real}]}}]),
        json!([said("g", "gemini", part), repeated]),
    ] {
        let expected = ["assistant: call run_shell_command {}", "tool: result ok real"];
        assert_eq!(script(&log(lines.as_array().unwrap()).chats[0]), expected, "{lines}");
    }
}

#[test]
fn a_status_follows_the_exit_code() {
    for (status, response, expected) in [
        ("success", json!({"output": "Output: x\nExit Code: 2\nSignal: 0"}), ("error", Some(2))),
        ("success", json!({"output": "Output: log\nExit Code: 2\nend"}), ("ok", None)),
        ("error", json!({"error": "No such tool"}), ("error", None)),
        ("cancelled", json!({"error": "[Operation Cancelled]"}), ("cancelled", None)),
        ("cancelled", json!({"error": "User denied execution."}), ("denied", None)),
    ] {
        let session = log(&[calling(status, answer("c", response))]);
        let Part::ToolResult(result) = &session.messages()[1].parts[0] else { panic!() };
        assert_eq!((result.status.unwrap().as_str(), result.exit_code), expected);
    }
}

#[test]
fn injected_text_is_context() {
    let files = json!(["See @a\n--- Content from referenced files ---", "Content from @a:"]);
    for (message, expected) in [
        (said("u", "user", files), "user: See @a | context referenced_files"),
        (user("Hi<hook_context>x</hook_context>"), "user: Hi | context hook_context"),
        (user("System: Please continue."), "user: context continue"),
        (user("I ran the following shell command:\nls"), "user: context shell_command"),
        (
            with(user("Analyse"), "displayContent", json!({"text": "/init"})),
            "user: /init | context expansion",
        ),
    ] {
        assert_eq!(script(&log(&[message]).chats[0]), [expected]);
    }
}

#[test]
fn unknown_kinds_are_counted() {
    let session = log(&[json!({"$swap": 1}), said("x", "hologram", "")]);
    let code = DiagnosticCode::UnknownRecord;
    assert_eq!(diagnostics(&session), [(code, Some(2)), (code, None)]);
}

#[test]
fn the_files_of_one_id_are_one_session() {
    let home = Home::new();
    let call = json!({"id": "d", "name": "codebase_investigator", "args": {"path": format!("{KILN}/src")},
        "timestamp": "2026-03-01T09:06:00Z"});
    let first = [user("A"), with(reply("B"), "toolCalls", json!([call]))];
    let write = |name: &str, text: String| home.write(&format!(".gemini/tmp/{name}"), text);
    write("ab/chats/session-1-s1.json", document("09:00:00", &first));
    let resumed = jsonl(&[header("09:00:00")]) + &jsonl(&first) + &jsonl(&[user("C")]);
    write("kiln/chats/session-1-s1.jsonl", resumed);
    write("kiln/chats/session-1-s1.jsonl.tmp-7", "{".into());
    write("kiln/chats/session-2-s1.json", document("09:05:00", &[user("Dig"), reply("Dug")]));
    write("kiln/chats/session-3-s1.json", document("09:30:00", &[user("C"), user("D")]));
    let logged = |id, text| json!({"sessionId": id, "messageId": 0, "message": text});
    let entries = [logged("s1", "A"), logged("s0", "/etc/hosts?"), logged("s2", "/quit")];
    write("kiln/logs.json", json!(entries).to_string());

    let [old, session] = &home.sessions()[..] else { panic!() };
    assert_eq!((&*old.format, old.messages()[0].text()), ("gemini-prompts", "/etc/hosts?".into()));
    let texts: Vec<_> = session.messages().iter().map(|message| message.text()).collect();
    assert_eq!(texts, ["A", "B", "C", "D"]);
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("d"));
    assert_eq!(
        (session.cwd.as_deref(), session.usage.as_ref().unwrap().input),
        (Some(KILN), Some(20))
    );
}

#[test]
fn the_list_of_projects_explains_a_hash() {
    let path = format!("home/.gemini/tmp/{KILN_HASH}/chats/session-2026-03-02T10-01-6e3141b0.json");
    let session = agentscroll::read(fixture(&path)).unwrap();
    assert_eq!((&*session.format, session.cwd.as_deref()), ("gemini-document", Some(KILN)));
}

#[test]
fn a_checkpoint_pairs_calls_by_name() {
    let history = json!([
        {"role": "user", "parts": [{"text": "This is the Gemini CLI. We are setting up the context."}]},
        {"role": "model", "parts": [{"text": "Got it. Thanks for the context!"}]},
        {"role": "user", "parts": [{"text": "Hi"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "run_shell_command", "args": {}}}]},
        {"role": "user", "parts": answer("made-later", json!({"output": "ok"}))},
    ]);
    let home = Home::new();
    for content in [json!({"history": history}), history] {
        let path = home.write(".gemini/tmp/kiln/checkpoint-my%20tag.json", content.to_string());
        let session = agentscroll::read(path).unwrap();
        assert_eq!((session.title.as_deref(), session.counts.prompts), (Some("my tag"), 1));
        let [.., call, result] = session.messages() else { panic!() };
        let (Part::ToolCall(call), Part::ToolResult(result)) = (&call.parts[0], &result.parts[0])
        else {
            panic!()
        };
        assert_eq!((&call.id, session.counts.messages), (&result.call_id, 4));
    }
}

#[test]
fn a_documents_id_may_follow_its_messages() {
    let messages = json!([user(&"long ".repeat(500)), reply("B")]);
    let text = format!(r#"{{"messages":{messages},"projectHash":"ab","sessionId":"s1"}}"#);
    assert_eq!(agentscroll::read_bytes(text).unwrap().key, "gemini:s1");
}

#[test]
fn a_long_line_reads_like_a_short_one() {
    let padded = |text| with(reply(text), "padding", "x".repeat(6 << 20).into());
    let snapshot =
        json!({"$set": {"messages": [padded("A"), user("C")], "summary": "Kiln"}}).to_string();
    let start = jsonl(&[header("09:00:00"), padded("A"), user("B")]);
    let [a, d] = ["assistant: A", "user: D"];
    for (line, expected, faults) in [
        (format!("{snapshot}\n"), &[a, "user (superseded): B", "user: C", d][..], 0),
        (snapshot.clone(), &[a, "user (superseded): B", "user: C", d], 0),
        (snapshot[..11 << 19].to_owned(), &[a, "user: B", d], 1),
    ] {
        let session = agentscroll::read_bytes(format!("{start}{line}{}\n", user("D"))).unwrap();
        assert_eq!(script(&session.chats[0]), expected);
        assert_eq!((session.diagnostics.len(), session.usage.unwrap().input), (faults, Some(10)));
        assert_eq!(session.title.unwrap(), if faults == 0 { "Kiln" } else { "B" });
    }
}
