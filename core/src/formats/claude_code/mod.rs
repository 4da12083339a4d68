//! Claude Code: a tree of JSON lines for each session, and one for each subagent.

mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct ClaudeCode;

const TRANSCRIPT: &str = "claude-code-transcript";

impl Family for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[TRANSCRIPT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let linked = json.has("parentUuid") || json.has("isSidechain");
        match Record::decode(json) {
            None | Some(Record::Unknown(_)) => linked && json.has("sessionId"),
            Some(Record::User(_) | Record::Assistant(_)) => {
                json.has("message") && (linked || json.has("sessionId"))
            }
            Some(Record::Summary(_)) => json.has("leafUuid"),
            Some(Record::FileHistory(_)) => json.has("snapshot"),
            Some(_) => linked || json.has("sessionId"),
        }
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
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
