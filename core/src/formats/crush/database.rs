//! The tables, and the sessions in them.

use super::{Block, FORMAT, MessageRow, SessionRow, map, projects};
use crate::container::json::{Checker, List};
use crate::container::sqlite::{Database, Table};
use crate::formats::support::{Lineage, Store};
use crate::model::Result;
use std::path::Path;

#[rustfmt::skip]
pub(super) const SESSIONS: Table = Table::new("sessions", &[
    "id", "parent_session_id", "title", "prompt_tokens", "completion_tokens", "cost", "created_at",
    "updated_at", "summary_message_id", "rowid",
]);

#[rustfmt::skip]
pub(super) const MESSAGES: Table = Table::new("messages", &[
    "id", "rowid", "session_id", "role", "parts", "model", "provider", "created_at", "finished_at",
    "is_summary_message",
]);

pub(super) type Blocks = List<'static, Block<'static>>;

pub(super) fn read(path: &Path, store: &mut Store<'_>) -> Result<()> {
    let (database, cwd) = (store.cx.database(path)?, projects::of(path, store.cx));
    let lineage = Lineage::new(&database, &SESSIONS)?.with_strays(&database, &MESSAGES, store)?;
    lineage.families(|_| true).iter().try_for_each(|family| {
        store.session(FORMAT, family[0].id, |out| {
            out.header.cwd.clone_from(&cwd);
            map::session(&database, family, out)
        })
    })
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    checker.table::<SessionRow>(database, &SESSIONS, |_, _| Ok(()))?;
    checker.table::<MessageRow>(database, &MESSAGES, |it, row| it.cell::<Blocks>(row, "parts"))
}
