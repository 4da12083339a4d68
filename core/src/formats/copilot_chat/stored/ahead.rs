//! Spreads the first pass over threads.
//!
//! Each thread guesses where an item begins in its piece of the file, and walks on from there. A
//! walk depends only on where it starts, so a run is right if the one true walk arrives at its
//! start. Whatever no run covers, damage above all, is left to that walk.

use super::log::Entry;
use super::{REQUEST, next_request};
use crate::container::json::{Document, Fault, Marks, Outline, Stop, Walker};
use crate::container::parallel;
use crate::model::Span;
use std::collections::VecDeque;

/// Of the smallest piece. An entry in memory is larger than a small one in the file.
const MOST_ITEMS: u64 = 1024;

/// What a file has many of in a row.
pub(super) trait Item: Sized + Send + Sync {
    /// Where one seems to begin in `span`. The walker ends soon after it.
    fn guess(walker: &mut Walker<'_>, span: Span) -> Option<u64>;

    fn walk(walker: &mut Walker<'_>, marks: &mut Marks, scratch: &mut Document) -> Option<Self>;

    /// Passes over what stands between two. False if that is anything else.
    fn pass_on(walker: &mut Walker<'_>) -> bool;
}

/// Sound items that follow each other directly, each with its offset.
pub(super) struct Run<T> {
    pub items: Vec<(u64, T)>,
    pub marks: Marks,
    pub span: Span,
}

pub(super) struct Ahead<T> {
    runs: VecDeque<Run<T>>,
    /// The runs cover the file up to here.
    until: u64,
    /// The size of the smallest piece.
    piece: u64,
    /// How many times that is walked next.
    pieces: u64,
}

impl<T: Item> Ahead<T> {
    /// The first piece is walked alone, so that few items never cost a thread.
    pub(super) fn new(walker: &Walker<'_>) -> Self {
        let control = &walker.input.control;
        let piece = 8 * control.buffer.max(64) as u64;
        let until = if control.threads > 1 { walker.offset() + piece } else { u64::MAX };
        Self { runs: VecDeque::new(), until, piece, pieces: 8 }
    }

    /// The run that starts where the walker stands, which then stands behind it.
    pub(super) fn take(&mut self, walker: &mut Walker<'_>) -> Option<Run<T>> {
        let offset = walker.offset();
        if offset >= self.until {
            self.fill(walker);
        }
        while self.runs.front()?.span.start < offset {
            self.runs.pop_front();
        }
        if self.runs.front()?.span.start != offset {
            return None;
        }
        let run = self.runs.pop_front()?;
        walker.seek(run.span.end);
        Some(run)
    }

    fn fill(&mut self, walker: &Walker<'_>) {
        let (offset, threads) = (walker.offset(), walker.input.control.threads);
        self.until = walker.end().min(offset + self.pieces * self.piece);
        self.pieces = 64;
        // What lies before a guess is read twice, so the pieces are few. They shrink, so that the
        // threads end together.
        let from = |start: u64| {
            let len = (self.until.checked_sub(start)? / (2 * threads as u64)).max(self.piece);
            (start < self.until).then(|| Span { start, end: self.until.min(start + len) })
        };
        let pieces: Vec<_> = std::iter::successors(from(offset), |it| from(it.end)).collect();
        let runs = parallel::map(&pieces, threads, |&piece| {
            self.runs_in(walker, piece, (piece.start == offset).then_some(offset))
        });
        self.runs = runs.into_iter().flatten().collect();
    }

    /// The runs whose items begin in `piece`.
    fn runs_in(&self, like: &Walker<'_>, mut piece: Span, mut known: Option<u64>) -> Vec<Run<T>> {
        let up_to = |end: u64| {
            let mut walker = Walker::new(like.input, Span { end: end.min(like.end()), ..piece });
            walker.one_line = like.one_line;
            walker
        };
        // A wrong guess must not lead on to the end of the file.
        let (mut seeker, mut walker) = (up_to(piece.end + 64), up_to(piece.end + 8 * self.piece));
        let (mut runs, mut scratch) = (Vec::new(), Document::default());
        let mut room = MOST_ITEMS * piece.len().div_ceil(self.piece);
        while piece.start < piece.end
            && room > 0
            && let Some(start) = known.take().or_else(|| T::guess(&mut seeker, piece))
        {
            let span = Span { start, end: start };
            let mut run = Run { items: Vec::new(), marks: Marks::default(), span };
            walker.seek(start);
            while let at = walker.offset()
                && at < piece.end
                && room > 0
                && let Some(item) = T::walk(&mut walker, &mut run.marks, &mut scratch)
            {
                run.items.push((at, item));
                (run.span.end, room) = (walker.offset(), room - 1);
                if !T::pass_on(&mut walker) {
                    break;
                }
            }
            run.marks.forget_from(run.span.end);
            piece.start = walker.offset().max(start + 1);
            runs.extend((!run.items.is_empty()).then_some(run));
        }
        runs
    }
}

/// A request of a list.
impl Item for Outline {
    fn guess(walker: &mut Walker<'_>, span: Span) -> Option<u64> {
        next_request(walker, span).ok()?
    }

    fn walk(walker: &mut Walker<'_>, marks: &mut Marks, _: &mut Document) -> Option<Self> {
        marks.walk(walker, &REQUEST, 0).ok()
    }

    fn pass_on(walker: &mut Walker<'_>) -> bool {
        walker.require(b',').and_then(|()| walker.peek()).is_ok()
    }
}

/// An entry on a line of its own that does not replace the whole session.
impl Item for Entry {
    fn guess(walker: &mut Walker<'_>, span: Span) -> Option<u64> {
        walker.seek(span.start.saturating_sub(1));
        walker.find(b"\n").ok()?.then(|| walker.offset() + 1)
    }

    fn walk(walker: &mut Walker<'_>, marks: &mut Marks, scratch: &mut Document) -> Option<Self> {
        let mut entry = Self::default();
        let walked = entry.read(walker, scratch, |entry, walker| match entry.kind {
            Some(0) => Err(Stop::Damage(Fault::TooLarge)),
            _ => entry.walk_value(walker, marks),
        });
        walked.ok().map(|()| entry)
    }

    fn pass_on(walker: &mut Walker<'_>) -> bool {
        let (mut breaks, mut is_plain) = (0, true);
        let next = walker.gap(|byte| {
            (breaks, is_plain) = (breaks + u32::from(byte == b'\n'), is_plain && byte != 0);
        });
        next.is_ok() && breaks == 1 && is_plain
    }
}
