//! Which files make up a session.

use super::cli::Header;
use crate::container::json::Owned;
use crate::formats::support::{Context, Place, file_name, list, stem};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) const MESSAGES: &str = "messages.jsonl";

pub(super) fn is_log(path: &Path) -> bool {
    file_name(path).ends_with(".jsonl")
}

/// The folder, if the file is part of a session folder.
pub(super) fn folder(path: &Path) -> Option<&Path> {
    let parent = path.parent()?;
    match (file_name(parent), file_name(path)) {
        ("sub-executions", _) => parent.parent(),
        (_, MESSAGES | "session.json") => Some(parent),
        _ => None,
    }
}

/// The log that started a log of the CLI as a subagent. Every session that is no rewind gives
/// `subagent` as its reason, so only the parent's id tells.
fn parent(log: &Path, cx: &Context) -> Option<PathBuf> {
    let path = log.with_extension("json");
    let id = cx.shared(&path, || {
        let input = cx.open(&Place::File(path.clone())).ok()?;
        let header = Owned::<Header>::parse(input.read_all().ok()?).ok()?;
        header.get().parent_session_id().filter(|_| !header.get().is_rewind()).map(String::from)
    });
    let name = format!("{}.jsonl", id.as_deref()?);
    Some(log.with_file_name(&name)).filter(|it| file_name(it) == name && it.is_file())
}

/// The main file of a file's session.
fn main(path: &Path, cx: &Context) -> PathBuf {
    let log = path.with_extension("jsonl");
    match folder(path) {
        Some(folder) => folder.join(MESSAGES),
        None if !cx.companions || !log.is_file() => path.to_owned(),
        None => {
            let line = std::iter::successors(Some(log), |log| parent(log, cx));
            line.take(8).last().unwrap_or_default()
        }
    }
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let first = main(path, cx);
    let mut files = match (folder(path), path.parent()) {
        (Some(folder), _) => list(&folder.join("sub-executions")),
        (None, Some(parent)) if file_name(parent) == "cli" => list(parent),
        _ => Vec::new(),
    };
    files.retain(|file| is_log(file) && main(file, cx) == first);
    files.extend(first.is_file().then_some(first));
    files
}

pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in files.into_iter().filter(|file| stem(file) != "sessions") {
        units.entry(main(&file, cx)).or_default().push(file);
    }
    for (main, files) in &mut units {
        files.sort_by_key(|file| (file != main, !is_log(file)));
    }
    units.into_values().collect()
}
