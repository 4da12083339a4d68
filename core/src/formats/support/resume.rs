//! Lets a mapping go on where its last read of a growing log stopped.
//!
//! The mapping still runs from the top, and still ends as if the file did. Only its loop over the
//! records starts late: from a mark, which has its own state and the sink's journal of that log.
//! Each log has its own marks, so one that grows costs the others nothing.

use super::Sink;
use super::bookmarks::Shelf;
use super::journal::{Journal, Outset};
use crate::container::json::Native;
use crate::container::{Boundary, Input, Lines, hash};
use crate::formats::Records;
use crate::model::Result;
use std::any::Any;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// All that a mapping carries from one record of a log to the next.
pub(crate) trait Resumable: Clone + Send + 'static {
    /// Whether other sources often revise the last records, so that earlier marks are worth keeping.
    fn is_revised(&self) -> bool {
        false
    }

    /// Whether this is still the state that `fresh` would reach, given what that has learnt from
    /// other sources. It may take over what they have gained since.
    fn carries_over(&mut self, _fresh: &Self) -> bool {
        true
    }

    /// False if the last step would come out otherwise once another follows.
    fn is_settled(&self) -> bool {
        true
    }
}

impl Resumable for () {}

#[derive(Clone)]
struct Mark<S, P> {
    /// How many records or steps came before it.
    count: u64,
    place: P,
    state: S,
    journal: Journal,
}

/// A pass over a log that is under way.
struct Pass<S, P> {
    shelf: Shelf,
    given: u64,
    marks: Vec<Mark<S, P>>,
    outset: Outset,
    /// Where it has started, if not at the top.
    start: Option<(u64, P)>,
}

impl Sink<'_> {
    /// `records`, for a mapping that keeps all it has seen in `state` and in the sink. `given` is
    /// whatever else it reads that could be otherwise next time.
    pub(crate) fn log<T: Native, S: Resumable>(
        &mut self,
        input: &Input,
        given: impl Debug,
        state: &mut S,
        map: impl FnMut(&mut S, &mut Self, T::At<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        self.source(input);
        self.side_log::<T, S>(input, given, state, map)
    }

    /// `log` for one that is not listed among the sources.
    pub(crate) fn side_log<T: Native, S: Resumable>(
        &mut self,
        input: &Input,
        given: impl Debug,
        state: &mut S,
        mut map: impl FnMut(&mut S, &mut Self, T::At<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        let input = &self.seamed(input);
        self.pass(input, given, state, |state, out, (count, start): (u64, Boundary)| {
            let mut records = Records::<T>::over(Lines::after(input, start)?);
            let count = out.drain(&mut records, count, |out, it, no| map(state, out, it, no))?;
            Ok(records.boundary().map(|end| (count, end)))
        })
    }

    /// `log` for any kind of record. `read` gets the count and the place to start from, and gives
    /// those at its end, unless no read can go on from there.
    pub(crate) fn pass<S: Resumable, P: Clone + Default + Send + 'static>(
        &mut self,
        input: &Input,
        given: impl Debug,
        state: &mut S,
        read: impl FnOnce(&mut S, &mut Self, (u64, P)) -> Result<Option<(u64, P)>>,
    ) -> Result<()> {
        let is_revised = state.is_revised();
        let Some(mut pass) = self.resume(input, given, state, is_revised, |_, _| true)? else {
            return read(state, self, Default::default()).map(drop);
        };
        let end = read(state, self, pass.start.take().unwrap_or_default());
        self.finish(pass, state, end.as_ref().ok().cloned().flatten());
        end.map(drop)
    }

    /// A first pass that only looks for something. Faults are left for the real read to report.
    pub(crate) fn glance<T: Native, S: Clone + Default + Send + 'static>(
        &mut self,
        input: &Input,
        mut see: impl FnMut(&mut S, T::At<'_>, u64),
    ) -> Result<S> {
        let input = self.seamed(input).without_progress();
        let (shelf, kept) = self.take(&input).unzip();
        let (mut found, start, mut count): (S, Boundary, u64) = kept.flatten().unwrap_or_default();
        let mut records = Records::<T>::over(Lines::after(&input, start)?);
        while let Some(record) = records.next_record()? {
            count += 1;
            see(&mut found, record, count);
        }
        if let Some(((shelf, end), bookmarks)) =
            shelf.zip(records.boundary()).zip(self.consumer.bookmarks())
        {
            bookmarks.put(shelf, (found.clone(), end, count));
        }
        Ok(found)
    }

    /// The second pass over a log whose later records revise earlier ones. `map` gets the positions
    /// of the steps from a little before the first that is not as it was.
    pub(crate) fn steps<S: Resumable>(
        &mut self,
        input: &Input,
        given: impl Debug,
        steps: impl ExactSizeIterator<Item: Hash>,
        state: &mut S,
        mut map: impl FnMut(&mut S, &mut Self, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let len = steps.len();
        if !self.is_followed() {
            return map(state, self, 0..len);
        }
        let link = |chain: &mut DefaultHasher, step| {
            Hash::hash(&step, chain);
            Some(chain.finish())
        };
        let chain: Vec<_> = [0].into_iter().chain(steps.scan(DefaultHasher::new(), link)).collect();
        let holds = |count, digest: &u64| chain.get(count as usize) == Some(digest);
        let Some(mut pass) = self.resume(input, given, state, true, holds)? else {
            return map(state, self, 0..len);
        };
        let mut done = pass.start.map_or(0, |(count, _)| count as usize);
        let mut outcome = Ok(());
        for end in [64, 16, 4, 1, 0].map(|back| len.saturating_sub(back)) {
            if end > done && outcome.is_ok() {
                outcome = map(state, self, std::mem::replace(&mut done, end)..end);
                if outcome.is_ok() && state.is_settled() {
                    let (state, journal) = (state.clone(), self.journal(&pass.outset));
                    pass.marks.push(Mark { count: end as u64, place: chain[end], state, journal });
                }
            }
        }
        self.finish(pass, state, None);
        outcome
    }

    /// Whether bookmarks are kept.
    pub(crate) fn is_followed(&mut self) -> bool {
        self.consumer.bookmarks().is_some()
    }

    /// The same log, which if it is compressed remembers where its frames start.
    pub(crate) fn seamed(&mut self, input: &Input) -> Input {
        let mut input = input.clone();
        if input.is_compressed()
            && input.seams.is_none()
            && let Some((shelf, kept)) = self.take(&input)
            && let Some(bookmarks) = self.consumer.bookmarks()
        {
            bookmarks.put(shelf, input.seams.insert(kept.unwrap_or_default()).clone());
        }
        input
    }

    fn take<T: Any>(&mut self, input: &Input) -> Option<(Shelf, Option<T>)> {
        self.consumer.bookmarks()?.take(input, &self.header.key)
    }

    /// Opens a journal, from the last mark that holds. Absent if the log is not followed.
    fn resume<S: Resumable, P: Clone + 'static>(
        &mut self,
        input: &Input,
        given: impl Debug,
        state: &mut S,
        keeps_earlier: bool,
        holds: impl Fn(u64, &P) -> bool,
    ) -> Result<Option<Pass<S, P>>> {
        let kept = self.notes.is_none().then(|| self.take::<(u64, Vec<Mark<S, P>>)>(input));
        let Some((shelf, kept)) = kept.flatten() else { return Ok(None) };
        self.start()?;
        let given = hash(format!("{given:?}"));
        let (_, mut marks) = kept.filter(|(old, _)| *old == given).unwrap_or_default();
        while let Some(mut mark) = marks.pop() {
            if holds(mark.count, &mark.place)
                && self.fits(&mark.journal)
                && mark.state.carries_over(state)
            {
                marks.extend(keeps_earlier.then(|| mark.clone()));
                *state = mark.state;
                let (start, outset) =
                    (Some((mark.count, mark.place)), self.open_journal(Some(mark.journal)));
                return Ok(Some(Pass { shelf, given, marks, outset, start }));
            }
        }
        Ok(Some(Pass { shelf, given, marks, outset: self.open_journal(None), start: None }))
    }

    /// Closes the journal, and marks the `end`.
    fn finish<S: Resumable, P: Send + 'static>(
        &mut self,
        Pass { shelf, given, mut marks, outset, .. }: Pass<S, P>,
        state: &S,
        end: Option<(u64, P)>,
    ) {
        if let Some((count, place)) = end {
            marks.pop_if(|last| last.count == count);
            marks.push(Mark { count, place, state: state.clone(), journal: self.journal(&outset) });
        }
        let premises = self.close_journal(outset);
        // Marks thin out with their distance from the end: the oldest of each power of four stays.
        let last = marks.last().map_or(0, |mark| mark.count);
        marks.dedup_by_key(|mark| (last - mark.count).checked_sub(1).map(|it| it.checked_ilog(4)));
        if let Some(bookmarks) = self.consumer.bookmarks() {
            bookmarks.put_given(shelf, (given, marks), premises);
        }
    }
}
