//! Rows of a database as typed records.

use super::{Context, Sink, Store};
use crate::container::json::{Checker, Document, Native};
use crate::container::sqlite::{Cell, Database, Row, Table};
use crate::model::{Diagnostic, ErrorCode, Result, SourceFile};
use std::collections::BTreeSet;
use std::path::Path;

impl Context {
    pub(crate) fn database(&self, path: &Path) -> Result<Database> {
        let database = Database::open(path, &self.control)?;
        self.note_damage(database.cut());
        Ok(database)
    }
}

impl Store<'_> {
    /// The values of a table's `session_id`, by one step in its index for each. Messages can
    /// outlast the row of their session. Damage ends the list, and is reported.
    pub(crate) fn owners(
        &mut self,
        database: &Database,
        table: &'static Table,
    ) -> Result<BTreeSet<String>> {
        let (mut last, mut ids) = (Cell::from(""), BTreeSet::new());
        loop {
            let next = database.select(table).columns(&["session_id"]);
            let row = match next.after("session_id", last).order(&["session_id"]).first() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok(ids),
                Err(error) if error.code() != ErrorCode::Database => return Err(error),
                Err(error) => return self.report(vec![(&error).into()]).map(|()| ids),
            };
            // A damaged index can lead in a circle.
            if !ids.insert(row.text("session_id").unwrap_or_default().into_owned()) {
                return Ok(ids);
            }
            last = row.cell("session_id").clone();
        }
    }
}

impl Sink<'_> {
    pub(crate) fn source_database(&mut self, database: &Database) {
        let path = database.path().to_owned();
        if self.header.sources.iter().all(|source| source.path != path) {
            let size = path.metadata().map_or(0, |metadata| metadata.len());
            self.report(database.cut());
            self.header.sources.push(SourceFile { path, size });
        }
    }

    /// Gives the JSON in one column to `map`, or reports why not. A null or empty one gives nothing.
    pub(crate) fn cell<T: Native, R>(
        &mut self,
        row: &mut Row,
        column: &str,
        map: impl FnOnce(&mut Self, T::At<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        self.loaded::<T, R>(row.json(column)?, map)
    }

    /// Gives a whole row to `map`, as a record whose members are its columns.
    pub(crate) fn row<T: Native, R>(
        &mut self,
        row: &Row,
        map: impl FnOnce(&mut Self, T::At<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        self.loaded::<T, R>(row.record().map(Some), map)
    }

    fn loaded<T: Native, R>(
        &mut self,
        document: Result<Option<Document>, Diagnostic>,
        map: impl FnOnce(&mut Self, T::At<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        match document {
            Ok(Some(document)) => return self.decoded::<T, R>(document.root(), map),
            Ok(None) => {}
            Err(damage) => self.report([damage]),
        }
        Ok(None)
    }
}

impl Checker {
    /// Checks the JSON in one column against `T`.
    pub(crate) fn cell<T: Native>(&mut self, row: &mut Row, column: &str) -> Result<()> {
        match row.json(column)? {
            Ok(Some(document)) => {
                self.under(column, |checker| checker.value::<T::At<'_>>(document.root()))
            }
            Ok(None) => {}
            Err(damage) => self.found.push(damage),
        }
        Ok(())
    }

    /// Checks each row of a table against `T` and then with `more`, a page at a time. The
    /// table must declare `rowid`.
    pub(crate) fn table<T: Native>(
        &mut self,
        database: &Database,
        table: &'static Table,
        mut more: impl FnMut(&mut Self, &mut Row) -> Result<()>,
    ) -> Result<()> {
        let mut last = i64::MIN;
        loop {
            let page = database.select(table).after("rowid", last).order(&["rowid"]).limit(256);
            let (rows, start) = (page.rows()?, last);
            for mut row in rows {
                last = row.integer("rowid").unwrap_or(last);
                self.row::<T>(&row);
                more(self, &mut row)?;
            }
            if last <= start {
                return Ok(());
            }
        }
    }

    /// Checks the columns of a row against `T`.
    pub(crate) fn row<T: Native>(&mut self, row: &Row) {
        match row.record() {
            Ok(document) => self.value::<T::At<'_>>(document.root()),
            Err(damage) => self.found.push(damage),
        }
    }
}
