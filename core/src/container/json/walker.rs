//! Moves through JSON of any size with one small buffer.

use super::framer::{self, BLOCK, Skip, Skipped};
use super::{BOM, Document, Fault, text};
use crate::container::Input;
use crate::container::limits::has_room;
use crate::model::{Error, Result, Span};

/// Why a walk stopped.
#[derive(Debug)]
pub(crate) enum Stop {
    Damage(Fault),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) type Step<T> = Result<T, Stop>;

/// Keys and the like are read whole up to this size.
const SMALL: u64 = 1 << 20;

/// A key that is shorter needs no allocation.
const KEY: usize = 32;

/// A list of fewer values is walked without asking for memory.
const MANY: usize = 1 << 18;

/// Checks only as much grammar as it needs to find its way. A span that it gives may still fail
/// to index.
pub(crate) struct Walker<'a> {
    pub input: &'a Input,
    buffer: Vec<u8>,
    /// The offset of the buffer's first byte.
    base: u64,
    at: usize,
    end: u64,
    /// A line break ends the value at hand.
    pub one_line: bool,
    /// A string or container that runs past this offset counts as cut.
    pub fence: u64,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(input: &'a Input, span: Span) -> Self {
        Self {
            input,
            buffer: Vec::new(),
            base: span.start,
            at: 0,
            end: span.end,
            one_line: false,
            fence: u64::MAX,
        }
    }

    pub(crate) fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    pub(crate) fn end(&self) -> u64 {
        self.end
    }

    pub(crate) fn seek(&mut self, offset: u64) {
        if (self.base..=self.base + self.buffer.len() as u64).contains(&offset) {
            self.at = (offset - self.base) as usize;
        } else {
            (self.base, self.at) = (offset, 0);
            self.buffer.clear();
        }
    }

    /// The bytes ahead: at least a block, unless the end is nearer.
    #[inline]
    fn ahead(&mut self) -> Result<&[u8]> {
        if self.buffer.len() - self.at < BLOCK && self.base + (self.buffer.len() as u64) < self.end
        {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..])
    }

    fn refill(&mut self) -> Result<()> {
        (self.base, self.at) = (self.offset(), 0);
        // After a seek, little may be wanted.
        let size = (4 * self.buffer.len()).max(4096).min(self.input.control.buffer).max(BLOCK);
        let wanted = (self.end - self.base).min(size as u64);
        self.buffer.resize(wanted as usize, 0);
        if self.input.read_at(self.base, &mut self.buffer)? < self.buffer.len() {
            return Err(Error::changed().at(self.input.path()));
        }
        Ok(())
    }

    /// Passes over bytes while `test` holds, and gives the first for which it does not.
    fn skip_while(&mut self, mut test: impl FnMut(u8) -> bool) -> Result<Option<u8>> {
        loop {
            let ahead = self.ahead()?;
            let count = ahead.iter().take_while(|byte| test(**byte)).count();
            let (stop, exhausted) = (ahead.get(count).copied(), ahead.is_empty());
            self.at += count;
            if stop.is_some() || exhausted {
                return Ok(stop);
            }
        }
    }

    /// Passes over what may stand between records, and shows each blank byte to `blank`.
    pub(crate) fn gap(&mut self, mut blank: impl FnMut(u8)) -> Result<Option<u8>> {
        loop {
            let next = self.skip_while(|byte| (byte <= b' ').then(|| blank(byte)).is_some())?;
            if !self.ahead()?.starts_with(BOM) {
                return Ok(next);
            }
            self.at += BOM.len();
        }
    }

    /// Whether the object ahead is written over several lines.
    pub(crate) fn is_indented(&mut self) -> Result<bool> {
        Ok(matches!(
            self.ahead()?,
            [b'{', b'\n', b' ' | b'\t', ..] | [b'{', b'\r', b'\n', b' ' | b'\t', ..]
        ))
    }

    /// The next byte that is not blank.
    #[inline]
    pub(crate) fn peek(&mut self) -> Step<u8> {
        match self.buffer.get(self.at) {
            Some(&byte) if byte > b' ' => Ok(byte),
            _ => self.peek_further(),
        }
    }

    fn peek_further(&mut self) -> Step<u8> {
        let one_line = self.one_line;
        match self.skip_while(|byte| byte <= b' ' && !(one_line && byte == b'\n'))? {
            None | Some(b'\n') => Err(Stop::Damage(Fault::Torn)),
            Some(byte) => Ok(byte),
        }
    }

    /// Takes the next byte if it is `byte`.
    pub(crate) fn take(&mut self, byte: u8) -> Step<bool> {
        let found = self.peek()? == byte;
        self.at += usize::from(found);
        Ok(found)
    }

    pub(crate) fn require(&mut self, byte: u8) -> Step<()> {
        if self.take(byte)? { Ok(()) } else { Err(Stop::Damage(Fault::Syntax)) }
    }

    /// Passes over one value.
    pub(crate) fn skip(&mut self) -> Step<Span> {
        let first = self.peek()?;
        let start = self.offset();
        if matches!(first, b'"' | b'{' | b'[') {
            self.skip_delimited(first)?;
        } else if !first.is_ascii_alphanumeric() && first != b'-' {
            return Err(Stop::Damage(Fault::Syntax));
        } else {
            // At the very end, a number may have lost digits.
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))?
                .ok_or(Stop::Damage(Fault::Torn))?;
        }
        Ok(Span { start, end: self.offset() })
    }

    fn skip_delimited(&mut self, first: u8) -> Step<()> {
        let mut skip = Skip::new(first, self.one_line);
        loop {
            let ahead = self.ahead()?;
            let count = if ahead.len() < BLOCK { ahead.len() } else { ahead.len() / BLOCK * BLOCK };
            match skip.feed(&ahead[..count]) {
                Some(Skipped::End(at)) => {
                    self.at += at;
                    return if self.offset() > self.fence {
                        Err(Stop::Damage(Fault::Torn))
                    } else {
                        Ok(())
                    };
                }
                Some(Skipped::Cut(at)) => {
                    self.at += at;
                    return Err(Stop::Damage(Fault::Torn));
                }
                None if count == 0 => return Err(Stop::Damage(Fault::Torn)),
                None if self.offset() > self.fence => return Err(Stop::Damage(Fault::Torn)),
                None => self.at += count,
            }
        }
    }

    /// Passes over a small value, and sets `out` to its bytes.
    fn capture(&mut self, out: &mut Vec<u8>) -> Step<Span> {
        let span = self.skip()?;
        out.clear();
        if span.len() > SMALL {
            return Err(Stop::Damage(Fault::Syntax));
        }
        match span.start.checked_sub(self.base) {
            Some(start) => out.extend_from_slice(&self.buffer[start as usize..self.at]),
            None => self.input.append(span, out)?,
        }
        Ok(span)
    }

    /// Reads and indexes a small value into `document`.
    pub(crate) fn small(&mut self, document: &mut Document) -> Step<()> {
        self.peek()?;
        let span = self.capture(document.restart(self.input, self.offset()))?;
        document.index_one(0..span.len() as usize).map(drop).map_err(Stop::Damage)
    }

    /// Calls `each` in front of every value of the object ahead. It must pass over the value.
    pub(crate) fn members(
        &mut self,
        mut each: impl FnMut(&mut Self, &str) -> Step<()>,
    ) -> Step<Span> {
        let (mut short, mut long) = ([0; KEY], Vec::new());
        self.sequence(b'{', |walker| {
            let key = match walker.short_key(&mut short)? {
                Some(key) => key.into(),
                None => {
                    walker.capture(&mut long)?;
                    let [b'"', raw @ .., b'"'] = &long[..] else {
                        return Err(Stop::Damage(Fault::Syntax));
                    };
                    text::decode(raw, &mut false)
                }
            };
            walker.require(b':')?;
            each(walker, &key)
        })
    }

    /// Passes over the key ahead if it is short and plain, as nearly all are, and copies it to `out`.
    #[inline]
    fn short_key<'k>(&mut self, out: &'k mut [u8; KEY]) -> Step<Option<&'k str>> {
        self.peek()?;
        let Some((b'"', rest)) = self.buffer[self.at..].split_first() else { return Ok(None) };
        let Some(rest) = rest.first_chunk() else { return Ok(None) };
        *out = *rest;
        let len = out.iter().position(|byte| matches!(byte, b'"' | b'\n'));
        let len =
            len.filter(|len| out[*len] == b'"' && self.offset() + (len + 2) as u64 <= self.fence);
        let key = len.and_then(|len| framer::plain(&out[..len]));
        self.at += key.map_or(0, |key| key.len() + 2);
        Ok(key)
    }

    /// Calls `each` in front of every element of the array ahead. It must pass over the element.
    pub(crate) fn elements(&mut self, each: impl FnMut(&mut Self) -> Step<()>) -> Step<Span> {
        self.sequence(b'[', each)
    }

    fn sequence(&mut self, open: u8, mut each: impl FnMut(&mut Self) -> Step<()>) -> Step<Span> {
        self.require(open)?;
        let start = self.offset() - 1;
        if self.take(open + 2)? {
            if self.has_nuls_since(start + 1) {
                self.seek(start + 1);
                return Err(Stop::Damage(Fault::Syntax));
            }
        } else {
            each(self)?;
            let mut count = 1_usize;
            while !self.take(open + 2)? {
                count += 1;
                if count.is_multiple_of(MANY) {
                    self.afford(count)?;
                }
                self.require(b',')?;
                each(self)?;
            }
        }
        Ok(Span { start, end: self.offset() })
    }

    /// For a container that looks empty: NUL bytes pass for blanks.
    pub(crate) fn has_nuls_since(&self, start: u64) -> bool {
        let inside = Span { start, end: self.offset() - 1 };
        inside.len() > 0 && self.input.backwards(inside).any(|byte| byte == 0)
    }

    /// Callers keep something for each value of a list, however small that is in the file.
    #[cold]
    pub(crate) fn afford(&self, values: usize) -> Result<()> {
        let fits = values < MANY || has_room(256 * values as u64);
        if fits { Ok(()) } else { Err(Fault::NoRoom.error("a list").at(self.input.path())) }
    }

    /// Moves to the next occurrence of a short `needle`, or to the end.
    pub(crate) fn find(&mut self, needle: &[u8]) -> Result<bool> {
        loop {
            let ahead = self.ahead()?;
            let (found, len) = (memchr::memmem::find(ahead, needle), ahead.len());
            let last = len < BLOCK;
            self.at += found.unwrap_or(if last { len } else { len + 1 - needle.len() });
            if found.is_some() || last {
                return Ok(found.is_some());
            }
        }
    }
}

impl Input {
    /// The bytes of `span`, last first. It ends early if reading fails.
    pub(crate) fn backwards(&self, mut span: Span) -> impl Iterator<Item = u8> {
        let chunks = std::iter::from_fn(move || {
            let start = span.end.saturating_sub(4096).max(span.start);
            let mut chunk = Vec::new();
            self.append(Span { start, end: span.end }, &mut chunk).ok()?;
            span.end = start;
            (!chunk.is_empty()).then_some(chunk)
        });
        chunks.flat_map(|chunk| chunk.into_iter().rev())
    }
}
