//! Which rollouts make up a session: a root thread, its later files, and its descendants.

use super::{Envelope, Record, SessionMeta};
use crate::container::json::{Json, Str};
use crate::formats::support::{Context, Place, file_name, is_uuid, kin, stem};
use crate::model::{ChatKind, Timestamp};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The bytes of a byte order mark, which may precede the first line.
const BOM: u64 = 3;

/// What a rollout's first line says of its place among the others.
#[derive(Clone, Default)]
pub(super) struct Head {
    pub thread: Option<String>,
    pub parent: Option<String>,
    root: Option<String>,
    /// Absent for a conversation with the person.
    pub kind: Option<ChatKind>,
    pub agent_name: Option<String>,
    pub agent_path: Option<String>,
    /// The rollout that holds its start, and where that is cut.
    pub base: Option<(String, Cut)>,
    pub forked_from: Option<String>,
    /// The lines before it are a copy of the parent's.
    pub first_own_ordinal: Option<u64>,
    /// When the file was begun.
    pub started: Option<Timestamp>,
}

/// The lines before an ordinal or, failing that, before a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cut {
    ordinal: Option<u64>,
    byte: Option<u64>,
}

impl Cut {
    pub(super) fn keeps(self, ordinal: Option<u64>, byte: u64) -> bool {
        match (self.ordinal.zip(ordinal), self.byte) {
            (Some((end, ordinal)), _) => ordinal < end,
            (None, Some(end)) => byte < end,
            (None, None) => true,
        }
    }
}

impl Head {
    fn new(meta: SessionMeta<'_>, started: Option<Timestamp>) -> Self {
        let owned = |text: Option<Str<'_>>| text.map(Cow::into_owned);
        let subagent = meta.source().and_then(|source| source.get("subagent"));
        let spawn = subagent.and_then(|subagent| subagent.get("thread_spawn"));
        let spawned = |key| spawn.and_then(|spawn| spawn.peek::<Str<'_>>(key));
        let errand =
            subagent.and_then(|it| it.as_str().or_else(|| it.get("other").and_then(Json::as_str)));
        let parent = meta.parent_thread_id().or_else(|| spawned("parent_thread_id"));
        let internal = meta.source().is_some_and(|source| source.has("internal"))
            || matches!(
                meta.thread_source().as_deref(),
                Some("guardian_review" | "memory_consolidation")
            );
        let kind = if internal || errand.as_ref().is_some_and(|errand| errand != "review") {
            Some(ChatKind::Side)
        } else {
            let in_a_tree = meta.thread_source().is_some_and(|source| source == "subagent")
                && meta.session_id().is_some_and(|root| Some(root) != meta.id());
            (subagent.is_some() || parent.is_some() || in_a_tree).then_some(ChatKind::Subagent)
        };
        let role =
            meta.agent_role().or_else(|| spawned("agent_role")).or_else(|| spawned("agent_type"));
        let nickname = meta.agent_nickname().or_else(|| spawned("agent_nickname"));
        let base = meta.history_base().and_then(|base| {
            let cut = Cut { ordinal: base.end_ordinal_exclusive(), byte: base.end_byte_offset() };
            Some((base.thread_id()?.into(), cut))
        });
        Self {
            thread: owned(meta.id()),
            parent: owned(parent),
            root: owned(meta.session_id().filter(|_| kind.is_some())),
            kind,
            agent_name: owned(role.or(nickname).or(errand)),
            agent_path: owned(meta.agent_path().or_else(|| spawned("agent_path"))),
            base,
            forked_from: owned(meta.forked_from_id().filter(|id| Some(id) != meta.id().as_ref())),
            first_own_ordinal: meta.subagent_history_start_ordinal(),
            started,
        }
    }

    /// The session of a thread whose ancestors are not at hand.
    pub(super) fn session(&self) -> Option<&str> {
        let root = self.root.as_ref().filter(|root| Some(*root) != self.thread.as_ref());
        root.or(self.parent.as_ref()).or(self.thread.as_ref()).map(String::as_str)
    }
}

pub(super) fn head(place: &Place, cx: &Context) -> Arc<Head> {
    let load = || {
        let named = place.path().and_then(ids_in_name).map(|(thread, _)| thread.to_owned());
        let head = cx.peek::<Record, _>(place, |record| {
            let started = Envelope::from(record.json()).timestamp();
            let head = match record {
                Record::SessionMeta(line) => Head::new(line.payload()?, started),
                Record::Header(meta) => Head::new(meta, started),
                _ => Head::default(),
            };
            // If a fork's first line is damaged, the first sound one is the copy of its parent's.
            let is_copy = record.json().offset() > BOM && named.is_some() && head.thread != named;
            Some(if is_copy { Head { forked_from: head.thread, ..Head::default() } } else { head })
        });
        let head = head.unwrap_or_default();
        Head { thread: head.thread.or(named), ..head }
    };
    place.path().map_or_else(|| Arc::new(load()), |path| cx.shared(path, load))
}

/// The ids of the thread and of the rollout in `rollout-<time>-<thread>[_<rollout>]`.
fn ids_in_name(path: &Path) -> Option<(&str, &str)> {
    let name = stem(path).strip_prefix("rollout-")?;
    let (start, rollout) =
        name.split_once('_').map_or((name, None), |(start, id)| (start, Some(id)));
    let thread = start.get(start.len().checked_sub(36)?..).filter(|id| is_uuid(id))?;
    Some((thread, rollout.unwrap_or(thread)))
}

pub(super) fn rollout_id<'a>(path: Option<&'a Path>, head: &'a Head) -> &'a str {
    // A copy under another name is still the same rollout.
    let ids = path.and_then(ids_in_name).filter(|(id, _)| Some(*id) == head.thread.as_deref());
    ids.map(|(_, rollout)| rollout).or(head.thread.as_deref()).unwrap_or_default()
}

pub(super) fn is_archived(path: &Path) -> bool {
    path.ancestors().take(5).any(|folder| file_name(folder) == "archived_sessions")
}

pub(super) fn store_root(path: &Path) -> Option<&Path> {
    path.ancestors()
        .take(5)
        .find(|folder| matches!(file_name(folder), "sessions" | "archived_sessions"))?
        .parent()
}

/// Sorted by the rollout's id.
struct Rollouts(Vec<PathBuf>);

fn rollout_in_name(file: &Path) -> Option<&str> {
    ids_in_name(file).map(|(_, rollout)| rollout)
}

/// All rollouts of the store that a file lies in, or of its folder if it lies in none.
fn neighbours(path: &Path, cx: &Context) -> Arc<Rollouts> {
    let root = store_root(path);
    let folder = root.or(path.parent()).unwrap_or(path);
    cx.shared(folder, || {
        let mut files = match root {
            Some(root) => ["sessions", "archived_sessions"]
                .map(|name| cx.list_deep(&root.join(name), 3))
                .concat(),
            None => cx.list_deep(folder, 0),
        };
        let complete = |file: &PathBuf| {
            [".jsonl", ".jsonl.zst"].iter().any(|end| file_name(file).ends_with(end))
        };
        files.retain(|file| ids_in_name(file).is_some() && complete(file));
        files.sort_by_cached_key(|file| rollout_in_name(file).map(str::to_owned));
        Rollouts(files)
    })
}

/// The file of a rollout that `from` refers to.
pub(super) fn find(rollout: &str, from: &Path, cx: &Context) -> Option<PathBuf> {
    let files = cx.companions.then(|| neighbours(from, cx))?;
    let first = files.0.partition_point(|file| rollout_in_name(file) < Some(rollout));
    let named = files.0[first..].iter().take_while(|file| rollout_in_name(file) == Some(rollout));
    named.max_by_key(|file| fullness(file)).cloned()
}

/// Ranks the files of one rollout. A plain one is newer than a compressed one, unless it is empty.
fn fullness(path: &Path) -> impl Ord + use<> {
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    (size > 0, !file_name(path).ends_with(".zst"), size, !is_archived(path))
}

/// The other files of a rollout's thread, and those of its descendants.
pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(thread) = head(&Place::File(path.to_owned()), cx).thread.clone() else {
        return Vec::new();
    };
    // Names start with the local date, which a change of zone can move by a day.
    let month = |path: &Path| {
        let (year, month) = file_name(path).strip_prefix("rollout-")?.get(..7)?.split_once('-')?;
        Some(i32::from(year.parse::<u16>().ok()?) * 12 + i32::from(month.parse::<u8>().ok()?))
    };
    let files = neighbours(path, cx);
    let in_thread = |file: &&PathBuf| ids_in_name(file).is_some_and(|(id, _)| id == thread);
    let since = files
        .0
        .iter()
        .filter(in_thread)
        .filter_map(|file| month(file))
        .min()
        .map(|month| month - 1);
    let mut kin: HashMap<String, Vec<_>> = HashMap::new();
    for file in files.0.iter().filter(|file| month(file) >= since) {
        let head = head(&Place::File(file.clone()), cx);
        for id in [&head.thread, &head.parent, &head.root].into_iter().flatten() {
            kin.entry(id.clone()).or_default().push((file, head.thread.clone()));
        }
    }
    let (mut family, mut found) = (vec![thread.clone()], Vec::new());
    while let Some(id) = family.pop() {
        for (file, thread) in kin.remove(&id).unwrap_or_default() {
            family.extend(thread);
            found.push(file.clone());
        }
    }
    // The file that was asked for stands for its rollout, whatever twin there is.
    let own = ids_in_name(path).map_or(&*thread, |(_, rollout)| rollout);
    found.retain(|file| ids_in_name(file).is_none_or(|(_, rollout)| rollout != own));
    found
}

/// Parents come before their children, and a thread's files in the order they were started.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let heads: Vec<_> = files.iter().map(|file| head(&Place::File(file.clone()), cx)).collect();
    let by_thread: HashMap<&str, usize> = heads
        .iter()
        .zip(0..)
        .filter_map(|(head, at)| Some((head.thread.as_deref()?, at)))
        .collect();
    let tops =
        kin::tops(0..heads.len(), |at| by_thread.get(heads[*at].parent.as_deref()?).copied());
    let mut units = Vec::new();
    let mut sessions: BTreeMap<_, BTreeMap<&str, (usize, &PathBuf)>> = BTreeMap::new();
    for ((file, head), (top, depth)) in files.iter().zip(&heads).zip(tops) {
        let session = heads[top].session();
        if session.is_none() || file_name(file).ends_with(".json") {
            units.push(vec![file.clone()]);
            continue;
        }
        let depth = depth + usize::from(heads[top].kind.is_some());
        let rollouts = sessions.entry((store_root(file), session)).or_default();
        let best = rollouts.entry(rollout_id(Some(file), head)).or_insert((depth, file));
        if best.1 != file && fullness(file) > fullness(best.1) {
            best.1 = file;
        }
    }
    units.extend(sessions.into_values().map(|rollouts| {
        let mut files: Vec<_> = rollouts.into_values().collect();
        files.sort_by_key(|(depth, file)| (*depth, stem(file)));
        files.into_iter().map(|(_, file)| file.clone()).collect()
    }));
    units
}
