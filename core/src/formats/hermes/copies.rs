//! Finds the rows that repeat earlier ones.
//!
//! A compaction writes the first messages, a summary and the last messages again. People repeat
//! themselves too, so a row is a copy only where it stands in such a run, or shares a uid or a time.

use crate::model::{Role, Timestamp};
use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

/// The most messages before a summary that are looked at as copies of the start.
const HEAD: usize = 64;

/// What is compared of a row.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    /// Absent if the row is only a summary.
    pub key: Key,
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

type Key = Option<(Role, u64)>;

/// Positions of rows, ascending, so that no search passes over all rows again.
#[derive(Default)]
struct Places {
    said: Vec<usize>,
    standing: Vec<usize>,
    by_key: HashMap<Key, Vec<usize>>,
    by_uid: HashMap<(Key, Option<u64>), Vec<usize>>,
}

fn within(places: &[usize], range: Range<usize>) -> &[usize] {
    let rest = &places[places.partition_point(|at| *at < range.start)..];
    &rest[..rest.partition_point(|at| *at < range.end)]
}

impl Places {
    fn of(rows: &[Trace]) -> Self {
        let mut this = Self::default();
        for (at, row) in rows.iter().enumerate() {
            this.said.extend(row.key.map(|_| at));
            this.standing.extend((!row.is_undone).then_some(at));
            this.by_key.entry(row.key).or_default().push(at);
            this.by_uid.entry((row.key, row.uid)).or_default().push(at);
        }
        this
    }

    /// The first row in `range` that `row` repeats.
    fn first(&self, row: &Trace, range: Range<usize>) -> Option<usize> {
        let lists = match row.uid {
            Some(_) => [row.uid, None].map(|uid| self.by_uid.get(&(row.key, uid))),
            None => [self.by_key.get(&row.key), None],
        };
        lists.into_iter().filter_map(|list| within(list?, range.clone()).first().copied()).min()
    }
}

/// For each row, the position of the first with its message.
pub(super) fn originals(rows: &[Trace]) -> Vec<usize> {
    let mut links: Vec<_> = (0..rows.len()).collect();
    let (mut generation, mut settled, mut after_compacted) = (0, 0, false);
    // Most sessions have no compaction.
    let places = LazyCell::new(|| Places::of(rows));
    for (at, row) in rows.iter().enumerate() {
        let is_seam = row.starts_over || after_compacted && row.is_active;
        after_compacted = !row.is_active && (after_compacted || !row.is_undone);
        if at < settled || !is_seam && row.summary.is_none() {
            continue;
        }
        let head = || head(&rows[..at], generation, &places);
        let start = if is_seam { at } else { (at - head()).max(settled) };
        let end = link(rows, &places, generation, start, &mut links);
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

/// How many rows at the end of `rows` repeat those from `generation` on.
fn head(rows: &[Trace], generation: usize, places: &Places) -> usize {
    let standing = within(&places.standing, generation..rows.len());
    let start: Vec<_> = standing.iter().take(HEAD).map(|at| &rows[*at]).collect();
    let rows = &rows[generation..];
    let fits = |len: &usize| {
        rows[rows.len() - len..].iter().zip(&start).all(|(row, old)| row.repeats(old))
    };
    (1..=start.len().min(rows.len() / 2)).rfind(fits).unwrap_or(0)
}

/// Links the run of copies at `start` to the rows since `generation`, and gives its end.
fn link(
    rows: &[Trace],
    places: &Places,
    generation: usize,
    start: usize,
    links: &mut [usize],
) -> usize {
    let mut next = generation;
    let is_copy =
        |at: &usize| places.first(&rows[*at], next..start).map(|old| next = old + 1).is_some();
    let said = within(&places.said, start..rows.len()).iter().copied();
    let run: Vec<_> = said.take_while(is_copy).collect();
    let Some(&last) = run.last() else { return start };
    // One row that is like an old one, and neither the first nor the last of those, is chance.
    let is_head = rows.get(last + 1).is_some_and(|next| next.summary.is_some());
    let is_tail = within(&places.standing, 0..start)
        .last()
        .is_some_and(|old| rows[last].repeats(&rows[*old]))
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
