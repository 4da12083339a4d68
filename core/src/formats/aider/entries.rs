//! Tells aider's lines from the model's. Nothing in the log is escaped, but aider ends its own
//! lines with two spaces and puts blank lines around a reply.

use super::fence::Fence;
use super::schema::{Entry, Kind};
use crate::container::json::BOM;
use crate::container::{Input, TextLines};
use crate::formats::support::Diagnostics;
use crate::model::{Diagnostic, DiagnosticCode, Origin, Result, Span, Timestamp};
use std::collections::VecDeque;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

pub(super) const HEADER: &str = "# aider chat started at ";

/// How many lines of a run are searched for the two spaces.
const LOOKAHEAD: usize = 2000;

pub(super) fn start_time(line: &str) -> Option<Timestamp> {
    let time = line.strip_prefix(HEADER)?.trim_end();
    (time.len() == 19).then(|| Timestamp::parse(format!("{time}Z").as_bytes()))?
}

#[derive(Clone)]
struct Line {
    text: String,
    number: u64,
    span: Span,
}

impl Line {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn has_spaces(&self) -> bool {
        self.text.ends_with("  ")
    }

    fn after(&self, mark: &str) -> Option<&str> {
        let rest = self.text.strip_prefix(mark)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
    }

    fn input(&self) -> Option<&str> {
        self.after("####")
    }

    fn notice(&self) -> Option<&str> {
        self.after(">")
    }

    fn has_mark(&self) -> bool {
        self.input().or(self.notice()).is_some()
    }
}

/// Gives the entries of a log, one at a time. An `Err` item is the last.
///
/// ```
/// use agentscroll::formats::aider::{Entries, Kind};
///
/// let mut entries = Entries::from_bytes("#### Which cone?  \n\nCone 6.\n")?;
/// let prompt = entries.next().unwrap()?;
/// assert_eq!((prompt.kind, prompt.text.as_str()), (Kind::Input, "Which cone?"));
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub struct Entries {
    input: Input,
    /// Opened when it is first needed.
    reader: Option<TextLines>,
    at: Place,
    has_failed: bool,
}

/// How far the reading has come.
#[derive(Clone, Default)]
pub(super) struct Place {
    ahead: VecDeque<Line>,
    lines: u64,
    offset: u64,
    /// Whether this run's lines still end in two spaces, which editors strip.
    has_spaces: Option<bool>,
    follows_header: bool,
    follows_blank: bool,
    /// The next entry is the first of a run.
    starts_run: bool,
    has_met_end: bool,
    diagnostics: Diagnostics,
}

impl Iterator for Entries {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = if self.has_failed { None } else { self.next_entry().transpose() };
        self.has_failed |= matches!(item, Some(Err(_)));
        item
    }
}

impl std::fmt::Debug for Entries {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Entries").finish_non_exhaustive()
    }
}

impl Entries {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(&Input::open(path.as_ref(), &Arc::default())?)
    }

    /// Reads the content of a file from memory.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::new(&Input::bytes(bytes.into(), Origin::default(), &Arc::default())?)
    }

    pub(super) fn new(input: &Input) -> Result<Self> {
        Ok(Self { input: input.clone(), reader: None, at: Place::default(), has_failed: false })
    }

    /// Absent once what was read depends on where the file ends.
    pub(super) fn place(&self) -> Option<Place> {
        (!self.has_met_end()).then(|| self.at.clone())
    }

    pub(super) fn has_met_end(&self) -> bool {
        self.at.has_met_end
    }

    pub(super) fn go_to(&mut self, place: Place) {
        self.reader.take_if(|_| place.offset != self.at.offset);
        self.at = place;
    }

    /// What was odd since the last call.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        take(&mut self.at.diagnostics).into_vec()
    }

    pub(super) fn next_entry(&mut self) -> Result<Option<Entry>> {
        self.skip_blanks()?;
        if self.at.has_spaces.is_none() {
            self.at.has_spaces = Some(self.finds_spaces()?);
        }
        let Some(line) = self.at.ahead.pop_front() else { return Ok(None) };
        let may_go_on = take(&mut self.at.follows_header) | !take(&mut self.at.follows_blank);
        let mut entry =
            Entry { kind: Kind::Reply, text: String::new(), line: line.number, span: line.span };
        if let Some(time) = start_time(&line.text) {
            (self.at.has_spaces, self.at.follows_header) = (None, true);
            (entry.kind, entry.text) = (Kind::Start { time }, line.text);
        } else if let Some(text) = line.input().filter(|_| self.is_ended(&line)) {
            entry.text.push_str(text.strip_suffix("  ").unwrap_or(text));
            self.rest_of_input(&mut entry)?;
        } else if let Some(text) =
            line.notice().filter(|it| may_go_on || self.is_ended(&line) || is_tokens(it))
        {
            entry.text.push_str(text);
            self.rest_of_notice(&mut entry, line.has_spaces())?;
        } else {
            entry.text = line.text;
            self.rest_of_reply(&mut entry)?;
        }
        Ok(Some(entry))
    }

    /// Steps into the next run, and gives the time in its header, if it has one.
    pub(super) fn next_run(&mut self) -> Result<Option<Option<Timestamp>>> {
        self.skip_blanks()?;
        self.at.starts_run = true;
        Ok(self.at.ahead.front().map(|line| start_time(&line.text)))
    }

    /// The next entry, unless it starts another run.
    pub(super) fn next_in_run(&mut self) -> Result<Option<Entry>> {
        self.skip_blanks()?;
        let is_start = self.at.ahead.front().is_some_and(|line| start_time(&line.text).is_some());
        if is_start & !take(&mut self.at.starts_run) { Ok(None) } else { self.next_entry() }
    }

    fn peek(&mut self, at: usize) -> Result<Option<&Line>> {
        while self.at.ahead.len() <= at {
            let (mut bytes, start) = (Vec::new(), self.at.offset);
            let reader = match &mut self.reader {
                Some(reader) => reader,
                none => none.insert(TextLines::after(&self.input, start)?),
            };
            let held = reader.next(&mut bytes)?;
            self.at.has_met_end |= !bytes.ends_with(b"\n");
            let Some(held) = held else { break };
            let span = Span { start, end: reader.offset };
            (self.at.lines, self.at.offset) = (self.at.lines + 1, span.end);
            let is_whole = bytes.pop_if(|byte| *byte == b'\n').is_some();
            bytes.pop_if(|byte| *byte == b'\r');
            if span.start == 0 && bytes.starts_with(BOM) {
                bytes.drain(..BOM.len());
            }
            let mut note = |diagnostic: Diagnostic| {
                let placed = diagnostic.at(self.input.path(), Some(span.start));
                self.at.diagnostics.push(placed.on_line(Some(self.at.lines)));
            };
            if let Err(fault) = held {
                note(fault.diagnostic(false));
            }
            if bytes.first() == Some(&0) {
                bytes.retain(|byte| *byte != 0);
                note(Diagnostic::nul_bytes());
            }
            let text = String::from_utf8(bytes).unwrap_or_else(|invalid| {
                note(Diagnostic::new(DiagnosticCode::RepairedText, "invalid UTF-8 became U+FFFD"));
                String::from_utf8_lossy(invalid.as_bytes()).into_owned()
            });
            if !is_whole && !text.is_empty() && !text.ends_with("  ") {
                note(Diagnostic::new(DiagnosticCode::TornTail, "the file ends inside a line"));
            }
            self.at.ahead.push_back(Line { text, number: self.at.lines, span });
        }
        Ok(self.at.ahead.get(at))
    }

    fn skip_blanks(&mut self) -> Result<()> {
        while self.peek(0)?.is_some_and(Line::is_blank) {
            self.at.ahead.pop_front();
            self.at.follows_blank = true;
        }
        Ok(())
    }

    fn finds_spaces(&mut self) -> Result<bool> {
        for at in 0..LOOKAHEAD {
            match self.peek(at)? {
                Some(line) if line.has_mark() && line.has_spaces() => return Ok(true),
                Some(line) if start_time(&line.text).is_none() => {}
                _ => break,
            }
        }
        Ok(false)
    }

    /// Whether a line ends as aider's own do.
    fn is_ended(&self, line: &Line) -> bool {
        line.has_spaces() || self.at.has_spaces == Some(false)
    }

    fn append(&mut self, entry: &mut Entry) -> Option<Line> {
        let line = self.at.ahead.pop_front()?;
        entry.span.end = line.span.end;
        entry.text.push('\n');
        Some(line)
    }

    fn rest_of_input(&mut self, entry: &mut Entry) -> Result<()> {
        while self.peek(0)?.is_some_and(|line| line.input().is_some())
            && let Some(line) = self.append(entry)
        {
            let text = line.input().unwrap_or_default();
            entry.text.push_str(text.strip_suffix("  ").unwrap_or(text));
        }
        let is_question = !entry.text.contains('\n') && entry.text.contains("? (Y)es/(N)o");
        entry.kind = if is_question { Kind::Notice } else { Kind::Input };
        Ok(())
    }

    /// Of a notice of several lines, only the first has the mark and only the last the spaces.
    fn rest_of_notice(&mut self, entry: &mut Entry, mut is_ended: bool) -> Result<()> {
        let has_spaces = self.at.has_spaces == Some(true);
        let goes_on = |line: &Line| match has_spaces {
            true => !(line.input().is_some() && line.has_spaces()),
            false => !line.is_blank() && !line.has_mark(),
        };
        while !is_ended
            && self.peek(0)?.is_some_and(|line| goes_on(line) && start_time(&line.text).is_none())
            && let Some(line) = self.append(entry)
        {
            entry.text.push_str(&line.text);
            is_ended = line.has_spaces();
        }
        entry.text.truncate(entry.text.trim_end().len());
        entry.kind = Kind::of_notice(&entry.text);
        Ok(())
    }

    fn rest_of_reply(&mut self, entry: &mut Entry) -> Result<()> {
        let (mut fence, mut blanks) = (Fence::default(), 0);
        fence.step(&entry.text);
        while !self.ends_reply(fence.is_open(), blanks)?
            && let Some(line) = self.append(entry)
        {
            fence.step(&line.text);
            blanks = if line.is_blank() { blanks + 1 } else { 0 };
            entry.text.push_str(&line.text);
        }
        entry.text.truncate(entry.text.trim_end().len());
        Ok(())
    }

    /// A reply may break off inside a fence, so an open fence only raises the bar.
    fn ends_reply(&mut self, in_fence: bool, blanks: u64) -> Result<bool> {
        let text_follows = self.peek(1)?.is_some_and(|next| !next.is_blank() && !next.has_mark());
        let Some(line) = self.at.ahead.front() else { return Ok(true) };
        let is_apart = blanks > 0 && !in_fence;
        Ok(match (line.input(), line.notice()) {
            (Some(_), _) => self.is_ended(line) && (blanks > 1 || is_apart) && !text_follows,
            (_, Some(text)) if is_tokens(text) => blanks > 0 || !in_fence,
            (_, Some(text)) => {
                self.is_ended(line)
                    && (is_apart || blanks > 0 && Kind::of_notice(text.trim_end()) != Kind::Notice)
            }
            _ => start_time(&line.text).is_some() && (blanks > 0 || !in_fence),
        })
    }
}

fn is_tokens(notice: &str) -> bool {
    notice.starts_with("Tokens: ") && notice.contains(" sent")
}
