//! Antigravity: a database of protobuf steps for each conversation, and a transcript of the same.
//!
//! ```
//! use agentscroll::formats::{Owned, antigravity::Record};
//!
//! let line = r#"{"step_index": 3, "type": "PLANNER_RESPONSE", "content": "Done."}"#;
//! let record = Owned::<Record>::parse(line)?;
//! let Record::Response(step) = record.get() else { unreachable!() };
//! assert_eq!(step.content().unwrap().get(), "Done.");
//! # Ok::<(), agentscroll::Error>(())
//! ```

mod database;
mod index;
mod layout;
mod map;
mod proto;
mod schema;
mod session;
mod transcript;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Json};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Antigravity;

const DATABASE: &str = "antigravity-database";
const TRANSCRIPT: &str = "antigravity-transcript";

impl Family for Antigravity {
    fn name(&self) -> &'static str {
        "antigravity"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, TRANSCRIPT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let is_upper = |kind: &[u8]| kind.iter().all(|it| it.is_ascii_uppercase() || *it == b'_');
        json.has("step_index")
            && json.has("source")
            && json.get("type").and_then(Json::raw_str).is_some_and(is_upper)
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&database::STEPS]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        database.has(&database::STEPS, &["idx", "step_type", "step_payload"])
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(&files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        session::read(first, others, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        match place.database() {
            Some(path) => database::validate(&cx.database(path)?, checker),
            None => Records::<Record>::validate(&cx.open(place)?, checker),
        }
    }

    schemas! {
        "record" => Record,
        "history-entry" => HistoryEntry,
        "conversation-cache" => ConversationCache,
        "subagent" => Subagent,
    }
}
