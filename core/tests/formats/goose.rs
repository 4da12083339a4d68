use crate::common::{counts, fixture, jsonl, read_lines, script};
use agentscroll::{Part, ToolCategory};
use serde_json::{Value, json};

fn message(role: &str, block: Value, metadata: Value) -> Value {
    json!({"role": role, "created": 1770000000, "content": [block], "metadata": metadata})
}

#[test]
fn the_log_reads_as_worked_out() {
    let path = fixture("home/.local/share/goose/sessions/20260302_100000.jsonl");
    let session = agentscroll::read(path).unwrap();
    assert_eq!(
        (&*session.id, session.title.as_deref()),
        ("20260302_100000", Some("Wedging notes"))
    );
    let result = "tool: result ok Written | edit update /home/dev/projects/kiln/wedging.md";
    assert_eq!(script(&session.chats[0])[2..], [result, "assistant: They are started.", "system:"]);
    assert_eq!(counts(&session.usage.unwrap()), [Some(500), None, None, Some(60)]);
}

#[test]
fn without_sums_the_last_call_is_a_lower_bound() {
    let header =
        json!({"description": "", "message_count": 0, "total_tokens": 9, "input_tokens": 7});
    let usage = read_lines(&[header]).usage.unwrap();
    assert_eq!((usage.input, usage.partial), (Some(7), true));
}

#[test]
fn a_compaction_leaves_each_prompt_once() {
    let said = |role, text, [user, agent]: [bool; 2]| {
        let metadata = json!({"userVisible": user, "agentVisible": agent});
        message(role, json!({"type": "text", "text": text}), metadata)
    };
    let (go, gone) = (said("user", "Go", [true, false]), said("user", "Go", [false, false]));
    let mark =
        message("assistant", json!({"type": "conversationCompacted", "msg": ""}), json!(null));
    let (context, summary) = ("system: context -", "system: compaction S");
    for (before, notice, expected) in [
        (vec![go.clone()], "A summary.", vec!["user: Go", summary, context, context]),
        (
            vec![go.clone(), mark],
            "A summary.",
            vec!["user: Go", "system:", summary, context, context],
        ),
        (
            vec![go.clone(), gone],
            "A summary.",
            vec!["user: Go", context, summary, context, "user: Go"],
        ),
        (
            vec![go.clone()],
            "A summary at the user's request.",
            vec!["user: Go", summary, context, "user: Go"],
        ),
        (vec![go.clone()], "Go on.", vec!["user: Go", summary, context, context]),
        (
            vec![said("user", "Go", [true, true])],
            "Noted.",
            vec!["user: Go", context, context, "user: Go"],
        ),
    ] {
        let after = vec![
            said("user", "S", [false, true]),
            said("assistant", notice, [false, true]),
            go.clone(),
        ];
        assert_eq!(script(&read_lines(&[before, after].concat()).chats[0]), expected);
    }
}

#[test]
fn blocks_are_sorted_out() {
    let text = json!({"type": "text", "text": "x"});
    let unseen = json!({"type": "text", "text": "x", "annotations": {"audience": ["assistant"]}});
    let notice = json!({"type": "systemNotification", "msg": "x"});
    let broken =
        json!({"type": "toolRequest", "id": "c", "toolCall": {"status": "error", "error": "x"}});
    for (role, block, metadata, expected) in [
        ("user", text.clone(), json!({"turnContext": true}), "system: context -"),
        ("user", text, json!({"turnContext": false, "steer": true}), "user: x"),
        ("user", unseen, json!(null), "user: context -"),
        ("assistant", notice, json!(null), "system: context systemNotification"),
        (
            "assistant",
            json!({"type": "actionRequired"}),
            json!(null),
            "system: other actionRequired",
        ),
        (
            "assistant",
            json!({"type": "reasoning", "text": "x"}),
            json!(null),
            "assistant: reasoning x",
        ),
        ("assistant", broken, json!(null), "assistant: call  null"),
    ] {
        assert_eq!(script(&read_lines(&[message(role, block, metadata)]).chats[0]), [expected]);
    }
}

#[test]
fn calls_and_results_are_classed() {
    let ok = |value| json!({"status": "success", "value": value});
    let text = |text| json!([{"type": "text", "text": text}]);
    let (exited, declined) =
        ("Command exited with code 2", "The user has declined to run this tool.");
    let resource = json!([{"type": "resource", "resource": {"text": "x"}}]);
    for (name, outcome, category, status, code) in [
        (
            "developer__shell",
            ok(json!({"content": text(exited), "isError": true})),
            ToolCategory::Shell,
            "error",
            Some(2),
        ),
        ("shell", ok(text(declined)), ToolCategory::Shell, "denied", None),
        ("developer__text_editor", ok(resource), ToolCategory::Read, "ok", None),
        ("kiln__read", json!({"status": "error", "error": "x"}), ToolCategory::Mcp, "error", None),
    ] {
        let call = ok(json!({"name": name, "arguments": {"command": "view"}}));
        let session = read_lines(&[
            message(
                "assistant",
                json!({"type": "toolRequest", "id": "c", "toolCall": call}),
                json!(null),
            ),
            message(
                "user",
                json!({"type": "toolResponse", "id": "c", "toolResult": outcome}),
                json!(null),
            ),
        ]);
        let parts: Vec<_> = session.messages().iter().flat_map(|it| &it.parts).collect();
        let [Part::ToolCall(call), Part::ToolResult(result)] = parts[..] else { panic!("{name}") };
        assert_eq!(
            (call.category, result.status.unwrap().as_str(), result.exit_code),
            (category, status, code)
        );
        assert!(!result.text.is_empty());
    }
}

#[cfg(feature = "sqlite")]
mod database {
    use super::*;
    use crate::common::{Home, fixture_home};

    const PATH: &str = ".local/share/goose/sessions/sessions.db";

    /// A session `a` with a prompt, and a response that says it took 10 tokens.
    fn store(more: &str) -> Home {
        let home = Home::new();
        let sql = r#"CREATE TABLE sessions (id, created_at, session_type, accumulated_input_tokens);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, message_id, session_id, role, content_json,
                created_timestamp, metadata_json);
            CREATE TABLE usage_ledger (id INTEGER PRIMARY KEY, session_id, input_tokens, cost_source);
            INSERT INTO sessions VALUES ('a', '2026-02-02 02:40:00', 'user', NULL);
            INSERT INTO messages VALUES
                (1, 'r', 'a', 'assistant', '[{"type":"text","text":"Yes"}]', 1770000002, '{"usage":{"inputTokens":10}}'),
                (2, 'p', 'a', 'user', '[{"type":"text","text":"Hi"}]', 1770000001000, NULL);"#;
        home.database(PATH, &format!("{sql}{more}"));
        home
    }

    #[test]
    fn the_fixture_reads_as_worked_out() {
        let session = fixture_home().get("goose:20260312_1").unwrap();
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Thin the slip. | attachment image/png",
                r#"assistant: reasoning Check the density. | call shell {"command":"./density"}"#,
                "tool: result error no scale",
                r#"assistant: call edit {"path":"slip.md","before":"40%","after":"45%"}"#,
                "tool: result ok Edited | edit update /home/dev/projects/kiln/slip.md",
                r#"assistant: call delegate {"instructions":"Weigh a litre"}"#,
                "tool: result ok 1750 g",
                "system: compaction The slip has more water.",
                "system: context -",
                "system: context -",
                "assistant: The slip is thinner.",
                "system:",
            ]
        );
        let Part::FileEdit(edit) = &session.messages()[4].parts[1] else { panic!() };
        assert_eq!((edit.old.as_deref(), edit.new.as_deref()), (Some("40%"), Some("45%")));
        assert_eq!(
            session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(),
            Some("call_g3")
        );
        let usage = session.usage.unwrap();
        assert_eq!(counts(&usage), [300 + 500 + 100, 600, 100, 40 + 30 + 10].map(Some));
        assert_eq!(usage.costs[0].amount, 0.375);
    }

    #[test]
    fn each_call_counts_once() {
        // The input tokens of each message.
        for (total, ledger, expected) in [
            ("NULL", "(1, 'z', 1, NULL)", &[0, 10][..]),
            ("25", "(1, 'z', 1, NULL)", &[0, 10, 15]),
            ("8", "(1, 'a', 10, NULL), (2, 'a', 10, NULL)", &[0, 10, 10]),
            ("14", "(1, 'a', 10, 'carried_forward'), (2, 'a', 3, NULL)", &[0, 0, 10, 3, 1]),
        ] {
            let sum = format!("UPDATE sessions SET accumulated_input_tokens = {total}");
            let session =
                &store(&format!("{sum}; INSERT INTO usage_ledger VALUES {ledger}")).sessions()[0];
            let paid = session
                .messages()
                .iter()
                .map(|it| it.usage.first().map_or(0, |it| it.tokens.input.unwrap()));
            assert_eq!(paid.collect::<Vec<_>>(), expected, "{total} {ledger}");
        }
    }

    #[test]
    fn a_copy_is_a_fork_and_an_imported_log_is_no_second_session() {
        let home = store(
            "INSERT INTO sessions VALUES ('b', '2026-02-03T00:00:00Z', 'user', NULL);
            INSERT INTO messages SELECT NULL, message_id, 'b', role, content_json, created_timestamp,
                metadata_json FROM messages",
        );
        let old = message("user", json!({"type": "text", "text": "Old"}), json!(null));
        home.write(".local/share/goose/sessions/a.jsonl", jsonl(&[old]));
        let [original, copy] = &home.sessions()[..] else { panic!() };
        assert_eq!(script(&original.chats[0]), ["user: Hi", "assistant: Yes"]);
        assert_eq!(script(&copy.chats[0]), ["user (inherited): Hi", "assistant (inherited): Yes"]);
        assert_eq!(
            (copy.forked_from.clone().unwrap().key, &copy.usage),
            (Some("goose:a".into()), &None)
        );
    }

    #[test]
    fn a_subagent_without_a_link_is_no_main_chat() {
        let session = &store("UPDATE sessions SET session_type = 'sub_agent'").sessions()[0];
        assert_eq!(session.chats.iter().map(|it| it.messages.len()).collect::<Vec<_>>(), [0, 2]);
    }

    #[test]
    fn a_damaged_cell_costs_only_itself() {
        let session = &store("UPDATE messages SET content_json = '[{' WHERE id = 1").sessions()[0];
        assert_eq!(script(&session.chats[0]), ["user: Hi", "assistant:"]);
        assert_eq!(
            (session.diagnostics.len(), session.usage.as_ref().unwrap().input),
            (1, Some(10))
        );
    }
}
