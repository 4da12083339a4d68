//! Which stores and transcripts make one session.

use super::tables;
use crate::container::sqlite;
use crate::formats::support::{Context, file_name, is_uuid, list};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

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
    let main = places.filter(|main| is_subagent(path) && main.is_file()).take(1);
    main.chain(list(&folder.join("subagents"))).filter(|file| form(file).is_some()).collect()
}

pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut sessions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files {
        let key = match sqlite::is_named_like_one(&file) {
            true => stores(&file, cx).swap_remove(0),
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
    let is_placed = client(path).is_some() || path.parent().map(file_name).is_some_and(is_uuid);
    let folder = path.ancestors().nth(2).filter(|_| cx.companions && is_placed);
    let related = folder.and_then(|folder| {
        let families = cx.shared(folder, || families(folder, cx));
        families.iter().find(|family| family.iter().any(|it| it == path)).cloned()
    });
    related.unwrap_or_else(|| vec![path.to_owned()])
}

/// The stores in the folders of `folder` that have subagents, each followed by theirs.
fn families(folder: &Path, cx: &Context) -> Vec<Vec<PathBuf>> {
    let link = |folder: PathBuf| {
        let path = Some(folder.join("store.db")).filter(|path| path.is_file())?;
        let meta = tables::meta(&cx.database(&path).ok()?).ok()?.ok()??;
        let info = meta.get().subagent_info();
        let parents = info.map(|info| [info.parent_agent_id(), info.root_parent_agent_id()]);
        let parents: Vec<_> = parents.into_iter().flatten().flatten().map(String::from).collect();
        Some((String::from(meta.get().agent_id()?), (path, parents)))
    };
    let stores: HashMap<_, _> = list(folder).into_iter().filter_map(link).collect();
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for store in stores.values() {
        let line = std::iter::successors(Some(store), |(_, parents)| {
            parents.iter().find_map(|parent| stores.get(parent))
        });
        // A line that is longer than all stores goes round in a circle.
        if let Some((depth, (root, _))) = line.take(stores.len() + 1).enumerate().last()
            && depth < stores.len()
        {
            families.entry(root).or_default().push((depth, store.0.clone()));
        }
    }
    let ordered = families.into_values().filter(|family| family.len() > 1).map(|mut family| {
        family.sort();
        family.into_iter().map(|(_, path)| path).collect()
    });
    ordered.collect()
}
