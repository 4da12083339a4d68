//! Short reads of a database that another program owns and may be writing.
//!
//! Nothing is selected but what a [`Table`] declares, so credentials are out of reach.

#[cfg_attr(not(feature = "sqlite"), path = "disabled.rs")]
mod connection;
mod dump;
mod query;
mod row;

pub(crate) use dump::dump;
pub(crate) use query::Query;
pub(crate) use row::{Cell, Row, fetch};

use super::{Control, Input};
use crate::model::{Diagnostic, DiagnosticCode, Result};
use connection::Connection;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What may be read of a table. Vendors migrate their schemas, so a column that is missing reads
/// as null, and a missing table as no rows.
pub(crate) struct Table {
    name: &'static str,
    /// The columns that identify a row, and then the others. Stored references count on this
    /// order, so new ones go last. At most 64.
    columns: &'static [&'static str],
    key_len: usize,
    prefixes: &'static [&'static str],
    secrets: &'static [&'static str],
}

impl Table {
    /// The first of `columns` identifies a row. It may be `rowid`.
    pub(crate) const fn new(name: &'static str, columns: &'static [&'static str]) -> Self {
        assert!(!columns.is_empty() && columns.len() <= 64);
        Self { name, columns, key_len: 1, prefixes: &[], secrets: &[] }
    }

    /// It takes this many of the first columns to identify a row.
    pub(crate) const fn keyed_by(self, key_len: usize) -> Self {
        Self { key_len, ..self }
    }

    /// For a table that also holds credentials: only rows whose key starts with one of these can
    /// be selected.
    pub(crate) const fn only_keys(self, prefixes: &'static [&'static str]) -> Self {
        Self { prefixes, ..self }
    }

    /// String members of JSON in its values that are blanked as they are read.
    pub(crate) const fn without_members(self, secrets: &'static [&'static str]) -> Self {
        Self { secrets, ..self }
    }

    fn allows(&self, key: &[u8]) -> bool {
        self.prefixes.is_empty() || self.prefixes.iter().any(|it| key.starts_with(it.as_bytes()))
    }
}

/// An open database. It holds no lock between queries.
pub(crate) struct Database {
    path: Arc<PathBuf>,
    control: Arc<Control>,
    connection: Connection,
    present: RefCell<HashMap<&'static str, Arc<[String]>>>,
}

impl Database {
    pub(crate) fn open(path: &Path, control: &Arc<Control>) -> Result<Self> {
        Ok(Self {
            connection: Connection::open(path, control).map_err(|error| error.at(path))?,
            path: Arc::new(path.to_owned()),
            control: Arc::clone(control),
            present: RefCell::default(),
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// SQLite fills a page that is cut with zeros, and says nothing.
    pub(crate) fn cut(&self) -> Option<Diagnostic> {
        let size = self.path.metadata().ok()?.len();
        let rows = self.connection.query("PRAGMA page_size", &[]).ok()?;
        let Some(Cell::Integer(page)) = rows.first()?.first() else { return None };
        (!size.is_multiple_of(*page as u64)).then(|| {
            let cut = Diagnostic::new(DiagnosticCode::TornTail, "the file ends inside a page");
            cut.at(Some(self.path()), Some(size))
        })
    }

    /// Whether the table is there, with these columns.
    pub(crate) fn has(&self, table: &Table, columns: &[&str]) -> Result<bool> {
        let present = self.columns(table)?;
        let is_there = |column: &&str| present.iter().any(|name| name.eq_ignore_ascii_case(column));
        Ok(!present.is_empty() && columns.iter().all(is_there))
    }

    pub(crate) fn select(&self, table: &'static Table) -> Query<'_> {
        Query::new(self, table)
    }

    /// Runs queries on one state of the database, again if it was busy. That holds up the owner's
    /// checkpoints, or even its commits: only copy rows out here, and parse them afterwards.
    pub(crate) fn snapshot<T>(&self, queries: impl FnMut() -> Result<T>) -> Result<T> {
        self.connection.transaction(&self.control, queries).map_err(|error| error.at(self.path()))
    }

    /// The value under a key of a table of keys and values.
    pub(crate) fn value(&self, table: &'static Table, key: &str) -> Result<Option<Input>> {
        let row = self.select(table).equal(table.columns[0], key).first()?;
        row.map_or(Ok(None), |mut row| row.take("value"))
    }

    fn columns(&self, table: &Table) -> Result<Arc<[String]>> {
        if let Some(columns) = self.present.borrow().get(table.name) {
            return Ok(Arc::clone(columns));
        }
        let sql = "SELECT name FROM pragma_table_xinfo(?)";
        let rows = self.snapshot(|| self.connection.query(sql, &[table.name.into()]))?;
        let columns: Arc<[_]> =
            rows.iter().flatten().filter_map(|it| Some(it.text()?.into())).collect();
        self.present.borrow_mut().insert(table.name, Arc::clone(&columns));
        Ok(columns)
    }
}

/// Whether the name says SQLite. Such a file is never opened except through SQLite: closing any
/// descriptor of it would drop the locks of every connection in this process.
pub(crate) fn is_named_like_one(path: &Path) -> bool {
    let known = |name: &&str| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(name));
    ["vscdb", "sqlite", "sqlite3", "db"].iter().any(known)
}
