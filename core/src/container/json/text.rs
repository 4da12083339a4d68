//! Strings: escapes, and the repairs that JavaScript writers and torn files make necessary.

use super::tape::NOT_FINITE;
use super::{Json, framer};
use crate::model::RawJson;
use std::borrow::Cow;
use std::ops::Range;

/// Decodes what stands between a string's quotes. Sets `repaired` if U+FFFD had to stand in for
/// invalid UTF-8, a lone surrogate or a bad escape.
pub(super) fn decode<'a>(raw: &'a [u8], repaired: &mut bool) -> Cow<'a, str> {
    let Ok(text) = simdutf8::basic::from_utf8(raw) else {
        *repaired = true;
        return Cow::Owned(unescape(&String::from_utf8_lossy(raw), repaired));
    };
    if memchr::memchr(b'\\', raw).is_some() {
        Cow::Owned(unescape(text, repaired))
    } else {
        Cow::Borrowed(text)
    }
}

fn unescape(text: &str, repaired: &mut bool) -> String {
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    each_escape(text.as_bytes(), |place, decoded| {
        out.push_str(&text[done..place.start]);
        *repaired |= decoded.is_none();
        out.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        done = place.end;
    });
    out.push_str(&text[done..]);
    out
}

/// Calls `each` with the place of every escape, and its character unless it is bad.
#[inline(always)]
fn each_escape(raw: &[u8], mut each: impl FnMut(Range<usize>, Option<char>)) {
    let mut done = 0;
    framer::escapes(raw, |at| {
        // The first half of a surrogate pair takes the second along.
        if at >= done {
            let (decoded, len) = escape(&raw[at..]);
            done = at + len;
            each(at..done, decoded);
        }
    });
}

/// The character of the escape that `bytes` starts with, and the escape's length.
#[inline(always)]
fn escape(bytes: &[u8]) -> (Option<char>, usize) {
    let simple = match bytes.get(1) {
        Some(b'n') => '\n',
        Some(&byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        _ => {
            return match (unit(bytes), bytes.get(6..).and_then(unit)) {
                (Some(high @ 0xd800..0xdc00), Some(low @ 0xdc00..0xe000)) => {
                    (char::from_u32(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00)), 12)
                }
                (Some(unit), _) => (char::from_u32(unit), 6),
                (None, _) => (None, 1),
            };
        }
    };
    (Some(simple), 2)
}

fn unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)?))
}

/// The text, if a strict parser would take it as it is.
fn clean(raw: &[u8]) -> Option<&str> {
    // Not `any`: without an early exit the loop is vectorised.
    let mut is_odd = raw.iter().fold(false, |found, byte| found | (*byte < b' '));
    let text = framer::plain(raw).or_else(|| {
        each_escape(raw, |_, decoded| is_odd |= decoded.is_none());
        simdutf8::basic::from_utf8(raw).ok()
    });
    text.filter(|_| !is_odd)
}

fn push_string(raw: &[u8], out: &mut String, repaired: &mut bool) {
    match clean(raw) {
        Some(text) => out.extend(["\"", text, "\""]),
        None => out.push_str(RawJson::string(&decode(raw, repaired)).as_str()),
    }
}

/// Writes a value on one line, with its strings repaired, `NaN` and the like in quotes, and
/// everything else as it was.
pub(super) fn compact(
    json: Json<'_>,
    repaired: &mut bool,
    is_blanked: impl Fn(Json<'_>) -> bool,
) -> String {
    let mut out = String::with_capacity(json.raw().len());
    // The closing bracket of each open container, and the children it has left.
    let mut open = Vec::new();
    let mut value = json;
    loop {
        match value.raw() {
            _ if !open.is_empty() && is_blanked(value) => out.push_str("null"),
            [first @ (b'{' | b'['), ..] => {
                out.push(char::from(*first));
                open.push((char::from(first + 2), value.children(), true));
            }
            [b'"', text @ .., b'"'] => push_string(text, &mut out, repaired),
            word if NOT_FINITE.contains(&word) => push_string(word, &mut out, repaired),
            scalar => out.extend(scalar.iter().copied().map(char::from)),
        }
        value = loop {
            let Some((closer, children, first)) = open.last_mut() else { return out };
            let Some(child) = children.next() else {
                out.push(*closer);
                open.pop();
                continue;
            };
            if !std::mem::take(first) {
                out.push(',');
            }
            if *closer == '}' {
                push_string(child.raw_key(), &mut out, repaired);
                out.push(':');
            }
            break child;
        };
    }
}
