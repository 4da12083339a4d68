//! One unit of files, and what is remembered of it between reads.

use super::files::{Change, Look, is_log, with_wal};
use super::mirror::Differ;
use super::trigger::Round;
use crate::formats::support::{Bookmarks, Consumer, Context, Passed, Verdict};
use crate::history::fold::Digester;
use crate::history::unit::Unit;
use crate::model::{Detail, Error, ErrorCode, Event, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub(super) struct Source {
    pub unit: Unit,
    pub cx: Context,
    files: BTreeMap<PathBuf, Look>,
    /// It has changed since it was last read.
    pub is_stale: bool,
    /// Earlier bytes of one of its logs have.
    pub is_rewritten: bool,
    /// `digester` has caught up with that.
    pub is_surveyed: bool,
    /// Its sessions in summary, if it is part of a history.
    pub digester: Digester,
    pub failure: Option<Error>,
    /// Of the reads in summary, and of those that are told.
    surveyed: Bookmarks,
    pub told: Bookmarks,
}

pub(super) fn main_file(unit: &Unit) -> &Path {
    unit.first.path().or(unit.first.database()).unwrap_or(Path::new(""))
}

impl Source {
    pub(super) fn new(unit: Unit, cx: Context) -> Self {
        let mut source = Self {
            unit,
            cx,
            files: BTreeMap::new(),
            is_stale: true,
            is_rewritten: false,
            is_surveyed: false,
            digester: Digester::default(),
            failure: None,
            surveyed: Bookmarks::default(),
            told: Bookmarks::default(),
        };
        source.look_at_new_files();
        source
    }

    /// Takes the files that a search has found for it now.
    pub(super) fn regroup(&mut self, unit: Unit, cx: Context) {
        let [old, new] = [&self.unit, &unit].map(|unit| unit.files.iter().map(|file| &file.path));
        let has_moved = !old.eq(new);
        self.is_surveyed &= !has_moved;
        self.is_stale |= has_moved || self.failure.as_ref().is_some_and(is_passing);
        (self.unit, self.cx) = (unit, cx);
        self.look_at_new_files();
    }

    fn look_at_new_files(&mut self) {
        let main = with_wal(main_file(&self.unit), self.unit.first.database().is_some());
        for path in main.chain(self.unit.files.iter().flat_map(|it| with_wal(&it.path, false))) {
            self.files.entry(path).or_insert_with_key(|path| {
                let mut look = Look::default();
                look.renew(path, may_grow(path, &self.unit));
                look
            });
        }
    }

    /// Looks at its files, if the round is for one of them.
    pub(super) fn check(&mut self, round: &Round) {
        let is_due = |path: &PathBuf| {
            round.due.contains(path) || round.is_sweep && !round.busy.contains(path)
        };
        if !self.is_stale && !self.files.keys().any(is_due) {
            return;
        }
        let mut is_void = false;
        for (path, look) in &mut self.files {
            let is_followed = self.told.follows(path) || self.surveyed.follows(path);
            let may_grow = is_followed || may_grow(path, &self.unit);
            let Some(change) = look.renew(path, may_grow) else { continue };
            self.is_stale = true;
            self.is_rewritten |= change == Change::Rewritten && (is_followed || is_log(path));
            is_void |= is_followed && change != Change::Grew;
            self.told.forget(path);
            self.surveyed.forget(path);
        }
        if is_void || self.is_rewritten {
            self.forget();
        }
    }

    /// Makes the next read start at the top.
    pub(super) fn forget(&mut self) {
        (self.surveyed, self.told) = Default::default();
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    pub(super) fn modified(&self) -> Option<SystemTime> {
        self.files.values().filter_map(|look| look.stamp?.modified).max()
    }

    fn learn(&mut self, files: Vec<PathBuf>, start: SystemTime) {
        let side_files = self.surveyed.files().chain(self.told.files());
        for path in files.iter().chain(side_files).flat_map(|path| with_wal(path, false)) {
            self.files.entry(path).or_insert_with_key(|path| {
                let is_followed = self.told.follows(path) || self.surveyed.follows(path);
                Look::late(path, start, is_followed || is_log(path))
            });
        }
    }

    /// `round` has the terms that all reads of this round share.
    pub(super) fn context(&self, round: &Context) -> Context {
        let Context { detail, control, memo, .. } = round.clone();
        // Only the search may know whose a database is. What a read adds must not outlast it.
        let memo = self.unit.first.database().map_or(memo, |_| Arc::new((*self.cx.memo).clone()));
        Context { detail, control, memo, ..self.cx.clone() }
    }

    /// Renews `digester`. If that fails, its sessions stay as they were, unless the file is gone.
    pub(super) fn survey(&mut self, round: &Context) {
        let cx = Context { detail: Detail::Summary, ..self.context(round) };
        let start = SystemTime::now();
        let mut summary = Summary(Digester::default(), std::mem::take(&mut self.surveyed));
        summary.1.rewind();
        self.is_surveyed = true;
        self.failure = self.unit.read(&cx, &mut summary).err();
        if self.failure.is_none() {
            Summary(self.digester, self.surveyed) = summary;
        } else if self.failure.take_if(|error| error.code() == ErrorCode::NotFound).is_some() {
            self.digester = Digester::default();
        }
        let sources = self.digester.sessions.iter().flat_map(|it| &it.header.sources);
        self.learn(sources.map(|source| source.path.clone()).collect(), start);
    }

    /// Reads it into `differ`.
    pub(super) fn tell(&mut self, round: &Context, differ: &mut Differ<'_>) -> Result<()> {
        let (cx, start) = (self.context(round), SystemTime::now());
        differ.bookmarks = std::mem::take(&mut self.told);
        differ.bookmarks.rewind();
        self.unit.read(&cx, differ)?;
        if differ.has_revived {
            differ.bookmarks = Bookmarks::default();
            self.unit.read(&cx, differ)?;
        }
        self.told = std::mem::take(&mut differ.bookmarks);
        self.learn(std::mem::take(&mut differ.files), start);
        Ok(())
    }
}

fn may_grow(path: &Path, unit: &Unit) -> bool {
    is_log(path) || unit.first.path() == Some(path)
}

/// Whether it is worth another try though no file has changed.
fn is_passing(error: &Error) -> bool {
    matches!(error.code(), ErrorCode::Locked | ErrorCode::SourceChanged)
}

struct Summary(Digester, Bookmarks);

impl Consumer for Summary {
    fn select(&mut self, key: &str) -> Option<Arc<Verdict>> {
        self.0.select(key)
    }

    fn event(&mut self, event: Event) -> Result<()> {
        self.0.event(event)
    }

    fn bookmarks(&mut self) -> Option<&mut Bookmarks> {
        Some(&mut self.1)
    }

    fn pass(&mut self, chat: &Arc<str>, messages: &Passed) {
        self.0.pass(chat, messages);
    }
}
