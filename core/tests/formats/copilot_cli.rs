use crate::common::{Home, counts, fixture_home, jsonl, script};
use agentscroll::{MessageStatus, Part, Session, Tokens};
use serde_json::{Value, json};

const PARENT: &str = "11111111-1111-4111-8111-111111111111";

/// The events are a second apart from 09:00:00, and the session `s` starts at the given second.
fn log(start: u32, events: &[Value]) -> String {
    let line = |(second, event): (u32, &Value)| {
        let mut line = json!({"type": event[0], "data": event[1], "parentId": null,
            "timestamp": format!("2026-03-01T09:00:{second:02}Z")});
        if let Some(agent) = event.get(2) {
            line["agentId"] = agent.clone();
        }
        line
    };
    let first = line((start, &json!(["session.start", {"sessionId": "s"}])));
    jsonl(&[first].into_iter().chain((1..).zip(events).map(line)).collect::<Vec<_>>())
}

fn read(events: &[Value]) -> Session {
    let session = agentscroll::read_bytes(log(0, events)).unwrap();
    assert_eq!((&*session.agent, &*session.diagnostics), ("copilot-cli", &[][..]));
    session
}

fn user(text: &str) -> Value {
    json!(["user.message", {"content": text}])
}

fn reply(output: u64) -> Value {
    json!(["assistant.message", {"content": "Yes", "model": "m", "outputTokens": output}])
}

fn record(input: u64, output: u64) -> Value {
    json!(["session.usage_record", {"usage": {"model": "m", "inputTokens": input, "outputTokens": output}}])
}

fn shutdown(input: u64, output: u64, credits: u64) -> Value {
    json!(["session.shutdown", {"totalNanoAiu": credits * 1_000_000_000,
        "modelMetrics": {"m": {"usage": {"inputTokens": input, "outputTokens": output}}}}])
}

fn checkpoint(credits: u64) -> Value {
    json!(["session.usage_checkpoint", {"totalNanoAiu": credits * 1_000_000_000}])
}

/// Input, output, credits, and whether they are lower bounds.
fn spent(session: &Session) -> (Option<u64>, Option<u64>, f64, bool) {
    let Tokens { input, output, costs, partial, .. } = session.usage.clone().unwrap();
    (input, output, costs.iter().map(|cost| cost.amount).sum(), partial)
}

#[test]
fn the_fixture_has_every_generation() {
    let get = |n| {
        let key = format!("copilot-cli:c0b170c{n}-5e7a-4d02-9b61-3f0a7c11e00{n}");
        fixture_home().get(&key).unwrap()
    };
    let session = get(1);
    let file = "/home/dev/projects/kiln/bisque.toml";
    assert_eq!(
        script(&session.chats[0]),
        [
            &*format!("user: context - | Why does the bisque schedule fail? | attachment {file}"),
            "system: context system.message",
            r#"assistant: reasoning The check will say. | I will run it. | call bash {"command":"make schedule"}"#,
            "tool: result error hold too short",
            &format!(
                r#"assistant: call edit {{"path":"{file}","old_str":"hold = 5","new_str":"hold = 15"}} | call task {{"agent_type":"explore","prompt":"Find other short holds."}}"#
            ),
            &format!("tool: result ok Updated. | edit update {file}"),
            "tool: result ok None.",
            "assistant: The hold was too short.",
            "system: compaction The hold is 15 minutes now.",
            "system:",
        ]
    );
    let Part::FileEdit(edit) = &session.messages()[5].parts[1] else { panic!() };
    assert_eq!(edit.diff.as_deref(), Some("@@ -1 +1 @@\n-hold = 5\n+hold = 15\n"));
    assert_eq!(script(&session.chats[1]), ["user: Find other short holds.", "assistant: None."]);
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("t3"));
    assert_eq!(session.title.as_deref(), Some("Bisque: the hold"));
    // 3900 less 2200 cached, and 500 for the compaction; four quarter credits and one request.
    let usage = session.usage.unwrap();
    assert_eq!(counts(&usage), [2200, 2200, 0, 160].map(Some));
    let costs: Vec<_> = usage.costs.iter().map(|cost| (cost.amount, &*cost.unit)).collect();
    assert_eq!(costs, [(1.0, "credits"), (1.0, "premium_requests")]);

    assert_eq!((get(2).messages()[1].model.as_deref(), get(2).usage), (Some("gpt-5-mini"), None));
    assert_eq!(
        script(&get(3).chats[0]),
        [
            "user: List the glazes. | context reminder",
            r#"assistant: call bash {"command":"ls glazes"}"#,
            "tool: result unknown celadon",
            "assistant: Only celadon.",
        ]
    );
}

#[test]
fn each_call_counts_once_whatever_the_totals_cover() {
    let summary = json!(["session.compaction_complete", {"success": true, "compactionTokensUsed":
        {"inputTokens": 50, "outputTokens": 5, "copilotUsage": {"totalNanoAiu": 1e9}}}]);
    let first = [reply(10), shutdown(100, 10, 1)];
    for (why, rest, expected) in [
        ("cumulative", vec![reply(20), shutdown(300, 30, 3)], (300, 30, 3.0, false)),
        ("per run", vec![reply(20), shutdown(300, 20, 3)], (400, 30, 4.0, false)),
        ("an idle run", vec![shutdown(100, 10, 1)], (100, 10, 1.0, false)),
        ("a crash", vec![checkpoint(2), reply(20), checkpoint(3)], (100, 30, 3.0, true)),
        ("a rewind", vec![reply(20), reply(4), shutdown(40, 4, 2)], (140, 34, 3.0, true)),
        ("records", vec![record(200, 20), reply(20), shutdown(300, 30, 3)], (300, 30, 3.0, false)),
        ("a record alone", vec![record(200, 20)], (300, 30, 1.0, false)),
        ("a summary", vec![summary.clone(), shutdown(100, 10, 2)], (150, 15, 2.0, false)),
        ("its record first", vec![record(50, 5), summary.clone()], (150, 15, 1.0, false)),
        ("its record last", vec![summary.clone(), record(50, 5)], (150, 15, 2.0, false)),
    ] {
        let (input, output, credits, partial) = expected;
        let session = read(&[&first[..], &rest].concat());
        assert_eq!(spent(&session), (Some(input), Some(output), credits, partial), "{why}");
    }
}

#[cfg(feature = "sqlite")]
#[test]
fn the_database_has_the_input_of_a_crashed_run_and_of_a_rewound_turn() {
    let home = Home::new();
    home.write(".copilot/session-state/s/events.jsonl", log(0, &[user("Hi"), reply(10)]));
    home.database(
        ".copilot/session-store.db",
        "CREATE TABLE assistant_usage_events (id INTEGER PRIMARY KEY, session_id, input_tokens,
            output_tokens, created_at);
        INSERT INTO assistant_usage_events VALUES (1, 's', 70, 7, '2026-03-01 09:00:01'),
            (2, 'other', 999, 10, '2026-03-01 09:00:02'), (3, 's', 100, 10, '2026-03-01 09:00:02');",
    );
    let session = &home.sessions()[0];
    assert_eq!(session.messages()[1].usage[0].tokens.input, Some(100));
    assert_eq!(spent(session), (Some(170), Some(17), 0.0, false));
}

#[test]
fn a_fork_pays_only_for_its_own_calls() {
    let message = format!("Forked from \"a (b)\" ({PARENT}) as \"c\" (s).");
    let notice = json!(["session.info", {"infoType": "fork", "message": message}]);
    let copied = [user("Old"), record(100, 10), reply(10), checkpoint(1), notice];
    let own = [user("New"), record(200, 20), reply(20), shutdown(300, 30, 3)];
    let session = agentscroll::read_bytes(log(5, &[&copied[..], &own].concat())).unwrap();
    assert_eq!(
        script(&session.chats[0])[..2],
        ["user (inherited): Old", "assistant (inherited): Yes"]
    );
    assert_eq!((session.counts.prompts, spent(&session)), (1, (Some(200), Some(20), 2.0, false)));
    assert_eq!(session.forked_from.unwrap().key, Some(format!("copilot-cli:{PARENT}")));
}

#[test]
fn what_was_not_typed_is_context_and_chunks_are_one_response() {
    let system = json!(["system.message", {"content": "Rules"}]);
    let session = read(&[
        system.clone(),
        json!(["user.message", {"content": "Steps", "source": "skill-glaze"}]),
        system,
        json!(["user.message", {"content": "", "transformedContent": "Go on", "isAutopilotContinuation": true}]),
        json!(["assistant.reasoning", {"content": "Hm."}]),
        json!(["assistant.message", {"content": "A", "reasoningText": "Hm.", "apiCallId": "1", "outputTokens": 9}]),
        json!(["assistant.message", {"content": "B", "apiCallId": "1", "outputTokens": 9}]),
        json!(["abort", {}]),
    ]);
    assert_eq!(
        script(&session.chats[0])[..4],
        [
            "system: context system.message",
            "user: context skill-glaze",
            "user: context autopilot",
            "assistant: reasoning Hm. | A | B",
        ]
    );
    assert_eq!(session.messages()[4].status, Some(MessageStatus::Cancelled));
    assert_eq!((session.counts.prompts, spent(&session).1), (0, Some(9)));
}

#[test]
fn results_have_their_true_status() {
    let start = |name| json!(["tool.execution_start", {"toolCallId": "c", "toolName": name, "arguments": {"path": "/a"}}]);
    let end = |success, text| json!(["tool.execution_complete", {"toolCallId": "c", "success": success, "result": {"content": text}}]);
    let denial =
        json!(["permission.completed", {"toolCallId": "c", "result": {"kind": "denied-by-rules"}}]);
    for (events, expected) in [
        (
            vec![start("bash"), end(true, "<exited with exit code 1>")],
            "error <exited with exit code 1>",
        ),
        (
            vec![start("view"), end(true, "<exited with exit code 1>")],
            "ok <exited with exit code 1>",
        ),
        (vec![start("create"), end(true, "Made")], "ok Made | edit create /a"),
        (vec![start("create"), denial, end(false, "No")], "denied No"),
    ] {
        assert_eq!(script(&read(&events).chats[0])[1], format!("tool: result {expected}"));
    }
}

#[test]
fn older_subagents_are_known_by_their_call() {
    let session = read(&[
        json!(["assistant.message", {"toolRequests": [{"toolCallId": "a", "name": "task"}, {"toolCallId": "b", "name": "task"}]}]),
        json!(["subagent.started", {"toolCallId": "a", "agentName": "explore"}]),
        json!(["subagent.failed", {"toolCallId": "b", "error": "No model"}]),
        json!(["assistant.message", {"content": "Found", "parentToolCallId": "a"}]),
    ]);
    assert_eq!(script(&session.chats[1]), ["assistant: Found"]);
    assert_eq!(session.chats[2].messages[0].error.as_deref(), Some("No model"));
    assert_eq!(session.chats[2].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("b"));
}

#[test]
fn a_title_may_have_any_style_of_yaml() {
    for (yaml, title) in [
        ("name: 'It''s: hot'\n", "It's: hot"),
        ("name: \"a \\\"b\\\"\"\r\n", "a \"b\""),
        ("name: |-\n  one\n  two\nid: s\n", "one\ntwo"),
        ("summary_count: 1\nname: null\nsummary: long\n  line\n", "long line"),
        ("id: s\n", "Hi"),
    ] {
        let home = Home::new();
        home.write(".copilot/session-state/s/events.jsonl", log(0, &[user("Hi")]));
        home.write(".copilot/session-state/s/workspace.yaml", yaml);
        assert_eq!(home.sessions()[0].title.as_deref(), Some(title));
    }
}

#[test]
fn a_converted_document_is_read_once() {
    let home = Home::new();
    let document = r#"{"sessionId": "s", "chatMessages": [{"role": "user", "content": "Hi"}]}"#;
    home.write(".copilot/history-session-state/session_s_1.json", document);
    home.write(".copilot/session-state/s.jsonl", log(0, &[user("Hi"), user("Again")]));
    let formats: Vec<_> = home.sessions().into_iter().map(|session| session.format).collect();
    assert_eq!(formats, ["copilot-cli-events"]);
}

#[test]
fn a_command_of_the_person_is_no_call() {
    let session = read(&[
        json!(["tool.user_requested", {"toolCallId": "c", "toolName": "local_shell", "arguments": {"command": "ls"}}]),
        json!(["tool.execution_complete", {"toolCallId": "c", "success": true, "result": {"content": "celadon"}}]),
    ]);
    assert_eq!(
        script(&session.chats[0]),
        ["user: context shell_command", "user: context shell_output"]
    );
}

#[test]
fn vs_code_adds_to_the_header() {
    let metadata = json!({"customTitle": "Editor", "archived": true, "kind": "forked", "parentSessionId": "p",
        "worktreeProperties": {"repositoryPath": "/kiln"}});
    for (is_named, title) in [(false, "Editor"), (true, "Terminal")] {
        let home = Home::new();
        let write = |name: &str, text: String| {
            home.write(&format!(".copilot/session-state/s/{name}"), text)
        };
        write("events.jsonl", log(0, &[user("Hi")]));
        write(
            "workspace.yaml",
            format!("name: Terminal\nuser_named: {is_named}\ngit_root: /tree\n"),
        );
        write("vscode.metadata.json", metadata.to_string());
        let session = home.sessions().remove(0);
        assert_eq!(
            (session.title.as_deref(), session.project.as_deref(), session.archived),
            (Some(title), Some("/kiln"), Some(true))
        );
        assert_eq!(session.forked_from.unwrap().key.as_deref(), Some("copilot-cli:p"));
    }
}
