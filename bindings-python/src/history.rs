//! Calls on a history.

use crate::error::{Error, Result};
use crate::file::{Source, limits};
use crate::job::{Item, Job};
use crate::redact::Redactor;
use crate::table::Table;
use agentscroll::tables::Tables;
use agentscroll::{Diagnostic, History, Prices};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    home: Option<PathBuf>,
    paths: Option<Vec<PathBuf>>,
    roots: Vec<PathBuf>,
    editors: Vec<PathBuf>,
    agents: Vec<String>,
    since: Option<String>,
    project: Option<String>,
    detail: Option<String>,
    include_empty: bool,
    threads: usize,
    limits: BTreeMap<String, u64>,
}

impl Options {
    pub fn history(self) -> Result<History> {
        let mut history = match (self.home, self.paths) {
            (Some(home), _) => History::at(home),
            (None, Some(paths)) => History::of(paths),
            (None, None) => History::new(),
        };
        if let Some(since) = self.since {
            history = history.since(since.parse()?);
        }
        if let Some(detail) = self.detail {
            history = history.detail(detail.parse()?);
        }
        history = self.project.into_iter().fold(history, History::project);
        history = history.roots(self.roots).editors(self.editors).agents(self.agents);
        history = history.limits(limits(self.limits)?);
        Ok(history.include_empty(self.include_empty).threads(self.threads))
    }
}

/// Starts one of the calls of a `History`. `prices` is a file, or JSON as bytes.
#[pyfunction]
pub fn history(
    call: String,
    options: Options,
    argument: String,
    prices: Option<Source>,
    redactor: Option<PyRef<'_, Redactor>>,
) -> Result<Job> {
    let redactor = redactor.map(|it| it.0.clone());
    let history = options.history()?;
    Job::start(move |out| {
        let prices = match prices {
            Some(Source::Path(path)) => Prices::from_file(path)?,
            Some(Source::Bytes(json)) => Prices::from_json(&*json)?,
            None => Prices::new(),
        };
        let history = history.cancel_on(out.cancel.clone()).on_progress(out.on_progress());
        match &*call {
            "sources" => out.value(&history.sources()?),
            "locations" => out.value(&history.locations()?),
            "scan" => out.value(&history.scan()?),
            "diagnose" => out.value(&history.diagnose()?),
            "usage" => out.value(&history.usage(argument.parse()?, &prices)?),
            "get" => out.session(history.get(&argument)?),
            "list" => {
                let listing = history.list()?;
                out.value(&listing)?;
                out.diagnostics(&listing.diagnostics)
            }
            "table" => {
                let tables = redactor.into_iter().fold(history.tables(), Tables::redact);
                let table = tables.prices(prices).read(argument.parse()?)?;
                out.diagnostics(&table.diagnostics)?;
                out.send(Item::Table("whole", Table(table)))
            }
            "stream" => out.values(out.opened(Ok(history.stream()))?),
            "session_stream" => out.values(out.opened(Ok(history.stream_session(&argument)))?),
            "session_messages" => {
                out.values(out.opened(Ok(history.stream_session(&argument).messages()))?)
            }
            // Once the search itself is known to work, an error concerns one source.
            "sessions" => {
                out.opened(history.locations())?;
                history.sessions().try_for_each(|session| match session {
                    Ok(session) => out.session(session),
                    Err(error) => out.diagnostics(&[Diagnostic::from(&error)]),
                })
            }
            "messages" => {
                out.opened(history.locations())?;
                history.stream().messages().try_for_each(|message| match message {
                    Ok(message) => out.value(&message),
                    Err(error) => out.diagnostics(&[Diagnostic::from(&error)]),
                })
            }
            _ => Err(Error::invalid("no such call")),
        }
    })
}
