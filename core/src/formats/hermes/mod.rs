//! Hermes Agent: a database for each profile, and the transcripts and snapshots beside it.
//!
//! Read a transcript with [`Records<Record>`](super::Records), and a [`Snapshot`] with
//! [`Owned::parse`](super::Owned::parse).

mod copies;
mod database;
mod entry;
mod files;
mod layout;
mod map;
mod prompt;
mod schema;
mod usage;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Listed, Place, Store};
use crate::container::json::{Checker, Json};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use database::{MESSAGES, SESSIONS, USAGE};
use std::path::PathBuf;

pub(crate) struct Hermes;

const DATABASE: &str = "hermes-database";
const TRANSCRIPT: &str = "hermes-transcript";
const SNAPSHOT: &str = "hermes-snapshot";

impl Family for Hermes {
    fn name(&self) -> &'static str {
        "hermes"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, TRANSCRIPT, SNAPSHOT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        json.get("role").and_then(Json::raw_str) == Some(b"session_meta")
            || json.has("session_id") && json.has("session_start") && json.has("platform")
            || json.has_all(&["base_url", "last_updated", "system_prompt", "message_count"])
    }

    fn may_own(&self, json: Json<'_>) -> bool {
        json.has("role") && json.has("content") || json.has("session_id") && json.has("messages")
    }

    fn tables(&self) -> &'static [&'static Table] {
        const { &[&MESSAGES] }
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(database.has(&MESSAGES, &["session_id", "role", "tool_calls", "timestamp"])?
            && (database.has(&MESSAGES, &["tool_name", "token_count"])?
                || database.has(&SESSIONS, &["source", "started_at"])?))
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database() {
            return database::read(&store.cx.database(path)?, store);
        }
        files::read(first, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        if let Some(path) = place.database() {
            let database = cx.database(path)?;
            checker.table::<SessionRow>(&database, &SESSIONS, |_, _| Ok(()))?;
            checker.table::<UsageRow>(&database, &USAGE, |_, _| Ok(()))?;
            return checker.table::<Record>(&database, &MESSAGES, |checker, row| {
                checker.cell::<entry::StoredCalls>(row, "tool_calls")
            });
        }
        let input = cx.open(place)?;
        if files::is_snapshot(&input) {
            Listed::open(&input, &["messages"])?.validate::<Snapshot, Record>("messages", checker)
        } else {
            Records::<Record>::validate(&input, checker)
        }
    }

    schemas! {
        "record" => Record,
        "snapshot" => Snapshot,
        "session-row" => SessionRow,
        "usage-row" => UsageRow,
    }
}
