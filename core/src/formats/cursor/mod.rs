//! Cursor: the editor's database, the command line's stores of blobs, and the transcripts of both.

mod layout;
mod map;
mod proto;
mod schema;
mod tables;

pub use schema::*;

use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Json, Str};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use std::path::{Path, PathBuf};
use tables::{BLOBS, ITEMS, META, VALUES};

pub(crate) struct Cursor;

const COMPOSER: &str = "cursor-composer";
const PANEL: &str = "cursor-chat-panel";
const STORE: &str = "cursor-store";
const LINES: &str = "cursor-transcript";
const DOCUMENT: &str = "cursor-transcript-document";
const TEXT: &str = "cursor-transcript-text";

fn is_store(database: &Database) -> Result<bool> {
    Ok(database.has(&BLOBS, &["id", "data"])? && database.has(&META, &["key", "value"])?)
}

impl Family for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[COMPOSER, PANEL, STORE, LINES, DOCUMENT, TEXT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let has_only = |json: Json<'_>, keys: &[&str]| {
            json.has(keys[0]) && json.children().all(|member| keys.contains(&&*member.key()))
        };
        if let Some(messages) = json.get("messages") {
            let keys = ["role", "text", "thinking", "toolCalls", "toolResult"];
            return has_only(json, &["messages", "mode", "turnEnded"])
                && (json.has("mode") || json.has("turnEnded"))
                && messages.children().take(1).all(|first| has_only(first, &keys));
        }
        match json.peek::<Str<'_>>("type").as_deref() {
            Some("turn_ended") => has_only(json, &["status", "type", "error"]),
            Some(_) => false,
            None => {
                has_only(json, &["role", "message"])
                    && json.get("message").is_some_and(|body| has_only(body, &["content"]))
            }
        }
    }

    fn recognises_start(&self, head: &[u8]) -> bool {
        // What follows such a key in YAML is indented, or a list.
        let mut lines = head.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end);
        lines.next().is_some_and(|line| line == b"user:")
            && lines.next().and_then(<[u8]>::first).is_some_and(|byte| !b" \t-#".contains(byte))
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["copilot-chat"]
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&VALUES, &ITEMS, &BLOBS]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        let has = |key| database.select(&ITEMS).columns(&[]).equal("key", key).first();
        Ok(is_store(database)?
            || database.has(&VALUES, &["key", "value"])?
            || has(tables::PANEL)?.is_some()
            || has(tables::WORKSPACE_INDEX)?.is_some())
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let Some(path) = first.database() else {
            return map::transcript::read(first, others, store);
        };
        let database = store.cx.database(path)?;
        match is_store(&database)? {
            true => map::store::read(database, store),
            false => map::editor::read(&database, store),
        }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            return map::transcript::validate(&cx.open(place)?, checker);
        };
        let database = cx.database(path)?;
        match is_store(&database)? {
            true => tables::validate_store(&database, checker),
            false => tables::validate_editor(&database, checker),
        }
    }

    schemas! {
        "composer" => Composer,
        "composer-index" => ComposerIndex,
        "bubble" => Bubble,
        "tool-output" => ToolOutput,
        "request-context" => RequestContext,
        "chat-panel" => ChatPanel,
        "store-meta" => StoreMeta,
        "chat-meta" => ChatMeta,
        "model-message" => ModelMessage,
        "transcript-line" => TranscriptLine,
        "transcript-document" => Transcript,
    }
}
