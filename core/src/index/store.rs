//! The index's file: its format, its permissions and its locks.

use super::Index;
use crate::container::Control;
use crate::model::{Error, ErrorCode};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as NO_CHECKPOINT;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row};
use std::fs::{DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// `AgSc`.
const APPLICATION: u32 = 0x4167_5363;

/// Of the tables. A later release migrates an older index, and an earlier one refuses a newer.
pub(super) const VERSION: u32 = 1;

/// Of what is read, chosen, redacted and tokenised. Raise it to have every source read again.
pub(super) const RULES: u32 = 1;

/// An [`Error`] that others convert to, which the public type must not promise.
pub(super) struct Fault(pub Error);

pub(super) type Outcome<T> = Result<T, Fault>;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self(Error::io(&error))
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self(Error::new(ErrorCode::Database, format!("the index is damaged: {error}")))
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode as Sqlite;
        let code = match error.sqlite_error_code() {
            Some(Sqlite::NotADatabase) => return foreign(),
            Some(Sqlite::DatabaseBusy | Sqlite::DatabaseLocked) => ErrorCode::Locked,
            Some(Sqlite::ReadOnly | Sqlite::PermissionDenied) => ErrorCode::PermissionDenied,
            Some(Sqlite::CannotOpen | Sqlite::DiskFull | Sqlite::SystemIoFailure) => ErrorCode::Io,
            _ => ErrorCode::Database,
        };
        Self(Error::new(code, error.to_string()))
    }
}

fn foreign() -> Fault {
    Fault(Error::new(ErrorCode::IncompatibleIndex, "this file is no index of agentscroll"))
}

pub(super) fn newer(what: &str, found: u32, known: u32) -> Fault {
    let message = format!(
        "this index is from a newer agentscroll ({what} {found}, and this one knows {known}); \
         upgrade to use it"
    );
    Fault(Error::new(ErrorCode::IncompatibleIndex, message))
}

/// One connection, for one home.
pub(super) struct Store {
    pub sqlite: Connection,
    pub path: PathBuf,
    pub control: Arc<Control>,
    /// 0 before its first update.
    pub home: i64,
}

/// Held by the one who writes. The system frees it when its process ends.
pub(super) struct Lock(#[allow(dead_code)] File);

impl Store {
    /// An index that is not there reads as an empty one.
    pub(super) fn open(index: &Index) -> Outcome<Self> {
        let existing = index.path.try_exists()?.then(|| connect(&index.path)).transpose()?;
        let sqlite = match existing {
            Some((sqlite, true)) => sqlite,
            _ => {
                let sqlite = Connection::open_in_memory()?;
                sqlite.execute_batch(include_str!("schema.sql"))?;
                sqlite
            }
        };
        Self::new(sqlite, index)
    }

    /// Makes the file if need be.
    pub(super) fn create(index: &Index) -> Outcome<Self> {
        let path = &index.path;
        if !path.try_exists()? {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            path.parent().map_or(Ok(()), |folder| builder.recursive(true).create(folder))?;
        }
        let (sqlite, has_tables) = connect(path)?;
        // SQLite gives its side files the mode of this one, which is still empty if it is new.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 != 0 {
            std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        if !has_tables {
            sqlite.execute_batch("BEGIN IMMEDIATE")?;
            if !identify(&sqlite)? {
                sqlite.execute_batch(include_str!("schema.sql"))?;
                sqlite.pragma_update(None, "application_id", APPLICATION)?;
                sqlite.pragma_update(None, "user_version", VERSION)?;
                sqlite.execute("INSERT INTO meta VALUES ('rules', ?), ('residue', 0)", [RULES])?;
            }
            sqlite.execute_batch("COMMIT")?;
        }
        let store = Self::new(sqlite, index)?;
        // The change to this mode does not wait for other connections by itself.
        let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL";
        let set = || store.sqlite.execute_batch(pragmas).map_err(|error| Fault::from(error).0);
        store.control.retry(ErrorCode::Locked, set)?;
        Ok(store)
    }

    fn new(sqlite: Connection, index: &Index) -> Outcome<Self> {
        let control = index.history.control();
        let mut store = Self { sqlite, path: index.path.clone(), control, home: 0 };
        store.find_home(index)?;
        Ok(store)
    }

    pub(super) fn find_home(&mut self, index: &Index) -> Outcome<()> {
        let sql = "SELECT id FROM homes WHERE place = ?";
        self.home = self.value(sql, [index.history.place()])?.unwrap_or(0);
        Ok(())
    }

    /// Absent if another writer has kept it for `patience`.
    pub(super) fn lock(&self, patience: Option<Duration>) -> Outcome<Option<Lock>> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut path = self.path.canonicalize()?.into_os_string();
        path.push("-lock");
        let (file, start) =
            (options.create(true).append(true).read(true).open(path)?, Instant::now());
        while patience.is_none_or(|patience| start.elapsed() < patience) {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lock(file))),
                Err(TryLockError::WouldBlock) => self.control.check()?,
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(None)
    }

    /// Runs queries on one state of the index, or changes it as one.
    pub(super) fn snapshot<T>(&self, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let transaction = self.sqlite.unchecked_transaction()?;
        let value = work()?;
        transaction.commit()?;
        Ok(value)
    }

    pub(super) fn run(&self, sql: &str, values: impl Params) -> Outcome<usize> {
        Ok(self.sqlite.prepare_cached(sql)?.execute(values)?)
    }

    /// Absent for no row, and for null.
    pub(super) fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Outcome<Option<T>> {
        let mut statement = self.sqlite.prepare_cached(sql)?;
        Ok(statement.query_row(values, |row| row.get(0)).optional()?.flatten())
    }

    pub(super) fn rows<T, All: FromIterator<T>>(
        &self,
        sql: &str,
        values: impl Params,
        map: impl FnMut(&Row<'_>) -> Outcome<T>,
    ) -> Outcome<All> {
        self.sqlite.prepare_cached(sql)?.query_and_then(values, map)?.collect()
    }

    pub(super) fn meta(&self, name: &str) -> Outcome<u32> {
        Ok(self.value("SELECT value FROM meta WHERE name = ?", [name])?.unwrap_or(0))
    }

    pub(super) fn set_meta(&self, name: &str, value: u32) -> Outcome<()> {
        self.run("REPLACE INTO meta VALUES (?, ?)", (name, value)).map(drop)
    }
}

/// The file is opened only through SQLite: closing any other descriptor would drop its locks.
fn connect(path: &Path) -> Outcome<(Connection, bool)> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(foreign());
    }
    let sqlite =
        Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
    sqlite.busy_timeout(Duration::from_secs(20))?;
    // It may be another program's database, which is left as it is.
    sqlite.set_db_config(NO_CHECKPOINT, true)?;
    let has_tables = identify(&sqlite)?;
    sqlite.set_db_config(NO_CHECKPOINT, false)?;
    Ok((sqlite, has_tables))
}

/// True for an index, and false for an empty file.
fn identify(sqlite: &Connection) -> Outcome<bool> {
    let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) \
               FROM pragma_application_id, pragma_user_version";
    match sqlite.query_row(sql, [], |row| <(i64, i64, i64)>::try_from(row))? {
        (0, 0, 0) => Ok(false),
        (application, ..) if application != i64::from(APPLICATION) => Err(foreign()),
        (_, version, _) if version == i64::from(VERSION) => Ok(true),
        (_, version @ 1.., _) => Err(newer("format", version as u32, VERSION)),
        _ => Err(foreign()),
    }
}
