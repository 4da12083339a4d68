//! The calls of the search index.

use crate::failure::Result;
use crate::job::Outbox;
use agentscroll::{History, Index, Query, Role, Timestamp};
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum IndexCall {
    Update,
    Search(String, SearchOptions),
    Get(String),
    Passages(String, u64, Option<usize>),
    Forget(String),
    Remember(String),
    Prune,
    Status,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SearchOptions {
    agents: Vec<String>,
    project: Option<String>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
    role: Option<Role>,
    file: Option<String>,
    limit: Option<usize>,
    offset: usize,
    hits: Option<usize>,
    refresh: Option<bool>,
    as_you_type: bool,
}

impl SearchOptions {
    fn query(self, words: String) -> Query {
        let query = Query::new(words).agents(self.agents).offset(self.offset);
        let query = self.project.into_iter().fold(query, Query::project);
        let query = self.since.into_iter().fold(query, Query::since);
        let query = self.until.into_iter().fold(query, Query::until);
        let query = self.role.into_iter().fold(query, Query::role);
        let query = self.file.into_iter().fold(query, Query::file);
        let query = self.limit.into_iter().fold(query, Query::limit);
        let query = self.hits.into_iter().fold(query, Query::hits);
        query.refresh(self.refresh != Some(false)).as_you_type(self.as_you_type)
    }
}

pub fn open(path: Option<PathBuf>, history: History) -> Result<Index> {
    match path {
        Some(path) => Ok(Index::at(path, history)),
        None => Ok(Index::new(history)?),
    }
}

pub fn run(call: IndexCall, index: &Index, out: &Outbox) -> Result {
    match call {
        IndexCall::Update => out.item(index.update()?),
        IndexCall::Search(words, options) => {
            let mut results = index.search(&options.query(words))?;
            results.sessions.drain(..).try_for_each(|it| out.queue("piece", &it))?;
            out.item(results)
        }
        IndexCall::Get(key) => out.item(index.get(&key)?),
        IndexCall::Passages(key, offset, limit) => {
            out.each(index.passages(&key, offset, limit.unwrap_or(usize::MAX))?)
        }
        IndexCall::Forget(key) => out.item(index.forget(&key)?),
        IndexCall::Remember(key) => Ok(index.remember(&key)?),
        IndexCall::Prune => out.each(index.prune()?),
        IndexCall::Status => out.item(index.status()?),
    }
}

/// The start and the end of each match in a text, in UTF-16 code units.
pub fn highlight(words: String, text: &str, as_you_type: bool) -> Vec<(usize, usize)> {
    let (mut counted, mut units) = (0, 0);
    let mut index = |at: usize| {
        units += text[std::mem::replace(&mut counted, at)..at].encode_utf16().count();
        units
    };
    let ranges = Query::new(words).as_you_type(as_you_type).highlight(text);
    ranges.into_iter().map(|range| (index(range.start), index(range.end))).collect()
}
