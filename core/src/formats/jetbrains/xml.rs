//! The tags of an XML file, one at a time. Damage costs the tag that it lies in.

use crate::container::Input;
use crate::container::json::BOM;
use crate::formats::support::Diagnostics;
use crate::model::{Diagnostic, DiagnosticCode, ErrorCode, Result, Span};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Error, Reader, escape};
use std::io::{self, BufReader, Read};

/// Stands for a byte that is not UTF-8, and keeps the offsets. XML does not allow it.
const SUBSTITUTE: u8 = 0x1a;

/// Each fault costs a fresh buffer.
const MAX_FAULTS: usize = 1000;

pub(super) fn starts(head: &[u8]) -> bool {
    head.strip_prefix(BOM).unwrap_or(head).trim_ascii_start().starts_with(b"<")
}

/// Whether a file is XML, by its name or its start.
pub(super) fn holds(input: &Input) -> Result<bool> {
    let mut head = [0; 1024];
    input.read_at(0, &mut head)?;
    Ok(starts(&head)
        || memchr::memmem::find(&head, b"<component ").is_some()
        || input.path().and_then(|it| it.extension()).is_some_and(|it| it == "xml"))
}

pub(super) enum Tag<'a> {
    Open(BytesStart<'a>),
    Empty(BytesStart<'a>),
    Close(&'a str),
}

/// Where a tag lies, and where to put what is wrong with it.
pub(super) struct At<'a> {
    input: &'a Input,
    pub span: Span,
    pub problems: Diagnostics,
}

impl At<'_> {
    pub(super) fn report(&mut self, code: DiagnosticCode, message: &str) {
        let diagnostic = Diagnostic::new(code, message);
        self.problems.push(diagnostic.at(self.input.path(), Some(self.span.start)));
    }

    /// The value of an attribute. Only XML's own entities are expanded.
    pub(super) fn value(&mut self, tag: &BytesStart<'_>, name: &str) -> Option<String> {
        let Ok(attribute) = tag.try_get_attribute(name) else {
            self.report(DiagnosticCode::BadField, "an attribute is not valid XML");
            return None;
        };
        let (raw, mut repaired) = (attribute?.value, false);
        let mut text = escape::unescape(&raw).map(String::from).unwrap_or_else(|_| {
            let piece = |piece: &str| {
                let (text, entity) = piece.split_at(piece.rfind('&').unwrap_or(piece.len()));
                let is_number = entity.starts_with("&#") && entity.ends_with(';');
                let decoded = escape::unescape(entity).ok();
                repaired |= is_number && decoded.is_none();
                let fallback = if is_number { "\u{fffd}" } else { entity };
                [text, decoded.as_deref().unwrap_or(fallback)].concat()
            };
            raw.split_inclusive(';').map(piece).collect()
        });
        if text.contains(char::from(SUBSTITUTE)) {
            (text, repaired) = (text.replace(char::from(SUBSTITUTE), "\u{fffd}"), true);
        }
        if repaired {
            self.report(DiagnosticCode::RepairedText, "what is no character became U+FFFD");
        }
        Some(text)
    }
}

/// Gives each tag to `visit`, and returns the end of the file with the problems that are left.
pub(super) fn tags<'a>(
    input: &'a Input,
    mut visit: impl FnMut(Tag<'_>, &mut At<'a>) -> Result<()>,
) -> Result<At<'a>> {
    let mut at = At { input, span: Span::default(), problems: Diagnostics::default() };
    let (mut buffer, mut head) = (Vec::new(), [0; 3]);
    input.read_at(0, &mut head)?;
    let mut base = if head == BOM { 3 } else { 0 };
    for _ in 0..MAX_FAULTS {
        let source = BufReader::with_capacity(32 << 10, Utf8 { input, offset: base, start: base });
        let mut reader = Reader::from_reader(source);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        loop {
            buffer.clear();
            let start = base + reader.buffer_position();
            reader.get_mut().get_mut().start = start;
            let event = reader.read_event_into(&mut buffer);
            at.span = Span { start, end: base + reader.buffer_position() };
            match event {
                // Writers escape `<` in values, so a quote is lost and this has swallowed more tags.
                Ok(Event::Start(tag) | Event::Empty(tag)) if is_overrun(&tag) => break,
                Ok(Event::Start(tag)) => visit(Tag::Open(tag), &mut at)?,
                Ok(Event::Empty(tag)) => visit(Tag::Empty(tag), &mut at)?,
                Ok(Event::End(tag)) => visit(Tag::Close(tag.name().0), &mut at)?,
                // What is left of a tag, or was written over one, unless that has been reported.
                Ok(Event::Text(text))
                    if (start > base || base <= 3)
                        && text.contains(['>', '\0', char::from(SUBSTITUTE)]) =>
                {
                    at.report(DiagnosticCode::BadRecord, "a tag is not valid XML");
                }
                Ok(Event::Eof) => return Ok(at),
                Ok(_) => {}
                Err(Error::Io(error)) => {
                    let error = input.error(&error);
                    if error.code() != ErrorCode::LimitExceeded {
                        return Err(error);
                    }
                    at.report(DiagnosticCode::LimitExceeded, error.message());
                    return Ok(at);
                }
                Err(_) => break,
            }
        }
        at.report(DiagnosticCode::BadRecord, "a tag is not valid XML");
        base = at.span.start + 1;
    }
    at.report(DiagnosticCode::LimitExceeded, "the file has too many faults to read on");
    Ok(at)
}

fn is_overrun(tag: &BytesStart<'_>) -> bool {
    tag.name().0.contains('<') || tag.attributes_raw().contains('<')
}

/// The file as valid UTF-8, which the parser insists on.
struct Utf8<'a> {
    input: &'a Input,
    offset: u64,
    /// Where the tag or text begins that the parser is holding.
    start: u64,
}

impl Read for Utf8<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let held = self.input.control.limits.admit(self.offset.saturating_sub(self.start));
        held.map_err(|fault| io::Error::other(fault.error("a tag")))?;
        let mut end = self.input.read_at(self.offset, buffer).map_err(io::Error::other)?;
        let mut next = 0;
        while let Err(fault) = std::str::from_utf8(&buffer[next..end]) {
            next += fault.valid_up_to();
            match fault.error_len() {
                // The next read starts with this character.
                None if next > 0 => end = next,
                _ => buffer[next] = SUBSTITUTE,
            }
        }
        self.offset += end as u64;
        Ok(end)
    }
}
