use super::{Document, Fault};
use crate::model::DiagnosticCode;
use fastrand::Rng;
use serde_json::{Value, json};

fn string(random: &mut Rng) -> String {
    let pieces = [
        "a",
        "\"",
        "\\",
        "\n",
        "é",
        "😀",
        "{",
        "]",
        ",",
        " ",
        "\u{1}",
        "long enough to cross a block",
    ];
    (0..random.usize(..8)).map(|_| *random.choice(&pieces).unwrap()).collect()
}

fn value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(random.i64(..) >> random.u8(..64)),
        3 => json!(random.f64() * 10_f64.powi(random.i32(-9..30))),
        4 => json!(string(random)),
        5 | 6 => (0..random.usize(..5)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.usize(..5)).map(|_| (string(random), value(random, depth - 1))).collect(),
    }
}

fn decoded(json: super::Json<'_>) -> Value {
    match json.raw()[0] {
        b'{' => json.children().map(|child| (child.key().into_owned(), decoded(child))).collect(),
        b'[' => json.children().map(decoded).collect(),
        b'"' => json!(json.as_str()),
        b't' | b'f' | b'n' => json!(json.as_bool()),
        _ if json.raw().iter().any(|byte| b".e".contains(byte)) => json!(json.as_f64()),
        _ => json!(json.as_i64()),
    }
}

#[test]
fn values_decode_as_serde_json_wrote_them() {
    let mut random = Rng::with_seed(3);
    for _ in 0..3000 {
        let expected = value(&mut random, 4);
        let text = if random.bool() { format!("{expected}") } else { format!("{expected:#}") };
        let document = Document::parse(text.clone().into()).unwrap();
        assert_eq!(decoded(document.root()), expected, "{text}");
        assert_eq!(document.root().to_raw_json().as_str(), expected.to_string());
        assert_eq!(document.take_notes(), []);
    }
}

#[test]
fn the_grammar_is_that_of_serde_json() {
    let mut random = Rng::with_seed(4);
    for _ in 0..20_000 {
        let mut text = value(&mut random, 3).to_string().into_bytes();
        let at = random.usize(..text.len());
        match random.u8(..3) {
            0 => drop(text.remove(at)),
            1 => text.insert(at, *random.choice(b"\"{}[]:,0-.e tx").unwrap()),
            _ => text.truncate(at),
        }
        let strict = serde_json::from_slice::<serde::de::IgnoredAny>(&text).is_ok();
        let shown = String::from_utf8_lossy(&text).into_owned();
        match Document::parse(text) {
            Ok(document) => {
                let repaired = document.root().to_raw_json();
                assert!(repaired.parse::<serde::de::IgnoredAny>().is_ok(), "{shown}");
                assert!(strict || !document.take_notes().is_empty(), "{shown}");
            }
            Err(_) => assert!(!strict, "{shown}"),
        }
    }
}

#[test]
fn damaged_text_is_repaired_and_noted() {
    for (json, text, repaired) in [
        (&br#""\ud83d\ude00 \u00e9\/""#[..], "😀 é/", false),
        (br#""a\ud83d""#, "a\u{fffd}", true),
        (br#""\ude00\ud83d\n""#, "\u{fffd}\u{fffd}\n", true),
        (br#""\ud83d\ud83d\ude00""#, "\u{fffd}😀", true),
        (br#""\\ud83d""#, r"\ud83d", false),
        (br#""\x\u12""#, "\u{fffd}x\u{fffd}u12", true),
        (b"\"caf\xe9 \\t\"", "caf\u{fffd} \t", true),
        (b"\"raw\ttab\"", "raw\ttab", false),
    ] {
        let document = Document::parse(json.into()).unwrap();
        assert_eq!(document.root().as_str().unwrap(), text);
        assert_eq!(document.root().to_raw_json().parse::<String>().unwrap(), text);
        assert_eq!(document.root().raw(), json);
        let codes: Vec<_> = document.take_notes().iter().map(|note| note.code).collect();
        assert_eq!(
            codes,
            Vec::from_iter(repaired.then_some(DiagnosticCode::RepairedText)),
            "{text}"
        );
    }
}

#[test]
fn a_number_too_large_costs_only_itself() {
    let document =
        Document::parse(br#"[123456789012345678901234567890, 1e999, 2.0, 1e3, 2.5]"#.into())
            .unwrap();
    let numbers: Vec<_> = document.root().children().map(|number| number.as_i64()).collect();
    assert_eq!(numbers, [None, None, Some(2), Some(1000), None]);
}

#[test]
fn pythons_words_for_numbers_that_are_not_finite_cost_only_themselves() {
    let document = Document::parse(br#"{"a":NaN,"b":[Infinity, -Infinity],"c":1}"#.into()).unwrap();
    let root = document.root();
    assert_eq!(root.to_raw_json().as_str(), r#"{"a":"NaN","b":["Infinity","-Infinity"],"c":1}"#);
    assert!(root.get("b").unwrap().children().all(|it| it.as_f64().is_none()));
    assert_eq!((root.peek("c"), root.get("a").unwrap().expect::<f64>("a")), (Some(1_u64), None));
    let notes: Vec<_> = document.take_notes().into_iter().map(|note| note.message).collect();
    assert_eq!(notes, ["a: expected a number, found a number that is not finite"]);
}

#[test]
fn faults_say_whether_more_bytes_would_help() {
    let deep = "[".repeat(513) + &"]".repeat(513);
    for (text, fault) in [
        (r#"{"a":"b"#, Fault::Torn),
        (r#"{"a":tr"#, Fault::Torn),
        (r#"{"a":1."#, Fault::Torn),
        (r#"{"a":-Inf"#, Fault::Torn),
        ("", Fault::Torn),
        ("[None]", Fault::Syntax),
        ("NaN", Fault::Syntax),
        (r#"{"a":1]"#, Fault::Syntax),
        (r#"{"a":1,}"#, Fault::Syntax),
        ("{}{}", Fault::Syntax),
        (&deep, Fault::TooDeep),
    ] {
        assert_eq!(Document::parse(text.into()).err(), Some(fault), "{text}");
    }
}
