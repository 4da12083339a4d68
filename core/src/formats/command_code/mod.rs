//! Command Code: JSON lines for each session, flat in versions 1 and 2 and a tree in version 3.

mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, id_or_fallback, is_uuid, stem};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct CommandCode;

const TREE: &str = "command-code-tree";
const FLAT: &str = "command-code-flat";

/// pi's entries are alike, but keep the model and usage inside the message.
fn is_own_entry(json: Json<'_>) -> bool {
    let Some(Record::Message(entry)) = Record::decode(json) else { return false };
    let is_reply =
        json.has("model") || entry.usage().is_some_and(|it| it.json().has("inputTokens"));
    let is_own =
        |it: Message<'_>| !it.json().has("timestamp") && (is_reply || it.json().has("meta"));
    json.has("parentId") && entry.message().is_some_and(is_own)
}

impl Family for CommandCode {
    fn name(&self) -> &'static str {
        "command-code"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[TREE, FLAT]
    }

    /// The header alone is the same as pi's, so the lines after it decide.
    fn resembles(&self) -> &'static [&'static str] {
        &["pi"]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let is_flat = json.has_all(&["role", "content", "sessionId", "timestamp"]);
        (is_flat && !json.has("type")) || is_own_entry(json)
    }

    fn is_spare(&self, name: &str) -> bool {
        [".checkpoints.jsonl", ".prompts.jsonl"].iter().any(|end| name.ends_with(end))
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        let start = store.cx.peek::<Record, _>(first, |record| match record {
            Record::Unknown(_) => None,
            Record::Header(header) => Some((TREE, header.id().map(String::from))),
            Record::Flat(line) => Some((FLAT, line.session_id().map(String::from))),
            _ => Some((TREE, None)),
        });
        let (format, id) = start.unwrap_or((TREE, None));
        // A fork of a flat file may keep the id of its parent in its lines.
        let name = first.path().map(stem).filter(|it| is_uuid(it));
        let id = name.map(String::from).or(id).filter(|id| !id.is_empty());
        let id = id_or_fallback(id, &input)?;
        store.session(format, &id, |out| map::session(&input, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Records::<Record>::validate(&cx.open(place)?, checker)
    }

    schemas! {
        "record" => Record,
        "session-meta" => SessionMeta,
    }
}
