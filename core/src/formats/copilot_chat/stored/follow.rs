//! Keeps the replay of a log from one read to the next, and applies only the new entries.

use super::log::Replay;
use super::{Stored, Turn, fingerprint};
use crate::container::json::{Outline, Stop, Walker};
use crate::container::{Input, hash};
use crate::formats::support::Bookmarks;
use crate::model::{Origin, Result, Span};
use std::sync::Arc;

impl Stored {
    /// `log`, up to the last whole entry, going on from what `keep` has left.
    pub(in super::super) fn follow(input: &Input, bookmarks: &mut Bookmarks) -> Result<Self> {
        let (shelf, kept) = bookmarks.take::<Self>(input, "").unzip();
        let fits = |kept: &Self| kept.replay.as_ref().is_some_and(|it| it.offset <= input.size);
        let mut stored = match kept.flatten().filter(fits) {
            Some(kept) => Self { input: input.clone(), fingerprint: fingerprint(input)?, ..kept },
            None => Self::new(input)?,
        };
        let mut replay = stored.replay.take().unwrap_or_else(Replay::new);
        let end = whole_end(input, replay.offset)?;
        stored.apply(input, &mut replay, end)?;
        let touched = stored.requests().iter().skip(stored.digests.len());
        let touched: Vec<_> = touched.map(|request| digest(0, request)).collect();
        stored.digests.extend(touched);
        // Where an indented entry is damaged, what follows decides where it ends.
        stored.replay = replay.line.is_some().then_some(replay);
        stored.shelf = shelf;
        Ok(stored)
    }

    pub(in super::super) fn keep(mut self, bookmarks: &mut Bookmarks) -> Result<()> {
        if let Some(shelf) = self.shelf.take().filter(|_| self.replay.is_some()) {
            // The file is not held open.
            let input = Input::bytes(Vec::new(), Origin::default(), &Arc::default())?;
            bookmarks.put(shelf, Self { input, ..self });
        }
        Ok(())
    }
}

/// The end of the file, or the start of its last line if that is still being written.
fn whole_end(input: &Input, start: u64) -> Result<u64> {
    let tail = input.backwards(Span { start, end: input.size }).take_while(|byte| *byte != b'\n');
    let line = Span { start: input.size - tail.count() as u64, end: input.size };
    let mut walker = Walker::new(input, line);
    while walker.gap(drop)?.is_some() {
        match walker.skip() {
            Ok(_) => {}
            Err(Stop::Damage(_)) => return Ok(line.start),
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    Ok(line.end)
}

fn mix(digest: u64, value: u64) -> u64 {
    (digest.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// While a file only grows, equal digests mean equal values.
pub(super) fn digest(seed: u64, outline: &Outline) -> u64 {
    match outline {
        Outline::Null => mix(seed, 1),
        Outline::Damaged(offset) => mix(mix(seed, 2), *offset),
        Outline::Stored(span) => mix(mix(mix(seed, 3), span.start), span.end),
        Outline::Array(elements) => mix(elements.iter().fold(mix(seed, 4), digest), 5),
        Outline::Object(members) => {
            let member =
                |seed, (key, value): &(Box<str>, _)| digest(mix(seed, hash(&**key)), value);
            mix(members.iter().fold(mix(seed, 6), member), 7)
        }
    }
}

impl Turn<'_> {
    /// A digest of this turn and its place.
    pub(in super::super) fn digest(&self, stored: &Stored) -> u64 {
        let known = stored.digests.get(self.position).filter(|_| !self.removed).copied();
        let content = known.unwrap_or_else(|| digest(0, self.outline));
        mix(mix(mix(0, self.removed.into()), self.position as u64), content)
    }
}
