//! GitHub Copilot CLI: a log of events for each session, with its subagents in between.

mod document;
mod index;
mod map;
mod schema;
mod workspace;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Listed, Place, Store, file_name, id_or_fallback};
use crate::container::Input;
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct CopilotCli;

const EVENTS: &str = "copilot-cli-events";
const DOCUMENT: &str = "copilot-cli-document";

/// What a client adds around a prompt.
const WRAPPERS: &[&str] = &["current_datetime", "reminder", "system_reminder", "attachments"];

fn is_document(input: &Input) -> Result<bool> {
    const LOG: [&str; 5] = ["type", "data", "id", "parentId", "timestamp"];
    let key = input.is_document(&LOG, &["sessionId", "startTime", "chatMessages", "timeline"])?;
    Ok(key == Some(true))
}

/// The session's own folder, which the flat generation lacks.
fn folder(input: &Input) -> Option<&Path> {
    input.path().filter(|path| file_name(path) == "events.jsonl")?.parent()
}

impl Family for CopilotCli {
    fn name(&self) -> &'static str {
        "copilot-cli"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[EVENTS, DOCUMENT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let has = |key: &str| json.get("data").is_some_and(|data| data.has(key));
        match Record::decode(json) {
            None | Some(Record::Unknown(_)) => {
                json.has("chatMessages") && (json.has("sessionId") || json.has("timeline"))
            }
            Some(Record::Start(_)) => has("sessionId") && !has("vscodeVersion"),
            // Copilot Chat's transcripts have these kinds too, with fewer members.
            Some(
                Record::UserMessage(_)
                | Record::AssistantMessage(_)
                | Record::Turn(_)
                | Record::ToolStart(_)
                | Record::ToolComplete(_),
            ) => ["transformedContent", "interactionId", "outputTokens", "toolTelemetry"]
                .into_iter()
                .any(has),
            Some(_) => json.has("data") && json.has("parentId"),
        }
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        if is_document(&input)? {
            return document::read(&input, store);
        }
        let named = store.cx.peek::<Record, _>(first, |record| match record {
            Record::Start(line) => line.data()?.session_id().map(String::from),
            _ => None,
        });
        let id = named.or_else(|| Some(file_name(folder(&input)?).to_owned()));
        let id = id_or_fallback(id.filter(|id| !id.is_empty()), &input)?;
        store.session(EVENTS, &id, |out| map::session(first, &input, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        if is_document(&input)? {
            let listed = Listed::open(&input, document::LISTS)?;
            return listed.validate::<Document, ChatMessage>(document::MESSAGES, checker);
        }
        Records::<Record>::validate(&input, checker)
    }

    schemas! {
        "record" => Record,
        "document" => Document,
        "editor-metadata" => EditorMetadata,
    }
}
