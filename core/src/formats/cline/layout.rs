//! Which folders make up a session. Roo's subtasks lie beside their parent.

use super::{ShownTool, UiMessage, index, is_roo, map, mentions};
use crate::container::{Input, Probe, hash};
use crate::formats::support::{Context, Listed, Loader, file_name, is_uuid, kin};
use crate::model::Timestamp;
use memchr::memmem;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) const API: &str = "api_conversation_history.json";
pub(super) const PANEL: &str = "ui_messages.json";
pub(super) const CONVERSATION: [&str; 3] = [API, PANEL, "claude_messages.json"];
pub(super) const METADATA: &str = "task_metadata.json";
const ITEM: &str = "history_item.json";
const DELEGATES: &str = r#"\"newTask\""#;
const RETURNS: &str = r#"\"finishTask\""#;

/// The task folder of a file that still has its own name.
pub(super) fn folder_of(path: &Path) -> Option<&Path> {
    let name = file_name(path);
    path.parent().filter(|_| CONVERSATION.contains(&name) || [METADATA, ITEM].contains(&name))
}

/// The fork whose marks some JSON has.
pub(super) fn fork_in(json: &[u8]) -> Option<&'static str> {
    let marks = [
        (r#""kiloCode""#, "kilo"),
        (r#"\"inferenceProvider\""#, "kilo"),
        (r"\n# Current Workspace Directory (", "roo"),
        (r"\n# Current Cost\n", "roo"),
        (r#""checkpoint_saved""#, "roo"),
        (r#"\"apiProtocol\""#, "roo"),
    ];
    marks.iter().find(|(mark, _)| memmem::find(json, mark.as_bytes()).is_some()).map(|it| it.1)
}

/// Whose a task folder is, wherever it has been copied to.
pub(super) fn writer(folder: &Path) -> &'static str {
    let marked = [PANEL, API].iter().find_map(|name| {
        let probe = Probe::new(&Input::open(&folder.join(name), &Arc::default()).ok()?).ok()?;
        fork_in(probe.start())
    });
    let is_fork = is_uuid(file_name(folder)) || folder.join(ITEM).exists();
    match folder.ancestors().nth(2).map(file_name) {
        Some("kilocode.kilo-code") => "kilo",
        Some("rooveterinaryinc.roo-cline") => "roo",
        Some("saoudrizwan.claude-dev") => "cline",
        _ => marked.unwrap_or(if is_fork { "roo" } else { "cline" }),
    }
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(folder) = folder_of(path) else { return Vec::new() };
    let has_kin = || {
        parent_id(folder, cx).is_some()
            || panel(folder, cx).is_none_or(|input| input.holds(&[DELEGATES, RETURNS]))
    };
    let tasks = folder.parent().filter(|it| is_roo(cx) && file_name(it) == "tasks" && has_kin());
    let folders = tasks.map_or_else(|| vec![folder.to_owned()], |it| cx.list(it));
    let files = folders.iter().flat_map(|folder| CONVERSATION.map(|name| folder.join(name)));
    files.filter(|file| cx.has_file(file)).collect()
}

/// Each unit has the files of a task before those of its subtasks.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut tasks: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut loose = Vec::new();
    for file in files {
        match folder_of(&file) {
            Some(folder) => tasks.entry(folder.to_owned()).or_default().push(file),
            None => loose.push(vec![file]),
        }
    }
    let is_linked = is_roo(cx) && cx.companions;
    let parents = if is_linked { parents(tasks.keys(), cx) } else { HashMap::new() };
    let mut units: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
    let tops = kin::tops(tasks.keys().map(|it| &**it), |it| parents.get(*it).map(|it| &**it));
    for ((folder, files), (root, depth)) in tasks.iter().zip(tops) {
        let start = (depth > 0).then(|| opening(folder, cx)?.1);
        let rank = |file| (depth, start, folder, !CONVERSATION.contains(&file_name(file)), file);
        units.entry(root).or_default().extend(files.iter().map(|file| rank(file.as_path())));
    }
    let sorted = units.into_values().map(|mut files| {
        files.sort();
        files.into_iter().map(|(.., file)| file.to_owned()).collect()
    });
    sorted.chain(loose).collect()
}

pub(super) fn parent_id(folder: &Path, cx: &Context) -> Option<String> {
    let parent = index::item(folder, cx, &mut Vec::new())?.parent;
    parent.filter(|id| Path::new(id).file_name().is_some_and(|name| name == &**id))
}

fn parents<'a>(
    folders: impl Iterator<Item = &'a PathBuf>,
    cx: &Context,
) -> HashMap<PathBuf, PathBuf> {
    let mut parents = HashMap::new();
    let mut old = Vec::new();
    for folder in folders {
        match parent_id(folder, cx) {
            Some(id) => drop(parents.insert(folder.clone(), folder.with_file_name(id))),
            None if folder.join(ITEM).exists() => {}
            None => old.push(folder),
        }
    }
    // Old folders have no link, but a subtask opens with the message of the call that started it.
    let mut calls: HashMap<_, Vec<_>> = HashMap::new();
    for folder in old.iter().filter(|_| old.len() > 1) {
        for (message, time) in delegations(folder, cx).unwrap_or_default() {
            calls.entry((folder.parent(), message)).or_default().push((time, *folder));
        }
    }
    let mut children = Vec::new();
    for folder in old.iter().filter(|_| !calls.is_empty()) {
        children.extend(opening(folder, cx).map(|(prompt, time)| (time, prompt, *folder)));
    }
    children.sort();
    for (start, prompt, child) in children {
        let Some(calls) = calls.get_mut(&(child.parent(), prompt)) else { continue };
        let before = calls.iter().enumerate().filter(|(_, call)| call.0 < start && call.1 != child);
        if let Some((latest, _)) = before.max_by_key(|(_, call)| call.0) {
            parents.insert(child.clone(), calls.swap_remove(latest).1.clone());
        }
    }
    parents
}

// Faults are passed over here, because the read itself reports them.
fn panel(folder: &Path, cx: &Context) -> Option<Input> {
    Some(cx.companion(&folder.join(PANEL)).ok()??.without_progress())
}

/// The hash of each message that a task gave to a subtask, and when.
fn delegations(folder: &Path, cx: &Context) -> Option<Vec<(u64, Option<Timestamp>)>> {
    let input = panel(folder, cx).filter(|input| input.holds(&[DELEGATES]))?;
    let listed = Listed::open(&input, &[""]).ok()?;
    let mut loader = Loader::new(&listed.input);
    let calls = listed.spans("").iter().filter_map(|span| {
        let json = loader.load(*span).ok()?.ok().filter(|json| mentions(*json, &[DELEGATES]))?;
        let row = UiMessage::from(json);
        let payload = map::payload(row)?;
        Some((hash(ShownTool::from(payload.root()).content()?.get().trim()), row.ts()))
    });
    Some(calls.collect())
}

/// The hash of a task's first prompt, and its time.
pub(super) fn opening(folder: &Path, cx: &Context) -> Option<(u64, Option<Timestamp>)> {
    let probe = Probe::new(&panel(folder, cx)?).ok()?;
    let row = UiMessage::from(probe.records().next()?.children().next()?);
    Some((hash(row.text()?.get().trim()), row.ts()))
}
