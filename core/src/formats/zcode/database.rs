//! The sessions of the database, and the rows of each.

use super::map::Chat;
use super::{DATABASE, MessageInfo, Part, Rewind, SessionRow, UsageRow};
use crate::container::json::{Checker, Document, List, Str};
use crate::container::sqlite::{Database, Row, Table};
use crate::formats::opencode::database::{MESSAGE, PART, Rows, each_row};
use crate::formats::opencode::map::{Head, Link, Spawns, Transcript, families};
use crate::formats::support::{Sink, Store, file_name};
use crate::model::{ChatKind, Result};
use std::collections::HashSet;

#[rustfmt::skip]
static SESSION: Table = Table::new("session", &[
    "id", "parent_id", "task_type", "directory", "title", "title_source", "version", "revert",
    "time_created", "time_updated", "time_archived", "time_deleted",
]);
#[rustfmt::skip]
static USAGE: Table = Table::new("model_usage", &[
    "id", "session_id", "assistant_message_id", "provider_id", "model_id", "started_at", "input_tokens",
    "output_tokens", "reasoning_tokens", "cache_creation_input_tokens", "cache_read_input_tokens",
    "time_to_first_token_ms",
]);
static TOOL: Table = Table::new(
    "tool_usage",
    &["id", "session_id", "tool_call_id", "exit_code", "approval_status", "status"],
);

pub(super) static TABLES: &[&Table] = &[&MESSAGE, &PART, &USAGE];

/// Before its first migrations, only its name told it from opencode's.
pub(super) fn is_extended(database: &Database) -> Result<bool> {
    Ok(database.has(&SESSION, &["task_type"])?
        || database.has(&USAGE, &["assistant_message_id"])?
        || file_name(database.path()) == "db.sqlite")
}

pub(super) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let columns = ["parent_id", "task_type", "time_created", "time_deleted"];
    let rows = database.select(&SESSION).columns(&columns).rows()?;
    let deleted = rows.iter().filter(|row| row.time("time_deleted").is_some());
    let deleted: HashSet<_> = deleted.filter_map(|row| row.text("id")).collect();
    let link = |row: &Row| {
        let is_listed = matches!(
            row.text("task_type").as_deref(),
            Some("fork" | "interactive" | "workflow_parent")
        );
        let parent = row.text("parent_id").filter(|_| !is_listed).map(Into::into);
        Some(Link { id: row.text("id")?.into(), parent, created: row.time("time_created") })
    };
    let families = families(rows.iter().filter_map(link).collect());
    for (id, members) in families.into_iter().filter(|(id, _)| !deleted.contains(&**id)) {
        store.session(DATABASE, &id, |out| {
            out.source_database(database);
            let mut spawns = Spawns::default();
            members.into_iter().try_for_each(|link| chat(database, link, &mut spawns, out))
        })?;
    }
    Ok(())
}

fn chat(database: &Database, link: Link, spawns: &mut Spawns, out: &mut Sink<'_>) -> Result<()> {
    let of_session = |table| database.select(table).equal("session_id", &*link.id).rows();
    let (session, mut rows, calls, tools) = database.snapshot(|| {
        let session = database.select(&SESSION).equal("id", &*link.id).first()?;
        let rows = Rows::copy(database, &link.id, out.cx.detail)?;
        Ok((session, rows, of_session(&USAGE)?, of_session(&TOOL)?))
    })?;
    let Some(mut session) = session else { return Ok(()) };
    let mut head = Head::new(link);
    out.row::<SessionRow, _>(&session, |out, row| {
        describe(&mut head, row, out.cx.agent);
        Ok(())
    })?;
    let messages = std::mem::take(&mut rows.messages);
    let ids: Vec<_> =
        messages.iter().map(|row| row.text("id").unwrap_or_default().into_owned()).collect();
    let undone = out.cell::<Rewind, _>(&mut session, "revert", |_, it| Ok(undone(it, &ids)))?;
    let undone = undone.unwrap_or_default();
    let mut chat = Chat::new(Transcript::start(head, spawns, out)?, calls, &tools, out)?;
    // Only the replies that a fork has copied say so.
    let copied = messages.iter().rposition(is_copy);
    for (at, (row, id)) in messages.into_iter().zip(&ids).enumerate() {
        let flags = (undone.contains(id), Some(at) <= copied);
        chat.message(id, row, rows.take_parts(id), flags, out)?;
    }
    rows.report_rest(database, out);
    chat.end(out)
}

fn is_copy(row: &Row) -> bool {
    let bytes = row.cell("data").bytes().unwrap_or_default();
    let has_origin = |it: Document| {
        MessageInfo::from(it.root()).metadata().is_some_and(|it| it.fork_origin().is_some())
    };
    memchr::memmem::find(bytes, b"forkOrigin").is_some()
        && Document::parse(bytes.into()).is_ok_and(has_origin)
}

fn describe(head: &mut Head, row: SessionRow<'_>, agent: &str) {
    head.add_row(row.opencode(), agent);
    head.title.take_if(|_| row.title_source().as_deref() == Some("default"));
    match (row.task_type().as_deref(), row.opencode().parent_id()) {
        (Some("selection_side_chat"), _) => head.kind = ChatKind::Side,
        (Some("fork" | "interactive"), Some(parent)) => head.add_source(agent, &parent),
        // A restored task is younger than its messages.
        _ => head.may_copy = false,
    }
}

/// The messages that are not on the active branch.
fn undone<'a>(rewind: Rewind<'_>, ids: &'a [String]) -> HashSet<&'a String> {
    let position = |id: Option<Str<'_>>| id.and_then(|id| ids.iter().position(|it| *it == id));
    let kept: HashSet<_> = List::each(rewind.kept_message_ids()).collect();
    let start = match rewind.kept_message_ids() {
        Some(_) => 0,
        None => position(rewind.target_message_id()).unwrap_or(ids.len()),
    };
    let end = position(rewind.branch_cut_after_message_id()).map(|cut| cut + 1);
    let end = end.or_else(|| position(rewind.created_message_id())).unwrap_or(ids.len());
    ids.iter().take(end).skip(start).filter(|id| !kept.contains(id.as_str())).collect()
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    each_row(database, &SESSION, |row| {
        checker.row::<SessionRow>(row);
        checker.cell::<Rewind>(row, "revert")
    })?;
    each_row(database, &USAGE, |row| {
        checker.row::<UsageRow>(row);
        Ok(())
    })?;
    each_row(database, &MESSAGE, |row| checker.cell::<MessageInfo>(row, "data"))?;
    each_row(database, &PART, |row| checker.cell::<Part>(row, "data"))
}
