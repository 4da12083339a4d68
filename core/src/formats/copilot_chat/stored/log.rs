//! Reads the entries of the mutation log. An entry can be a gigabyte, so its value is only walked.

use super::ahead::Ahead;
use super::patch::{Key, Patcher};
use super::{SESSION, Stored, value_limit};
use crate::container::json::{Document, Fault, Json, Marks, Outline, Shape, Step, Stop, Walker};
use crate::container::{Input, last_object_start};
use crate::model::{Diagnostic, Result, Span};

#[derive(Default)]
pub(super) struct Entry {
    pub kind: Option<i64>,
    pub path: Option<Vec<Key>>,
    pub length: Option<u64>,
    pub has_bad_length: bool,
    pub value: Option<Outline>,
}

impl Entry {
    /// Passes over the entry ahead. `value` must pass over its value, once kind and path are known.
    pub(super) fn read(
        &mut self,
        walker: &mut Walker<'_>,
        scratch: &mut Document,
        mut value: impl FnMut(&mut Self, &mut Walker<'_>) -> Step<()>,
    ) -> Step<()> {
        let mut postponed = None;
        let span = walker.members(|walker, key| {
            match key {
                "v" if self.kind == Some(0) || (self.kind.is_some() && self.path.is_some()) => {
                    return value(self, walker);
                }
                "v" => postponed = Some(walker.skip()?),
                "kind" | "k" | "i" => {
                    walker.small(scratch)?;
                    let json = scratch.root();
                    match key {
                        "kind" => self.kind = json.as_i64(),
                        "k" => self.path = path(json),
                        _ => {
                            self.length = json.as_i64().and_then(|length| length.try_into().ok());
                            self.has_bad_length = self.length.is_none() && !json.is_null();
                        }
                    }
                }
                _ => drop(walker.skip()?),
            }
            Ok(())
        })?;
        if let Some(postponed) = postponed {
            walker.seek(postponed.start);
            value(self, walker)?;
            walker.seek(span.end);
        }
        Ok(())
    }

    pub(super) fn walk_value(&mut self, walker: &mut Walker<'_>, marks: &mut Marks) -> Step<()> {
        let path = self.path.as_deref().unwrap_or_default();
        let shape = path.iter().fold(&SESSION, |shape, key| match key {
            Key::Name(name) => shape.member(name),
            Key::Index(_) => shape.element(),
        });
        // A pushed request is about to be patched. Opening it now saves walking it again.
        let (shape, depth) = match (self.kind, shape) {
            (Some(2), Shape::Array(_)) => (shape, 3),
            (Some(2), _) => (&Shape::List, 1),
            _ => (shape, u8::from(path.len() == 1 && matches!(shape, Shape::Array(_)))),
        };
        self.value = Some(marks.walk(walker, shape, depth)?);
        Ok(())
    }
}

/// How far the entries are applied.
pub(super) struct Replay {
    pub offset: u64,
    /// Absent once an entry has been indented.
    pub line: Option<u64>,
    patcher: Patcher,
}

impl Replay {
    pub(super) fn new() -> Self {
        Self { offset: 0, line: Some(1), patcher: Patcher::default() }
    }
}

impl Stored {
    pub(super) fn log(input: &Input) -> Result<Self> {
        let mut stored = Self::new(input)?;
        stored.apply(input, &mut Replay::new(), input.size)?;
        Ok(stored)
    }

    /// Applies the entries up to `end`.
    pub(super) fn apply(&mut self, input: &Input, replay: &mut Replay, end: u64) -> Result<()> {
        let mut walker = Walker::new(input, Span { start: replay.offset, end });
        let (mut scratch, mut line) = (Document::default(), replay.line);
        let mut ahead = Ahead::new(&walker);
        loop {
            let (gap, mut nuls) = (walker.offset(), None);
            (replay.offset, replay.line) = (gap, line);
            let next = walker.gap(|byte| {
                nuls = nuls.or((byte == 0).then_some(line));
                line = line.map(|line| line + u64::from(byte == b'\n'));
            })?;
            if let Some(line) = nuls {
                self.report(Diagnostic::nul_bytes(), gap, line);
            }
            if next.is_none() {
                return Ok(());
            }
            let start = walker.offset();
            walker.one_line = !walker.is_indented()?;
            line = line.filter(|_| walker.one_line);
            if let Some(run) = walker.one_line.then(|| ahead.take(&mut walker)).flatten() {
                self.marks.append(run.marks);
                for (start, entry) in run.items {
                    line = line.map(|line| line + u64::from(start > run.span.start));
                    let problem = replay.patcher.apply(self, entry)?;
                    problem.into_iter().for_each(|problem| self.report(problem, start, line));
                }
                continue;
            }
            let mut entry = Entry::default();
            let walked = entry.read(&mut walker, &mut scratch, |entry, walker| match entry.kind {
                Some(0) => self.session(walker),
                _ => entry.walk_value(walker, &mut self.marks),
            });
            let problem = match walked {
                Ok(()) => replay.patcher.apply(self, entry)?,
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Damage(fault)) => {
                    replay.patcher.lost_an_entry(self);
                    Some(self.pass_damage(&mut walker, start, fault, entry.kind == Some(0))?)
                }
            };
            problem.into_iter().for_each(|problem| self.report(problem, start, line));
        }
    }

    /// Moves to the next entry after a damaged one, even one glued to it.
    fn pass_damage(
        &mut self,
        walker: &mut Walker<'_>,
        start: u64,
        fault: Fault,
        is_kept: bool,
    ) -> Result<Diagnostic> {
        let mut next = if walker.one_line {
            value_limit(walker, start)?
        } else {
            walker.seek(start);
            walker.find(b"\n{")?;
            walker.offset()
        };
        self.unfinished = fault == Fault::Torn && next == walker.end();
        while let Some(back) =
            last_object_start(self.input.backwards(Span { start: start + 1, end: next }))
            && self.starts_entry(next - back)?
        {
            next -= back;
            self.unfinished = false;
        }
        self.marks.forget_from(if is_kept { next } else { start });
        walker.seek(next);
        Ok(fault.diagnostic(self.unfinished))
    }

    fn starts_entry(&self, offset: u64) -> Result<bool> {
        let mut head = [0; 32];
        self.input.read_at(offset, &mut head)?;
        let head: Vec<u8> = head.into_iter().filter(|byte| *byte > b' ').collect();
        Ok(matches!(
            head.strip_prefix(b"{\"kind\":"),
            Some([b'0'..=b'3', b',', b'"', b'k' | b'v', b'"', ..])
        ))
    }
}

/// No path that the editor writes is longer than 7.
const MAX_PATH: usize = 64;

fn path(json: Json<'_>) -> Option<Vec<Key>> {
    let key = |key: Json<'_>| match key.as_str() {
        Some(name) => Some(Key::Name(name.into())),
        None => key.as_i64()?.try_into().ok().map(Key::Index),
    };
    let keys: Vec<_> = json.children().map(key).collect::<Option<_>>()?;
    (json.is_array() && keys.len() <= MAX_PATH).then_some(keys)
}
