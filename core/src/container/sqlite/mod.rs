//! Short reads of a database that another program owns and may be writing.

use super::{Control, Input};
use crate::model::{Origin, Result};
use std::path::Path;
use std::sync::Arc;

/// A selected row. Text and blobs come as their bytes, numbers as their digits.
pub(crate) type Row = Vec<Option<Vec<u8>>>;

/// Named columns of one table. A column that is missing reads as null, and a missing table as
/// no rows, because vendors migrate their schemas.
#[cfg_attr(not(feature = "sqlite"), allow(dead_code))]
pub(crate) struct Select<'a> {
    pub table: &'static str,
    pub columns: &'static [&'static str],
    /// Keeps the rows where a column has a value.
    pub only: Option<(&'static str, &'a str)>,
}

/// Whether the name says SQLite. Such a file is never opened except through SQLite: closing any
/// descriptor of it would drop the locks of every connection in this process.
pub(crate) fn is_named_like_one(path: &Path) -> bool {
    let known = |name: &&str| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(name));
    ["vscdb", "sqlite", "sqlite3", "db"].iter().any(known)
}

/// One value of the key-value table of the VS Code family. The table also holds secrets, so no
/// other row is touched.
pub(crate) fn item(path: &Path, key: &str, control: &Arc<Control>) -> Result<Option<Input>> {
    let query = Select { table: "ItemTable", columns: &["value"], only: Some(("key", key)) };
    let value = select(path, &query, control)?.into_iter().flatten().flatten().next();
    let origin = Origin { path: Some(path.to_owned()), row: Some(key.to_owned()) };
    value.map(|bytes| Input::bytes(bytes, origin, control)).transpose()
}

#[cfg(not(feature = "sqlite"))]
pub(crate) fn select(path: &Path, _: &Select<'_>, _: &Control) -> Result<Vec<Row>> {
    use crate::model::{Error, ErrorCode};
    let message = "this is a database; turn on the `sqlite` feature";
    Err(Error::new(ErrorCode::FeatureDisabled, message).at(path))
}

#[cfg(feature = "sqlite")]
pub(crate) use connection::select;

#[cfg(feature = "sqlite")]
mod connection;
