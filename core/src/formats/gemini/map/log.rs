//! Feeds a log to the replay. A snapshot repeats the whole history on one line, so a long line is
//! taken message by message.

use crate::container::json::Walker;
use crate::container::{Input, Lines, last_object_start};
use crate::formats::Records;
use crate::formats::gemini::replay::Replay;
use crate::formats::gemini::{Message, Record};
use crate::formats::support::{Listed, Loader, Resumable, Sink};
use crate::model::{Result, Span};

const LONG: usize = 4 << 20;
const SNAPSHOT: &str = "$set.messages";
const HEADER: &str = "messages";

/// What the first pass leaves.
#[derive(Clone, Default)]
pub(super) struct Replayed {
    pub replay: Replay,
    pub project_hash: Option<String>,
}

impl Resumable for Replayed {}

pub(super) fn replay(input: &Input, is_aside: bool, out: &mut Sink<'_>) -> Result<Replayed> {
    out.source(input);
    let mut found = Replayed::default();
    out.pass(input, is_aside, &mut found, |Replayed { replay, project_hash }, out, (_, start)| {
        let mut log = Log { input, replay, project_hash, is_aside };
        let mut records = Records::<Record>::over(Lines::start(input, start, LONG)?);
        while let Some(line) = records.next_or_long()? {
            match line {
                Ok(record) => log.record(record, out),
                Err(start) => log.long(start, out)?,
            }
            out.report(records.take_diagnostics());
        }
        out.report(records.take_diagnostics());
        Ok(records.boundary().map(|end| (0, end)))
    })?;
    Ok(found)
}

struct Log<'a> {
    input: &'a Input,
    replay: &'a mut Replay,
    project_hash: &'a mut Option<String>,
    is_aside: bool,
}

impl Log<'_> {
    fn header(&mut self, record: Record<'_>, out: &mut Sink<'_>) {
        let header = match record {
            Record::Header(header) => Some(header),
            Record::Set(line) => line.set(),
            _ => None,
        };
        header.into_iter().for_each(|it| super::header(it, self.is_aside, self.project_hash, out));
    }

    fn record(&mut self, record: Record<'_>, out: &mut Sink<'_>) {
        self.header(record, out);
        self.replay.apply(record);
    }

    fn long(&mut self, start: u64, out: &mut Sink<'_>) -> Result<()> {
        let mut walker = Walker::new(self.input, Span { start, end: self.input.size });
        walker.find(b"\n")?;
        let mut line = Span { start, end: walker.offset() };
        let open = |line| Listed::within(self.input, line, &[SNAPSHOT, HEADER]);
        let (mut listed, mut glued) = (open(line)?, Vec::new());
        while listed.is_damaged()
            && let Some(span) = self.glued(line)
        {
            glued.push(span);
            line.end = span.start;
        }
        if !glued.is_empty() {
            listed = open(line)?;
        }
        let is_list = self.list(&listed, out)?;
        let mut loader = Loader::new(self.input);
        for span in (!is_list).then_some(line).into_iter().chain(glued.into_iter().rev()) {
            out.record_at::<Record, _>(&mut loader, span, |out, record| {
                self.record(record, out);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A whole record that ends a line behind another, which may be cut.
    fn glued(&self, line: Span) -> Option<Span> {
        let start = line.end - last_object_start(self.input.backwards(line))?;
        let before = self.input.backwards(Span { end: start, ..line }).next()?;
        (!b":,[".contains(&before)).then_some(Span { start, ..line })
    }

    /// False if the line has no list of messages.
    fn list(&mut self, listed: &Listed, out: &mut Sink<'_>) -> Result<bool> {
        let Some(way) = [SNAPSHOT, HEADER].into_iter().find(|it| !listed.spans(it).is_empty())
        else {
            return Ok(false);
        };
        listed.head().expect("a record").into_iter().for_each(|it| self.header(it, out));
        // What a cut snapshot lacks was not undone, and what it has may be a compaction's copies.
        let spans = if way == SNAPSHOT && listed.is_damaged() { &[] } else { listed.spans(way) };
        let (mut loader, mut list) = (Loader::new(self.input), Vec::new());
        for span in spans {
            out.record_at::<Message, _>(&mut loader, *span, |_, message| {
                match way {
                    SNAPSHOT => list.push(self.replay.note(message, false)),
                    _ => self.replay.append(message),
                }
                Ok(())
            })?;
        }
        if !list.is_empty() {
            self.replay.replace(list);
        }
        out.report(listed.diagnostics());
        Ok(true)
    }
}
