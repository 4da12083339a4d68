//! What stands inside the fence of a message or a response.

use super::{CALL, CLEARED, Findings, defined, metadata};
use crate::container::json::Document;
use crate::formats::ccreq::{Call, Message, Part, Response, Thinking, json};
use crate::model::{RawJson, Role};

pub(super) const ROLES: [(Role, &str); 4] = [
    (Role::System, "System"),
    (Role::User, "User"),
    (Role::Assistant, "Assistant"),
    (Role::Tool, "Tool"),
];

pub(super) const UNPARSED: &str = "a call's arguments are not JSON, so their end is not marked";

pub(super) fn parse(role: Role, mut body: &str, findings: &mut Findings<'_>) -> Message {
    let mut message = Message::new(role, "");
    if let Some(rest) = body.strip_prefix(CALL).filter(|_| role == Role::Tool) {
        let id;
        (id, body) = rest.split_once('\n').unwrap_or((rest, ""));
        message.call_id = defined(id).map(Into::into);
    }
    let marker = peel(&mut body, "response_id: ").map(|it| metadata::marker(it, " with "));
    let is_cached = peel(&mut body, "copilot_cache_control: ").is_some();
    let mut later = String::new();
    if role == Role::Assistant {
        (body, message.calls, later) = calls(body, &mut |at| findings.ambiguous(UNPARSED, at));
    }
    // Each of these two parts has also left an empty line where it stood.
    let mut has_content = !body.is_empty();
    if is_cached {
        body = body.strip_suffix('\n').unwrap_or(body);
    }
    if let Some(marker) = marker {
        has_content &= !body.is_empty();
        body = body.strip_prefix('\n').unwrap_or(body);
        message.content.push(Part::Marker(marker));
    }
    while let Some((thinking, rest)) = thinking(body, findings).filter(|_| role == Role::Assistant)
    {
        message.content.push(Part::Thinking(thinking));
        body = rest.trim_start_matches('\n');
        has_content = !body.is_empty();
    }
    if has_content || !later.is_empty() {
        push_content(&(body.to_owned() + &later), &mut message.content);
    }
    message.content.extend(is_cached.then_some(Part::CacheBreakpoint));
    message
}

/// Takes off the last line if it is this mark, which older layouts write without brackets.
fn peel<'a>(body: &mut &'a str, mark: &str) -> Option<&'a str> {
    let (before, line) = body.rsplit_once('\n')?;
    let bare = line.strip_prefix('[').and_then(|line| line.strip_suffix(']'));
    let value = bare.unwrap_or(line).strip_prefix(mark)?;
    (bare.is_some() || value.contains("ephemeral") || value.contains(" with ")).then(|| {
        *body = before;
        value
    })
}

/// The reasoning that a body starts with, and the rest.
fn thinking<'a>(body: &'a str, findings: &mut Findings<'_>) -> Option<(Thinking, &'a str)> {
    let body = body.trim_start_matches('\n');
    if let Some(found) = encrypted(body) {
        return Some(found);
    }
    let text = body.strip_prefix("reasoning: ")?;
    let marked =
        text.match_indices('\n').find_map(|(at, _)| Some((at, encrypted(&text[at + 1..])?)));
    if let Some((end, (thinking, rest))) = marked {
        return Some((Thinking { text: text[..end].to_owned(), ..thinking }, rest));
    }
    // What a model says between calls is one line as a rule.
    let (text, rest) = text.rsplit_once('\n').unwrap_or((text, ""));
    if !rest.is_empty() {
        findings.ambiguous("the end of the reasoning is not marked", body);
    }
    Some((Thinking { text: text.to_owned(), ..Thinking::default() }, rest))
}

fn encrypted(text: &str) -> Option<(Thinking, &str)> {
    let text =
        text.strip_prefix("[reasoning.").unwrap_or(text).strip_prefix("encrypted_content=")?;
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (length, after) = line.split_once(" chars")?;
    let id = after.strip_prefix(", id=").and_then(|id| id.strip_suffix(']')).map(Into::into);
    Some((Thinking { id, encrypted_len: Some(length.parse().ok()?), ..Thinking::default() }, rest))
}

/// Adds prose, and the images that stand in it as lines of JSON.
fn push_content(body: &str, parts: &mut Vec<Part>) {
    let image = |line: &str| {
        let may_be = line.starts_with("{\"")
            && (line.contains("\"imageUrl\"") || line.contains("\"image_url\""));
        let document = may_be.then(|| Document::parse(line.into()).ok())??;
        json::read::image(document.root().into())
    };
    for line in body.split('\n') {
        match (image(line), parts.last_mut()) {
            (Some(image), _) => parts.push(Part::Image(image)),
            (None, Some(Part::Text(text))) => text.extend(["\n", line]),
            (None, _) => parts.push(Part::Text(line.to_owned())),
        }
    }
}

/// A response that came in pieces. `doubt` is told where arguments have no clear end.
pub(crate) fn streamed(mut body: &str, doubt: &mut dyn FnMut(&str)) -> Response {
    let (before, last) = body.rsplit_once('\n').unwrap_or(("", body));
    let cleared = last.strip_prefix(CLEARED).inspect(|_| body = before);
    let (text, calls, later) = calls(body, doubt);
    let (choices, context_cleared) = (vec![text.to_owned() + &later], cleared.map(Into::into));
    Response { choices, calls, context_cleared, ..Response::default() }
}

/// The prose before the first call, the calls, and the prose between and after them.
fn calls<'a>(body: &'a str, doubt: &mut dyn FnMut(&str)) -> (&'a str, Vec<Call>, String) {
    let (mut first, mut calls, mut later, mut rest) = (None, Vec::new(), String::new(), body);
    while let Some((before, name, id, from_arguments)) = next_call(rest) {
        if first.replace(first.unwrap_or(before)).is_some() {
            later.push_str(before);
        }
        let arguments;
        (arguments, rest) = json_value(from_arguments)
            .map(|(json, rest)| (Some(json), rest))
            .unwrap_or_else(|| {
                let text = next_call(from_arguments).map_or(from_arguments, |(text, ..)| text);
                if text.contains('\n') {
                    doubt(text);
                }
                (unparsed(text), &from_arguments[text.len()..])
            });
        calls.push(Call { id: id.to_owned(), name: name.to_owned(), arguments });
    }
    match first {
        Some(first) => (first, calls, later + rest),
        None => (body, calls, later),
    }
}

/// The text before the next line that is a call, its name and id, and the text from its arguments on.
fn next_call(text: &str) -> Option<(&str, &str, &str, &str)> {
    text.match_indices(CALL).find_map(|(at, _)| {
        let before = if at == 0 { "" } else { text[..at].strip_suffix('\n')? };
        let (name, rest) = text[at + CALL.len()..].split_once([' ', '\n'])?;
        let (id, rest) = rest.strip_prefix('(')?.split_once([' ', '\n'])?;
        Some((before, name, id.strip_suffix(')')?, rest))
    })
}

/// Arguments that are no object or array.
pub(super) fn unparsed(text: &str) -> Option<RawJson> {
    let text = defined(text)?;
    Some(
        Document::parse(text.into())
            .map_or_else(|_| RawJson::string(text), |it| it.root().to_raw_json()),
    )
}

/// The object or array that a text starts with, and the rest. In its strings the editor has
/// written line breaks and tabs for their escapes, at times right after a backslash.
pub(super) fn json_value(text: &str) -> Option<(RawJson, &str)> {
    text.strip_prefix(['{', '['])?;
    let (mut json, mut depth, mut in_string, mut escaped) = (Vec::new(), 0_usize, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' if in_string => json.extend(b"\\n"),
            b'\t' if in_string => json.extend(b"\\t"),
            _ => json.push(byte),
        }
        match byte {
            _ if in_string => in_string = escaped || byte != b'"',
            b'"' => in_string = true,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth > 1 => depth -= 1,
            b'}' | b']' => {
                return Some((Document::parse(json).ok()?.root().to_raw_json(), &text[at + 1..]));
            }
            0x80.. => return None,
            _ => {}
        }
        escaped = in_string && !escaped && byte == b'\\';
    }
    None
}
