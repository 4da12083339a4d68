use crate::common::{Home, counts, fixture_home, jsonl, script, with};
use agentscroll::{DiagnosticCode, Part, Reader, Session};
use serde_json::{Value, json};

fn said(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

fn read(text: impl Into<Vec<u8>>) -> Session {
    Reader::new().agent("reasonix").read_bytes(text.into()).unwrap()
}

fn codes(session: &Session) -> Vec<DiagnosticCode> {
    session.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn the_fixture() {
    let session = fixture_home().get("reasonix:20260311-090000-glaze").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: context - | Why is the celadon cloudy? | attachment image/png",
            "assistant (superseded): Too much clay.",
            r#"assistant: reasoning Silica may be low. | call bash {"command":"./unity celadon"}"#,
            "tool: result error silica is low",
            r#"assistant: call edit_file {"path":"celadon.txt","old_string":"25","new_string":"30"} | call use_capability {"capability_id":"task:subagent"}"#,
            "tool: result ok edited | edit update /home/dev/projects/kiln/celadon.txt",
            "tool: result ok Two tiles.",
            "assistant: It lacked silica.",
            "system: compaction Silica is now 30.",
        ]
    );
    assert_eq!(
        script(&session.chats[1]),
        ["user: context subagent-context | Count the test tiles.", "assistant: Two tiles."]
    );
    assert_eq!(session.chats[1].parent.as_ref().unwrap().tool_call_id.as_deref(), Some("rx_3"));
    assert_eq!(session.messages()[1].model.as_deref(), Some("deepseek-v4-pro"));
    assert_eq!(session.title.unwrap(), "Cloudy celadon");

    let usage = fixture_home().get("reasonix:code-kiln").unwrap().usage.unwrap();
    assert_eq!(
        (counts(&usage), usage.costs[0].amount),
        ([Some(20), Some(100), None, Some(4)], 0.0002)
    );
}

#[test]
fn only_what_was_typed_is_text() {
    for (message, expected) in [
        (json!({"role": "user", "content": "Go on", "host_authored": true}), "user: context -"),
        (
            json!({"role": "user", "content": "Hi", "provider_content": "Hi\nrules"}),
            "user: Hi | context -",
        ),
        (said("user", "<active-goal>x</active-goal>\nHi"), "user: context active-goal | Hi"),
        (said("user", "Continue pursuing the active goal."), "user: context -"),
        (said("user", "[Mid-turn steer queued by the user.]\nStop"), "user: Stop"),
        (json!({"role": "tool", "content": "Hal", "local_only": true}), "assistant: Hal"),
    ] {
        assert_eq!(script(&read(jsonl(&[message])).chats[0]), [expected]);
    }
}

#[test]
fn calls_without_distinct_ids_pair_by_position() {
    for id in ["", "same"] {
        let call = |name| json!({"id": id, "function": {"name": name, "arguments": "{"}});
        let result = json!({"role": "tool", "tool_call_id": id, "content": "x"});
        let session = read(jsonl(&[
            json!({"role": "assistant", "tool_calls": [call("a"), call("b")]}),
            result.clone(),
            result,
        ]));
        let ids = session.messages().iter().flat_map(|it| &it.parts).map(|part| match part {
            Part::ToolCall(call) => &call.id,
            Part::ToolResult(result) => &result.call_id,
            _ => panic!(),
        });
        let [a, b, first, second] = ids.collect::<Vec<_>>()[..] else { panic!() };
        assert!(a != b && (a, b) == (first, second));
    }
}

#[test]
fn a_flat_log_is_replayed() {
    let event = |kind: &str, index: u64, texts: &[&str]| {
        let messages: Vec<_> = texts.iter().map(|text| said("user", text)).collect();
        jsonl(&[
            json!({"schema_version": 1, "type": kind, "message_index": index, "messages": messages}),
        ])
    };
    let start = event("replace", 0, &["a"]) + &event("append", 1, &["b", "ok"]);
    for (rest, expected, warnings) in [
        (event("replace", 0, &["a", "c", "ok"]), "a, (superseded): b, (superseded): ok, c, ok", 0),
        (
            event("replace", 0, &["<compaction-summary>s</compaction-summary>", "ok"]),
            "a, b, ok, system: compaction s",
            0,
        ),
        (event("append", 5, &["c"]) + &event("append", 3, &["d"]), "a, b, ok", 1),
        (
            "{\"schema_v\n".to_owned() + &event("append", 5, &["c"]) + &event("append", 6, &["d"]),
            "a, b, ok, c, d",
            1,
        ),
    ] {
        let session = read(start.clone() + &rest);
        let shown = script(&session.chats[0]).join(", ").replace("user: ", "").replace("user ", "");
        assert_eq!((&*shown, session.diagnostics.len()), (expected, warnings));
    }
}

#[test]
fn the_open_head_is_the_main_chat() {
    let node = |id: &str, parent: &str, head: &str| json!({"type": "message", "id": id, "parent": parent, "head": head, "msgs": [said("user", id)]});
    let [select, retire] = ["select", "retire"].map(|kind| json!({"type": kind, "head": "main"}));
    let start = [
        node("a", "a", "main"),
        node("b", "a", "main"),
        json!({"type": "fork", "new_head": "h", "from": "a"}),
        node("c", "a", "h"),
        node("b", "c", "h"),
        json!({"type": "redact", "targets": {"a": [said("user", "A")]}}),
        json!({"type": "patch", "target": "a", "msgs": [said("user", "leak")]}),
    ];
    for (rest, expected) in [
        (vec![], vec!["user: A, user: c", "user: b"]),
        (vec![select.clone()], vec!["user: A, user: b", "user: c"]),
        (vec![select, retire], vec!["user: A, user (superseded): b, user: c"]),
    ] {
        let mut records = [&start[..], &rest].concat();
        records.iter_mut().for_each(|record| record["schema_version"] = json!(2));
        let session = read(jsonl(&records));
        assert_eq!(
            session.chats.iter().map(|chat| script(chat).join(", ")).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn the_open_head_may_be_empty_beside_one_that_is_not() {
    let records = [
        json!({"type": "message", "id": "a", "head": "h", "msgs": [said("user", "a")]}),
        json!({"type": "rewind", "head": "main", "to": ""}),
    ];
    let session = read(jsonl(&records.map(|it| with(it, json!({"schema_version": 2})))));
    assert_eq!(session.chats.iter().map(script).collect::<Vec<_>>(), [vec![], vec!["user: a"]]);
    assert_eq!(session.chats[1].parent.as_ref().unwrap().chat_id, "main");
}

#[test]
fn an_old_session_is_billed_once() {
    let home = Home::new();
    let path = home
        .write(".reasonix/sessions/s.jsonl", jsonl(&[said("user", "q"), said("assistant", "a")]));
    home.write(".reasonix/sessions/s.wire.jsonl", "not history");
    home.write(".reasonix/sessions/s.meta.json", r#"{"totalCostUsd": 8}"#);
    let cost = || {
        home.sessions()
            .iter()
            .map(|it| it.usage.as_ref().unwrap().costs[0].amount)
            .collect::<Vec<_>>()
    };
    assert_eq!(cost(), [8.0]);

    let call = |content| json!({"id": 1, "ts": "2026-03-01T10:00:00Z", "turn": 1, "type": "model.final", "content": content, "usage": {"prompt_tokens": 5}, "costUsd": 1});
    home.write(".reasonix/sessions/s.events.jsonl", jsonl(&[call("undone"), call("a")]));
    assert_eq!(cost(), [2.0]);
    let session = agentscroll::read(path).unwrap();
    assert_eq!(script(&session.chats[0]), ["user: q", "assistant: a", "system:"]);
    assert_eq!(session.messages()[1].timestamp, "2026-03-01T10:00:00Z".parse().ok());

    let row = |session| json!({"ts": 1, "session": session, "promptTokens": 5, "costUsd": 4});
    home.write(".reasonix/usage.jsonl", jsonl(&[row("s"), row("other")]));
    assert_eq!(cost(), [4.0]);
}

#[test]
fn stats_are_a_session_of_usage() {
    let row = json!({"ts": 1, "model": "p/m", "prompt": 10, "cache_hit": 3, "cache_miss": 7, "completion": 2, "cost_amount": "0.5", "cost_currency": "CNY"});
    let session = agentscroll::read_bytes(jsonl(&[row, json!({"ts": 2, "turn": true})])).unwrap();
    let usage = session.usage.unwrap();
    assert_eq!((counts(&usage), &*usage.costs[0].unit), ([Some(7), Some(3), None, Some(2)], "CNY"));
}

#[test]
fn an_import_takes_the_place_of_its_source() {
    let home = Home::new();
    let import = json!({"kind": "legacy/import", "payload": {"messages": [said("user", "q")]}});
    let escape = json!({"kind": "message/complete", "payloadRef": {"digest": "../../../../sessions/old.jsonl"}});
    home.write(".reasonix/sessions/old.jsonl", jsonl(&[said("user", "q")]));
    home.write(
        ".reasonix/sessions-v4/new/events.jsonl",
        jsonl(&[json!({"events": [import, escape]})]),
    );
    home.write(
        ".reasonix/sessions-v4/new/manifest.json",
        r#"{"source": {"path": "C:\\r\\old.jsonl"}}"#,
    );
    home.write(
        ".reasonix/desktop/workspace-state-v1.json",
        r#"{"workspaces": {"w": {"root": "/k", "sessionIds": ["new"]}}}"#,
    );
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(
        (&*session.id, session.cwd.as_deref(), session.counts.prompts),
        ("new", Some("/k"), 1)
    );
    assert_eq!(codes(session), [DiagnosticCode::MissingSource]);
}

#[cfg(feature = "zstd")]
mod frames {
    use super::*;
    use base64::Engine;
    use sha2::{Digest, Sha256};

    fn frame(record: &str) -> Vec<u8> {
        let packed = zstd::encode_all(record.as_bytes(), 0).unwrap();
        crate::common::frame(&packed, record.len())
    }

    /// `taint` spoils the digest.
    fn batch(events: &[Value], taint: &str) -> Vec<u8> {
        let begin = json!({"codec": "reasonix.session.linear/v4", "recordType": "batch/begin", "commitId": "c"});
        let records =
            events.iter().map(|event| json!({"recordType": "batch/event", "event": event}));
        let mut records: Vec<_> =
            [begin].into_iter().chain(records).map(|it| it.to_string()).collect();
        let digest = Sha256::digest(records.join("\0") + "\0" + taint);
        let digest = digest.iter().fold(String::new(), |hex, byte| format!("{hex}{byte:02x}"));
        records.push(json!({"recordType": "batch/end", "commitId": "c", "eventCount": events.len(), "sha256": digest}).to_string());
        records.iter().flat_map(|record| frame(record)).collect()
    }

    fn event(seq: u64, kind: &str, payload: Value) -> Value {
        json!({"seq": seq, "kind": kind, "payload": base64::prelude::BASE64_STANDARD.encode(payload.to_string())})
    }

    fn prompt(seq: u64, id: &str) -> Value {
        event(
            seq,
            "message/complete",
            json!({"message": {"role": "user", "id": id, "content": id}}),
        )
    }

    #[test]
    fn events_are_replayed_and_refs_lead_back() {
        let (home, digest) = (Home::new(), "ab".repeat(32));
        let large = json!({"message": said("assistant", "large")}).to_string();
        home.write(&format!("sessions-v4/.content-v1/objects/ab/ab/{digest}"), large);
        home.write(
            "sessions-v4/s/manifest.json",
            r#"{"inheritedEventCount": 1, "source": {"path": "/x/p"}}"#,
        );
        let events = [
            prompt(1, "a"),
            prompt(2, "b"),
            prompt(3, "c"),
            event(4, "session/config", json!({"modelRef": "p/m"})),
            json!({"seq": 5, "kind": "message/complete", "payloadRef": {"digest": digest}}),
            event(
                6,
                "message/upsert",
                json!({"message": {"role": "user", "id": "b", "content": "B"}}),
            ),
            event(7, "message/retract", json!({"messageIds": ["c"]})),
            event(8, "tool/call", json!({"id": "1/2", "parentId": "1"})),
            event(9, "message/complete", json!({"message": {"role": "tool", "tool_call_id": "2"}})),
            event(
                10,
                "compaction",
                json!({"messages": [said("user", "<compaction-summary>s</compaction-summary>")]}),
            ),
        ];
        let session =
            agentscroll::read(home.write("sessions-v4/s/events.frames", batch(&events, "")))
                .unwrap();
        assert_eq!(
            script(&session.chats[0]),
            [
                "user (inherited): a",
                "user: B",
                "user (superseded): c",
                "assistant: large",
                "system: compaction s"
            ]
        );
        let raw = |index: usize| {
            serde_json::from_slice::<Value>(
                &agentscroll::raw(&session.messages()[index].refs[0]).unwrap(),
            )
            .unwrap()
        };
        assert_eq!([raw(1), raw(3)], [events[5].clone(), said("assistant", "large")]);
        assert_eq!((session.messages()[3].model.as_deref(), codes(&session)), (Some("m"), vec![]));
        assert_eq!(session.forked_from.unwrap().key.unwrap(), "reasonix:p");
    }

    #[test]
    fn only_whole_batches_count() {
        let (first, second) = (batch(&[prompt(1, "a")], ""), batch(&[prompt(2, "b")], ""));
        let huge = [&b"RX4F"[..], &[0xff; 8], &second[12..]].concat();
        // Of a batch without its first frame, that and the two others are reported.
        for (damaged, faults) in [(batch(&[prompt(2, "x")], "!"), 1), (huge, 3)] {
            let session = read([&first[..], &damaged, &second].concat());
            let expected = vec![DiagnosticCode::BadRecord; faults];
            assert_eq!((session.counts.prompts, codes(&session)), (2, expected));
        }
        let bytes = [&first[..], &second].concat();
        for end in (1..bytes.len()).filter(|end| *end != first.len()) {
            let session = read(&bytes[..end]);
            assert_eq!(session.counts.prompts, u64::from(end > first.len()));
            assert!(session.diagnostics.iter().any(|it| it.is_problem()), "cut at {end}");
        }
    }
}

#[test]
fn a_lone_transcript_is_told_by_any_mark_of_its_own() {
    for message in [
        json!({"role": "assistant", "tool_calls": [{"id": "c", "name": "ls", "arguments": "{}"}]}),
        json!({"role": "assistant", "content": "Yes", "modelRef": "deepseek/flash"}),
        json!({"role": "user", "content": "Go on", "origin": "host"}),
        said("user", "<session-context>kiln</session-context>"),
    ] {
        let session = agentscroll::read_bytes(jsonl(&[said("user", "Hi"), message])).unwrap();
        assert_eq!(session.agent, "reasonix");
    }
}

#[test]
fn a_row_that_marks_a_turn_is_not_billed() {
    let row = |turn| json!({"ts": "2026-03-01T09:00:00Z", "completion": 5, "cache_miss": 1, "turn": turn});
    assert_eq!(read(jsonl(&[row(false), row(true)])).usage.unwrap().output, Some(5));
}
