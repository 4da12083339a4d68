//! `ccreq:`, `ahp-chat:` and file URIs: what parses or is built prints as something equal.

#![no_main]

use agentscroll::formats::agents_window::ChatUri;
use agentscroll::formats::ccreq::{Format, OutputLine, Uri};
use libfuzzer_sys::{Corpus, fuzz_target};

fn check(bytes: &[u8]) {
    let text = &*String::from_utf8_lossy(bytes);
    let (first, second) = text.split_once('\n').unwrap_or((text, "a"));

    let built = [Format::Markdown, Format::Json, Format::RawRequest].map(|it| Uri::new(first, it));
    for uri in built.into_iter().flatten() {
        assert_eq!(uri.to_string().parse().ok(), Some(uri), "a request's URI changes");
    }
    for link in Uri::find_all(text) {
        let units = [link.range.start, link.range.end].map(|at| text[..at].encode_utf16().count());
        assert_eq!(link.utf16_range, units[0]..units[1], "a link's ranges differ");
        assert_eq!(text[link.range].parse().ok(), Some(link.uri), "a link is not its text");
    }
    drop(OutputLine::parse(first));

    let built = [
        text.parse(),
        ChatUri::default_chat(first, Some(second)),
        ChatUri::peer(first, second),
        ChatUri::subagent(first, second),
        ChatUri::opaque(first),
    ];
    for uri in built.into_iter().flatten() {
        assert_eq!(uri.to_string().parse().ok(), Some(uri), "a chat's URI changes");
    }

    let escaped: Vec<_> = first.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let path = agentscroll::fuzzing::path_of(&format!("file:///src/{}", escaped.concat()));
    assert_eq!(path, format!("/src/{first}"), "a path changes");
    let path = agentscroll::fuzzing::path_of(text);
    assert!(text.contains("://") || path == text, "a plain path changes");
}

fuzz_target!(|bytes: &[u8]| -> Corpus { agentscroll_fuzz::run(bytes, check) });
