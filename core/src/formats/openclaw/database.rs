//! The tables of an agent's database. Others hold credentials, or repeat the transcripts.

use super::log::{About, Log};
use super::{ColdRecord, Record, SessionEntry};
use crate::container::Input;
use crate::container::json::Checker;
use crate::container::sqlite::{Cell, Database, Row, Table};
use crate::formats::Records;
use crate::formats::support::Sink;
use crate::model::{Diagnostic, DiagnosticCode, Result};
use std::collections::{BTreeMap, BTreeSet};

const ID: &str = "session_id";

const EVENTS: Table =
    Table::new("transcript_events", &[ID, "seq", "event_json", "event_zstd"]).keyed_by(2);
const ARCHIVES: Table = Table::new(
    "session_transcript_archives",
    &[ID, "generation", "session_key", "created_at", "archive_blob"],
)
.keyed_by(2);
const COLD: Table =
    Table::new("session_transcript_cold_archives", &[ID, "archive_name", "archive_blob"]);
const CHUNKS: Table = Table::new(
    "session_transcript_cold_archive_chunks",
    &[ID, "chunk_index", "archive_name", "archive_blob"],
)
.keyed_by(2);
#[rustfmt::skip]
const WINDOWS: Table = Table::new("session_windows", &[
    ID, "session_key", "previous_session_id", "reason", "created_at", "channel", "spawned_by",
    "parent_session_key", "display_name",
]);
#[rustfmt::skip]
const NODES: Table = Table::new("session_nodes", &[
    "session_key", "entry_json", "label", "display_name", "archived_at", "fork_source_session_id",
]);

pub(super) const WITH_ENTRIES: &[&Table] = &[&EVENTS, &ARCHIVES, &COLD, &CHUNKS];

pub(super) fn is_ours(database: &Database) -> Result<bool> {
    database.has(&EVENTS, &[ID, "seq", "event_json"])
}

/// The transcripts that it holds, by one step in an index for each.
pub(super) fn ids(database: &Database) -> Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for table in [&EVENTS, &ARCHIVES, &COLD] {
        let mut last = Cell::from("");
        while let Some(row) =
            database.select(table).columns(&[]).after(ID, last.clone()).order(&[ID]).first()?
            && *row.cell(ID) != last
        {
            last = row.cell(ID).clone();
            ids.extend(text(&row, ID));
        }
    }
    Ok(ids)
}

fn text(row: &Row, column: &str) -> Option<String> {
    row.text(column).map(String::from)
}

pub(super) fn logs(database: &Database) -> Result<Vec<Log>> {
    let new = |id: String| (id.clone(), Log { id, is_first: true, ..Log::default() });
    let mut logs: BTreeMap<_, _> = ids(database)?.into_iter().map(new).collect();
    let archives = database.select(&ARCHIVES).columns(&["session_key", "created_at"]);
    for row in archives.order(&["created_at"]).rows()? {
        if let Some(log) = row.text(ID).and_then(|id| logs.get_mut(&*id)) {
            (log.key, log.closed) = (text(&row, "session_key"), row.time("created_at"));
        }
    }
    for row in database.select(&WINDOWS).rows()? {
        let Some(log) = row.text(ID).and_then(|id| logs.get_mut(&*id)) else { continue };
        (log.key, log.started) = (text(&row, "session_key"), row.time("created_at"));
        let parent = text(&row, "parent_session_key").filter(|_| log.is_of_kind("subagent"));
        log.spawned_by = text(&row, "spawned_by").or(parent);
        let previous = text(&row, "previous_session_id");
        (log.is_first, log.closed) = (previous.is_none(), None);
        let is_copy = matches!(row.text("reason").as_deref(), Some("fork" | "rewind" | "switch"));
        log.about.original = previous.filter(|_| is_copy);
        (log.about.title, log.about.channel) = (text(&row, "display_name"), text(&row, "channel"));
    }
    let mut logs: Vec<_> = logs.into_values().collect();
    logs.sort_by_key(|log| log.started.or(log.closed));
    Ok(logs)
}

/// Adds what a transcript's conversation tells of it.
pub(super) fn about(database: &Database, log: &Log, out: &mut Sink<'_>) -> Result<About> {
    let own = log.about.clone();
    let key = log.key.as_deref().unwrap_or_default();
    let Some(mut row) = database.select(&NODES).equal("session_key", key).first()? else {
        return Ok(own);
    };
    let entry = out.cell::<SessionEntry, _>(&mut row, "entry_json", |_, it| Ok(About::from(it)))?;
    let entry = entry.unwrap_or_default();
    let forked = text(&row, "fork_source_session_id").or(entry.original);
    Ok(About {
        title: text(&row, "label").or(own.title).or(text(&row, "display_name")).or(entry.title),
        channel: own.channel.or(entry.channel),
        original: own.original.or(forked.filter(|_| log.is_first)),
        is_archived: entry.is_archived || row.time("archived_at").is_some(),
        ..entry
    })
}

/// The rows of one transcript, in the order of their age.
pub(super) struct Rows {
    pub archives: Vec<Row>,
    pub cold: Vec<Row>,
    pub events: Vec<Row>,
}

pub(super) fn rows(database: &Database, id: &str) -> Result<Rows> {
    let select = |table, order| database.select(table).equal(ID, id).order(order).rows();
    database.snapshot(|| {
        let (mut archives, chunks) = (select(&ARCHIVES, &[])?, select(&CHUNKS, &["chunk_index"])?);
        archives.sort_by_key(|row| row.time("created_at"));
        let cold = if chunks.is_empty() { select(&COLD, &[])? } else { chunks };
        Ok(Rows { archives, cold, events: select(&EVENTS, &["seq"])? })
    })
}

/// The column that holds an event. A long one is compressed.
pub(super) fn body(event: &Row) -> &'static str {
    if *event.cell("event_json") == Cell::Null { "event_zstd" } else { "event_json" }
}

/// A cold archive is in its row, or in a file that is named by its digest.
pub(super) fn cold(
    database: &Database,
    row: &mut Row,
    out: &mut Sink<'_>,
) -> Result<Option<Input>> {
    if let Some(blob) = row.take("archive_blob")? {
        return Ok(Some(blob));
    }
    let is_digest = |name: &str| name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = row.text("archive_name");
    let name = name.filter(|name| name.strip_suffix(".jsonl.zst").is_some_and(is_digest));
    let folder = database.path().parent().map(|folder| folder.with_file_name("sessions"));
    let path = folder.zip(name).map(|(folder, name)| folder.join("cold").join(&*name));
    let input = path.map_or(Ok(None), |path| out.cx.companion(&path))?;
    if input.is_none() && out.cx.companions {
        let gone = row.damage("the file of this archive is gone");
        out.report([Diagnostic { code: DiagnosticCode::MissingSource, ..gone }]);
    }
    Ok(input)
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for mut row in database.select(&NODES).rows()? {
        checker.cell::<SessionEntry>(&mut row, "entry_json")?;
    }
    for id in ids(database)? {
        let Rows { archives, cold, events } = rows(database, &id)?;
        let checks = [Records::<Record>::validate, Records::<ColdRecord>::validate];
        for (rows, check) in [archives, cold].into_iter().zip(checks) {
            for mut row in rows {
                row.take("archive_blob")?.map_or(Ok(()), |blob| check(&blob, checker))?;
            }
        }
        checker.line = None;
        for mut row in events {
            let column = body(&row);
            checker.cell::<Record>(&mut row, column)?;
        }
    }
    Ok(())
}
