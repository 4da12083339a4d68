use crate::common::{Home, counts, fixture_home, script};
use serde_json::json;

fn trajectory(agent: &str, id: &str) -> String {
    let tools = "x".repeat(1 << 20);
    let steps = json!([{"step_id": 1, "source": "user", "message": "Hi"}]);
    format!(
        r#"{{"schema_version": "ATIF-v1.7", "session_id": "{id}", "agent": {{"name": "{agent}", "tool_definitions": ["{tools}"]}}, "steps": {steps}}}"#
    )
}

#[test]
fn a_lone_trajectory_is_its_writers() {
    let home = Home::new();
    for (name, agent) in [("devin", "devin"), ("GitHub Copilot Chat", "copilot-chat")] {
        let text = trajectory(name, "a");
        assert_eq!(agentscroll::read(home.write("devin/a.json", &text)).unwrap().agent, agent);
        assert_eq!(agentscroll::read_bytes(text).unwrap().agent, agent);
    }
}

#[test]
fn a_transcript_has_cached_tokens_in_its_input_and_exit_codes_in_its_text() {
    let session = fixture_home().get("devin:dry-clay").unwrap();
    assert!(script(&session.chats[0])[2].starts_with("tool: result error"));
    assert_eq!(counts(&session.usage.unwrap()), [Some(20), Some(100), None, Some(4)]);
}

#[cfg(feature = "sqlite")]
mod database {
    use super::*;
    use crate::common::diagnostics;
    use agentscroll::{ChatKind, DiagnosticCode, Session};
    use serde_json::Value;

    /// Its parent, the node that it summarises, and its message. Nodes count from 1.
    type Node = (Option<u32>, Option<u32>, Value);

    fn said(role: &str, text: &str) -> Value {
        json!({"message_id": text, "role": role, "content": text, "metadata": {"is_user_input": true}})
    }

    fn with(mut message: Value, key: &str, value: Value) -> Value {
        message["metadata"][key] = value;
        message
    }

    fn store(tip: &str, nodes: &[Node], more: &str) -> Home {
        let mut sql = format!(
            "CREATE TABLE sessions (id, created_at, main_chain_id);
            CREATE TABLE message_nodes (session_id, node_id, parent_node_id, chat_message, metadata);
            INSERT INTO sessions VALUES ('s', 1772355600, {tip});"
        );
        for (number, (parent, from, message)) in (1..).zip(nodes) {
            let (parent, notes) = (json!(parent), json!({"summarized_from": from}));
            sql += &format!(
                "INSERT INTO message_nodes VALUES ('s', {number}, {parent}, '{message}', '{notes}');"
            );
        }
        let home = Home::new();
        home.database("AppData/Roaming/devin/cli/sessions.db", &(sql + more));
        home
    }

    fn read(tip: &str, nodes: &[Node], more: &str) -> Session {
        store(tip, nodes, more).sessions().remove(0)
    }

    #[test]
    fn the_forest_becomes_chats() {
        let session = fixture_home().get("devin:warm-bisque").unwrap();
        let mut main = script(&session.chats[0]);
        assert!(
            main.remove(4).starts_with("assistant: reasoning List them. | Counting. | call exec")
        );
        assert_eq!(
            main,
            [
                "user: Count the shelves.",
                "assistant: Which kiln?",
                "user (superseded): The gas one.",
                "user: The electric one.",
                "tool: result error no such folder",
                "tool: result ok Edited. | edit update /home/dev/projects/kiln/shelves.txt",
                "tool: result ok Four shelves.",
                "system: context system_prompt",
                "system: compaction So far: four were found.",
                "user: Is that enough?",
                "assistant: Yes.",
                "system:",
            ]
        );
        let [_, child, summariser] = &session.chats[..] else { panic!() };
        assert_eq!(script(child), ["user: Look inside.", "assistant: Four shelves."]);
        assert_eq!(child.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("dv-3"));
        assert_eq!(
            (child.agent_name.as_deref(), summariser.kind),
            (Some("Explore"), ChatKind::Side)
        );
        let usage = session.usage.unwrap();
        assert_eq!(counts(&usage), [Some(195), Some(500), None, Some(32)]);
        assert_eq!(
            (usage.costs.len(), usage.costs[0].amount, &*usage.costs[0].unit),
            (1, 0.5, "ACU")
        );
    }

    #[test]
    fn a_fork_shows_by_itself_what_it_copied() {
        let fork = fixture_home().get("devin:wet-slip").unwrap();
        let expected = [
            "user (inherited): Count the shelves.",
            "assistant (inherited): Which kiln?",
            "user: The raku one.",
            "assistant: One shelf.",
        ];
        assert_eq!(script(&fork.chats[0]), expected);
        assert!(fixture_home().sessions().any(|session| session.unwrap() == fork));
        let from = fork.forked_from.unwrap();
        assert_eq!(
            (from.key.as_deref(), from.message_id.as_deref()),
            (Some("devin:warm-bisque"), Some("devin-message-a0"))
        );
        assert_eq!(fork.usage.unwrap().input, Some(8));
    }

    #[test]
    fn a_prompt_just_before_the_row_is_no_copy() {
        let early = with(said("user", "a"), "created_at", json!("2026-03-01T08:59:58Z"));
        let session = read("1", &[(None, None, early)], "");
        assert_eq!((session.counts.prompts, session.forked_from), (1, None));
    }

    #[test]
    fn a_lost_tip_a_cycle_and_a_bad_row_do_not_cut_the_chain() {
        let nodes = [
            (Some(3), None, said("user", "a")),
            (Some(1), None, said("user", "b")),
            (Some(2), None, said("user", "c")),
        ];
        for tip in ["NULL", "99"] {
            let session =
                read(tip, &nodes, "UPDATE message_nodes SET chat_message = '{' WHERE node_id = 2");
            assert_eq!(script(&session.chats[0]), ["user: a", "user: c"]);
            assert_eq!(diagnostics(&session), [(DiagnosticCode::BadRecord, None)]);
        }
    }

    #[test]
    fn compactions_nest_survive_a_rebuild_and_come_once() {
        let nodes = [
            (None, None, said("user", "a")),
            (None, Some(1), said("assistant", "one")),
            (Some(2), Some(1), said("system", "wrapped one")),
            (Some(3), None, said("user", "a")),
            (Some(4), None, said("user", "b")),
            (None, Some(5), said("assistant", "two")),
            (None, None, said("system", "an old prompt")),
            (None, None, said("assistant", "two")),
        ];
        let session = read("8", &nodes, "");
        let expected = [
            "user: a",
            "system:",
            "system: compaction wrapped one",
            "user: b",
            "system: compaction two",
        ];
        assert_eq!(session.chats.iter().map(script).collect::<Vec<_>>(), [expected]);
    }

    #[test]
    fn calls_off_the_chain_count_once_for_each_request() {
        let billed = |text, request, input: u32| {
            let reply = with(said("assistant", text), "metrics", json!({"input_tokens": input}));
            with(reply, "request_id", json!(request))
        };
        let nodes = [
            (None, None, said("user", "a")),
            (Some(1), None, billed("b", "r1", 1)),
            (Some(2), None, billed("c", "r1", 1)),
            (Some(1), None, with(said("user", "continue"), "is_user_input", json!(null))),
            (Some(4), None, billed("ok", "r2", 10)),
            (None, None, with(said("user", "task"), "extensions", json!({"subagent/handoff": {}}))),
            (Some(6), None, billed("done", "r3", 100)),
        ];
        let heads = "CREATE TABLE subagent_heads (session_id, agent_id, chain_node_id);
            INSERT INTO subagent_heads VALUES ('s', 'sidekick', 7), ('s', 'gone', 70)";
        let session = read("3", &nodes, heads);
        let chats: Vec<_> =
            session.chats[1..].iter().map(|it| (&*it.id, script(it).join("; "))).collect();
        let expected = [
            ("sidekick", "user: task; assistant: done"),
            ("errands", "user: context -; assistant: ok"),
        ];
        assert_eq!(chats, expected.map(|(id, text)| (id, text.to_owned())));
        assert_eq!(session.usage.unwrap().input, Some(111));
    }

    #[test]
    fn a_subagent_may_start_another() {
        let asks = |id| json!({"message_id": id, "role": "assistant", "tool_calls": [{"id": id, "name": "run_subagent"}]});
        let answers = |id, tip: u32| {
            let extensions = json!({"subagent/agent_id": id, "subagent/chain_node_id": tip});
            with(json!({"role": "tool", "tool_call_id": id}), "extensions", extensions)
        };
        let nodes = [
            (None, None, asks("outer")),
            (None, None, asks("inner")),
            (None, None, said("assistant", "done")),
            (Some(2), None, answers("inner", 3)),
            (Some(1), None, answers("outer", 4)),
        ];
        let chats = read("5", &nodes, "").chats;
        let parents: Vec<_> =
            chats[1..].iter().map(|it| (&*it.id, &*it.parent.as_ref().unwrap().chat_id)).collect();
        assert_eq!(parents, [("inner", "outer"), ("outer", "main")]);
    }

    #[test]
    fn extensions_tell_what_was_typed_and_how_a_tool_ended() {
        let states =
            "CREATE TABLE tool_call_state (session_id, tool_call_id, tool_call_update_json);
            INSERT INTO tool_call_state VALUES ('s', 'c', '{\"status\": \"failed\"}')";
        for (role, extensions, expected) in [
            (
                "user",
                json!({"chisel/acp-content-blocks": [{"type": "text", "text": "/fire"}]}),
                "user: /fire | context -",
            ),
            (
                "tool",
                json!({"chisel/tool_failure": {"reason": {"Rejected": {}}}}),
                "tool: result denied x",
            ),
            (
                "tool",
                json!({"chisel/tool_failure": {"reason": "Canceled"}}),
                "tool: result cancelled x",
            ),
            ("tool", json!(null), "tool: result error x"),
        ] {
            let mut message = with(said(role, "x"), "extensions", extensions);
            message["tool_call_id"] = json!("c");
            assert_eq!(script(&read("1", &[(None, None, message)], states).chats[0]), [expected]);
        }
    }

    #[test]
    fn a_transcript_counts_only_where_the_database_lacks_the_session() {
        let home = store("1", &[(None, None, said("user", "a"))], "");
        home.write("AppData/Roaming/devin/cli/transcripts/s.json", trajectory("devin", "s"));
        home.write("AppData/Roaming/devin/cli/transcripts/deep/t.json", trajectory("devin", "t"));
        let mut found: Vec<_> =
            home.sessions().iter().map(|it| format!("{} {}", it.key, it.format)).collect();
        found.sort();
        assert_eq!(found, ["devin:s devin-database", "devin:t atif"]);
    }

    #[test]
    fn a_late_or_lost_row_loses_no_usage() {
        let reply = with(said("assistant", "b"), "created_at", json!("2026-02-01T09:00:00Z"));
        let nodes = [(None, None, with(reply, "metrics", json!({"input_tokens": 7})))];
        let other = r#"INSERT INTO sessions VALUES ('t', 1700000000, NULL);
            INSERT INTO message_nodes VALUES ('t', 1, NULL, '{"message_id":"a","role":"user","content":"b"}', NULL)"#;
        for more in ["", other, "DELETE FROM sessions"] {
            let session = store("1", &nodes, more).history().get("devin:s").unwrap();
            assert_eq!((session.usage.unwrap().input, session.forked_from), (Some(7), None));
        }
    }
}
