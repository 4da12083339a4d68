//! The replay of edits against splicing UTF-16 units, and patches in any text.
//!
//! An input's first line is the replacements, two bytes each. The rest is the text.

#![no_main]

use agentscroll::formats::ccreq::{Entry, Format, replay};
use libfuzzer_sys::{Corpus, fuzz_target};
use serde_json::json;

/// Absent if a range is reversed, overlaps another, passes the end or splits a character.
fn naive(text: &str, mut edits: Vec<(usize, usize, String)>) -> Option<String> {
    let mut units: Vec<_> = text.encode_utf16().collect();
    let mut limit = units.len();
    edits.sort_by_key(|(start, end, _)| (*start, *end));
    for (start, end, new) in edits.into_iter().rev() {
        String::from_utf16(units[..limit].get(start..end)?).ok()?;
        String::from_utf16(&units[..start]).ok()?;
        units.splice(start..end, new.encode_utf16());
        limit = start;
    }
    String::from_utf16(&units).ok()
}

fn check(input: &[u8]) {
    let Some((ranges, text)) = agentscroll_fuzz::split(input) else { return };
    let text = String::from_utf8_lossy(text).into_owned();
    let edits = ranges.as_bytes().as_chunks().0.iter().enumerate();
    let edit =
        |(n, &[start, end]): (usize, &[u8; 2])| (start.into(), end.into(), "🏺".repeat(n % 3));
    let edits: Vec<(usize, usize, String)> = edits.map(edit).collect();
    let replacements = edits.iter().map(|(start, end, new)| {
        json!({"replaceRange": {"start": start, "endExclusive": end}, "newText": new})
    });
    let file = json!({"path": "a", "edits": {"replacements": replacements.collect::<Vec<_>>()}});
    let call = json!({"id": "c", "kind": "toolCall", "edits": [file]}).to_string();
    let entry = Entry::parse(&call, Format::Json).unwrap().entry;
    let ours = replay([entry], [("a".to_owned(), text.clone())]);
    assert_eq!(ours.ok().map(|it| it["a"].clone()), naive(&text, edits), "the replay differs");

    for edit in agentscroll::fuzzing::patches(&text, Some(ranges)) {
        let lines = edit.diff.iter().flat_map(|diff| diff.lines());
        assert!(lines.into_iter().all(|line| text.contains(line)), "a diff has a new line");
    }
}

fuzz_target!(|input: &[u8]| -> Corpus { agentscroll_fuzz::run(input, check) });
