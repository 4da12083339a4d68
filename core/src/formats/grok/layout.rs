//! Which files make up a session.
//!
//! A subagent's folder is like any session's, perhaps under another working directory. Its parent
//! names it in `subagents/<id>/meta.json`, and in the update that starts it.

use super::{Record, Subagent, Summary, Update};
use crate::container::json::Owned;
use crate::formats::support::{Context, file_name};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub(super) const HISTORY_FILE: &str = "chat_history.jsonl";
const LOGS: [&str; 2] = ["updates.jsonl", HISTORY_FILE];

/// The session's folder, unless the file has been taken out of it under another name.
pub(super) fn folder(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| LOGS.contains(&file_name(file)))
}

impl Summary<'_> {
    pub(super) fn is_subagent(self) -> bool {
        self.session_kind().is_some_and(|kind| kind.starts_with("subagent"))
    }
}

/// The subagents that a folder's updates start. This takes a pass over them.
fn spawned(folder: &Path, cx: &Context) -> Vec<String> {
    let Ok(Some(input)) = cx.companion(&folder.join(LOGS[0])) else { return Vec::new() };
    cx.mentions::<Record>(&input, |record, ids| {
        let notification = record.params().unwrap_or(record.bare());
        if let Some(Update::SubagentSpawned(child)) = notification.update() {
            ids.extend(child.child_session_id().or(child.subagent_id()).map(String::from));
        }
    })
}

/// The subagents that a folder links to.
fn linked(folder: &Path, cx: &Context) -> Vec<String> {
    let id = |link: &PathBuf| {
        cx.glance::<Subagent>(&link.join("meta.json"))?.get().child_session_id().map(String::from)
    };
    let links = cx.list(&folder.join("subagents"));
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
        let (ids, store) = ([linked(parent, cx), spawned(parent, cx)].concat(), store(parent));
        if ids.is_empty() {
            return Vec::new();
        }
        let all = || Folders::new(cx.list(store).into_iter().flat_map(|group| cx.list(&group)));
        cx.shared(store, all).find(parent, ids)
    };
    let folders = family(top, &mut HashSet::new(), below);
    let files = folders.iter().flat_map(|folder| LOGS.map(|name| folder.join(name)));
    files.filter(|file| cx.has_file(file)).collect()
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
        files.retain(|file| cx.has_file(file));
        let is_empty = |file: &Path| file.metadata().is_ok_and(|it| it.len() == 0);
        files.sort_by_cached_key(|file| (is_empty(file), file_name(file) == HISTORY_FILE));
    }
    let folders = Folders::new(logs.keys().cloned());
    let mut below: HashMap<&Path, _> =
        logs.keys().map(|it| (&**it, folders.find(it, linked(it, cx)))).collect();
    adopt(&mut below, &folders, cx);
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

/// Gives the subagents whose link is lost to their parents, whose usage includes theirs.
fn adopt(below: &mut HashMap<&Path, Vec<PathBuf>>, folders: &Folders, cx: &Context) {
    let claimed: HashSet<_> = below.values().flatten().cloned().collect();
    let mut all: Vec<_> = below.keys().copied().collect();
    // A fork has a copy of its original's updates. Ids rise with time, so the original is first.
    all.sort_by_key(|folder| (file_name(folder), *folder));
    let mut strays = HashSet::new();
    for &folder in all.iter().filter(|it| all.len() > 1 && !claimed.contains(**it)) {
        let summary = cx.glance::<Summary>(&folder.join("summary.json"));
        let summary = summary.as_ref().map(Owned::get);
        if summary.is_some_and(|it| !it.is_subagent()) {
            continue;
        }
        match summary.and_then(|it| it.parent_session_id()) {
            Some(id) => {
                let parent = folders.find(folder, vec![id.into()]).pop();
                let siblings = parent.and_then(|parent| below.get_mut(&*parent));
                siblings.into_iter().for_each(|it| it.push(folder.to_owned()));
            }
            None => drop(strays.insert(folder)),
        }
    }
    for parent in all {
        if strays.is_empty() {
            break;
        }
        let mut found = folders.find(parent, spawned(parent, cx));
        found.retain(|child| strays.remove(&**child));
        below.entry(parent).or_default().extend(found);
    }
}
