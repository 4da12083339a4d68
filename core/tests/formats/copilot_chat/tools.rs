use super::*;

/// Each call's id, name and input, and the text of its result.
fn joined(session: &Session) -> Vec<String> {
    let line = |call: &&ToolCall| {
        let result = results(session).into_iter().find(|it| it.call_id == call.id);
        let text = result.map_or("-", |result| &result.text);
        format!("{} {} {} {text}", call.id, call.name, call.input)
    };
    calls(session).iter().map(line).collect()
}

#[test]
fn ids_join_whatever_the_order() {
    let part = |id| shown(id, "copilot_readFile", json!({}));
    let round =
        [made("a__vscode-1", "read_file", json!(1)), made("b__vscode-2", "read_file", json!(2))];
    let session = turn(json!({
        "response": [part("b"), part("a")],
        "result": result(json!([round]), &[("a__vscode-1", "A"), ("b__vscode-2", "B")]),
    }));
    assert_eq!(joined(&session), ["b read_file 2 B", "a read_file 1 A"]);
    assert_eq!(calls(&session)[0].native_id.as_deref(), Some("b__vscode-2"));
    assert_eq!(session.messages()[1].parts.len(), 2);
}

#[test]
fn unrelated_ids_join_by_name_and_both_sides_keep_their_extras() {
    let part = |id, tool| shown(id, tool, json!({}));
    let rounds = json!([
        [made("a", "list_dir", json!(1))],
        [made("b", "grep_search", json!(2))],
        [made("c", "list_dir", json!(3))],
    ]);
    let session = turn(json!({
        "response": [
            part("p", "copilot_listDirectory"),
            part("x", "vscode_editFile_internal"),
            part("q", "manage_todo_list"),
            part("r", "copilot_listDirectory"),
        ],
        "result": result(rounds, &[("a", "A"), ("b", "B"), ("c", "C")]),
    }));
    let expected =
        ["p list_dir 1 A", "q manage_todo_list null -", "b grep_search 2 B", "r list_dir 3 C"];
    assert_eq!(joined(&session), expected);
}

#[test]
fn a_tool_with_two_unknown_names_is_one_call() {
    let session = turn(json!({
        "response": [shown("p", "copilot_stirGlaze", json!({}))],
        "result": result(json!([[made("a", "stir", json!(1))]]), &[("a", "A")]),
    }));
    assert_eq!(joined(&session), ["p stir 1 A"]);
}

#[test]
fn a_command_finds_its_own_entry_however_it_is_escaped() {
    let second =
        json!({"id": "b", "name": "run_in_terminal", "arguments": r#"{"command":"a \u0026 b"}"#});
    let rounds = json!([[made("a", "run_in_terminal", json!({"command": "ls"}))], [second]]);
    let session = turn(json!({
        "response": [terminal("p", "a & b", json!({}))],
        "result": result(rounds, &[("a", "A"), ("b", "B")]),
    }));
    assert_eq!(
        joined(&session),
        [
            r#"a run_in_terminal {"command":"ls"} A"#,
            r#"p run_in_terminal {"command":"a \u0026 b"} B"#,
        ]
    );
}

#[test]
fn calls_that_share_an_id_keep_their_own_results() {
    let round = [made("c__vscode-1", "look", json!(1)), made("c__vscode-2", "look", json!(2))];
    let result = result(json!([round]), &[("c__vscode-1", "A"), ("c__vscode-2", "B")]);
    assert_eq!(joined(&turn(json!({"result": result}))), ["c look 1 A", "c~2 look 2 B"]);
}

#[test]
fn a_call_that_waits_for_continue_comes_once() {
    let run = |id, command| made(id, "run_in_terminal", json!({"command": command}));
    let mut stopped = result(json!([[run("a", "ls")]]), &[]);
    stopped["metadata"]["maxToolCallsExceeded"] = true.into();
    let output = json!({"terminalCommandOutput": {"text": "A"}});
    let pressed = json!({
        "confirmation": "Continue",
        "response": [terminal("p", "ls", output), terminal("q", "ls", json!({}))],
        "result": result(json!([[run("b", "ls")]]), &[("b", "B")]),
    });
    let requests = [request("ask", json!({"result": stopped})), request("more", pressed)];
    assert_eq!(
        joined(&read(flat(json!(requests[..1])))),
        [r#"a run_in_terminal {"command":"ls"} -"#]
    );
    assert_eq!(
        joined(&read(flat(json!(requests)))),
        [r#"a run_in_terminal {"command":"ls"} A"#, r#"q run_in_terminal {"command":"ls"} B"#,]
    );
}

#[test]
fn arguments_that_do_not_parse_stay_a_string() {
    let call = json!({"id": "a", "name": "look", "arguments": "{oops"});
    let session = turn(json!({"result": result(json!([[call]]), &[("a", "A")])}));
    assert_eq!(joined(&session), [r#"a look "{oops" A"#]);
}

#[test]
fn without_rounds_the_part_tells_what_it_can() {
    let data = |data| json!({"toolSpecificData": data});
    let details = |details| json!({"resultDetails": details});
    let text = json!([{"type": "embed", "value": "out", "isText": true}]);
    let image = json!({"type": "data", "mimeType": "image/png", "base64Data": "cG90"});
    let ended = json!({"kind": "terminal", "command": "ls",
        "terminalCommandOutput": {"text": "out"}, "terminalCommandState": {"exitCode": 0}});
    for (more, input, outcome) in [
        (json!({"isComplete": true, "isConfirmed": true}), "null", None),
        (json!({"isConfirmed": false}), "null", Some("denied")),
        (json!({"isConfirmed": {"type": 0}}), "null", Some("denied")),
        (json!({"isConfirmed": {"type": 5}}), "null", Some("denied")),
        (data(json!({"kind": "input", "rawInput": {"a": 1}})), r#"{"a":1}"#, None),
        (data(json!({"kind": "todoList", "todoList": []})), r#"{"todoList":[]}"#, None),
        (data(ended), r#"{"command":"ls"}"#, Some("ok out")),
        (
            data(json!({"kind": "simpleToolInvocation", "input": "in", "output": "out"})),
            r#""in""#,
            Some("ok out"),
        ),
        (data(json!({"kind": "resources", "values": [uri("/a")]})), "null", Some("ok /a")),
        (details(json!([uri("/a"), {"uri": uri("/b")}])), "null", Some("ok /a\n/b")),
        (
            details(json!({"input": "[1]", "output": text, "isError": true})),
            "[1]",
            Some("error out"),
        ),
        (details(json!({"output": image})), "null", Some("ok | attachment image/png")),
    ] {
        let mut expected = vec![format!("assistant: call t {input}")];
        expected.extend(outcome.map(|outcome| format!("tool: result {outcome}")));
        expected.push("assistant:".into());
        assert_eq!(answer(&turn(json!({"response": [shown("p", "t", more)]}))), expected);
    }
}

#[test]
fn a_failure_may_be_told_only_in_words() {
    let (plain, shell) = (shown("a", "t", json!({})), |more| terminal("a", "ls", more));
    for (part, text, status, code) in [
        (plain.clone(), "No ERROR while calling tool", Some("ok"), None),
        (plain.clone(), "ERROR while calling tool: gone", Some("error"), None),
        (plain.clone(), "ERROR: Your input to the tool was invalid", Some("error"), None),
        (plain.clone(), "Applying patch failed with error: x", Some("error"), None),
        (plain.clone(), "The user cancelled the tool call.", Some("cancelled"), None),
        (plain, "The user chose to skip the tool call", Some("denied"), None),
        (shell(json!({})), "out", None, None),
        (shell(json!({})), "out\nCommand exited with code 2", Some("error"), Some(2)),
        (shell(json!({"terminalCommandState": {"exitCode": 3}})), "out", Some("error"), Some(3)),
    ] {
        let result = result(json!([[made("a", "t", json!(1))]]), &[("a", text)]);
        let session = turn(json!({"response": [part], "result": result}));
        let found = results(&session)[0];
        assert_eq!((found.status.map(|it| it.as_str()), found.exit_code), (status, code), "{text}");
    }
}

#[test]
fn a_result_tree_is_known_by_its_shape() {
    let leaf = |text, own_line| json!({"type": 2, "text": text, "lineBreakBefore": own_line, "priority": 0.5});
    let inner = json!({"type": 1, "ctor": 2, "children": [leaf("b", false), leaf("c\n", true)]});
    let tree = json!({"node": {"type": 1, "children": [leaf("a", true), inner, leaf("d", true)]}});
    let document = json!({"type": 1, "ctor": 4, "props": {"data": "cG90", "mediaType": "a/pdf"}});
    for (content, expected) in [
        (json!([{"$mid": 22, "value": tree}]), "ab\nc\nd"),
        (json!([{"$mid": 23, "value": tree}]), "ab\nc\nd"),
        (json!([{"$mid": 21, "value": "a"}, {"$mid": 22, "value": "b"}]), "a\nb"),
        (
            json!([{"value": "a"}, {"$mid": 24, "mimeType": "i/png", "data": ""}]),
            "a | attachment i/png",
        ),
        (json!([{"value": "a"}, {"value": {"node": document}}]), "a | attachment a/pdf"),
    ] {
        let mut result = result(json!([[made("a", "t", json!(1))]]), &[]);
        result["metadata"]["toolCallResults"] = json!({"a": {"content": content}});
        let session = turn(json!({"response": [shown("a", "t", json!({}))], "result": result}));
        assert_eq!(answer(&session)[1], format!("tool: result ok {expected}"));
    }
}

#[test]
fn an_mcp_call_names_its_server() {
    let source = json!({"source": {"type": "mcp", "label": "kiln", "serverLabel": "Kiln"}});
    let session = turn(json!({"response": [shown("p", "temperature", source)]}));
    let call = calls(&session)[0];
    assert_eq!((call.category.as_str(), call.mcp_server.as_deref()), ("mcp", Some("kiln")));
}

#[test]
fn an_edit_goes_to_the_call_that_names_its_file() {
    let round = [
        made("a", "create_file", json!({"filePath": "/x/mod.rs", "content": "A"})),
        made(
            "b",
            "replace_string_in_file",
            json!({"filePath": "/y/mod.rs", "oldString": "o", "newString": "B"}),
        ),
        made("c", "apply_patch", json!({"input": "*** Begin Patch\n*** Add File: /z.rs\n+C"})),
    ];
    let part = |id| shown(id, "t", json!({}));
    let session = turn(json!({
        "response": [part("a"), part("b"), part("c"), edit("/y/mod.rs"), edit("/z.rs"), edit("/x/mod.rs")],
        "result": result(json!([round]), &[("a", ""), ("b", ""), ("c", "")]),
    }));
    let line = |it: &&FileEdit| {
        format!("{:?} {} {} {:?} {:?}", it.call_id, it.op, it.path, it.old, it.new)
    };
    assert_eq!(
        edits(&session).iter().map(line).collect::<Vec<_>>(),
        [
            r#"Some("a") create /x/mod.rs None Some("A")"#,
            r#"Some("b") update /y/mod.rs Some("o") Some("B")"#,
            r#"Some("c") create /z.rs None None"#,
        ]
    );
}

#[test]
fn an_older_subagent_owns_the_calls_that_follow_it() {
    let task = made("a", "runSubagent", json!({"description": "Look", "prompt": "Find it."}));
    let session = turn(json!({
        "response": [
            shown("p", "runSubagent", json!({})),
            shown("q", "copilot_readFile", json!({"fromSubAgent": true})),
            shown("r", "copilot_readFile", json!({})),
        ],
        "result": result(json!([[task], [made("b", "read_file", json!(1))]]), &[("a", "Found."), ("b", "B")]),
    }));
    assert_eq!(joined(&session)[1], "r read_file 1 B");
    let chat = &session.chats[1];
    assert_eq!(
        script(chat),
        ["user: Find it.", "assistant: call read_file null", "assistant: Found."]
    );
    assert_eq!(chat.title.as_deref(), Some("Look"));
}

#[test]
fn subagents_run_side_by_side_and_inside_each_other() {
    let under = |id, tool, parent| shown(id, tool, json!({"subAgentInvocationId": parent}));
    let session = turn(json!({"response": [
        shown("a", "runSubagent", json!({})),
        under("b", "runSubagent", "b"),
        under("c", "runSubagent", "a"),
        under("d", "two", "b"),
        under("e", "three", "c"),
    ]}));
    let line = |chat: &agentscroll::Chat| {
        format!("{} in {}: {:?}", chat.id, chat.parent.as_ref().unwrap().chat_id, script(chat))
    };
    assert_eq!(
        session.chats[1..].iter().map(line).collect::<Vec<_>>(),
        [
            r#"a in main: ["assistant: call runSubagent null"]"#,
            r#"c in a: ["assistant: call three null"]"#,
            r#"b in main: ["assistant: call two null"]"#,
        ]
    );
}
