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
        (format!(r#"{log}{{"kind":2,"k":["requests"],"i":"0"}}"#), "Heat.", BadField),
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
