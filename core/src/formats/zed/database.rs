//! The rows of `threads.db`.

use super::map::Session;
use super::{DATABASE, Message, Thread, map};
use crate::container::json::Checker;
use crate::container::sqlite::{Cell, Database, Row, Table};
use crate::formats::support::{Listed, Sink, Store, kin};
use crate::model::{Diagnostic, ErrorCode, Result};
use std::collections::HashMap;

#[rustfmt::skip]
pub(super) const THREADS: Table = Table::new("threads", &[
    "id", "summary", "updated_at", "data_type", "data", "parent_id", "folder_paths",
    "folder_paths_order", "created_at",
]).without_members(&["remote_url"]);

/// A row of `threads` before it is read.
struct Listing {
    key: Cell,
    id: String,
    parent: Option<String>,
}

/// A reader holds up Zed's saves, so no query reads more than the index or one row.
fn listings(database: &Database) -> Result<Vec<Listing>> {
    const SCHEMA: Table = Table::new("sqlite_master", &["name"]);
    // Without this index, the way to `parent_id` leads through the row's whole blob.
    let is_indexed =
        database.select(&SCHEMA).equal("name", "threads_list_metadata").first()?.is_some();
    let asks_each = !is_indexed && database.has(&THREADS, &["parent_id"])?;
    let listing = |row: Row| {
        let key = row.cell("id").clone();
        let query = database.select(&THREADS).columns(&["parent_id"]).equal("id", key.clone());
        let parent = match asks_each.then(|| query.first()) {
            Some(Ok(row)) => row.and_then(|row| row.text("parent_id").map(String::from)),
            Some(Err(error)) if error.code() != ErrorCode::Database => return Err(error),
            // A damaged row is reported when it is read.
            Some(Err(_)) => None,
            None => row.text("parent_id").map(String::from),
        };
        Ok(Listing { key, id: row.text("id").unwrap_or_default().into(), parent })
    };
    let columns: &[_] = if is_indexed { &["parent_id"] } else { &[] };
    database.select(&THREADS).columns(columns).rows()?.into_iter().map(listing).collect()
}

/// The thread in a row, or why there is none.
fn body(row: &mut Row) -> Result<Result<Listed, Diagnostic>> {
    if !matches!(row.text("data_type").as_deref(), Some("zstd" | "json")) {
        return Ok(Err(row.damage("`data_type` is not known")));
    }
    Ok(match row.take("data")?.map(|input| Listed::open(&input, &["messages"])) {
        Some(Ok(listed)) => Ok(listed),
        Some(Err(error)) if error.code() == ErrorCode::Cancelled => return Err(error),
        Some(Err(error)) => Err(row.damage_in("data", &(&error).into())),
        None => Err(row.damage("`data` is empty")),
    })
}

fn session(database: &Database, threads: &[&Listing], out: &mut Sink<'_>) -> Result<()> {
    out.source_database(database);
    let mut session = Session::default();
    for Listing { key, id, parent } in threads {
        let row = database.select(&THREADS).equal("id", key.clone()).first();
        let Some(Some(mut row)) = out.tolerate(row)? else { continue };
        if *id == out.header.id {
            map::columns(&row, &mut out.header);
        }
        out.header.updated_at = out.header.updated_at.max(row.time("updated_at"));
        match body(&mut row)? {
            Ok(listed) => session.thread(&listed, id, parent.as_deref(), out)?,
            Err(damage) => out.report([damage]),
        }
    }
    Ok(())
}

pub(super) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let all = listings(database)?;
    let by_id: HashMap<_, _> = all.iter().map(|thread| &thread.id).zip(0..).collect();
    for threads in kin::families(&all, |thread| by_id.get(thread.parent.as_ref()?).copied()) {
        let Some(root) = threads.first() else { continue };
        store.session(DATABASE, &root.id, |out| session(database, &threads, out))?;
    }
    Ok(())
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for Listing { key, .. } in listings(database)? {
        let Some(mut row) = database.select(&THREADS).equal("id", key).first()? else {
            continue;
        };
        match body(&mut row)? {
            Ok(listed) => listed.validate::<Thread, Message>("messages", checker)?,
            Err(damage) => checker.found.push(damage),
        }
    }
    Ok(())
}
