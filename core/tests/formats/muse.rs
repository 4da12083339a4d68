use crate::common::{Home, counts, fixture_home, jsonl, read_lines, script};
use agentscroll::{ChatKind, MessageStatus};
use serde_json::{Value, json};

fn record(stream: &str, kind: &str, payload: Value) -> Value {
    json!({"stream": {"id": stream}, "payload_type": kind, "payload": payload})
}

fn event(stream: &str, kind: &str, event: Value) -> Value {
    record(stream, "runtime.session", json!({"kind": kind, "event": event}))
}

fn run(inner: Value) -> Value {
    event("s", "run", inner)
}

fn started(stream: &str, prompt: &str) -> Value {
    event(stream, "run", json!({"kind": "started", "prompt": prompt}))
}

#[test]
fn the_fixture() {
    let session = fixture_home().get("muse:3e05e000-51f2-7a10-8c44-9b27d6e1a001").unwrap();
    let expected = [
        "user: Correct the shrinkage.",
        r#"assistant: reasoning Measure first. | call bash {"command":"make shrink"} | call edit_file {"path":"clay.toml","find":"12","replace":"14"} | call subagent_spawn {"objective":"Size a mug."}"#,
        r#"tool: result error 12% is too little | result ok edited | edit update /home/dev/projects/kiln/clay.toml | result ok {"status": "accepted", "subagent_id": "3e05e000-51f2-7a10-8c44-9b27d6e1a002"}"#,
        "assistant: It is 14% now.",
        "system: compaction Shrinkage is 14%.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    let sums = [100 + 50 + 70 + 30, 100, 0, 10 + 20 + 7 + 3];
    assert_eq!(counts(session.usage.as_ref().unwrap()), sums.map(Some));
    assert_eq!(session.title.as_deref(), Some("Shrinkage"));
    assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("stoneware"));
    assert_eq!(
        session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(),
        Some("call_muse2")
    );
    assert_eq!(agentscroll::read(&session.sources[1].path).unwrap(), session);
}

#[test]
fn another_streams_runs_are_not_the_persons() {
    let metadata = record("s", "runtime.session.metadata", json!({"workspace_root": "/r"}));
    let frame = json!({"retained_frame": "f", "children": [{"record_json": started("s", "Go").to_string()}]});
    let session = read_lines(&[started("c", "Task"), metadata, frame, started("s", "")]);
    assert_eq!((&*session.id, session.cwd.as_deref()), ("s", Some("/r")));
    assert_eq!(
        session.chats.iter().map(script).collect::<Vec<_>>(),
        [["user: Go"], ["user: Task"]]
    );
}

#[test]
fn steering_refusal_failure_and_retraction() {
    let inbox = |source| {
        run(json!({"kind": "inbox_item_queued", "source": {"source": source}, "body": "Stop"}))
    };
    let session = read_lines(&[
        started("s", "Oops"),
        run(json!({"kind": "run_retracted"})),
        started("s", "Go"),
        run(
            json!({"kind": "assistant_tool_calls_committed", "tool_calls": [{"call_id": "1", "name": "bash"}]}),
        ),
        event("s", "approval", json!({"pending_action_id": "p", "tool_call_id": "1"})),
        event("s", "approval", json!({"pending_action_id": "p", "decision": "denied"})),
        run(json!({"kind": "tool_result", "call_id": "1", "text": "tool failed: no"})),
        inbox("user_steer"),
        inbox("subagent_result"),
        run(json!({"kind": "terminal", "terminal": "failed", "reason": "timeout"})),
    ]);
    let expected = [
        "user (superseded): Oops",
        "user: Go",
        "assistant: call bash null",
        "tool: result denied tool failed: no",
        "user: Stop",
        "user: context subagent_result",
        "assistant:",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.messages()[6].status, Some(MessageStatus::Error));
}

#[test]
fn a_childs_approvals_join_it_and_an_observer_is_a_side_chat() {
    let (home, day) = (Home::new(), ".local/share/muse/sessions/2026/03/02");
    let link =
        run(json!({"kind": "memory_reminder_child_session_linked", "child_session_id": "c"}));
    let parent = [started("s", "Go"), link, started("c", "Watch")];
    home.write(&format!("{day}/s/session.jsonl"), jsonl(&parent));
    home.write(&format!("{day}/s/subagent/c/session.jsonl"), jsonl(&[started("c", "Watch")]));
    let review = event("c", "approval", json!({"usage": {"output_tokens": 4}}));
    home.write(&format!("{day}/c/session.jsonl"), jsonl(&[review]));
    let [session] = &home.sessions()[..] else { panic!() };
    let [_, child] = &session.chats[..] else { panic!() };
    assert_eq!(
        (child.kind, script(child).join("; ")),
        (ChatKind::Side, "user: Watch; system:".into())
    );
    assert_eq!(session.usage.as_ref().unwrap().output, Some(4));
}
