//! Which files make up a session.
//!
//! Subagents lie in a folder named like the session's file, in prime-agent's
//! `session-artifacts/<session id>`, or, with Kimchi, beside the session.

use super::{Message, Pi, Record};
use crate::container::json::{Json, Str};
use crate::formats::support::paths::base_name;
use crate::formats::support::{Context, Family, Place, file_name, is_uuid, kin, stem};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

const ARTIFACTS: &str = "session-artifacts";

/// How many folders deep subagents may lie.
const DEPTH: usize = 8;

/// What a file's header says of its place among the others.
#[derive(Default)]
pub(super) struct Head {
    pub id: Option<String>,
    pub parent: Option<String>,
    /// Its writer revises entries with later ones.
    pub revises: bool,
}

pub(super) fn head(place: &Place, cx: &Context) -> Option<Head> {
    cx.peek::<Record, _>(place, |record| {
        let (id, parent) = match record {
            Record::Header(header) => (header.id(), header.parent_session()),
            Record::LibraryHeader(header) => (header.id(), None),
            _ => return None,
        };
        Some(Head {
            id: id.filter(|id| !id.is_empty()).map(String::from),
            parent: parent.map(String::from),
            revises: Pi.writer(record.json()).is_some(),
        })
    })
}

fn head_of(file: &Path, cx: &Context) -> Option<Head> {
    file.is_file().then(|| head(&Place::File(file.to_owned()), cx))?
}

/// The last name of a path of any system, without `.jsonl`.
pub(super) fn name(path: &str) -> &str {
    base_name(path).trim_end_matches(".jsonl")
}

/// The id after a time such as `2026-03-01T09-00-00-000Z_`.
fn after_stamp(name: &str) -> Option<&str> {
    let (stamp, id) = name.split_once("Z_")?;
    let fits = |byte: u8| byte.is_ascii_digit() || b"-T".contains(&byte);
    (stamp.len() == 23 && stamp.bytes().all(fits)).then_some(id)
}

pub(super) fn id_in_name(path: &str) -> &str {
    after_stamp(name(path)).unwrap_or(name(path))
}

/// The session that a header names. Its path is that of the writing machine, so only the name counts.
fn beside(file: &Path, parent: &str) -> PathBuf {
    file.with_file_name(format!("{}.jsonl", name(parent).replace(':', "-")))
}

/// The id of a fork's original, which for prime-agent may not be the one in its name.
pub(super) fn parent_id(file: Option<&Path>, parent: &str, cx: &Context) -> String {
    let file = file.filter(|_| cx.companions && after_stamp(name(parent)).is_none());
    let stored = file.and_then(|file| head_of(&beside(file, parent), cx)?.id);
    stored.unwrap_or_else(|| id_in_name(parent).to_owned())
}

/// The folder of the session whose subagent this file is.
pub(super) fn session_folder(file: &Path, cx: &Context) -> Option<PathBuf> {
    let above = file.ancestors().skip(1).take(DEPTH).take_while(|it| file_name(it) != "sessions");
    let is_sessions = |folder: &&Path| {
        after_stamp(file_name(folder)).is_some()
            || folder.parent().is_some_and(|parent| file_name(parent) == ARTIFACTS)
            || head_of(&folder.with_added_extension("jsonl"), cx).is_some()
    };
    above.filter(is_sessions).last().map(Path::to_owned)
}

/// The folders that hold subagents of a session.
fn folders_of(main: &Path, cx: &Context) -> impl Iterator<Item = PathBuf> {
    let artifacts = || {
        let all = main.parent()?.with_file_name(ARTIFACTS);
        let id = all.is_dir().then(|| head_of(main, cx)?.id)??;
        let folders = cx.shared(&all, || cx.list(&all));
        Some(folders[folders.binary_search(&all.join(id)).ok()?].clone())
    };
    let own = main.extension().map(|_| main.with_extension(""));
    own.into_iter().chain(artifacts()).filter(|folder| folder.is_dir())
}

fn logs_in(folder: &Path, depth: usize, cx: &Context) -> Vec<PathBuf> {
    let mut files = cx.list_deep(folder, depth);
    files.retain(|file| file_name(file).ends_with(".jsonl"));
    files
}

pub(super) fn relatives(file: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(folder) = session_folder(file, cx) else {
        let siblings = file.parent().filter(|_| cx.agent == "kimchi").map(|it| logs_in(it, 0, cx));
        let inner = folders_of(file, cx).flat_map(|folder| logs_in(&folder, DEPTH, cx));
        return inner.chain(siblings.into_iter().flatten()).collect();
    };
    let mut files = logs_in(&folder, DEPTH, cx);
    match folder.parent().filter(|parent| file_name(parent) == ARTIFACTS) {
        Some(artifacts) => files.extend(logs_in(&artifacts.with_file_name("sessions"), 0, cx)),
        None => {
            files.extend(Some(folder.with_added_extension("jsonl")).filter(|it| cx.has_file(it)))
        }
    }
    files
}

/// Extensions keep logs of their own among the sessions.
fn is_foreign(file: &Path, cx: &Context) -> bool {
    if after_stamp(file_name(file)).is_some() || is_uuid(stem(file)) {
        return false;
    }
    let mut has_records = false;
    let own = cx.peek::<Record, _>(&Place::File(file.to_owned()), |record| {
        has_records = true;
        (Pi.recognises(record.json()) || matches!(record, Record::Message(_))).then_some(())
    });
    has_records && own.is_none()
}

/// Sorts files into sessions, each with its main file first and a subagent after its parent.
pub(super) fn group(mut files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    files.retain(|file| !is_foreign(file, cx));
    files.sort_by_cached_key(|file| file.components().count());
    let real = |folder: PathBuf| folder.canonicalize().unwrap_or(folder);
    let given: HashSet<_> = files.iter().collect();
    let mut owners = HashMap::new();
    let mut inner: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut units: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let launcher = |file: &PathBuf| launcher(file, cx).filter(|it| given.contains(it));
    for (file, (main, depth)) in files.iter().zip(kin::tops(files.iter().cloned(), launcher)) {
        let owner =
            owners.entry(file.parent()).or_insert_with(|| session_folder(file, cx).map(real));
        if let Some(folder) = owner {
            inner.entry(folder.clone()).or_default().push(file.clone());
            continue;
        }
        let unit = units.entry(main).or_default();
        unit.insert(if depth > 0 { unit.len() } else { 0 }, file.clone());
    }
    for (main, unit) in &mut units {
        if !inner.is_empty() {
            unit.extend(folders_of(main, cx).filter_map(|it| inner.remove(&real(it))).flatten());
        }
    }
    // gajae-code leaves the original behind when it moves a session into a `v2-` folder.
    let is_moved =
        |file: &PathBuf| file.parent().is_some_and(|it| file_name(it).starts_with("v2-"));
    let mut units: Vec<_> = units.into_values().chain(inner.into_values()).collect();
    units.sort_by_key(|unit| !unit.iter().any(is_moved));
    units
}

/// The names of the subagents' files that a Kimchi session mentions.
struct Launched(HashSet<String>);

/// Kimchi gives a subagent the header of a fork, so only the parent can tell them apart.
fn launcher(file: &Path, cx: &Context) -> Option<PathBuf> {
    let parent = beside(file, &(cx.agent == "kimchi").then(|| head_of(file, cx)?.parent)??);
    let launched = cx.shared(&parent, || {
        let find = |record: Record<'_>, names: &mut Vec<String>| {
            names.extend(launch_note(record).and_then(launched_file));
        };
        // A fault is reported when the parent is read.
        let log = cx.open_file(&parent).ok();
        Launched(log.iter().flat_map(|log| cx.mentions::<Record>(log, find)).collect())
    });
    launched.0.contains(name(file_name(file))).then_some(parent)
}

/// The part of a record in which Kimchi may describe a subagent.
fn launch_note(record: Record<'_>) -> Option<Json<'_>> {
    match record {
        Record::Custom(custom) if custom.custom_type()? == "subagents:record" => custom.data(),
        Record::Message(entry) => match entry.message()? {
            Message::ToolResult(result) => result.details(),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn launched_file(note: Json<'_>) -> Option<String> {
    Some(name(&note.peek::<Str<'_>>("sessionFile")?).to_owned())
}
