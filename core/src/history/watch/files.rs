//! Tells how a file has changed since the last look.

use crate::container::{Input, sqlite};
use crate::formats::support::file_name;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// File times advance in steps, so a second write this soon may leave a stamp as it is.
const CLOCK_STEP: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    /// The earlier bytes are as they were.
    Grew,
    /// Any byte may be another.
    Touched,
    /// Earlier bytes are known to be others.
    Rewritten,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stamp {
    pub size: u64,
    pub modified: Option<SystemTime>,
    inode: u64,
}

impl Stamp {
    /// Absent for an empty file too, such as the `-wal` that a mere reader makes.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|it| it.len() > 0 || it.is_dir())?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok(), inode })
    }

    fn may_hide_write(self, since: SystemTime) -> bool {
        let span = since - CLOCK_STEP..SystemTime::now() + CLOCK_STEP;
        self.modified.is_some_and(|modified| span.contains(&modified))
    }
}

/// A file as it was before it was last read.
#[derive(Default)]
pub(super) struct Look {
    pub stamp: Option<Stamp>,
    /// Of a log: a digest of its first and last bytes.
    seal: Option<u64>,
    is_unsure: bool,
}

impl Look {
    /// For a file that a read, which began at `start`, has turned out to use.
    pub(super) fn late(path: &Path, start: SystemTime, may_grow: bool) -> Self {
        let mut look = Self::default();
        look.renew(path, may_grow);
        look.is_unsure = look.stamp.is_some_and(|stamp| stamp.may_hide_write(start));
        look
    }

    /// Only a file that `may_grow` is opened. A database never is: that would drop SQLite's locks.
    pub(super) fn renew(&mut self, path: &Path, may_grow: bool) -> Option<Change> {
        let stamp = Stamp::of(path);
        if stamp == self.stamp && !self.is_unsure {
            return None;
        }
        let input = may_grow.then(|| Input::open(path, &Arc::default()).ok()).flatten();
        let seal_at = |stamp: Option<Stamp>| input.as_ref()?.seal(stamp?.size);
        let is_unsure =
            !is_log(path) && stamp.is_some_and(|it| it.may_hide_write(SystemTime::now()));
        // The new seal is taken first, so that a rewrite in between breaks the old one.
        let old = std::mem::replace(self, Self { stamp, seal: seal_at(stamp), is_unsure });
        Some(match (old.stamp, stamp) {
            (Some(before), Some(now)) if old.seal.is_some() => {
                if now.size < before.size || seal_at(old.stamp) != old.seal {
                    Change::Rewritten
                } else if now == before || now.size > before.size && now.inode == before.inode {
                    Change::Grew
                } else {
                    Change::Touched
                }
            }
            (None, Some(_)) => Change::Grew,
            (Some(_), None) => Change::Rewritten,
            _ => Change::Touched,
        })
    }
}

pub(super) fn is_log(path: &Path) -> bool {
    file_name(path).contains(".jsonl") && !sqlite::is_named_like_one(path)
}

/// A file, and if it is a database the file where its commits go first.
pub(super) fn with_wal(path: &Path, is_database: bool) -> impl Iterator<Item = PathBuf> + use<> {
    let mut wal = path.as_os_str().to_owned();
    wal.push("-wal");
    let wal = (is_database || sqlite::is_named_like_one(path)).then(|| wal.into());
    [path.to_owned()].into_iter().chain(wal)
}
