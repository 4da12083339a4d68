use crate::common::{Home, counts, fixture, script};
use agentscroll::{MessageStatus, Session};
use serde_json::{Value, json};

fn read(messages: Value, events: Value) -> Session {
    let thread = json!({"id": "T-1", "messages": messages, "usageLedger": {"events": events}});
    agentscroll::read_bytes(thread.to_string()).unwrap()
}

#[test]
fn a_thread() {
    let path = fixture("home/.local/share/amp/threads/T-a3f09c21-7d44-7b10-8c2e-51d6e0a9b001.json");
    let session = agentscroll::read(path).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Slow the ramp.",
            r#"assistant: reasoning Edit, then test. | call edit_file {"path":"/home/dev/projects/kiln/ramp.txt","old_str":"150","new_str":"100"} | call Bash {"cmd":"make test"}"#,
            "tool: result ok -150 +100 | edit update /home/dev/projects/kiln/ramp.txt | result error no kiln",
            "assistant: Slowed, but untested.",
        ]
    );
    let start = session.created_at.unwrap().as_millis();
    let times: Vec<_> =
        session.messages().iter().map(|it| it.timestamp.unwrap().as_millis() - start).collect();
    assert_eq!(times, [1000, 4000, 6000, 9000]);
    assert_eq!(session.git.unwrap().branch.unwrap(), "main");
    let usage = session.usage.unwrap();
    assert_eq!(counts(&usage), [7, 220, 50, 49].map(Some));
    assert_eq!((usage.costs[0].amount, &*usage.costs[0].unit), (1.5, "credits"));
}

#[test]
fn a_call_in_both_places_counts_once() {
    let reply = |id, input| json!({"role": "assistant", "messageId": id, "usage": {"inputTokens": input, "outputTokens": 1}});
    let event = |to, input| json!({"toMessageId": to, "model": "m", "credits": 1, "tokens": {"input": input, "output": 1}});
    let session = read(
        json!([reply(1, 10), reply(3, 10), reply(5, 200), {"role": "assistant", "messageId": 7}]),
        json!([event(Some(3), 10), event(None, 200), event(Some(7), 3000), event(None, 40_000)]),
    );
    let billed: Vec<_> = session
        .messages()
        .iter()
        .map(|it| (it.usage[0].tokens.input.unwrap(), it.model.is_some()))
        .collect();
    assert_eq!(billed, [(10, false), (10, true), (200, true), (3000, true), (40_000, false)]);
    assert_eq!(session.usage.unwrap().costs[0].amount, 4.0);
}

#[test]
fn openais_cache_writes_are_plain_input() {
    let usage = json!({"model": "gpt-5", "inputTokens": 0, "cacheCreationInputTokens": 70, "cacheReadInputTokens": null, "outputTokens": 2});
    let session = read(json!([{"role": "assistant", "usage": usage}]), json!([]));
    assert_eq!(counts(&session.usage.unwrap()), [Some(70), None, None, Some(2)]);
}

#[test]
fn what_is_not_speech() {
    let result = |run| json!({"type": "tool_result", "toolUseID": "t", "run": run});
    let session = read(
        json!([
            {"role": "info", "content": [{"type": "manual_bash_invocation", "args": {"cmd": "ls"}}]},
            {"role": "info", "content": [{"type": "summary", "summary": {"type": "message", "summary": "So far"}}]},
            {"role": "assistant", "content": [], "state": {"type": "cancelled"}},
            {"role": "user", "content": [
                result(json!({"status": "rejected-by-user"})),
                result(json!({"status": "error", "error": {"message": "gone"}})),
                result(json!({"status": "done", "result": ["a"]})),
                result(json!({"status": "in-progress"})),
                {"type": "text", "text": "Look"},
                {"type": "image", "source": {"type": "base64", "data": "AA=="}, "sourcePath": "/a.png"},
            ]},
        ]),
        json!([]),
    );
    assert_eq!(
        script(&session.chats[0]),
        [
            "system: context manual_bash_invocation",
            "system: compaction So far",
            "assistant:",
            r#"tool: result denied | result error gone | result ok ["a"]"#,
            "user: Look | attachment /a.png",
        ]
    );
    assert_eq!(session.messages()[2].status, Some(MessageStatus::Cancelled));
}

#[test]
fn only_dated_copies_are_inherited() {
    for (sent, prompts) in [(json!(1772442001000_u64), [1, 1]), (json!(null), [1, 2])] {
        let prompt = |text| json!({"role": "user", "content": [{"type": "text", "text": text}], "meta": {"sentAt": sent}});
        let home = Home::new();
        let first = json!({"id": "T-a", "created": 1772442000000_u64, "messages": [prompt("One")]});
        let second = json!({"id": "T-b", "created": 1772443000000_u64, "messages": [prompt("One"), prompt("Two")]});
        home.write(
            ".config/Code/User/globalStorage/sourcegraph.amp/threads3/T-a.json",
            first.to_string(),
        );
        home.write(".local/share/amp/threads/T-b.json", second.to_string());
        let mut sessions = home.sessions();
        sessions.sort_by_key(|it| it.id.clone());
        assert_eq!(sessions.iter().map(|it| it.counts.prompts).collect::<Vec<_>>(), prompts);
    }
}

#[test]
fn a_subagents_thread_is_a_chat_of_its_main_thread() {
    let home = Home::new();
    let write = |thread: Value| {
        let name = format!(".local/share/amp/threads/{}.json", thread["id"].as_str().unwrap());
        home.write(&name, thread.to_string())
    };
    let child = |id: &str| json!({"id": id, "messages": [{"role": "assistant", "usage": {"outputTokens": 3}}], "mainThreadID": "T-main"});
    let call = |id: &str| json!({"type": "tool_use", "id": id, "name": "Task", "input": {}});
    let run = json!({"status": "done", "progress": {"threadID": "T-one"}});
    let main = json!({"id": "T-main", "messages": [
        {"role": "assistant", "content": [call("a"), call("b")]},
        {"role": "user", "content": [{"type": "tool_result", "toolUseID": "a", "run": run}]},
    ], "usageLedger": {"events": [{"subagentThreadID": "T-two", "toolUseID": "b", "tokens": {"output": 3}}]}});
    let check = |session: Session, expected: [&str; 2]| {
        let calls = session.chats[1..].iter().map(|it| it.parent.clone().unwrap().tool_call_id);
        assert_eq!(calls.map(Option::unwrap_or_default).collect::<Vec<_>>(), expected);
        assert_eq!((&*session.id, session.usage.unwrap().output), ("T-main", Some(6)));
    };
    let one = write(child("T-one"));
    write(child("T-two"));
    check(home.sessions().remove(0), ["", ""]);
    for file in [one, write(main)] {
        check(agentscroll::read(file).unwrap(), ["a", "b"]);
    }
    check(home.sessions().remove(0), ["a", "b"]);
}

#[test]
fn errands_are_neither_prompts_nor_responses() {
    let advice = json!({"role": "user", "content": [{"type": "text", "text": "Test it"}], "source": {"type": "course-correction"}});
    let reply = json!({"role": "assistant", "messageId": 1, "usage": {"outputTokens": 2}});
    let tool = json!({"operationType": "oracle", "toMessageId": 1, "tokens": {"output": 40}});
    let session = read(json!([advice, reply]), json!([tool]));
    assert_eq!(
        script(&session.chats[0]),
        ["user: context course-correction", "assistant:", "system:"]
    );
    assert_eq!(session.usage.unwrap().output, Some(42));
}
