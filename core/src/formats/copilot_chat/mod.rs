//! VS Code Copilot Chat. The editor writes these files, so its forks and other chat extensions
//! share the format.

mod debug_log;
mod legacy;
mod loader;
mod map;
mod reader;
mod schema;
mod stored;
mod transcript;
mod workspace;

pub(crate) use map::names::provider_id;
pub use reader::SessionReader;
pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, file_name, stem};
use crate::container::json::{Checker, Decode, Json, Native};
use crate::container::sqlite::{Database, Table};
use crate::container::{Input, Probe};
use crate::model::Result;
use std::path::{Path, PathBuf};
use stored::Stored;

pub(crate) struct CopilotChat;

const LOG: &str = "copilot-chat-log";
const FLAT: &str = "copilot-chat-flat";
const ROW: &str = "copilot-chat-database";
const EXPORT: &str = "copilot-chat-export";
const TRANSCRIPT: &str = "copilot-chat-transcript";

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Flat,
    Log,
    Transcript,
}

impl Container {
    fn of(input: &Input) -> Result<Self> {
        Ok(match input.first_key()?.as_deref() {
            Some("kind" | "k" | "v" | "i") => Self::Log,
            Some("type" | "data" | "parentId") => Self::Transcript,
            Some("version" | "requests" | "requesterUsername" | "responderUsername") => Self::Flat,
            _ => {
                let is_lines = input.path().is_some_and(|path| file_name(path).ends_with(".jsonl"));
                let by_content = Probe::search(input, |it| it.records().find_map(Self::of_record))?;
                by_content.unwrap_or(if is_lines { Self::Log } else { Self::Flat })
            }
        })
    }

    fn of_record(json: Json<'_>) -> Option<Self> {
        if TranscriptEvent::decode(json).is_some_and(|event| TranscriptEvent::is_known(&event)) {
            Some(Self::Transcript)
        } else if LogEntry::is_known(&json.into()) {
            Some(Self::Log)
        } else {
            is_session(json).then_some(Self::Flat)
        }
    }
}

fn is_session(json: Json<'_>) -> bool {
    let requests = json.get("requests").filter(|requests| requests.is_array());
    let mut first = requests.into_iter().flat_map(Json::children);
    json.has_any(&["responderUsername", "requesterUsername"])
        || (json.has("sessionId")
            && json.has("creationDate")
            && (requests.is_some() || json.has("version")))
        || first.next().is_some_and(|request| {
            request.has("message") && (request.has("requestId") || request.has("response"))
        })
}

impl Family for CopilotChat {
    fn name(&self) -> &'static str {
        "copilot-chat"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[LOG, FLAT, ROW, EXPORT, TRANSCRIPT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        match Container::of_record(json) {
            Some(Container::Transcript) => {
                json.get("data").is_some_and(|data| data.has("vscodeVersion"))
            }
            Some(Container::Log) => {
                json.get("k").is_some_and(Json::is_array) || json.get("v").is_some_and(is_session)
            }
            flat => flat.is_some(),
        }
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&legacy::ITEMS]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        let has = |key| database.select(&legacy::ITEMS).columns(&[]).equal("key", key).first();
        Ok(has(legacy::KEY)?.is_some() || has(legacy::INDEX)?.is_some())
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database() {
            let sessions = legacy::sessions(&store.cx.database(path)?)?;
            return sessions.into_iter().try_for_each(|stored| map::session(stored, ROW, store));
        }
        let input = store.cx.open(first)?;
        let container = Container::of(&input)?;
        if container == Container::Transcript {
            return transcript::read(first, &input, store);
        }
        let may_grow = container == Container::Log && !input.is_compressed();
        let mut stored = match store.bookmarks().filter(|_| may_grow) {
            Some(bookmarks) => Stored::follow(&input, bookmarks)?,
            None => Stored::open(input.unpacked()?, container == Container::Log)?,
        };
        if container == Container::Log
            && !stored.has_turns()
            && let Some(other) = first
                .path()
                .filter(|_| store.cx.companions)
                .and_then(|log| other_copy(log, store.cx))
        {
            store.carry(std::mem::take(&mut stored.diagnostics));
            return self.read(&Place::File(other), &[], store);
        }
        let is_export = ["version", "sessionId", "creationDate"]
            .iter()
            .all(|key| stored.root.member(key).is_none())
            && first.path().and_then(workspace::storage).is_none();
        map::session(
            stored,
            if container == Container::Log {
                LOG
            } else if is_export {
                EXPORT
            } else {
                FLAT
            },
            store,
        )
    }

    fn record_list(&self, input: &Input) -> Result<Option<&'static str>> {
        Ok((Container::of(input)? == Container::Flat).then_some("requests"))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        if let Some(path) = place.database() {
            let mut sessions = legacy::sessions(&cx.database(path)?)?.into_iter().enumerate();
            return sessions.try_for_each(|(index, stored)| {
                checker.at(index, |checker| SessionReader::new(stored).validate(checker))
            });
        }
        let input = cx.open(place)?;
        match Container::of(&input)? {
            Container::Transcript => Records::<TranscriptEvent>::validate(&input, checker),
            container => {
                SessionReader::new(Stored::open(input.unpacked()?, container == Container::Log)?)
                    .validate(checker)
            }
        }
    }

    #[cfg(feature = "schema")]
    fn schemas(&self) -> Vec<(&'static str, schemars::Schema)> {
        use schemars::schema_for;
        let session = |version: u64| {
            let mut schema = schema_for!(CopilotChatSession);
            let required: &[&str] =
                if version == 1 { &["requests"] } else { &["requests", "version"] };
            schema.insert("required".into(), required.into());
            if let Some(property) = schema.pointer_mut("/properties/version") {
                *property = serde_json::json!({ "const": version });
            }
            schema
        };
        vec![
            ("session-v1", session(1)),
            ("session-v2", session(2)),
            ("session-v3", session(3)),
            ("log-entry", schema_for!(LogEntry)),
            ("transcript-event", schema_for!(TranscriptEvent)),
            ("debug-entry", schema_for!(DebugEntry)),
            ("session-index", schema_for!(SessionIndex)),
            ("editing-state", schema_for!(EditingState)),
        ]
    }
}

/// Where the chat is when its log is only a stub: in the older flat file, or in the transcript.
fn other_copy(log: &Path, cx: &Context) -> Option<PathBuf> {
    let in_store = file_name(log).ends_with(".jsonl")
        && log.parent().is_some_and(|folder| file_name(folder) != "transcripts");
    let transcript = workspace::extension_folder(log, "transcripts")
        .map(|folder| folder.join(format!("{}.jsonl", stem(log))));
    workspace::storage(log).filter(|_| in_store)?;
    [Some(log.with_extension("json")), transcript]
        .into_iter()
        .flatten()
        .find(|path| cx.has_file(path))
}
