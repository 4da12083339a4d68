//! Qwen Code: a tree of JSON lines that hold Gemini's content parts.

mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Qwen;

const TRANSCRIPT: &str = "qwen-transcript";

impl Family for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[TRANSCRIPT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let has_parts = json.get("message").is_some_and(|message| message.has("parts"));
        json.has("sessionId")
            && !matches!(Record::decode(json), None | Some(Record::Unknown(_)))
            && (has_parts || json.has("systemPayload"))
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["claude-code"]
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, _: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        let id = id_or_fallback(layout::session_id(first, store.cx), &input)?;
        store.session(TRANSCRIPT, &id, |out| map::session(&input, others, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Records::<Record>::validate(&cx.open(place)?, checker)
    }

    schemas! {
        "record" => Record,
        "subagent-meta" => SubagentMeta,
    }
}
