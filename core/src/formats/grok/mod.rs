//! Grok Build: a folder for each session and each subagent, with a log of what the interface showed
//! and another of what the model is sent.

mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Json, Native, Str, Text};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Grok;

const UPDATES: &str = "grok-updates";
const HISTORY: &str = "grok-chat-history";

/// Whether a log is the model's context, and not the updates.
fn is_history(place: &Place, cx: &Context) -> bool {
    let told = cx.peek::<Record, _>(place, |record| {
        let is_item = record.json().has("type") || record.json().has("role");
        (is_item || Record::is_known(&record)).then_some(is_item)
    });
    told.unwrap_or(false)
}

impl Family for Grok {
    fn name(&self) -> &'static str {
        "grok"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[UPDATES, HISTORY]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let kind = json.peek::<Str<'_>>("type").or_else(|| json.peek("role"));
        let prose = json.peek::<Text<'_>>("content");
        match kind.as_deref() {
            Some("system") => prose.is_some_and(|it| it.undecoded().starts_with(b"You are Grok")),
            Some("user") => json.has("prompt_index") || json.has("synthetic_reason"),
            Some("assistant") => prose.is_some() && json.has("model_id") && !json.has("timestamp"),
            Some(_) => false,
            // A capture of the protocol itself has `jsonrpc`.
            None => Record::is_known(&json.into()) && !json.has("jsonrpc"),
        }
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        map::session(first, others, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        if is_history(place, cx) {
            return Records::<Item>::validate(&input, checker);
        }
        Records::<Record>::validate(&input, checker)
    }

    schemas! {
        "record" => Record,
        "chat-history" => Item,
        "summary" => Summary,
        "subagent-meta" => Subagent,
        "compaction-checkpoint" => Checkpoint,
    }
}
