//! The TRAE editor: older versions keep a workspace's sessions in one row of `state.vscdb`.

mod database;
mod map;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Loader, Place, Store, file_name};
use crate::container::json::Checker;
use crate::container::sqlite::{Database, Table};
use crate::model::{Diagnostic, Error, ErrorCode, Result};
use database::{ITEMS, KEY, row};
use std::path::PathBuf;

pub(crate) struct TraeIde;

const ROW: &str = "trae-ide-row";

impl Family for TraeIde {
    fn name(&self) -> &'static str {
        "trae-ide"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[ROW]
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&ITEMS]
    }

    fn resembles(&self) -> &'static [&'static str] {
        &["copilot-chat"]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        Ok(database.select(&ITEMS).columns(&[]).equal("key", KEY).first()?.is_some())
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        if let Some(path) = first.database().filter(|path| file_name(path) == "database.db") {
            let error = Error::new(ErrorCode::Database, "TRAE encrypts this database").at(path);
            return store.report(vec![Diagnostic::aside(&error)]);
        }
        let Some((listed, way)) = row(first, store.cx)? else { return Ok(()) };
        store.report(listed.diagnostics())?;
        let mut loader = Loader::new(&listed.input);
        for span in listed.spans(way) {
            match loader.load(*span)? {
                Ok(json) => map::session(json, &listed.input, store)?,
                Err(damage) => store.report(vec![damage])?,
            }
        }
        Ok(())
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some((listed, way)) = row(place, cx)? else { return Ok(()) };
        checker.found.extend(listed.diagnostics());
        listed.validate_list::<Session>(way, checker)
    }

    schemas! {
        "session" => Session,
    }
}
