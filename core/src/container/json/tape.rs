//! Checks the grammar and notes where each value lies. The framer says where strings end.

use crate::container::Limit;
use crate::model::{Diagnostic, DiagnosticCode, Error, ErrorCode};

/// One value. Its children follow it directly.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The text of its key, without quotes, if it is a member.
    pub key: u32,
    pub key_len: u32,
    pub start: u32,
    pub end: u32,
    /// The node after its last descendant.
    pub next: u32,
    /// Of an object: a bit for the `key_class` of each member. Most members that are asked for are absent.
    pub keys: u32,
}

/// One of 32 classes, for a key's length and last byte. An empty key counts its opening quote.
#[inline(always)]
pub(super) fn key_class(len: usize, last: u8) -> usize {
    (len * 3 + usize::from(last)) % 32
}

/// Why bytes are no JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// They end too soon.
    Torn,
    Syntax,
    TooDeep,
    TooLarge,
    /// Within the limit of size, but the system would not give the memory.
    NoRoom,
}

impl Fault {
    pub(crate) fn diagnostic(self, at_end_of_file: bool) -> Diagnostic {
        use DiagnosticCode::{BadRecord, LimitExceeded, TornTail};
        match self {
            Self::Torn if at_end_of_file => {
                Diagnostic::new(TornTail, "the file ends inside a record")
            }
            Self::Torn => Diagnostic::new(BadRecord, "a record is cut short"),
            Self::Syntax => Diagnostic::new(BadRecord, "a record is not valid JSON"),
            _ => Diagnostic::new(LimitExceeded, self.error("a record").message()),
        }
    }

    /// For `what` that is past a limit.
    pub(crate) fn error(self, what: &str) -> Error {
        match self {
            Self::TooDeep => Limit::Nesting.error(what),
            Self::NoRoom => {
                let message = format!("{what} is over the limit of this process's memory");
                Error::new(ErrorCode::LimitExceeded, message)
            }
            _ => Limit::RecordSize.error(what),
        }
    }
}

/// The first byte from `at` on that is not blank, and its index.
#[inline(always)]
pub(super) fn token(bytes: &[u8], mut at: usize) -> Result<(usize, u8), Fault> {
    loop {
        let byte = *bytes.get(at).ok_or(Fault::Torn)?;
        if byte > b' ' {
            return Ok((at, byte));
        }
        seldom();
        at += 1;
        while let Some(word) = bytes[at..].first_chunk() {
            let spaces = (u64::from_le_bytes(*word) ^ 0x2020_2020_2020_2020).trailing_zeros() / 8;
            at += spaces as usize;
            if spaces < 8 {
                break;
            }
        }
    }
}

/// Tells the compiler that the way here is seldom taken: most JSON is compact.
#[cold]
#[inline(always)]
fn seldom() {}

/// Appends the nodes of the value that begins at `at`, and gives its end. It takes the end of each
/// string from `ends`.
#[inline(never)]
pub(super) fn value(
    bytes: &[u8],
    at: usize,
    ends: &mut &[u32],
    nodes: &mut Vec<Node>,
    deepest: u64,
) -> Result<usize, Fault> {
    let mut left = ends.iter();
    // While a container is open, its `next`, `end` and `keys` hold the `parent`, `closer` and
    // `keys` of the one around it, so no stack is needed.
    let (mut parent, mut closer, mut keys, mut depth) = (0, 0, 0, 0);
    let (mut at, mut byte) = token(bytes, at)?;
    let end = 'value: loop {
        let (mut key, mut key_len) = (0, 0);
        if closer == b'}' {
            if byte != b'"' {
                return Err(Fault::Syntax);
            }
            let end = *left.next().ok_or(Fault::Torn)?;
            (key, key_len) = (at as u32 + 1, end - at as u32 - 1);
            keys |= 1 << key_class(key_len as usize, bytes[end as usize - 1]);
            let end = end as usize;
            // Most members are strings that another member follows, with no blank between.
            if bytes.get(end + 1..end + 3) == Some(b":\"")
                && let Some(&last) = left.as_slice().first()
                && bytes.get(last as usize + 1..last as usize + 3) == Some(b",\"")
            {
                let (start, next) = (end as u32 + 2, nodes.len() as u32 + 1);
                nodes.push(Node { key, key_len, start, end: last + 1, next, keys: 0 });
                left.next();
                at = last as usize + 2;
                continue;
            }
            let (colon, b':') = token(bytes, end + 1)? else { return Err(Fault::Syntax) };
            (at, byte) = token(bytes, colon + 1)?;
        }
        let (start, index) = (at as u32, nodes.len() as u32);
        if byte | 0x20 == b'{' {
            nodes.push(Node { key, key_len, start, end: closer.into(), next: parent, keys });
            (parent, closer, keys, depth) = (index, byte + 2, 0, depth + 1);
            if depth > deepest {
                return Err(Fault::TooDeep);
            }
            (at, byte) = token(bytes, at + 1)?;
            if byte != closer {
                continue;
            }
        } else {
            let end = match byte {
                b'"' => *left.next().ok_or(Fault::Torn)? as usize + 1,
                _ => at + scalar_len(&bytes[at..], closer != 0)?,
            };
            nodes.push(Node { key, key_len, start, end: end as u32, next: index + 1, keys: 0 });
            if closer == 0 {
                break end;
            }
            (at, byte) = token(bytes, end)?;
        }
        while byte != b',' {
            if byte != closer {
                return Err(Fault::Syntax);
            }
            let (next, own) = (nodes.len() as u32, keys);
            let node = &mut nodes[parent as usize];
            (parent, closer, keys, depth) = (node.next, node.end as u8, node.keys, depth - 1);
            (node.next, node.end, node.keys) = (next, at as u32 + 1, own);
            if closer == 0 {
                break 'value at + 1;
            }
            (at, byte) = token(bytes, at + 1)?;
        }
        (at, byte) = token(bytes, at + 1)?;
    };
    *ends = left.as_slice();
    Ok(end)
}

/// The length of the number or literal that `bytes` starts with. Numbers of any size pass.
#[inline(always)]
fn scalar_len(bytes: &[u8], is_inside: bool) -> Result<usize, Fault> {
    match bytes {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Ok(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Ok(5),
        _ => {
            let len = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
            match (bytes.first(), len, bytes.get(len)) {
                (Some(b'1'..=b'9'), _, Some(b',' | b'}')) | (_, 1, Some(b',' | b'}')) => Ok(len),
                _ => number_len(bytes, is_inside),
            }
        }
    }
}

/// Python writes these by default. Alone, they are more likely plain text.
pub(super) const NOT_FINITE: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];

#[inline(never)]
fn number_len(bytes: &[u8], is_inside: bool) -> Result<usize, Fault> {
    let fault = |at: usize| if at >= bytes.len() { Fault::Torn } else { Fault::Syntax };
    let digits = |from: usize| {
        let count = bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        if count == 0 { Err(fault(from)) } else { Ok(from + count) }
    };
    match bytes {
        [b'N' | b'I', ..] | [b'-', b'I', ..] if is_inside => {
            let word = NOT_FINITE.iter().find(|word| bytes.starts_with(word));
            let is_cut = NOT_FINITE.iter().any(|word| word.starts_with(bytes));
            let fault = if is_cut { Fault::Torn } else { Fault::Syntax };
            return word.map(|word| word.len()).ok_or(fault);
        }
        [b'-' | b'0'..=b'9', ..] => {}
        _ if [&b"true"[..], b"false", b"null"].iter().any(|word| word.starts_with(bytes)) => {
            return Err(Fault::Torn);
        }
        _ => return Err(Fault::Syntax),
    }
    let sign = usize::from(bytes[0] == b'-');
    let mut end = if bytes.get(sign) == Some(&b'0') { sign + 1 } else { digits(sign)? };
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Ok(end)
}
