//! Private keys in PEM's armour: whole, cut short at either end, or with something on each line,
//! such as its number.

use super::Finding;
use memchr::memmem::Finder;
use std::ops::Range;
use std::sync::LazyLock;

static LABEL: LazyLock<Finder> = LazyLock::new(|| Finder::new("PRIVATE KEY"));

/// The most bytes between two lines of a key, or between one and the armour.
const GAP: usize = 160;

/// The fewest characters of base64 that count as a line of a key.
const LINE: usize = 20;

pub(super) fn find(text: &str, out: &mut Vec<Finding>) {
    let bytes = text.as_bytes();
    let mut lines = LABEL.find_iter(bytes).filter_map(|at| armour(bytes, at)).peekable();
    let mut done = 0;
    while let Some((Range { mut start, mut end }, begins)) = lines.next() {
        let len = end - start;
        if begins {
            let next = lines.peek().map_or(bytes.len(), |(next, _)| next.start).max(end);
            end += body(bytes[end..next].iter());
            if let Some((last, _)) = lines.next_if(|(it, begins)| !begins && it.start <= end + GAP)
            {
                end = last.end;
            }
        } else {
            start -= body(bytes[done.min(start)..start].iter().rev());
        }
        done = end;
        if end - start > len {
            out.push((start..end, "private_key"));
        }
    }
}

/// The armour around the label at `at`, and whether it begins a key.
fn armour(bytes: &[u8], at: usize) -> Option<(Range<usize>, bool)> {
    let is_title = |byte: &&u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' ');
    let dashes =
        |bytes: &mut dyn Iterator<Item = &u8>| bytes.take(5).take_while(|it| **it == b'-').count();
    let start = at - bytes[..at].iter().rev().take(30).take_while(is_title).count();
    let end = at + bytes[at..].iter().take(30).take_while(is_title).count();
    let (before, after) =
        (dashes(&mut bytes[..start].iter().rev()), dashes(&mut bytes[end..].iter()));
    let title = bytes[start..end].trim_ascii();
    let begins = title.starts_with(b"BEGIN");
    (before >= 4 && (begins || title.starts_with(b"END")))
        .then_some((start - before..end + after, begins))
}

/// How far the lines of a key reach.
fn body<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    let (mut reach, mut run, mut has_capital) = (0, 0, false);
    for (at, byte) in bytes.enumerate() {
        if byte.is_ascii_alphanumeric() || b"+/=".contains(byte) {
            (run, has_capital) = (run + 1, has_capital || byte.is_ascii_uppercase());
            if run >= LINE && has_capital {
                reach = at + 1;
            }
        } else if at > reach + GAP {
            break;
        } else {
            (run, has_capital) = (0, false);
        }
    }
    reach
}
