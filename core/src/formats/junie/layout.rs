//! Which files make up a session.
//!
//! The plugin keeps `issues/chain-<id>.json`, `issues/chain-<id>/task-<n>.json` and, for each task,
//! `events/<artifact path>-events.jsonl`.

use super::{PluginEvent, Record, Task};
use crate::container::json::{Decode, Json};
use crate::container::{Input, Probe};
use crate::formats::support::{Context, Listed, Place, file_name, stem};
use crate::model::Result;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Session,
    Chain,
    Task,
    TaskLog,
}

impl Kind {
    pub(super) fn of_record(json: Json<'_>) -> Option<Self> {
        let keyed = |key| json.has("created") && json.get("id").is_some_and(|id| id.has(key));
        let event = json.peek::<PluginEvent<'_>>("event");
        match Record::decode(json)? {
            Record::Unknown(_) if keyed("index") && json.has("artifactPath") => Some(Self::Task),
            Record::Unknown(_) if keyed("id") && json.has("state") => Some(Self::Chain),
            Record::Unknown(_) if matches!(event?, PluginEvent::Unknown(_)) => None,
            Record::Unknown(_) => Some(Self::TaskLog),
            _ => Some(Self::Session),
        }
    }

    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let name = file_name(path);
        match name.strip_suffix(".json") {
            _ if matches!(name, "events.jsonl" | "state.json") => Some(Self::Session),
            Some(name) if name.starts_with("chain-") => Some(Self::Chain),
            Some(name) if name.starts_with("task-") => Some(Self::Task),
            _ => artifact(path).map(|_| Self::TaskLog),
        }
    }

    pub(super) fn of(place: &Place, cx: &Context) -> Self {
        let told = cx.peek::<Record, _>(place, |record| Self::of_record(record.json()));
        // A document may be damaged, or too long to pass for a line.
        let searched = || {
            let told = |probe: &Probe| probe.records().find_map(Self::of_record);
            Probe::search(&cx.open(place).ok()?, told).ok()?
        };
        told.or_else(|| Self::of_name(place.path()?)).or_else(searched).unwrap_or(Self::Session)
    }
}

/// A chain or a task, without the agent's state, which repeats the log.
pub(super) fn document(input: &Input) -> Result<Listed> {
    Listed::open(
        input,
        &["finalAgentState.observations", "previousTasksInfo.agentState.observations"],
    )
}

/// The `artifactPath` of the task that a log belongs to.
pub(super) fn artifact(log: &Path) -> Option<&str> {
    file_name(log).strip_suffix("-events.jsonl")
}

/// The plugin's folder above a file, and the id of the chain that the file's name gives.
pub(super) fn chain_of(path: &Path) -> Option<(&Path, &str)> {
    let (named, id) = match Kind::of_name(path)? {
        Kind::Session => return None,
        Kind::Chain => (path, stem(path).strip_prefix("chain-")?),
        Kind::Task => (path.parent()?, file_name(path.parent()?).strip_prefix("chain-")?),
        Kind::TaskLog => (path, artifact(path)?.split(' ').next()?),
    };
    Some((named.parent()?.parent()?, id))
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let mut files = match chain_of(path) {
        Some((root, _)) => {
            [cx.list_deep(&root.join("issues"), 1), cx.list(&root.join("events"))].concat()
        }
        None if file_name(path) == "state.json" => vec![path.with_file_name("events.jsonl")],
        None => Vec::new(),
    };
    files.retain(|file| Kind::of_name(file).is_some() && cx.has_file(file));
    files
}

pub(super) fn group(mut files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    // Of two numbered names, the shorter has the lower number.
    files.sort_by_cached_key(|file| {
        let kind = Kind::of_name(file);
        (kind, file_name(file) == "state.json", file.as_os_str().len(), file.clone())
    });
    let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut claimed = HashMap::new();
    for file in files {
        let unit = match (Kind::of_name(&file), chain_of(&file)) {
            (Some(Kind::Session), _) => file.with_file_name("events.jsonl"),
            (Some(Kind::Task), Some((root, id))) => {
                let task = cx.open_file(&file).and_then(|input| document(&input));
                let named = task.iter().filter_map(|it| Task::from(it.head()).artifact_path());
                let log = |name| root.join("events").join(format!("{name}-events.jsonl"));
                claimed.extend(named.map(|name| (log(name), root.join(id))));
                root.join(id)
            }
            (_, Some((root, id))) => claimed.remove(&file).unwrap_or_else(|| root.join(id)),
            (_, None) => file.clone(),
        };
        units.entry(unit).or_default().push(file);
    }
    units.into_values().collect()
}
