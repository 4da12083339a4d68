//! ZCode: a database that extends opencode's first one, and plain files from before it.

mod database;
mod files;
mod map;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Store, file_name};
use super::{Native, Records, opencode};
use crate::container::Input;
use crate::container::json::{Checker, Json};
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct Zcode;

const DATABASE: &str = "zcode-database";
const TASK: &str = "zcode-task";
const LOG: &str = "zcode-log";

fn is_task(input: &Input) -> Result<bool> {
    let is_named = input.path().is_some_and(|path| file_name(path).ends_with(".json"));
    let told =
        input.is_document(&["role", "content", "timestamp", "sessionId"], &["meta", "messages"]);
    Ok(told?.unwrap_or(is_named))
}

impl Family for Zcode {
    fn name(&self) -> &'static str {
        "zcode"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, TASK, LOG]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        const MEMBERS: [&str; 6] = ["role", "content", "timestamp", "sessionId", "model", "usage"];
        let is_bare = || json.children().all(|member| MEMBERS.contains(&&*member.key()));
        Task::is_known(&json.into()) || (self.may_own(json) && is_bare())
    }

    fn may_own(&self, json: Json<'_>) -> bool {
        PlainMessage::is_known(&json.into())
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["opencode"]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(opencode::database::has_parts(database)? && database::is_extended(database)?)
    }

    fn tables(&self) -> &'static [&'static Table] {
        database::TABLES
    }

    fn is_spare(&self, name: &str) -> bool {
        name.ends_with(".deleted.json")
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database() {
            return database::read(&store.cx.database(path)?, store);
        }
        let input = store.cx.open(first)?;
        if is_task(&input)? { files::task(&input, store) } else { files::log(&input, store) }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        if let Some(path) = place.database() {
            return database::validate(&cx.database(path)?, checker);
        }
        let input = cx.open(place)?;
        if is_task(&input)? {
            Listed::open(&input, &["messages"])?.validate::<Task, PlainMessage>("messages", checker)
        } else {
            Records::<PlainMessage>::validate(&input, checker)
        }
    }

    schemas! {
        "session-row" => SessionRow,
        "rewind" => Rewind,
        "message" => MessageInfo,
        "part" => Part,
        "usage-row" => UsageRow,
        "task" => Task,
        "plain-message" => PlainMessage,
    }
}
