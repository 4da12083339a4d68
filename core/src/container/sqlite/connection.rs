//! Opening a database so that its bytes stay as they are and its owner is not held up.

use super::Cell;
use crate::container::limits::{TRUSTED, has_room};
use crate::container::{Control, Input};
use crate::model::{Error, ErrorCode, Result};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::OpenFlags;
use rusqlite::types::ValueRef;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(super) struct Connection {
    path: PathBuf,
    open: RefCell<Open>,
}

struct Open {
    sqlite: rusqlite::Connection,
    /// Of a database that is read without locks. A change voids what was read.
    unlocked: Option<Stamps>,
    /// The private folder of a copy. It is removed after the connection is closed.
    _copy: Option<tempfile::TempDir>,
}

type Stamps = [Option<(u64, Option<SystemTime>)>; 3];

const SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];

impl Connection {
    pub(super) fn open(path: &Path, control: &Control) -> Result<Self> {
        // The side files lie beside what a link points at.
        let real = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
        let path = real.unwrap_or_else(|| path.to_owned());
        let open = control.retry(ErrorCode::Locked, || Open::new(&path))?;
        Ok(Self { path, open: RefCell::new(open) })
    }

    /// Inside another transaction, it is part of that.
    pub(super) fn transaction<T>(
        &self,
        control: &Control,
        mut work: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        if !self.open.borrow().sqlite.is_autocommit() {
            return control.check().and_then(|()| work());
        }
        control.retry(ErrorCode::Locked, || {
            self.query("BEGIN", &[])?;
            let outcome = work();
            // After some errors SQLite has already ended it.
            self.query("ROLLBACK", &[]).ok();
            if self.open.borrow().unlocked.is_some_and(|before| before != stamps(&self.path)) {
                self.open.replace(Open::new(&self.path)?);
                return Err(keeps_changing());
            }
            outcome
        })
    }

    pub(super) fn query(&self, sql: &str, values: &[Cell]) -> Result<Vec<Vec<Cell>>> {
        let open = self.open.borrow();
        let rows = open.sqlite.prepare_cached(sql).and_then(|mut statement| {
            let count = statement.column_count();
            let cells = |row: &rusqlite::Row<'_>| {
                (0..count).map(|at| row.get_ref(at).and_then(copied)).collect()
            };
            statement
                .query_map(rusqlite::params_from_iter(values.iter().map(bound)), cells)?
                .collect()
        });
        rows.map_err(|error| failure(&error))
    }
}

impl Open {
    fn new(path: &Path) -> Result<Self> {
        use rusqlite::ErrorCode::{CannotOpen, ReadOnly};
        let metadata = path.metadata().map_err(|error| Error::io(&error))?;
        if metadata.is_dir() {
            return Err(Error::new(ErrorCode::UnknownFormat, "this is a folder"));
        }
        // SQLite would wait for ever on a pipe.
        let is_odd = |file: &PathBuf| file.metadata().is_ok_and(|it| !it.is_file());
        let mut files = SUFFIXES.into_iter().chain(["-shm"]).map(|suffix| beside(path, suffix));
        if let Some(odd) = files.find(is_odd) {
            // The caller names the database itself, by the path that it was given.
            return Err(Input::irregular().at((odd != path).then_some(&*odd)));
        }
        match connect(path) {
            Ok(sqlite) => Ok(Self { sqlite, unlocked: None, _copy: None }),
            Err(error) if matches!(error.sqlite_error_code(), Some(CannotOpen | ReadOnly)) => {
                Self::without_write_access(path)
            }
            Err(error) => Err(failure(&error)),
        }
    }

    /// For a folder where SQLite cannot make its side files.
    fn without_write_access(path: &Path) -> Result<Self> {
        let before = stamps(path);
        if let [_, None, None] = before {
            let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
            let sqlite = connect(Path::new(&format!("file:{escaped}?immutable=1")));
            let sqlite = sqlite.map_err(|error| match error.sqlite_error_code() {
                Some(rusqlite::ErrorCode::CannotOpen) => {
                    Error::new(ErrorCode::PermissionDenied, "the database may not be opened")
                }
                _ => failure(&error),
            })?;
            return Ok(Self { sqlite, unlocked: Some(before), _copy: None });
        }
        // `immutable` would miss the rows that are only in the log.
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = folder.prefix("agentscroll").tempdir().map_err(|error| Error::io(&error))?;
        let copy = folder.path().join("copy");
        for (suffix, _) in SUFFIXES.iter().zip(before).filter(|(_, stamp)| stamp.is_some()) {
            // Not `fs::copy`, which would make the copy read-only too.
            let copied = std::fs::File::open(beside(path, suffix)).and_then(|mut file| {
                std::io::copy(&mut file, &mut std::fs::File::create(beside(&copy, suffix))?)
            });
            copied.map_err(|error| Error::io(&error))?;
        }
        if stamps(path) != before {
            return Err(keeps_changing());
        }
        // Only a connection that may write can roll back a journal that a crash left.
        let sqlite = rusqlite::Connection::open(&copy).and_then(configure);
        Ok(Self {
            sqlite: sqlite.map_err(|error| failure(&error))?,
            unlocked: None,
            _copy: Some(folder),
        })
    }
}

fn connect(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    configure(rusqlite::Connection::open_with_flags(path, flags)?)
}

fn configure(sqlite: rusqlite::Connection) -> rusqlite::Result<rusqlite::Connection> {
    sqlite.busy_timeout(Duration::from_millis(250))?;
    sqlite.execute_batch("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")?;
    // SQLite opens a file only when it has to read it.
    let read = || sqlite.query_row("SELECT count(*) FROM sqlite_master", [], |_| Ok(()));
    match read() {
        // With this it accepts a file that is shorter than its header says. It still writes nothing.
        Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseCorrupt) => {
            sqlite.execute_batch("PRAGMA writable_schema = ON").and_then(|()| read())?;
        }
        outcome => outcome?,
    }
    Ok(sqlite)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn stamps(path: &Path) -> Stamps {
    SUFFIXES.map(|suffix| {
        let metadata = beside(path, suffix).metadata().ok().filter(|file| file.len() > 0)?;
        Some((metadata.len(), metadata.modified().ok()))
    })
}

fn copied(value: ValueRef<'_>) -> rusqlite::Result<Cell> {
    Ok(match value {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes)
            if bytes.len() > TRUSTED && !has_room(2 * bytes.len() as u64) =>
        {
            let code = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_NOMEM);
            let message = "a value is over the limit of this process's memory";
            return Err(rusqlite::Error::SqliteFailure(code, Some(message.to_owned())));
        }
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Real(number) => Cell::Real(number),
        ValueRef::Text(bytes) => Cell::Text(bytes.to_vec()),
        ValueRef::Blob(bytes) => Cell::Blob(bytes.to_vec()),
    })
}

fn bound(cell: &Cell) -> ValueRef<'_> {
    match cell {
        Cell::Null => ValueRef::Null,
        Cell::Integer(number) => ValueRef::Integer(*number),
        Cell::Real(number) => ValueRef::Real(*number),
        Cell::Text(bytes) => ValueRef::Text(bytes),
        Cell::Blob(bytes) => ValueRef::Blob(bytes),
    }
}

fn keeps_changing() -> Error {
    Error::new(ErrorCode::Locked, "the database keeps changing")
}

fn failure(error: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseBusy, DatabaseLocked, FileLockingProtocolFailed};
    let code = match error.sqlite_error_code() {
        Some(DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed) => ErrorCode::Locked,
        _ => ErrorCode::Database,
    };
    Error::new(code, error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fallback_sees_rows_with_and_without_a_log() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("50% of #1?.db");
        let open = || Connection {
            open: Open::without_write_access(&path).unwrap().into(),
            path: path.clone(),
        };
        let notes = |reader: &Connection| {
            reader
                .transaction(&Control::default(), || reader.query("SELECT * FROM notes", &[]))
                .unwrap()
        };
        let owner = rusqlite::Connection::open(&path).unwrap();
        let sql =
            "PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES (7)";
        owner.execute_batch(sql).unwrap();
        assert!(beside(&path, "-wal").exists());
        assert_eq!(notes(&open()), [[Cell::Integer(7)]]);
        drop(owner);
        let reader = open();
        assert_eq!(notes(&reader), [[Cell::Integer(7)]]);
        assert!(!beside(&path, "-wal").exists());

        // The owner comes back while the reader holds no lock.
        let owner = rusqlite::Connection::open(&path).unwrap();
        owner.execute_batch("UPDATE notes SET text = 8").unwrap();
        assert_eq!(notes(&reader), [[Cell::Integer(8)]]);
    }
}
