//! Goose: one database, and the logs that older versions wrote.
//!
//! Read a log with [`Records<Record>`](super::Records).

mod blocks;
mod database;
mod map;
mod schema;
mod usage;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, MAIN, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Json, List};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use database::{LEDGER, MESSAGES, SESSIONS};
use map::{Mapper, Stored};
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
        let input = store.cx.open(first)?;
        // The import goes by the file's name, which the person may have chosen.
        let named = first.path().and_then(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        let told = || {
            store.cx.peek::<Record, _>(first, |record| match record {
                Record::Header(header) => Some(header.id().map(String::from)),
                Record::Message(_) => Some(None),
            })?
        };
        let id = id_or_fallback(named.or_else(told), &input)?;
        store.session(LOG, &id, |out| {
            let mut mapper = Mapper::new(MAIN);
            out.log::<Record, _>(
                &input,
                (),
                &mut mapper,
                |mapper, out, record, number| match record {
                    Record::Header(header) if number == 1 => {
                        map::header(header, out);
                        mapper.account.open(header);
                        Ok(())
                    }
                    Record::Header(other) => {
                        other.json().note_unknown("record", "type");
                        Ok(())
                    }
                    Record::Message(message) => {
                        let stored = Stored {
                            json: message.json(),
                            id: message.id(),
                            position: number.to_string(),
                            time: message.created(),
                            content: message.content(),
                            metadata: message.metadata(),
                            reference: out.reference(message.json()),
                        };
                        mapper.message(stored, out)
                    }
                },
            )?;
            mapper.end(&id, out).map(drop)
        })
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
