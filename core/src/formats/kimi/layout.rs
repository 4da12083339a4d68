//! Which files make up a session. Both products keep a folder for each.

use crate::formats::support::{Context, file_name, hex, stem};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) fn is_state(path: &Path) -> bool {
    file_name(path) == "state.json"
}

/// The folder of a file's session, and its subagent's id. Absent for a file that stands alone.
pub(super) fn locate(path: &Path) -> Option<(&Path, Option<&str>)> {
    let is_log = matches!(stem(path), "wire" | "context") || stem(path).starts_with("context_");
    let folder = path.parent().filter(|_| is_log || is_state(path))?;
    match folder.parent().filter(|it| matches!(file_name(it), "agents" | "subagents")) {
        Some(agents) => {
            Some((agents.parent()?, Some(file_name(folder)).filter(|id| *id != "main")))
        }
        None => Some((folder, None)),
    }
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some((session, _)) = locate(path) else { return Vec::new() };
    let agents = ["agents", "subagents"].into_iter().flat_map(|name| cx.list(&session.join(name)));
    let logs = agents.chain([session.to_owned()]).map(|folder| folder.join("wire.jsonl"));
    logs.chain([session.join("context.jsonl")]).filter(|log| cx.has_file(log)).collect()
}

pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in files {
        match locate(&file) {
            Some((session, _)) => units.entry(session.to_owned()).or_default().push(file),
            // Beside `<id>.jsonl`, the oldest layout sets contexts aside as `<id>_<n>.jsonl`.
            None if stem(&file).contains('_') => {}
            None => drop(units.insert(file.clone(), vec![file])),
        }
    }
    let is_wire = |file: &Path| stem(file) == "wire";
    let has_content =
        |file: &Path| cx.has_file(file) && file.metadata().is_ok_and(|it| it.len() > 0);
    for files in units.values_mut() {
        // Of the logs of one agent, the wire says most. Shorter ids are the earlier ones.
        files.sort_by_cached_key(|file| {
            let agent = locate(file).and_then(|(_, agent)| agent).map(str::to_owned);
            (
                is_state(file),
                agent.as_ref().map(String::len),
                agent,
                !has_content(file),
                !is_wire(file),
            )
        });
        files.dedup_by(|a, b| a.parent() == b.parent() && !is_state(a));
    }
    units.into_values().collect()
}

/// The name of kimi-cli's folder for the sessions of a working directory.
pub(super) fn bucket(cwd: &str) -> String {
    use md5::Digest;
    hex(&md5::Md5::digest(cwd))
}
