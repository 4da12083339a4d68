use crate::common::{Home, fixture, fixture_home, script};
use agentscroll::{ChatKind, Part};
use serde_json::{Value, json};

const KEY: &str = "codewhale:c0de3a1e-90b7-4f6a-a1c4-2d8e77f0d001";

fn session(id: &str, messages: &[Value]) -> Value {
    json!({"metadata": {"id": id, "workspace": "/w", "total_tokens": 0}, "messages": messages})
}

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "content": [{"type": "text", "text": text}]})
}

fn read(file: Value) -> agentscroll::Session {
    agentscroll::read_bytes(file.to_string()).unwrap()
}

#[test]
fn a_session_with_a_journal_and_a_subagent() {
    let session = fixture_home().sessions().map(Result::unwrap).find(|it| it.key == KEY).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context turn_meta | Count the shelves.",
            "assistant (superseded): Perhaps",
            r#"assistant: reasoning A helper can count. | call agent {"prompt":"Count shelves"}"#,
            "tool: result ok agent_5be1 found 4",
            r#"assistant: call write {"path":"shelves.txt","content":"4"}"#,
            "tool: result ok Written | edit update /home/dev/projects/kiln/shelves.txt",
            "assistant: There are four.",
            "system:",
        ]
    );
    let helper = &session.chats[1];
    assert_eq!(script(helper), ["user: Count shelves", "assistant: I see four shelves."]);
    assert_eq!(helper.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("whale-1"));
    let usage = session.usage.unwrap();
    assert_eq!((usage.costs[0].amount, usage.input, usage.partial), (0.75, None, false));
}

#[test]
fn a_transcript_alone_belongs_to_its_owner() {
    let folder = fixture("home/projects/kiln/.codewhale/state/subagent-transcripts");
    let session =
        agentscroll::read(folder.read_dir().unwrap().next().unwrap().unwrap().path()).unwrap();
    assert_eq!((&*session.key, session.messages().len()), (KEY, 0));
    assert_eq!((session.chats[1].kind, session.chats[1].messages.len()), (ChatKind::Subagent, 2));
}

#[test]
fn a_workspace_is_looked_for_only_inside_the_given_home() {
    let (home, other) = (Home::new(), Home::new());
    let state = json!({"agents": [{"id": "a1", "owner_session_id": "s", "prompt": "Go", "result": "Done"}]});
    for folder in [&home, &other] {
        folder.write("w/.codewhale/state/subagents.v1.json", state.to_string());
    }
    for (workspace, chats) in [
        (home.path("w"), 2),
        (r"C:\Users\dev\w".into(), 2),
        (other.path("w"), 1),
        ("/home/dev/w/../w".into(), 1),
    ] {
        let mut file = session("s", &[said("user", "Hi")]);
        file["metadata"]["workspace"] = json!(workspace);
        home.write(".codewhale/sessions/s.json", file.to_string());
        let found = &home.sessions()[0].chats;
        assert_eq!(found.len(), chats, "{workspace:?}");
        assert!(found[1..].iter().all(|chat| script(chat) == ["user: Go", "assistant: Done"]));
    }
}

#[test]
fn injected_text_is_not_a_prompt() {
    for (text, expected) in [
        (
            "See @a\n\n---\n\nLocal context from @mentions:\n<file>",
            "user: See @a | context mentions",
        ),
        (
            "<codewhale:runtime_event kind=\"x\">\n</codewhale:runtime_event>",
            "user: context codewhale:runtime_event",
        ),
        (
            "Found it\n<codewhale:subagent.done>{}</codewhale:subagent.done>",
            "user: context subagent",
        ),
        (
            "## Conversation Summary (Auto-Generated)",
            "system: compaction ## Conversation Summary (Auto-Generated)",
        ),
        ("What is <turn_meta>?", "user: What is <turn_meta>?"),
    ] {
        assert_eq!(script(&read(session("s", &[said("user", text)])).chats[0]), [expected]);
    }
}

#[test]
fn results_tell_their_outcome_and_edits() {
    let patch = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n--- /dev/null\n+++ b/b\n@@\n+z\n";
    for (name, input, output, expected) in [
        ("apply_patch", json!({"patch": patch}), "", "ok | edit update /w/a | edit create /w/b"),
        (
            "apply_patch",
            json!({"replace": [{"path": "c", "content": ""}]}),
            "",
            "ok | edit update /w/c",
        ),
        ("bash", json!({}), "Command exited with code 2", "error Command exited with code 2"),
        (
            "exec_shell",
            json!({}),
            "Command failed (exit code: 1)",
            "error Command failed (exit code: 1)",
        ),
        (
            "write",
            json!({"path": "d"}),
            "Tool 'write' denied by user",
            "denied Tool 'write' denied by user",
        ),
    ] {
        let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": name, "input": input}]});
        let result = json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": output}]});
        assert_eq!(
            script(&read(session("s", &[call, result])).chats[0])[1],
            format!("tool: result {expected}")
        );
    }
}

#[test]
fn edits_may_be_json_in_a_string() {
    let input = json!({"path": "a", "edits": r#"[{"oldText":"x","newText":"y"}]"#});
    let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "edit", "input": input}]});
    let result = json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c"}]});
    let session = read(session("s", &[call, result]));
    let Part::FileEdit(edit) = &session.messages()[1].parts[1] else { panic!() };
    assert_eq!((edit.old.as_deref(), edit.new.as_deref()), (Some("x"), Some("y")));
}

#[test]
fn a_journal_alone_is_read_and_a_loop_ends() {
    let mut file = session("s", &[]);
    file["journal"] = json!({"leaf_id": "b", "entries": [
        {"id": "a", "parent_id": "b", "kind": "user", "text": "Hi"},
        {"id": "b", "parent_id": "a", "kind": "compaction", "summary": "So far"},
    ]});
    assert_eq!(script(&read(file).chats[0]), ["user: Hi", "system: compaction So far"]);
}

#[test]
fn forks_and_copies_count_once() {
    let (mut parent, mut fork) = (
        session("a", &[said("user", "One")]),
        session("b", &[said("user", "One"), said("user", "Two")]),
    );
    parent["metadata"]["cost"] = json!({"session_cost_usd": 1.0});
    fork["metadata"]["cost"] = json!({"session_cost_usd": 1.5});
    fork["metadata"]["parent_session_id"] = json!("a");
    fork["metadata"]["forked_from_message_count"] = json!(1);
    let home = Home::new();
    home.write(".deepseek/sessions/a.json", parent.to_string());
    home.write(".codewhale/sessions/a.json", parent.to_string());
    home.write(".codewhale/sessions/b.json", fork.to_string());
    home.write(".codewhale/sessions/offline_queue.json", r#"{"messages": [{"display": "x"}]}"#);
    let mut sessions = home.sessions();
    sessions.sort_by_key(|it| it.id.clone());
    let costs: Vec<_> =
        sessions.iter().map(|it| it.usage.as_ref().unwrap().costs[0].amount).collect();
    assert_eq!(costs, [1.0, 0.5]);
    assert_eq!(script(&sessions[1].chats[0])[..2], ["user (inherited): One", "user: Two"]);
    assert_eq!(home.history().diagnose().unwrap().scan.diagnostics, []);
}

#[test]
fn a_journal_without_a_leaf_ends_at_its_last_entry() {
    let mut file = session("s", &[]);
    file["journal"] = json!({"entries": [
        {"id": "a", "kind": "user", "text": "Cone?\n---\nLocal context from @mentions:\nfile"},
        {"id": "b", "parent_id": "a", "kind": "assistant", "text": "Five."},
        {"id": "c", "parent_id": "a", "kind": "assistant", "text": "Six."},
    ]});
    assert_eq!(
        script(&read(file).chats[0]),
        ["user: Cone? | context mentions", "assistant (superseded): Five.", "assistant: Six."]
    );
}
