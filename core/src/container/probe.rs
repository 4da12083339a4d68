//! A look at the start of a source, from which formats recognise their own.

use super::json::{BOM, Document, Json, Outline, Shape, Walker};
use super::{Backoff, Control, Entry, Input, Lines};
use crate::model::{ErrorCode, Origin, Result, Span};
use std::io::Read;
use std::sync::Arc;

/// Holds the first records of any log; a longer one is seen as far as it fits.
const HEAD: u64 = 256 << 10;

impl Input {
    /// Whether the content is a document and not a log, by the first key in it that only one of them
    /// has. It is far cheaper than a [`Probe`] if the content begins with such a key.
    pub(crate) fn is_document(&self, log: &[&str], document: &[&str]) -> Result<Option<bool>> {
        let tells = |key: &str| {
            (document.contains(&key) || log.contains(&key)).then(|| document.contains(&key))
        };
        if let Some(answer) = self.first_key()?.as_deref().and_then(tells) {
            return Ok(Some(answer));
        }
        let first = |json: Json<'_>| json.children().find_map(|member| tells(&member.key()));
        Probe::search(self, |probe| probe.records().next().and_then(first))
    }

    /// The first key of the object that the content starts with.
    pub(crate) fn first_key(&self) -> Result<Option<String>> {
        let mut head = Vec::new();
        self.reader(0)?.take(256).read_to_end(&mut head).ok();
        let text = head.strip_prefix(BOM).unwrap_or(&head).trim_ascii_start();
        let key =
            text.strip_prefix(b"{").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""));
        let key = key.and_then(|rest| Some(&rest[..memchr::memchr(b'"', rest)?]));
        Ok(key.map(|key| String::from_utf8_lossy(key).into_owned()))
    }
}

pub(crate) struct Probe {
    head: Vec<u8>,
    records: Vec<Document>,
}

impl Input {
    /// Whether the stored bytes have one of these marks, of up to 32 bytes each. Faults are left for
    /// the real read to report.
    pub(crate) fn holds(&self, marks: &[&str]) -> bool {
        const STEP: usize = 64 << 10;
        let mut buffer = vec![0; STEP + 32];
        (0..self.size).step_by(STEP).any(|offset| {
            let len = self.read_at(offset, &mut buffer).unwrap_or(0);
            marks.iter().any(|mark| memchr::memmem::find(&buffer[..len], mark.as_bytes()).is_some())
        })
    }
}

impl Probe {
    pub(crate) fn new(input: &Input) -> Result<Self> {
        let mut backoff = Backoff::default();
        let mut head = Vec::new();
        while head.is_empty() {
            let outcome = input.reader(0)?.take(HEAD).read_to_end(&mut head);
            match outcome {
                Err(error) if head.is_empty() => return Err(input.error(&error)),
                _ if head.is_empty() && !input.wait_for_writer(&mut backoff) => break,
                _ => {}
            }
        }
        let control = Arc::new(Control::default());
        let text = head.strip_prefix(BOM).unwrap_or(&head).to_vec();
        let sample = Input::bytes(text, Origin::default(), &control)?;

        // The first value may be a whole document, or a line longer than the head.
        let mut records = Vec::new();
        let whole = Span { start: 0, end: sample.size };
        if let Some(first) = Outline::salvage(&sample, whole, &Shape::Any(3))? {
            records.extend(Document::assemble(&sample, &first).ok());
        }
        let mut lines = Lines::new(&sample)?;
        while records.len() < 64 && lines.advance()? {
            if let Entry::Record { json, salvaged: false, .. } = lines.current() {
                records.push(json.to_document());
            }
        }
        Ok(Self { head, records })
    }

    /// The first answer that `find` has for the start, or else for a wider look.
    pub(crate) fn search<T>(
        input: &Input,
        mut find: impl FnMut(&Self) -> Option<T>,
    ) -> Result<Option<T>> {
        let input = input.without_progress();
        let probe = match Self::new(&input) {
            // Compressed data that is cut, which the real read reports.
            Err(error) if error.code() == ErrorCode::Io && input.is_compressed() => {
                return Ok(None);
            }
            outcome => outcome?,
        };
        match find(&probe) {
            None => Ok(probe.wider(&input)?.and_then(|wider| find(&wider))),
            found => Ok(found),
        }
    }

    /// A look at what the start does not show: the end of a log, or all members of a document.
    pub(crate) fn wider(&self, input: &Input) -> Result<Option<Self>> {
        let is_log = memchr::memmem::find(self.start(), b"\n{").is_some();
        let may_be_json = matches!(self.start(), [b'{' | b'[' | b'"', ..]);
        let sample = || Input::bytes(self.head.clone(), Origin::default(), &input.control);
        let whole = if input.is_compressed() { sample()? } else { input.clone() };
        let mut records = Vec::new();
        if may_be_json && !is_log {
            records.extend(overview(&whole.without_progress())?);
        }
        let Some(end) = Self::of_end(input)? else {
            return Ok(Some(Self { head: Vec::new(), records }));
        };
        records.extend(end.records);
        Ok(Some(Self { head: end.head, records }))
    }

    fn of_end(input: &Input) -> Result<Option<Self>> {
        if input.size <= HEAD || input.is_compressed() {
            return Ok(None);
        }
        let mut tail = Vec::new();
        input
            .without_progress()
            .append(Span { start: input.size - HEAD, end: input.size }, &mut tail)?;
        let lines = tail
            .split_off(tail.iter().position(|byte| b"\n\0".contains(byte)).unwrap_or(tail.len()));
        Self::new(&Input::bytes(lines, Origin::default(), &input.control)?).map(Some)
    }

    /// The first value as far as the head holds it, then the first whole records.
    pub(crate) fn records(&self) -> impl Iterator<Item = Json<'_>> {
        self.records.iter().map(Document::root)
    }

    /// The first bytes, decompressed and without a byte order mark or blank lines.
    pub(crate) fn start(&self) -> &[u8] {
        self.head.strip_prefix(BOM).unwrap_or(&self.head).trim_ascii_start()
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.head.starts_with(b"SQLite format 3\0")
    }
}

/// The first value, mended if need be, and with only the start of what is long in it.
fn overview(input: &Input) -> Result<Option<Document>> {
    let whole = Span { start: 0, end: input.size };
    let mut walker = Walker::new(input, whole);
    walker.gap(drop)?;
    let first = walker.skip().ok().filter(|_| matches!(walker.gap(drop), Ok(None | Some(b'{'))));
    let load = |mut outline| -> Result<_> {
        abridge(&mut outline, input, HEAD * 4, 4)?;
        Ok(Document::assemble(input, &outline).ok())
    };
    match first.map(|span| load(Outline::Stored(span))).transpose()?.flatten() {
        None => load(Outline::mend(input, whole, &[])?.0),
        sound => Ok(sound),
    }
}

fn abridge(outline: &mut Outline, input: &Input, room: u64, depth: u8) -> Result<()> {
    if outline.size() <= room {
        return Ok(());
    }
    let children: Vec<_> = match outline.open(input)? {
        Outline::Object(members) if depth > 0 => {
            members.truncate(256);
            members.iter_mut().map(|(_, value)| value).collect()
        }
        Outline::Array(elements) if depth > 0 => {
            elements.truncate(4);
            elements.iter_mut().collect()
        }
        other => {
            *other = Outline::Null;
            return Ok(());
        }
    };
    let share = room / children.len().max(1) as u64;
    children.into_iter().try_for_each(|child| abridge(child, input, share, depth - 1))
}
