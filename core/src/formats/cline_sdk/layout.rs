//! Which files make up a session: those of its folder.

use super::MESSAGES;
use crate::formats::support::{Context, file_name};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The folder of a file that lies in its session's own, which is named after the session.
pub(super) fn folder_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| {
        let has = |end| folder.join([file_name(folder), end].concat()).exists();
        has(MESSAGES)
            || has(".json")
            || folder.parent().is_some_and(|it| file_name(it) == "sessions")
    })
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let mut files = folder_of(path).map(|folder| cx.list(folder)).unwrap_or_default();
    files.retain(|file| file_name(file).ends_with(MESSAGES));
    files
}

pub(super) fn group(files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in files {
        units.entry(folder_of(&file).unwrap_or(&file).to_owned()).or_default().push(file);
    }
    for (folder, files) in &mut units {
        files.sort_by_key(|it| file_name(it).strip_suffix(MESSAGES) != Some(file_name(folder)));
    }
    units.into_values().collect()
}
