//! The `.copilotmd` documents. The editor escapes nothing, so a fence counts as closed only where
//! the next section follows it.

mod message;
mod metadata;
mod request;
mod tool_call;
pub(super) mod write;

pub(super) use message::streamed;

use super::{Entry, Note, Parsed};
use crate::model::{Diagnostic, DiagnosticCode};
use std::borrow::Cow;

const WARNING: &str = "> 🚨 Note:";
const TOOL_CALL: &str = "# Tool Call - ";
const CALL: &str = "🛠️ ";
const CLEARED: &str = "🧹 Context cleared: ";
const ANCHOR: &str = "<a id=\"response\"></a>\n";

/// The length of the editor's fences of tildes, whatever they hold.
const SHORT: usize = 3;

/// The notes that their first line gives away, and their names.
const NOTES: [(&str, &str); 2] =
    [("# Model List Request", "modelList"), ("# Content Exclusion Rules", "contentExclusion")];

/// Collects diagnostics about places in a text.
struct Findings<'a> {
    text: &'a str,
    found: Vec<Diagnostic>,
}

impl Findings<'_> {
    /// `place` is a slice of the text.
    fn note(&mut self, code: DiagnosticCode, message: &str, place: &str) {
        if let Some(alike) = self.found.iter_mut().find(|it| it.message == message) {
            alike.count += 1;
            return;
        }
        let at = place.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        let before = self.text.as_bytes().get(..at);
        let line = before.map(|before| memchr::memchr_iter(b'\n', before).count() as u64 + 1);
        self.found.push(Diagnostic::new(code, message).on_line(line));
    }

    fn ambiguous(&mut self, message: &str, place: &str) {
        self.note(DiagnosticCode::Ambiguous, message, place);
    }

    fn torn(&mut self) {
        let end = &self.text[self.text.len()..];
        self.note(DiagnosticCode::TornTail, "the document is cut short", end);
    }
}

/// Without a byte order mark, and with the line ends that the editor wrote. The first line tells
/// whether they were converted, since a body may have CRLF of its own.
fn normal(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_start_matches(['\r', '\n']);
    let is_converted = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    if is_converted { text.replace("\r\n", "\n").into() } else { text.into() }
}

fn note_name(text: &str) -> Option<&'static str> {
    let first = text.lines().next()?;
    NOTES.iter().find(|(heading, _)| *heading == first).map(|(_, name)| *name)
}

/// Whether this is the start of a document that cannot be anyone else's.
pub(super) fn starts(head: &[u8]) -> bool {
    if !head.starts_with(b"# ") && !head.starts_with(WARNING.as_bytes()) {
        return false;
    }
    let head = String::from_utf8_lossy(head);
    let head = normal(&head);
    (note_name(&head).is_some() && head.contains("\n## Metadata\n"))
        || tool_call::start(&head).is_some()
        || request::start(&head).is_some()
}

pub(super) fn parse(original: &str) -> Parsed {
    let text = normal(original);
    let mut findings = Findings { text: &text, found: Vec::new() };
    let entry = (tool_call::parse(&text, &mut findings).map(Entry::ToolCall))
        .or_else(|| request::parse(&text, &mut findings).map(Entry::Request))
        .unwrap_or_else(|| {
            let name = note_name(&text).unwrap_or_default().to_owned();
            Entry::Note(Note { name, content: original.to_owned(), ..Note::default() })
        });
    Parsed { entry, prompt: None, diagnostics: findings.found }
}

/// The fence that a text opens with, its tag, and what follows that line.
fn opening(text: &str) -> Option<(&str, &str, &str)> {
    let mark = text.chars().next().filter(|c| matches!(c, '~' | '`'))?;
    let (line, inside) = text.split_once('\n')?;
    let (fence, tag) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= SHORT).then_some((fence, tag, inside))
}

/// Each way to close a fence: what it would hold, and what follows from the end of its line on.
fn closings<'a>(inside: &'a str, fence: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    memchr::memchr_iter(b'\n', inside.as_bytes()).filter_map(move |at| {
        let after = inside[at + 1..].strip_prefix(fence)?;
        (after.is_empty() || after.starts_with('\n')).then(|| (&inside[..at], after))
    })
}

fn defined(value: &str) -> Option<&str> {
    (value != "undefined").then_some(value)
}
