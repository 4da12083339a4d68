//! Which files make up a session: `<project>/<id>/session[.v<generation>].jsonl[.zstd]`.

use super::Record;
use crate::formats::support::{Context, Place, file_name, kin};
use crate::model::Timestamp;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Identity {
    /// Empty if neither the log nor its path tells.
    pub id: String,
    /// The session that it is a chat of.
    pub owner: Option<String>,
    pub is_side: bool,
    /// It starts with a copy of its parent, up to a mark.
    pub is_seeded: bool,
    pub created_at: Option<Timestamp>,
}

pub(super) fn identify(place: &Place, cx: &Context) -> Identity {
    let stated = cx.peek::<Record, _>(place, |record| {
        let Record::Header(header) = record else { return None };
        let origin = header.origin();
        Some(Identity {
            id: header.id()?.into(),
            owner: origin.as_ref().and(header.parent_session()).map(String::from),
            is_side: origin.is_some_and(|origin| origin == "side"),
            is_seeded: header.is_seeded() == Some(true),
            created_at: header.created_at(),
        })
    });
    stated.unwrap_or_else(|| {
        let folder = place.path().filter(|path| rank(path).is_some()).and_then(Path::parent);
        Identity { id: folder.map_or("", file_name).to_owned(), ..Identity::default() }
    })
}

/// An upgrade leaves the old log beside the new one. The highest rank is the current one.
fn rank(path: &Path) -> Option<(u32, bool)> {
    let (version, packing) = file_name(path).strip_prefix("session")?.split_once(".jsonl")?;
    let number = if version.is_empty() { 0 } else { version.strip_prefix(".v")?.parse().ok()? };
    matches!(packing, "" | ".zstd").then_some((number, packing.is_empty()))
}

/// The logs of the project's other sessions, of which some may be subagents.
pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(project) = rank(path).and(path.ancestors().nth(2)) else { return Vec::new() };
    let others = cx.list(project).into_iter().filter(|folder| Some(&**folder) != path.parent());
    others.flat_map(|folder| cx.list(&folder)).filter(|file| rank(file).is_some()).collect()
}

/// Sorts logs into sessions, parents before their subagents.
pub(super) fn group(mut files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    files.sort_by(|a, b| (a.parent(), rank(b)).cmp(&(b.parent(), rank(a))));
    files.dedup_by(|a, b| a.parent() == b.parent() && rank(a).and(rank(b)).is_some());
    let identify = |file: &PathBuf| identify(&Place::File(file.clone()), cx);
    let logs: Vec<_> = files.iter().map(|file| (file, identify(file))).collect();
    // A subagent that works in another folder lies under another project.
    let by_id: HashMap<_, _> =
        logs.iter().map(|(file, it)| (file.ancestors().nth(3), &it.id)).zip(0..).collect();
    let owner = |at: &usize| {
        let (file, child) = &logs[*at];
        by_id.get(&(file.ancestors().nth(3), child.owner.as_ref()?)).copied()
    };
    let mut units: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((file, identity), (top, depth)) in logs.iter().zip(kin::tops(0..logs.len(), owner)) {
        let (store, (top, head)) = (file.ancestors().nth(3), &logs[top]);
        // The subagents of a parent that is gone stay together.
        let key = if head.owner.is_some() { (store, &head.owner) } else { (Some(&***top), &None) };
        units.entry(key).or_default().push((depth, identity.created_at, *file));
    }
    let in_order = |mut unit: Vec<(_, _, &PathBuf)>| {
        unit.sort();
        unit.into_iter().map(|(.., file)| file.clone()).collect()
    };
    units.into_values().map(in_order).collect()
}
