//! Deep values, in every fixture, on a small stack.

use super::child::capped;
use crate::common::{Home, fixture};
use crate::trial::json::{self, Node, spliced};
use crate::trial::{Form, Trial, each_piece};
use agentscroll::{DiagnosticCode, Reader};

/// Reads the content in every way, and serialises, compares and drops what comes out.
fn exercise(trial: &Trial<'_>, bytes: &[u8]) -> crate::trial::Outcome {
    let outcome = trial.read(bytes);
    assert_eq!(outcome.messages, outcome.messages.clone());
    assert!(serde_json::to_string(&outcome.messages).is_ok(), "{}", trial.piece.name);
    if trial.is_alone() {
        agentscroll::validate_bytes(bytes).ok();
        agentscroll::records_bytes(bytes).into_iter().flatten().for_each(drop);
    }
    outcome
}

fn nested(depth: usize) -> String {
    format!("{}0{}", "[{\"a\":".repeat(depth / 2), "}]".repeat(depth / 2))
}

#[test]
fn a_deep_value_costs_at_most_its_record() {
    capped(|| {
        each_piece(&[], |trial| {
            let bytes = &trial.piece.bytes;
            let roots = if trial.piece.is_json() { json::nodes(bytes) } else { Vec::new() };
            for (_, node) in trial.draw(roots.iter().flat_map(Node::descendants)) {
                let values =
                    [nested(480), nested(20_000), serde_json::json!(nested(20_000)).to_string()];
                for value in trial.draw(values) {
                    let outcome = exercise(trial, &spliced(bytes, node.span.clone(), value));
                    let has_failed = outcome.error.is_some() && !trial.is_alone();
                    trial.note(
                        "deep",
                        node.span.start,
                        (!has_failed).then_some(()).ok_or("failed".into()),
                    );
                }
            }
        });
    });
}

/// Formats with values that can hold their own kind, each wrapped in itself as deep as is allowed.
#[test]
fn recursive_shapes_do_not_overflow_the_stack() {
    let shapes = [
        (
            "claude-code",
            r#"{"type":"user","uuid":"a","message":{"role":"user","content":[{"type":"text","text":"Fire"},@]}}"#,
            r#"{"type":"tool_result","tool_use_id":"t","content":[@]}"#,
            250,
        ),
        (
            "kimi",
            "{\"timestamp\":1772442000,\"message\":{\"type\":\"TurnBegin\",\"payload\":{\"user_input\":\"Fire\"}}}\n{\"timestamp\":1772442000,\"message\":@}",
            r#"{"type":"SubagentEvent","payload":{"task_tool_call_id":"t","event":@}}"#,
            250,
        ),
        (
            "copilot-chat",
            r#"{"responderUsername":"","requests":[{"message":"Fire","result":{"metadata":{"toolCallResults":{"t":{"content":[{"$mid":23,"value":{"node":@}}]}}}}}]}"#,
            r#"{"type":1,"children":[@]}"#,
            245,
        ),
        (
            "openclaw",
            r#"{"type":"message","id":"a","message":{"role":"user","content":"Fire"},"x":@}"#,
            r#"{"apiKey":1,"a":@}"#,
            500,
        ),
    ];
    capped(|| {
        for (agent, frame, shape, depth) in shapes {
            let text = (0..depth)
                .fold(frame.to_owned(), |text, _| text.replace('@', shape))
                .replace('@', "null");
            let reader = Reader::new().agent(agent);
            assert_eq!(reader.read_bytes(&*text).unwrap().counts.prompts, 1, "{agent}");
            reader.validate_bytes(&*text).unwrap();
            assert!(reader.records_bytes(&*text).unwrap().all(|record| record.is_ok()), "{agent}");
        }
    });
}

#[test]
fn json_that_is_too_deep_inside_a_string_stays_a_string() {
    let call = serde_json::json!({"type": "response_item", "payload":
        {"type": "function_call", "name": "plan", "call_id": "c", "arguments": nested(100_000)}});
    capped(|| {
        let session = Reader::new().agent("codex").read_bytes(call.to_string()).unwrap();
        let agentscroll::Part::ToolCall(read) = &session.messages()[0].parts[0] else { panic!() };
        assert_eq!(read.input.parse::<String>().unwrap(), nested(100_000));
    });
}

#[test]
fn deep_xml_is_read() {
    capped(|| {
        let path = fixture("home/.config/JetBrains/PyCharm2026.1/workspace/2kiln5c1e.xml");
        let clean = std::fs::read_to_string(path).unwrap();
        let deep =
            format!("{}{}<SerializedChatMessage>", "<a>".repeat(100_000), "</a>".repeat(100_000));
        let home = Home::new();
        let prompts = |text: &str| -> u64 {
            let sessions = agentscroll::read_all(home.write("a.xml", text)).unwrap();
            sessions.iter().map(|it| it.counts.prompts).sum()
        };
        assert!(prompts(&clean) > 0);
        assert_eq!(prompts(&clean.replacen("<SerializedChatMessage>", &deep, 1)), prompts(&clean));
    });
}

/// Groups that open for ever, and a field that claims 2^62 bytes.
#[test]
fn hostile_protobuf_costs_its_cell() {
    let values = [[0xfb, 0x7f].repeat(100_000), [&[0x0a][..], &[0x80; 8], &[0x40]].concat()];
    capped(|| {
        let reported = std::cell::Cell::new(0);
        each_piece(&[], |trial| {
            for value in values.iter().filter(|_| trial.piece.form == Form::Binary) {
                let outcome = exercise(trial, value);
                let is_reported =
                    outcome.diagnostics.iter().any(|it| it.code == DiagnosticCode::BadRecord);
                reported.set(reported.get() + usize::from(is_reported));
                assert_eq!(
                    outcome.headers.len(),
                    trial.clean.headers.len(),
                    "{}",
                    trial.piece.name
                );
            }
        });
        assert!(reported.get() > 0);
    });
}
