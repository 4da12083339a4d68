//! Hermes Agent: a database for each profile, and the transcripts and snapshots beside it.
//!
//! Read a transcript with [`Records<Record>`](super::Records), and a [`Snapshot`] with
//! [`Owned::parse`](super::Owned::parse).

mod copies;
mod database;
mod entry;
mod map;
mod prompt;
mod schema;
mod usage;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Listed, MAIN, Place, Sink, Store, fallback_id, stem};
use crate::container::Input;
use crate::container::json::{Checker, Json};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use database::{MESSAGES, SESSIONS, USAGE};
use entry::Entry;
use map::Mapper;
use std::path::{Path, PathBuf};

pub(crate) struct Hermes;

const DATABASE: &str = "hermes-database";
const TRANSCRIPT: &str = "hermes-transcript";
const SNAPSHOT: &str = "hermes-snapshot";

impl Family for Hermes {
    fn name(&self) -> &'static str {
        "hermes"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, TRANSCRIPT, SNAPSHOT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        json.get("role").and_then(Json::raw_str) == Some(b"session_meta")
            || json.has("session_id") && json.has("session_start") && json.has("platform")
            || json.has_all(&["base_url", "last_updated", "system_prompt", "message_count"])
    }

    fn may_own(&self, json: Json<'_>) -> bool {
        json.has("role") && json.has("content") || json.has("session_id") && json.has("messages")
    }

    fn tables(&self) -> &'static [&'static Table] {
        const { &[&MESSAGES] }
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(database.has(&MESSAGES, &["session_id", "role", "tool_calls", "timestamp"])?
            && (database.has(&MESSAGES, &["tool_name", "token_count"])?
                || database.has(&SESSIONS, &["source", "started_at"])?))
    }

    /// The file of a subagent or a continuation repeats a part of a session in the database.
    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        let is_spare = |file: &Path| {
            let database = file.parent()?.with_file_name("state.db");
            files.binary_search(&database).ok()?;
            let parts = cx.shared(&database, || database::parts(&database, cx));
            Some(parts.0.contains(id_of(file)))
        };
        let kept = files.iter().filter(|file| is_spare(file) != Some(true));
        kept.map(|file| vec![file.clone()]).collect()
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database() {
            return database::read(&store.cx.database(path)?, store);
        }
        let input = store.cx.open(first)?;
        let named = || first.path().map_or_else(|| fallback_id(&input), |it| Ok(id_of(it).into()));
        let mut mapper = Mapper::default();
        if !is_snapshot(&input) {
            return store.session(TRANSCRIPT, &named()?, |out| {
                out.log::<Record, _>(&input, (), &mut mapper, record)
            });
        }
        let listed = Listed::open(&input, &["messages"])?;
        let snapshot = Snapshot::from(listed.head());
        let id = snapshot.session_id().filter(|id| !id.is_empty());
        store.session(SNAPSHOT, &id.map_or_else(named, |id| Ok(id.into()))?, |out| {
            settings(&mut mapper, out, snapshot.meta());
            out.header.created_at = snapshot.session_start();
            out.header.updated_at = snapshot.last_updated();
            out.elements::<Record>(&listed, "messages", |out, it, no| {
                record(&mut mapper, out, it, no)
            })
        })
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        if let Some(path) = place.database() {
            let database = cx.database(path)?;
            checker.table::<SessionRow>(&database, &SESSIONS, |_, _| Ok(()))?;
            checker.table::<UsageRow>(&database, &USAGE, |_, _| Ok(()))?;
            return checker.table::<Record>(&database, &MESSAGES, |checker, row| {
                checker.cell::<entry::StoredCalls>(row, "tool_calls")
            });
        }
        let input = cx.open(place)?;
        if is_snapshot(&input) {
            Listed::open(&input, &["messages"])?.validate::<Snapshot, Record>("messages", checker)
        } else {
            Records::<Record>::validate(&input, checker)
        }
    }

    schemas! {
        "record" => Record,
        "snapshot" => Snapshot,
        "session-row" => SessionRow,
        "usage-row" => UsageRow,
    }
}

fn id_of(file: &Path) -> &str {
    stem(file).strip_prefix("session_").unwrap_or(stem(file))
}

fn is_snapshot(input: &Input) -> bool {
    let told = input.is_document(&["role"], &["session_id", "messages"]);
    told.is_ok_and(|told| told == Some(true))
}

fn record(mapper: &mut Mapper, out: &mut Sink<'_>, record: Record<'_>, number: u64) -> Result<()> {
    if let Record::Meta(meta) = record {
        settings(mapper, out, meta);
    }
    let entry = Entry::new(record, number.to_string(), None, out)?;
    entry.map_or(Ok(()), |entry| mapper.entry(out, MAIN, entry))
}

fn settings(mapper: &mut Mapper, out: &mut Sink<'_>, meta: Meta<'_>) {
    if let Some(model) = meta.model().filter(|model| !model.is_empty()) {
        mapper.model = Some(model.into());
    }
    if let Some(platform) = meta.platform() {
        map::client(out, &platform);
    }
}
