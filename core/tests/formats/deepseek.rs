use crate::common::{Home, counts, fixture_home, jsonl, script};
use agentscroll::{ChatKind, MessageStatus, Part, Session};
use serde_json::{Value, json};

fn log(header: Value, events: &[(&str, Value)]) -> String {
    let mut first = json!({"type": "session", "version": 4, "id": "s", "createdAt": 5, "cwd": "/k", "delegationDepth": 0});
    first.as_object_mut().unwrap().extend(header.as_object().unwrap().clone());
    let event = |(seq, (kind, data)): (usize, &(&str, Value))| json!({"type": kind, "seq": seq, "time": 10 + seq, "data": data});
    jsonl(&[first]) + &jsonl(&events.iter().enumerate().map(event).collect::<Vec<_>>())
}

fn read(header: Value, events: &[(&str, Value)]) -> Session {
    let session = agentscroll::read_bytes(log(header, events)).unwrap();
    assert_eq!(session.diagnostics, []);
    session
}

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn user(said: &str) -> (&'static str, Value) {
    ("user/message", json!({"content": text(said), "source": {"kind": "user"}}))
}

fn reply(content: Value) -> (&'static str, Value) {
    ("assistant/message", json!({"message": {"content": content}, "usage": {"inputTokens": 10}}))
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    json!({"type": "tool-call", "id": id, "name": name, "arguments": arguments.to_string()})
}

fn chunk(chunk: Value) -> (&'static str, Value) {
    ("assistant/chunk", json!({"chunk": chunk}))
}

#[test]
fn the_fixture() {
    let session =
        fixture_home().get("deepseek:session-6d5e0a7c-91b3-4c2e-8f47-2a9c1d0e5b11").unwrap();
    let prompt = format!(
        "user: Why did the bisque firing crack the bowls? | attachment sha256:{}",
        "5e".repeat(32)
    );
    assert_eq!(
        script(&session.chats[0]),
        [
            &prompt,
            "user: context runtime-context",
            r#"assistant: reasoning The ramp may be too fast. | Checking the ramp. | call bash {"command":"./check-ramp"}"#,
            "tool: result error too fast\n[exit code: 1]",
            r#"assistant: call edit {"file_path":"bisque.toml","old_string":"200","new_string":"80"} | call subagent {"description":"Count firings","prompt":"Count the fast firings."}"#,
            "tool: result ok Updated. | edit update /home/dev/projects/kiln/bisque.toml",
            "tool: result ok Three.",
            "system: compaction The ramp is now 80.",
            "assistant: The ramp was too fast in three firings.",
        ]
    );
    assert_eq!(session.title.unwrap(), "Cracked bisque");
    assert_eq!(counts(&session.usage.unwrap()), [Some(240), Some(140), None, Some(52)]);
    let child = &session.chats[1];
    assert_eq!(child.title.as_deref(), Some("Count firings"));
    assert_eq!(child.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("dsh_3"));
}

#[test]
fn a_stream_counts_only_where_no_message_follows() {
    let usage = |count| chunk(json!({"type": "usage", "usage": {"inputTokens": count}}));
    let session = read(
        json!({"version": 0}),
        &[
            (
                "request/header",
                json!({"header": {"config": {"model": "m"}, "system": "Be brief."}}),
            ),
            usage(3),
            chunk(
                json!({"type": "finish", "reason": {"kind": "error", "failure": {"message": "busy"}}}),
            ),
            chunk(json!({"type": "text-delta", "index": 0, "text": "Yes"})),
            usage(10),
            reply(text("Yes")),
            ("reasoning-chunks", json!({"index": 0, "texts": ["H", "m", "."]})),
            chunk(json!({"type": "text-delta", "index": 1, "text": "Ha"})),
            ("text-chunks", json!({"index": 1, "texts": ["l", "f"]})),
            (
                "tool-call-chunks",
                json!({"index": 2, "id": "c", "name": "bash", "args": ["{", "\"a"]}),
            ),
        ],
    );
    assert_eq!(
        script(&session.chats[0]),
        [
            "system: context system-prompt",
            "assistant (superseded):",
            "assistant: Yes",
            r#"assistant: reasoning Hm. | Half | call bash "{\"a""#,
        ]
    );
    let [_, failed, _, cut] = session.messages() else { panic!() };
    assert_eq!((failed.error.as_deref(), failed.model.as_deref()), (Some("busy"), Some("m")));
    assert_eq!(cut.status, Some(MessageStatus::InProgress));
    assert_eq!(session.usage.unwrap().input, Some(13));
}

#[test]
fn attempts_are_paid_for() {
    let attempt = || {
        (
            "assistant/attempt",
            json!({"stream": [
                {"type": "text-chunks", "index": 0, "texts": ["N", "o"]},
                {"type": "chunk", "chunk": {"type": "usage", "usage": {"inputTokens": 2}}},
            ]}),
        )
    };
    let stop = ("turn/end", json!({"reason": {"kind": "aborted"}}));
    let session = read(json!({}), &[attempt(), reply(text("Yes")), attempt(), stop]);
    assert_eq!(
        script(&session.chats[0]),
        ["assistant (superseded): No", "assistant: Yes", "assistant: No"]
    );
    assert_eq!(session.messages()[2].status, Some(MessageStatus::Cancelled));
    assert_eq!(session.usage.unwrap().input, Some(14));
}

#[test]
fn a_fork_inherits_up_to_its_last_mark() {
    let mark = |data| ("session/end-seed", data);
    let copied = || mark(json!({"inherited": true}));
    let events = [user("a"), copied(), reply(text("b")), copied(), user("c"), mark(json!({}))];
    for header in [
        json!({"parentSession": "p", "isSeeded": true}),
        json!({"parentSession": "p", "version": 0, "seedLength": 3}),
    ] {
        let session = read(header, &events);
        assert_eq!(
            script(&session.chats[0]),
            ["user (inherited): a", "assistant (inherited): b", "user: c"]
        );
        assert_eq!(
            (session.usage, session.forked_from.unwrap().key.unwrap()),
            (None, "deepseek:p".into())
        );
    }
}

#[test]
fn results_have_their_true_status() {
    let job = ("job/settled", json!({"toolCall": {"callId": "c"}, "detail": "exit code: 0"}));
    let asked = ("approval/asked", json!({"id": "q", "callId": "c"}));
    let refused = ("approval/decided", json!({"id": "q", "outcome": "rejected"}));
    for (tool, between, output, code, expected) in [
        ("bash", vec![], "[exit code: 2]", None, Some("error")),
        ("bash", vec![job], "[exit code: 2]", None, Some("ok")),
        ("read", vec![], "[exit code: 2]", None, Some("ok")),
        ("write", vec![asked, refused], "no", Some("X"), Some("denied")),
        ("write", vec![], "no", Some("TOOL_NOT_STARTED"), Some("cancelled")),
        ("write", vec![], "no", Some("TOOL_OUTCOME_UNKNOWN"), None),
    ] {
        let wrapper = json!({"type": "tool-result", "toolCallId": "c", "content": text(output), "isError": code.is_some()});
        let result =
            ("tool/result", json!({"message": {"content": [wrapper]}, "error": {"code": code}}));
        let events = [
            vec![reply(json!([call("c", tool, json!({"file_path": "f"}))]))],
            between,
            vec![result],
        ];
        let session = read(json!({"version": 3}), &events.concat());
        let [Part::ToolResult(result)] = &session.messages()[1].parts[..] else { panic!() };
        assert_eq!(result.status.map(|status| status.as_str()), expected, "{tool} {code:?}");
    }
}

#[test]
fn a_script_has_calls_of_its_own_and_a_restated_result_is_none() {
    let nested = json!({"subCallId": "c:1", "name": "write", "arguments": {"path": "f"}, "content": text("done")});
    let events = [("tool/ptc-dispatch-start", nested.clone()), ("tool/ptc-dispatch", nested)];
    let restated = json!({"type": "tool/result", "data": {}, "surfaceOp": {"op": "replace", "startSeq": 1, "endSeq": 1}});
    let session = agentscroll::read_bytes(log(json!({}), &events) + &jsonl(&[restated])).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [r#"assistant: call write {"path":"f"}"#, "tool: result ok done | edit update /k/f"]
    );
}

#[test]
fn the_newest_generation_and_all_descendants_make_one_session() {
    let home = Home::new();
    let write = |path: &str, header, events: &[_]| {
        home.write(&format!(".dsh/sessions/{path}.jsonl"), log(header, events))
    };
    let child = |id, parent, origin| json!({"id": id, "parentSession": parent, "origin": origin});
    let spawn = |id, prompt| call(id, "subagent_fork", json!({"prompt": prompt}));
    write("p/s/session", json!({"version": 0}), &[user("stale")]);
    write(
        "p/s/session.v4",
        json!({}),
        &[user("new"), reply(json!([spawn("1", "x"), spawn("2", "y")]))],
    );
    write("p/b/session.v4", child("b", "s", "subagent"), &[user("x")]);
    write("q/a/session.v4", child("a", "b", "side"), &[user("z")]);
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!((session.messages()[0].text(), session.sources.len()), ("new".into(), 3));
    let chats: Vec<_> = session
        .chats
        .iter()
        .filter_map(|chat| Some((chat.kind, chat.parent.as_ref()?)))
        .map(|(kind, parent)| (kind, &*parent.chat_id, parent.tool_call_id.as_deref()))
        .collect();
    assert_eq!(chats, [(ChatKind::Subagent, "main", Some("1")), (ChatKind::Side, "b", None)]);
}

#[cfg(feature = "zstd")]
#[test]
fn every_whole_frame_is_read_wherever_the_file_is_cut() {
    let lines = log(json!({}), &[user("a"), user("b")]);
    let frames: Vec<_> = lines
        .split_inclusive('\n')
        .map(|line| zstd::encode_all(line.as_bytes(), 0).unwrap())
        .collect();
    let (bytes, reader) = (frames.concat(), agentscroll::Reader::new().agent("deepseek"));
    for (end, prompts, warns) in [(bytes.len(), 2, false), (bytes.len() - 9, 1, true), (9, 0, true)]
    {
        let session = reader.read_bytes(&bytes[..end]).unwrap();
        assert_eq!((session.counts.prompts, !session.diagnostics.is_empty()), (prompts, warns));
    }
}
