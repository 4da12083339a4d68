//! Which files make up a session: `<id>/session.jsonl`, and the same under `subagent/`.

use crate::formats::support::{Context, file_name};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

const LOG: &str = "session.jsonl";

/// The folder of a log that has its usual name.
pub(super) fn folder(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| file_name(path) == LOG && !file_name(folder).is_empty())
}

/// The folder of the session that started the one in `folder`.
pub(super) fn parent(folder: &Path) -> Option<&Path> {
    folder.parent().filter(|it| file_name(it) == "subagent")?.parent()
}

pub(super) fn top(folder: &Path) -> &Path {
    std::iter::successors(Some(folder), |it| parent(it)).last().unwrap_or(folder)
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(top) = folder(path).map(top) else { return Vec::new() };
    let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let (mut found, mut level) = (vec![top.to_owned()], vec![top.to_owned()]);
    let mut seen = HashSet::from([real(top)]);
    for _ in 0..8 {
        level = level.iter().flat_map(|folder| cx.list(&folder.join("subagent"))).collect();
        level.retain(|folder| seen.insert(real(folder)));
        found.extend(level.iter().flat_map(|it| [it.clone(), top.with_file_name(file_name(it))]));
    }
    found.into_iter().map(|folder| folder.join(LOG)).filter(|log| cx.has_file(log)).collect()
}

/// A child's approvals can lie in a top folder with the child's id. That joins the child's session.
pub(super) fn group(files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    let children = files.iter().filter_map(|file| folder(file)).filter(|it| parent(it).is_some());
    let tops: HashMap<_, _> = children.map(|child| (file_name(child), top(child))).collect();
    let mut units: BTreeMap<&Path, Vec<PathBuf>> = BTreeMap::new();
    for file in &files {
        let session = folder(file).map(top).map(|it| *tops.get(file_name(it)).unwrap_or(&it));
        units.entry(session.unwrap_or(file)).or_default().push(file.clone());
    }
    for (session, files) in &mut units {
        files.sort_by_key(|file| (!file.starts_with(session), file.iter().count()));
    }
    units.into_values().collect()
}
