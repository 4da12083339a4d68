//! Checks the grammar along the framer's tokens and notes where each value lies.

use super::framer::BLOCK;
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

/// Steps through the set bits of the framer's masks.
pub(super) struct Tokens<'a> {
    bytes: &'a [u8],
    masks: std::slice::Iter<'a, u64>,
    /// The index of the current mask's first byte.
    base: usize,
    bits: u64,
}

impl<'a> Tokens<'a> {
    /// `masks` cover `bytes[start..]`.
    pub(super) fn new(bytes: &'a [u8], start: usize, masks: &'a [u64]) -> Self {
        Self { bytes, masks: masks.iter(), base: start.wrapping_sub(BLOCK), bits: 0 }
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> Result<usize, Fault> {
        while self.bits == 0 {
            self.bits = *self.masks.next().ok_or(Fault::Torn)?;
            self.base = self.base.wrapping_add(BLOCK);
        }
        let at = self.base + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Ok(at)
    }

    /// Drops the tokens before `at`: every byte of a number or literal is one.
    #[inline(always)]
    fn seek(&mut self, at: usize) {
        while at - self.base >= BLOCK {
            self.bits = self.masks.next().copied().unwrap_or(0);
            self.base += BLOCK;
        }
        self.bits &= u64::MAX << (at - self.base);
    }

    /// Appends the nodes of the value whose first token is `at`.
    #[inline(always)]
    pub(super) fn value(
        &mut self,
        mut at: usize,
        nodes: &mut Vec<Node>,
        deepest: u64,
    ) -> Result<(), Fault> {
        let bytes = self.bytes;
        // While a container is open, its `next` names its parent and its `end` holds the parent's
        // closing bracket, so no stack is needed.
        let (mut parent, mut closer, mut depth) = (0, 0, 0);
        loop {
            let (mut key, mut key_len) = (0, 0);
            if closer == b'}' {
                if bytes[at] != b'"' {
                    return Err(Fault::Syntax);
                }
                (key, key_len) = (at as u32 + 1, (self.next()? - at - 1) as u32);
                if bytes[self.next()?] != b':' {
                    return Err(Fault::Syntax);
                }
                at = self.next()?;
            }
            let (start, index) = (at as u32, nodes.len() as u32);
            let first = bytes[at];
            if first | 0x20 == b'{' {
                nodes.push(Node { key, key_len, start, end: u32::from(closer), next: parent });
                (parent, closer, depth) = (index, first + 2, depth + 1);
                if depth > deepest {
                    return Err(Fault::TooDeep);
                }
                at = self.next()?;
                if bytes[at] != closer {
                    continue;
                }
            } else {
                let end = if first == b'"' {
                    self.next()? + 1
                } else {
                    let end = at + scalar_len(&bytes[at..])?;
                    self.seek(end);
                    end
                };
                nodes.push(Node { key, key_len, start, end: end as u32, next: index + 1 });
                if depth == 0 {
                    return Ok(());
                }
                at = self.next()?;
            }
            while bytes[at] == closer {
                let next = nodes.len() as u32;
                let node = &mut nodes[parent as usize];
                (parent, closer, depth) = (node.next, node.end as u8, depth - 1);
                (node.next, node.end) = (next, at as u32 + 1);
                if depth == 0 {
                    return Ok(());
                }
                at = self.next()?;
            }
            if bytes[at] != b',' {
                return Err(Fault::Syntax);
            }
            at = self.next()?;
        }
    }
}

/// The length of the number or literal that `bytes` starts with. Numbers of any size pass.
#[inline]
fn scalar_len(bytes: &[u8]) -> Result<usize, Fault> {
    let fault = |at: usize| if at >= bytes.len() { Fault::Torn } else { Fault::Syntax };
    let digits = |from: usize| {
        let count = bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        if count == 0 { Err(fault(from)) } else { Ok(from + count) }
    };
    match bytes {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => return Ok(4),
        [b'f', b'a', b'l', b's', b'e', ..] => return Ok(5),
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
