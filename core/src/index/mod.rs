//! One local, redacted full-text index of a history. Knows no vendor's field.

mod erase;
mod extract;
mod model;
mod plan;
mod query;
mod refresh;
mod rows;
mod search;
mod snippet;
mod sources;
mod store;
mod words;
mod write;

pub use model::{
    Fragment, Hit, IndexStatus, IndexUpdate, IndexedSession, Passage, PassageKind, SearchResults,
    SessionMatch,
};
pub use query::Query;

use crate::agents::Machine;
use crate::container::hash;
use crate::history::History;
use crate::model::{Error, ErrorCode, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;
use store::{Outcome, Store};

/// How long a search waits for an update that another process has begun.
const PATIENCE: Duration = Duration::from_secs(2);

/// Finds sessions by their words, across all agents.
///
/// It holds titles, prompts, replies, commands, edited paths and the head of failed tools' output,
/// redacted before they are written. A session whose source vanishes stays, marked `missing`, so
/// the file is the user's data and no cache. Any number of threads and processes can share it.
///
/// The history's filters narrow searches; an update always covers all of it. Its progress callback
/// and its cancel flags apply. Histories of different homes can share a file, and see nothing of
/// each other.
///
/// ```
/// use agentscroll::{History, Index, Query};
///
/// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
/// # let folder = tempfile::tempdir().unwrap();
/// // `Index::new(History::new())` is the index of this machine.
/// let index = Index::at(folder.path(), History::at(home));
/// let results = index.search(&Query::new("bisque"))?;
/// for found in &results.sessions {
///     println!("{}: {}", found.session.key, found.hits[0].snippet);
/// }
/// let best = &results.sessions[0];
/// let around = index.passages(&best.session.key, best.hits[0].position, 5)?;
/// assert!(!around.is_empty());
///
/// index.forget(&best.session.key)?;
/// assert_eq!(index.update()?.sessions, index.status()?.sessions);
/// assert_eq!(index.search(&Query::new("bisque"))?.total, results.total - 1);
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Index {
    path: PathBuf,
    history: History,
}

impl Index {
    /// The index in the folder `agentscroll` of the user's data folder. A history of another home,
    /// or of paths, has a file of its own there. Nothing is opened yet.
    ///
    /// It fails with `not_found` if the user has no home.
    pub fn new(history: History) -> Result<Self> {
        let homeless = || Error::new(ErrorCode::NotFound, "there is no home folder for the index");
        let folder = Machine::current().data_folder().ok_or_else(homeless)?.join("agentscroll");
        let name = match history.place().as_str() {
            "" => "index.db".to_owned(),
            place => format!("index-{:016x}.db", hash(place)),
        };
        Ok(Self::at(folder.join(name), history))
    }

    /// The index in this file or, if that is a folder, in `index.db` there. Nothing is opened yet.
    pub fn at(path: impl Into<PathBuf>, history: History) -> Self {
        let path = path.into();
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let path = if is_folder { path.join("index.db") } else { path };
        // SQLite gives some relative names a meaning, such as `:memory:`.
        Self { path: std::path::absolute(&path).unwrap_or(path), history }
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads what has changed. It waits for any other update of the same file to end.
    ///
    /// An update that is cancelled or killed keeps the sessions that it has committed.
    pub fn update(&self) -> Result<IndexUpdate> {
        self.run(|| {
            let (store, update) = refresh::refresh(self, None)?;
            let (sessions, missing, _) = store.totals()?;
            Ok(IndexUpdate { sessions, missing, ..update.unwrap_or_default() })
        })
    }

    /// The sessions that match, after an update unless the query [says no](Query::refresh).
    ///
    /// If another update does not end within two seconds, it searches what is there.
    pub fn search(&self, query: &Query) -> Result<SearchResults> {
        self.run(|| {
            let filter = query.filter(&self.history)?;
            let (store, update) = match query.refresh {
                true => refresh::refresh(self, Some(PATIENCE))?,
                false => (Store::open(self)?, Some(IndexUpdate::default())),
            };
            let (sessions, total) = store.snapshot(|| search::search(&store, query, &filter))?;
            let stale = update.is_none();
            let diagnostics = update.unwrap_or_default().diagnostics;
            Ok(SearchResults { sessions, total, stale, diagnostics })
        })
    }

    /// The session with this key or id, or with one that starts so if there is only one.
    /// It does not update.
    pub fn get(&self, key: &str) -> Result<IndexedSession> {
        self.run(|| {
            let store = Store::open(self)?;
            store.snapshot(|| store.session(store.find(key)?))
        })
    }

    /// Up to `limit` passages of a session, from the position `offset`. They are there even if the
    /// source is gone. It does not update.
    pub fn passages(&self, key: &str, offset: u64, limit: usize) -> Result<Vec<Passage>> {
        let offset = usize::try_from(offset).unwrap_or(usize::MAX);
        self.run(|| {
            let store = Store::open(self)?;
            store
                .snapshot(|| store.passages(store.find(key)?, offset..offset.saturating_add(limit)))
        })
    }

    /// Removes a session, and every byte of its text. Its key is kept, so that no update brings it
    /// back from the agent's files, which stay as they are.
    pub fn forget(&self, key: &str) -> Result<IndexedSession> {
        self.run(|| erase::forget(self, key))
    }

    /// Lets the next update take in a forgotten session again, if its source is still there.
    pub fn remember(&self, key: &str) -> Result<()> {
        self.run(|| erase::remember(self, key))
    }

    /// Updates, and then removes the missing sessions and every byte of their text.
    pub fn prune(&self) -> Result<Vec<IndexedSession>> {
        self.run(|| erase::prune(self))
    }

    /// What it holds. It does not update, and creates no file.
    pub fn status(&self) -> Result<IndexStatus> {
        self.run(|| {
            let store = Store::open(self)?;
            store.snapshot(|| store.status())
        })
    }

    fn run<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Result<T> {
        work().map_err(|fault| fault.0.at(self.path()))
    }
}
