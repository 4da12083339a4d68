//! Secrets after a `=` or `:`: in `.env` files, YAML, JSON, code, headers and URLs.

use super::Finding;
use super::values::{Holds, is_password, is_random, is_word, scheme};
use std::ops::Range;

/// A bare value is judged by this many bytes, so that no text is looked at without end.
const JUDGED: usize = 256;

pub(super) fn find(text: &str, out: &mut Vec<Finding>) {
    let (bytes, mut done) = (text.as_bytes(), 0);
    for at in memchr::memchr2_iter(b'=', b':', bytes) {
        if at < done {
            continue;
        }
        let found =
            if bytes[at..].starts_with(b"://") { login(text, at + 3) } else { assigned(text, at) };
        if let Some((range, kind)) = found {
            done = range.end;
            out.push((range, kind));
        }
    }
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// The text from `start` on, as far as it is judged.
fn window(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + JUDGED)]
}

/// The password in the URL whose `//` ends at `start`, or a token in the place of its user.
fn login(text: &str, start: usize) -> Option<Finding<'static>> {
    let ends = |it: char| it.is_whitespace() || "\"'`<>\\".contains(it);
    let head = window(text, start);
    let user = &head[..head.find(|it| ends(it) || ":/@[?#".contains(it))?];
    let after = start + user.len() + 1;
    let range = match head.as_bytes()[user.len()] {
        b'@' if user.len() >= 20 && is_random(user) => start..after - 1,
        b':' => {
            let rest = window(text, after).split(ends).next()?;
            let authority = rest.split(['/', '?', ',']).next()?;
            // People leave a `/` in a password as it is, but after a port it starts the path.
            let is_port = authority.bytes().all(|it| it.is_ascii_digit());
            let len = authority.rfind('@').or_else(|| rest.find('@').filter(|_| !is_port))?;
            let is_token = user.len() >= 20 && is_random(user) && !user.contains('%');
            if !is_token && !is_password(&rest[..len]) {
                return None;
            }
            (if is_token { start } else { after })..after + len
        }
        _ => return None,
    };
    Some((range, "url_password"))
}

/// The name before the sign at `at`, as in `name =`, `"name":` and `env["name"] =`.
fn name(text: &str, at: usize) -> &str {
    let mut head = &text.as_bytes()[at.saturating_sub(80)..at];
    let from = at - head.len();
    while let [rest @ .., b' ' | b'\t'] = head {
        head = rest;
    }
    if let [rest @ .., b'"' | b'\'', b']']
    | [rest @ .., b'*', b'*']
    | [rest @ .., b'"' | b'\'' | b'`'] = head
    {
        head = rest;
    }
    let len = head.iter().rev().take_while(|it| is_word(**it) || **it == b'.').count();
    // The `n` of a `\n` before it is no part of it.
    let is_glued = matches!(
        head[(head.len() - len).saturating_sub(1)..],
        [b'\\', b'n' | b'r' | b't', b'A'..=b'Z', ..]
    );
    let len = len - usize::from(is_glued);
    text.get(from + head.len() - len..from + head.len()).unwrap_or_default()
}

fn assigned(text: &str, at: usize) -> Option<Finding<'static>> {
    let name = name(text, at);
    let holds = Holds::of(name)?;
    let rest = window(text, at);
    let signs = [":=", "=>", ": str =", ": string =", ": &str =", ":**", "==", "::"];
    let sign = signs.into_iter().find(|it| rest.starts_with(it)).unwrap_or(&rest[..1]);
    let value = rest[sign.len()..].trim_start_matches([' ', '\t']);
    let mut start = at + rest.len() - value.len();
    let range = match value.as_bytes() {
        _ if matches!(sign, "==" | "::") => return None,
        [quote, ..] | [b'b' | b'r', quote, ..] if is_quote(*quote) => {
            start += 1 + usize::from(!is_quote(value.as_bytes()[0]));
            // In `input("Password: ")` the quote closes a string, and code follows.
            if text[start..].starts_with([')', ',', ';', ' ']) {
                return None;
            }
            start..start + quoted(&text.as_bytes()[start..], *quote)
        }
        _ => {
            return bare(
                text,
                name,
                holds,
                start,
                start == at + 1 && sign == "=" && !text[..at].ends_with(' '),
            );
        }
    };
    let skipped = holds.secret_in(&text[range.clone()])?;
    Some((range.start + skipped..range.end, holds.kind()))
}

/// The length of a string's content, or of the rest of its line.
fn quoted(bytes: &[u8], quote: u8) -> usize {
    let mut is_escaped = false;
    let ends = |byte: &u8| {
        let ends = matches!(byte, b'\n' | b'\r') || (*byte == quote && !is_escaped);
        is_escaped = *byte == b'\\' && !is_escaped;
        ends
    };
    bytes.iter().position(ends).unwrap_or(bytes.len())
}

/// A value without quotes, which may as well be code or prose. `is_tight` means `name=value`.
fn bare(
    text: &str,
    name: &str,
    holds: Holds,
    start: usize,
    is_tight: bool,
) -> Option<Finding<'static>> {
    let is_variable = is_tight && !name.bytes().any(|it| it.is_ascii_lowercase());
    let stops: &[u8] = match holds {
        Holds::Cookie => b"",
        _ if is_variable => b" \t",
        _ if is_tight => b" \t&;,)<",
        _ => b" \t",
    };
    let skipped = if holds == Holds::Authorization { scheme(&text[start..]) } else { 0 };
    let extent = |text: &str| -> Range<usize> {
        let bytes = &text.as_bytes()[start + skipped..];
        let ends = |at: &usize| match bytes[*at..] {
            [b'\n' | b'\r' | 0x1b, ..] | [b'\\', b'n' | b'r' | b't' | b'"' | b'\\', ..] => true,
            [byte, ..] => is_quote(byte) || stops.contains(&byte),
            [] => true,
        };
        let end = start + skipped + (0..bytes.len()).find(ends).unwrap_or(bytes.len());
        start..start + text[start..end].trim_end_matches([',', ';', ')', '}', '.', ' ']).len()
    };
    let judged = &text[..start + window(text, start).len()];
    let range = extent(judged);
    let (value, after) = (&text[range.clone()], &judged[range.end..]);
    let offset = holds.secret_in(value)?;
    let is_literal = match holds {
        Holds::Cookie => true,
        _ if offset > 0 => true,
        // As in `sk-ant-...`.
        _ if after.starts_with("...") && value.ends_with(['-', '_']) => false,
        _ if is_variable => !value.ends_with(['(', '[']),
        _ if is_call(value) => false,
        _ if value.bytes().any(|it| it.is_ascii_digit()) => !is_member(value),
        // A word is a password only where no code or sentence goes on after it.
        Holds::Password if !value.contains(['.', '_']) && Holds::of(value).is_none() => {
            matches!(after.as_bytes(), [] | [b'\n' | b'\r', ..])
                || (is_tight && !after.starts_with([',', ')']))
        }
        _ => is_random(value) && !is_member(value),
    };
    is_literal.then(|| (start + offset..extent(text).end, holds.kind()))
}

/// As in `getenv(`, `form[`, `Option<` and `&self`.
fn is_call(value: &str) -> bool {
    let rest =
        value.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "_.:?".contains(it));
    let head = &value[..value.len() - rest.len()];
    let is_name = !head.ends_with(|it: char| it.is_ascii_digit()) || head.contains(['.', ':']);
    (is_name && rest.starts_with(['(', '[', '<']))
        || rest.starts_with("!(")
        || value.starts_with('&')
        || head.contains("::")
}

/// As in `config.oauth2.token`.
fn is_member(value: &str) -> bool {
    let is_name =
        |it: &str| it.bytes().all(is_word) && it.bytes().filter(u8::is_ascii_digit).count() <= 2;
    value.contains('.') && value.split('.').all(is_name) && Holds::of(value).is_some()
}
