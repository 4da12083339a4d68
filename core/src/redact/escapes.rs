//! Looks behind JSON escapes, percent-encoding and a terminal's colours.

use super::Finding;
use memchr::{memchr, memchr3, memrchr};
use std::ops::Range;

/// Gives `search` each line that has escapes, without them, and moves its findings to `text`.
pub(super) fn find<'a>(
    text: &str,
    out: &mut Vec<Finding<'a>>,
    search: impl Fn(&str, &mut Vec<Finding<'a>>),
) {
    let (bytes, mut plain, mut end) = (text.as_bytes(), String::new(), 0);
    while let Some((first, _)) = escapes(text, end).next() {
        let start = memrchr(b'\n', &bytes[..first.start]).map_or(0, |at| at + 1);
        end = memchr(b'\n', &bytes[first.end..]).map_or(text.len(), |at| first.end + at);
        let (line, mut done) = (&text[..end], start);
        plain.clear();
        for (range, meaning) in escapes(line, first.start) {
            plain.push_str(&line[done..range.start]);
            plain.extend(meaning);
            done = range.end;
        }
        plain.push_str(&line[done..]);
        let known = out.len();
        search(&plain, out);
        if out.len() > known {
            move_back(line, start, &mut out[known..]);
        }
    }
}

/// Turns places in the plain form of `text[start..]` into places in `text`.
fn move_back(text: &str, start: usize, findings: &mut [Finding]) {
    let mut places: Vec<_> = findings
        .iter_mut()
        .flat_map(|(it, _)| [(&mut it.start, true), (&mut it.end, false)])
        .collect();
    places.sort_by_key(|(place, is_start)| (**place, *is_start));
    let (mut escapes, mut shift) = (escapes(text, start).peekable(), start);
    for (place, is_start) in places {
        // A colour at either edge of a secret stays outside it.
        while let Some((range, meaning)) = escapes.next_if(|(range, meaning)| {
            range.start < *place + shift + usize::from(is_start && meaning.is_none())
        }) {
            shift += range.len() - meaning.map_or(0, char::len_utf8);
        }
        *place += shift;
    }
}

/// Each escape from `at` on, and the character that it stands for.
fn escapes(text: &str, mut at: usize) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr3(b'\\', b'%', 0x1b, &text.as_bytes()[at..])?;
            let escape = escape(&text.as_bytes()[start..]);
            at = start + escape.map_or(1, |(len, _)| len);
            if let Some((_, meaning)) = escape {
                return Some((start..at, meaning));
            }
        }
    })
}

fn escape(bytes: &[u8]) -> Option<(usize, Option<char>)> {
    let hex = |digits: &[u8]| {
        let add = |sum, digit: &u8| Some(sum * 16 + char::from(*digit).to_digit(16)?);
        char::from_u32(digits.iter().try_fold(0, add)?)
    };
    let (len, meaning) = match bytes {
        [b'\\', b'n', ..] => (2, '\n'),
        [b'\\', b'r', ..] => (2, '\r'),
        [b'\\', b't', ..] => (2, '\t'),
        [b'\\', same @ (b'"' | b'\'' | b'\\' | b'/'), ..] => (2, char::from(*same)),
        [b'\\', b'u', rest @ ..] => (6, hex(rest.get(..4)?)?),
        [b'%', rest @ ..] => (3, hex(rest.get(..2)?).filter(char::is_ascii)?),
        [0x1b, b'[', rest @ ..] => {
            let len = rest.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
            return matches!(rest[len], b'm' | b'K').then_some((len + 3, None));
        }
        _ => return None,
    };
    Some((len, Some(meaning)))
}
