//! Damage in places that a seeded sample would seldom hit.

use crate::common::{Home, diagnostics, fixture, jsonl, script};
use crate::trial::json::spliced;
use crate::trial::{Failures, stores};
use agentscroll::{Detail, DiagnosticCode, Reader};
use serde_json::json;

/// The end of a piece's name; the first and the last bytes of the place; what fills it.
const SPOTS: &[(&str, &str, &str, u8)] = &[
    ("2kiln5c1e.xml", "<SerializedChat>", ">", b' '),
    ("2kiln5c1e.xml", "</SerializedChat>", "<SerializedChat>", 0),
    ("2kiln5c1e.xml", "<SerializedChatMessage>", ">", 0),
    ("2kiln5c1e.xml", "</SerializedChatMessage>\n        </list>", ">", 0),
    ("2kiln5c1e.xml", "</SerializedChatTitle>", ">", 0),
    ("b001.json", "{\n          \"type\": \"text\"", "\n    }", b' '),
    ("dry-clay.json", "{\n      \"step_id\": 1", "\"timestamp\":", b' '),
    (
        "b8c002.json",
        "{\n      \"message\"",
        "\"Is this too much?\"\n              }\n            ]\n          }",
        b' ',
    ),
    ("c0deb0dd1de4/index.json", "\"m1\"", "\"", 0xff),
    ("4c14a66.jsonl", "\"agent_id\"", "}", b' '),
    ("cursorDiskKV.value 14", "{", "{", b' '),
    ("glaze.events.jsonl", "\"01KRX7EASX9GM4T2C8VB5Q0004\",\"ms", "4\"", b'7'),
    // The only element of a list.
    ("b2e1/chatSessions/c0de0003-0000-4000-8000-000000000003.json", "{\"requestId\"", "24000}}", 0),
    ("aaaa/state.vscdb ItemTable.value 2", "{\"tabId\"", "]}", 0),
    ("crush/projects.json", "{\n      \"path\"", "}", 0),
];

#[test]
fn each_is_reported_and_costs_no_other_record() {
    let (mut failures, mut tried) = (Failures::default(), 0);
    for store in stores() {
        for piece in store.pieces() {
            for (name, first, last, byte) in SPOTS.iter().filter(|it| piece.name.ends_with(it.0)) {
                let (clean, text) = (store.read(), String::from_utf8_lossy(&piece.bytes));
                let start = text.find(first).expect(name);
                let end = start + text[start..].find(last).expect(name) + last.len();
                piece.put(&spliced(&piece.bytes, start..end, vec![*byte; end - start]));
                let outcome = store.read();
                let hit = piece.records().into_iter().filter(|it| it.start < end && start < it.end);
                let verdict =
                    outcome.keeps(&clean, &hit.map(|it| piece.text(it)).collect::<String>());
                failures.note(format!("{name} {first:?}"), verdict);
                // A tag that is blanked leaves valid XML.
                if !name.ends_with(".xml") || *byte == 0 {
                    let verdict = outcome.reports(Some(&piece.path), |it| it.is_problem());
                    failures.note(format!("{name} {first:?}: place"), verdict);
                }
                piece.put(&piece.bytes);
                tried += 1;
            }
        }
    }
    failures.assert_none_but(&[]);
    assert_eq!(tried, SPOTS.len());
}

#[test]
fn a_cut_between_sectors_of_a_page_is_reported() {
    let home = Home::new();
    let rows = r#"PRAGMA page_size = 4096; CREATE TABLE threads (id, summary, data_type, data);
        INSERT INTO threads VALUES ('a', '', 'json', '{"version":"0.3.0","messages":[]}')"#;
    let name = ".local/share/zed/threads/threads.db";
    let whole = std::fs::read(home.database(name, rows)).unwrap();
    home.write(name, &whole[..8192 - 512]);
    let found = home.history().scan().unwrap().diagnostics;
    let cuts = found.iter().filter(|it| it.code == DiagnosticCode::TornTail);
    assert_eq!(cuts.map(|it| it.offset).collect::<Vec<_>>(), [Some(7680)]);
}

#[test]
fn a_cut_behind_the_last_whole_session_is_reported() {
    let path = fixture("home/.config/JetBrains/PyCharm2026.1/workspace/2kiln5c1e.xml");
    let text = std::fs::read_to_string(path).unwrap();
    let sessions = agentscroll::read_all_bytes(&text[..text.rfind("<SerializedChat>").unwrap()]);
    let codes: Vec<_> = sessions.unwrap().iter().map(diagnostics).collect();
    assert_eq!(codes, [[(DiagnosticCode::TornTail, None)]]);
}

#[test]
fn an_inner_object_at_a_cut_is_no_record() {
    let item = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hm"}]});
    let line = format!(r#"{{"type":"response_item","payload":{item}"#);
    let session = Reader::new().agent("codex").read_bytes(format!("{line}}}\n{line}")).unwrap();
    assert_eq!(session.counts.messages, 1);
}

#[test]
fn an_export_of_the_request_log_is_found_in_a_code_fence() {
    let text = std::fs::read_to_string(fixture("loose/ccreq/glaze.chatreplay.json")).unwrap();
    let [clean, fenced] = [text.clone(), format!("```json\n{text}\n```\n")]
        .map(|text| agentscroll::read_bytes(text).unwrap());
    assert_eq!((fenced.format, fenced.counts), (clean.format, clean.counts));
}

#[test]
fn a_summary_gives_a_repeated_call_id_its_suffix() {
    let call = |uuid, name| {
        let block =
            json!({"type": "tool_use", "id": "call_0", "name": name, "input": {"prompt": "Go"}});
        json!({"type": "assistant", "uuid": uuid, "message": {"id": uuid, "content": [block]}})
    };
    let task =
        json!({"type": "user", "uuid": "c", "isSidechain": true, "message": {"content": "Go"}});
    let text = jsonl(&[call("a", "Read"), call("b", "Task"), task]);
    for detail in [Detail::Summary, Detail::Full] {
        let session = Reader::new().agent("claude-code").detail(detail).read_bytes(&*text).unwrap();
        let parent = session.chats[1].parent.clone().unwrap();
        assert_eq!(parent.tool_call_id.as_deref(), Some("call_0~2"), "{detail}");
    }
}

#[test]
fn a_call_inside_a_result_is_no_call() {
    let call = json!({"type": "tool_use", "id": "t", "name": "Task"});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": [call]});
    let line = json!({"type": "user", "uuid": "a", "message": {"content": [result]}});
    let session = Reader::new().agent("claude-code").read_bytes(line.to_string()).unwrap();
    assert_eq!(script(&session.chats[0]), ["tool: result ok | other tool_use"]);
}
