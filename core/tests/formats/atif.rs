use crate::common::{Home, counts, script};
use agentscroll::{History, Reader};
use serde_json::{Value, json};

fn trajectory(id: &str, steps: Value) -> String {
    json!({"schema_version": "ATIF-v1.5", "session_id": id, "agent": {"name": id}, "steps": steps})
        .to_string()
}

#[test]
fn a_trajectory_brings_its_subagents() {
    let home = Home::new();
    let child = |path| json!([{"session_id": "scout", "trajectory_path": path}]);
    let path = home.write("kiln.trajectory.json", trajectory("kiln", json!([
        {"step_id": 1, "source": "user", "message": "<context>x</context>\n<userRequest>\nCone?\n</userRequest>"},
        {"step_id": 2, "source": "agent", "message": "Asking.", "reasoning_content": "Hm.",
            "tool_calls": [{"tool_call_id": "c", "function_name": "ask", "arguments": {}}],
            "observation": {"results": [{"source_call_id": "c", "content": "ERROR while calling tool: cold",
                "subagent_trajectory_ref": child("../scout.trajectory.json")}]},
            "metrics": {"prompt_tokens": 100, "cached_tokens": 60, "completion_tokens": 5, "time_to_first_token_ms": 30}},
    ])));
    home.write("scout.trajectory.json", trajectory("scout", json!([
        {"step_id": 1, "source": "agent", "message": "Six.", "metrics": {"completion_tokens": 2}},
    ])));
    let session = agentscroll::read(path).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context - | Cone?",
            "assistant: reasoning Hm. | Asking. | call ask {}",
            "tool: result error ERROR while calling tool: cold",
        ]
    );
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("c"));
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(40), Some(60), None, Some(7)]);
    assert_eq!(session.messages()[1].first_token_ms, Some(30));
    assert_eq!(History::of([home.path("")]).sessions().count(), 1);
}

#[test]
fn devins_members_count() {
    let text = trajectory(
        "kiln",
        json!([
            {"source": "user", "message": "Rules", "metadata": {"is_user_input": false}},
            {"source": "agent", "message": [{"type": "text", "text": "A"}], "model_name": "Shown", "extra": {"generation_model": "m"},
                "metrics": {"prompt_tokens": 100, "cached_tokens": 60, "extra": {"cache_creation_input_tokens": 30}}},
            {"source": "agent", "message": "B", "metadata": {"metrics": {"input_tokens": 1, "cache_read_tokens": 2, "output_tokens": 3}}},
        ]),
    );
    let session = Reader::new().agent("copilot-chat").read_bytes(text).unwrap();
    assert_eq!(script(&session.chats[0]), ["user: context -", "assistant: A", "assistant: B"]);
    assert_eq!(session.messages()[1].model.as_deref(), Some("m"));
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(11), Some(62), Some(30), Some(3)]);
}
