//! Redacts inside JSON text, which stays valid and otherwise as it was.

use super::pass::{Pass, Style};
use super::values::Holds;
use crate::model::RawJson;
use std::borrow::Cow;

impl Pass<'_> {
    pub(super) fn json<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let (mut out, mut done, mut at) = (String::new(), 0, 0);
        // What the member's name says of its value, and what the last value says of the next.
        let (mut member, mut named, mut flag) = (None, None, None);
        while let Some(skipped) = text[at..].find(|it| matches!(it, '"' | '-' | '0'..='9')) {
            let start = at + skipped;
            if text[at..start].contains([']', '}']) {
                (member, named, flag) = (None, None, None);
            }
            at = start + scalar_len(&text.as_bytes()[start..]);
            let value = decoded(&text[start..at]);
            let redacted = if text[at..].trim_start().starts_with(':') {
                // As in `{"name": "DB_PASSWORD", "value": "…"}`.
                member = Holds::of(&value).or(named.filter(|_| value == "value"));
                flag = None;
                self.redact(&value, Style::Id)
            } else {
                let holds = member.or(flag);
                named = Holds::of(&value).filter(|_| !value.contains(' '));
                // As in `["--password", "…"]`.
                flag = named.filter(|_| value.starts_with("--"));
                self.redact_with(&value, Style::Text, holds)
            };
            if let Cow::Owned(redacted) = redacted {
                out.extend([&text[done..start], RawJson::string(&redacted).as_str()]);
                done = at;
            }
        }
        if done > 0 { Cow::Owned(out + &text[done..]) } else { Cow::Borrowed(text) }
    }
}

/// The length of the string or number at the start.
fn scalar_len(bytes: &[u8]) -> usize {
    if bytes[0] != b'"' {
        return bytes.iter().take_while(|it| it.is_ascii_digit() || b"+-.eE".contains(it)).count();
    }
    let is_end =
        |at: &usize| bytes[..*at].iter().rev().take_while(|it| **it == b'\\').count() % 2 == 0;
    memchr::memchr_iter(b'"', bytes).skip(1).find(is_end).map_or(bytes.len(), |at| at + 1)
}

fn decoded(scalar: &str) -> Cow<'_, str> {
    let content = scalar.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(scalar);
    if !content.contains('\\') {
        return content.into();
    }
    serde_json::from_str(scalar).map_or(content.into(), Cow::Owned)
}
