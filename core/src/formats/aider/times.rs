//! The times of prompts, which only the input history has.

use crate::container::{Input, TextLines, hash};
use crate::formats::support::Store;
use crate::model::{Result, Timestamp};
use std::sync::Arc;

/// How many inputs may lie between two of the log: the answers to questions.
const GAP: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Times {
    inputs: Arc<[(Timestamp, u64)]>,
    next: usize,
    last: u64,
    /// What this run has asked for, and the answers.
    answered: Vec<(u64, Option<Timestamp>)>,
}

/// The inputs before the one that starts at an offset.
#[derive(Default)]
struct Known(Vec<(Timestamp, u64)>, u64);

/// Stands for a text, whatever became of its white space.
pub(super) fn digest(text: &str) -> u64 {
    hash(text.split_whitespace().collect::<String>())
}

impl Times {
    pub(super) fn load(input: &Input, store: &mut Store<'_>) -> Result<Self> {
        let (shelf, kept) = store.bookmarks().and_then(|it| it.take(input, "")).unzip();
        let mut known: Known = kept.flatten().unwrap_or_default();
        let (mut time, mut text, mut offset) = (None, String::new(), known.1);
        let (mut lines, mut line) =
            (TextLines::after(&input.without_progress(), offset)?, Vec::new());
        while let Some(held) = lines.next(&mut line)? {
            held.map_err(|fault| fault.error("a line").at(input.path()))?;
            match line.strip_suffix(b"\n").unwrap_or(&line) {
                [b'+', typed @ ..] => text.push_str(&String::from_utf8_lossy(typed)),
                [b'#', stamp @ ..] => {
                    known.0.extend(time.map(|time| (time, digest(&text))));
                    (time, known.1) = (Timestamp::from_text(stamp.trim_ascii()), offset);
                    text.clear();
                }
                _ => {}
            }
            offset = lines.offset;
        }
        let inputs = known.0.iter().copied().chain(time.map(|it| (it, digest(&text)))).collect();
        if let Some((shelf, bookmarks)) = shelf.zip(store.bookmarks()) {
            bookmarks.put(shelf, known);
        }
        Ok(Self { inputs, ..Self::default() })
    }

    pub(super) fn start_run(&mut self, start: Option<Timestamp>) {
        self.next = self.inputs.partition_point(|(time, _)| Some(*time) < start);
        self.answered.clear();
    }

    /// Takes over the inputs that are there now, if they answer all earlier questions alike.
    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        let old = std::mem::replace(self, fresh.clone());
        old.answered.into_iter().all(|(wanted, time)| self.of(wanted) == time)
    }

    /// The time of the next input, which has this `digest`.
    pub(super) fn of(&mut self, wanted: u64) -> Option<Timestamp> {
        // The history may not store an input that repeats the last; a later one is another.
        let reach = if std::mem::replace(&mut self.last, wanted) == wanted { 1 } else { GAP };
        let mut ahead = self.inputs.iter().enumerate().skip(self.next).take(reach);
        let found = ahead.find(|(_, (_, typed))| *typed == wanted);
        self.next = found.map_or(self.next, |(at, _)| at + 1);
        let time = found.map(|(_, (time, _))| *time);
        self.answered.push((wanted, time));
        time
    }
}
