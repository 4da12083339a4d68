//! Which files make up a conversation: `index.json`, and those under `messages`.

use crate::formats::support::file_name;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The index that lists a message's file.
fn index_of(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|folder| file_name(folder) == "messages")?;
    Some(folder.with_file_name("index.json")).filter(|index| index.is_file())
}

pub(super) fn relatives(path: &Path) -> Vec<PathBuf> {
    Vec::from_iter(index_of(path))
}

pub(super) fn group(files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    let files = BTreeSet::from_iter(files);
    let mut units = BTreeMap::<_, Vec<_>>::new();
    for file in &files {
        // An index sorts before the folder of its messages.
        let index = index_of(file).filter(|index| files.contains(index));
        units.entry(index.unwrap_or_else(|| file.clone())).or_default().push(file.clone());
    }
    units.into_values().collect()
}
