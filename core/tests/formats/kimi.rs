use crate::common::{Home, counts, fixture_home, jsonl, read_lines, script};
use agentscroll::{ChatKind, MessageStatus, Session};
use serde_json::{Value, json};

const OLD: &str = "00000000-0000-4000-8000-000000000001";
/// The MD5 of `a`.
const BUCKET: &str = ".kimi/sessions/0cc175b9c0f1b6a831c399e269772661";

fn appended(message: Value) -> Value {
    json!({"type": "context.append_message", "message": message})
}

fn typed(text: &str) -> Value {
    appended(json!({"role": "user", "content": [{"type": "text", "text": text}]}))
}

fn billed(output: u64) -> Value {
    json!({"type": "usage.record", "usage": {"output": output}})
}

fn event(kind: &str, payload: Value) -> Value {
    json!({"timestamp": 1_772_442_000.5, "message": {"type": kind, "payload": payload}})
}

fn said(text: &str) -> Value {
    event("ContentPart", json!({"type": "text", "text": text}))
}

fn status(id: &str, output: u64) -> Value {
    event("StatusUpdate", json!({"message_id": id, "token_usage": {"output": output}}))
}

fn output(session: &Session) -> Option<u64> {
    session.usage.as_ref()?.output
}

#[test]
fn the_kimi_code_fixture() {
    let session = fixture_home().get("kimi:session_6b1a0c0d-e5a1-4c11-8a00-3f9d27c4b801").unwrap();
    let expected = [
        "user: Why did this glaze crawl? | attachment image/png",
        "user: context date_change",
        r#"assistant: reasoning Too much clay, perhaps. | Checking the recipe. | call Bash {"command":"make check"} | call Agent {"prompt":"Find a calcined clay."}"#,
        "tool: result error clay over 20%\nCommand failed with exit code: 2.",
        "tool: result ok agent_id: agent-0\nstatus: completed",
        r#"assistant: call Edit {"path":"glaze.toml","old_string":"clay = 25","new_string":"clay = 15"}"#,
        "tool: result ok Edited. | edit update /home/dev/projects/kiln/glaze.toml",
        "assistant: There was too much raw clay.",
        "user (superseded): Double the batch.",
        "assistant (superseded): Doubled.",
        "system:",
        "system: compaction The clay is lowered.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.messages()[2].model.as_deref(), Some("kimi-k2.7-code"));
    // Four steps, the compaction and the subagent.
    let sums = [100 + 20 + 30 + 40 + 200 + 50, 100 + 120, 0, 10 + 20 + 30 + 4 + 6 + 5];
    assert_eq!(counts(session.usage.as_ref().unwrap()), sums.map(Some));
    let child = &session.chats[1];
    assert_eq!(script(child), ["user: Find a calcined clay.", "assistant: Molochite."]);
    assert_eq!(child.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("Agent_1"));
    let state = session.sources[0].path.ancestors().nth(3).unwrap().join("state.json");
    assert_eq!(agentscroll::read(state).unwrap(), session);
}

#[test]
fn the_kimi_cli_fixture() {
    let session = fixture_home().get("kimi:6b1ac11d-77f0-4d52-9b3e-a04c5e1d2f02").unwrap();
    let expected = [
        "user: Slow the bisque ramp.",
        r#"assistant: reasoning Ask first. | call Agent {"prompt":"Find a safe ramp."} | call StrReplaceFile {"path":"bisque.toml"}"#,
        "tool: result ok agent_id: a6b1a0001",
        "tool: result ok Edited. | edit update /home/dev/projects/kiln/bisque.toml",
        "assistant: Now 60 an hour.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.cwd.as_deref(), Some("/home/dev/projects/kiln"));
    assert_eq!(counts(session.usage.as_ref().unwrap()), [330, 24, 0, 33].map(Some));
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("Agent:0"));
    assert_eq!(agentscroll::read(&session.sources[1].path).unwrap(), session);
}

#[test]
fn what_stands_before_the_last_fork_is_inherited() {
    let fork = json!({"type": "forked"});
    let session = read_lines(&[typed("A"), fork.clone(), billed(5), fork, typed("B"), billed(7)]);
    let expected = ["user (inherited): A", "system (inherited):", "user: B", "system:"];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(output(&session), Some(7));
}

#[test]
fn an_undo_counts_typed_prompts_and_stops_at_a_summary() {
    let by = |origin| appended(json!({"role": "user", "content": "Long", "origin": origin}));
    let session = read_lines(&[
        typed("A"),
        json!({"type": "context.apply_compaction", "summary": {"content": "S"}}),
        by(
            json!({"kind": "skill_activation", "trigger": "user-slash", "skillName": "wedge", "skillArgs": "2"}),
        ),
        by(json!({"kind": "cron_job"})),
        json!({"type": "context.undo", "count": 2}),
    ]);
    let expected = [
        "user: A",
        "system: compaction S",
        "user (superseded): /skill:wedge 2 | context skill_activation",
        "user (superseded): context cron_job",
    ];
    assert_eq!(script(&session.chats[0]), expected);
}

#[test]
fn a_failed_step_has_no_end() {
    let begin = json!({"type": "context.append_loop_event", "event": {"type": "step.begin"}});
    let end = json!({"type": "turn.ended", "reason": "failed", "error": {"message": "429"}});
    let reply = &read_lines(&[begin, end]).chats[0].messages[0];
    assert_eq!((reply.status, reply.error.as_deref()), (Some(MessageStatus::Error), Some("429")));
}

#[test]
fn a_migrated_copy_is_inherited_while_its_original_is_there() {
    let home = Home::new();
    let folder = format!(".kimi-code/sessions/wd_a/ses_{OLD}");
    home.write(&format!("{folder}/agents/main/wire.jsonl"), jsonl(&[typed("A")]));
    let state = json!({"custom": {"kimi_cli_session_id": OLD}});
    home.write(&format!("{folder}/state.json"), state.to_string());
    let index = json!({"sessionId": format!("ses_{OLD}"), "workDir": "a"});
    home.write(".kimi-code/session_index.jsonl", jsonl(&[index]));
    let copy = || home.history().get(&format!("kimi:ses_{OLD}")).unwrap();
    assert_eq!(script(&copy().chats[0]), ["user: A"]);
    home.write(&format!("{BUCKET}/{OLD}/wire.jsonl"), jsonl(&[said("Hi")]));
    assert_eq!(script(&copy().chats[0]), ["user (inherited): A"]);
}

#[test]
fn a_bare_context_is_a_session() {
    let call = json!({"id": "1", "function": {"name": "Shell", "arguments": "{}"}});
    let context = jsonl(&[
        json!({"role": "_usage", "token_count": 9}),
        json!({"role": "user", "content": "<system>CHECKPOINT 0</system>"}),
        json!({"role": "user", "content": "Go"}),
        json!({"role": "assistant", "content": [], "tool_calls": [call]}),
        json!({"role": "tool", "tool_call_id": "1", "content": "<system>ERROR: No.</system>"}),
    ]);
    for name in [format!("{OLD}.jsonl"), format!("{OLD}/context.jsonl")] {
        let home = Home::new();
        home.write(&format!("{BUCKET}/{name}"), &context);
        home.write(&format!("{BUCKET}/{OLD}_1.jsonl"), &context);
        home.write(".kimi/kimi.json", r#"{"work_dirs": [{"path": "a"}]}"#);
        let [session] = &home.sessions()[..] else { panic!("{name}") };
        let expected = [
            "user: context system",
            "user: Go",
            "assistant: call Shell {}",
            "tool: result error ERROR: No.",
        ];
        assert_eq!(script(&session.chats[0]), expected);
        assert_eq!((&*session.id, session.cwd.as_deref(), output(session)), (OLD, Some("a"), None));
    }
}

#[test]
fn retries_old_subagents_and_questions_on_the_side() {
    let nested = |inner: Value| {
        event("SubagentEvent", json!({"task_tool_call_id": "t", "event": inner["message"]}))
    };
    let session = read_lines(&[
        said("Hal"),
        event("StepRetry", json!({})),
        event("ToolCall", json!({"id": "t", "function": {"name": "Task", "arguments": "{}"}})),
        status("m", 5),
        status("m", 5),
        nested(said("Inner")),
        nested(status("n", 7)),
        event("BtwBegin", json!({"id": "b", "question": "Why?"})),
        event("BtwEnd", json!({"id": "b", "response": "So."})),
    ]);
    let scripts: Vec<_> =
        session.chats.iter().map(|chat| (chat.kind, script(chat).join("; "))).collect();
    let expected = [
        (ChatKind::Main, "assistant (superseded): Hal; assistant: call Task {}"),
        (ChatKind::Subagent, "assistant: Inner"),
        (ChatKind::Side, "user: Why?; assistant: So."),
    ];
    assert_eq!(scripts, expected.map(|(kind, text)| (kind, text.to_owned())));
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("t"));
    assert_eq!(output(&session), Some(12));
}

#[test]
fn a_fork_of_kimi_cli_pays_only_for_its_own_calls() {
    let home = Home::new();
    let start = [event("TurnBegin", json!({"user_input": "A"})), status("m", 5)];
    home.write(&format!("{BUCKET}/z/wire.jsonl"), jsonl(&start));
    let more = [event("TurnBegin", json!({"user_input": "B"})), status("n", 7)];
    home.write(&format!("{BUCKET}/f/wire.jsonl"), jsonl(&[start, more].concat()));
    home.write(&format!("{BUCKET}/f/state.json"), r#"{"custom_title": "Fork: A"}"#);
    let sessions = home.sessions();
    assert_eq!(sessions.iter().map(output).collect::<Vec<_>>(), [Some(5), Some(7)]);
    assert_eq!(sessions[1].forked_from.as_ref().unwrap().key.as_deref(), Some("kimi:z"));
}

#[test]
fn a_summary_comes_from_the_next_context() {
    let home = Home::new();
    let context = |text: &str| jsonl(&[json!({"role": "user", "content": text})]);
    home.write(&format!("{BUCKET}/s/wire.jsonl"), jsonl(&[event("CompactionEnd", json!({}))]));
    home.write(&format!("{BUCKET}/s/context_1.jsonl"), context("A"));
    let summary = "<system>Previous context has been compacted. Here:</system>Short";
    home.write(&format!("{BUCKET}/s/context.jsonl"), context(summary));
    assert_eq!(script(&home.sessions()[0].chats[0]), ["system: compaction Short"]);
}
