//! The Codex reader, on the made-up store and on small rollouts built here.

mod common;

use agentscroll::{
    ChatKind, Detail, DiagnosticCode, History, MessageStatus, Part, Reader, Session, ToolCall,
};
use common::{Home, counts, diagnostics, fixture, fixture_home, jsonl, script};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Version 4 UUIDs, which tell no time.
const A: &str = "aaaaaaaa-0000-4000-8000-00000000000a";
const B: &str = "bbbbbbbb-0000-4000-8000-00000000000b";
const C: &str = "cccccccc-0000-4000-8000-00000000000c";
const KILN: &str = "codex:019cd6f9-7a80-7000-8000-0000c0de0001";

fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn line(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
}

fn at(time: &str, line: Value) -> Value {
    with(line, json!({"timestamp": format!("2026-03-01T{time}Z")}))
}

fn meta(id: &str, more: Value) -> Value {
    line("session_meta", with(json!({"id": id, "cwd": "/kiln"}), more))
}

fn item(kind: &str, fields: Value) -> Value {
    line("response_item", with(fields, json!({"type": kind})))
}

fn event(kind: &str, fields: Value) -> Value {
    line("event_msg", with(fields, json!({"type": kind})))
}

fn completed(kind: &str, fields: Value) -> Value {
    event("item_completed", json!({"item": with(fields, json!({"type": kind}))}))
}

fn message(role: &str, texts: &[&str]) -> Value {
    let blocks: Vec<_> = texts.iter().map(|it| json!({"type": "input_text", "text": it})).collect();
    item("message", json!({"role": role, "content": blocks}))
}

fn user(text: &str) -> Value {
    message("user", &[text])
}

fn reply(text: &str) -> Value {
    message("assistant", &[text])
}

fn typed(text: &str) -> Value {
    event("user_message", json!({"message": text}))
}

fn started(turn: &str) -> Value {
    event("task_started", json!({"turn_id": turn}))
}

fn call(id: &str, name: &str) -> Value {
    item("function_call", json!({"call_id": id, "name": name, "arguments": "{}"}))
}

fn output(id: &str, text: &str) -> Value {
    item("function_call_output", json!({"call_id": id, "output": text}))
}

fn count(total: u64, last: u64) -> Value {
    let [total, last] = [total, last].map(|input| json!({"input_tokens": input}));
    event("token_count", json!({"info": {"total_token_usage": total, "last_token_usage": last}}))
}

fn exact(response: &str, input: u64) -> Value {
    line("token_usage_record", json!({"response_id": response, "usage": {"input_tokens": input}}))
}

/// Four lines: the prompt `q<n>`, its event, the reply `a<n>` and its usage.
fn turn(n: u8, total: u64, last: u64) -> Vec<Value> {
    let prompt = format!("q{n}");
    vec![user(&prompt), typed(&prompt), reply(&format!("a{n}")), count(total, last)]
}

fn file(first: Value, rest: &[Vec<Value>]) -> Vec<Value> {
    std::iter::once(first).chain(rest.concat()).collect()
}

fn numbered(first: u64, lines: Vec<Value>) -> Vec<Value> {
    lines.into_iter().zip(first..).map(|(it, n)| with(it, json!({"ordinal": n}))).collect()
}

fn base(rollout: &str, end: u64) -> Value {
    json!({"history_base": {"thread_id": rollout, "end_ordinal_exclusive": end}})
}

fn path(ids: &str) -> String {
    format!(".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{ids}.jsonl")
}

fn archived_path(ids: &str) -> String {
    path(ids).replace("sessions/2026/03/01", "archived_sessions")
}

fn save(home: &Home, ids: &str, lines: &[Value]) -> PathBuf {
    home.write(&path(ids), jsonl(lines))
}

/// Reads at every detail level, which must differ only in parts and refs.
fn at_each_detail(read: impl Fn(Detail) -> Session) -> Session {
    let outline = |mut session: Session| {
        session.detail = Detail::Summary;
        for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
            (message.parts, message.refs) = (Vec::new(), Vec::new());
        }
        session
    };
    let full = read(Detail::Full);
    assert_eq!(outline(read(Detail::Text)), outline(full.clone()));
    assert_eq!(outline(read(Detail::Summary)), outline(full.clone()));
    full
}

fn read_text(text: &str) -> Session {
    at_each_detail(|detail| Reader::new().detail(detail).read_bytes(text).unwrap())
}

fn read(lines: &[Value]) -> Session {
    read_text(&jsonl(&file(meta(A, json!({})), &[lines.to_vec()])))
}

fn get(history: &History, id: &str) -> Session {
    let key = format!("codex:{}", id.trim_start_matches("codex:"));
    at_each_detail(|detail| history.clone().detail(detail).get(&key).unwrap())
}

/// The main chat on one line.
fn story(session: &Session) -> String {
    script(&session.chats[0]).join("; ")
}

/// The texts of the main chat; `^` marks the inherited and `~` the superseded.
fn marks(session: &Session) -> String {
    let marked = session.messages().iter().filter(|it| !it.text().is_empty()).map(|it| {
        let flags = "^".repeat(it.inherited.into()) + &"~".repeat(it.superseded.into());
        flags + &it.text()
    });
    marked.collect::<Vec<_>>().join(" ")
}

fn input(session: &Session) -> Option<u64> {
    session.usage.as_ref()?.input
}

fn calls(session: &Session) -> Vec<&ToolCall> {
    let parts = session.messages().iter().flat_map(|message| &message.parts);
    parts.filter_map(|it| if let Part::ToolCall(call) = it { Some(call) } else { None }).collect()
}

fn check_stories(cases: &[(Vec<Value>, &str)]) {
    for (lines, expected) in cases {
        let session = read(lines);
        assert_eq!(story(&session), *expected);
        assert_eq!(diagnostics(&session), [], "{expected}");
    }
}

#[test]
fn the_fixture_store_has_three_sound_sessions() {
    let sessions = fixture_home().agents(["codex"]).list().unwrap().sessions;
    let rows: Vec<_> = (sessions.iter())
        .map(|it| (it.title.as_deref().unwrap(), it.counts.prompts, it.archived.unwrap()))
        .collect();
    let expected = [
        ("How much silica is in the celadon?", 1, true),
        ("Slower bisque ramp", 2, false),
        ("Overnight hold", 1, false),
    ];
    assert_eq!(rows, expected);
    for session in &sessions {
        assert_eq!(diagnostics(session), []);
        for source in &session.sources {
            assert_eq!(agentscroll::validate(&source.path).unwrap(), []);
        }
    }
}

#[test]
fn a_current_rollout_with_a_failure_a_patch_and_a_subagent() {
    let session = get(&fixture_home().agents(["codex"]), KILN);
    let lines = script(&session.chats[0]);
    let starts = [
        "system: context developer",
        "user: context environment_context",
        "user: The bisque firing cracks thick bowls. Slow the first ramp.",
        "assistant: reasoning Water leaves thick walls slowly, so the early ramp matters. \
         | I will check the schedule first. | call exec_command",
        "tool: result error ramp 1: 150 C/h is above the limit of 80",
        "assistant: call apply_patch",
        "tool: result ok Updated bisque.toml | edit update /home/dev/projects/kiln/bisque.toml",
        "assistant: The first ramp now climbs 60 °C an hour.",
        "user: Have a helper count the cracked pieces in the log.",
        "assistant: call spawn_agent",
        "tool: result unknown",
        "user: context agent_message",
        "assistant: The log lists seven cracked pieces.",
    ];
    assert_eq!(lines.len(), starts.len());
    lines.iter().zip(starts).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));

    // Input 12,000 + 1,900 of the subagent, of which 9,200 + 900 were cached; output 260 + 40.
    let usage = session.usage.as_ref().unwrap();
    assert_eq!(counts(usage), [Some(3800), Some(10_100), None, Some(300)]);
    assert_eq!(usage.reasoning, Some(40));
    assert_eq!(session.interactive, Some(true));
    assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("main"));

    let [main, helper] = &session.chats[..] else { panic!("expected two chats") };
    assert_eq!(main.messages[3].model.as_deref(), Some("gpt-5.4"));
    assert_eq!((helper.kind, helper.agent_name.as_deref()), (ChatKind::Subagent, Some("explorer")));
    let parent = helper.parent.as_ref().unwrap();
    assert_eq!(parent.message_id.as_ref(), Some(&main.messages[9].id));
    assert_eq!(parent.tool_call_id.as_ref(), Some(&calls(&session)[2].id));
    assert_eq!(agentscroll::read(&session.sources[0].path).unwrap(), session);
}

#[test]
fn the_fixture_fork_pays_only_for_its_own_turn() {
    let name = "rollout-2026-03-11T14-30-00-019cdd4d-f640-7000-8000-0000c0de0003.jsonl";
    let path = fixture("home/.codex/sessions/2026/03/11").join(name);
    let fork = agentscroll::read(&path).unwrap();
    assert_eq!(fork.forked_from.as_ref().unwrap().key.as_deref(), Some(KILN));
    let inherited: Vec<_> = fork.messages().iter().map(|it| it.inherited).collect();
    assert_eq!(inherited, [vec![true; 8], vec![false; 2]].concat());
    assert_eq!(counts(fork.usage.as_ref().unwrap()), [Some(100), Some(2400), None, Some(30)]);
    assert_eq!(fork.sources[0].path, path);
}

#[test]
fn bare_items_have_no_times_and_no_usage() {
    let session = get(&fixture_home().agents(["codex"]), "3f6b1c52-8d47-4e0a-9b35-7a21c0de0004");
    let expected = [
        "user: context environment_context",
        "user: How much silica is in the celadon?",
        r#"assistant: call shell {"command":["grep","silica","celadon.txt"]}"#,
        "tool: result ok silica 30",
        "assistant: Thirty parts in a hundred.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.cwd.as_deref(), Some("/home/dev/projects/glazes"));
    assert!(session.usage.is_none() && session.messages().iter().all(|it| it.timestamp.is_none()));
}

/// The document of the TypeScript CLI after some turns.
fn document(id: &str, turns: u8) -> String {
    let items = (1..=turns).flat_map(|n| {
        let answer = reply(&format!("a{n}"))["payload"].clone();
        let id = json!({"id": format!("msg_0123456789abcdef{n}")});
        [user(&format!("q{n}"))["payload"].clone(), with(answer, id)]
    });
    let session = json!({"timestamp": format!("2025-04-20T10:0{turns}:00Z"), "id": id});
    format!("{{\n\"session\": {session:#},\n\"items\": {:#}\n}}", Value::from_iter(items))
}

#[test]
fn a_later_save_of_a_document_inherits_the_earlier() {
    let home = Home::new();
    for (id, turns) in [(A, 1), (B, 2)] {
        home.write(&format!(".codex/sessions/rollout-2025-04-20-{id}.json"), document(id, turns));
    }
    let sessions = home.sessions();
    assert_eq!(sessions.iter().map(marks).collect::<Vec<_>>(), ["q1 a1", "^q1 ^a1 q2 a2"]);
    assert_eq!(sessions[1].format, "codex-document");
    assert_eq!(diagnostics(&sessions[1]), []);
}

#[test]
fn a_torn_document_keeps_its_whole_items() {
    let whole = document(A, 2);
    let session = read_text(&whole[..whole.find("\"a2").unwrap()]);
    assert_eq!((&*session.id, &*marks(&session)), (A, "q1 a1 q2"));
    assert_eq!(session.diagnostics[0].code, DiagnosticCode::TornTail);
}

#[test]
fn a_prompt_and_its_events_are_one_message() {
    let finished = || completed("UserMessage", json!({"content": [{"type": "text", "text": "q"}]}));
    let note = || message("developer", &["note"]);
    check_stories(&[
        (vec![user("q"), typed("q")], "user: q"),
        (vec![typed("q"), user("q")], "user: q"),
        (vec![user("q"), finished()], "user: q"),
        (vec![user("q"), finished(), typed("q")], "user: q"),
        (vec![typed("q"), started("t"), user("q")], "user: q"),
        (vec![user("q"), note(), typed("q")], "user: q; system: context developer"),
        (vec![typed("q")], "user: q"),
        (vec![user("caf\u{fffd}"), typed("café")], "user: caf\u{fffd}"),
        (vec![user("q"), user("r")], "user: q; user: r"),
        (vec![user("q"), typed("q"), user("q"), typed("q")], "user: q; user: q"),
    ]);
}

#[test]
fn injected_text_is_context() {
    let cases = [
        ("<environment_context><cwd>/k</cwd></environment_context>", "environment_context"),
        ("<user_instructions>Be brief</user_instructions>", "user_instructions"),
        ("# AGENTS.md instructions for /kiln", "AGENTS.md"),
        ("<skill>\n<name>glaze</name>\n</skill>", "skill"),
        ("<hook_prompt id=\"1\">Go on</hook_prompt>", "hook_prompt"),
        ("<user_shell_command>ls</user_shell_command>", "user_shell_command"),
        ("<some_new_thing>x</some_new_thing>", "some_new_thing"),
        ("Warning: apply_patch was requested via shell.", "warning"),
    ];
    for (text, label) in cases {
        assert_eq!(story(&read(&[user(text)])), format!("user: context {label}"));
        let mixed = read(&[message("user", &[text, "q"]), typed("q")]);
        assert_eq!(story(&mixed), format!("user: context {label} | q"));
    }
}

#[test]
fn events_and_kinds_decide_what_was_typed() {
    let both = |text| vec![user(text), typed(text)];
    let mut marked = message("user", &["x", "q"]);
    marked["payload"]["internal_chat_message_metadata_passthrough"] =
        json!({"content_item_kinds": ["goal.reminder", "user.text"]});
    let review = |kind| event(kind, json!({}));
    check_stories(&[
        (both("<skill> is which tag?"), "user: <skill> is which tag?"),
        (both("<user_instructions> is old?"), "user: <user_instructions> is old?"),
        (both("<user_instructions>x</user_instructions>"), "user: context user_instructions"),
        (vec![user("<b>bold</b>")], "user: <b>bold</b>"),
        (both("# Open tabs:\na\n\n## My request for Codex:\nq\n"), "user: context ide | q"),
        (both("\n# Files:\na\n\n## My request:\nq\n"), "user: context ide | q"),
        (both("# Plan\n## My request:\nq"), "user: # Plan\n## My request:\nq"),
        (vec![user("x"), user("q"), typed("q")], "user: context -; user: q"),
        (vec![marked], "user: context goal.reminder | q"),
        (
            [both("q"), vec![call("c", "f"), output("c", ""), user("x")]].concat(),
            "user: q; assistant: call f {}; tool: result unknown; user: context -",
        ),
        (
            [
                vec![review("entered_review_mode"), typed("x"), review("exited_review_mode")],
                both("q"),
            ]
            .concat(),
            "user: context review; user: q",
        ),
    ]);
}

#[test]
fn an_image_alone_is_a_turn() {
    let image = json!([{"type": "input_image", "image_url": "data:image/png;base64,AAAA"}]);
    let image = item("message", json!({"role": "user", "content": image}));
    let undo = event("thread_rolled_back", json!({"num_turns": 1}));
    check_stories(&[(
        [turn(1, 1, 1), vec![image, typed(""), undo]].concat(),
        "user: q1; assistant: a1; user (superseded): attachment image/png",
    )]);
}

#[test]
fn events_stand_in_only_for_missing_items() {
    let said = || event("agent_message", json!({"message": "a"}));
    let thought = || event("agent_reasoning", json!({"text": "r"}));
    let reasoning = |summary| item("reasoning", json!({"summary": summary, "content": null}));
    let ran = json!({"id": "c", "command": ["ls"], "aggregated_output": "no", "exit_code": 2});
    check_stories(&[
        (vec![said(), reply("a")], "assistant: a"),
        (vec![reply("a"), said()], "assistant: a"),
        (vec![thought(), said()], "assistant: reasoning r | a"),
        (
            vec![thought(), said(), count(1, 1), reasoning(json!([{"text": "r"}])), reply("a")],
            "assistant: reasoning r | a",
        ),
        (vec![reasoning(json!([])), reply("a")], "assistant: a"),
        (
            vec![completed("CommandExecution", ran)],
            r#"assistant: call shell {"command":["ls"]}; tool: result error no"#,
        ),
    ]);
}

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

#[test]
fn each_model_call_is_paid_for_once() {
    let (a, ask, answer) = (|| reply("a"), || call("c", "f"), || output("c", ""));
    let no_info = || event("token_count", json!({"info": null}));
    let only_total = |input| {
        event("token_count", json!({"info": {"total_token_usage": {"input_tokens": input}}}))
    };
    let compacted = || line("compacted", json!({"message": ""}));
    // The input that each message paid for.
    let cases: [(Vec<Value>, &[u64]); 11] = [
        (vec![no_info(), a()], &[0]),
        (vec![ask(), count(5, 5), answer(), count(5, 5), a(), count(12, 7)], &[5, 0, 7]),
        (vec![ask(), answer(), count(5, 5), a(), count(10, 5)], &[5, 0, 5]),
        (vec![count(5, 5), ask(), answer(), count(12, 7), a()], &[5, 0, 7]),
        (vec![a(), count(9, 9), user("q"), no_info(), a(), count(4, 4)], &[9, 0, 4]),
        (vec![a(), only_total(5), a(), only_total(12)], &[5, 7]),
        (vec![a(), exact("r", 5), exact("r", 5), count(5, 5)], &[5]),
        (vec![a(), count(5, 5), exact("r", 5), a(), count(10, 5), exact("s", 5)], &[5, 5]),
        (vec![a(), exact("r", 5), count(5, 5), started("t"), a(), count(12, 7)], &[5, 7]),
        (vec![a(), count(5, 5), compacted(), count(5, 0)], &[5, 0]),
        (vec![a(), exact("r", 5), exact("s", 6), compacted(), a(), exact("t", 2)], &[5, 6, 2]),
    ];
    for (index, (lines, expected)) in cases.into_iter().enumerate() {
        let session = read(&lines);
        let paid =
            session.messages().iter().map(|it| it.usage.iter().flat_map(|it| it.tokens.input));
        assert_eq!(paid.map(Iterator::sum).collect::<Vec<u64>>(), expected, "case {index}");
    }
}

#[test]
fn usage_leaves_out_the_cached_input_and_names_the_model() {
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 60,
        "cache_write_input_tokens": 30, "output_tokens": 9, "reasoning_output_tokens": 4});
    let session = read(&[
        line("turn_context", json!({"model": "one"})),
        reply("a"),
        line("token_usage_record", json!({"usage": usage})),
        event("thread_settings_applied", json!({"thread_settings": {"model": "two"}})),
        reply("b"),
    ]);
    assert_eq!(counts(session.usage.as_ref().unwrap()), [10, 60, 30, 9].map(Some));
    let [first, second] = session.messages() else { panic!("expected two messages") };
    assert_eq!(first.usage[0].model.as_deref(), Some("one"));
    assert_eq!(second.model.as_deref(), Some("two"));
}

#[test]
fn a_compaction_does_not_repeat_its_history() {
    let history = [user("q1")["payload"].clone()];
    let compacted = line("compacted", json!({"message": "s", "replacement_history": history}));
    check_stories(&[(
        [turn(1, 1, 1), vec![compacted, event("context_compacted", json!({}))]].concat(),
        "user: q1; assistant: a1; system: compaction s",
    )]);
}

#[test]
fn the_end_of_a_turn_marks_its_last_response() {
    use MessageStatus::{Cancelled, Complete, Error};
    let aborted = || event("turn_aborted", json!({}));
    let failed = event("task_complete", json!({"error": {"message": "quota"}}));
    let cases = [
        (vec![reply("a")], vec![None]),
        (vec![reply("a"), event("task_complete", json!({}))], vec![Some(Complete)]),
        (vec![reply("a"), failed], vec![Some(Error)]),
        (
            vec![reply("a"), user("<turn_aborted>x</turn_aborted>"), aborted()],
            vec![Some(Cancelled), None],
        ),
        (vec![user("q"), aborted()], vec![None, Some(Cancelled)]),
    ];
    for (lines, expected) in cases {
        assert_eq!(
            read(&lines).messages().iter().map(|it| it.status).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn rollbacks_add_up_and_their_usage_counts() {
    let undo = |turns: u64| vec![event("thread_rolled_back", json!({"num_turns": turns}))];
    let shell = vec![user("<user_shell_command>ls</user_shell_command>")];
    let cases = [
        (undo(0), "q1 a1 q2 a2 q3 a3", 3),
        ([shell, undo(1)].concat(), "q1 a1 ~q2 ~a2 q3 a3", 2),
        ([undo(1), undo(1)].concat(), "~q1 ~a1 ~q2 ~a2 q3 a3", 1),
        (undo(99), "~q1 ~a1 ~q2 ~a2 q3 a3", 1),
    ];
    for (between, expected, prompts) in cases {
        let session = read(&[turn(1, 1, 1), turn(2, 3, 2), between, turn(3, 7, 4)].concat());
        assert_eq!(marks(&session), expected);
        assert_eq!((session.counts.prompts, input(&session)), (prompts, Some(7)));
    }
}

/// A parent, and a fork that copies it and goes on, without a pause that would tell.
fn copied_fork([parent, fork, old_turn, new_turn]: [&str; 4]) -> [Vec<Value>; 2] {
    let begin = |id: &str| Vec::from_iter((!id.is_empty()).then(|| started(id)));
    let original = file(meta(parent, json!({})), &[begin(old_turn), turn(1, 10, 10)]);
    let own = [original.clone(), begin(new_turn), turn(2, 13, 3)];
    [original, file(meta(fork, json!({"forked_from_id": parent})), &own)]
}

#[test]
fn the_parents_file_tells_where_a_copy_ends() {
    // The last are version 7 ids whose times are not those of the lines.
    let odd = ["4", "1", "3", "2"].map(|n| format!("0000000{n}-0000-7000-8000-000000000000"));
    for ids in
        [[A, B, A, C], [A, B, "", ""], [A, B, "1", "1"], [&odd[0], &odd[1], &odd[2], &odd[3]]]
    {
        let (home, [parent, fork]) = (Home::new(), copied_fork(ids));
        save(&home, ids[0], &parent);
        save(&home, ids[1], &fork);
        let fork = get(&home.history(), ids[1]);
        assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 q2 a2", Some(3)), "{ids:?}");
        assert_eq!(fork.forked_from.unwrap().key, Some(format!("codex:{}", ids[0])));
    }
}

#[test]
fn without_the_parent_ids_ordinals_or_times_tell() {
    // 2026-03-01T10:00:00Z is 0x019ca8d72d00 milliseconds.
    let v7 =
        ["2c00", "2d00", "2c01", "2d01"].map(|it| format!("019ca8d7-{it}-7000-8000-000000000000"));
    let [_, by_ids] = copied_fork([&v7[0], &v7[1], &v7[2], &v7[3]]);
    let [_, plain] = copied_fork([A, B, "", ""]);
    let mut by_ordinal = numbered(0, plain.clone());
    by_ordinal[0]["payload"]["subagent_history_start_ordinal"] = json!(6);
    let retimed = |range: std::ops::Range<usize>, time| {
        let mut lines = plain.clone();
        lines[range].iter_mut().for_each(|line| *line = at(time, line.take()));
        lines
    };
    for lines in [by_ids, by_ordinal, retimed(6..10, "10:00:09"), retimed(1..6, "09:00:00")] {
        let fork = read_text(&jsonl(&lines));
        assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 q2 a2", Some(3)));
    }
}

#[test]
fn a_fork_with_a_damaged_first_line_stays_a_fork() {
    let (home, [parent, fork]) = (Home::new(), copied_fork([A, B, A, C]));
    save(&home, A, &parent);
    home.write(&path(B), format!("{{\"timestamp\n{}", jsonl(&fork[1..])));
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1");
    let fork = get(&home.history(), B);
    assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 q2 a2", Some(3)));
    assert_eq!(diagnostics(&fork), [(DiagnosticCode::BadRecord, Some(1))]);
}

/// Ordinals 0 to 8. The second turn starts at 5.
fn two_turns() -> Vec<Value> {
    numbered(0, file(meta(A, json!({})), &[turn(1, 10, 10), turn(2, 30, 20)]))
}

/// Goes on from the first of `two_turns`, and sends its total again. Ordinals 5 to 10.
fn third_turn(thread: &str) -> Vec<Value> {
    numbered(5, file(meta(thread, base(A, 5)), &[vec![count(10, 10)], turn(3, 14, 4)]))
}

#[test]
fn a_fork_by_reference_follows_its_bases() {
    let home = Home::new();
    let parent = home.write(&archived_path(A), jsonl(&two_turns()));
    save(&home, B, &third_turn(B));
    save(&home, C, &numbered(11, file(meta(C, base(B, 11)), &[turn(4, 15, 1)])));
    let fork = get(&home.history(), C);
    assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 ^q3 ^a3 q4 a4", Some(1)));
    assert_eq!(fork.forked_from.unwrap().key, Some(format!("codex:{B}")));
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1 q2 a2");

    std::fs::remove_file(parent).unwrap();
    let orphan = get(&home.history(), B);
    assert_eq!(marks(&orphan), "q3 a3");
    assert_eq!(orphan.diagnostics[0].code, DiagnosticCode::MissingSource);
}

#[test]
fn a_forks_first_total_can_be_the_parents() {
    let lines = file(meta(B, base(A, 9)), &[vec![count(30, 20)], turn(3, 34, 4)]);
    assert_eq!(input(&read_text(&jsonl(&lines))), Some(4));
}

#[test]
fn a_cut_can_be_a_byte_and_bases_can_form_a_loop() {
    let home = Home::new();
    let parent = file(meta(A, base(B, 0)), &[turn(1, 10, 10), turn(2, 30, 20)]);
    let cut =
        json!({"history_base": {"thread_id": A, "end_byte_offset": jsonl(&parent[..5]).len()}});
    save(&home, A, &parent);
    let fork = save(&home, B, &file(meta(B, cut), &[turn(3, 14, 4)]));
    assert_eq!(marks(&agentscroll::read(fork).unwrap()), "^q1 ^a1 q3 a3");
}

#[test]
fn a_revert_abandons_the_tail_of_the_older_file() {
    let home = Home::new();
    let old = save(&home, A, &two_turns());
    let new = save(&home, &format!("{A}_{B}"), &third_turn(A));
    let session = get(&home.history(), A);
    assert_eq!(marks(&session), "q1 a1 ~q2 ~a2 q3 a3");
    assert_eq!((session.counts.prompts, input(&session)), (2, Some(34)));
    assert_eq!((home.sessions().len(), &session.forked_from), (1, &None));
    assert_eq!(agentscroll::read(old).unwrap(), session);
    assert_eq!(agentscroll::read(new).unwrap(), session);
}

#[test]
fn the_newest_of_several_reverts_decides() {
    let missing = vec![DiagnosticCode::MissingSource];
    let cases = [
        (base(B, 11), "q1 a1 ~q2 ~a2 q3 a3 q4 a4", vec![]),
        (base(A, 9), "q1 a1 q2 a2 ~q3 ~a3 q4 a4", vec![]),
        (json!({}), "~q1 ~a1 ~q2 ~a2 ~q3 ~a3 q4 a4", vec![]),
        (base("gone", 11), "q1 a1 ~q2 ~a2 q3 a3 q4 a4", missing),
    ];
    for (base, expected, codes) in cases {
        let home = Home::new();
        save(&home, A, &two_turns());
        save(&home, &format!("{A}_{B}"), &third_turn(A));
        // The clock has gone back, so its name sorts first.
        let name = path(&format!("{A}_{C}")).replace("T10", "T09");
        home.write(&name, jsonl(&file(at("11:00:00", meta(A, base)), &[turn(4, 99, 1)])));
        let session = get(&home.history(), A);
        assert_eq!((&*marks(&session), input(&session)), (expected, Some(35)));
        assert_eq!(session.diagnostics.iter().map(|it| it.code).collect::<Vec<_>>(), codes);
    }
}

#[test]
fn descendants_are_chats_of_the_roots_session() {
    let spawned = |by| json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": by}}}});
    let spawn = vec![call("s", "spawn_agent"), output("s", &json!({"agent_id": B}).to_string())];
    let home = Home::new();
    let root = file(meta(A, json!({})), &[turn(1, 10, 10), spawn]);
    let path = save(&home, A, &root);
    let forked = with(spawned(A), json!({"forked_from_id": A}));
    save(&home, B, &file(meta(B, forked), &[root, turn(2, 12, 2)]));
    save(&home, C, &file(meta(C, spawned(B)), &[turn(3, 4, 4)]));
    let session = get(&home.history(), A);
    assert_eq!((home.sessions().len(), session.counts.prompts, input(&session)), (1, 1, Some(16)));
    let parents: Vec<_> = (session.chats.iter().filter_map(|chat| chat.parent.as_ref()))
        .map(|parent| (&*parent.chat_id, parent.tool_call_id.as_deref()))
        .collect();
    assert_eq!(parents, [("main", Some("s")), (B, None)]);
    assert_eq!(session.forked_from, None);
    assert_eq!(Reader::new().companions(false).read(path).unwrap().chats.len(), 1);
}

#[test]
fn an_orphans_source_tells_its_kind() {
    let cases = [
        (json!({"parent_thread_id": A}), ChatKind::Subagent),
        (json!({"thread_source": "subagent"}), ChatKind::Subagent),
        (json!({"source": {"subagent": "review"}}), ChatKind::Subagent),
        (json!({"source": {"subagent": "compact"}}), ChatKind::Side),
        (json!({"source": {"subagent": {"other": "guardian"}}}), ChatKind::Side),
        (json!({"thread_source": "memory_consolidation"}), ChatKind::Side),
    ];
    for (source, kind) in cases {
        let first = meta(B, with(source, json!({"session_id": A})));
        let session = read_text(&jsonl(&file(first, &[turn(1, 1, 1)])));
        assert_eq!((&*session.id, session.messages().len(), session.chats[1].kind), (A, 0, kind));
    }
}

#[test]
fn of_two_files_of_a_rollout_the_longer_is_read() {
    for (live, stored, archived) in [(9, 5, false), (5, 9, true), (9, 9, false)] {
        let home = Home::new();
        save(&home, A, &two_turns()[..live]);
        home.write(&archived_path(A), jsonl(&two_turns()[..stored]));
        let [session] = &home.sessions()[..] else { panic!("expected one session") };
        assert_eq!((input(session), session.archived), (Some(30), Some(archived)));
    }
}

#[cfg(feature = "zstd")]
#[test]
fn a_compressed_rollout_is_read_unless_it_has_a_plain_twin() {
    let home = Home::new();
    let packed = zstd::encode_all(jsonl(&two_turns()).as_bytes(), 3).unwrap();
    home.write(&(path(A) + ".zst"), &packed);
    home.write(&(path(C) + ".zst.tmp"), &packed[..20]);
    save(&home, B, &third_turn(B));
    assert_eq!(home.sessions().len(), 2);
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1 q2 a2");
    assert_eq!(marks(&get(&home.history(), B)), "^q1 ^a1 q3 a3");

    save(&home, A, &[]);
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1 q2 a2");
    save(&home, A, &[two_turns(), turn(5, 31, 1)].concat());
    assert_eq!(input(&get(&home.history(), A)), Some(31));
}

#[test]
fn the_index_outranks_the_rollouts_name_and_that_the_prompt() {
    let home = Home::new();
    let title = || get(&home.history(), A).title.unwrap();
    save(&home, A, &two_turns());
    assert_eq!(title(), "q1");
    let named = event("thread_name_updated", json!({"thread_name": "own"}));
    save(&home, A, &[two_turns(), vec![named]].concat());
    assert_eq!(title(), "own");
    let names = [(A, "old"), (A, "new"), (B, "other")];
    let names = names.map(|(id, name)| json!({"id": id, "thread_name": name}));
    home.write(".codex/session_index.jsonl", jsonl(&names));
    assert_eq!(title(), "new");
}

#[cfg(feature = "sqlite")]
#[test]
fn the_newest_state_database_names_a_thread() {
    let cases = [
        ("'named' AS name, 'other' AS title", "named"),
        ("'renamed' AS title, 'q1' AS first_user_message", "renamed"),
        ("'copy' AS title, 'copy' AS first_user_message", "q1"),
        ("'old schema' AS title", "old schema"),
    ];
    for (columns, expected) in cases {
        let home = Home::new();
        save(&home, A, &two_turns());
        for (version, columns) in [(9, "'stale' AS name"), (10, columns)] {
            let path = home.path(&format!(".codex/state_{version}.sqlite"));
            let create = format!("CREATE TABLE threads AS SELECT '{A}' AS id, {columns}");
            rusqlite::Connection::open(path).unwrap().execute_batch(&create).unwrap();
        }
        assert_eq!(get(&home.history(), A).title.as_deref(), Some(expected));
    }
}

#[test]
fn the_prompt_history_serves_threads_without_a_rollout() {
    let home = Home::new();
    save(&home, A, &two_turns());
    let entries = [(B, 60, "one"), (A, 61, "q1"), (B, 62, "two")];
    let entries = entries.map(|(id, ts, text)| json!({"session_id": id, "ts": ts, "text": text}));
    home.write(".codex/history.jsonl", jsonl(&entries));
    home.write(".codex/session_index.jsonl", jsonl(&[json!({"id": B, "thread_name": "lost"})]));
    assert_eq!(home.sessions().iter().map(marks).collect::<Vec<_>>(), ["one two", "q1 a1 q2 a2"]);
    let lost = get(&home.history(), B);
    assert_eq!((&*lost.format, lost.title.as_deref()), ("codex-history", Some("lost")));
    assert_eq!(lost.updated_at.unwrap().as_millis(), 62_000);
}

#[test]
fn damage_costs_only_its_own_line() {
    use DiagnosticCode::{BadField, BadRecord, TornTail, UnknownRecord};
    let lines = two_turns();
    let around = |odd: &str| format!("{}{odd}{}", jsonl(&lines[..5]), jsonl(&lines[5..]));
    let odd = |line: Value| around(&jsonl(&[line]));
    let cases = [
        (jsonl(&lines) + r#"{"timestamp":"20"#, TornTail, 10),
        (around("{\"type\":\n"), BadRecord, 6),
        (around(r#"{"timestamp":"20"#), BadRecord, 6),
        (odd(line("turn_context", json!({"model": 5}))), BadField, 6),
        (odd(line("novelty", json!({}))), UnknownRecord, 6),
        (odd(event("novelty", json!({}))), UnknownRecord, 6),
        (odd(completed("Novelty", json!({}))), UnknownRecord, 6),
        (odd(item("novelty", json!({}))), UnknownRecord, 6),
    ];
    for (text, code, line) in cases {
        let session = read_text(&text);
        assert_eq!((&*marks(&session), input(&session)), ("q1 a1 q2 a2", Some(30)));
        assert_eq!(diagnostics(&session), [(code, Some(line))]);
    }
}

#[test]
fn an_append_changes_no_id() {
    let lines =
        [vec![typed("q"), user("q"), call("c", "f"), output("c", "")], turn(2, 1, 1)].concat();
    let ids = |end| Vec::from_iter(read(&lines[..end]).messages().iter().map(|it| it.id.clone()));
    let all = ids(lines.len());
    assert_eq!(all.len(), 5);
    (0..lines.len()).for_each(|end| assert!(all.starts_with(&ids(end)), "{end} lines"));
}

#[test]
fn the_output_of_exec_json_is_no_rollout() {
    let lines =
        [json!({"type": "thread.started", "thread_id": A}), json!({"type": "turn.started"})];
    let error = agentscroll::read_bytes(jsonl(&lines)).unwrap_err();
    assert_eq!(error.code(), agentscroll::ErrorCode::UnknownFormat);
}
