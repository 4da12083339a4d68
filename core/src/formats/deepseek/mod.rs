//! DeepSeek Harness: a log of events for each session, and one for each subagent.

mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, fallback_id};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct DeepSeek;

const LOG: &str = "deepseek-log";

impl Family for DeepSeek {
    fn name(&self) -> &'static str {
        "deepseek"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[LOG]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        match Record::decode(json) {
            None | Some(Record::Unknown(_)) => false,
            Some(Record::Header(_)) => json.has("delegationDepth") || json.has("isSeeded"),
            Some(_) => json.has_all(&["seq", "time", "data"]),
        }
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["pi"]
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        let identity = layout::identify(first, store.cx);
        let id = match identity.owner.as_ref().unwrap_or(&identity.id) {
            id if id.is_empty() => fallback_id(&input)?,
            id => id.clone(),
        };
        store.session(LOG, &id, |out| map::session(&input, &identity, others, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Records::<Record>::validate(&cx.open(place)?, checker)
    }

    schemas! {
        "record" => Record,
    }
}
