//! The vendor's records of any file, as plain JSON.

use super::stream::Background;
use super::unit::Unit;
use crate::container::json::{Json, Stop, Walker};
use crate::container::{Entry, Input, Lines, Probe, sqlite};
use crate::formats::support::{Context, Diagnostics, Family, Listed, Loader};
use crate::model::{Diagnostic, Error, ErrorCode, RawJson, Result, Span};
use std::fmt;
use std::iter::FusedIterator;

/// The native records of a source. An `Err` item is the last. See [`records`](crate::records).
pub struct RawRecords {
    batches: Background<Batch>,
    records: std::vec::IntoIter<RawJson>,
    diagnostics: Diagnostics,
}

#[derive(Default)]
struct Batch {
    records: Vec<RawJson>,
    diagnostics: Vec<Diagnostic>,
    weight: usize,
}

impl RawRecords {
    pub(super) fn new((unit, cx): (Unit, Context)) -> Self {
        let batches = Background::new(Box::new(move |send, cancel| {
            let cx = cx.cancel_on(cancel);
            let mut out = Output {
                send,
                secrets: unit.owner.family().secret_members(),
                batch: Batch::default(),
            };
            let outcome = out.source(&unit, &cx);
            out.flush().and(outcome)
        }));
        Self { batches, records: Vec::new().into_iter(), diagnostics: Diagnostics::default() }
    }

    /// The damage that was passed over or repaired since the last call. It can be a little ahead
    /// of the records.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics).into_vec()
    }
}

impl Iterator for RawRecords {
    type Item = Result<RawJson>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(record) = self.records.next() {
                return Some(Ok(record));
            }
            match self.batches.next()? {
                Ok(batch) => {
                    self.diagnostics.extend(batch.diagnostics);
                    self.records = batch.records.into_iter();
                }
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl FusedIterator for RawRecords {}

impl fmt::Debug for RawRecords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawRecords").finish_non_exhaustive()
    }
}

struct Output<'a> {
    send: &'a dyn Fn(Result<Batch>) -> Result<()>,
    secrets: &'static [&'static str],
    batch: Batch,
}

impl Output<'_> {
    fn source(&mut self, unit: &Unit, cx: &Context) -> Result<()> {
        let family = unit.owner.family();
        let Some(path) = unit.first.database() else {
            return self.file(&cx.open(&unit.first)?, family);
        };
        let database = cx.database(path)?;
        family.tables().iter().try_for_each(|table| {
            sqlite::dump(&database, table, |row, damage| self.push(Some(row), damage))
        })
    }

    fn file(&mut self, input: &Input, family: &dyn Family) -> Result<()> {
        // What keeps the start from being read is reported below, as damage.
        let probe = Probe::new(input).ok();
        let start = probe.as_ref().map_or(&[][..], Probe::start);
        match start.trim_ascii_start().first() {
            None => return self.log(input),
            Some(b'[') if !family.recognises_start(start) => return self.document(input, Some("")),
            Some(b'{') => {}
            Some(_) if family.recognises_start(start) => {
                let message = "this format is not JSON, so it has no records; use `read`";
                return Err(Error::new(ErrorCode::UnknownFormat, message).at(input.path()));
            }
            Some(_) => {}
        }
        match family.record_list(input)? {
            None if !is_one_document(input)? => self.log(input),
            list => self.document(input, list),
        }
    }

    fn log(&mut self, input: &Input) -> Result<()> {
        let mut lines = Lines::new(input)?;
        while lines.advance()? {
            match lines.current() {
                Entry::Record { json, .. } => self.json(json)?,
                Entry::Damage(damage) => self.push(None, vec![damage.clone()])?,
            }
        }
        Ok(())
    }

    /// The document, and then the elements of its `list`. An empty name means the document itself.
    fn document(&mut self, input: &Input, list: Option<&'static str>) -> Result<()> {
        let listed = Listed::open(input, list.as_slice())?;
        self.push(None, listed.diagnostics())?;
        if listed.head().is_object() {
            self.json(listed.head())?;
        }
        let mut loader = Loader::new(&listed.input);
        let spans = list.map_or(&[][..], |list| listed.spans(list));
        spans.iter().try_for_each(|span| match loader.load(*span)? {
            Ok(json) => self.json(json),
            Err(damage) => self.push(None, vec![damage]),
        })
    }

    fn json(&mut self, json: Json<'_>) -> Result<()> {
        self.push(Some(without(json, self.secrets)), json.take_notes())
    }

    fn push(&mut self, record: Option<RawJson>, diagnostics: Vec<Diagnostic>) -> Result<()> {
        self.batch.weight += 256 + record.as_ref().map_or(0, |it| it.as_str().len());
        self.batch.records.extend(record);
        self.batch.diagnostics.extend(diagnostics);
        if self.batch.weight > 256 << 10 { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        (self.send)(Ok(std::mem::take(&mut self.batch)))
    }
}

/// The value with null for each member of these names, at any depth.
fn without(json: Json<'_>, names: &[&str]) -> RawJson {
    json.to_raw_json_with(|member| !names.is_empty() && names.contains(&&*member.key()))
}

/// Whether the first value is all there is. A damaged one counts if it is indented.
fn is_one_document(input: &Input) -> Result<bool> {
    let mut walker = Walker::new(input, Span { start: 0, end: input.size });
    if input.is_compressed() || walker.gap(drop)? != Some(b'{') {
        return Ok(false);
    }
    let is_indented = walker.is_indented()?;
    match walker.skip() {
        Ok(_) => Ok(walker.gap(drop)?.is_none()),
        Err(Stop::Damage(_)) => Ok(is_indented),
        Err(Stop::Failed(error)) => Err(error),
    }
}
