//! Which files hold a session of their own.

use super::database;
use crate::formats::support::{Context, stem};
use std::path::{Path, PathBuf};

pub(super) fn id_of(file: &Path) -> &str {
    stem(file).strip_prefix("session_").unwrap_or(stem(file))
}

/// The file of a subagent or a continuation repeats a part of a session in the database.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let is_spare = |file: &Path| {
        let database = file.parent()?.with_file_name("state.db");
        files.binary_search(&database).ok()?;
        let parts = cx.shared(&database, || database::parts(&database, cx));
        Some(parts.0.contains(id_of(file)))
    };
    let kept = files.iter().filter(|file| is_spare(file) != Some(true));
    kept.map(|file| vec![file.clone()]).collect()
}
