use super::*;

#[test]
fn the_output_tells_how_a_call_ended() {
    let cases = [
        (r#"{"output":"x","metadata":{"exit_code":0}}"#, "ok x"),
        (r#"{"output":"x","metadata":{"exit_code":3}}"#, "error x"),
        ("Exit code: 1\nWall time: 2 seconds\nOutput:\nx", "error x"),
        ("Chunk ID: 1\nProcess exited with code 0\nOutput:\nExit code: 1", "ok Exit code: 1"),
        ("Chunk ID: 1\nProcess running with session ID 4\nOutput:\nx", "unknown x"),
        ("Script failed\nWall time 0.1 seconds\nOutput:\nx", "error x"),
        (
            "Wall time: 1.5 seconds\naborted by user",
            "cancelled Wall time: 1.5 seconds\naborted by user",
        ),
        ("patch rejected by user", "denied patch rejected by user"),
        ("x", "unknown x"),
    ];
    for (text, expected) in cases {
        let session = read(&[call("c", "shell"), output("c", text)]);
        assert_eq!(script(&session.chats[0])[1], format!("tool: result {expected}"));
    }
}

#[test]
fn events_add_to_a_result() {
    let failed = || event("mcp_tool_call_end", json!({"call_id": "c", "result": {"Err": "x"}}));
    let ran = |id, code| completed("CommandExecution", json!({"id": id, "exit_code": code}));
    let script_output = output("c", "Script completed\nOutput:\n");
    let (asks, fails) = ("assistant: call f {}", "tool: result error");
    check_stories(&[
        (vec![call("c", "f"), failed(), output("c", "")], &format!("{asks}; {fails}")),
        (vec![call("c", "f"), output("c", ""), failed()], &format!("{asks}; {fails}")),
        (
            vec![call("c", "f"), call("d", "g"), failed(), output("d", ""), output("c", "")],
            &format!("{asks} | call g {{}}; tool: result unknown; {fails}"),
        ),
        (
            vec![call("c", "exec"), ran("e1", 1), ran("e2", 0), script_output],
            &format!("assistant: call exec {{}}; {fails}"),
        ),
        (vec![call("c", "f")], asks),
    ]);
}

#[test]
fn a_patch_gives_edits_once_and_only_if_applied() {
    let patch = "*** Begin Patch\n*** Add File: a\n+1\n*** End Patch";
    let direct =
        item("custom_tool_call", json!({"call_id": "c", "name": "apply_patch", "input": patch}));
    let arguments = json!({"command": ["apply_patch", patch], "workdir": "sub"}).to_string();
    let shell =
        item("function_call", json!({"call_id": "c", "name": "shell", "arguments": arguments}));
    let changes = json!({"/kiln/a": {"type": "update", "move_path": "/kiln/b"}});
    let end =
        |ok| event("patch_apply_end", json!({"call_id": "c", "success": ok, "changes": changes}));
    let cases = [
        (vec![direct.clone(), output("c", "")], "unknown | edit create /kiln/a"),
        (vec![shell, output("c", "")], "unknown | edit create /kiln/sub/a"),
        (vec![direct.clone(), end(true), output("c", "")], "ok | edit rename /kiln/b"),
        (vec![direct.clone(), output("c", ""), end(true)], "ok | edit rename /kiln/b"),
        (vec![direct, end(false), output("c", "")], "error"),
    ];
    for (lines, expected) in cases {
        assert_eq!(script(&read(&lines).chats[0])[1..], [format!("tool: result {expected}")]);
    }
}

#[test]
fn calls_of_every_kind_have_a_name_and_json_input() {
    let session = read(&[
        item("function_call", json!({"call_id": "1", "name": "f", "arguments": "{oops"})),
        item("function_call", json!({"call_id": "2", "name": "g", "namespace": "mcp__clay__"})),
        item("local_shell_call", json!({"call_id": "3", "action": {"command": ["ls"]}})),
        item("web_search_call", json!({"action": {"query": "cone"}})),
    ]);
    let seen: Vec<_> = calls(&session)
        .iter()
        .map(|it| format!("{} {} {}", it.name, it.category, it.input))
        .collect();
    let expected = [
        r#"f other "{oops""#,
        "g mcp null",
        r#"local_shell shell {"command":["ls"]}"#,
        r#"web_search web {"query":"cone"}"#,
    ];
    assert_eq!(seen, expected);
    assert_eq!(calls(&session)[1].mcp_server.as_deref(), Some("clay"));
}
