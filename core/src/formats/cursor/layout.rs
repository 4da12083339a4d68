//! Which stores and transcripts make one session.

use super::tables;
use crate::container::sqlite;
use crate::formats::support::{Context, file_name, is_uuid, kin};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The forms of a transcript, the best first.
const FORMS: [&str; 3] = ["jsonl", "json", "txt"];

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    if sqlite::is_named_like_one(path) {
        return stores(path, cx);
    }
    let folder = session_folder(path);
    let nested = folder.join(file_name(&folder));
    let places =
        FORMS.iter().flat_map(|form| [&nested, &folder].map(|it| it.with_added_extension(form)));
    let main = places.filter(|main| is_subagent(path) && cx.has_file(main)).take(1);
    main.chain(cx.list(&folder.join("subagents"))).filter(|file| form(file).is_some()).collect()
}

pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut sessions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files {
        let key = match sqlite::is_named_like_one(&file) {
            true => family(&file, cx).map_or(file.clone(), |stores| stores[0].clone()),
            false => session_folder(&file),
        };
        sessions.entry(key).or_default().push(file);
    }
    let mut units = Vec::new();
    for (key, mut files) in sessions {
        if sqlite::is_named_like_one(&key) {
            files.sort_by_key(|file| *file != key);
            units.push(files);
            continue;
        }
        let (mut children, mut mains): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| is_subagent(file));
        children.sort_by_key(|file| (file.with_extension(""), form(file)));
        children.dedup_by_key(|file| file.with_extension(""));
        mains.sort_by_key(|file| form(file));
        let mut mains = mains.into_iter();
        units.push(mains.next().into_iter().chain(children).collect());
        units.extend(mains.map(|copy| vec![copy]));
    }
    units
}

fn form(path: &Path) -> Option<usize> {
    FORMS.iter().position(|form| path.extension().is_some_and(|end| end == *form))
}

pub(super) fn is_subagent(transcript: &Path) -> bool {
    transcript.parent().is_some_and(|folder| file_name(folder) == "subagents")
}

/// The folder that is named after a transcript's session. Beside a flat one, it may not exist.
pub(super) fn session_folder(transcript: &Path) -> PathBuf {
    match transcript.parent() {
        Some(folder) if is_subagent(transcript) => folder.parent().unwrap_or(folder).to_owned(),
        Some(folder) if folder.file_name() == transcript.file_stem() => folder.to_owned(),
        _ => transcript.with_extension(""),
    }
}

/// The program that keeps its stores where this one lies.
pub(super) fn client(store: &Path) -> Option<&'static str> {
    store.ancestors().skip(2).take(3).find_map(|folder| match file_name(folder) {
        "chats" => Some("cli"),
        "acp-sessions" => Some("acp"),
        "sdk-agent-store" => Some("sdk"),
        _ => None,
    })
}

/// The stores of the session that one belongs to, each after its parent's. Never empty.
pub(super) fn stores(path: &Path, cx: &Context) -> Vec<PathBuf> {
    family(path, cx).map_or_else(|| vec![path.to_owned()], |stores| stores.to_vec())
}

fn family(path: &Path, cx: &Context) -> Option<Arc<[PathBuf]>> {
    let is_placed = client(path).is_some() || path.parent().map(file_name).is_some_and(is_uuid);
    let folder = path.ancestors().nth(2).filter(|_| cx.companions && is_placed)?;
    cx.shared(folder, || families(folder, cx)).get(path).cloned()
}

/// For each store in the folders of `folder`, those of its session.
fn families(folder: &Path, cx: &Context) -> HashMap<PathBuf, Arc<[PathBuf]>> {
    let link = |folder: PathBuf| {
        let path = Some(folder.join("store.db")).filter(|path| cx.has_file(path))?;
        let meta = tables::meta(&cx.database(&path).ok()?).ok()?.ok()??;
        let info = meta.get().subagent_info();
        let parents = info.map(|info| [info.parent_agent_id(), info.root_parent_agent_id()]);
        let parents: Vec<_> = parents.into_iter().flatten().flatten().map(String::from).collect();
        Some((String::from(meta.get().agent_id()?), (path, parents)))
    };
    let stores: BTreeMap<_, _> = cx.list(folder).into_iter().filter_map(link).collect();
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let parent = |id: &&String| stores[*id].1.iter().find(|parent| stores.contains_key(*parent));
    for ((path, _), (top, depth)) in stores.values().zip(kin::tops(stores.keys(), parent)) {
        families.entry(top).or_default().push((depth, path.clone()));
    }
    let mut by_store = HashMap::new();
    for mut family in families.into_values() {
        family.sort();
        let paths: Arc<[_]> = family.into_iter().map(|(_, path)| path).collect();
        by_store.extend(paths.iter().map(|path| (path.clone(), Arc::clone(&paths))));
    }
    by_store
}
