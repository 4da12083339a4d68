//! What the targets in `fuzz/` need of the internals. No other build has this module.

use crate::container::json::{Document, Json};
use crate::formats::support::{patch, paths};
use crate::model::{Diagnostic, FileEdit};

pub use crate::container::json::compare_kernels;

/// Indexes one value, and gives what `look` makes of it and what that found odd.
pub fn index<T>(bytes: &[u8], look: impl FnOnce(Json<'_>) -> T) -> Option<(T, Vec<Diagnostic>)> {
    let document = Document::parse(bytes.to_vec()).ok()?;
    Some((look(document.root()), document.take_notes()))
}

/// The path that a URI names.
pub fn path_of(uri: &str) -> String {
    paths::from_uri(uri)
}

/// The edits in a text, read as a patch and as a unified diff.
pub fn patches(text: &str, folder: Option<&str>) -> Vec<FileEdit> {
    [patch::edits(text, folder), patch::unified(text, folder)].concat()
}
