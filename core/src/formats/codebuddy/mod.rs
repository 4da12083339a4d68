//! CodeBuddy Code and WorkBuddy: items like those of OpenAI's Responses API, one to a line.

pub mod ide;
mod items;
mod layout;
mod map;
mod prompt;
mod schema;
mod titles;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct CodeBuddy;

const TRANSCRIPT: &str = "codebuddy-transcript";

impl Family for CodeBuddy {
    fn name(&self) -> &'static str {
        "codebuddy"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[TRANSCRIPT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        // Claude Code has some of the same kinds, but writes its times as text.
        json.get("timestamp").is_some_and(Json::is_number)
            && match Record::decode(json) {
                None | Some(Record::Unknown(_)) => false,
                Some(Record::Message(_)) => {
                    let first = json.get("content").and_then(|content| content.children().next());
                    let kind = first.and_then(|block| block.get("type")?.raw_str());
                    let is_linked =
                        json.has("providerData") || (json.has("sessionId") && json.has("cwd"));
                    json.has("role")
                        && (is_linked || matches!(kind, Some(b"input_text" | b"output_text")))
                }
                Some(Record::Reasoning(_)) => json.has("rawContent"),
                Some(Record::Call(_) | Record::CallResult(_)) => json.has("callId"),
                Some(Record::Summary(_)) => json.has("providerData"),
                Some(_) => json.has_any(&["sessionId", "cwd", "id"]),
            }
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
    }
}
