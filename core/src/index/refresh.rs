//! One update: surveys what has changed, judges all sessions, and reads those that differ.

use super::plan::{self, Job, Mode};
use super::sources::{Sources, may_pass};
use super::store::{Outcome, RULES, Store, newer};
use super::{Index, IndexUpdate, write};
use crate::formats::support::Diagnostics;
use crate::history::{Census, History};
use crate::model::{Diagnostic, ErrorCode};
use std::path::PathBuf;
use std::time::Duration;

/// The update is absent if another one has kept the lock for `patience`.
pub(super) fn refresh(
    index: &Index,
    patience: Option<Duration>,
) -> Outcome<(Store, Option<IndexUpdate>)> {
    let (mut store, census) = begin(index)?;
    let (mut sources, state) = store.snapshot(|| {
        let state = store.value("SELECT state FROM homes WHERE id = ?", [store.home])?;
        let is_clean = store.meta("residue")? == 0;
        Ok((Sources::new(&store, census)?, state.filter(|_| is_clean)))
    })?;
    if state.is_some() && sources.are_unchanged()? && state == Some(sources.state()) {
        let diagnostics = sources.census.failures().collect();
        return Ok((store, Some(IndexUpdate { diagnostics, ..IndexUpdate::default() })));
    }
    let update = match store.lock(patience)? {
        Some(_lock) => Some(update(index, &mut store)?),
        None => store.find_home(index).map(|()| None)?,
    };
    Ok((store, update))
}

/// No file is made for a home that is not there.
pub(super) fn begin(index: &Index) -> Outcome<(Store, Census)> {
    let census = census(index)?;
    let store = Store::create(index)?;
    match store.meta("rules")? {
        rules if rules > RULES => Err(newer("rules", rules, RULES)),
        _ => Ok((store, census)),
    }
}

/// Of a home that has vanished, every session is missing.
fn census(index: &Index) -> Outcome<Census> {
    match Census::new(&index.history) {
        Err(error) if error.code() == ErrorCode::NotFound && Store::open(index)?.home != 0 => {
            Ok(Census::new(&History::of([] as [PathBuf; 0]))?)
        }
        census => Ok(census?),
    }
}

/// For the holder of the lock. Each step commits what it has done, and the home's state comes last.
pub(super) fn update(index: &Index, store: &mut Store) -> Outcome<IndexUpdate> {
    let census = census(index)?;
    store.run("INSERT OR IGNORE INTO homes (place) VALUES (?)", [index.history.place()])?;
    store.find_home(index)?;
    store.unsettle()?;
    let store = &*store;
    let (mut sources, mut update) = (Sources::new(store, census)?, IndexUpdate::default());
    sources.renew(store, &mut update)?;
    let state = sources.state();

    let (mut unpackable, mut loose) = (Vec::new(), Diagnostics::default());
    let sql = "SELECT summary FROM sources WHERE home = ? AND name = ?";
    let packed = |unit| store.value(sql, [store.home, sources.name(unit)]).map_err(|it| it.0);
    let (sessions, held) = sources.census.judge(packed, &mut unpackable, &mut loose)?;
    sources.failed.extend(&unpackable);
    // The summaries' own problems were told when they were read, and have kept no message.
    let loose = loose.into_vec().into_iter();
    let mut problems: Vec<_> =
        loose.filter(|it| it.is_problem() && !it.message.is_empty()).collect();

    let known = plan::known(store)?;
    let jobs = plan::jobs(store, &sources, &sessions, &known)?;
    let mut tally = write::Tally::default();
    write::all(index, &sources.census, &jobs, &mut tally)?;
    // Where nothing turned out to be lost, the order and the flags are made exact.
    let whole = std::mem::take(&mut tally.whole).into_iter();
    let again: Vec<_> = whole.map(|job| Job { mode: Mode::Replace, ..jobs[job] }).collect();
    write::all(index, &sources.census, &again, &mut tally)?;
    problems.append(&mut tally.problems);

    let is_complete = tally.unfinished == 0 && sources.failed.is_empty();
    let state = (is_complete && !problems.iter().any(may_pass)).then_some(state);
    store.snapshot(|| {
        plan::retire(store, &sources, &sessions, &held, &known)?;
        let gone = sources.unseen().filter(|(_, is_gone)| *is_gone).map(|(name, _)| name);
        for name in gone.chain(unpackable.iter().map(|unit| sources.name(*unit))) {
            store.run("DELETE FROM sources WHERE home = ? AND name = ?", [store.home, name])?;
        }
        if store.meta("rules")? < RULES {
            // Older rules may have let a secret through.
            store.set_meta("rules", RULES)?;
            store.set_meta("residue", 1)?;
        }
        let values = (state, jiff::Timestamp::now().as_millisecond(), store.home);
        store.run("UPDATE homes SET state = ?, updated_at = ? WHERE id = ?", values)
    })?;
    store.scrub()?;
    sources.census.finish();

    let mut diagnostics: Vec<Diagnostic> = sources.census.failures().collect();
    diagnostics.append(&mut update.diagnostics);
    problems.retain(|problem| !diagnostics.contains(problem));
    diagnostics.append(&mut problems);
    Ok(IndexUpdate {
        added: tally.added,
        changed: tally.changed.len() as u64,
        diagnostics,
        ..update
    })
}
