//! Goose: one database, and the logs that older versions wrote.
//!
//! Read a log with [`Records<Record>`](super::Records).

mod blocks;
mod database;
mod files;
mod map;
mod schema;
mod usage;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Json, List};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use database::{LEDGER, MESSAGES, SESSIONS};
use std::path::PathBuf;

pub(crate) struct Goose;

const DATABASE: &str = "goose-database";
const LOG: &str = "goose-log";

type Blocks = List<'static, Block<'static>>;

impl Family for Goose {
    fn name(&self) -> &'static str {
        "goose"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, LOG]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let has_blocks = json.get("content").is_some_and(Json::is_array);
        json.has("role") && has_blocks && json.get("created").is_some_and(Json::is_number)
            || json.has("description")
                && json.has("message_count")
                && (json.has("working_dir") || json.has("total_tokens"))
                && !json.has("conversation")
    }

    fn tables(&self) -> &'static [&'static Table] {
        const { &[&MESSAGES] }
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        database.has(&MESSAGES, &["session_id", "role", "content_json", "created_timestamp"])
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database() {
            return database::read(&store.cx.database(path)?, store);
        }
        files::read(first, store)
    }

    fn secret_members(&self) -> &'static [&'static str] {
        &["extension_data"]
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            return Records::<Record>::validate(&cx.open(place)?, checker);
        };
        let database = cx.database(path)?;
        checker.table::<Session>(&database, &SESSIONS, |_, _| Ok(()))?;
        checker.table::<LedgerRow>(&database, &LEDGER, |_, _| Ok(()))?;
        checker.table::<MessageRow>(&database, &MESSAGES, |checker, row| {
            checker.cell::<Blocks>(row, "content_json")?;
            checker.cell::<Metadata>(row, "metadata_json")
        })
    }

    schemas! {
        "record" => Record,
        "session-row" => Session,
        "message-row" => MessageRow,
        "ledger-row" => LedgerRow,
    }
}
