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
    assert_eq!((usage.model.as_deref(), usage.service_tier.as_deref()), (Some("m"), Some("fast")));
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
    let search = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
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
    assert_eq!(script(&session.chats[0]), ["assistant: Wedge the", "user: context interrupted"]);
    assert_eq!(session.messages()[0].status, Some(MessageStatus::Cancelled));
    assert_eq!(session.usage, None);
}
