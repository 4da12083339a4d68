//! JSON Lines, and the damage that append-only logs suffer.

use super::bounded::Scout;
use super::json::{BOM, Document, Fault, Json};
use super::limits::TRUSTED;
use super::{Backoff, Input, Limit};
use crate::model::{Diagnostic, DiagnosticCode, ErrorCode, Result};
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::thread::JoinHandle;

/// How many cut records on one line the search for whole ones passes over.
const MAX_FRAGMENTS: usize = 8;

/// What comes next in a log.
pub(crate) enum Entry<'a> {
    Record {
        json: Json<'a>,
        line: u64,
        /// Found behind a fragment, so it may be only an inner object of that fragment.
        salvaged: bool,
    },
    Damage(&'a Diagnostic),
}

/// The start of a line, before which all is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Boundary {
    pub offset: u64,
    pub line: u64,
}

impl Default for Boundary {
    fn default() -> Self {
        Self { offset: 0, line: 1 }
    }
}

/// Lends the records of a log one at a time.
pub(crate) struct Lines {
    source: Source,
    batch: Batch,
    next: usize,
}

enum Source {
    Here(Splitter),
    /// Another thread reads and indexes ahead, and gets spent batches back.
    Ahead(Receiver<Result<Batch>>, Sender<Batch>, Option<JoinHandle<()>>),
}

#[derive(Default)]
struct Batch {
    document: Document,
    items: Vec<Item>,
    /// Absent if it ends inside a line.
    end: Option<Boundary>,
}

enum Item {
    Record { root: u32, line: u64, salvaged: bool },
    Damage(Box<Diagnostic>),
}

impl Lines {
    pub(crate) fn new(input: &Input) -> Result<Self> {
        Self::after(input, Boundary::default())
    }

    pub(crate) fn after(input: &Input, start: Boundary) -> Result<Self> {
        Self::start(input, start, usize::MAX)
    }

    /// A line that grows past `longest` bytes is not held, but reported as over the limit.
    pub(crate) fn start(input: &Input, start: Boundary, longest: usize) -> Result<Self> {
        let mut splitter = Splitter::new(input, start, longest)?;
        let (control, left) = (&input.control, input.size.saturating_sub(start.offset));
        let source = if control.threads > 1 && left > 8 * control.buffer as u64 {
            let (sender, receiver) = sync_channel(2);
            let (spend, spent) = channel::<Batch>();
            let thread = std::thread::spawn(move || {
                while !splitter.done {
                    let mut batch = spent.try_recv().unwrap_or_default();
                    let outcome = splitter.fill(&mut batch).map(|()| batch);
                    splitter.done |= outcome.is_err();
                    splitter.done |= sender.send(outcome).is_err();
                }
            });
            Source::Ahead(receiver, spend, Some(thread))
        } else {
            Source::Here(splitter)
        };
        Ok(Self { source, batch: Batch::default(), next: 0 })
    }

    /// Steps to the next entry. False at the end.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        while self.next == self.batch.items.len() {
            match &mut self.source {
                Source::Here(splitter) if splitter.done => return Ok(false),
                Source::Here(splitter) => {
                    self.next = 0;
                    splitter.fill(&mut self.batch)?;
                }
                Source::Ahead(receiver, spend, thread) => {
                    let Ok(batch) = receiver.recv() else {
                        // A panic must not pass for the end of the file.
                        if let Some(Err(panic)) = thread.take().map(JoinHandle::join) {
                            std::panic::resume_unwind(panic);
                        }
                        return Ok(false);
                    };
                    spend.send(std::mem::replace(&mut self.batch, batch?)).ok();
                    self.next = 0;
                }
            }
        }
        self.next += 1;
        Ok(true)
    }

    /// Once `advance` has met the end: where a later read can go on.
    pub(crate) fn boundary(&self) -> Option<Boundary> {
        self.batch.end
    }

    /// The entry that `advance` stepped to.
    pub(crate) fn current(&self) -> Entry<'_> {
        match self.batch.items[self.next - 1] {
            Item::Record { root, line, salvaged } => {
                Entry::Record { json: self.batch.document.node(root), line, salvaged }
            }
            Item::Damage(ref diagnostic) => Entry::Damage(diagnostic),
        }
    }
}

struct Splitter {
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
    done: bool,
}

impl Splitter {
    fn new(input: &Input, Boundary { offset, line }: Boundary, longest: usize) -> Result<Self> {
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

    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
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

        // A writer that died mid-record leaves a fragment, and the next one appends to it.
        let (first, mut misses) = (batch.items.len(), 0);
        while misses < MAX_FRAGMENTS {
            let text = &batch.document.bytes()[start + 1..range.end];
            let found =
                last_object_start(text.iter().rev().copied()).map(|back| range.end - back as usize);
            if let Some((found, Ok(root))) =
                found.map(|found| (found, batch.document.index_one(found..range.end)))
            {
                batch.items.push(Item::Record { root, line, salvaged: true });
                range.end = found;
                continue;
            }
            // That one may have died too, after a whole record.
            let text = &batch.document.bytes()[start + 1..range.end];
            let Some(seam) = memchr::memmem::rfind(text, b"}{") else { break };
            (range.end, misses) = (start + seam + 2, misses + 1);
        }
        batch.items[first..].reverse();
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

/// Given text from its end backwards, how far back the object that ends it begins.
pub(crate) fn last_object_start(backwards: impl Iterator<Item = u8>) -> Option<u64> {
    let mut bytes = (1..).zip(backwards).skip_while(|(_, byte)| *byte <= b' ').peekable();
    bytes.next().filter(|(_, byte)| *byte == b'}')?;
    let (mut depth, mut in_string) = (1_u64, false);
    while let Some((distance, byte)) = bytes.next() {
        match byte {
            b'"' => {
                let mut escaped = false;
                while bytes.next_if(|(_, byte)| *byte == b'\\').is_some() {
                    escaped = !escaped;
                }
                in_string ^= !escaped;
            }
            b'}' | b']' if !in_string => depth += 1,
            b'{' | b'[' if !in_string => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return (byte == b'{').then_some(distance);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_torn_tail_of_a_fresh_file_waits_for_its_end() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"{}\n{\"a\":").unwrap();
        let mut lines =
            Lines::new(&Input::open(file.path(), &Default::default()).unwrap()).unwrap();
        let mut next = || match lines.advance().unwrap().then(|| lines.current())? {
            Entry::Record { json, .. } => Some(format!("{json:?}")),
            Entry::Damage(diagnostic) => Some(diagnostic.to_string()),
        };
        assert_eq!(next().unwrap(), "{}");
        file.write_all(b"1}\n").unwrap();
        assert_eq!((next().unwrap(), next()), (r#"{"a":1}"#.to_owned(), None));
    }
}
