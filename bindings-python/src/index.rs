//! The search index.

use crate::error::Result;
use crate::history::Options;
use crate::job::Job;
use agentscroll::{Index, Query, Role, Timestamp};
use pyo3::prelude::*;
use serde::Deserialize;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Update,
    Search(Search),
    Get(String),
    Passages(String, u64, Option<usize>),
    Forget(String),
    Remember(String),
    Prune,
    Status,
}

#[derive(Deserialize)]
struct Search {
    words: String,
    agents: Vec<String>,
    project: Option<String>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
    role: Option<Role>,
    file: Option<String>,
    limit: usize,
    offset: usize,
    hits: usize,
    refresh: bool,
    as_you_type: bool,
}

impl Search {
    fn query(self) -> Query {
        let query = Query::new(self.words).agents(self.agents);
        let query = self.project.into_iter().fold(query, Query::project);
        let query = self.since.into_iter().fold(query, Query::since);
        let query = self.until.into_iter().fold(query, Query::until);
        let query = self.role.into_iter().fold(query, Query::role);
        let query = self.file.into_iter().fold(query, Query::file);
        let query = query.limit(self.limit).offset(self.offset).hits(self.hits);
        query.refresh(self.refresh).as_you_type(self.as_you_type)
    }
}

/// The file of an index.
#[pyfunction]
pub fn index_path(options: Options, path: Option<PathBuf>) -> Result<OsString> {
    let index = match path {
        Some(path) => Index::at(path, options.history()?),
        None => Index::new(options.history()?)?,
    };
    Ok(index.path().into())
}

/// Starts one of the calls of an `Index`, which is given as JSON.
#[pyfunction]
pub fn index(options: Options, path: PathBuf, call: String) -> Result<Job> {
    let history = options.history()?;
    Job::start(move |out| {
        let history = history.cancel_on(out.cancel.clone()).on_progress(out.on_progress());
        let index = Index::at(path, history);
        match serde_json::from_str(&call)? {
            Call::Update => out.value(&index.update()?),
            Call::Search(search) => out.value(&index.search(&search.query())?),
            Call::Get(key) => out.value(&index.get(&key)?),
            Call::Passages(key, offset, limit) => {
                out.value(&index.passages(&key, offset, limit.unwrap_or(usize::MAX))?)
            }
            Call::Forget(key) => out.value(&index.forget(&key)?),
            Call::Remember(key) => out.value(&index.remember(&key)?),
            Call::Prune => out.value(&index.prune()?),
            Call::Status => out.value(&index.status()?),
        }
    })
}

/// The start and the end of each match in a text, in characters.
#[pyfunction]
pub fn highlight(words: &str, text: &str, as_you_type: bool) -> Vec<(usize, usize)> {
    crate::in_characters(text, Query::new(words).as_you_type(as_you_type).highlight(text))
}
