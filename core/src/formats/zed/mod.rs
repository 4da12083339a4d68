//! Zed's own agent: each thread is one JSON document, compressed, in a row of `threads.db`.

mod database;
mod map;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Store, fallback_id, file_name};
use crate::container::json::{Checker, Json, Str};
use crate::container::sqlite::{Database, Table};
use crate::model::{Diagnostic, Error, ErrorCode, Result};
use database::THREADS;
use map::Session;
use std::path::PathBuf;

pub(crate) struct Zed;

const DATABASE: &str = "zed-database";
const DOCUMENT: &str = "zed-thread";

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
        database::read(&store.cx.database(path)?, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            let listed = Listed::open(&cx.open(place)?, &["messages"])?;
            return listed.validate::<Thread, Message>("messages", checker);
        };
        database::validate(&cx.database(path)?, checker)
    }

    schemas! {
        "thread" => Thread,
    }
}
