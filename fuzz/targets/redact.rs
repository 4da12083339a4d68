//! Redaction: once is enough, it is counted, and JSON stays JSON.

#![no_main]

use agentscroll::{Reader, Redactor};
use libfuzzer_sys::{Corpus, fuzz_target};
use serde_json::json;

fn check(bytes: &[u8]) {
    let (redactor, text) = (Redactor::new(), &*String::from_utf8_lossy(bytes));
    let (once, found) = redactor.text(text);
    assert_eq!(found.is_empty(), once == text, "a change is not counted");
    assert_eq!(redactor.text(&once).0, once, "a second pass changes the text");

    // Arguments that parse become JSON, and any others a string.
    let call = json!({"id": "c", "name": "run_in_terminal", "arguments": text});
    let result = json!({"metadata": {"toolCallRounds": [{"toolCalls": [call]}]}});
    let export =
        json!({"responderUsername": "", "requests": [{"message": text, "result": result}]});
    let mut session = Reader::new().agent("copilot-chat").read_bytes(export.to_string()).unwrap();
    redactor.session(&mut session);
    let once = serde_json::to_string(&session).expect("JSON is spoilt");
    redactor.session(&mut session);
    assert_eq!(serde_json::to_string(&session).unwrap(), once, "a second pass changes the session");

    // A token that stands alone goes, whatever is around it.
    let token = format!("ghp_{}", "a1B".repeat(12));
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let around = format!("{before} {token} {after}");
    assert!(text.contains(&token) || !redactor.text(&around).0.contains(&token), "a token stays");
}

fuzz_target!(|bytes: &[u8]| -> Corpus { agentscroll_fuzz::run(bytes, check) });
