//! VS Code Copilot Chat in the unified model.

mod common;

use agentscroll::DiagnosticCode::{BadField, BadRecord, RepairedText, TornTail, UnknownRecord};
use agentscroll::{
    Attachment, ChatKind, Detail, FileEdit, Message, Part, Reader, Session, ToolCall, ToolResult,
    UsageScope,
};
use common::{Home, counts, fixture_home, jsonl, script};
use serde_json::{Value, json};

const ID: &str = "c0de00aa-0000-4000-8000-0000000000aa";
const STORAGE: &str = ".config/Code/User/workspaceStorage/w";
/// 2026-03-01T00:00:00Z.
const T: i64 = 1_772_323_200_000;

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn flat(requests: Value) -> Value {
    json!({"version": 3, "sessionId": ID, "creationDate": T, "requests": requests})
}

fn request(id: &str, more: Value) -> Value {
    with(json!({"requestId": id, "timestamp": T + 1000, "message": {"text": id}}), more)
}

fn md(text: &str) -> Value {
    json!({"value": text})
}

fn uri(path: &str) -> Value {
    json!({"$mid": 1, "scheme": "file", "path": path})
}

fn shown(id: &str, tool: &str, more: Value) -> Value {
    with(json!({"kind": "toolInvocationSerialized", "toolCallId": id, "toolId": tool}), more)
}

fn terminal(id: &str, command: &str, more: Value) -> Value {
    let data = with(json!({"kind": "terminal", "commandLine": {"original": command}}), more);
    shown(id, "run_in_terminal", json!({"toolSpecificData": data}))
}

fn made(id: &str, name: &str, arguments: Value) -> Value {
    json!({"id": id, "name": name, "arguments": arguments.to_string()})
}

/// A `result` with these calls in each round, and the text that the model was told of each.
fn result(rounds: Value, told: &[(&str, &str)]) -> Value {
    let rounds = rounds.as_array().unwrap().iter().map(|calls| json!({"toolCalls": calls}));
    let told = told.iter().map(|(id, text)| (*id, json!({"content": [{"value": text}]})));
    json!({"metadata": {
        "toolCallRounds": Value::from_iter(rounds),
        "toolCallResults": Value::from_iter(told),
    }})
}

fn edit(path: &str) -> Value {
    json!({"kind": "textEditGroup", "uri": uri(path), "edits": [[]]})
}

/// All that must not depend on the level of detail.
fn skeleton(mut session: Session) -> Session {
    for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
        (message.parts, message.refs) = (Vec::new(), Vec::new());
    }
    (session.detail, session.diagnostics) = (Detail::Summary, Vec::new());
    session
}

fn at_every_level(read: impl Fn(Reader) -> agentscroll::Result<Session>) -> Session {
    let full = read(Reader::new()).unwrap();
    for detail in [Detail::Summary, Detail::Text] {
        let less = read(Reader::new().detail(detail)).unwrap();
        assert_eq!(skeleton(less), skeleton(full.clone()), "{detail}");
    }
    full
}

fn read_odd(content: impl ToString) -> Session {
    at_every_level(|reader| reader.agent("copilot-chat").read_bytes(content.to_string()))
}

/// For content that must be recognised, and have nothing to report.
fn read(content: impl ToString) -> Session {
    let session = at_every_level(|reader| reader.read_bytes(content.to_string()));
    assert_eq!(session.diagnostics, []);
    session
}

/// A session of one turn.
fn turn(more: Value) -> Session {
    read(flat(json!([request("ask", more)])))
}

fn lines(session: &Session) -> Vec<String> {
    script(&session.chats[0])
}

/// The lines after the first prompt.
fn answer(session: &Session) -> Vec<String> {
    lines(session).split_off(1)
}

fn last(session: &Session) -> &Message {
    session.messages().last().unwrap()
}

fn codes(session: &Session) -> Vec<agentscroll::DiagnosticCode> {
    session.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

macro_rules! finders {
    ($($name:ident: $kind:ident),+) => {$(
        fn $name(session: &Session) -> Vec<&$kind> {
            let parts = session.messages().iter().flat_map(|message| &message.parts);
            parts.filter_map(|part| if let Part::$kind(it) = part { Some(it) } else { None }).collect()
        }
    )+};
}

finders!(calls: ToolCall, results: ToolResult, edits: FileEdit, attachments: Attachment);

mod fixtures {
    use super::*;

    fn session(number: u8) -> Session {
        let key = format!("copilot-chat:c0de000{number}-0000-4000-8000-00000000000{number}");
        let session = fixture_home().agents(["copilot-chat"]).get(&key).unwrap();
        at_every_level(|reader| reader.read(&session.sources[0].path));
        assert_eq!(session.diagnostics, []);
        session
    }

    #[test]
    fn each_system_and_container_is_found() {
        assert_eq!(fixture_home().agents(["copilot-chat"]).list().unwrap().sessions.len(), 4);
        for (number, format, client, project) in [
            (1, "copilot-chat-log", "Code", Some("/home/dev/projects/kiln")),
            (2, "copilot-chat-log", "Code", None),
            (3, "copilot-chat-flat", "Code - Insiders", Some("/Users/dev/projects/glazes")),
            (4, "copilot-chat-transcript", "Code", Some(r"c:\Users\dev\projects\wheel")),
        ] {
            let session = session(number);
            assert_eq!(session.format, format);
            assert_eq!(session.client.as_deref(), Some(client));
            assert_eq!(session.project.as_deref(), project);
            assert_eq!(session.agent_version.as_deref(), Some("0.45.1"));
        }
    }

    #[test]
    fn the_log_gives_the_last_version_of_every_turn() {
        let session = session(1);
        assert_eq!(
            lines(&session),
            [
                "user: The bisque test fails. Can you fix it?",
                r#"assistant: reasoning The failure will name the limit. | I will run the tests first. | call run_in_terminal {"command":"pytest -q"}"#,
                "tool: result error FAILED test_ramp: 150 is over the limit of 100",
                r#"assistant: call replace_string_in_file {"filePath":"/home/dev/projects/kiln/schedule.py","oldString":"RAMP_PER_HOUR = 150","newString":"RAMP_PER_HOUR = 100"}"#,
                "tool: result ok Edited schedule.py | edit update /home/dev/projects/kiln/schedule.py",
                "assistant: The ramp in schedule.py is now 100 °C an hour.",
                "user (superseded): Where else is the ramp rate used?",
                "assistant (superseded): Probably nowhere.",
                "user: Where else is the ramp rate used?",
                r#"assistant: call runSubagent {"description":"Find uses of the ramp rate","prompt":"List the files that use RAMP_PER_HOUR."}"#,
                "tool: result ok Only controller.py uses it.",
                "assistant: The controller reads it, and nothing else does.",
            ]
        );
        assert_eq!(session.title.as_deref(), Some("Slow the bisque ramp"));
        assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("main"));
        assert_eq!((session.counts.prompts, session.counts.messages), (2, 12 + 4));
        assert_eq!(session.updated_at, "2026-03-02T09:06:12Z".parse().ok());
        let usage = session.usage.as_ref().unwrap();
        assert_eq!(counts(usage), [Some(5200 + 5400 + 5600), None, None, Some(310 + 20 + 140)]);
        assert_eq!((usage.costs[0].amount, &*usage.costs[0].unit), (1.5 + 0.5 + 1.0, "credits"));
        let failed = results(&session)[0];
        assert_eq!((failed.exit_code, failed.duration_ms), (Some(1), Some(800)));
        let raw = agentscroll::raw(&session.messages()[0].refs[0]).unwrap();
        assert!(String::from_utf8(raw).unwrap().contains(r#""The bisque test fails. Can"#));
    }

    #[test]
    fn the_subagent_is_a_chat_under_its_call() {
        let session = session(1);
        let chat = &session.chats[1];
        assert_eq!(
            script(chat),
            [
                "user: List the files that use RAMP_PER_HOUR.",
                "assistant: call grep_search null",
                "tool: result ok /home/dev/projects/kiln/controller.py",
                "assistant: Only controller.py uses it.",
            ]
        );
        assert_eq!((chat.kind, chat.agent_name.as_deref()), (ChatKind::Subagent, Some("Explore")));
        assert_eq!(chat.messages[3].model.as_deref(), Some("Claude Haiku 4.5"));
        let parent = chat.parent.as_ref().unwrap();
        assert_eq!(parent.tool_call_id.as_deref(), Some("call_scout"));
        assert_eq!(parent.message_id.as_ref(), Some(&session.messages()[9].id));
    }

    #[test]
    fn the_image_can_be_fetched() {
        let session = session(3);
        let [image, recipe] = attachments(&session)[..] else { panic!("two attachments") };
        let bytes = agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap();
        assert_eq!((image.size, bytes.len(), &bytes[..4]), (Some(69), 69, &b"\x89PNG"[..]));
        assert_eq!(recipe.uri.as_deref(), Some("/Users/dev/projects/glazes/celadon.csv"));
    }

    #[test]
    fn the_transcript_has_calls_and_no_usage() {
        let session = session(4);
        assert_eq!(
            lines(&session),
            [
                "user: How fast can the wheel turn?",
                r#"assistant: call read_file {"filePath":"c:\\Users\\dev\\projects\\wheel\\motor.ini"}"#,
                "tool: result ok",
                "assistant: Up to 240 turns a minute.",
            ]
        );
        assert_eq!(session.usage, None);
    }
}

mod versions {
    use super::*;

    #[test]
    fn every_version_gives_its_turn_and_title() {
        let bare = json!([{"message": "Why?", "response": "Heat."}]);
        let parsed = json!([{"message": {"text": "Why?", "parts": []}, "response": [md("Heat.")]}]);
        let lone = json!([{"message": {"parts": [{"text": "Why?"}]}, "response": md("Heat.")}]);
        let old = json!({"sessionId": ID, "creationDate": T, "welcomeMessage": ["Hello"]});
        let titles = json!({"customTitle": "Three", "computedTitle": "Two"});
        for (content, title) in [
            (with(old, json!({"requests": bare})), "Why?"),
            (with(flat(parsed.clone()), json!({"version": 2, "computedTitle": "Two"})), "Two"),
            (with(flat(parsed), titles), "Three"),
            (flat(lone), "Why?"),
        ] {
            for text in [content.to_string(), format!("\u{feff}{content:#}")] {
                let session = read(text);
                assert_eq!(lines(&session), ["user: Why?", "assistant: Heat."]);
                assert_eq!((&*session.id, session.title.as_deref()), (ID, Some(title)));
            }
        }
    }

    #[test]
    fn an_export_takes_its_id_from_a_request() {
        let export = |requests| read(json!({"responderUsername": "", "requests": requests}));
        let hinted = request("second", json!({"result": {"metadata": {"sessionId": "hint"}}}));
        assert_eq!(export(json!([request("first", json!({})), hinted])).id, "hint");
        let session = export(json!([request("first", json!({}))]));
        assert_eq!((&*session.id, &*session.format), ("first", "copilot-chat-export"));
        assert_eq!(session.created_at.unwrap().as_millis(), T + 1000);
        assert_ne!(export(json!([{"message": "a"}])).id, export(json!([{"message": "b"}])).id);
    }

    #[test]
    fn a_log_is_replayed_and_drafts_are_left_out() {
        let first = request("ask", json!({"response": [md("Co"), md("x")], "promptTokens": 5}));
        let session = read(jsonl(&[
            json!({"kind": 0, "v": with(flat(json!([first])), json!({"customTitle": "Old"}))}),
            json!({"kind": 2, "k": ["requests", 0, "response"], "v": [md("ne 6")], "i": 1}),
            json!({"kind": 1, "k": ["requests", 0, "completionTokens"], "v": 3}),
            json!({"kind": 1, "k": ["requests", 0, "completionTokens"], "v": 7}),
            json!({"kind": 1, "k": ["requests", 0, "promptTokens"]}),
            json!({"kind": 3, "k": ["customTitle"]}),
            json!({"kind": 2, "k": ["pendingRequests"], "v": [{"request": {"message": "later"}}]}),
        ]));
        assert_eq!(lines(&session), ["user: ask", "assistant: Cone 6"]);
        assert_eq!(counts(session.usage.as_ref().unwrap()), [None, None, None, Some(7)]);
        assert_eq!(session.title.as_deref(), Some("ask"));
    }

    #[test]
    fn damage_costs_only_what_it_touches() {
        let sound = flat(json!([request("ask", json!({"response": [md("Heat.")]}))]));
        let text = sound.to_string();
        let log = jsonl(&[json!({"kind": 0, "v": sound})]);
        for (content, said, code) in [
            (text.replace("Heat.", r"Heat\ud83d"), "Heat\u{fffd}", RepairedText),
            (text.replace(r#""requestId""#, r#""modelId":4,"requestId""#), "Heat.", BadField),
            (text.replace(r#"[{"value""#, r#"[7,{"value""#), "Heat.", BadField),
            (format!(r#"{log}{{"kind":1,"k":["cus"#), "Heat.", TornTail),
            (format!("{log}oops\n{log}"), "Heat.", BadRecord),
        ] {
            let session = read_odd(&content);
            assert_eq!(answer(&session), [format!("assistant: {said}")], "{content}");
            assert_eq!(codes(&session), [code], "{content}");
        }
    }

    #[test]
    fn ids_are_unique_where_the_editors_are_not() {
        let same = request("r", json!({"response": [shown("c", "a", json!({}))]}));
        let session = read(flat(json!([same, same, {"message": "none", "timestamp": -1}])));
        let ids: Vec<_> = session.messages().iter().map(|message| &*message.id).collect();
        assert_eq!(ids, ["r", "r:1", "r:2", "r~2", "r:1~2", "r:2~2", "request-2"]);
        assert_eq!(calls(&session).iter().map(|it| &*it.id).collect::<Vec<_>>(), ["c", "c~2"]);
        assert_eq!(last(&session).timestamp, None);
    }

    #[test]
    fn a_request_too_large_to_hold_reads_like_a_small_one() {
        let big = "x".repeat(1_100_000);
        let call = |id| made(id, "read_file", json!({"path": big}));
        let part = |id| shown(id, "copilot_readFile", json!({"invocationMessage": big}));
        let session = turn(json!({
            "response": [part("a"), part("b"), md("Read.")],
            "result": result(json!([[call("a")], [call("b")]]), &[("a", &big), ("b", &big)]),
        }));
        let (call, told) = (r#"assistant: call read_file {"path":"X"}"#, "tool: result ok X");
        let short: Vec<_> = answer(&session).iter().map(|line| line.replace(&big, "X")).collect();
        assert_eq!(short, [call, told, call, told, "assistant: Read."]);
    }
}

mod prompts {
    use super::*;

    #[test]
    fn only_what_was_typed_is_text() {
        for (more, line, prompts) in [
            (json!({"message": {"text": "@workspace /fix it"}}), "user: @workspace /fix it", 1),
            (json!({"confirmation": "Continue"}), "user: context confirmation", 0),
            (json!({"isSystemInitiated": true}), "user: context system", 0),
            (json!({"requestHiddenFromTranscript": true}), "user: context system", 0),
            (json!({"isHidden": true}), "user (superseded): ask", 0),
            (json!({"shouldBeRemovedOnSend": {"requestId": "ask"}}), "user (superseded): ask", 0),
            (json!({"variableData": {"variables": {}}}), "user: ask", 1),
        ] {
            let session = turn(more);
            assert_eq!((lines(&session), session.counts.prompts), (vec![line.into()], prompts));
        }
    }

    fn attaching(variable: Value) -> String {
        flat(json!([request("ask", json!({"variableData": {"variables": [variable]}}))]))
            .to_string()
    }

    #[test]
    fn variables_are_attachments_or_context() {
        let remote = json!({"scheme": "vscode-remote", "authority": "wsl+ubuntu", "path": "/a"});
        let url = "https://example.org/a.png";
        let added = json!({"kind": "promptFile", "value": uri("/a"), "automaticallyAdded": true});
        for (variable, part) in [
            (json!({"kind": "file", "value": uri("/c:/a/b.rs")}), r"attachment c:\a\b.rs"),
            (json!({"kind": "implicit", "value": {"uri": remote, "range": {}}}), "attachment /a"),
            (json!({"kind": "tool", "name": "search"}), "attachment search"),
            (json!({"kind": "image", "value": url}), &format!("attachment {url}")),
            (json!({"name": "old", "values": [{"value": "body"}]}), "context variable"),
            (json!({"kind": "workspace", "value": "Branch: main"}), "context workspace"),
            (json!({"kind": "promptText", "value": "y".repeat(20_000)}), "context promptText"),
            (json!({"kind": "paste", "code": "x = 1"}), "context paste"),
            (json!({"kind": "terminalCommand", "output": "ok"}), "context terminalCommand"),
            (added, "context promptFile"),
        ] {
            assert_eq!(lines(&read(attaching(variable))), [format!("user: ask | {part}")]);
        }
    }

    #[test]
    fn images_of_any_form_and_size_give_their_bytes() {
        // The large ones are never loaded: their size is told from their ends.
        for triples in [1, 9000] {
            let bytes = [b"pot".repeat(triples), b"s".to_vec()].concat();
            let members = bytes.iter().enumerate().map(|(at, byte)| format!(r#""{at}": {byte}"#));
            let per_byte = format!("{{{}}}", members.collect::<Vec<_>>().join(", "));
            let base64 = format!(r#"{{"$base64": "{}cw=="}}"#, "cG90".repeat(triples));
            let image = json!("image");
            for (kind, value) in [(&image, &per_byte), (&Value::Null, &per_byte), (&image, &base64)]
            {
                let file = attaching(json!({"kind": kind, "value": "?"}));
                let file = file.replace(r#""?""#, value);
                let session = read(&file);
                let image = attachments(&session)[0];
                assert_eq!(image.size, Some(3 * triples as u64 + 1));
                let fetched =
                    agentscroll::attachment_bytes_in(file, image.reference.as_ref().unwrap());
                assert_eq!(fetched.unwrap(), bytes);
            }
        }
    }
}

mod answers {
    use super::*;

    fn says(parts: Value, expected: &str) {
        let session = turn(json!({"response": parts}));
        assert_eq!(answer(&session), [format!("assistant: {expected}")], "{parts}");
    }

    #[test]
    fn fragments_join() {
        let link = |target| json!({"kind": "inlineReference", "inlineReference": target});
        let think = |value| json!({"kind": "thinking", "value": value});
        let symbol = json!({"name": "fire", "kind": 11, "location": {"uri": uri("/k.py")}});
        let wrapped = |kind| json!({"kind": kind, "content": md("b")});
        says(json!([md("a"), "b", wrapped("markdownContent"), wrapped("markdownVuln")]), "abbb");
        says(json!([md("In "), link(uri("/src/k.py")), md(".")]), "In k.py.");
        says(json!([link(json!({"uri": uri("/k.py"), "range": {}})), link(symbol)]), "k.pyfire");
        says(json!([with(link(uri("/k.py")), json!({"name": "k.py:3"}))]), "k.py:3");
        says(json!([think(json!("a")), think(json!(["b", "c"])), md("d")]), "reasoning abc | d");
        says(
            json!([think(json!("a")), think(json!([])), think(json!("b"))]),
            "reasoning a | reasoning b",
        );
        says(json!([md("Co"), think(json!("")), md("ne")]), "Cone");
        says(
            json!([md("Co"), {"kind": "mcpServersStarting"}, {"kind": "undoStop"}, md("ne")]),
            "Cone",
        );
        says(json!([{"kind": "prepareToolInvocation", "toolName": "a"}, md("b")]), "b");
    }

    #[test]
    fn other_kinds_are_kept_whole() {
        let kinds = "treeData multiDiffData progressMessage progressTask progressTaskSerialized \
            warning info systemNotification confirmation elicitationSerialized questionCarousel \
            planReview hook command extensions pullRequest disabledClaudeHooks voiceProgress \
            mcpAuthenticationRequired mcpServersStartingSlow";
        for kind in kinds.split(' ') {
            says(json!([md("a"), {"kind": kind}, md("b")]), &format!("a | other {kind} | b"));
        }
        says(json!([{"label": "src", "uri": uri("/src")}]), "other treeData");
        let new = request("ask", json!({"response": [{"kind": "hologram", "value": "x"}]}));
        let session = read_odd(flat(json!([new])));
        assert_eq!(answer(&session), ["assistant: other hologram"]);
        assert_eq!(codes(&session), [UnknownRecord]);
    }

    #[test]
    fn the_fences_of_an_edit_are_no_prose() {
        let (fence, file) = (md("\n````\n"), json!({"kind": "codeblockUri", "uri": uri("/a")}));
        let (a, b) = (edit("/a"), edit("/b"));
        let around = "x | edit update /a | y";
        says(json!([md("x"), fence, file, a, fence, md("y")]), around);
        says(json!([md("x"), fence, file, fence, a, md("y")]), around);
        says(json!([md("x\n```py\n"), file, a, md("\n```\ny")]), around);
        says(json!([fence, a, md("\n```\n\n```\n"), b, fence]), "edit update /a | edit update /b");
        says(json!([fence, file, fence, {"kind": "warning"}]), "other warning");
        // Code that the model wrote keeps both of its fences.
        says(
            json!([md("```\nx\n```"), a, md("```\ny\n```")]),
            "```\nx\n``` | edit update /a | ```\ny\n```",
        );
    }

    #[test]
    fn each_kind_of_edit_has_its_operation() {
        let external = |kind| json!([{"kind": "externalEdit", "uri": uri("/b"), "editKind": kind}]);
        for (kind, op) in
            [("create", "create"), ("delete", "delete"), ("rename", "rename"), ("edit", "update")]
        {
            says(external(kind), &format!("edit {op} /b"));
        }
        says(json!([{"kind": "notebookEditGroup", "uri": uri("/n")}]), "edit update /n");
        let (old, new) = (json!({"oldResource": uri("/a")}), json!({"newResource": uri("/b")}));
        let parts =
            json!([{"kind": "workspaceEdit", "edits": [old, new, with(old.clone(), new.clone())]}]);
        says(parts.clone(), "edit delete /a | edit create /b | edit rename /b");
        assert_eq!(edits(&turn(json!({"response": parts})))[2].old_path.as_deref(), Some("/a"));
    }

    #[test]
    fn ranges_come_in_an_order_in_which_they_apply() {
        let at = |line: u64, text: &str| {
            json!({"text": text, "range":
                {"startLineNumber": line, "startColumn": 1, "endLineNumber": line, "endColumn": 1}})
        };
        let batches = json!({"edits": [[at(1, "a"), at(5, "b"), at(5, "c")], [], [at(9, "d")]]});
        let session = turn(json!({"response": [with(edit("/a"), batches)]}));
        let order = edits(&session)[0].edits.iter().map(|it| (it.range.start.line, &*it.text));
        assert_eq!(order.collect::<Vec<_>>(), [(5, "c"), (5, "b"), (1, "a"), (9, "d")]);
    }

    #[test]
    fn a_round_speaks_only_where_the_response_does_not() {
        let rounds = json!([{"response": "Round.", "thinking": {"text": ["H", "m."]}}]);
        let result = json!({"metadata": {"toolCallRounds": rounds, "codeBlocks": [{"code": "x"}]}});
        for (parts, line) in [
            (json!([]), "assistant: reasoning Hm. | Round."),
            (json!([md("Part.")]), "assistant: reasoning Hm. | Part."),
            (
                json!([{"kind": "thinking", "value": "So."}, md("Part.")]),
                "assistant: reasoning So. | Part.",
            ),
        ] {
            assert_eq!(answer(&turn(json!({"response": parts, "result": result}))), [line]);
        }
    }

    #[test]
    fn the_status_comes_from_any_generation() {
        let state = |value| json!({"modelState": {"value": value}});
        let failure = |details| json!({"result": {"errorDetails": details}});
        for (more, status, error) in [
            (state(0), Some("in_progress"), None),
            (state(1), Some("complete"), None),
            (state(2), Some("cancelled"), None),
            (state(3), Some("error"), None),
            (state(4), Some("in_progress"), None),
            (json!({"result": {}}), Some("complete"), None),
            (json!({"isCanceled": true}), Some("cancelled"), None),
            (json!({"isCanceled": false, "response": [md("So")]}), None, None),
            (failure(json!({"message": "Quota"})), Some("error"), Some("Quota")),
            (failure(json!({"message": "Stop", "code": "canceled"})), Some("cancelled"), None),
            (json!({"responseErrorDetails": {"message": "Old"}}), Some("error"), Some("Old")),
        ] {
            let session = turn(more.clone());
            let end = &session.messages()[1];
            assert_eq!(
                (end.status.map(|it| it.as_str()), end.error.as_deref()),
                (status, error),
                "{more}"
            );
        }
    }

    #[test]
    fn auto_gives_way_to_the_model_that_it_chose() {
        let auto = |more| with(json!({"modelId": "copilot/auto", "result": {}}), more);
        let metadata = |metadata| json!({"result": {"metadata": metadata}});
        let resolved = metadata(json!({"resolvedModel": "inner"}));
        let part = |more| json!({"response": [with(json!({"kind": "autoModeResolution"}), more)]});
        for (more, model) in [
            (with(resolved.clone(), json!({"modelId": "router/maker/m"})), "maker/m"),
            (auto(resolved), "inner"),
            (
                auto(metadata(json!({"toolCallRounds": [{"modelId": "a"}, {"modelId": "b"}, {}]}))),
                "b",
            ),
            (auto(part(json!({"resolvedModel": "c"}))), "c"),
            (auto(part(json!({"resolved": {"id": "d"}}))), "d"),
            (json!({"result": {"details": "GPT-4.1 • 1x"}}), "GPT-4.1"),
            (auto(json!({})), "auto"),
        ] {
            assert_eq!(last(&turn(more)).model.as_deref(), Some(model));
        }
    }

    #[test]
    fn the_end_is_stated_or_follows_from_the_duration() {
        let timed = json!({"result": {"timings": {"totalElapsed": 500}}, "timeSpentWaiting": T});
        let stated = json!({"modelState": {"value": 1, "completedAt": T + 1700}});
        for (more, end, duration) in [
            (timed.clone(), T + 1500, 500),
            (with(timed, stated.clone()), T + 1700, 500),
            (with(stated, json!({"elapsedMs": 300})), T + 1700, 300),
        ] {
            let session = turn(more);
            assert_eq!(session.updated_at.unwrap().as_millis(), end);
            assert_eq!(last(&session).duration_ms, Some(duration));
        }
    }

    #[test]
    fn counts_that_repeat_are_never_added() {
        let last_call = json!({"result": {"metadata": {"promptTokens": 90, "outputTokens": 4}}});
        let whole = json!({"promptTokens": 100, "completionTokens": 30, "outputBuffer": 8000});
        for (more, expected) in [
            (with(last_call.clone(), whole), Some((100, 30))),
            (last_call, Some((90, 4))),
            (
                json!({"result": {"usage": {"promptTokens": 7, "completionTokens": 2}}}),
                Some((7, 2)),
            ),
            (json!({"result": {"metadata": {"summary": "of another extension"}}}), None),
        ] {
            let usage = turn(more).usage.map(|usage| (counts(&usage), usage.partial));
            assert_eq!(usage, expected.map(|(i, o)| ([Some(i), None, None, Some(o)], true)));
        }
    }

    #[test]
    fn a_compaction_follows_the_round_that_it_covers() {
        let usage = json!({"prompt_tokens": 50, "completion_tokens": 5,
            "prompt_tokens_details": {"cached_tokens": 20}});
        let summary = json!({"toolCallRoundId": "r1", "text": "So far.", "usage": usage});
        let rounds =
            json!([{"id": "r1", "toolCalls": [made("a", "look", json!(1))]}, {"id": "r2"}]);
        let metadata =
            json!({"toolCallRounds": rounds, "summary": summary, "summaries": [summary]});
        let session = turn(json!({"response": [md("Done.")], "result": {"metadata": metadata}}));
        let expected = ["assistant: call look 1", "system: compaction So far.", "assistant: Done."];
        assert_eq!(answer(&session), expected);
        assert_eq!(counts(&session.usage.unwrap()), [Some(50 - 20), Some(20), None, Some(5)]);
    }

    #[test]
    fn a_turn_undone_at_a_stop_keeps_what_came_before() {
        let stop = |id| json!({"kind": "undoStop", "id": id});
        let call = |id| shown(id, "copilot_insertEdit", json!({}));
        let session = turn(json!({
            "response": [call("a"), stop("s1"), edit("/a"), call("b"), stop("s2"), edit("/b"), md("Both.")],
            "shouldBeRemovedOnSend": {"requestId": "ask", "afterUndoStop": "s2"},
            "completionTokens": 9,
        }));
        assert_eq!(
            lines(&session),
            [
                "user: ask",
                "assistant: call insert_edit_into_file null",
                "tool: edit update /a",
                "assistant: call insert_edit_into_file null",
                "tool (superseded): edit update /b",
                "assistant (superseded): Both.",
            ]
        );
        assert_eq!(session.usage.unwrap().output, Some(9));
    }
}

mod tools {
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
        let round = [
            made("a__vscode-1", "read_file", json!(1)),
            made("b__vscode-2", "read_file", json!(2)),
        ];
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
        let second = json!({"id": "b", "name": "run_in_terminal", "arguments": r#"{"command":"a \u0026 b"}"#});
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
            (
                shell(json!({"terminalCommandState": {"exitCode": 3}})),
                "out",
                Some("error"),
                Some(3),
            ),
        ] {
            let result = result(json!([[made("a", "t", json!(1))]]), &[("a", text)]);
            let session = turn(json!({"response": [part], "result": result}));
            let found = results(&session)[0];
            assert_eq!(
                (found.status.map(|it| it.as_str()), found.exit_code),
                (status, code),
                "{text}"
            );
        }
    }

    #[test]
    fn a_result_tree_is_known_by_its_shape() {
        let leaf = |text, own_line| json!({"type": 2, "text": text, "lineBreakBefore": own_line, "priority": 0.5});
        let inner =
            json!({"type": 1, "ctor": 2, "children": [leaf("b", false), leaf("c\n", true)]});
        let tree =
            json!({"node": {"type": 1, "children": [leaf("a", true), inner, leaf("d", true)]}});
        let document =
            json!({"type": 1, "ctor": 4, "props": {"data": "cG90", "mediaType": "a/pdf"}});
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
}

mod stores {
    use super::*;

    fn saying(text: &str) -> Value {
        flat(json!([request(text, json!({}))]))
    }

    fn log(session: Value) -> String {
        jsonl(&[json!({"kind": 0, "v": session})])
    }

    fn chat_file(extension: &str) -> String {
        format!("{STORAGE}/chatSessions/{ID}.{extension}")
    }

    fn transcript(events: &[(&str, Value)]) -> String {
        let start = [("session.start", json!({"sessionId": ID, "vscodeVersion": "1.112.0"}))];
        let line = |(at, (kind, data)): (usize, &(&str, Value))| {
            json!({"type": kind, "data": data, "id": format!("e{at}"), "parentId": null,
                "timestamp": format!("2026-03-01T00:00:{at:02}Z")})
        };
        jsonl(&start.iter().chain(events).enumerate().map(line).collect::<Vec<_>>())
    }

    fn only(home: &Home) -> Session {
        let [session] = <[Session; 1]>::try_from(home.sessions()).unwrap();
        session
    }

    #[test]
    fn the_log_wins_then_the_flat_file_then_the_transcript() {
        let home = Home::new();
        let stub = home.write(&chat_file("jsonl"), log(flat(json!([]))));
        assert_eq!(home.sessions(), []);
        let events = transcript(&[("user.message", json!({"content": "transcript"}))]);
        for (file, content, winner) in [
            (format!("{STORAGE}/GitHub.copilot-chat/transcripts/{ID}.jsonl"), events, "transcript"),
            (chat_file("json"), saying("flat").to_string(), "flat"),
            (chat_file("jsonl"), log(saying("log")), "log"),
        ] {
            home.write(&file, content);
            assert_eq!(only(&home).title.as_deref(), Some(winner));
            assert_eq!(agentscroll::read(&stub).unwrap().title.as_deref(), Some(winner));
        }
    }

    #[test]
    fn the_project_comes_from_the_workspace() {
        let ran = terminal("p", "ls", json!({"cwd": uri("/srv/kiln/tests")}));
        let content = flat(json!([request("ask", json!({"response": [ran]}))])).to_string();
        for (file, about, project) in [
            ("workspace.json", json!({"folder": "file:///c%3A/my%20kiln"}), Some(r"c:\my kiln")),
            (
                "workspace.json",
                json!({"folder": "vscode-remote://wsl%2Bu/home/k"}),
                Some("/home/k"),
            ),
            (
                "workspace.json",
                json!({"workspace": "file:///a.code-workspace"}),
                Some("/a.code-workspace"),
            ),
            ("meta.json", json!({"name": "kiln"}), Some("/srv/kiln")),
            ("meta.json", json!({"name": "wheel"}), None),
        ] {
            let home = Home::new();
            home.write(&chat_file("json"), &content);
            home.write(&format!("{STORAGE}/{file}"), about.to_string());
            assert_eq!(only(&home).project.as_deref(), project);
        }
        let own = read(with(saying("ask"), json!({"workingDirectory": "file:///srv/k"})));
        assert_eq!(own.cwd.as_deref(), Some("/srv/k"));
    }

    #[test]
    fn a_transcript_gives_each_call_once_in_either_order() {
        let announce = |id| {
            (
                "assistant.message",
                json!({"reasoningText": "Hm.",
                "toolRequests": [{"toolCallId": id, "name": "look", "arguments": "1"}]}),
            )
        };
        let start = |id| {
            ("tool.execution_start", json!({"toolCallId": id, "toolName": "look", "arguments": 2}))
        };
        let session = read_odd(transcript(&[
            announce("a__vscode-1"),
            start("a"),
            ("tool.execution_complete", json!({"toolCallId": "a", "success": false})),
            start("b"),
            announce("b"),
            ("session.nap", json!({})),
        ]));
        assert_eq!(
            lines(&session),
            [
                "assistant: reasoning Hm. | call look 1",
                "tool: result error",
                "assistant: call look 2",
                "assistant: reasoning Hm.",
            ]
        );
        assert_eq!(results(&session)[0].call_id, calls(&session)[0].id);
        assert_eq!(codes(&session), [UnknownRecord]);
    }

    /// Each call is its time after `T`, and its input, cached share and output.
    fn debug_log(home: &Home, name: &str, calls: &[[i64; 4]]) {
        let entry = |[after, input, cached, output]: &[i64; 4]| {
            json!({"ts": T + after, "type": "llm_request", "spanId": "s", "attrs":
                {"model": "m", "inputTokens": input, "cachedTokens": cached, "outputTokens": output}})
        };
        let mut entries: Vec<_> = calls.iter().map(entry).collect();
        entries.push(json!({"ts": T, "type": "tool_call", "spanId": "t", "attrs": {}}));
        home.write(
            &format!("{STORAGE}/GitHub.copilot-chat/debug-logs/{ID}/{name}.jsonl"),
            jsonl(&entries),
        );
    }

    fn timed(id: &str, start: i64, more: Value) -> Value {
        let state = json!({"value": 1, "completedAt": T + start + 900});
        request(id, with(json!({"timestamp": T + start, "modelState": state}), more))
    }

    #[test]
    fn a_debug_log_takes_the_place_of_the_turns_counts() {
        let own = json!({"promptTokens": 200, "completionTokens": 30, "copilotCredits": 2});
        let home = Home::new();
        let path = home.write(&chat_file("jsonl"), log(flat(json!([timed("ask", 1000, own)]))));
        let read = || at_every_level(|reader| reader.read(&path));

        debug_log(&home, "main", &[[1500, 200, 150, 20]]);
        let trimmed = read().usage.unwrap();
        assert_eq!(
            (counts(&trimmed), trimmed.partial),
            ([Some(50), Some(150), None, Some(30)], true)
        );

        debug_log(&home, "main", &[[1100, 100, 0, 10], [1500, 200, 150, 20]]);
        debug_log(&home, "title-x", &[[5000, 7, 0, 1]]);
        let session = read();
        let total = session.usage.as_ref().unwrap();
        assert_eq!(counts(total), [Some(100 + 50 + 7), Some(150), None, Some(10 + 20 + 1)]);
        assert_eq!((total.costs[0].amount, total.partial), (2.0, false));
        let scopes: Vec<_> = session.messages()[1].usage.iter().map(|usage| usage.scope).collect();
        assert_eq!(scopes, [UsageScope::Call, UsageScope::Call, UsageScope::Turn]);
        assert_eq!(lines(&session), ["user: ask", "assistant:", "system:"]);

        let alone = Reader::new().companions(false).read(&path).unwrap();
        assert_eq!(counts(&alone.usage.unwrap()), [Some(200), None, None, Some(30)]);
    }

    #[test]
    fn a_compaction_counts_once_whether_the_debug_log_covers_it_or_not() {
        let compacted = |tokens| {
            let summary = json!({"toolCallRoundId": "r", "usage": {"prompt_tokens": tokens}});
            json!({"result": {"metadata": {"toolCallRounds": [{"id": "r"}], "summary": summary}}})
        };
        let turns = json!([timed("a", 1000, compacted(40)), timed("b", 3000, compacted(500))]);
        let home = Home::new();
        home.write(&chat_file("jsonl"), log(flat(turns)));
        debug_log(&home, "main", &[[3100, 500, 0, 0]]);
        assert_eq!(only(&home).usage.unwrap().input, Some(40 + 500));
    }

    #[test]
    fn a_turn_that_never_ended_takes_no_call_of_the_next() {
        let crashed = request("a", json!({"modelState": {"value": 0}, "completionTokens": 3}));
        let turns = json!([crashed, timed("b", 3000, json!({"completionTokens": 20}))]);
        let home = Home::new();
        home.write(&chat_file("jsonl"), log(flat(turns)));
        debug_log(&home, "main", &[[1100, 1, 0, 3], [3100, 1, 0, 20]]);
        let session = only(&home);
        let usage = session.messages().iter().flat_map(|message| &message.usage);
        assert_eq!(usage.map(|it| it.tokens.output).collect::<Vec<_>>(), [Some(3), Some(20)]);
    }

    #[test]
    fn a_debug_log_gives_a_transcript_its_usage() {
        let home = Home::new();
        let events = [
            ("user.message", json!({"content": "a"})),
            ("assistant.message", json!({"content": "b"})),
        ];
        home.write(
            &format!("{STORAGE}/GitHub.copilot-chat/transcripts/{ID}.jsonl"),
            transcript(&events),
        );
        debug_log(&home, "main", &[[1500, 10, 4, 2]]);
        let session = only(&home);
        assert_eq!(last(&session).model.as_deref(), Some("m"));
        assert_eq!(counts(&last(&session).usage[0].tokens), [Some(6), Some(4), None, Some(2)]);
    }

    #[cfg(feature = "sqlite")]
    mod database {
        use super::*;

        const SECRET: &str = "marker-secret-7f3a";

        fn database(home: &Home, key: &str, value: Value) -> std::path::PathBuf {
            let path = home.write(&format!("{STORAGE}/state.vscdb"), "");
            let sql = format!(
                "CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
                 INSERT INTO ItemTable VALUES ('secret://github', '{SECRET}'), ('{key}', '{value}');"
            );
            rusqlite::Connection::open(&path).unwrap().execute_batch(&sql).unwrap();
            path
        }

        #[test]
        fn the_legacy_row_holds_sessions_and_no_other_row_is_shown() {
            let home = Home::new();
            let unnamed = |text| json!({"requests": [{"message": text, "response": "Yes."}]});
            let row = json!([saying("row"), unnamed("one"), unnamed("two")]);
            let path = database(&home, "interactive.sessions", row);
            let before = std::fs::read(&path).unwrap();

            let sessions = agentscroll::read_all(&path).unwrap();
            assert_eq!(
                sessions.iter().map(lines).collect::<Vec<_>>(),
                [
                    &["user: row"][..],
                    &["user: one", "assistant: Yes."],
                    &["user: two", "assistant: Yes."],
                ]
            );
            assert_eq!(sessions[0].format, "copilot-chat-database");
            let raw = agentscroll::raw(&sessions[0].messages()[0].refs[0]).unwrap();
            assert_eq!(raw, br#"{"text":"row"}"#);
            let refusal = agentscroll::read(&path).unwrap_err();
            assert_eq!(refusal.code(), agentscroll::ErrorCode::ManySessions);

            // The editor copies the row to files, and leaves it there.
            home.write(&chat_file("json"), saying("file").to_string());
            let mut titles: Vec<_> =
                home.sessions().into_iter().filter_map(|it| it.title).collect();
            titles.sort();
            assert_eq!(titles, ["file", "one", "two"]);

            let found = (agentscroll::validate(&path), home.history().diagnose(), home.sessions());
            assert!(!format!("{sessions:?} {refusal:?} {found:?}").contains(SECRET));
            assert_eq!(std::fs::read(&path).unwrap(), before);
        }

        #[test]
        fn a_bad_element_of_the_row_costs_only_itself() {
            let home = Home::new();
            database(&home, "interactive.sessions", json!([null, 7, saying("row")]));
            assert_eq!(lines(&only(&home)), ["user: row"]);
            let reported = home.history().list().unwrap().diagnostics;
            assert!(reported.iter().any(|it| it.code == BadRecord), "{reported:?}");
        }

        #[test]
        fn the_index_gives_only_titles() {
            for (stored, indexed, title) in [
                (None, "Indexed", "Indexed"),
                (None, "New Chat", "ask"),
                (Some("Own"), "Indexed", "Own"),
            ] {
                let home = Home::new();
                let entries = json!({ID: {"title": indexed}, "gone": {"title": "No file"}});
                database(
                    &home,
                    "chat.ChatSessionStore.index",
                    json!({"version": 1, "entries": entries}),
                );
                home.write(
                    &chat_file("jsonl"),
                    log(with(saying("ask"), json!({"customTitle": stored}))),
                );
                assert_eq!(only(&home).title.as_deref(), Some(title));
            }
        }
    }
}
