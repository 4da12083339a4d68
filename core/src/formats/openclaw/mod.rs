//! OpenClaw: pi's entries, in one database for each of its agents, and before that in JSON Lines.

mod database;
mod index;
mod layout;
mod log;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::pi::Pi;
use super::support::{Context, Family, Place, Store, file_name};
use crate::container::json::{Checker, Json};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct OpenClaw;

const DATABASE: &str = "openclaw-database";
const TRANSCRIPT: &str = "openclaw-transcript";

/// Whether an entry has what pi never writes.
fn is_own(json: Json<'_>) -> bool {
    const OPENINGS: [&str; 3] =
        ["Sender (untrusted metadata):", "Conversation info (untrusted metadata):", "[[reply_to"];
    let starts = |json: Json<'_>, key, start: &str| {
        json.get(key).and_then(Json::raw_str).is_some_and(|it| it.starts_with(start.as_bytes()))
    };
    let is_marked = |message: Json<'_>| {
        let mut blocks = message.get("content").into_iter().flat_map(Json::children);
        message.has("__openclaw")
            || starts(message, "provider", "openclaw")
            || blocks.any(|block| OPENINGS.iter().any(|opening| starts(block, "text", opening)))
    };
    json.has("id")
        && json.has("type")
        && (matches!(json.get("type").and_then(Json::raw_str), Some(b"leaf" | b"reset"))
            || ["model-snapshot", "openclaw"].iter().any(|it| starts(json, "customType", it))
            || starts(json, "appendMode", "side")
            || json.get("message").is_some_and(is_marked))
}

impl Family for OpenClaw {
    fn name(&self) -> &'static str {
        "openclaw"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, TRANSCRIPT]
    }

    /// The first record is pi's, so it takes a later one to tell.
    fn recognises(&self, record: Json<'_>) -> bool {
        is_own(record)
    }

    fn may_own(&self, record: Json<'_>) -> bool {
        Pi.recognises(record) || record.has("parentId") && record.has("message")
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["pi"]
    }

    fn writer_around(&self, path: &Path) -> Option<&'static str> {
        let name = |up| path.ancestors().nth(up).map(file_name);
        (name(1)? == "sessions" && name(3)? == "agents").then_some("openclaw")
    }

    fn tables(&self) -> &'static [&'static Table] {
        database::WITH_ENTRIES
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        database::is_ours(database)
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let database = first.database().map(|path| store.cx.database(path)).transpose()?;
        let (format, logs) = match &database {
            Some(database) => (DATABASE, database::logs(database)?),
            None => (TRANSCRIPT, layout::unit(first, others, store.cx)?),
        };
        for logs in log::sessions(&logs) {
            let Some(root) = logs.first() else { continue };
            store.session(format, &root.id, |out| map::session(&logs, database.as_ref(), out))?;
        }
        Ok(())
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        match place.database() {
            Some(path) => database::validate(&cx.database(path)?, checker),
            None => Records::<Record>::validate(&cx.open(place)?, checker),
        }
    }

    schemas! {
        "record" => Record,
        "cold-record" => ColdRecord,
        "session-entry" => SessionEntry,
    }
}
