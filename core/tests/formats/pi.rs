//! pi and its descendants.

use crate::common::{Home, counts, diagnostics, fixture_home, jsonl, script, with};
use agentscroll::{ChatKind, DiagnosticCode, MessageStatus, Part, Session};
use serde_json::{Value, json};

const NAME: &str = "2026-03-01T09-00-00-000Z_s";

fn time(second: u32) -> String {
    format!("2026-03-01T09:00:{second:02}.000Z")
}

fn header(more: Value) -> Value {
    with(
        json!({"type": "session", "version": 3, "id": "s", "timestamp": time(0), "cwd": "/k"}),
        more,
    )
}

/// Entry `n` is written at second `n`. A parent of 0 is none.
fn entry(n: u32, parent: u32, more: Value) -> Value {
    let parent = (parent > 0).then(|| format!("e{parent}"));
    with(
        json!({"type": "message", "id": format!("e{n}"), "parentId": parent, "timestamp": time(n)}),
        more,
    )
}

fn user(text: &str) -> Value {
    json!({"message": {"role": "user", "content": text}})
}

fn reply(text: &str, input: u64) -> Value {
    json!({"message": {"role": "assistant", "content": [{"type": "text", "text": text}], "usage": {"input": input}}})
}

fn result(tool: &str, text: &str, more: Value) -> Value {
    json!({"message": with(json!({"role": "toolResult", "toolCallId": "c", "toolName": tool, "content": text}), more)})
}

fn chain(head: Value, entries: &[Value]) -> String {
    let entries = (1..).zip(entries).map(|(n, more)| entry(n, n - 1, more.clone()));
    jsonl(&[header(head)].into_iter().chain(entries).collect::<Vec<_>>())
}

fn read(log: impl Into<Vec<u8>>) -> Session {
    agentscroll::read_bytes(log).unwrap()
}

fn input(session: &Session) -> Option<u64> {
    session.usage.as_ref()?.input
}

fn stored(agent: &str) -> Session {
    fixture_home().sessions().map(Result::unwrap).find(|it| it.agent == agent).unwrap()
}

#[test]
fn the_fixtures_count_each_call_once_from_any_of_their_files() {
    for (agent, title, calls, chats, edited) in [
        ("pi", "Bisque ramp", 5, 1, "ramp.toml"),
        ("omp", "Glaze stock", 5, 2, "stock.md"),
        ("gajae-code", "Cracked shelves", 5, 2, "shelves.md"),
        ("kimchi", "Mug prices", 5, 2, "prices.md"),
        ("senpi", "Firing log", 2, 1, "firings.md"),
        ("prime-agent", "Shrinkage", 4, 2, "shrinkage.csv"),
    ] {
        let session = stored(agent);
        let usage = session.usage.as_ref().unwrap();
        assert_eq!((session.title.as_deref(), session.chats.len()), (Some(title), chats));
        assert_eq!(counts(usage), [100, 1000, 20, 10].map(|each| Some(each * calls)), "{agent}");
        assert_eq!(usage.costs[0].amount, calls as f64 / 128.0);
        let edit = format!("| edit update /home/dev/projects/kiln/{edited}");
        assert!(script(&session.chats[0]).iter().any(|line| line.contains(&edit)), "{agent}");
        for source in &session.sources {
            assert_eq!(agentscroll::read(&source.path).unwrap(), session);
        }
    }
}

#[test]
fn the_pi_fixture_reads_as_written() {
    let session = stored("pi");
    assert_eq!(
        script(&session.chats[0]),
        [
            "system: context preamble",
            "user: Slow the bisque ramp. | attachment image/png",
            r#"assistant: reasoning The rate is in ramp.toml. | call edit {"path":"ramp.toml","edits":[{"oldText":"150","newText":"100"}]}"#,
            "tool: result ok Edited. | edit update /home/dev/projects/kiln/ramp.toml",
            r#"assistant: call bash {"command":"make check"}"#,
            "tool: result error too slow\n\nCommand exited with code 2",
            "assistant: The check wants a faster ramp.",
            "user (superseded): Drop the check.",
            "assistant (superseded): Dropped.",
            "system: context branch_summary",
            "user: Relax the check.",
            "assistant: Relaxed.",
            "system: compaction The work so far.",
        ]
    );
    let messages = session.messages();
    assert_eq!(messages[9].parent_id.as_ref(), Some(&messages[6].id));
    assert_eq!(
        (messages[2].duration_ms, messages[2].usage[0].context_tokens),
        (Some(1500), Some(1120))
    );
    let Part::ToolResult(result) = &messages[5].parts[0] else { panic!() };
    assert_eq!((result.exit_code, result.duration_ms), (Some(2), Some(40)));
}

#[test]
fn subagents_hang_on_their_calls() {
    for (agent, call, name, title) in [
        ("omp", Some("omp-1"), Some("explore"), Some("Glaze count")),
        ("gajae-code", Some("gjc-1"), Some("executor"), None),
        ("kimchi", Some("kimchi-1"), Some("Explore"), Some("Clay cost")),
        ("prime-agent", None, None, None),
    ] {
        let chat = stored(agent).chats.remove(1);
        assert_eq!(chat.parent.unwrap().tool_call_id.as_deref(), call);
        assert_eq!((chat.agent_name.as_deref(), chat.title.as_deref()), (name, title));
    }
}

#[test]
fn a_subagent_whose_file_is_gone_counts_from_its_parent() {
    for (agent, total) in [("omp", 500), ("kimchi", 500), ("prime-agent", 400)] {
        let session = read(std::fs::read(&stored(agent).sources[0].path).unwrap());
        assert_eq!((session.chats.len(), input(&session)), (1, Some(total)), "{agent}");
    }
}

#[test]
fn subagents_outlive_their_parent_and_other_logs_are_passed_over() {
    let home = Home::new();
    for name in ["A", "A/A.B", "__advisor"] {
        let log = chain(json!({"id": name, "parentSession": "s"}), &[user(name)]);
        home.write(&format!(".omp/profiles/p/agent/sessions/-k/{NAME}/{name}.jsonl"), log);
    }
    home.write(&format!(".omp/profiles/p/agent/sessions/-k/{NAME}/spill.jsonl"), "{\"a\":1}\n");
    home.write(".senpi/agent/sessions/k/extensions/goal.jsonl", "{\"type\":\"goal\"}\n");
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(
        (&*session.key, session.messages().len(), &session.forked_from),
        ("omp:s", 0, &None)
    );
    let chats = session.chats[1..]
        .iter()
        .map(|it| (&*it.id, it.kind, &*it.parent.as_ref().unwrap().chat_id));
    assert_eq!(
        chats.collect::<Vec<_>>(),
        [
            ("A", ChatKind::Subagent, "main"),
            ("__advisor", ChatKind::Side, "main"),
            ("A.B", ChatKind::Subagent, "A")
        ]
    );
    assert_eq!(home.history().diagnose().unwrap().scan.diagnostics, []);
}

#[test]
fn a_fork_inherits_what_is_older_than_its_header() {
    let home = Home::new();
    let head =
        json!({"id": "f", "timestamp": time(3), "parentSession": format!("C:\\x\\{NAME}.jsonl")});
    let copied = [user("One"), reply("1", 5)];
    let folder = ".config/kimchi/harness/sessions";
    home.write(&format!("{folder}/{NAME}.jsonl"), chain(json!({}), &copied));
    home.write(
        &format!("{folder}/f.jsonl"),
        chain(head, &[&copied[..], &[user("Two"), reply("2", 7)]].concat()),
    );
    home.write(&format!("{folder}/f/copied.jsonl"), chain(json!({"id": "c"}), &[reply("3", 9)]));
    let [_, fork] = &home.sessions()[..] else { panic!() };
    assert_eq!(
        script(&fork.chats[0]),
        ["user (inherited): One", "assistant (inherited): 1", "user: Two", "assistant: 2"]
    );
    let from = fork.forked_from.as_ref().unwrap();
    assert_eq!(
        (from.key.as_deref(), from.message_id.as_deref(), input(fork)),
        (Some("kimchi:s"), Some("e2"), Some(7))
    );
}

#[test]
fn version_1_is_a_chain_without_ids() {
    let line =
        |text, second| with(json!({"type": "message", "timestamp": time(second)}), user(text));
    let session = read(jsonl(&[
        json!({"type": "session", "id": "s", "timestamp": time(5), "cwd": "/k", "branchedFrom": "/p.jsonl"}),
        line("Old", 1),
        json!({"type": "compaction", "timestamp": time(6), "summary": "Sum", "firstKeptEntryIndex": 1}),
        line("New", 8),
    ]));
    assert_eq!(
        script(&session.chats[0]),
        ["user (inherited): Old", "system: compaction Sum", "user: New"]
    );
}

#[test]
fn the_librarys_version_4_has_lanes_facts_and_a_journal() {
    let kind = || json!({"kind": "entry", "lane": "main"});
    let session = read(jsonl(&[
        json!({"kind": "header", "version": 4, "id": "v4", "createdAt": 1_772_355_600_000_u64, "cwd": "/k"}),
        with(entry(1, 0, user("Hi")), kind()),
        with(entry(2, 1, reply("Undone", 5)), kind()),
        json!({"kind": "record", "type": "usage", "id": "r", "cause": "assistant", "usage": {"input": 5}}),
        json!({"kind": "lane", "lane": "main", "leafId": "e1"}),
        json!({"kind": "fact", "fact": "name", "name": "Named"}),
    ]));
    assert_eq!(script(&session.chats[0]), ["user: Hi", "assistant (superseded): Undone"]);
    assert_eq!(
        (&*session.key, session.title.as_deref(), input(&session)),
        ("pi:v4", Some("Named"), Some(5))
    );
    assert_eq!(diagnostics(&session), []);
}

#[test]
fn only_a_rewind_supersedes() {
    let session = read(jsonl(&[
        header(json!({})),
        entry(1, 0, user("First root")),
        entry(2, 0, user("Second root")),
        entry(4, 3, json!({"type": "novelty"})),
        entry(5, 5, reply("Own parent", 1)),
        entry(6, 2, json!({"type": "model_usage", "usage": {"input": 2}})),
    ]));
    assert_eq!(
        script(&session.chats[0]),
        ["user (superseded): First root", "user: Second root", "assistant: Own parent", "system:"]
    );
    assert_eq!(diagnostics(&session), [(DiagnosticCode::UnknownRecord, Some(4))]);
}

#[test]
fn each_kind_of_message_maps() {
    let message = |message| json!({"message": message});
    let failed = || json!({"isError": true});
    for (stored, expected) in [
        (user("<file name=\"a\">\nx\n</file>\nWhy?"), "user: context file | Why?"),
        (
            user("<skill name=\"wedge\" location=\"/s\">\nx\n</skill>\n\nnow"),
            "user: context skill | /skill:wedge now",
        ),
        (user("<file>mine</file>"), "user: <file>mine</file>"),
        (
            message(json!({"role": "user", "content": "Go on", "attribution": "agent"})),
            "user: context agent",
        ),
        (message(json!({"role": "bashExecution", "command": "ls"})), "user: context bashExecution"),
        (
            message(json!({"role": "hookMessage", "customType": "h", "content": "x"})),
            "system: context h",
        ),
        (
            message(json!({"role": "fileMention", "files": [{"path": "a"}]})),
            "user: attachment /k/a",
        ),
        (
            json!({"type": "custom_message", "customType": "skill-prompt", "content": "x", "details": {"name": "trim"}}),
            "user: context skill-prompt | /skill:trim",
        ),
        (result("bash", "Command aborted", failed()), "tool: result cancelled Command aborted"),
        (
            result("ls", "Skipped due to queued user message.", failed()),
            "tool: result denied Skipped due to queued user message.",
        ),
        (
            result("bash", "Command exited with code 1", json!({"isError": false})),
            "tool: result ok Command exited with code 1",
        ),
        (
            result("bash", "", json!({"isError": false, "details": {"exitCode": 1}})),
            "tool: result error",
        ),
        (
            result("ipython", "", json!({"isError": false, "details": {"status": "error"}})),
            "tool: result error",
        ),
        (
            result(
                "codemode",
                "",
                json!({"isError": false, "nestedCalls": {"calls": [{"name": "bash", "status": "error"}]}}),
            ),
            "tool: result error | other nested_calls",
        ),
        (
            result(
                "edit",
                "",
                json!({"details": {"perFileResults": [
                {"path": "a", "move": "b", "diff": ""}, {"path": "c", "diff": "", "isError": true}]}}),
            ),
            "tool: result unknown | edit rename /k/b",
        ),
    ] {
        assert_eq!(script(&read(chain(json!({}), &[stored])).chats[0]), [expected]);
    }
}

#[test]
fn every_billed_call_counts_and_a_zero_is_unknown() {
    let usage = |input: u64| json!({"input": input});
    let assistant = |more| json!({"message": with(json!({"role": "assistant", "provider": "openai-codex"}), more)});
    let session = read(chain(
        json!({}),
        &[
            json!({"type": "service_tier_change", "serviceTier": {"google": "flex", "openai": "priority"}}),
            assistant(json!({"usage": usage(0), "stopReason": "aborted"})),
            assistant(json!({"usage": {"input": 1, "orchestration": usage(2)}})),
            json!({"type": "usage", "kind": "cache_warm", "usage": usage(4)}),
            json!({"type": "compaction", "usage": usage(8), "retainedTail": [{"role": "assistant", "usage": usage(99)}]}),
            json!({"type": "branch_summary", "usage": usage(16)}),
            result("ask", "", json!({"usage": usage(32)})),
        ],
    ));
    let [aborted, paid, ..] = session.messages() else { panic!() };
    assert_eq!((aborted.status, aborted.usage.len()), (Some(MessageStatus::Cancelled), 0));
    assert_eq!(
        (paid.usage[0].service_tier.as_deref(), input(&session)),
        (Some("priority"), Some(63))
    );
}

#[test]
fn prime_agent_may_store_a_reply_with_its_childrens_usage() {
    let charge = |child: u64, all: u64| json!({"type": "child_usage_attributed", "targetId": "e1", "childUsage": {"input": child}, "aggregateUsage": {"input": all}});
    for stored in [5, 15, 35] {
        let home = Home::new();
        let log = chain(json!({}), &[reply("Hi", stored), charge(10, 15), charge(20, 35)]);
        home.write(".prime/agent/sessions/another-name.jsonl", log);
        let child = jsonl(&[header(json!({"id": "c"})), entry(9, 0, reply("Done", 30))]);
        home.write(".prime/agent/session-artifacts/s/sub-1/c.jsonl", child);
        let [session] = &home.sessions()[..] else { panic!() };
        assert_eq!(
            (session.messages()[0].usage[0].tokens.input, input(session)),
            (Some(5), Some(35))
        );
    }
    assert_eq!(stored("prime-agent").git.unwrap().branch.unwrap(), "shrinkage");
}

#[test]
fn gajae_code_applies_patches_and_prefers_the_moved_copy() {
    let home = Home::new();
    let log = chain(json!({"version": 4}), &[reply("Draft", 5)]);
    let patches = jsonl(&[
        json!({"type": "entry_patch", "entryId": "e1", "patch": reply("Second", 5)}),
        json!({"type": "entry_patch", "entryId": "e1", "patch": reply("Final", 5)}),
        json!({"type": "header_patch", "patch": {"cwd": "/moved"}}),
    ]);
    home.write(&format!(".gjc/agent/sessions/-k/{NAME}.jsonl"), &log);
    home.write(&format!(".gjc/agent/sessions/v2-k/{NAME}.jsonl"), log + &patches);
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(script(&session.chats[0]), ["assistant: Final"]);
    assert_eq!((session.cwd.as_deref(), input(session)), (Some("/moved"), Some(5)));
}

#[test]
fn content_tells_the_descendant() {
    for agent in ["pi", "omp", "gajae-code", "senpi", "prime-agent"] {
        assert_eq!(read(std::fs::read(&stored(agent).sources[0].path).unwrap()).agent, agent);
    }
}
