//! Crush: a database for each project.
//!
//! Read a [`Block`] or the [`ProjectList`] with [`Owned::parse`](super::Owned::parse).

mod map;
mod projects;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Lineage, Place, Store, fallback_id};
use crate::container::json::{Checker, List};
use crate::container::sqlite::{Database, Table};
use crate::model::{Diagnostic, DiagnosticCode, Result};
use std::path::{Path, PathBuf};

pub(crate) struct Crush;

const FORMAT: &str = "crush-database";

#[rustfmt::skip]
const SESSIONS: Table = Table::new("sessions", &[
    "id", "parent_session_id", "title", "prompt_tokens", "completion_tokens", "cost", "created_at",
    "updated_at", "summary_message_id", "rowid",
]);

#[rustfmt::skip]
const MESSAGES: Table = Table::new("messages", &[
    "id", "rowid", "session_id", "role", "parts", "model", "provider", "created_at", "finished_at",
    "is_summary_message",
]);

type Blocks = List<'static, Block<'static>>;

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
        let (database, cwd) = (store.cx.database(path)?, projects::of(path, store.cx));
        let lineage =
            Lineage::new(&database, &SESSIONS)?.with_strays(&database, &MESSAGES, store)?;
        lineage.families(|_| true).iter().try_for_each(|family| {
            store.session(FORMAT, family[0].id, |out| {
                out.header.cwd.clone_from(&cwd);
                map::session(&database, family, out)
            })
        })
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            checker.found.push(no_database(place));
            return Ok(());
        };
        let database = cx.database(path)?;
        checker.table::<SessionRow>(&database, &SESSIONS, |_, _| Ok(()))?;
        checker.table::<MessageRow>(&database, &MESSAGES, |it, row| it.cell::<Blocks>(row, "parts"))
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
