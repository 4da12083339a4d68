//! Lists the sessions of a database, whichever generations it holds.

mod chat;
mod import;
mod rows;

pub(crate) use rows::{Rows, each_row};

use super::map::{Head, KINDS, Link, Spawns, Transcript, families};
use super::{Boundary, DATABASE, Entry, IMPORT, MessageInfo, Part, Revert, SessionRow};
use crate::container::json::{Checker, Str};
use crate::container::sqlite::{Database, Row, Table};
use crate::formats::support::{Sink, Store};
use crate::model::{Diagnostic, Git, Result};
use import::Task;
use std::collections::HashMap;
use std::path::Path;

#[rustfmt::skip]
const COLUMNS: &[&str] = &[
    "id", "slug", "version", "project_id", "workspace_id", "parent_id", "directory", "title", "agent",
    "revert", "fork_session_id", "fork_boundary", "time_created", "time_updated", "time_archived",
    "cost", "tokens_input", "tokens_output", "tokens_reasoning", "tokens_cache_read",
    "tokens_cache_write",
];
static SESSION: Table = Table::new("session", COLUMNS);
static SESSION_V2: Table = Table::new("session_v2", COLUMNS);
static PROJECT: Table = Table::new("project", &["id", "worktree"]);
static WORKSPACE: Table = Table::new("workspace", &["id", "branch"]);
/// An error keeps the headers of the provider's response.
pub(crate) static MESSAGE: Table =
    Table::new("message", &["id", "session_id", "time_created", "sequence", "data"])
        .without_members(&["set-cookie"]);
pub(crate) static PART: Table =
    Table::new("part", &["id", "message_id", "session_id", "time_created", "sequence", "data"]);
static ENTRY: Table =
    Table::new("session_message", &["id", "session_id", "type", "seq", "time_created", "data"]);
static ENTRY_PART: Table =
    Table::new("session_part", &["message_id", "ordinal", "data"]).keyed_by(2);

static BLOB: Table = Table::new("blob", &["hash", "mime", "data"]);

pub(super) static TABLES: &[&Table] = &[&MESSAGE, &PART, &ENTRY, &ENTRY_PART, &BLOB];

/// Only Kilo has this table.
pub(super) fn has_board(path: &Path) -> Result<bool> {
    const BOARD: Table = Table::new("kilo_board", &["rowid"]);
    Database::open(path, &Default::default())?.has(&BOARD, &[])
}

pub(crate) fn has_parts(database: &Database) -> Result<bool> {
    Ok(database.has(&SESSION, &["directory"])?
        && database.has(&MESSAGE, &["session_id", "data"])?
        && database.has(&PART, &["message_id", "data"])?)
}

pub(super) fn has_entries(database: &Database) -> Result<bool> {
    database.has(&ENTRY, &["session_id", "type", "data"])
}

/// Each session's key and small columns. Version 2 leaves behind the rows that it imports.
fn list(
    database: &Database,
    store: &mut Store<'_>,
) -> Result<HashMap<String, Option<(&'static Table, Row)>>> {
    let mut sessions = HashMap::new();
    for table in [&MESSAGE, &ENTRY] {
        sessions.extend(store.owners(database, table)?.into_iter().map(|id| (id, None)));
    }
    for table in [&SESSION, &SESSION_V2] {
        let columns = ["parent_id", "slug", "title", "time_created"];
        for row in database.select(table).columns(&columns).rows()? {
            sessions.extend(row.text("id").map(String::from).map(|id| (id, Some((table, row)))));
        }
    }
    Ok(sessions)
}

pub(super) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let sessions = list(database, store)?;
    let listed = |id: &str| sessions.get(id)?.as_ref();
    let link = |id: &String| {
        let row = listed(id).map(|(_, row)| row);
        let parent = row.and_then(|row| row.text("parent_id")).map(Into::into);
        Link { id: id.clone(), parent, created: row.and_then(|row| row.time("time_created")) }
    };
    let mut titled = HashMap::<_, Vec<_>>::new();
    for (_, row) in sessions.values().flatten() {
        titled.entry(row.text("title")).or_default().push(row);
    }
    for (id, members) in families(sessions.keys().map(link).collect()) {
        let task = listed(&id).map_or(Ok(None), |(_, row)| Task::of(row, database))?;
        let (format, name) = match &task {
            Some(task) if task.is_copy => (IMPORT, &task.id),
            _ => (DATABASE, &id),
        };
        store.session(format, name, |out| {
            out.source_database(database);
            let mut spawns = Spawns::default();
            for link in members {
                let mut head = Head::new(link);
                if let Some((table, _)) = listed(&head.id) {
                    describe(&mut head, table, database, out)?;
                }
                if let Some(task) = task.as_ref().filter(|_| head.id == id) {
                    task.describe(&mut head);
                } else if head.source.is_none() {
                    head.source =
                        namesake(&head, &titled).map(|id| format!("{}:{id}", out.cx.agent));
                }
                chat::read(database, Transcript::start(head, &mut spawns, out)?, out)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Only the title tells where a fork of version 1 comes from: `A`, `A (fork #1)`, `A (fork #2)`.
fn namesake(head: &Head, titled: &HashMap<Option<Str<'_>>, Vec<&Row>>) -> Option<String> {
    let (base, number) = head.title.as_ref()?.strip_suffix(')')?.rsplit_once(" (fork #")?;
    let title = match number.parse::<u64>().ok()? {
        ..2 => base.to_owned(),
        number => format!("{base} (fork #{})", number - 1),
    };
    let alike = titled.get(&Some(title.into()))?;
    let mut found = alike.iter().filter(|row| row.time("time_created") < head.created);
    found.next().filter(|_| found.next().is_none())?.text("id").map(Into::into)
}

fn describe(
    head: &mut Head,
    table: &'static Table,
    database: &Database,
    out: &mut Sink<'_>,
) -> Result<()> {
    let Some(mut row) = database.select(table).equal("id", &*head.id).first()? else {
        return Ok(());
    };
    let linked = |table, key, column| -> Result<Option<String>> {
        let found = database.select(table).equal("id", row.cell(key).clone()).first()?;
        Ok(found.and_then(|found| found.text(column).map(Into::into)))
    };
    head.worktree = linked(&PROJECT, "project_id", "worktree")?;
    if head.parent.is_none() {
        out.header.git = Git::known(linked(&WORKSPACE, "workspace_id", "branch")?, None, None);
    }
    out.row::<SessionRow, _>(&row, |out, it| {
        head.add_row(it, out.cx.agent);
        Ok(())
    })?;
    out.cell::<Revert, _>(&mut row, "revert", |_, it| {
        head.add_revert(it);
        Ok(())
    })?;
    out.cell::<Boundary, _>(&mut row, "fork_boundary", |_, it| {
        head.add_boundary(it);
        Ok(())
    })?;
    Ok(())
}

/// What there is to say if a row of `session_message` is of a kind that is not known.
fn unknown_kind(row: &Row) -> Vec<Diagnostic> {
    let is_known = row.text("type").is_some_and(|kind| KINDS.contains(&&*kind));
    let Some(Ok(record)) = (!is_known).then(|| row.record()) else { return Vec::new() };
    record.root().note_unknown("message", "type");
    record.take_notes()
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for table in [&SESSION, &SESSION_V2] {
        each_row(database, table, |row| {
            checker.row::<SessionRow>(row);
            checker.cell::<Revert>(row, "revert")?;
            checker.cell::<Boundary>(row, "fork_boundary")
        })?;
    }
    each_row(database, &MESSAGE, |row| checker.cell::<MessageInfo>(row, "data"))?;
    each_row(database, &PART, |row| checker.cell::<Part>(row, "data"))?;
    each_row(database, &ENTRY, |row| {
        checker.found.extend(unknown_kind(row));
        checker.cell::<Entry>(row, "data")
    })
}
