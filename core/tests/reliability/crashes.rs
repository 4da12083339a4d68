//! What crashes, editors and shells do to files, and what is still read.

use crate::common::{self, diagnostics};
use agentscroll::DiagnosticCode::{self, *};
use agentscroll::{Reader, Role, Session};

fn prompts(session: &Session) -> Vec<String> {
    session
        .messages()
        .iter()
        .filter(|message| message.role == Role::User)
        .map(|it| it.text())
        .collect()
}

fn line(text: &str) -> String {
    format!(
        r#"{{"type":"user","sessionId":"s","uuid":"{text}","message":{{"role":"user","content":"{text}"}}}}"#
    )
}

type Case<'a> = (&'a str, String, &'a [&'a str], &'a [(DiagnosticCode, Option<u64>)]);

fn check(agent: &str, cases: &[Case<'_>]) {
    for (name, content, expected, problems) in cases {
        for (buffer, threads) in [(1 << 17, 1), (1, 1), (7, 3)] {
            let reader = Reader::new().agent(agent).buffer_size(buffer).threads(threads);
            let session = reader.read_bytes(content.as_str()).unwrap();
            assert_eq!(prompts(&session), *expected, "{name}");
            assert_eq!(diagnostics(&session), *problems, "{name}");
        }
    }
}

#[test]
fn lines_around_damage_are_kept() {
    let [a, b, c] = ["a", "b", "c"].map(line);
    let indented = format!("{:#}", serde_json::from_str::<serde_json::Value>(&b).unwrap());
    let (all, without_b) = (&["a", "b", "c"], &["a", "c"]);
    let deep = "[".repeat(600);
    check(
        "claude-code",
        &[
            ("BOM, CRLF, blank lines", format!("\u{feff}{a}\r\n\r\n{b}\r\n  \n{c}"), all, &[]),
            ("two files joined", format!("{a}\n\u{feff}{b}{c}\n"), all, &[]),
            ("indented", format!("{a}\n{indented}\n{c}\n"), all, &[]),
            ("torn tail", format!("{a}\n{c}\n{}", &b[..30]), without_b, &[(TornTail, Some(3))]),
            ("torn line", format!("{a}\n{}\n{c}\n", &b[..30]), without_b, &[(BadRecord, Some(2))]),
            ("only a brace", format!("{a}\n{{\n{c}\n"), without_b, &[(BadRecord, Some(2))]),
            (
                "glued inside a string",
                format!("{a}\n{}{b}{c}\n", &a[..27]),
                all,
                &[(BadRecord, Some(2))],
            ),
            (
                "glued after a colon",
                format!("{a}\n{{\"message\":{b}\n{c}\n"),
                all,
                &[(BadRecord, Some(2))],
            ),
            (
                "between two fragments",
                format!("{a}\n{}{b}{}\n{c}\n", &a[..27], &a[..40]),
                all,
                &[(BadRecord, Some(2))],
            ),
            (
                "inner object is no record",
                format!("{a}\n{}\n{c}\n", &b[..b.len() - 1]),
                without_b,
                &[(BadRecord, Some(2))],
            ),
            (
                "NULs",
                format!("\0\0{a}\n{b}\n{c}\n\0\0\0"),
                all,
                &[(NulBytes, Some(1)), (NulBytes, Some(4))],
            ),
            (
                "no JSON",
                format!("{a}\nSegmentation fault\n{c}\n"),
                without_b,
                &[(BadRecord, Some(2))],
            ),
            ("no object", format!("{a}\n42\n{c}\n"), without_b, &[(BadField, Some(2))]),
            ("too deep", format!("{a}\n{deep}\n{c}\n"), without_b, &[(LimitExceeded, Some(2))]),
            (
                "wrong type",
                format!("{a}\n{}\n{c}", b.replacen('{', r#"{"timestamp":[],"#, 1)),
                all,
                &[(BadField, Some(2))],
            ),
        ],
    );
}

fn request(text: &str) -> String {
    format!(
        r#"{{"requestId":"{text}","message":{{"text":"{text}"}},"response":[{{"value":"re {text}"}}]}}"#
    )
}

fn session(requests: &str) -> String {
    format!(r#"{{"version":3,"requests":[{requests}],"sessionId":"s"}}"#)
}

fn push(text: &str) -> String {
    format!(r#"{{"kind":2,"k":["requests"],"v":[{}]}}"#, request(text))
}

#[test]
fn requests_around_damage_are_kept() {
    let [a, b, c] = ["a", "b", "c"].map(request);
    let start = format!(r#"{{"kind":0,"v":{}}}"#, session(&a));
    let (all, without_b) = (&["a", "b", "c"], &["a", "c"]);
    let with = |b: &str| session(&format!("{a},{b},{c}"));
    let (push_b, push_c) = (push("b"), push("c"));
    let set = |path: &str| format!(r#"{{"kind":1,"k":[{path}],"v":1}}"#);
    let far = set(r#""requests",1099511627776,"vote""#);
    check(
        "copilot-chat",
        &[
            ("BOM", format!("\u{feff}{}\r\n", with(&b)), all, &[]),
            (
                "cut in the last answer",
                with(&b).split("re c").next().unwrap().to_owned(),
                all,
                &[(TornTail, None)],
            ),
            ("a quote lost", with(&b.replace(r#""re b""#, r#""re b"#)), all, &[(BadRecord, None)]),
            (
                "two brackets lost",
                session(&format!("{},{},{c}", a.replace("}]}", "}"), b.replace("}]}", "}"))),
                all,
                &[(BadRecord, None), (BadRecord, None)],
            ),
            ("a bracket lost", with(&b.replace("}]", "}")), all, &[(BadRecord, None)]),
            ("bad syntax inside", with(&b.replace(r#""re b""#, "nope")), all, &[(BadRecord, None)]),
            (
                "something before the start",
                format!("// saved\n{}", with(&b)),
                all,
                &[(BadRecord, None)],
            ),
            ("something after the end", with(&b) + "}", all, &[(BadRecord, None)]),
            (
                "log: BOM, CRLF, blank lines",
                format!("\u{feff}{start}\r\n\r\n{push_b}\r\n{push_c}"),
                all,
                &[],
            ),
            (
                "log: torn tail",
                format!("{start}\n{push_c}\n{}", &push_b[..50]),
                without_b,
                &[(TornTail, Some(3))],
            ),
            (
                "log: torn entry",
                format!("{start}\n{}\n{push_c}\n", &push_b[..50]),
                without_b,
                &[(BadRecord, Some(2))],
            ),
            (
                "log: glued",
                format!("{start}\n{}{push_b}{push_c}\n", &push_b[..47]),
                all,
                &[(BadRecord, Some(2))],
            ),
            (
                "log: first entry torn",
                format!("{}\n{push_c}\n", &start[..start.len() - 9]),
                without_b,
                &[(BadRecord, Some(1))],
            ),
            (
                "log: first entry gone",
                format!("{}\n{push_c}\n", push("a")),
                without_b,
                &[(BadRecord, Some(1))],
            ),
            ("log: NULs", format!("{start}\n{push_c}\n\0\0"), without_b, &[(NulBytes, Some(3))]),
            (
                "log: unknown kind",
                format!("{start}\n{{\"kind\":7}}\n{push_c}\n"),
                without_b,
                &[(UnknownRecord, Some(2))],
            ),
            (
                "log: a name for an index",
                format!("{start}\n{}\n{push_c}\n", set(r#""requests","0","vote""#)),
                without_b,
                &[(BadRecord, Some(2))],
            ),
            (
                "log: an index for a name",
                format!("{start}\n{}\n{push_c}\n", set("0")),
                without_b,
                &[(BadRecord, Some(2))],
            ),
            (
                "log: too many holes",
                format!("{start}\n{}\n{}\n{push_c}\n", set(r#""x",60000"#), set(r#""y",60000"#)),
                without_b,
                &[(LimitExceeded, Some(3))],
            ),
            (
                "log: index 2^40",
                format!("{start}\n{far}\n{push_c}\n"),
                without_b,
                &[(LimitExceeded, Some(2))],
            ),
        ],
    );
}

#[test]
fn after_a_lost_entry_patches_still_find_their_request() {
    let answer = |index| {
        format!(
            r#"{{"kind":2,"k":["requests",{index},"response"],"v":[{{"value":"late"}}],"i":0}}"#
        )
    };
    let start = format!(r#"{{"kind":0,"v":{}}}"#, session(&request("a")));
    let log = format!("{start}\n{}\n{}\n{}\n", &push("b")[..50], push("c"), answer(2));
    let session = agentscroll::read_bytes(log).unwrap();
    assert_eq!(
        common::script(&session.chats[0]),
        ["user: a", "assistant: re a", "user: c", "assistant: late"]
    );
}

#[test]
fn a_lost_comma_in_a_list_is_reported_however_the_list_is_read() {
    let response = |padding: usize| {
        let parts =
            format!(r#"{{"value":"one ","pad":"{}"}}{{"value":"two"}}"#, "x".repeat(padding));
        session(&format!(r#"{{"requestId":"r","message":{{"text":"a"}},"response":[{parts}]}}"#))
    };
    let patched = format!(
        "{{\"kind\":0,\"v\":{}}}\n{}",
        response(0),
        r#"{"kind":2,"k":["requests",0,"response"],"v":[]}"#
    );
    for content in [response(0), response(3 << 20), patched] {
        let session = agentscroll::read_bytes(content).unwrap();
        assert_eq!(common::script(&session.chats[0]), ["user: a", "assistant: one two"]);
        assert_eq!(diagnostics(&session), [(BadRecord, None)]);
    }
}

#[test]
fn a_log_is_recognised_behind_a_long_damaged_start() {
    for start in ["x".repeat(300_000) + "\n", "\0".repeat(300_000)] {
        let session = agentscroll::read_bytes(start + &line("a")).unwrap();
        assert_eq!((prompts(&session), session.diagnostics.len()), (vec!["a".to_owned()], 1));
    }
}

#[test]
fn utf16_reads_like_utf8() {
    let text = format!("\u{feff}{}\r\n", line("é😀"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(prompts(&agentscroll::read_bytes(bytes).unwrap()), ["é😀"]);
    }
}

#[test]
fn endless_damage_gives_a_bounded_report() {
    let session = agentscroll::read_bytes(line("a") + &"\nnot json".repeat(5000)).unwrap();
    assert_eq!(session.diagnostics.len(), 100);
    assert_eq!(session.diagnostics.iter().map(|diagnostic| diagnostic.count).sum::<u64>(), 5000);
}
