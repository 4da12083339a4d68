//! Crush: a database for each project.
//!
//! Read a [`Block`] or the [`ProjectList`] with [`Owned::parse`](super::Owned::parse).

mod database;
mod map;
mod projects;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Place, Store, fallback_id};
use crate::container::json::Checker;
use crate::container::sqlite::{Database, Table};
use crate::model::{Diagnostic, DiagnosticCode, Result};
use database::{MESSAGES, SESSIONS};
use std::path::{Path, PathBuf};

pub(crate) struct Crush;

const FORMAT: &str = "crush-database";

impl Family for Crush {
    fn name(&self) -> &'static str {
        "crush"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[FORMAT]
    }

    fn listed_roots(&self, root: &Path, cx: &Context) -> Result<Vec<PathBuf>> {
        projects::listed(root, cx)
    }

    fn tables(&self) -> &'static [&'static Table] {
        const { &[&MESSAGES] }
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(database.has(&MESSAGES, &["session_id", "role", "parts", "finished_at"])?
            && database.has(&SESSIONS, &["parent_session_id", "prompt_tokens"])?)
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let Some(path) = first.database() else {
            let id = fallback_id(&store.cx.open(first)?)?;
            return store.session(FORMAT, &id, |out| {
                out.report([no_database(first)]);
                Ok(())
            });
        };
        database::read(path, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            checker.found.push(no_database(place));
            return Ok(());
        };
        database::validate(&cx.database(path)?, checker)
    }

    schemas! {
        "session-row" => SessionRow,
        "message-row" => MessageRow,
        "part" => Block,
        "metadata" => Metadata,
        "projects" => ProjectList,
    }
}

fn no_database(place: &Place) -> Diagnostic {
    Diagnostic::new(DiagnosticCode::BadRecord, "this is no SQLite database").at(place.path(), None)
}
