//! Cuts the bytes of a log into lines, and indexes the records on each.

use super::salvage::salvage;
use super::{Batch, Boundary, Item};
use crate::container::bounded::Scout;
use crate::container::json::{BOM, Fault};
use crate::container::limits::TRUSTED;
use crate::container::{Backoff, Input, Limit};
use crate::model::{Diagnostic, DiagnosticCode, ErrorCode, Result};
use std::io::{ErrorKind, Read};
use std::ops::Range;

pub(super) struct Splitter {
    input: Input,
    reader: Box<dyn Read + Send>,
    /// The start of a record whose end has not been read yet.
    carry: Vec<u8>,
    offset: u64,
    line: u64,
    longest: usize,
    scout: Scout,
    /// Why the line at hand cannot be held.
    refusal: Option<Fault>,
    /// Inside a line that is over the limit.
    discarding: bool,
    backoff: Backoff,
    pub done: bool,
}

impl Splitter {
    pub(super) fn new(
        input: &Input,
        Boundary { offset, line }: Boundary,
        longest: usize,
    ) -> Result<Self> {
        Ok(Self {
            longest: longest.min(input.control.limits.get(Limit::RecordSize) as usize),
            scout: Scout::default(),
            refusal: None,
            reader: input.reader(offset)?,
            input: input.clone(),
            carry: Vec::new(),
            offset,
            line,
            discarding: false,
            backoff: Backoff::default(),
            done: false,
        })
    }

    pub(super) fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        batch.items.clear();
        let bytes = batch.document.restart(&self.input, self.offset);
        let mut failure = self.read(bytes)?;
        // A frame that is being written waits, as a line does.
        failure.take_if(|it| self.input.control.follows && it.code == DiagnosticCode::TornTail);
        let len = bytes.len();
        let mut start = 0;
        while let Some((end, breaks)) = record_end(&batch.document.bytes()[start..]) {
            if !std::mem::take(&mut self.discarding) {
                self.index(batch, start..start + end, false);
            }
            start += end + 1;
            self.line += breaks;
        }
        let mut is_between_lines = start == len;
        if self.done && !self.discarding {
            let before = batch.items.len();
            let torn = !self.index(batch, start..len, true) || self.offset + len as u64 == 0;
            if torn && self.input.control.follows {
                batch.items.truncate(before);
                is_between_lines = true;
            } else if torn && failure.is_none() && self.input.wait_for_writer(&mut self.backoff) {
                batch.items.truncate(before);
                self.done = false;
            } else if self.input.control.follows
                && let [Item::Record { .. }] = batch.items[before..]
                && batch.document.bytes().ends_with(b"}")
                && memchr::memchr(b'\n', &batch.document.bytes()[start..]).is_none()
            {
                // Some writers put the line break before the next record.
                (start, is_between_lines) = (len, true);
            }
        }
        let rest = &batch.document.bytes()[start..];
        let refusal = self.refusal.take().or_else(|| self.refusal_of(rest));
        if self.discarding || refusal.is_some() {
            if let (false, Some(fault)) = (std::mem::replace(&mut self.discarding, true), refusal) {
                self.report(batch, fault.diagnostic(false), start);
            }
            start = len;
        }
        is_between_lines &= failure.is_none() && !self.discarding;
        if let Some(failure) = failure {
            self.report(batch, failure, len);
        }
        self.carry.extend_from_slice(&batch.document.bytes()[start..]);
        self.offset += start as u64;
        batch.end = is_between_lines.then_some(Boundary { offset: self.offset, line: self.line });
        Ok(())
    }

    /// Why the start of a record cannot be carried on, if it cannot.
    fn refusal_of(&self, rest: &[u8]) -> Option<Fault> {
        if self.done || rest.len() <= self.longest.min(TRUSTED) {
            None
        } else if memchr::memchr(b'\n', rest).is_none() {
            (rest.len() > self.longest).then_some(Fault::TooLarge)
        } else {
            self.input.control.limits.admit(rest.len() as u64).err()
        }
    }

    /// Makes room for the whole of the long line that `bytes` begin, and gives its length.
    #[cold]
    fn make_room(&mut self, bytes: &mut Vec<u8>, spare: usize) -> Result<Result<usize, Fault>> {
        let (held, most) = (bytes.len() as u64, self.longest as u64);
        let length = held + self.scout.rest_of_line(&self.input, self.offset + held, most)?;
        let verdict = match length > most + 1 {
            true => Err(Fault::TooLarge),
            false => self.input.control.limits.admit(length - 1),
        };
        Ok(verdict.map(|()| {
            bytes.reserve_exact((length - held) as usize + spare);
            length as usize
        }))
    }

    /// Sets `bytes` to the carry and what follows it. Compressed data that breaks off is damage,
    /// not failure: what came before it stands.
    fn read(&mut self, bytes: &mut Vec<u8>) -> Result<Option<Diagnostic>> {
        // Growing by half keeps the search for the end of an indented record linear.
        let chunk = self.input.control.buffer.min(self.input.size.max(4096) as usize + 1);
        let mut filled = self.carry.len();
        if bytes.capacity() > 64 * chunk.max(filled) {
            *bytes = Vec::new();
        }
        bytes.resize(filled + chunk.max(filled / 2), 0);
        bytes[..filled].copy_from_slice(&self.carry);
        self.carry.clear();
        let (mut searched, mut room, mut failure) = (filled, TRUSTED, None);
        while !self.done {
            if filled == bytes.len() {
                // A long line grows in place.
                let is_over = self.discarding || filled > self.longest;
                if is_over || memchr::memrchr(b'\n', &bytes[searched..]).is_some() {
                    break;
                }
                if filled > room {
                    match self.make_room(bytes, chunk)? {
                        Ok(length) => room = length,
                        Err(fault) => {
                            self.refusal = Some(fault);
                            break;
                        }
                    }
                }
                searched = filled;
                bytes.resize(filled + chunk, 0);
            }
            match self.reader.read(&mut bytes[filled..]) {
                Ok(count) => (filled, self.done) = (filled + count, count == 0),
                Err(cause) => (failure, self.done) = (Some(self.damage(&cause)?), true),
            }
        }
        bytes.truncate(filled);
        Ok(failure)
    }

    fn damage(&self, cause: &std::io::Error) -> Result<Diagnostic> {
        let error = self.input.error(cause);
        match (error.code(), cause.kind()) {
            (ErrorCode::Io, ErrorKind::UnexpectedEof) => {
                Ok(Diagnostic::new(DiagnosticCode::TornTail, "the compressed data is cut"))
            }
            (ErrorCode::Io | ErrorCode::LimitExceeded, _) => Ok(Diagnostic::from(&error)),
            _ => Err(error),
        }
    }

    /// Indexes the records of one line. False if it ends inside one.
    fn index(&self, batch: &mut Batch, mut range: Range<usize>, last: bool) -> bool {
        let line = self.line;
        let text = &batch.document.bytes()[range.clone()];
        let nuls = text.first() == Some(&0) || text.trim_ascii_end().last() == Some(&0);
        if text.starts_with(BOM) {
            range.start += BOM.len();
        }
        if nuls {
            self.report(batch, Diagnostic::nul_bytes(), range.start);
        }
        let Batch { document, items, .. } = batch;
        let record = |root| items.push(Item::Record { root, line, salvaged: false });
        let Err((start, fault)) = document.index_all(range.clone(), record) else { return true };
        self.report(batch, fault.diagnostic(last), start);
        // Of a record that is still being written, an object at the end is an inner one.
        if !last || fault != Fault::Torn {
            salvage(batch, start..range.end, line);
        }
        fault != Fault::Torn
    }

    fn report(&self, batch: &mut Batch, diagnostic: Diagnostic, at: usize) {
        let placed = diagnostic.at(self.input.path(), Some(self.offset + at as u64));
        batch.items.push(Item::Damage(Box::new(placed.on_line(Some(self.line)))));
    }
}

/// The index of the line break that ends the first record, and the number of lines it has.
fn record_end(bytes: &[u8]) -> Option<(usize, u64)> {
    let mut breaks = memchr::memchr_iter(b'\n', bytes);
    let mut end = breaks.next()?;
    let mut count = 1;
    let first = &bytes[..end];
    if first.strip_prefix(BOM).unwrap_or(first).trim_ascii_end() == b"{" {
        // Indented by a tool such as jq: the record runs to the next brace in the first column.
        while let next = *bytes.get(end + 1)?
            && next != b'{'
        {
            (end, count) = (breaks.next()?, count + 1);
            if next == b'}' {
                break;
            }
        }
    }
    Some((end, count))
}
