//! Decides which sessions are read, and which have vanished.

use super::rows::{Basis, json, time};
use super::sources::{Sources, is_gone, stamp_of, text};
use super::store::{Outcome, Store};
use crate::container::hash;
use crate::history::Judged;
use crate::model::{Diagnostic, DiagnosticCode, Timestamp};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// A session as it is stored.
pub(super) struct Known {
    pub id: i64,
    pub basis: Basis,
    pub is_missing: bool,
    terms: Option<i64>,
    updated_at: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// What is read takes the place of what is stored.
    Replace,
    /// What is stored stays, because a source cannot be read, or is gone, and what is new is added.
    Add { is_missing: bool },
}

/// A session to read.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub session: &'a Judged,
    pub known: Option<&'a Known>,
    pub terms: i64,
    pub mode: Mode,
    /// No other session holds what it has inherited, so that is indexed here.
    pub is_orphan: bool,
}

pub(super) fn known(store: &Store) -> Outcome<HashMap<String, Known>> {
    let sql = "SELECT key, id, basis, missing, terms, updated_at FROM sessions WHERE home = ?";
    store.rows(sql, [store.home], |row| {
        let known = Known {
            id: row.get(1)?,
            basis: json(row, 2)?,
            is_missing: row.get(3)?,
            terms: row.get(4)?,
            updated_at: time(row, 5)?,
        };
        Ok((row.get(0)?, known))
    })
}

pub(super) fn jobs<'a>(
    store: &Store,
    sources: &Sources,
    sessions: &'a [Judged],
    known: &'a HashMap<String, Known>,
) -> Outcome<Vec<Job<'a>>> {
    let sql = "SELECT key FROM forgotten WHERE home = ?";
    let forgotten: HashSet<String> = store.rows(sql, [store.home], |row| Ok(row.get(0)?))?;
    let present: HashSet<_> = sessions.iter().flat_map(Judged::keys).collect();
    let job = |session: &'a Judged| {
        let (header, units) = (session.header(), session.units());
        let parent = header.forked_from.as_ref().and_then(|fork| fork.key.as_deref());
        let is_orphan =
            session.copied().is_none() && !parent.is_some_and(|it| present.contains(it));
        let stamps: Vec<_> = units.iter().map(|unit| sources.stamps[*unit]).collect();
        let terms = (stamps, stamp_of(session.host_files()), session.copied(), is_orphan);
        let terms = hash(format!("{terms:?}")) as i64;
        let known = known.get(&header.key);
        let is_due = known.is_none_or(|known| known.terms != Some(terms))
            && !units.iter().any(|unit| sources.failed.contains(unit))
            && !session.keys().any(|key| forgotten.contains(key));
        let mode = || known.map_or(Mode::Replace, |known| mode(session, known));
        is_due.then(|| Job { session, known, terms, mode: mode(), is_orphan })
    };
    Ok(sessions.iter().filter_map(job).collect())
}

/// An agent may delete the files of a session one by one, or keep a poorer copy such as a list of
/// prompts. What is left must not replace what the index has.
fn mode(session: &Judged, known: &Known) -> Mode {
    let (header, old) = (session.header(), &known.basis);
    let files: Vec<_> = header.sources.iter().map(|source| text(&source.path)).collect();
    let name = |file: &String| Path::new(file).file_name().map(ToOwned::to_owned);
    let has_moved = |file: &String| {
        header.updated_at >= known.updated_at
            && files.iter().any(|new| name(new) == name(file) && !old.files.contains(new))
    };
    let is_lost = |file: &String| is_gone(file) && !has_moved(file);
    let is_missing = old.files.iter().any(is_lost)
        || session.is_poorer_than(&old.format)
        || old.keys.iter().any(|old| session.keys().all(|key| key != old));
    let is_loss = |it: &Diagnostic| it.error.is_some() || it.code == DiagnosticCode::MissingSource;
    let is_out_of_reach = |file: &String| Path::new(file).try_exists().is_err();
    let is_damaged =
        header.diagnostics.iter().any(is_loss) || old.files.iter().any(is_out_of_reach);
    if is_missing || is_damaged { Mode::Add { is_missing } } else { Mode::Replace }
}

/// Settles the stored sessions that no longer count. `held` has the keys of all that were read.
pub(super) fn retire(
    store: &Store,
    sources: &Sources,
    sessions: &[Judged],
    held: &HashSet<String>,
    known: &HashMap<String, Known>,
) -> Outcome<()> {
    let present: HashSet<_> = sessions.iter().map(|session| &session.header().key).collect();
    let sound = (0..sources.census.len()).filter(|unit| !sources.failed.contains(unit));
    let read: HashSet<_> = sound.flat_map(|unit| sources.census.files(unit)).map(text).collect();
    for (key, known) in known.iter().filter(|(key, it)| !it.is_missing && !present.contains(key)) {
        if held.contains(key) {
            // It has become a part of another session.
            store.remove(known.id)?;
        } else if known.basis.files.first().is_none_or(|it| read.contains(it) || is_gone(it)) {
            store.run("UPDATE sessions SET missing = 1, terms = NULL WHERE id = ?", [known.id])?;
        }
    }
    Ok(())
}
