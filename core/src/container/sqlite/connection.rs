//! Opening a database so that its bytes stay as they are and its owner is not held up.

use super::{Row, Select};
use crate::container::Control;
use crate::model::{Error, ErrorCode, Result};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The rows are copied out and the connection is closed before anything is parsed.
pub(crate) fn select(path: &Path, select: &Select<'_>, control: &Control) -> Result<Vec<Row>> {
    let attempt = || {
        if !path.metadata().map_err(|error| Error::io(&error))?.is_file() {
            return Err(Error::new(ErrorCode::UnknownFormat, "this is not a regular file"));
        }
        match query(path, select) {
            Err(error) if needs_write_access(&error) => without_write_access(path, select),
            outcome => outcome.map_err(|error| failure(&error)),
        }
    };
    control.retry(ErrorCode::Locked, attempt).map_err(|error| error.at(path))
}

fn needs_write_access(error: &rusqlite::Error) -> bool {
    use rusqlite::ErrorCode::{CannotOpen, ReadOnly};
    matches!(error.sqlite_error_code(), Some(CannotOpen | ReadOnly))
}

/// For a folder where SQLite cannot make its side files. Neither way takes a lock, so a change
/// in the meantime voids the result.
fn without_write_access(path: &Path, select: &Select<'_>) -> Result<Vec<Row>> {
    let before = stamps(path);
    let rows = if let [_, None, None] = before {
        let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        query(Path::new(&format!("file:{escaped}?immutable=1")), select)
    } else {
        // `immutable` would miss the rows that are only in the log. The folder is private.
        let folder = tempfile::tempdir().map_err(|error| Error::io(&error))?;
        let copy = folder.path().join("copy");
        for (suffix, _) in SUFFIXES.iter().zip(before).filter(|(_, stamp)| stamp.is_some()) {
            std::fs::copy(beside(path, suffix), beside(&copy, suffix))
                .map_err(|error| Error::io(&error))?;
        }
        query(&copy, select)
    };
    if stamps(path) != before {
        return Err(Error::new(ErrorCode::Locked, "the database keeps changing"));
    }
    rows.map_err(|error| failure(&error))
}

const SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn stamps(path: &Path) -> [Option<(u64, Option<SystemTime>)>; 3] {
    SUFFIXES.map(|suffix| {
        let metadata = beside(path, suffix).metadata().ok().filter(|file| file.len() > 0)?;
        Some((metadata.len(), metadata.modified().ok()))
    })
}

fn query(path: &Path, select: &Select<'_>) -> rusqlite::Result<Vec<Row>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(Duration::from_millis(250))?;
    connection.execute_batch("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF; BEGIN")?;
    let present: Vec<String> = connection
        .prepare("SELECT name FROM pragma_table_info(?1)")?
        .query_map([select.table], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let has = |column: &str| present.iter().any(|name| name == column);
    if present.is_empty() || select.only.is_some_and(|(column, _)| !has(column)) {
        return Ok(Vec::new());
    }
    let columns: Vec<_> =
        select.columns.iter().map(|&column| if has(column) { column } else { "NULL" }).collect();
    let filter = select.only.map_or(String::new(), |(column, _)| format!("WHERE {column} = ?1"));
    let sql = format!("SELECT {} FROM {} {filter}", columns.join(", "), select.table);
    let values = rusqlite::params_from_iter(select.only.map(|(_, value)| value));
    let row =
        |row: &rusqlite::Row<'_>| (0..columns.len()).map(|n| row.get_ref(n).map(bytes)).collect();
    connection.prepare(&sql)?.query_map(values, row)?.collect()
}

/// A column's declared type says nothing about the values in it.
fn bytes(value: ValueRef<'_>) -> Option<Vec<u8>> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into_bytes()),
        ValueRef::Real(number) => Some(number.to_string().into_bytes()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes.to_vec()),
    }
}

fn failure(error: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseBusy, DatabaseLocked};
    let locked = matches!(error.sqlite_error_code(), Some(DatabaseBusy | DatabaseLocked));
    Error::new(if locked { ErrorCode::Locked } else { ErrorCode::Database }, error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: Select<'static> =
        Select { table: "notes", columns: &["text", "gone"], only: None };

    #[test]
    fn the_fallback_sees_rows_with_and_without_a_log() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("50% of #1?.db");
        let owner = Connection::open(&path).unwrap();
        let sql =
            "PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES (7)";
        owner.execute_batch(sql).unwrap();
        let expected = [[Some(b"7".to_vec()), None]];
        assert!(beside(&path, "-wal").exists());
        assert_eq!(without_write_access(&path, &NOTES).unwrap(), expected);
        drop(owner);
        assert_eq!(without_write_access(&path, &NOTES).unwrap(), expected);
        assert!(!beside(&path, "-wal").exists());
    }
}
