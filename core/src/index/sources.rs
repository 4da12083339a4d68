//! Tells which units have changed since their summaries were stored, and renews those.

use super::IndexUpdate;
use super::rows::json;
use super::store::{Outcome, RULES, Store};
use crate::container::{hash, sqlite};
use crate::history::{Census, Summary};
use crate::model::{Diagnostic, Error, ErrorCode};
use crate::redact::Redactor;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// File times advance in steps, so a second write this soon may leave them as they are.
const CLOCK_STEP: Duration = Duration::from_millis(20);

/// The units that are read between two commits.
const BATCH: usize = 256;

#[derive(Default, Serialize, Deserialize)]
struct Notes {
    main: String,
    /// Those that it drew on beside the unit's own.
    side_files: Vec<String>,
    projects: Vec<String>,
}

#[derive(Default)]
struct Stored {
    /// Absent if it must be read again.
    stamp: Option<i64>,
    notes: Notes,
}

pub(super) struct Sources {
    pub census: Census,
    stored: HashMap<i64, Stored>,
    /// For each unit, as it was before it was read.
    pub stamps: Vec<u64>,
    /// The units that could not be read. Their summaries are as they were.
    pub failed: HashSet<usize>,
}

impl Sources {
    pub(super) fn new(store: &Store, census: Census) -> Outcome<Self> {
        let sql = "SELECT name, stamp, notes FROM sources WHERE home = ?";
        let stored = store.rows(sql, [store.home], |row| {
            Ok((row.get(0)?, Stored { stamp: row.get(1)?, notes: json(row, 2)? }))
        })?;
        Ok(Self { census, stored, stamps: Vec::new(), failed: HashSet::new() })
    }

    pub(super) fn name(&self, unit: usize) -> i64 {
        self.census.name(unit) as i64
    }

    /// Whether every unit is as it was stored. No conversation is read.
    pub(super) fn are_unchanged(&mut self) -> Outcome<bool> {
        if !self.look().is_empty() {
            return Ok(false);
        }
        self.search_projects()?;
        Ok(self.look().is_empty())
    }

    /// Reads the units that have changed, and then those inside the projects that sessions name.
    pub(super) fn renew(&mut self, store: &Store, update: &mut IndexUpdate) -> Outcome<()> {
        let stale = self.look();
        self.census.expect(&stale);
        self.survey(store, &stale, update)?;
        self.search_projects()?;
        let stale = self.look();
        self.survey(store, &stale, update)
    }

    /// Stamps the units that have no stamp yet, and gives those that have changed.
    fn look(&mut self) -> Vec<usize> {
        let mut stale = Vec::new();
        for unit in self.stamps.len()..self.census.len() {
            let stored = self.stored.get(&self.name(unit));
            let own = self
                .census
                .files(unit)
                .enumerate()
                .map(|(number, file)| (file, number == 0 && self.census.is_database(unit)));
            let own = own.fold(u64::from(RULES), |all, (file, is_database)| {
                stamp(all, file, is_database, &mut None)
            });
            let sides = stored.map_or(0, |it| side_stamp(&it.notes.side_files, &mut None));
            self.stamps.push(own ^ sides);
            let is_known = stored.is_some_and(|it| it.stamp == Some((own ^ sides) as i64));
            if !is_known {
                // `keep` adds the side files that it has then.
                self.stamps[unit] = own;
                stale.push(unit);
            }
        }
        stale
    }

    fn search_projects(&mut self) -> Outcome<()> {
        let names: Vec<_> = (0..self.census.len()).map(|unit| self.name(unit)).collect();
        let stored = names.iter().filter_map(|name| self.stored.get(name));
        let projects = stored.flat_map(|it| &it.notes.projects).map(String::as_str).collect();
        Ok(self.census.search(&projects)?)
    }

    fn survey(&mut self, store: &Store, stale: &[usize], update: &mut IndexUpdate) -> Outcome<()> {
        let start = SystemTime::now();
        if !stale.is_empty() {
            // After this, a write that the read misses changes a stamp.
            std::thread::sleep(CLOCK_STEP);
        }
        for batch in stale.chunks(BATCH) {
            let outcomes = self.census.survey(batch);
            store.control.check()?;
            store.snapshot(|| {
                for (unit, outcome) in outcomes {
                    update.files_read += self.census.files(unit).count() as u64;
                    match outcome {
                        Ok(mut summary) => {
                            self.keep(store, unit, &summary, start)?;
                            update.diagnostics.append(&mut summary.problems);
                        }
                        Err(error) => {
                            self.failed.insert(unit);
                            let is_gone = error.code() == ErrorCode::NotFound;
                            update.diagnostics.extend((!is_gone).then(|| Diagnostic::from(&error)));
                        }
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn keep(
        &mut self,
        store: &Store,
        unit: usize,
        summary: &Summary,
        start: SystemTime,
    ) -> Outcome<()> {
        let own: BTreeSet<_> = self.census.files(unit).collect();
        let side_files = summary.files.iter().filter(|file| !own.contains(file.as_path()));
        let redactor = Redactor::new();
        let notes = Notes {
            main: self.census.files(unit).next().map(text).unwrap_or_default(),
            side_files: side_files.map(|file| text(file)).collect(),
            projects: summary.projects.iter().map(|it| redactor.text(it).0.into_owned()).collect(),
        };
        // Side files are stamped after the read, so one that is new may have changed under it.
        let mut latest = None;
        self.stamps[unit] ^= side_stamp(&notes.side_files, &mut latest);
        let is_sure = !latest.is_some_and(|time| (start..SystemTime::now()).contains(&time))
            && !summary.problems.iter().any(may_pass);
        let stamp = is_sure.then_some(self.stamps[unit] as i64);
        if !is_sure {
            self.stamps[unit] ^= hash(format!("{start:?}"));
        }
        let values =
            (store.home, self.name(unit), stamp, serde_json::to_string(&notes)?, &summary.packed);
        store.run("REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", values)?;
        self.stored.insert(self.name(unit), Stored { stamp, notes });
        Ok(())
    }

    /// The stored units that were not found, and whether each is gone. One that is not lies outside
    /// the roots of this history, or in a folder that cannot be listed.
    pub(super) fn unseen(&self) -> impl Iterator<Item = (i64, bool)> {
        let seen: HashSet<_> = (0..self.census.len()).map(|unit| self.name(unit)).collect();
        let unseen = self.stored.iter().filter(move |(name, _)| !seen.contains(name));
        unseen.map(|(name, stored)| (*name, is_gone(&stored.notes.main)))
    }

    /// A digest of everything that the sessions depend on.
    pub(super) fn state(&self) -> i64 {
        let unseen = self.unseen().filter(|(_, is_gone)| !is_gone).map(|(name, _)| name as u64);
        let all = unseen.chain(self.stamps.iter().copied()).fold(0, u64::wrapping_add);
        (all ^ stamp_of(self.census.host_files().iter().map(PathBuf::as_path))) as i64
    }
}

/// Whether another try may go better, though no file has changed.
pub(super) fn may_pass(problem: &Diagnostic) -> bool {
    use ErrorCode::{Io, Locked, PermissionDenied, SourceChanged};
    matches!(problem.error, Some(Io | Locked | PermissionDenied | SourceChanged))
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A file that is out of reach is not.
pub(super) fn is_gone(path: &str) -> bool {
    match std::fs::metadata(path) {
        Ok(metadata) => metadata.is_file() && metadata.len() == 0,
        Err(error) => Error::io(&error).code() == ErrorCode::NotFound,
    }
}

pub(super) fn stamp_of<'a>(files: impl Iterator<Item = &'a Path>) -> u64 {
    files.fold(0, |all, file| stamp(all, file, false, &mut None))
}

fn side_stamp(files: &[String], latest: &mut Option<SystemTime>) -> u64 {
    files.iter().fold(0, |all, file| stamp(all, Path::new(file), false, latest))
}

/// Adds a file to a digest, with the log of a database. `latest` follows their times.
fn stamp(all: u64, path: &Path, is_database: bool, latest: &mut Option<SystemTime>) -> u64 {
    let mut bytes = [&all.to_le_bytes(), path.as_os_str().as_encoded_bytes()].concat();
    let wal = (is_database || sqlite::is_named_like_one(path)).then(|| {
        let mut wal = path.as_os_str().to_owned();
        wal.push("-wal");
        PathBuf::from(wal)
    });
    for (file, is_wal) in [(Some(path), false), (wal.as_deref(), true)] {
        // A mere reader makes an empty log, and may touch the inode of a full one.
        let Some(metadata) = file.and_then(|it| it.metadata().ok()).filter(|it| it.len() > 0)
        else {
            continue;
        };
        let modified = metadata.modified().ok();
        *latest = modified.max(*latest);
        let since = modified.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let marks = [metadata.len(), since.unwrap_or_default().as_nanos() as u64];
        let marks = marks.into_iter().chain(inode(&metadata).into_iter().filter(|_| !is_wal));
        bytes.extend(marks.flat_map(u64::to_le_bytes));
    }
    hash(bytes)
}

/// These give away a rewrite that keeps the size and sets the time back.
#[cfg(unix)]
fn inode(metadata: &Metadata) -> [u64; 3] {
    use std::os::unix::fs::MetadataExt;
    [metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64]
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> [u64; 0] {
    []
}
