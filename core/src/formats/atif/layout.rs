//! A subagent's trajectory is a file beside its parent's, which names it in a result.

use super::schema::Step;
use super::{STEPS, map};
use crate::container::json::List;
use crate::formats::support::{Context, Listed, Loader, paths};
use crate::model::Result;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The files that a trajectory names, each with the call that started it.
pub(super) fn named_in(listed: &Listed) -> Vec<(PathBuf, Option<String>)> {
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

pub(super) fn open(path: &Path, cx: &Context) -> Result<Listed> {
    Listed::open(&cx.open_file(path)?.without_progress(), &[STEPS])
}

fn children(file: &Path, cx: &Context) -> Vec<PathBuf> {
    let named = open(file, cx).map(|listed| named_in(&listed)).unwrap_or_default();
    named.into_iter().map(|(child, _)| child).filter(|it| it != file && cx.has_file(it)).collect()
}

/// `first`, and then the files of its subagents at any depth that are not `taken`.
fn gather(
    first: &Path,
    taken: &mut HashSet<PathBuf>,
    mut below: impl FnMut(&Path) -> Vec<PathBuf>,
) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(taken.insert(first.to_owned()).then(|| first.to_owned()));
    let mut next = 0;
    while let Some(children) = files.get(next).map(|file| below(file)) {
        files.extend(children.into_iter().filter(|child| taken.insert(child.clone())));
        next += 1;
    }
    files
}

/// The file, and then those of its subagents at any depth.
pub(super) fn relatives(first: &Path, cx: &Context) -> Vec<PathBuf> {
    gather(first, &mut HashSet::new(), |file| children(file, cx))
}

pub(super) fn group(files: &[PathBuf], cx: &Context) -> Vec<Vec<PathBuf>> {
    let below: HashMap<&Path, _> = files.iter().map(|it| (&**it, children(it, cx))).collect();
    let named: HashSet<_> = below.values().flatten().collect();
    // Files that name each other have no top, and come last.
    let (tops, rest): (Vec<_>, Vec<_>) = files.iter().partition(|file| !named.contains(file));
    let given =
        |file: &Path| below[file].iter().filter(|it| below.contains_key(&***it)).cloned().collect();
    let mut taken = HashSet::new();
    let units = tops.into_iter().chain(rest).map(|top| gather(top, &mut taken, given));
    let mut units: Vec<_> = units.filter(|unit| !unit.is_empty()).collect();
    units.sort();
    units
}
