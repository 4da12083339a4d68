//! Kiro: the five stores of its CLI and its IDE.

pub mod classic;
pub mod cli;
pub mod ide;
mod layout;
mod map;
mod schema;
pub mod session;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Listed, Place, Store, file_name};
use crate::container::json::{Checker, Decode, Json, Native};
use crate::container::sqlite::{Database, Table};
use crate::container::{Input, Probe};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Kiro;

const SESSION: &str = "kiro-session";
const LOG: &str = "kiro-cli-log";
const CLASSIC: &str = "kiro-cli-conversation";
const WORKSPACE: &str = "kiro-workspace-session";
const CHAT: &str = "kiro-chat";

/// The format that a record, or the start of a document, gives away.
fn format_of(json: Json<'_>) -> Option<&'static str> {
    let history = || json.get("history").into_iter().flat_map(Json::children);
    let payload = json.peek::<session::Payload<'_>>("payload");
    let is_entry = !matches!(payload, None | Some(session::Payload::Unknown(_)));
    let is_line = !matches!(cli::Record::decode(json)?, cli::Record::Unknown(_));
    if is_line && json.has("version") || json.has_all(&["session_id", "session_state"]) {
        Some(LOG)
    } else if is_entry && json.has_all(&["id", "timestamp"]) && !json.has("type")
        || json.has_all(&["schemaVersion", "agentMode", "workspacePaths"])
    {
        Some(SESSION)
    } else if json.has("conversation_id") && history().any(|entry| entry.has("user")) {
        Some(CLASSIC)
    } else if history().any(|entry| entry.has("executionId"))
        || json.has_all(&["history", "sessionId"])
            && (json.has("autonomyMode") || json.has("sessionType"))
    {
        Some(WORKSPACE)
    } else {
        let marks = ["executionId", "actionId", "chat"].into_iter().filter(|key| json.has(key));
        (marks.count() > 1).then_some(CHAT)
    }
}

fn format_at(place: &Place, cx: &Context) -> Result<&'static str> {
    let path = place.path().unwrap_or(Path::new(""));
    match path.ancestors().nth(2).map(file_name) {
        _ if layout::folder(path).is_some() => return Ok(SESSION),
        _ if file_name(path).ends_with(".chat") => return Ok(CHAT),
        Some("workspace-sessions") => return Ok(WORKSPACE),
        Some("sessions") if path.parent().is_some_and(|it| it.ends_with("cli")) => return Ok(LOG),
        _ => {}
    }
    let input = cx.open(place)?;
    let by_shape = |json: Json<'_>| match () {
        () if json.has("conversation_id") => Some(CLASSIC),
        () if json.has("history") => Some(WORKSPACE),
        () => (json.has("role") || json.has("payload")).then_some(SESSION),
    };
    let told = Probe::search(&input, |probe| probe.records().find_map(format_of))?;
    let guessed = || Probe::search(&input, |probe| probe.records().find_map(by_shape));
    Ok(told.map_or_else(guessed, |told| Ok(Some(told)))?.unwrap_or(LOG))
}

impl Family for Kiro {
    fn name(&self) -> &'static str {
        "kiro"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[SESSION, LOG, CLASSIC, WORKSPACE, CHAT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        format_of(json).is_some()
    }

    fn may_own(&self, json: Json<'_>) -> bool {
        matches!(session::Record::decode(json), Some(session::Record::Flat(_)))
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["continue"]
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&classic::map::CURRENT, &classic::map::OLDER]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(database.has(&classic::map::CURRENT, &["key", "conversation_id", "value"])?
            || database.has(&classic::map::OLDER, &["key", "value"])?)
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database() {
            return classic::map::database(&store.cx.database(path)?, store);
        }
        let input = store.cx.open(first)?;
        let logs: Vec<_> = others.iter().filter(|it| layout::is_log(it)).map(|it| &**it).collect();
        match format_at(first, store.cx)? {
            SESSION => session::map::read(&input, &logs, store),
            LOG => cli::map::read(&input, &logs, store),
            CLASSIC => classic::map::file(&input, store),
            WORKSPACE => ide::map::session(&input, store),
            _ => ide::map::chat(&input, store),
        }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        if let Some(path) = place.database() {
            return classic::map::validate(&cx.database(path)?, checker);
        }
        let input = cx.open(place)?;
        let listed = |way| Listed::open(&input, &[way]);
        match format_at(place, cx)? {
            SESSION if is_header(&input) => header::<session::Header>(&input, checker),
            LOG if is_header(&input) => header::<cli::Header>(&input, checker),
            SESSION => Records::<session::Record>::validate(&input, checker),
            LOG => Records::<cli::Record>::validate(&input, checker),
            CLASSIC => listed("history")?
                .validate::<classic::Conversation, classic::Exchange>("history", checker),
            WORKSPACE => {
                listed("history")?.validate::<ide::Session, ide::Entry>("history", checker)
            }
            _ => listed("chat")?.validate::<ide::ChatFile, ide::Message>("chat", checker),
        }
    }

    schemas! {
        "session-record" => session::Record,
        "session-header" => session::Header,
        "cli-record" => cli::Record,
        "cli-header" => cli::Header,
        "classic-conversation" => classic::Conversation,
        "ide-session" => ide::Session,
        "ide-index-entry" => ide::IndexEntry,
        "ide-execution" => ide::Execution,
        "ide-chat" => ide::ChatFile,
    }
}

/// Whether the file is the header that lies beside a log, and not the log.
fn is_header(input: &Input) -> bool {
    let key = input.first_key().ok().flatten();
    matches!(key.as_deref(), Some("session_id" | "schemaVersion"))
}

fn header<T: Native>(input: &Input, checker: &mut Checker) -> Result<()> {
    let document = Listed::open(input, &[])?;
    checker.found.extend(document.diagnostics());
    checker.value::<T::At<'_>>(document.head());
    Ok(())
}
