//! Redaction: once is enough, it is counted, and JSON stays JSON.

#![no_main]

use agentscroll::Redactor;
use libfuzzer_sys::{Corpus, fuzz_target};
use serde::de::IgnoredAny;

fn check(bytes: &[u8]) {
    let (redactor, text) = (Redactor::new(), &*String::from_utf8_lossy(bytes));
    let (once, found) = redactor.text(text);
    assert_eq!(found.is_empty(), once == text, "a change is not counted");
    assert_eq!(redactor.text(&once).0, once, "a second pass changes the text");

    let quoted = serde_json::json!({"text": text, "inner": [text]}).to_string();
    for json in [text, &quoted] {
        let Ok((once, _)) = redactor.json(json) else {
            assert_ne!(json, quoted, "sound JSON is refused");
            continue;
        };
        let is_json = |text| serde_json::from_str::<IgnoredAny>(text).is_ok();
        assert!(is_json(&once) || !is_json(json), "JSON is spoilt");
        assert_eq!(redactor.json(&once).unwrap().0, once, "a second pass changes the JSON");
    }

    // A token that stands alone goes, whatever is around it.
    let token = format!("ghp_{}", "a1B".repeat(12));
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    assert!(
        !redactor.text(&format!("{before} {token} {after}")).0.contains(&token)
            || text.contains(&token),
        "a token stays"
    );
}

fuzz_target!(|bytes: &[u8]| -> Corpus { agentscroll_fuzz::run(bytes, check) });
