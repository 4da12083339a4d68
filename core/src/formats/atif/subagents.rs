//! A subagent's trajectory is a file beside its parent's, which names it in a result.

use super::schema::{Step, Trajectory};
use super::{STEPS, map};
use crate::container::json::List;
use crate::formats::support::{Context, Listed, Loader, Place, Sink, paths, stem};
use crate::model::{Chat, ChatKind, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The files that a trajectory names, each with the call that started it.
fn named_in(listed: &Listed) -> Vec<(PathBuf, Option<String>)> {
    let (mut loader, mut found) = (Loader::new(&listed.input), Vec::new());
    let Some(own) = listed.input.path() else { return found };
    for span in listed.spans(STEPS) {
        let Ok(Ok(json)) = loader.load(*span) else { continue };
        for result in map::results(Step::from(json)) {
            for child in List::each(result.subagent_trajectory_ref()) {
                let by_id = || Some(format!("{}.trajectory.json", child.session_id()?));
                let Some(path) = child.trajectory_path().map(String::from).or_else(by_id) else {
                    continue;
                };
                let name = paths::base_name(&path);
                if name.ends_with(".trajectory.json") && !name.contains(':') {
                    found.push((own.with_file_name(name), result.source_call_id().map(Into::into)));
                }
            }
        }
    }
    found
}

fn open(path: &Path, cx: &Context) -> Result<Listed> {
    Listed::open(&cx.open(&Place::File(path.to_owned()))?.without_progress(), &[STEPS])
}

/// The file, and then those of its subagents at any depth.
pub(super) fn family(first: &Path, cx: &Context) -> Vec<PathBuf> {
    let (mut files, mut next) = (vec![first.to_owned()], 0);
    while let Some(file) = files.get(next) {
        next += 1;
        for (child, _) in open(file, cx).iter().flat_map(named_in) {
            if child.is_file() && !files.contains(&child) {
                files.push(child);
            }
        }
    }
    files
}

pub(super) fn group(files: &[PathBuf], cx: &Context) -> Vec<Vec<PathBuf>> {
    let given: HashSet<_> = files.iter().collect();
    let mut units: Vec<_> = files.iter().map(|file| family(file, cx)).collect();
    // A parent's unit is longer than any of its subagents'.
    units.sort_by_key(|unit| std::cmp::Reverse(unit.len()));
    let mut taken = HashSet::new();
    units.retain_mut(|unit| {
        let is_free = unit.first().is_some_and(|first| !taken.contains(first));
        unit.retain(|file| is_free && given.contains(file) && taken.insert(file.clone()));
        is_free
    });
    units.sort();
    units
}

pub(super) fn read(parent: &Listed, others: &[PathBuf], out: &mut Sink<'_>) -> Result<()> {
    let mut calls = if others.is_empty() { Vec::new() } else { named_in(parent) };
    for path in others {
        let listed = open(path, out.cx);
        let Some(listed) = out.tolerate(listed)? else { continue };
        let head = Trajectory::from(listed.head());
        let call = calls.iter().find(|(file, _)| file == path).and_then(|(_, id)| id.as_deref());
        let chat = Chat {
            agent_name: head.agent().and_then(|it| it.name()).map(Into::into),
            parent: Some(out.spawned_by(call)),
            ..Chat::new(ChatKind::Subagent, head.session_id().unwrap_or(stem(path).into()))
        };
        let chat = out.chat(chat)?;
        map::steps(&listed, chat, out)?;
        calls.extend(named_in(&listed));
    }
    Ok(())
}
