//! Finds sources, detects their format, and folds their events. Knows no vendor's field.

mod calls;
#[cfg(feature = "index")]
mod census;
mod claims;
mod compose;
mod detect;
mod discover;
mod fetch;
mod fold;
mod folders;
mod functions;
mod judge;
mod progress;
mod reader;
mod records;
mod report;
mod settled;
mod stream;
mod survey;
mod tally;
mod unit;
mod visit;
mod walk;
#[cfg(feature = "watch")]
mod watch;
mod weave;

mod bills;
#[cfg(feature = "index")]
pub(crate) use census::{Census, Judged, Summary};
pub use fetch::{attachment_bytes, attachment_bytes_in, raw, raw_in};
#[cfg(feature = "index")]
pub(crate) use folders::{lies_under, path_names};
pub use functions::{
    read, read_all, read_all_bytes, read_bytes, records, records_bytes, stream, stream_bytes,
    validate, validate_bytes,
};
pub use progress::Progress;
pub use reader::Reader;
pub use records::RawRecords;
pub use report::{AgentTotals, Diagnosis, Listing, Location, Scan, Source, Totals};
#[cfg(all(feature = "tables", feature = "redact"))]
pub(crate) use settled::Ledger;
pub use stream::{Messages, Sessions, Stream};
#[cfg(feature = "watch")]
pub use watch::{Update, Watch, WatchOptions, follow};
#[cfg(feature = "tables")]
pub(crate) use {bills::Bills, bills::Paid, stream::Background};

use crate::agents::Machine;
use crate::container::{Cancel, Limits};
use crate::model::{Detail, Error, Result, Session, Timestamp};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// All the history on a machine, in a home folder, or under some paths.
///
/// Copies of a session are merged, and what a fork has copied from another session is marked
/// `inherited`, so that each model call counts once. A source that fails is reported, and the
/// others go on. Nothing is cached: each call sees the files as they are then.
///
/// ```
/// use agentscroll::History;
///
/// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
/// let history = History::at(home).agents(["codex"]);
/// for session in history.list()?.sessions {
///     println!("{} {:?}", session.key, session.title);
/// }
/// assert!(history.scan()?.totals.prompts > 0);
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone)]
pub struct History {
    scope: Scope,
    roots: Vec<PathBuf>,
    editors: Vec<PathBuf>,
    agents: Vec<String>,
    since: Option<Timestamp>,
    project: Option<String>,
    detail: Option<Detail>,
    include_empty: bool,
    reader: Reader,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

#[derive(Clone, Debug)]
enum Scope {
    Machine,
    Home(PathBuf),
    Paths(Vec<PathBuf>),
}

impl History {
    /// This machine's history, where each agent and its environment variables put it.
    pub fn new() -> Self {
        Self {
            scope: Scope::Machine,
            roots: Vec::new(),
            editors: Vec::new(),
            agents: Vec::new(),
            since: None,
            project: None,
            detail: None,
            include_empty: false,
            reader: Reader::new(),
            progress: None,
        }
    }

    /// The history under one home folder, in the layouts of Linux, macOS and Windows alike. The
    /// environment is ignored, so a home copied from another machine reads the same.
    pub fn at(home: impl Into<PathBuf>) -> Self {
        Self { scope: Scope::Home(home.into()), ..Self::new() }
    }

    /// Only these files with their companions, and the history files found under these folders.
    pub fn of(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { scope: Scope::Paths(paths.into_iter().map(Into::into).collect()), ..Self::new() }
    }

    /// Also searches these folders, such as a portable editor's.
    #[must_use]
    pub fn roots(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.roots.extend(folders.into_iter().map(Into::into));
        self
    }

    /// Names the `User` folders of editors of the VS Code family, wherever they lie. They and the
    /// editions beside them are searched like those in the usual places: unlike a root, only where
    /// an agent keeps its history. A history [of paths](Self::of) ignores them.
    #[must_use]
    pub fn editors(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.editors.extend(folders.into_iter().map(Into::into));
        self
    }

    /// Keeps to the agents with these ids.
    #[must_use]
    pub fn agents(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.agents.extend(ids.into_iter().map(Into::into));
        self
    }

    /// Keeps sessions updated at or after `time`, and undated ones.
    #[must_use]
    pub fn since(self, time: Timestamp) -> Self {
        Self { since: Some(time), ..self }
    }

    /// Keeps sessions whose project or working directory is this folder or lies under it.
    #[must_use]
    pub fn project(self, folder: impl Into<String>) -> Self {
        Self { project: Some(folder.into()), ..self }
    }

    /// Sets how much is read. By default `scan` and `list` read summaries, and the rest everything.
    #[must_use]
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    /// Also gives sessions that have no message.
    #[must_use]
    pub fn include_empty(self, include_empty: bool) -> Self {
        Self { include_empty, ..self }
    }

    /// See [`Reader::threads`].
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { reader: self.reader.threads(threads), ..self }
    }

    /// See [`Reader::limits`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { reader: self.reader.limits(limits), ..self }
    }

    /// See [`Reader::cancel_on`].
    #[must_use]
    pub fn cancel_on(self, cancel: Cancel) -> Self {
        Self { reader: self.reader.cancel_on(cancel), ..self }
    }

    /// Calls `report` as reading advances, one call at a time, from any thread.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    fn unfiltered(&self) -> Self {
        let Self { scope, roots, editors, reader, .. } = self.clone();
        Self { scope, roots, editors, reader, ..Self::new() }
    }

    fn machine(&self) -> Result<Option<Machine>> {
        let machine = match &self.scope {
            Scope::Machine => Machine::current(),
            Scope::Home(home) => {
                home.read_dir().map_err(|error| Error::io(&error).at(home.as_path()))?;
                Machine::with_home(unit::absolute(home))
            }
            Scope::Paths(_) => return Ok(None),
        };
        let editors = self.editors.iter().map(|user| unit::absolute(user));
        Ok(Some(editors.fold(machine, Machine::with_editor)))
    }

    fn keeps(&self, session: &Session) -> bool {
        let mut folders = session.project.iter().chain(&session.cwd).chain(&session.folders);
        self.since.zip(session.updated_at).is_none_or(|(since, updated)| updated >= since)
            && self
                .project
                .as_ref()
                .is_none_or(|project| folders.any(|folder| folders::lies_under(folder, project)))
    }
}

impl Default for History {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scope, roots, agents, since, project, .. } = self;
        let mut fields = f.debug_struct("History");
        fields.field("scope", scope).field("roots", roots).field("agents", agents);
        fields.field("since", since).field("project", project).finish_non_exhaustive()
    }
}
