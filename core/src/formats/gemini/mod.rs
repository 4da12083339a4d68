//! Gemini CLI: a document for each chat, and later a log that revises its own messages.

pub(crate) mod calls;
mod layout;
mod map;
mod project;
pub(crate) mod prompt;
mod prompts;
mod replay;
mod schema;

pub use schema::*;

use super::Records;
use super::gemini_parts::Content;
use super::support::{Context, Family, Listed, Place, Store};
use crate::container::json::{Checker, Json, Str};
use crate::model::Result;
use layout::{Head, Shape};
use std::path::{Path, PathBuf};

pub(crate) struct Gemini;

const LOG: &str = "gemini-log";
const DOCUMENT: &str = "gemini-document";
const CHECKPOINT: &str = "gemini-checkpoint";
const PROMPTS: &str = "gemini-prompts";

fn is_reply(json: Json<'_>, kind: &str) -> bool {
    json.has("id")
        && json.has("content")
        && json.peek::<Str<'_>>("type").is_some_and(|it| it == kind)
}

impl Family for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[LOG, DOCUMENT, CHECKPOINT, PROMPTS]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let list = json.get("history").unwrap_or(json);
        if let Some(first) = list.children().next().filter(|_| list.is_array()) {
            return (first.has("role") && first.has("parts") && !first.has("id"))
                || first.has_all(&["sessionId", "messageId", "message"]);
        }
        (json.has("sessionId") && json.has("projectHash"))
            || json
                .get("messages")
                .is_some_and(|all| all.children().any(|it| is_reply(it, "gemini")))
            || json.has("$rewindTo")
            || json.get("$set").is_some_and(|set| set.has("lastUpdated"))
            || is_reply(json, "gemini")
    }

    fn writer(&self, json: Json<'_>) -> Option<&'static str> {
        json.get("messages")?.children().any(|it| is_reply(it, "qwen")).then_some("qwen")
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?.unpacked()?;
        let head = Head::of(&input)?;
        match head.shape(&input)? {
            Shape::Prompts => prompts::read(&input, store),
            Shape::Checkpoint(way) => map::checkpoint(&input, way, store),
            Shape::Log => map::session(LOG, &input, &head, others, store),
            Shape::Document => map::session(DOCUMENT, &input, &head, others, store),
        }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?.unpacked()?;
        let open = |way| Listed::open(&input, &[way]);
        match Head::of(&input)?.shape(&input)? {
            Shape::Log => Records::<Record>::validate(&input, checker),
            Shape::Document => {
                open("messages")?.validate::<Conversation, Message>("messages", checker)
            }
            Shape::Checkpoint(way) => open(way)?.validate::<Checkpoint, Content>(way, checker),
            Shape::Prompts => open("")?.validate::<LogEntry, LogEntry>("", checker),
        }
    }

    schemas! {
        "record" => Record,
        "document" => Conversation,
        "checkpoint" => Checkpoint,
        "log-entry" => LogEntry,
        "projects" => Projects,
    }
}
