use crate::common::{Home, counts, diagnostics, fixture, jsonl, read_lines, script};
use agentscroll::DiagnosticCode;
use serde_json::{Value, json};

fn item(kind: &str, mut members: Value) -> Value {
    (members["type"], members["timestamp"]) = (kind.into(), 1_772_355_600_000_u64.into());
    members
}

fn message(role: &str, text: &str, mut members: Value) -> Value {
    (members["role"], members["id"]) = (role.into(), text.into());
    members["content"] = json!([{"type": "input_text", "text": text}]);
    item("message", members)
}

fn user(text: &str, parent: Option<&str>) -> Value {
    message("user", text, json!({"parentId": parent}))
}

#[test]
fn the_fixture_reads_in_full() {
    let path = "home/.codebuddy/projects/home-dev-projects-kiln/c0deb0dd-2a3b-4c5d-8e6f-708192a3b401.jsonl";
    let session = agentscroll::read(fixture(path)).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context system-reminder | Lengthen the bisque hold. | attachment image/png",
            r#"assistant: reasoning Edit, then check. | call Edit {"file_path":"/home/dev/projects/kiln/bisque.toml","old_string":"10","new_string":"20"} | call Bash {"command":"make check"}"#,
            "tool: result ok Updated. | edit update /home/dev/projects/kiln/bisque.toml",
            "tool: result error Exit Code: 2",
            r#"assistant: call Agent {"description":"Cones","prompt":"List the cones.","subagent_type":"Explore"}"#,
            "tool: result ok 04 and 6.",
            "assistant: The hold is 20 minutes.",
            "user (superseded): Undo taht.",
            "user: Undo that.",
            "system: compaction Hold is 20.",
        ]
    );
    assert_eq!(session.title.as_deref(), Some("Bisque hold"));
    // Three calls: 340 in, of which 160 read from the cache and 15 written to it.
    let usage = session.usage.as_ref().unwrap();
    assert_eq!((counts(usage), usage.costs[0].amount), ([165, 160, 15, 20].map(Some), 0.75));
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("a1"));
    assert_eq!(agentscroll::read(&session.sources[1].path).unwrap(), session);
}

#[test]
fn only_typed_text_is_a_prompt() {
    for (text, data, expected) in [
        (
            "What is <user_query>x</user_query>?",
            json!({}),
            "user: What is <user_query>x</user_query>?",
        ),
        ("<command-name>/clear</command-name>", json!({}), "user: context command-name"),
        ("<task-notification>never closed", json!({}), "user: context task-notification"),
        ("Hook output", json!({"skipRun": true}), "user: context meta"),
        ("Summarise", json!({"agent": "compact"}), "user: context compact"),
        ("So far", json!({"isSummary": true}), "system: compaction So far"),
    ] {
        let session = read_lines(&[message("user", text, json!({"providerData": data}))]);
        assert_eq!(script(&session.chats[0]), [expected]);
    }
}

#[test]
fn a_prompt_sent_again_supersedes() {
    for notice in [
        item("resend-fork-notice", json!({"editedUserItemId": "B"})),
        item("resend-fork-notice", json!({"parentId": "A"})),
        item("resend-fork-notice", json!({})),
    ] {
        let session = read_lines(&[user("A", None), user("B", None), notice, user("C", None)]);
        assert_eq!(script(&session.chats[0]), ["user: A", "user (superseded): B", "user: C"]);
    }
    let session = read_lines(&[user("A", None), user("B", Some("A")), user("C", Some("A"))]);
    assert_eq!(session.counts.prompts, 2);
}

#[test]
fn usage_without_a_response_id_counts_on_each_item() {
    let usage =
        json!({"inputTokens": 20, "outputTokens": 4, "inputTokensDetails": [{"cached_tokens": 5}]});
    let data = json!({"providerData": {"usage": usage}});
    let session =
        read_lines(&[message("assistant", "A", data.clone()), item("function_call", data)]);
    assert_eq!(counts(&session.usage.unwrap()), [Some(30), Some(10), None, Some(8)]);
}

#[cfg(feature = "sqlite")]
#[test]
fn workbuddy_names_sessions_in_its_database() {
    let home = Home::new();
    home.write(".workbuddy-ai/projects/p/s1.jsonl", jsonl(&[user("A", None)]));
    let sql = "CREATE TABLE sessions (id, title, custom_title, deleted_at);
        INSERT INTO sessions VALUES ('s1', 'Made up', 'Mine', 1772355600000);";
    home.database(".workbuddy-ai/workbuddy.db", sql);
    let session = home.sessions().remove(0);
    assert_eq!(
        (session.title.as_deref(), session.client.as_deref(), session.archived),
        (Some("Mine"), Some("workbuddy"), Some(true))
    );
}

#[test]
fn any_file_of_an_ide_conversation_reads_all_of_it() {
    let folder =
        "home/.local/share/CodeBuddyExtension/Data/default/CodeBuddyIDE/history/9d2f/c0deb0dd1de4";
    for file in ["index.json", "messages/m1.json"] {
        let session = agentscroll::read(fixture(folder).join(file)).unwrap();
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: context user_info | How much does it shrink?",
                r#"assistant: reasoning Measure. | call execute_command {"command":"shrink"}"#,
                "tool: result error 12%",
                "assistant: Twelve percent.",
            ]
        );
        assert_eq!(session.title.as_deref(), Some("Shrinkage"));
        assert_eq!(session.cwd.as_deref(), Some("/home/dev/projects/kiln"));
        assert_eq!(counts(&session.usage.unwrap()), [Some(60), Some(30), None, Some(9)]);
    }
}

#[test]
fn only_a_compaction_explains_a_missing_message() {
    let home = Home::new();
    let write = |name: &str, json: Value| {
        home.write(
            &format!("AppData/Local/CodeBuddyExtension/Data/u/history/w/s1/{name}"),
            json.to_string(),
        )
    };
    let entries = ["gone", "m1", "../outside"].map(|id| json!({"id": id, "role": "user"}));
    let request = json!({"messages": ["gone"], "usage": {"inputTokens": 7}});
    write("index.json", json!({"messages": entries, "requests": [request]}));
    write(
        "messages/m1.json",
        json!({"role": "user", "message": "So far", "extra": {"isSummary": true}}),
    );
    write("outside.json", json!({"role": "user", "message": "Not ours"}));
    let session = home.sessions().remove(0);
    assert_eq!(script(&session.chats[0]), ["system: compaction So far", "system:"]);
    assert_eq!(diagnostics(&session), [(DiagnosticCode::MissingSource, None)]);
    assert_eq!((session.diagnostics[0].count, session.usage.unwrap().input), (1, Some(7)));

    home.write(".codebuddy/projects/p/s1.jsonl", jsonl(&[user("Converted", None)]));
    let formats: Vec<_> = home.sessions().into_iter().map(|session| session.format).collect();
    assert_eq!(formats, ["codebuddy-transcript"]);
}

#[test]
fn placeholders_are_no_titles_and_the_first_prompt_is_no_summary() {
    let summary = |source: &str| {
        item("summary", json!({"summary": source, "providerData": {"source": source}}))
    };
    let title = |text: &str| item("ai-title", json!({"aiTitle": text}));
    let session = read_lines(&[
        user("A", None),
        summary("initial-user-message"),
        title("Cones"),
        summary("periodic"),
        title("/compact"),
    ]);
    assert_eq!(script(&session.chats[0]), ["user: A", "system: compaction periodic"]);
    assert_eq!(session.title.unwrap(), "Cones");
}

#[test]
fn a_converted_team_member_counts_once() {
    let home = Home::new();
    let write = |name: &str, json: Value| {
        home.write(
            &format!(".local/share/CodeBuddyExtension/Data/history/w/{name}"),
            json.to_string(),
        )
    };
    let listing = json!({"id": "m", "type": "team-member", "createdAt": 1_772_355_700_000_u64});
    write("index.json", json!({"conversations": [listing]}));
    write("m/index.json", json!({"messages": [{"id": "1", "role": "user"}]}));
    write("m/messages/1.json", json!({"role": "user", "message": "Task"}));
    let ids = || home.sessions().into_iter().map(|it| it.id).collect::<Vec<_>>();
    home.write(".codebuddy/projects/p/lead.jsonl", jsonl(&[user("A", None)]));
    assert_eq!(ids(), ["lead", "m"]);
    home.write(".codebuddy/projects/p/lead/subagents/agent-m.jsonl", jsonl(&[user("Task", None)]));
    assert_eq!(ids(), ["lead"]);
}
