//! Which files make up a session, and what the small ones beside them say.
//!
//! A session is `<id>/events.{frames,jsonl}`, or `<id>.jsonl` with `<id>.events.jsonl`.

use super::{DesktopState, Manifest, Meta};
use crate::container::json::{List, Map, Owned};
use crate::formats::support::{Context, file_name, kin, paths};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const NO_HISTORY: [&str; 6] =
    ["conflicts", "guardian", "wire", "adjudication", "execution", "turns"];

/// The folder of a session that has one to itself.
pub(super) fn folder(path: &Path) -> Option<&Path> {
    path.parent().filter(|_| matches!(file_name(path), "events.frames" | "events.jsonl"))
}

/// A session's id, from a name or a path of any system.
pub(super) fn id_in(path: &str) -> &str {
    let name = paths::base_name(path);
    name.strip_suffix(".jsonl").map_or(name, |name| name.strip_suffix(".events").unwrap_or(name))
}

pub(super) fn name(path: &Path) -> &str {
    folder(path).map_or_else(|| id_in(file_name(path)), file_name)
}

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_file_name(format!("{}{suffix}", name(path)))
}

pub(super) fn is_subagent(path: &Path) -> bool {
    name(path).starts_with("subagent-") || path.parent().map(file_name) == Some("subagents")
}

/// The id of the session that a file belongs to.
pub(super) fn session_id(path: &Path, cx: &Context) -> String {
    let stated = if is_subagent(path) {
        let meta = cx.glance::<Meta>(&beside(path, ".meta.json"));
        meta.and_then(|it| Some(id_in(&it.get().parent_session()?).to_owned()))
    } else {
        manifest(path, cx).and_then(|it| it.get().session_id().map(String::from))
    };
    stated.filter(|id| !id.is_empty()).unwrap_or_else(|| name(path).to_owned())
}

fn manifest(path: &Path, cx: &Context) -> Option<Owned<Manifest<'static>>> {
    cx.glance(&folder(path)?.join("manifest.json"))
}

/// The root of the store that a file lies in.
pub(super) fn root(path: &Path) -> Option<&Path> {
    let holds = |it: &&Path| file_name(it).trim_start_matches("desktop-").starts_with("sessions");
    let above = path.ancestors().skip(1).take(3).filter(holds).last()?.parent()?;
    above.parent().filter(|it| file_name(it) == "projects").map_or(Some(above), Path::parent)
}

#[derive(Default)]
pub(super) struct Desktop {
    /// The workspace of each session.
    pub folders: HashMap<String, String>,
    /// The session that each imported one became.
    imports: Vec<(String, String)>,
}

pub(super) fn desktop(path: &Path, cx: &Context) -> Option<Arc<Desktop>> {
    let file = root(path)?.join("desktop/workspace-state-v1.json");
    Some(cx.shared(&file, || {
        let mut desktop = Desktop::default();
        let Some(state) = cx.glance::<DesktopState>(&file) else { return desktop };
        for (_, workspace) in state.get().workspaces().into_iter().flat_map(Map::iter) {
            let entry = |id| Some((String::from(id), workspace.root()?.into()));
            desktop.folders.extend(List::each(workspace.session_ids()).filter_map(entry));
        }
        let mappings = state.get().source_mappings().into_iter().flat_map(Map::iter);
        desktop.imports = mappings
            .filter_map(|(_, it)| Some((id_in(&it.path()?).to_owned(), it.session_id()?.into())))
            .collect();
        desktop
    }))
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let mut files = vec![beside(path, ".jsonl"), beside(path, ".events.jsonl")];
    if !is_subagent(path) {
        let sessions = match folder(path) {
            Some(folder) => folder.ancestors().nth(2).map(|it| it.join("sessions")),
            None => path.parent().map(Path::to_owned),
        };
        let homes = sessions.into_iter().chain(root(path).map(|root| root.join("sessions")));
        files.extend(homes.flat_map(|sessions| cx.list(&sessions.join("subagents"))));
    }
    files.retain(|file| file_name(file).ends_with(".jsonl") && cx.has_file(file));
    files
}

/// A folder among the transcripts holds one of its own name, or subagents, or spilled output.
fn is_history(path: &Path) -> bool {
    let above = |levels| path.ancestors().nth(levels).map_or("", file_name);
    name(path).rsplit_once('.').is_none_or(|(_, kind)| !NO_HISTORY.contains(&kind))
        && (above(2) != "sessions" || above(1) == name(path) || is_subagent(path))
}

/// Sorts files into sessions. An import copies a session, and only the copy goes on.
pub(super) fn group(mut files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    files.retain(|file| is_history(file));
    let mut units: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let (mut by_id, mut imports) = (HashMap::new(), HashMap::new());
    let (subagents, mut mains): (Vec<_>, Vec<_>) = files.iter().partition(|it| is_subagent(it));
    // Of the copies of one session, the subagents go with the one that is read.
    mains.sort_by_key(|file| (folder(file).is_none(), *file));
    for &file in &mains {
        let (store, id) = (root(file), session_id(file, cx));
        let source = manifest(file, cx).and_then(|it| it.get().source()?.path().map(String::from));
        let source = source.filter(|path| path.ends_with(".jsonl"));
        imports.extend(source.map(|path| ((store, id_in(&path).to_owned()), id.clone())));
        by_id.entry((store, id)).or_insert_with(|| beside(file, ".jsonl"));
    }
    let stores: BTreeMap<_, _> = mains.iter().map(|file| (root(file), file)).collect();
    for (store, file) in stores {
        for (old, new) in desktop(file, cx).iter().flat_map(|desktop| &desktop.imports) {
            if by_id.contains_key(&(store, new.clone())) {
                imports.insert((store, old.clone()), new.clone());
            }
        }
    }
    let named = mains.iter().chain(&subagents).map(|file| (root(file), session_id(file, cx)));
    let mut current = kin::tops(named, |old| Some((old.0, imports.get(old)?.clone()))).into_iter();
    for (file, (_, steps)) in mains.into_iter().zip(current.by_ref()) {
        if steps == 0 {
            units.entry(beside(file, ".jsonl")).or_default().push(file.clone());
        }
    }
    for (file, ((_, id), _)) in subagents.into_iter().zip(current) {
        let unit = by_id.entry((root(file), id)).or_insert_with(|| beside(file, ".jsonl"));
        units.entry(unit.clone()).or_default().push(file.clone());
    }
    units.into_values().collect()
}
