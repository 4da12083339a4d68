//! The framer and the index against serde_json.

#![no_main]

use agentscroll::formats::Json;
use agentscroll::fuzzing::index;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::BTreeMap;

fn is_same(ours: Json<'_>, theirs: &Value) -> bool {
    match theirs {
        Value::Null => ours.raw() == b"null",
        Value::Bool(it) => ours.as_bool() == Some(*it),
        Value::String(it) => ours.as_str().as_deref() == Some(it),
        Value::Number(it) => {
            ours.as_f64() == it.as_f64() && it.as_i64().is_none_or(|it| ours.as_i64() == Some(it))
        }
        Value::Array(elements) => {
            ours.raw()[0] == b'['
                && ours.children().count() == elements.len()
                && ours.children().zip(elements).all(|(ours, theirs)| is_same(ours, theirs))
        }
        Value::Object(members) => {
            let children: BTreeMap<_, _> = ours.children().map(|it| (it.key(), it)).collect();
            ours.raw()[0] == b'{'
                && children.keys().eq(members.keys())
                && children.values().zip(members.values()).all(|(a, b)| is_same(*a, b))
        }
    }
}

fn check(bytes: &[u8]) {
    let theirs = serde_json::from_slice::<Value>(bytes).ok();
    let look = |json: Json<'_>| {
        assert!(theirs.as_ref().is_none_or(|it| is_same(json, it)), "the values differ");
        json.to_raw_json()
    };
    let Some((copy, notes)) = index(bytes, look) else {
        return assert!(theirs.is_none(), "sound JSON is refused");
    };
    copy.parse::<IgnoredAny>().expect("the copy is not strict JSON");
    if let Some(theirs) = theirs {
        assert_eq!((copy.parse().ok(), notes), (Some(theirs), vec![]), "the copy differs");
    } else if serde_json::from_slice::<IgnoredAny>(bytes).is_err() {
        // Control characters, a byte order mark and Python's numbers are accepted on purpose.
        let plain = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let plain: Vec<_> = plain.iter().map(|byte| *byte.max(&b' ')).collect();
        let plain = String::from_utf8_lossy(&plain).replace("NaN", "0").replace("Infinity", "0");
        let is_sound = serde_json::from_str::<IgnoredAny>(&plain).is_ok();
        assert!(is_sound || !notes.is_empty(), "damage passes without a note");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    agentscroll_fuzz::run(bytes, check)
});
