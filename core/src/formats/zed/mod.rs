//! Zed's own agent: each thread is one JSON document, compressed, in a row of `threads.db`.

mod map;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Sink, Store, Tree, fallback_id, file_name};
use crate::container::json::{Checker, Json, Str};
use crate::container::sqlite::{Cell, Database, Row, Table};
use crate::model::{Diagnostic, Error, ErrorCode, Result};
use map::Session;
use std::collections::HashMap;
use std::path::PathBuf;

pub(crate) struct Zed;

const DATABASE: &str = "zed-database";
const DOCUMENT: &str = "zed-thread";

#[rustfmt::skip]
const THREADS: Table = Table::new("threads", &[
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

impl Family for Zed {
    fn name(&self) -> &'static str {
        "zed"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, DOCUMENT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let first = json.get("messages").and_then(|messages| messages.children().next());
        let has = |key| first.is_some_and(|first| first.has(key));
        let version = json.peek::<Str<'_>>("version");
        match json.has("summary") {
            true => json.has("updated_at") && (has("segments") || has("tool_uses")),
            false if first.is_none() => json.has("request_token_usage") && json.has("title"),
            false => has("User") && (version.is_some() || json.has("title") && !json.has("schema")),
        }
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&THREADS]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        database.has(&THREADS, &["id", "summary", "data_type", "data"])
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.path().filter(|path| file_name(path) == "data.mdb") {
            let message = "Zed's earlier LMDB store is not read";
            let error = Error::new(ErrorCode::UnknownFormat, message).at(path);
            return store.report(vec![Diagnostic::aside(&error)]);
        }
        let Some(path) = first.database() else {
            let input = store.cx.open(first)?;
            let id = fallback_id(&input)?;
            return store.session(DOCUMENT, &id, |out| {
                let listed = out.tolerate(Listed::open(&input, &["messages"]))?;
                listed.map_or(Ok(()), |listed| Session::default().thread(&listed, &id, None, out))
            });
        };
        let database = store.cx.database(path)?;
        let all = listings(&database)?;
        let by_id: HashMap<_, _> = all.iter().map(|thread| &thread.id).zip(0..).collect();
        for threads in Tree::families(&all, |thread| by_id.get(thread.parent.as_ref()?).copied()) {
            let Some(root) = threads.first() else { continue };
            store.session(DATABASE, &root.id, |out| session(&database, &threads, out))?;
        }
        Ok(())
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            let listed = Listed::open(&cx.open(place)?, &["messages"])?;
            return listed.validate::<Thread, Message>("messages", checker);
        };
        let database = cx.database(path)?;
        for Listing { key, .. } in listings(&database)? {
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

    schemas! {
        "thread" => Thread,
    }
}
