//! Finds the rows that repeat earlier ones.
//!
//! A compaction writes the first messages, a summary and the last messages again. People repeat
//! themselves too, so a row is a copy only where it stands in such a run, or shares a uid or a time.

use crate::model::{Role, Timestamp};
use std::collections::HashMap;

/// The most messages before a summary that are looked at as copies of the start.
const HEAD: usize = 64;

/// What is compared of a row.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    /// Absent if the row is only a summary.
    pub key: Option<(Role, u64)>,
    pub uid: Option<u64>,
    pub summary: Option<u64>,
    pub time: Option<Timestamp>,
    pub is_active: bool,
    pub is_undone: bool,
    /// It is the first row of a continuation.
    pub starts_over: bool,
}

impl Trace {
    fn repeats(&self, old: &Self) -> bool {
        self.key == old.key && self.uid.zip(old.uid).is_none_or(|(a, b)| a == b)
    }
}

/// For each row, the position of the first with its message.
pub(super) fn originals(rows: &[Trace]) -> Vec<usize> {
    let mut links: Vec<_> = (0..rows.len()).collect();
    let (mut generation, mut settled, mut after_compacted) = (0, 0, false);
    for (at, row) in rows.iter().enumerate() {
        let is_seam = row.starts_over || after_compacted && row.is_active;
        after_compacted = !row.is_active && (after_compacted || !row.is_undone);
        if at < settled || !is_seam && row.summary.is_none() {
            continue;
        }
        let start = if is_seam { at } else { (at - head(&rows[generation..at])).max(settled) };
        let end = link(rows, generation, start, &mut links);
        // What stands between a seam and its summary need not be a copy.
        if end > start {
            generation = start;
        }
        settled = end.max(at + 1);
    }
    let (mut by_uid, mut by_time) = (HashMap::new(), HashMap::new());
    for (at, row) in rows.iter().enumerate().filter(|(_, row)| row.key.is_some()) {
        let named = row.uid.map(|uid| *by_uid.entry(uid).or_insert(at));
        let timed = row.time.map(|time| *by_time.entry((row.key, time)).or_insert(at));
        let timed = timed.filter(|old| !rows[*old].is_active && row.repeats(&rows[*old]));
        let known = [named, timed].into_iter().flatten().find(|old| *old < at);
        links[at] = links[known.unwrap_or(links[at])];
    }
    links
}

/// How many rows at the end of `rows` repeat those at the start.
fn head(rows: &[Trace]) -> usize {
    let start: Vec<_> = rows.iter().filter(|row| !row.is_undone).take(HEAD).collect();
    let fits = |len: &usize| {
        rows[rows.len() - len..].iter().zip(&start).all(|(row, old)| row.repeats(old))
    };
    (1..=start.len().min(rows.len() / 2)).rfind(fits).unwrap_or(0)
}

/// Links the run of copies at `start` to the rows since `generation`, and gives its end.
fn link(rows: &[Trace], generation: usize, start: usize, links: &mut [usize]) -> usize {
    let mut old = generation..start;
    let said = (start..rows.len()).filter(|at| rows[*at].key.is_some());
    let run: Vec<_> = said.take_while(|at| old.any(|old| rows[*at].repeats(&rows[old]))).collect();
    let Some(&last) = run.last() else { return start };
    // One row that is like an old one, and neither the first nor the last of those, is chance.
    let is_head = rows.get(last + 1).is_some_and(|next| next.summary.is_some());
    let is_tail =
        rows[..start].iter().rfind(|old| !old.is_undone).is_some_and(|old| rows[last].repeats(old))
            || rows[last].repeats(&rows[start - 1]);
    if run.len() == 1 && !is_head && !is_tail && rows[last].summary.is_none() {
        return start;
    }
    // Of two that are alike, the later one was kept.
    let mut old = generation..start;
    for &at in run.iter().rev() {
        links[at] = old.rfind(|old| rows[at].repeats(&rows[*old])).unwrap_or(at);
    }
    last + 1
}

/// How many rows at the start of a branch, made at `time`, come from its parent.
pub(super) fn inherited(rows: &[Trace], parent: &[Trace], time: Option<Timestamp>) -> usize {
    let delay = |row: &Trace| Some(row.time?.as_millis() - time?.as_millis());
    let mut old = parent.iter().filter(|old| delay(old).is_none_or(|delay| delay <= 0));
    let is_copy = |row: &&Trace| {
        // Copies are written at once. Later, an undone prompt was typed again.
        let is_late = delay(row).is_some_and(|delay| delay > 2000);
        let is_same = |old: &Trace| (old.key, old.summary) == (row.key, row.summary);
        old.any(|old| is_same(old) && !(old.is_undone && is_late))
    };
    let older = rows.iter().take_while(|row| delay(row).is_some_and(|delay| delay < 0)).count();
    rows.iter().take_while(is_copy).count().max(older)
}
