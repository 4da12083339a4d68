//! A transcript as plain text, in which nothing is escaped.

use super::transcript::{Said, Talk};
use crate::container::json::BOM;
use crate::container::{Input, TextLines, reference_to};
use crate::formats::support::Sink;
use crate::model::{Detail, RawJson, Result, Role, Span};

pub(super) fn starts(head: &[u8]) -> bool {
    head.starts_with(b"user:") || head.starts_with(b"assistant:")
}

pub(super) fn read(input: &Input, talk: &mut Talk, out: &mut Sink<'_>) -> Result<()> {
    out.source(input);
    let (mut reader, mut bytes) = (TextLines::new(input)?, Vec::new());
    let (mut role, mut block, mut span) = (None, String::new(), Span::default());
    let (mut is_after_gap, mut is_in_query) = (true, false);
    loop {
        if let Some(Err(fault)) = reader.next(&mut bytes)? {
            out.report([fault.diagnostic(false).at(input.path(), Some(span.end))]);
        }
        let len = reader.offset - span.end;
        let line = String::from_utf8_lossy(bytes.strip_prefix(BOM).unwrap_or(&bytes));
        let line = line.trim_end_matches(['\n', '\r']);
        let may_open = is_after_gap && !is_in_query;
        let ending = line.strip_prefix("Turn ended: ").filter(|_| may_open).and_then(ending);
        // What the next block is, if one starts here. That of a result has only a name.
        let next = match line {
            "user:" if may_open => Some(Some(Role::User)),
            "assistant:" if may_open => Some(Some(Role::Assistant)),
            _ if may_open && line.starts_with("[Tool result] ") => Some(None),
            _ => (len == 0 || ending.is_some()).then_some(None),
        };
        if let Some(next) = next {
            if let Some(role) = std::mem::replace(&mut role, next) {
                let reference = out.wants(Detail::Text).then(|| reference_to(input, span));
                let said = said(role, block.trim_end());
                talk.say(role, Said { reference: reference.transpose()?, ..said }, out)?;
            }
            block.clear();
            span.start = span.end;
            ending.into_iter().for_each(|(status, error)| talk.end(status, error));
        } else if role.is_some() {
            block.extend([line, "\n"]);
            is_in_query |= role == Some(Role::User) && line.starts_with("<user_query>");
            is_in_query &= !line.contains("</user_query>");
        }
        if len == 0 {
            return Ok(());
        }
        is_after_gap = line.is_empty() || role.is_none() || line.ends_with("</user_query>");
        span.end += len;
    }
}

/// `success.`, `aborted.`, or a status and its error.
fn ending(text: &str) -> Option<(&str, Option<String>)> {
    let (status, error) = match text.split_once(": ") {
        Some((status, error)) => (status, Some(error.to_owned())),
        None => (text.strip_suffix('.')?, None),
    };
    matches!(status, "success" | "aborted" | "error").then_some((status, error))
}

fn said(role: Role, block: &str) -> Said {
    if role == Role::User {
        return Said { text: block.to_owned(), ..Said::default() };
    }
    let mut said = Said::default();
    let mut calls: Vec<(&str, Vec<(&str, String)>)> = Vec::new();
    for line in block.lines() {
        let is_name =
            |key: &str| key.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
        let argument = line.strip_prefix("  ").and_then(|rest| rest.split_once(": "));
        let arguments = calls.last_mut().map(|(_, arguments)| arguments);
        if let Some(name) = line.strip_prefix("[Tool call] ") {
            calls.push((name, Vec::new()));
        } else if let Some(thinking) = line.strip_prefix("[Thinking]") {
            said.thinking.extend([thinking.trim_start(), "\n"]);
        } else if line.starts_with("[Tool result] ") {
            calls.push(("", Vec::new()));
        } else {
            match (arguments, argument.filter(|(key, _)| is_name(key))) {
                (Some(arguments), Some((key, value))) => arguments.push((key, value.to_owned())),
                (arguments, _) => match arguments.and_then(|arguments| arguments.last_mut()) {
                    Some((_, value)) => value.extend(["\n", line]),
                    None => said.text.extend([line, "\n"]),
                },
            }
        }
    }
    let calls = calls.into_iter().filter(|(name, _)| !name.is_empty()).map(|(name, arguments)| {
        let members = arguments.into_iter().map(|(key, value)| (key, RawJson::string(&value)));
        (name.to_owned(), RawJson::object(members))
    });
    let [text, thinking] = [said.text, said.thinking].map(|text| text.trim().to_owned());
    Said { text, thinking, calls: calls.collect(), reference: None }
}
