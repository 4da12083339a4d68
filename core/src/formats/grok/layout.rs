//! Which files make up a session.
//!
//! A subagent's folder is like any session's, perhaps under another working directory. Its parent
//! names it in `subagents/<id>/meta.json`.

use super::Subagent;
use crate::container::json::Owned;
use crate::formats::support::{Context, file_name, list};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub(super) const HISTORY_FILE: &str = "chat_history.jsonl";
const LOGS: [&str; 2] = ["updates.jsonl", HISTORY_FILE];

/// The session's folder, unless the file has been taken out of it under another name.
pub(super) fn folder(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| LOGS.contains(&file_name(file)))
}

/// The session ids of a folder's subagents.
fn children(folder: &Path, cx: &Context) -> Vec<String> {
    let id = |link: &PathBuf| {
        let bytes = cx.companion(&link.join("meta.json")).ok()??.read_all().ok()?;
        Owned::<Subagent>::parse(bytes).ok()?.get().child_session_id().map(String::from)
    };
    let links = list(&folder.join("subagents"));
    links.iter().map(|link| id(link).unwrap_or_else(|| file_name(link).to_owned())).collect()
}

/// `top` and its subagents at any depth, each once.
fn family(
    top: &Path,
    seen: &mut HashSet<PathBuf>,
    mut below: impl FnMut(&Path) -> Vec<PathBuf>,
) -> Vec<PathBuf> {
    let (mut found, mut todo) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = todo.pop() {
        if seen.insert(folder.clone()) {
            todo.extend(below(&folder).into_iter().rev());
            found.push(folder);
        }
    }
    found
}

/// Session folders by the store they are in and their name, which is their id.
struct Folders(HashMap<(PathBuf, String), PathBuf>);

fn store(folder: &Path) -> &Path {
    folder.ancestors().nth(2).unwrap_or(folder)
}

impl Folders {
    fn new(folders: impl Iterator<Item = PathBuf>) -> Self {
        Self(folders.map(|it| ((store(&it).to_owned(), file_name(&it).to_owned()), it)).collect())
    }

    fn find(&self, parent: &Path, ids: Vec<String>) -> Vec<PathBuf> {
        ids.into_iter()
            .filter_map(|id| self.0.get(&(store(parent).to_owned(), id)).cloned())
            .collect()
    }
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(top) = folder(path) else { return Vec::new() };
    let below = |parent: &Path| {
        let (ids, store) = (children(parent, cx), store(parent));
        if ids.is_empty() {
            return Vec::new();
        }
        let all = || Folders::new(list(store).into_iter().flat_map(|group| list(&group)));
        cx.shared(store, all).find(parent, ids)
    };
    let folders = family(top, &mut HashSet::new(), below);
    let files = folders.iter().flat_map(|folder| LOGS.map(|name| folder.join(name)));
    files.filter(|file| file.is_file()).collect()
}

/// Sorts files into sessions. Of each folder's files, the first is the one to read.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let (mut units, mut logs) = (Vec::new(), BTreeMap::<PathBuf, Vec<PathBuf>>::new());
    for file in files {
        match folder(&file) {
            Some(folder) => logs.entry(folder.to_owned()).or_default().push(file),
            None => units.push(vec![file]),
        }
    }
    for files in logs.values_mut() {
        let is_empty = |file: &Path| file.metadata().is_ok_and(|it| it.len() == 0);
        files.sort_by_cached_key(|file| (is_empty(file), file_name(file) == HISTORY_FILE));
    }
    let folders = Folders::new(logs.keys().cloned());
    let below: HashMap<&Path, _> =
        logs.keys().map(|it| (&**it, folders.find(it, children(it, cx)))).collect();
    let claimed: HashSet<_> = below.values().flatten().collect();
    // Folders that name each other have no top, and come last.
    let (tops, rest): (Vec<_>, Vec<_>) = logs.keys().partition(|it| !claimed.contains(it));
    let mut seen = HashSet::new();
    for top in tops.into_iter().chain(rest) {
        let family = family(top, &mut seen, |it| below.get(it).cloned().unwrap_or_default());
        units.push(family.iter().filter_map(|it| logs.get(it)).flatten().cloned().collect());
    }
    units.retain(|unit| !unit.is_empty());
    units
}
