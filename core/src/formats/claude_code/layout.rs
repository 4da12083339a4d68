//! Which files make up a session.
//!
//! Beside `<session>.jsonl`, 2.0 keeps `agent-<id>.jsonl`, and 2.1 keeps the same under
//! `<session>/subagents/`, workflows deeper still.

use super::{Envelope, Record};
use crate::container::{HashedMap, hash};
use crate::formats::support::{Context, Place, file_name, is_uuid, stem};
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The id in the name of a subagent's transcript.
pub(super) fn agent_id(path: &Path) -> Option<&str> {
    file_name(path).strip_prefix("agent-")?.strip_suffix(".jsonl")
}

/// Copies that the client has set aside.
fn is_set_aside(path: &Path) -> bool {
    let mut names = [Some(path), session_folder(path)].into_iter().flatten().map(file_name);
    names.any(|name| name.contains(".superseded-") || name.ends_with(".filling"))
}

/// The `<session>` folder above a subagent's file of the 2.1 layout.
fn session_folder(path: &Path) -> Option<&Path> {
    agent_id(path)?;
    path.ancestors().take(5).find(|folder| file_name(folder) == "subagents")?.parent()
}

/// A name is trusted over the lines, which a resumed session copies with their old id.
pub(super) fn session_id(place: &Place, cx: &Context) -> Option<String> {
    let name = place.path().map(|path| stem(session_folder(path).unwrap_or(path)));
    name.filter(|name| is_uuid(name)).map(str::to_owned).or_else(|| {
        cx.peek::<Record, _>(place, |record| {
            Some(Envelope::from(record.json()).session_id()?.into())
        })
    })
}

/// The subagents of the 2.0 layout in one folder.
struct Beside(Vec<PathBuf>);

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(folder) = path.parent().filter(|_| agent_id(path).is_none()) else {
        return Vec::new();
    };
    let mut files = cx.list_deep(&folder.join(stem(path)).join("subagents"), 3);
    let is_agent = |file: &PathBuf| agent_id(file).is_some();
    files.retain(is_agent);
    let beside =
        cx.shared(folder, || Beside(cx.list(folder).into_iter().filter(is_agent).collect()));
    files.extend_from_slice(&beside.0);
    files
}

/// Sorts files into sessions, each with its main file first.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let (agents, mains): (Vec<_>, Vec<_>) = files
        .into_iter()
        .filter(|file| !is_set_aside(file))
        .partition(|file| agent_id(file).is_some());
    // Sessions go by the path of their main file, without its extension.
    let mut numbers = HashMap::with_capacity(mains.len());
    for (number, file) in mains.iter().enumerate() {
        numbers.entry(file.with_extension("")).or_insert(number);
    }
    let in_store = LazyCell::new(|| {
        let name = |(file, number): (&PathBuf, _)| Some((without_project(file)?, number));
        let sessions: Vec<_> = mains.iter().map(|file| file.with_extension("")).collect();
        sessions.iter().map(|it| (it, numbers[it])).filter_map(name).collect::<HashMap<_, _>>()
    });
    let mut units: Vec<_> = mains.iter().map(|file| vec![file.clone()]).collect();
    let mut orphans: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in agents {
        let beside = || Some(file.with_file_name(session_id(&Place::File(file.clone()), cx)?));
        let session = session_folder(&file)
            .map(Path::to_owned)
            .or_else(beside)
            .unwrap_or_else(|| file.clone());
        // A session that changes its folder can leave subagents under another project.
        match numbers.get(&session).or_else(|| in_store.get(&without_project(&session)?)) {
            Some(&number) => units[number].push(file),
            None => orphans.entry(session).or_default().push(file),
        }
    }
    units.into_iter().chain(orphans.into_values()).collect()
}

/// `projects/<session>` for `projects/<slug>/<session>`.
fn without_project(session: &Path) -> Option<PathBuf> {
    let name = Some(file_name(session)).filter(|name| is_uuid(name))?;
    Some(session.parent()?.parent()?.join(name))
}

/// Titles by the hash of the line they end at.
pub(super) struct Summaries(pub HashedMap<String>);

/// Up to 2.0, a session's title is written at the head of a later session's file.
pub(super) fn summaries_in(folder: &Path, cx: &Context) -> Arc<Summaries> {
    cx.shared(folder, || {
        let mut found = HashedMap::default();
        let is_main = |file: &PathBuf| file_name(file).ends_with(".jsonl") && is_uuid(stem(file));
        for file in cx.list(folder).into_iter().filter(is_main) {
            cx.peek::<Record, _>(&Place::File(file), |record| {
                let Record::Summary(line) = record else { return Some(()) };
                found.insert(hash(line.leaf_uuid()?.undecoded()), String::from(line.summary()?));
                None
            });
        }
        Summaries(found)
    })
}
