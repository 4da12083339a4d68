use crate::common::{Home, counts, diagnostics, fixture, jsonl, read_lines, script};
use agentscroll::DiagnosticCode;
use serde_json::{Value, json};

fn line(id: &str, parent: &str, kind: &str, text: &str, more: Value) -> Value {
    let mut line = json!({"uuid": id, "parentUuid": Some(parent).filter(|id| !id.is_empty()),
        "sessionId": "s1", "type": kind, "message": {"parts": [{"text": text}]}});
    line.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    line
}

fn user(id: &str, parent: &str) -> Value {
    line(id, parent, "user", id, Value::Null)
}

fn system(id: &str, parent: &str, subtype: &str) -> Value {
    line(id, parent, "system", "", json!({"subtype": subtype}))
}

fn usage(prompt: u64, candidates: u64) -> Value {
    json!({"usageMetadata": {"promptTokenCount": prompt, "candidatesTokenCount": candidates}})
}

#[test]
fn the_fixture_reads_in_full() {
    let path = "home/.qwen/projects/-home-dev-projects-kiln/chats/93e40a10-1b2c-4d3e-8f40-a1b2c3d4e501.jsonl";
    let session = agentscroll::read(fixture(path)).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Lengthen the bisque hold. | attachment image/png",
            r#"assistant: reasoning Edit, then check. | call edit {"file_path":"/home/dev/projects/kiln/bisque.toml","old_string":"10","new_string":"20"} | call run_shell_command {"command":"make check"} | call agent {"prompt":"List the cones."}"#,
            "tool: result ok Updated. | edit update /home/dev/projects/kiln/bisque.toml",
            "tool: result error Exit Code: 2",
            "tool: result ok 04 and 6.",
            "assistant: The hold is 20 minutes.",
            "user (superseded): Undo that.",
            "assistant (superseded): Undone.",
            "system: compaction Hold is 20.",
        ]
    );
    assert_eq!(session.title.as_deref(), Some("Bisque hold"));
    // 390 in, of which 160 cached. The telemetry adds nothing.
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(230), Some(160), None, Some(22)]);
    let subagent = &session.chats[1];
    assert_eq!(
        script(subagent),
        [
            "user: List the cones.",
            r#"assistant: call read_file {"path":"cones"}"#,
            "tool: result ok 04 6"
        ]
    );
    assert_eq!(subagent.messages[1].usage[0].model.as_deref(), Some("qwen3-flash"));
    assert_eq!(subagent.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("a1"));
    assert_eq!(agentscroll::read(&session.sources[1].path).unwrap(), session);
}

#[test]
fn only_a_branch_supersedes() {
    let (a, b) = (user("A", ""), user("B", "A"));
    for (lines, expected) in [
        (vec![a.clone(), b.clone(), system("r", "A", "rewind")], [false, true]),
        (vec![a.clone(), system("r", "", "rewind"), user("B", "r")], [true, false]),
        (vec![a.clone(), b.clone(), system("x", "A", "session_artifact_event")], [false, false]),
        (vec![a.clone(), user("B", "lost")], [false, false]),
        (vec![user("A", "B"), b], [false, false]),
    ] {
        let flags: Vec<_> = read_lines(&lines).messages().iter().map(|it| it.superseded).collect();
        assert_eq!(flags, expected, "{lines:?}");
    }
}

#[test]
fn fragments_join_and_the_last_usage_counts() {
    let session = read_lines(&[
        line("a", "", "assistant", "Cone ", usage(10, 1)),
        system("t", "a", "ui_telemetry"),
        line("a", "", "assistant", "six.", usage(10, 2)),
        system("n", "a", "novelty"),
    ]);
    assert_eq!(script(&session.chats[0]), ["assistant: Cone six."]);
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(10), None, None, Some(2)]);
    assert_eq!(diagnostics(&session), [(DiagnosticCode::UnknownRecord, Some(4))]);
}

#[test]
fn the_total_tells_whether_thoughts_are_extra() {
    for (total, output) in [(Some(110), 10), (Some(114), 14), (None, 10)] {
        let mut more = usage(100, 10);
        more["usageMetadata"]["thoughtsTokenCount"] = 4.into();
        more["usageMetadata"]["totalTokenCount"] = total.into();
        assert_eq!(
            read_lines(&[line("a", "", "assistant", "", more)]).usage.unwrap().output,
            Some(output)
        );
    }
}

#[test]
fn only_typed_text_is_a_prompt() {
    let shown = json!({"displayText": "Hi"});
    for (text, more, expected) in [
        ("Hi there", json!({"systemPayload": shown}), "user: Hi | context expansion"),
        (
            "Done",
            json!({"subtype": "notification", "systemPayload": shown}),
            "user: context notification",
        ),
        ("Go on", json!({"provenance": "system"}), "user: context system"),
        (
            "\n[User message received during tool execution]: Stop",
            json!({"subtype": "mid_turn_user_message"}),
            "user: Stop",
        ),
    ] {
        assert_eq!(script(&read_lines(&[line("u", "", "user", text, more)]).chats[0]), [expected]);
    }
}

#[test]
fn a_fork_pays_only_for_its_own_calls() {
    let mut copied = usage(10, 1);
    copied["forkedFrom"] = json!({"sessionId": "s0", "messageUuid": "a"});
    let session = read_lines(&[
        line("a", "", "assistant", "A", copied),
        line("b", "a", "assistant", "B", usage(20, 2)),
    ]);
    assert_eq!(script(&session.chats[0]), ["assistant (inherited): A", "assistant: B"]);
    assert_eq!(session.usage.unwrap().input, Some(20));
    assert_eq!(session.forked_from.unwrap().key.as_deref(), Some("qwen:s0"));
}

#[test]
fn archives_and_old_documents_are_found() {
    let home = Home::new();
    home.write(".qwen/projects/p/chats/archive/s1.jsonl", jsonl(&[user("A", "")]));
    home.write(".qwen/projects/p/chats/s1.ledger.jsonl", "{");
    let old = r#"{"sessionId":"s2","projectHash":"ab","messages":[{"id":"m","type":"qwen","content":"Hi"}]}"#;
    home.write(".qwen/tmp/ab/chats/session-1.json", old);
    let sessions = home.sessions();
    let found: Vec<_> =
        sessions.iter().map(|it| (&*it.key, it.archived, it.messages()[0].text())).collect();
    assert_eq!(found, [("qwen:s1", Some(true), "A".into()), ("qwen:s2", None, "Hi".into())]);
    assert_eq!(home.history().diagnose().unwrap().scan.diagnostics, []);
    assert_eq!(agentscroll::read_bytes(old).unwrap().agent, "qwen");
}

#[test]
fn telemetry_stands_in_for_the_files_of_subagents() {
    let measured = |id, parent, prompt| {
        let event = json!({"event.name": "qwen-code.api_response", "prompt_id": prompt, "output_token_count": 7});
        line(
            id,
            parent,
            "system",
            "",
            json!({"subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}}),
        )
    };
    let home = Home::new();
    let lines = [user("a", ""), measured("b", "a", "s1########0"), measured("c", "b", "s1#x#0")];
    home.write(".qwen/projects/p/chats/s1.jsonl", jsonl(&lines));
    let output = || home.sessions().remove(0).usage.unwrap().output;
    assert_eq!(output(), Some(7));
    let own = line("d", "", "assistant", "Done", usage(1, 8));
    home.write(".qwen/projects/p/subagents/s1/agent-x.jsonl", jsonl(&[own]));
    assert_eq!(output(), Some(8));
}
