//! opencode and its fork Kilo: sessions, messages and parts, as trees of JSON files, as rows of a
//! database, or exported as one document.

pub(crate) mod database;
mod files;
mod layout;
pub(crate) mod map;
mod schema;

pub use schema::*;

use super::Native;
use super::support::{Context, Family, Listed, Place, Store, file_name};
use crate::container::json::{Checker, Decode, Json};
use crate::container::sqlite::{self, Database, Table};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Opencode;

const DATABASE: &str = "opencode-database";
const TREE: &str = "opencode-tree";
const PROJECT_TREE: &str = "opencode-project-tree";
const EXPORT: &str = "opencode-export";

/// An imported task of Kilo's extension that nothing has been added to.
const IMPORT: &str = "opencode-import";

fn is_part(json: Json<'_>) -> bool {
    Part::decode(json).is_some_and(|part| Part::is_known(&part))
}

impl Family for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[DATABASE, TREE, PROJECT_TREE, EXPORT, IMPORT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        SessionInfo::is_known(&json.into())
            || Export::is_known(&json.into())
            || MessageInfo::is_known(&json.into())
            || is_part(json)
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(database::has_parts(database)? || database::has_entries(database)?)
    }

    fn writer_around(&self, path: &Path) -> Option<&'static str> {
        let is_kilo =
            || file_name(path).starts_with("kilo") || database::has_board(path).unwrap_or(false);
        (sqlite::is_named_like_one(path) && is_kilo()).then_some("kilo")
    }

    fn tables(&self) -> &'static [&'static Table] {
        database::TABLES
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        match first.database() {
            Some(path) => database::read(&store.cx.database(path)?, store),
            None => files::read(first, others, store),
        }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        if let Some(path) = place.database() {
            return database::validate(&cx.database(path)?, checker);
        }
        let listed = Listed::open(&cx.open(place)?, &["messages"])?;
        checker.found.extend(listed.diagnostics());
        match listed.head() {
            head if head.has("info") => checker.value::<Export<'_>>(head),
            head if head.has("role") => checker.value::<MessageInfo<'_>>(head),
            head if is_part(head) => checker.value::<Part<'_>>(head),
            head => checker.value::<SessionInfo<'_>>(head),
        }
        listed.validate_list::<Exported>("messages", checker)
    }

    schemas! {
        "session" => SessionInfo,
        "session-row" => SessionRow,
        "project" => Project,
        "message" => MessageInfo,
        "part" => Part,
        "entry" => Entry,
        "export" => Export,
    }
}
