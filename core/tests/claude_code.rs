//! Claude Code: the made-up store, then each generation and trap on a few lines.

mod common;

use agentscroll::{
    ChatKind, Detail, DiagnosticCode, MessageStatus, Part, Reader, Session, ToolCategory,
    ToolResult,
};
use common::{Home, counts, diagnostics, fixture_home, jsonl, script};
use serde_json::{Value, json};

const KILN: &str = "claude-code:3f6c1a52-8d47-4b1e-9a30-5c2e7d914b68";
const GLAZES: &str = "claude-code:b81d04e7-26f9-4c53-8e7a-0f4a9c63d215";
const STALL: &str = "claude-code:6a2e9f10-c4b3-47d8-b165-93d7e0a8c4f2";

const ONE: &str = "11111111-1111-4111-8111-111111111111";
const TWO: &str = "22222222-2222-4222-8222-222222222222";
const THREE: &str = "33333333-3333-4333-8333-333333333333";

/// A line of the tree. `link` is `parent>uuid`, where the uuid is a number that also gives the time.
fn line(kind: &str, link: &str, members: Value) -> Value {
    let (parent, uuid) = link.split_once('>').unwrap();
    let envelope = json!({
        "type": kind,
        "uuid": uuid,
        "parentUuid": Some(parent).filter(|parent| !parent.is_empty()),
        "sessionId": ONE,
        "cwd": "/studio",
        "timestamp": format!("2026-03-01T10:00:{uuid:0>2}Z"),
    });
    with(envelope, members)
}

fn with(mut line: Value, members: Value) -> Value {
    line.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    line
}

fn all_with(lines: &[Value], members: Value) -> Vec<Value> {
    lines.iter().map(|line| with(line.clone(), members.clone())).collect()
}

fn user(link: &str, content: impl Into<Value>) -> Value {
    line("user", link, json!({"message": {"role": "user", "content": content.into()}}))
}

fn meta(link: &str, text: &str) -> Value {
    with(user(link, text), json!({"isMeta": true}))
}

/// A line of the response `id`, with 10 input tokens.
fn piece(link: &str, id: &str, block: Value, output: u64) -> Value {
    let usage = json!({"input_tokens": 10, "output_tokens": output});
    let id = format!("msg_{id:0>20}");
    let message = json!({"id": id, "model": "m", "content": [block], "usage": usage});
    line("assistant", link, json!({"message": message}))
}

/// A whole response, with 10 input tokens and 1 of output.
fn reply(link: &str, words: &str) -> Value {
    piece(link, link, text(words), 1)
}

fn synthetic(link: &str, words: &str) -> Value {
    let mut line = reply(link, words);
    line["message"]["model"] = json!("<synthetic>");
    line
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

fn ls(id: &str) -> Value {
    call(id, "LS", json!({}))
}

fn task(id: &str, prompt: &str) -> Value {
    call(id, "Task", json!({"prompt": prompt}))
}

fn result(link: &str, id: &str, words: &str) -> Value {
    user(link, json!([{"type": "tool_result", "tool_use_id": id, "content": words}]))
}

fn system(link: &str, subtype: &str, members: Value) -> Value {
    with(line("system", link, members), json!({"subtype": subtype}))
}

fn queued(link: &str, members: Value) -> Value {
    let attachment = with(json!({"type": "queued_command", "prompt": "Also lids"}), members);
    line("attachment", link, json!({"attachment": attachment}))
}

/// The lines of a subagent that answers one prompt. They are numbered from `first`.
fn subagent(first: u32, prompt: &str) -> Vec<Value> {
    let lines =
        [user(&format!(">{first}"), prompt), reply(&format!("{first}>{}", first + 1), "Done")];
    all_with(&lines, json!({"isSidechain": true}))
}

fn write(home: &Home, name: &str, lines: &[Value]) -> std::path::PathBuf {
    home.write(&format!(".claude/projects/-studio/{name}.jsonl"), jsonl(lines))
}

/// A session without what depends on the detail level.
fn skeleton(mut session: Session) -> Session {
    (session.detail, session.diagnostics) = (Detail::Summary, Vec::new());
    for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
        (message.parts, message.refs) = (Vec::new(), Vec::new());
    }
    session
}

/// Reads in full, and checks that the other levels agree.
fn at_every_level(read: impl Fn(Detail) -> Session) -> Session {
    let full = read(Detail::Full);
    for detail in [Detail::Summary, Detail::Text] {
        assert_eq!(skeleton(read(detail)), skeleton(full.clone()), "at {detail}");
    }
    full
}

fn read_damaged(content: &str) -> Session {
    at_every_level(|detail| Reader::new().detail(detail).read_bytes(content).unwrap())
}

fn read(lines: &[Value]) -> Session {
    let session = read_damaged(&jsonl(lines));
    assert_eq!(session.diagnostics, []);
    session
}

fn said(lines: &[Value]) -> Vec<String> {
    script(&read(lines).chats[0])
}

fn stored(home: &Home, id: &str) -> Session {
    at_every_level(|detail| {
        home.history().detail(detail).get(&format!("claude-code:{id}")).unwrap()
    })
}

fn sample(key: &str) -> Session {
    let session = at_every_level(|detail| {
        fixture_home().agents(["claude-code"]).detail(detail).get(key).unwrap()
    });
    assert_eq!(session.diagnostics, []);
    session
}

fn total(session: &Session) -> [u64; 4] {
    counts(session.usage.as_ref().unwrap()).map(|count| count.unwrap_or(0))
}

fn parts(session: &Session) -> impl Iterator<Item = &Part> {
    session.messages().iter().flat_map(|message| &message.parts)
}

fn first_result(session: &Session) -> &ToolResult {
    parts(session)
        .find_map(|part| if let Part::ToolResult(it) = part { Some(it) } else { None })
        .unwrap()
}

/// Each chat but the main one, as `id kind < parent chat/call`.
fn links(session: &Session) -> Vec<String> {
    let link = |chat: &agentscroll::Chat| {
        let parent = chat.parent.clone().unwrap_or_default();
        let call = parent.tool_call_id.unwrap_or_default();
        format!("{} {} < {}/{call}", chat.id, chat.kind, parent.chat_id)
    };
    session.chats[1..].iter().map(link).collect()
}

fn fork_key(session: &Session) -> Option<&str> {
    session.forked_from.as_ref()?.key.as_deref()?.strip_prefix("claude-code:")
}

mod fixtures {
    use super::*;

    #[test]
    fn the_store_holds_three_valid_sessions() {
        let history = fixture_home().agents(["claude-code"]);
        let sessions: Vec<_> = history.sessions().map(Result::unwrap).collect();
        assert_eq!(sessions.iter().map(|it| &it.key).collect::<Vec<_>>(), [STALL, KILN, GLAZES]);
        for source in sessions.iter().flat_map(|session| &session.sources) {
            assert_eq!(agentscroll::validate(&source.path).unwrap(), []);
        }
    }

    #[test]
    fn tools_and_a_subagent() {
        let session = sample(KILN);
        assert_eq!(session.title.as_deref(), Some("Slow the first bisque ramp"));
        assert_eq!(session.project.as_deref(), Some("/home/dev/projects/kiln"));
        assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("main"));
        assert_eq!(session.agent_version.as_deref(), Some("2.1.120"));
        assert_eq!((session.client.as_deref(), session.interactive), (Some("cli"), Some(true)));
        assert_eq!((session.counts.prompts, session.counts.messages), (2, 11 + 4));
        assert_eq!(total(&session), [35 + 25, 16_900 + 1500, 4600 + 1600, 350 + 80]);
        assert_eq!(first_result(&session).exit_code, Some(1));
        assert_eq!(session.messages()[6].duration_ms, Some(14_000));

        let Part::FileEdit(edit) = &session.messages()[5].parts[1] else { panic!("no edit") };
        let diff = "@@ -1,2 +1,2 @@\n # Degrees an hour\n-FIRST_RAMP = 150\n+FIRST_RAMP = 80\n";
        assert_eq!(edit.diff.as_deref(), Some(diff));
        assert_eq!(edit.old.as_deref(), Some("FIRST_RAMP = 150"));

        let chat = &session.chats[1];
        assert_eq!(chat.agent_name.as_deref(), Some("Explore"));
        assert_eq!(chat.title.as_deref(), Some("Check firing logs"));
        assert_eq!(
            chat.parent.as_ref().unwrap().message_id.as_ref(),
            Some(&session.messages()[8].id)
        );
    }

    #[test]
    fn an_image_a_rewind_and_a_compaction() {
        let session = sample(GLAZES);
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Why did this celadon tile craze? | attachment image/png",
                "assistant: The glaze shrinks more than the clay as it cools.",
                "user (superseded): Add more feldspar.",
                "assistant (superseded): More feldspar would make the crazing worse.",
                "user: Add 5% silica instead.",
                "assistant: Silica goes from 30 to 35 parts.",
                "system: compaction The celadon crazed, so its silica went up to 35 parts.",
                "user: context meta",
                "user: context command-name | context command-message | context command-args",
                "user: context local-command-stdout",
                "user: /batch 500 g",
                "user: context meta",
                "assistant: Weigh out 167 g of silica and 333 g of the rest.",
            ]
        );
        assert_eq!(session.counts.prompts, 3);
        assert_eq!(total(&session), [50, 10_000, 6400, 220]);

        let Part::Attachment(image) = &session.messages()[0].parts[1] else { panic!("no image") };
        let bytes = agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap();
        assert!(bytes.starts_with(b"\x89PNG"));
        assert_eq!(image.size, Some(bytes.len() as u64));
    }

    #[test]
    fn a_session_of_1_0() {
        let session = sample(STALL);
        assert_eq!(session.title.as_deref(), Some("Mug stock for the spring market"));
        assert_eq!(
            session.chats.iter().map(|chat| chat.messages.len()).collect::<Vec<_>>(),
            [4, 4]
        );
        assert_eq!(session.chats[1].title.as_deref(), Some("Count mugs"));
        assert_eq!(total(&session), [30, 4000, 4200, 150]);
    }
}

mod prompts {
    use super::*;

    #[test]
    fn only_typed_words_are_text() {
        let image = json!({"type": "image", "source": {"media_type": "image/png", "data": "AAAA"}});
        for (content, expected) in [
            (json!("Trim it"), "Trim it"),
            (json!("<b>bold</b> rim"), "<b>bold</b> rim"),
            (json!("<goals> for May"), "<goals> for May"),
            (json!("What is <system-reminder>?"), "What is <system-reminder>?"),
            (json!("<ide_selection>x</ide_selection>\nTrim it"), "context ide_selection | Trim it"),
            (
                json!("Trim it\n<system-reminder>x</system-reminder>"),
                "Trim it | context system-reminder",
            ),
            (
                json!([text("<ide_opened_file>x</ide_opened_file>"), text("Trim it")]),
                "context ide_opened_file | Trim it",
            ),
            (json!([text("Trim"), image, text("this")]), "Trim\nthis | attachment image/png"),
            (json!("<session-start-hook>never closed"), "context session-start-hook"),
            (json!("<tick>9:00</tick>"), "context tick"),
            (json!("<bash-input>ls</bash-input>"), "context bash-input"),
            (
                json!("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"),
                "context bash-stdout | context bash-stderr",
            ),
            (
                json!("<task-notification>x</task-notification>\nRead it"),
                "context task-notification | context task-notification",
            ),
            (json!("[Request interrupted by user for tool use]"), "context interrupted"),
        ] {
            assert_eq!(said(&[user(">1", content)]), [format!("user: {expected}")]);
        }
    }

    #[test]
    fn a_mark_on_the_line_makes_it_context() {
        for (mark, expected) in [
            (json!({"isMeta": true}), "user: context meta"),
            (json!({"promptSource": "system"}), "user: context meta"),
            (json!({"origin": {"kind": "peer"}}), "user: context peer"),
            (json!({"isCompactSummary": true}), "system: compaction Hi"),
            (json!({"origin": {"kind": "human"}, "promptSource": "queued"}), "user: Hi"),
            (json!({"isMeta": false, "promptSource": "sdk"}), "user: Hi"),
        ] {
            assert_eq!(said(&[with(user(">1", "Hi"), mark)]), [expected]);
        }
    }

    #[test]
    fn a_slash_command_counts_if_it_starts_a_turn() {
        let command =
            user("1>2", "<command-args>cone 6</command-args><command-name>fire</command-name>");
        let output = user("2>3", "<local-command-stdout>Set</local-command-stdout>");
        let notice =
            with(user("2>3", "Task done"), json!({"origin": {"kind": "task-notification"}}));
        let (plain, caveat) = ("Note", "<local-command-caveat>x</local-command-caveat>");
        for (case, before, after, typed) in [
            ("answered", plain, vec![reply("2>3", "Yes")], "/fire cone 6"),
            ("expanded", plain, vec![meta("2>3", "Plan a firing")], "/fire cone 6"),
            (
                "printed, then answered",
                plain,
                vec![output.clone(), reply("3>4", "Yes")],
                "/fire cone 6",
            ),
            ("behind a caveat", caveat, vec![output.clone(), reply("3>4", "Yes")], ""),
            ("printed", plain, vec![output.clone(), meta("3>4", "Note")], ""),
            ("filler", plain, vec![output, synthetic("3>4", "No response requested.")], ""),
            ("another's turn", plain, vec![notice, reply("3>4", "Yes")], ""),
            ("next prompt", plain, vec![user("2>3", "Hi"), reply("3>4", "Yes")], ""),
            ("next command", plain, vec![meta("2>3", caveat)], ""),
            ("last line", plain, vec![], ""),
        ] {
            let session = read(&[vec![meta(">1", before), command.clone()], after].concat());
            assert_eq!(session.messages()[1].text(), typed, "{case}");
        }
    }

    #[test]
    fn words_typed_during_a_turn_count_once() {
        let enqueue =
            json!({"type": "queue-operation", "operation": "enqueue", "content": "Also lids"});
        for (lines, prompts) in [
            (vec![enqueue.clone(), user("1>2", "Also lids")], 2),
            (vec![enqueue, queued("1>2", json!({"commandMode": "prompt"}))], 2),
            (vec![queued("1>2", json!({"prompt": [text("Also lids")]}))], 2),
            (vec![queued("1>2", json!({"source_uuid": "3"})), user("2>3", "Also lids")], 2),
            (vec![user("1>2", "Also lids"), queued("2>3", json!({"source_uuid": "2"}))], 2),
            (vec![queued("1>2", json!({"commandMode": "task-notification"}))], 1),
            (vec![queued("1>2", json!({"origin": {"kind": "coordinator"}}))], 1),
        ] {
            let session = read(&[vec![user(">1", "Mugs")], lines.clone()].concat());
            assert_eq!(session.counts.prompts, prompts, "{lines:?}");
        }
    }

    #[test]
    fn words_beside_a_result_do_not_split_the_response() {
        for (words, expected) in
            [("Use red clay", "user: Use red clay"), ("Tool loaded.", "user: context meta")]
        {
            let answer = json!({"type": "tool_result", "tool_use_id": "a", "content": "A"});
            let lines = [
                piece(">1", "r", ls("a"), 1),
                user("1>2", json!([answer, text(words)])),
                piece("2>3", "r", ls("b"), 2),
            ];
            assert_eq!(
                said(&lines),
                ["assistant: call LS {} | call LS {}", "tool: result ok A", expected]
            );
        }
    }
}

mod responses {
    use super::*;

    #[test]
    fn each_count_is_the_largest_of_a_response() {
        let first = piece(">1", "r", text("A"), 2);
        for (case, rest, output) in [
            ("grows", vec![piece("1>2", "r", ls("a"), 41)], 41),
            ("shrinks", vec![piece("1>2", "r", ls("a"), 0)], 2),
            ("around a result", vec![result("1>2", "a", "A"), piece("2>3", "r", ls("b"), 9)], 9),
            ("around a prompt", vec![user("1>2", "Wait"), piece("2>3", "r", ls("b"), 9)], 9),
            ("same line again", vec![piece(">1", "r", text("A"), 7)], 7),
            ("client's filler", vec![synthetic("1>2", "No response requested.")], 2),
            (
                "copy in progress",
                vec![line("progress", "1>2", json!({"data": {"message": reply("8>9", "B")}}))],
                2,
            ),
        ] {
            assert_eq!(
                total(&read(&[vec![first.clone()], rest].concat())),
                [10, 0, 0, output],
                "{case}"
            );
        }
    }

    #[test]
    fn usage_keeps_what_sets_the_price() {
        let mut first =
            with(piece(">1", "r", text("A"), 1), json!({"costUSD": 0.25, "durationMs": 900}));
        first["message"]["usage"] = json!({
            "input_tokens": 3, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 40,
            "cache_creation": {"ephemeral_1h_input_tokens": 30}, "speed": "fast",
            "output_tokens": 8, "output_tokens_details": {"thinking_tokens": 5}, "service_tier": null,
        });
        let session = read(&[first, piece("1>2", "r", ls("a"), 20)]);
        let [usage] = &session.messages()[0].usage[..] else { panic!("not one call") };
        assert_eq!(counts(&usage.tokens), [10, 100, 40, 20].map(Some));
        assert_eq!(
            [usage.tokens.reasoning, usage.cache_write_1h, usage.context_tokens],
            [5, 30, 150].map(Some)
        );
        assert_eq!(
            (usage.model.as_deref(), usage.service_tier.as_deref()),
            (Some("m"), Some("fast"))
        );
        assert_eq!(usage.tokens.costs[0].amount, 0.25);
        assert_eq!(session.messages()[0].duration_ms, Some(900));
    }

    #[test]
    fn the_last_running_cost_of_each_run_counts() {
        let cost = |start: u64, amount: f64| json!({"type": "cost-state", "sessionId": ONE, "startTime": 1_772_000_000_000 + start, "totalCostUSD": amount});
        let session = read(&[reply(">1", "A"), cost(0, 0.25), cost(0, 0.5), cost(1, 2.0)]);
        assert_eq!(session.usage.unwrap().costs[0].amount, 2.5);
        assert_eq!(read(&[cost(0, 0.0)]).counts.messages, 0);
    }

    #[test]
    fn blocks_become_parts_of_one_message() {
        let thinking = |words| json!({"type": "thinking", "thinking": words, "signature": "s"});
        let search =
            json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
        let found = json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []});
        for (first, second, expected) in [
            (thinking("Hm"), text("A"), "reasoning Hm | A"),
            (thinking(""), text("A"), "A"),
            (json!({"type": "redacted_thinking", "data": "x"}), text("A"), "A"),
            (text("Cone "), text("six"), "Cone six"),
            (ls("a"), ls("a"), "call LS {}"),
            (search, found, "call web_search {} | result ok []"),
        ] {
            let lines = [piece(">1", "r", first, 1), piece("1>2", "r", second, 1)];
            assert_eq!(said(&lines), [format!("assistant: {expected}")]);
        }
    }

    #[test]
    fn how_a_response_ends() {
        use MessageStatus::{Cancelled, Complete, Error};
        let mut ended = reply(">1", "A");
        ended["message"]["stop_reason"] = json!("end_turn");
        let failed = with(synthetic(">1", "Overloaded"), json!({"isApiErrorMessage": true}));
        let retry = system(">1", "api_error", json!({"error": {"error": {"message": "Busy"}}}));
        for (lines, status, error, words) in [
            (vec![reply(">1", "A")], None, None, "A"),
            (vec![ended], Some(Complete), None, "A"),
            (
                vec![with(reply(">1", "A"), json!({"isAbortedMidStream": true}))],
                Some(Cancelled),
                None,
                "A",
            ),
            (
                vec![reply(">1", "A"), user("1>2", "[Request interrupted by user]")],
                Some(Cancelled),
                None,
                "A",
            ),
            (vec![failed], Some(Error), Some("Overloaded"), ""),
            (vec![retry], Some(Error), Some("Busy"), ""),
            (vec![synthetic(">1", "No response requested.")], None, None, ""),
        ] {
            let session = read(&lines);
            let message = &session.messages()[0];
            assert_eq!(
                (message.status, message.error.as_deref(), &*message.text()),
                (status, error, words)
            );
            assert_eq!(message.model.is_some(), !words.is_empty());
        }
    }

    #[test]
    fn an_interrupted_reply_keeps_its_words() {
        let session =
            read(&[synthetic(">1", "Wedge the"), user("1>2", "[Request interrupted by user]")]);
        assert_eq!(
            script(&session.chats[0]),
            ["assistant: Wedge the", "user: context interrupted"]
        );
        assert_eq!(session.messages()[0].status, Some(MessageStatus::Cancelled));
        assert_eq!(session.usage, None);
    }
}

mod tools {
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
            assert_eq!(
                (result.status.unwrap().as_str(), result.exit_code),
                (status, code),
                "{words}"
            );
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
            let session = answered(
                call("a", name, input),
                "",
                failed,
                json!({"toolUseResult": {"type": kind}}),
            );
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
}

mod branches {
    use super::*;

    #[test]
    fn what_is_superseded() {
        let boundary = |link, before: &str| {
            system(link, "compact_boundary", json!({"logicalParentUuid": before}))
        };
        let progress = |link| line("progress", link, json!({}));
        let withdraw = |link, uuid: &str| {
            system(
                link,
                "model_refusal_fallback",
                json!({"content": "x", "retractedMessageUuids": [uuid]}),
            )
        };
        for (case, rest, expected) in [
            ("rewind", vec![user("2>3", "B"), reply("3>4", "b"), user("2>5", "C")], "3 4"),
            ("rewind twice", vec![user("2>3", "B"), user("2>4", "C"), user("2>5", "D")], "3 4"),
            (
                "back to the first branch",
                vec![user("2>3", "B"), user("2>4", "C"), reply("3>5", "b")],
                "4",
            ),
            ("first prompt edited", vec![user(">3", "B")], "1 2"),
            ("through progress", vec![progress("2>3"), user("3>4", "B"), user("2>5", "C")], "4"),
            ("progress as a sibling", vec![user("2>3", "B"), progress("2>4")], ""),
            ("parent absent", vec![user("9>3", "B")], ""),
            ("parents in a circle", vec![user("4>3", "B"), reply("3>4", "b")], ""),
            ("compaction", vec![boundary(">3", "2"), user("3>4", "B")], ""),
            ("compaction of an absent line", vec![boundary(">3", "9"), user("3>4", "B")], ""),
            (
                "rewind past a compaction",
                vec![user("2>3", "B"), boundary(">4", "3"), user("2>5", "C")],
                "3 4",
            ),
            ("retried", vec![with(reply("1>3", "b"), json!({"supersedesUuids": ["2"]}))], "2"),
            ("refused", vec![withdraw("2>3", "2")], "2"),
            ("progress withdrawn", vec![progress("2>3"), withdraw("3>4", "3")], ""),
        ] {
            let session = read(&[vec![user(">1", "A"), reply("1>2", "a")], rest].concat());
            let gone = session.messages().iter().filter(|it| it.superseded).map(|it| &*it.id);
            assert_eq!(gone.collect::<Vec<_>>().join(" "), expected, "{case}");
        }
    }

    #[test]
    fn parallel_calls_are_no_branch() {
        let session = read(&[
            user(">1", "A"),
            piece("1>2", "r", ls("a"), 1),
            piece("2>3", "r", ls("b"), 1),
            result("3>4", "b", "B"),
            result("2>5", "a", "A"),
            user("5>6", "Next"),
        ]);
        assert!(session.messages().iter().all(|message| message.is_live()));
        let parents: Vec<_> = session.messages().iter().map(|it| it.parent_id.as_deref()).collect();
        assert_eq!(parents, [None, Some("1"), Some("2"), Some("2"), Some("5")]);
    }
}

mod copies {
    use super::*;

    fn original() -> Vec<Value> {
        vec![user(">1", "A"), reply("1>2", "a")]
    }

    fn turn(first: u32, session: &str) -> Vec<Value> {
        let lines = [
            user(&format!("{}>{first}", first - 1), "B"),
            reply(&format!("{first}>{}", first + 1), "b"),
        ];
        all_with(&lines, json!({"sessionId": session}))
    }

    #[test]
    fn copied_lines_are_inherited() {
        let pointer =
            json!({"sessionId": TWO, "forkedFrom": {"sessionId": ONE, "messageUuid": "2"}});
        for (case, marks, input_alone) in [
            ("resume of 1.0", json!({}), 20),
            ("fork without a pointer", json!({"sessionId": TWO}), 20),
            ("explicit fork", pointer, 10),
        ] {
            let home = Home::new();
            write(&home, ONE, &original());
            let path = write(&home, TWO, &[all_with(&original(), marks), turn(3, TWO)].concat());
            let fork = stored(&home, TWO);
            assert_eq!(
                script(&fork.chats[0]),
                ["user (inherited): A", "assistant (inherited): a", "user: B", "assistant: b"],
                "{case}"
            );
            assert_eq!((fork_key(&fork), fork.counts.prompts), (Some(ONE), 1), "{case}");
            assert_eq!([total(&stored(&home, ONE)), total(&fork)], [[10, 0, 0, 1]; 2], "{case}");
            assert_eq!(total(&agentscroll::read(path).unwrap())[0], input_alone, "{case}");
        }
    }

    #[test]
    fn a_second_resume_names_the_first() {
        let home = Home::new();
        let path = write(&home, THREE, &[original(), turn(3, TWO), turn(5, THREE)].concat());
        let session = agentscroll::read(path).unwrap();
        assert_eq!((&*session.id, fork_key(&session)), (THREE, Some(TWO)));
    }

    #[test]
    fn a_side_question_replays_responses_for_free() {
        let home = Home::new();
        write(&home, ONE, &original());
        let aside =
            [with(reply("1>2", "a"), json!({"uuid": "7", "requestId": "new"})), reply("7>8", "b")];
        write(&home, &format!("{ONE}/subagents/agent-aside_question-1"), &aside);
        let session = stored(&home, ONE);
        assert_eq!(session.chats[1].kind, ChatKind::Side);
        assert_eq!(total(&session), [20, 0, 0, 2]);
    }

    #[test]
    fn short_response_ids_of_a_gateway_are_not_copies() {
        let home = Home::new();
        for (id, link) in [(ONE, ">1"), (TWO, ">2")] {
            let mut line = with(reply(link, "a"), json!({"sessionId": id}));
            line["message"]["id"] = json!("msg_1");
            write(&home, id, &[line]);
        }
        assert_eq!(home.sessions().iter().map(total).collect::<Vec<_>>(), [[10, 0, 0, 1]; 2]);
    }

    #[test]
    fn set_aside_and_empty_files_are_no_sessions() {
        let home = Home::new();
        write(&home, ONE, &original());
        write(&home, &format!("{ONE}.superseded-1"), &[original(), turn(3, ONE)].concat());
        write(&home, &format!("{ONE}.superseded-1/subagents/agent-a"), &subagent(10, "Old"));
        write(&home, TWO, &[json!({"type": "permission-mode", "sessionId": TWO})]);
        write(&home, THREE, &[]);
        let [session] = &home.sessions()[..] else { panic!("not one session") };
        assert_eq!((session.counts.messages, session.sources.len()), (2, 1));
    }
}

mod subagents {
    use super::*;

    fn two_calls() -> Vec<Value> {
        vec![
            user(">1", "Go"),
            piece("1>2", "r", task("a", "Count"), 1),
            piece("2>3", "r", task("b", "Count"), 1),
        ]
    }

    #[test]
    fn in_1_0_they_interleave_in_the_main_file() {
        let (x, y) = (subagent(10, "Count"), subagent(20, "Count"));
        let sides = vec![x[0].clone(), y[0].clone(), x[1].clone(), y[1].clone()];
        let session = read(&[two_calls(), sides, vec![result("3>30", "a", "Done")]].concat());
        assert_eq!(links(&session), ["10 subagent < main/a", "20 subagent < main/b"]);
        assert_eq!(script(&session.chats[1]), ["user: Count", "assistant: Done"]);
        assert_eq!((session.counts.prompts, total(&session)), (1, [30, 0, 0, 3]));
    }

    #[test]
    fn in_2_0_they_lie_beside_it() {
        let home = Home::new();
        let twin = json!({"toolUseResult": {"agentId": "y", "usage": {"input_tokens": 999}}});
        let path = write(
            &home,
            ONE,
            &[two_calls(), vec![with(result("3>4", "a", "Done"), twin)]].concat(),
        );
        write(&home, "agent-w", &subagent(10, "Warmup"));
        write(&home, "agent-x", &subagent(20, "Count"));
        write(&home, "agent-y", &subagent(30, "Count"));
        write(&home, "agent-z", &all_with(&subagent(40, "Count"), json!({"sessionId": TWO})));
        for session in [stored(&home, ONE), agentscroll::read(&path).unwrap()] {
            assert_eq!(
                links(&session),
                ["w side < /", "x subagent < main/b", "y subagent < main/a"]
            );
            assert_eq!(total(&session), [40, 0, 0, 4]);
        }
        assert_eq!(Reader::new().companions(false).read(&path).unwrap().chats.len(), 1);

        let orphan = stored(&home, TWO);
        assert_eq!((orphan.messages().len(), orphan.cwd.as_deref()), (0, Some("/studio")));
        assert_eq!(links(&orphan), ["z subagent < main/"]);
    }

    #[test]
    fn in_2_1_they_nest_and_run_in_workflows() {
        let home = Home::new();
        let folder = format!("{ONE}/subagents");
        write(
            &home,
            ONE,
            &[
                piece(">1", "r", task("a", "Outer"), 1),
                piece("1>2", "r", call("w", "Workflow", json!({})), 1),
                with(result("2>3", "w", "Started"), json!({"toolUseResult": {"runId": "run"}})),
            ],
        );
        // The inner agent's file is read before the one that holds its call.
        write(&home, &format!("{folder}/agent-inner"), &subagent(10, "Reworded"));
        home.write(
            &format!(".claude/projects/-studio/{folder}/agent-inner.meta.json"),
            r#"{"agentType":"Plan","toolUseId":"b"}"#,
        );
        write(
            &home,
            &format!("{folder}/agent-outer"),
            &[user(">20", "Outer"), piece("20>21", "s", task("b", "Inner"), 1)],
        );
        write(&home, &format!("{folder}/workflows/run/agent-step"), &subagent(30, "Step"));
        write(&home, &format!("{folder}/workflows/run/journal"), &[json!({"type": "started"})]);
        let session = stored(&home, ONE);
        assert_eq!(
            links(&session),
            ["inner subagent < outer/b", "outer subagent < main/a", "step subagent < main/w"]
        );
        assert_eq!(session.diagnostics, []);
    }

    #[test]
    fn one_under_another_project_joins_its_session() {
        let home = Home::new();
        write(&home, ONE, &two_calls());
        home.write(
            &format!(".claude/projects/-shed/{ONE}/subagents/agent-x.jsonl"),
            jsonl(&subagent(10, "Count")),
        );
        let session = stored(&home, ONE);
        assert_eq!(links(&session), ["x subagent < main/a"]);
        assert_eq!(total(&session), [20, 0, 0, 2]);
    }

    #[test]
    fn a_subagent_neither_rewinds_nor_renames() {
        let home = Home::new();
        write(&home, ONE, &two_calls());
        let own = vec![
            json!({"type": "agent-name", "agentName": "Counter"}),
            json!({"type": "relocated", "relocatedCwd": "/shed"}),
        ];
        write(
            &home,
            &format!("{ONE}/subagents/agent-x"),
            &[subagent(10, "Count"), own, subagent(20, "Again")].concat(),
        );
        let session = stored(&home, ONE);
        assert_eq!(
            (session.title.as_deref(), session.cwd.as_deref()),
            (Some("Go"), Some("/studio"))
        );
        assert!(session.chats[1].messages.iter().all(|message| message.is_live()));
    }
}

mod header {
    use super::*;

    fn summary(leaf: &str) -> Value {
        json!({"type": "summary", "summary": "Summed", "leafUuid": leaf})
    }

    #[test]
    fn the_title_by_rank() {
        let custom = |title| json!({"type": "custom-title", "customTitle": title});
        let made = json!({"type": "ai-title", "aiTitle": "Made"});
        for (lines, expected) in [
            (vec![custom("Old"), custom("New"), made.clone()], "New"),
            (vec![custom("Old"), custom(""), made.clone()], "Made"),
            (vec![made, summary("1")], "Made"),
            (vec![summary("1")], "Summed"),
            (vec![summary("9")], "Typed"),
        ] {
            let session = read(&[vec![user(">1", "Typed")], lines].concat());
            assert_eq!(session.title.as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_summary_titles_the_file_that_holds_its_leaf() {
        let home = Home::new();
        write(&home, ONE, &[user(">1", "First")]);
        write(&home, TWO, &[summary("1"), with(user(">2", "Second"), json!({"sessionId": TWO}))]);
        let titles = [ONE, TWO].map(|id| stored(&home, id).title.unwrap());
        assert_eq!(titles, ["Summed", "Second"]);
    }

    #[test]
    fn worktrees_fold_into_their_repository() {
        let at = |cwd| with(user(">1", "A"), json!({"cwd": cwd}));
        let state = json!({"type": "worktree-state", "worktreeSession": {"originalCwd": "/r"}});
        let moved = json!({"type": "relocated", "relocatedCwd": "/new"});
        for (lines, cwd, project) in [
            (vec![at("/r"), user("1>2", "B")], "/r", "/r"),
            (vec![at("/r/.claude/worktrees/x")], "/r/.claude/worktrees/x", "/r"),
            (vec![at(r"C:\r\.claude\worktrees\x")], r"C:\r\.claude\worktrees\x", r"C:\r"),
            (vec![at("/w"), state], "/w", "/r"),
            (vec![at("/old"), moved], "/new", "/new"),
        ] {
            let session = read(&lines);
            assert_eq!([session.cwd.unwrap(), session.project.unwrap()], [cwd, project]);
        }
    }

    #[test]
    fn scripts_and_background_runs_are_not_interactive() {
        for (marks, expected) in [
            (json!({}), None),
            (json!({"entrypoint": "claude-vscode"}), Some(true)),
            (json!({"entrypoint": "sdk-py"}), Some(false)),
            (json!({"entrypoint": "cli", "sessionKind": "bg"}), Some(false)),
        ] {
            assert_eq!(read(&[with(user(">1", "A"), marks)]).interactive, expected);
        }
    }
}

mod damage {
    use super::*;
    use DiagnosticCode::{BadField, BadRecord, NulBytes, RepairedText, TornTail, UnknownRecord};

    #[test]
    fn all_around_it_is_kept() {
        let [first, last] = [user(">1", "A"), user("2>3", "C")];
        let cut = &reply("1>2", "b").to_string()[..30];
        let bare = |kind| line(kind, "1>2", json!({}));
        let odd = with(line("progress", "1>2", json!({})), json!({"isSidechain": "no"}));
        for (content, code, number) in [
            (format!("{first}\n{last}\n{cut}"), TornTail, 3),
            (format!("{first}\n{cut}\n{last}\n"), BadRecord, 2),
            (format!("{first}\n{cut}{last}\n"), BadRecord, 2),
            (format!("{first}\n\0\0\0{last}\n"), NulBytes, 2),
            (format!("{first}\n{}\n{last}\n", bare("hologram")), UnknownRecord, 2),
            (format!("{first}\n{}\n{last}\n", bare("user")), BadRecord, 2),
            (format!("{first}\n{}\n{last}\n", bare("assistant")), BadRecord, 2),
            (format!("{first}\n{}\n{last}\n", bare("attachment")), BadRecord, 2),
            (format!("{first}\n{odd}\n{last}\n"), BadField, 2),
        ] {
            let session = read_damaged(&content);
            assert_eq!(script(&session.chats[0]), ["user: A", "user: C"], "{content}");
            assert_eq!(diagnostics(&session), [(code, Some(number))], "{content}");
        }
    }

    #[test]
    fn half_an_emoji_is_repaired_and_stays_raw() {
        let content = jsonl(&[user(">1", "Hot HALF\u{2028}kiln")]).replace("HALF", r"\ud83d");
        let home = Home::new();
        let session = agentscroll::read(home.write("cut.jsonl", &content)).unwrap();
        assert_eq!(session.messages()[0].text(), "Hot \u{fffd}\u{2028}kiln");
        assert_eq!(diagnostics(&session), [(RepairedText, Some(1))]);
        assert_eq!(
            agentscroll::raw(&session.messages()[0].refs[0]).unwrap(),
            content.trim_end().as_bytes()
        );
    }

    #[test]
    fn unknown_kinds_are_kept_raw_and_counted() {
        let lines =
            [piece(">1", "r", json!({"type": "sketch"}), 1), system("1>2", "weather", json!({}))];
        let session = read_damaged(&jsonl(&lines));
        assert_eq!(script(&session.chats[0]), ["assistant: other sketch", "system: other weather"]);
        assert_eq!(diagnostics(&session), [(UnknownRecord, Some(1)), (UnknownRecord, Some(2))]);
    }

    #[test]
    fn a_uuid_repeats_as_a_copy_or_as_a_new_line() {
        let later = with(user("1>2", "B"), json!({"uuid": "1"}));
        let session = read(&[user(">1", "A"), user(">1", "A"), later]);
        let messages = session.messages().iter().map(|it| format!("{} {}", it.id, it.text()));
        assert_eq!(messages.collect::<Vec<_>>(), ["1 A", "1~2 B"]);
    }
}
