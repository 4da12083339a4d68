//! Which files make up a session: `<id>.jsonl` and `<id>/subagents/agent-*.jsonl`.

use super::{Envelope, Record};
use crate::formats::support::{Context, Place, file_name, is_uuid};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The id in the name of a subagent's transcript.
pub(super) fn agent_id(path: &Path) -> Option<&str> {
    path.parent().filter(|folder| file_name(folder) == "subagents")?;
    file_name(path).strip_prefix("agent-")?.strip_suffix(".jsonl")
}

/// The `<id>` folder, which need not exist.
pub(super) fn session_folder(path: &Path) -> PathBuf {
    let above = agent_id(path).and_then(|_| path.ancestors().nth(2));
    above.map_or_else(|| path.with_extension(""), Path::to_owned)
}

/// A name in the store is trusted over the lines: those of a subagent or a fork may have another id.
pub(super) fn session_id(place: &Place, cx: &Context) -> Option<String> {
    let named = place.path().and_then(|path| {
        let folder = session_folder(path);
        let is_stored = folder.ancestors().nth(2).is_some_and(|it| file_name(it) == "projects");
        let name = file_name(&folder);
        (is_stored || is_uuid(name)).then(|| name.to_owned())
    });
    named.or_else(|| {
        cx.peek::<Record, _>(place, |it| Some(Envelope::from(it.json()).session_id()?.into()))
    })
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let folder = session_folder(path);
    let mut files = cx.list(&folder.join("subagents"));
    files.retain(|file| agent_id(file).is_some());
    let main =
        agent_id(path).map(|_| folder.with_file_name(format!("{}.jsonl", file_name(&folder))));
    files.extend(main.filter(|main| cx.has_file(main)));
    files
}

/// Sorts files into sessions, each with its main file first.
pub(super) fn group(mut files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    files.sort_by_key(|file| agent_id(file).is_some());
    let mut sessions: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in files {
        let folder = session_folder(&file);
        let is_copy = agent_id(&file).is_none() && sessions.contains_key(&folder);
        sessions.entry(if is_copy { file.clone() } else { folder }).or_default().push(file);
    }
    sessions.into_values().collect()
}
