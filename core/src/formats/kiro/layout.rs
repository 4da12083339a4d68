//! Which files make up a session.

use super::cli::Header;
use crate::container::json::Owned;
use crate::formats::support::{Context, file_name, kin, stem};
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
        let input = cx.open_file(&path).ok()?;
        let header = Owned::<Header>::parse(input.read_all().ok()?).ok()?;
        header.get().parent_session_id().filter(|_| !header.get().is_rewind()).map(String::from)
    });
    let name = format!("{}.jsonl", id.as_deref()?);
    Some(log.with_file_name(&name)).filter(|it| file_name(it) == name && cx.has_file(it))
}

/// The main file of each file's session.
fn mains(files: &[PathBuf], cx: &Context) -> impl Iterator<Item = PathBuf> + use<> {
    let own = |path: &PathBuf| match (folder(path), path.with_extension("jsonl")) {
        (Some(folder), _) => folder.join(MESSAGES),
        (None, log) if cx.companions && log.is_file() => log,
        (None, _) => path.clone(),
    };
    let is_linked = |it: &Path| cx.companions && is_log(it) && folder(it).is_none();
    let tops = kin::tops(files.iter().map(own), |it| is_linked(it).then(|| parent(it, cx))?);
    tops.into_iter().map(|(top, _)| top)
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let mut files = match (folder(path), path.parent()) {
        (Some(folder), _) => cx.list(&folder.join("sub-executions")),
        (None, Some(parent)) if file_name(parent) == "cli" => cx.list(parent),
        _ => Vec::new(),
    };
    files.retain(|file| is_log(file));
    files.push(path.to_owned());
    let mains: Vec<_> = mains(&files, cx).collect();
    let Some(first) = mains.last() else { return files };
    files.pop();
    let related = files.into_iter().zip(&mains).filter(|(_, main)| *main == first);
    let mut files: Vec<_> = related.map(|(file, _)| file).collect();
    files.extend(cx.has_file(first).then(|| first.clone()));
    files
}

pub(super) fn group(mut files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    files.retain(|file| stem(file) != "sessions");
    for (main, file) in mains(&files, cx).zip(files) {
        units.entry(main).or_default().push(file);
    }
    for (main, files) in &mut units {
        files.sort_by_key(|file| (file != main, !is_log(file)));
    }
    units.into_values().collect()
}
