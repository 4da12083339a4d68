use super::*;

fn answered(tool: Value, words: &str, failed: bool, members: Value) -> Session {
    let mut answer = with(result("1>2", "a", words), members);
    answer["message"]["content"][0]["is_error"] = json!(failed);
    read(&[piece(">1", "r", tool, 1), answer])
}

#[test]
fn status_and_exit_code() {
    for (words, failed, members, status, code) in [
        ("fine", false, json!({}), "ok", None),
        ("Exit code 3", false, json!({}), "ok", None),
        (
            "Exit code 127\nno such glaze",
            true,
            json!({"toolUseResult": "Error"}),
            "error",
            Some(127),
        ),
        ("No such file", true, json!({"toolUseResult": []}), "error", None),
        ("The user doesn't want to go on", true, json!({}), "denied", None),
        ("No", true, json!({"toolDenialKind": "user-rejected"}), "denied", None),
        ("[Request interrupted by user]", true, json!({}), "cancelled", None),
        ("half", false, json!({"toolUseResult": {"interrupted": true}}), "cancelled", None),
    ] {
        let session = answered(call("a", "Bash", json!({})), words, failed, members);
        let result = first_result(&session);
        assert_eq!((result.status.unwrap().as_str(), result.exit_code), (status, code), "{words}");
    }
}

#[test]
fn an_edit_needs_a_good_result() {
    let change = json!({"file_path": "/f", "old_string": "a", "new_string": "b"});
    let whole = json!({"file_path": "/f", "content": "b"});
    for (name, input, kind, failed, expected) in [
        ("Edit", change.clone(), None, false, "ok | edit update /f"),
        ("Edit", change.clone(), None, true, "error"),
        (
            "Edit",
            with(change.clone(), json!({"old_string": ""})),
            None,
            false,
            "ok | edit create /f",
        ),
        ("Write", whole.clone(), Some("create"), false, "ok | edit create /f"),
        ("Write", whole, Some("update"), false, "ok | edit update /f"),
        (
            "MultiEdit",
            json!({"file_path": "/f", "edits": [change, change]}),
            None,
            false,
            "ok | edit update /f | edit update /f",
        ),
        (
            "NotebookEdit",
            json!({"notebook_path": "/n", "new_source": "b"}),
            None,
            false,
            "ok | edit update /n",
        ),
    ] {
        let session =
            answered(call("a", name, input), "", failed, json!({"toolUseResult": {"type": kind}}));
        assert_eq!(script(&session.chats[0])[1], format!("tool: result {expected}"));
    }
}

#[test]
fn an_mcp_call_with_long_output() {
    let twin = json!({"toolUseResult": {"persistedOutputPath": "/out.txt"}});
    let session = answered(call("a", "mcp__kiln__read_probe", json!({})), "start", false, twin);
    let Some(Part::ToolCall(call)) = parts(&session).next() else { panic!("no call") };
    assert_eq!((call.category, call.mcp_server.as_deref()), (ToolCategory::Mcp, Some("kiln")));
    assert_eq!(script(&session.chats[0])[1], "tool: result ok start | attachment /out.txt");
}
