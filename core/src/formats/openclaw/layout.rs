//! Which files are transcripts, and which make up a session.

use super::log::{self, Log};
use super::{Record, database, index, map};
use crate::container::sqlite::is_named_like_one;
use crate::formats::pi;
use crate::formats::support::{Context, Place, fallback_id, file_name, paths};
use crate::model::{Result, Timestamp};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// The session that a file is named after, whatever thread or archive suffix it has.
pub(super) fn id_in_name(path: &str) -> &str {
    let name = paths::base_name(path);
    let name = name.rsplit_once("Z_").map_or(name, |(_, id)| id);
    [".jsonl", "-topic-"].iter().fold(name, |name, end| name.split(end).next().unwrap_or(name))
}

fn is_closed(file: &Path) -> bool {
    [".jsonl.reset.", ".jsonl.deleted."].iter().any(|mark| file_name(file).contains(mark))
}

/// Checkpoints, backups and traces.
fn is_spare(file: &Path) -> bool {
    let (name, folder) = (file_name(file), file.parent().map(file_name));
    [".checkpoint.", ".trajectory.", ".bak."].iter().any(|mark| name.contains(mark))
        || name.ends_with(".tmp")
        || folder == Some("session-sqlite-import-archive")
}

pub(super) fn relatives(file: &Path, cx: &Context) -> Vec<PathBuf> {
    let folder = file.parent().filter(|folder| file_name(folder) == "sessions" && !is_spare(file));
    let mut files = folder.map(|folder| cx.list(folder)).unwrap_or_default();
    files.retain(|file| file_name(file).ends_with(".jsonl") || is_closed(file));
    files
}

/// What the start of a file tells.
#[derive(Clone, Default)]
struct Head {
    id: Option<String>,
    started: Option<Timestamp>,
    is_subagent: bool,
}

fn head(place: &Place, cx: &Context) -> Head {
    let mut head = Head::default();
    cx.peek::<Record, _>(place, |record| {
        match record {
            Record::Pi(pi::Record::Header(header)) if head.id.is_none() => {
                head.id = header.id().filter(|id| !id.is_empty()).map(String::from);
                head.started = header.timestamp();
            }
            Record::Pi(pi::Record::Message(entry)) => {
                head.is_subagent = map::is_task(entry);
                return Some(());
            }
            _ => {}
        }
        None
    });
    head
}

fn logs(places: impl Iterator<Item = Place>, nameless: &str, cx: &Context) -> Vec<Log> {
    let mut logs: BTreeMap<String, Log> = BTreeMap::new();
    for place in places {
        let Head { id, started, is_subagent } = match place.path() {
            Some(path) => Head::clone(&cx.shared(path, || head(&place, cx))),
            None => head(&place, cx),
        };
        let named = place.path().map_or(nameless, |path| id_in_name(file_name(path)));
        let id = id.unwrap_or_else(|| named.to_owned());
        let log = logs.entry(id.clone()).or_insert_with(|| {
            let index = place.path().map(|path| index::of(path, cx)).unwrap_or_default();
            let mut log = Log { started, is_subagent, ..Log::default() };
            if let Some((key, parent, about)) = index.entries.get(&id).cloned() {
                (log.key, log.spawned_by, log.about) = (Some(key), parent, about);
            }
            Log { id, ..log }
        });
        log.files.push(place);
    }
    let mut logs: Vec<_> = logs.into_values().collect();
    for log in &mut logs {
        let is_open = |place: &Place| !place.path().is_some_and(is_closed);
        log.files.sort_by_key(is_open);
        log.about.is_archived |= !log.files.iter().any(is_open);
    }
    logs.sort_by_key(|log| log.started);
    logs
}

/// The transcripts of one unit of `group`.
pub(super) fn unit(first: &Place, others: &[PathBuf], cx: &Context) -> Result<Vec<Log>> {
    let places = [first.clone()].into_iter().chain(others.iter().cloned().map(Place::File));
    Ok(logs(places, &fallback_id(&cx.open(first)?)?, cx))
}

/// Each database, and each session of the files that no database has taken over.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let (databases, files): (Vec<_>, Vec<_>) =
        files.into_iter().filter(|file| !is_spare(file)).partition(|file| is_named_like_one(file));
    let mut logs = logs(files.into_iter().map(Place::File), "", cx);
    for path in &databases {
        // A database that fails is reported when it is read, and its files stand in.
        let held = (!logs.is_empty()).then(|| database::ids(&cx.database(path).ok()?).ok());
        let held: HashSet<_> = held.flatten().into_iter().flatten().collect();
        logs.retain(|log| !held.contains(&log.id));
    }
    let paths = |logs: Vec<&Log>| {
        logs.iter().flat_map(|log| &log.files).filter_map(Place::path).map(PathBuf::from).collect()
    };
    let databases = databases.into_iter().map(|path| vec![path]);
    databases.chain(log::sessions(&logs).into_iter().map(paths)).collect()
}
