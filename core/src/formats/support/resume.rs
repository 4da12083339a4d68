//! Lets a mapping go on where its last read of a growing log stopped.
//!
//! The mapping still runs from the top, and still ends as if the file did. Only its loop over the
//! records starts late: from a copy of its own state, the sink's and the consumer's, taken when
//! that loop last reached the end. Whoever keeps the bookmarks vouches for the bytes before them.

use super::sink::State;
use super::{Sink, edits};
use crate::container::json::Native;
use crate::container::{Boundary, Input, Lines, hash};
use crate::formats::Records;
use crate::model::{Result, Session};
use std::any::Any;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) type Saved = Box<dyn Any + Send>;

/// All that a mapping carries from one record of a log to the next.
pub(crate) trait Resumable: Clone + Send + 'static {
    /// Whether this is still the state that `fresh` would reach, given what that has learnt from
    /// other sources. It may take over what they have gained since.
    fn carries_over(&mut self, _fresh: &Self) -> bool {
        true
    }
}

/// What one read of a unit leaves for the next.
#[derive(Default)]
pub(crate) struct Bookmarks {
    /// Each depends on all before it.
    marks: Vec<Mark>,
    /// How many of them this read has passed.
    passed: usize,
    /// A format's own first pass.
    pub first_pass: Option<Saved>,
    /// The side files that were asked for before a mark, and since the last one.
    premises: BTreeSet<PathBuf>,
    recent: BTreeSet<PathBuf>,
}

struct Mark {
    key: u64,
    sink: (Session, State, edits::Pending),
    consumer: Saved,
    mapping: Saved,
}

#[cfg_attr(not(feature = "watch"), allow(dead_code))]
impl Bookmarks {
    /// Prepares for another read.
    pub(crate) fn rewind(&mut self) {
        self.passed = 0;
        self.recent.clear();
    }

    /// Drops the marks that this read has not reached.
    pub(crate) fn forget_ahead(&mut self) {
        self.marks.truncate(self.passed);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marks.is_empty() && self.first_pass.is_none()
    }

    pub(crate) fn side_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.premises.union(&self.recent)
    }

    pub(crate) fn relies_on(&self, path: &Path) -> bool {
        self.premises.contains(path)
    }

    pub(super) fn note(&mut self, side_file: &Path) {
        self.recent.insert(side_file.to_owned());
    }
}

impl Sink<'_> {
    /// `records`, for a mapping that keeps all it has seen in `state` and in the sink.
    pub(crate) fn log<T: Native, S: Resumable>(
        &mut self,
        input: &Input,
        state: &mut S,
        mut map: impl FnMut(&mut S, &mut Self, T::At<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        if !self.is_followed() || input.is_compressed() {
            self.forget_ahead();
            return self.records::<T>(input, |out, record, number| map(state, out, record, number));
        }
        self.source(input);
        let path = input.path().map(|path| hash(path.as_os_str().as_encoded_bytes()));
        let key = self.premise() ^ path.unwrap_or(0);
        let resumed = self.resume(&[key], |(old, end, _): &mut (S, Boundary, u64)| {
            end.offset <= input.size && old.carries_over(state)
        });
        let (mut start, mut count) = (None, 0);
        if let Some((_, (old, end, seen))) = resumed {
            (*state, start, count) = (old, Some(end), seen);
        }
        let mut records = Records::<T>::over(Lines::after(input, start.unwrap_or_default())?);
        let count = self.drain(&mut records, count, |out, it, number| map(state, out, it, number));
        match (records.boundary(), &count) {
            (end @ Some(_), Ok(_)) if end == start => {}
            (Some(end), Ok(count)) => self.bookmark(key, (state.clone(), end, *count), usize::MAX),
            _ => self.forget_ahead(),
        }
        count.map(drop)
    }

    /// Whether bookmarks are kept.
    pub(crate) fn is_followed(&mut self) -> bool {
        self.consumer.bookmarks().is_some()
    }

    /// A digest of what the sink knows now, which a mark made after this point depends on.
    pub(crate) fn premise(&self) -> u64 {
        let mut header = self.header.clone();
        header.sources.iter_mut().for_each(|source| source.size = 0);
        let known = hash(format!("{header:?}{:?}", self.state.diagnostics));
        self.verdict.inherited.iter().fold(known, |sum, origin| sum.wrapping_add(*origin))
    }

    /// Jumps to the last mark that has one of these keys. Gives the key's index and what the mapping
    /// left there, unless `holds` refuses that.
    pub(crate) fn resume<S: Clone + 'static>(
        &mut self,
        keys: &[u64],
        holds: impl FnOnce(&mut S) -> bool,
    ) -> Option<(usize, S)> {
        let mut bookmarks = std::mem::take(self.consumer.bookmarks()?);
        let mut ahead = bookmarks.marks.iter().enumerate().skip(bookmarks.passed).rev();
        let found = ahead.find_map(|(at, mark)| {
            Some((at, mark, keys.iter().rposition(|key| *key == mark.key)?))
        });
        let resumed = found.and_then(|(at, mark, index)| {
            let mut state = mark.mapping.downcast_ref::<S>()?.clone();
            holds(&mut state).then_some(())?;
            let sources = std::mem::take(&mut self.header.sources);
            (self.header, self.state, self.edits) = mark.sink.clone();
            self.header.sources.iter_mut().zip(sources).for_each(|(old, new)| *old = new);
            self.consumer.restore(&mark.consumer);
            Some((at + 1, (index, state)))
        });
        match resumed {
            Some((passed, _)) => bookmarks.passed = passed,
            None => bookmarks.forget_ahead(),
        }
        *self.consumer.bookmarks()? = bookmarks;
        resumed.map(|(_, found)| found)
    }

    /// Marks this point. Of all marks, the latest `most` stay.
    pub(crate) fn bookmark(&mut self, key: u64, mapping: impl Any + Send, most: usize) {
        let consumer = self.consumer.save();
        let Some(bookmarks) = self.consumer.bookmarks() else { return };
        bookmarks.forget_ahead();
        bookmarks.premises.append(&mut bookmarks.recent);
        let marks = &mut bookmarks.marks;
        marks.pop_if(|last| last.key == key);
        let sink = (self.header.clone(), self.state.clone(), self.edits.clone());
        marks.push(Mark { key, sink, consumer, mapping: Box::new(mapping) });
        marks.drain(..marks.len().saturating_sub(most));
        bookmarks.passed = marks.len();
    }

    fn forget_ahead(&mut self) {
        self.consumer.bookmarks().into_iter().for_each(Bookmarks::forget_ahead);
    }
}
