//! A look at the start of a source, from which formats recognise their own.

use super::json::{BOM, Document, Json, Outline, Shape};
use super::{Backoff, Control, Entry, Input, Lines};
use crate::model::{Origin, Result, Span};
use std::io::Read;
use std::sync::Arc;

/// Holds the first records of any log; a longer one is seen as far as it fits.
const HEAD: u64 = 256 << 10;

impl Input {
    /// The first key of the object that the content starts with. Far cheaper than a [`Probe`].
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

    /// A look at the end instead, for a log whose start is damaged.
    pub(crate) fn of_end(input: &Input) -> Result<Option<Self>> {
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

    /// The first bytes, decompressed and without a byte order mark.
    pub(crate) fn start(&self) -> &[u8] {
        self.head.strip_prefix(BOM).unwrap_or(&self.head)
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.head.starts_with(b"SQLite format 3\0")
    }

    /// What the content seems to be, for when it is no history.
    pub(crate) fn describe(&self) -> &'static str {
        let text = self.start().trim_ascii_start();
        match text {
            [] => "empty",
            _ if self.is_sqlite() => "an SQLite database",
            [b'{' | b'[', ..] => "JSON of another kind",
            [b'<', ..] => "XML or HTML",
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => "an archive; unpack it first",
            _ if text.contains(&0) => "binary data",
            _ => "plain text",
        }
    }
}
