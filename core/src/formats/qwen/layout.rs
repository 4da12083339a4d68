//! Which files make up a session: in a project's folder, `chats/<id>.jsonl` or
//! `chats/archive/<id>.jsonl`, and `subagents/<id>/agent-*.jsonl`.

use super::{Line, Record};
use crate::formats::support::{Context, Place, file_name, is_uuid, stem};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) fn agent_id(path: &Path) -> Option<&str> {
    file_name(path).strip_prefix("agent-")?.strip_suffix(".jsonl")
}

pub(super) fn is_archived(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("chats/archive"))
}

/// The project's folder and the session's id, for a file that lies in a store.
fn home(path: &Path) -> Option<(&Path, &str)> {
    let folder = path.parent()?;
    match (file_name(folder.parent()?), file_name(folder)) {
        (_, "chats") => Some((folder.parent()?, stem(path))),
        ("chats", "archive") => Some((folder.ancestors().nth(2)?, stem(path))),
        ("subagents", id) => Some((folder.ancestors().nth(2)?, id)),
        _ => None,
    }
}

pub(super) fn session_id(place: &Place, cx: &Context) -> Option<String> {
    let named = place.path().and_then(home).map(|(_, id)| id).filter(|id| is_uuid(id));
    named.map(str::to_owned).or_else(|| {
        cx.peek::<Record, _>(place, |record| Some(Line::from(record.json()).session_id()?.into()))
    })
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some((project, id)) = home(path).filter(|(_, id)| !id.is_empty()) else {
        return Vec::new();
    };
    let mut files = cx.list(&project.join("subagents").join(id));
    files.retain(|file| agent_id(file).is_some());
    if agent_id(path).is_some() {
        let mains =
            ["chats", "chats/archive"].map(|it| project.join(it).join(format!("{id}.jsonl")));
        files.extend(mains.into_iter().find(|file| cx.has_file(file)));
    }
    files
}

/// Sorts files into sessions, each with its main file first.
pub(super) fn group(mut files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    files.sort_by_key(|file| (agent_id(file).is_some(), is_archived(file)));
    let mut sessions: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut alone = Vec::new();
    for file in files {
        let is_main = agent_id(&file).is_none();
        match home(&file).map(|(project, id)| project.join(id)) {
            // Files such as `<id>.ledger.jsonl` hold the client's state.
            Some(_) if is_main && file.file_stem().is_some_and(|name| name != stem(&file)) => {}
            Some(key) if !(is_main && sessions.contains_key(&key)) => {
                sessions.entry(key).or_default().push(file);
            }
            _ => alone.push(vec![file]),
        }
    }
    sessions.into_values().chain(alone).collect()
}
