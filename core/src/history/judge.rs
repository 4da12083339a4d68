//! Decides what surveyed sessions count as: which copy is read, and what a fork has inherited.

use super::bills::Bills;
use super::compose::Hosts;
use super::fold::Digest;
use super::survey::{Body, Entry, Origins};
use super::unit::Unit;
use super::{History, Scope};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::support::{Context, Diagnostics, Verdict};
use crate::model::{ChatKind, Detail, Diagnostic, DiagnosticCode, Result, Session};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// By key, each with its unit.
pub(super) type Copies = BTreeMap<String, Vec<(usize, Digest)>>;

pub(super) fn add_copy(copies: &mut Copies, unit: usize, digest: Digest) {
    let key = digest.header.key.clone();
    copies.entry(key).or_insert_with(|| Vec::with_capacity(1)).push((unit, digest));
}

/// The sessions that pass the filters, oldest first, from the copies of each and their units.
pub(super) fn judge(
    history: &History,
    mut copies: Copies,
    units: &[Unit],
    hosts: &Hosts,
    detail: Detail,
    bills: &mut Option<HashMap<String, Bills>>,
    loose: &mut Diagnostics,
) -> Result<Vec<Entry>> {
    drop_subagent_copies(&mut copies, units, loose);
    let mut sessions: Vec<_> = copies
        .into_values()
        .filter_map(|copies| merge(copies, units, loose))
        .map(|(entry, origins, paid)| {
            if let Some(all) = bills {
                all.insert(entry.header.key.clone(), paid);
            }
            (entry, origins)
        })
        .collect();
    let cx = Context { detail, ..history.reader.context() };
    let is_whole = !matches!(history.scope, Scope::Paths(_));
    hosts.compose(&mut sessions, is_whole, &cx, loose)?;
    sessions.sort_unstable_by(|(a, _), (b, _)| age(&a.header).cmp(&age(&b.header)));
    mark_inherited(&mut sessions);
    let mut entries = Vec::new();
    for (entry, _) in sessions {
        if entry.is_empty && !history.include_empty {
            loose.extend(entry.header.diagnostics.into_iter().chain(entry.verdict.diagnostics));
        } else if history.keeps(&entry.header) {
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// An original comes before its forks, which share its first time.
fn age(session: &Session) -> impl Ord {
    (session.created_at, session.forked_from.is_some(), session.updated_at, &session.key)
}

fn rank(unit: &Unit, header: &Session) -> Option<usize> {
    unit.owner.agent.formats().position(|format| format == header.format)
}

/// A poorer format may have a subagent without its parent, where a better one has it as a chat.
fn drop_subagent_copies(copies: &mut Copies, units: &[Unit], loose: &mut Diagnostics) {
    let mut held = Vec::new();
    for (unit, Digest { header, .. }) in copies.values().flatten() {
        let chats = header.chats.iter().filter(|chat| chat.kind == ChatKind::Subagent);
        let keys = chats.map(|chat| format!("{}:{}", header.agent, chat.id));
        let keys = keys.filter(|key| *key != header.key && copies.contains_key(key));
        held.extend(keys.map(|key| (key, rank(&units[*unit], header))));
    }
    for (key, better) in held {
        let is_poorer = |(unit, it): &mut (usize, Digest)| rank(&units[*unit], &it.header) > better;
        for (_, copy) in copies.entry(key).or_default().extract_if(.., is_poorer) {
            loose.extend(copy.header.diagnostics.into_iter().filter(Diagnostic::is_problem));
        }
    }
}

/// Of the copies of one session: one with messages, in the best format, with the latest activity.
fn merge(
    mut copies: Vec<(usize, Digest)>,
    units: &[Unit],
    loose: &mut Diagnostics,
) -> Option<(Entry, Origins, Bills)> {
    let rank = |unit: usize, header: &Session| rank(&units[unit], header);
    copies.sort_by_key(|(unit, digest)| {
        let header = &digest.header;
        (
            digest.is_empty,
            rank(*unit, header),
            Reverse((header.updated_at, header.counts.messages, header.diagnostics.len())),
        )
    });
    let mut copies = copies.into_iter();
    let (unit, Digest { header, is_empty, origins, superseded, paid }) = copies.next()?;
    let mut verdict = Verdict { superseded, ..Verdict::default() };
    for (other, copy) in copies {
        let should_have_won = copy.is_empty && rank(other, &copy.header) <= rank(unit, &header);
        let problems = copy.header.diagnostics.into_iter().filter(Diagnostic::is_problem);
        if should_have_won {
            verdict.diagnostics.extend(problems);
        } else {
            loose.extend(problems);
        }
        // A copy in another format is expected to be stale, and has keys of its own.
        if copy.header.format == header.format {
            let known: Hashes = origins.iter().flatten().copied().collect();
            if !copy.origins[0].iter().all(|origin| known.contains(origin)) {
                let message =
                    "this copy of a session has messages that the later copy, which is read, lacks";
                let path = copy.header.sources.first().map(|source| &*source.path);
                loose.push(Diagnostic::new(DiagnosticCode::DivergedCopy, message).at(path, None));
            }
        }
        verdict.copies.extend(copy.header.sources);
    }
    Some((Entry { header, body: Body::Unit(unit), is_empty, verdict }, origins, paid))
}

/// Each origin key belongs to the oldest session that has it in its main chat, or else at all.
/// One that is the key of a session, which its host has mirrored, belongs to that session.
fn mark_inherited(sessions: &mut [(Entry, Origins)]) {
    let originals = sessions.iter().zip(0..).filter(|((entry, _), _)| !entry.is_empty);
    let originals: HashedMap<u32> = originals
        .flat_map(|((entry, _), index)| entry.keys().map(move |key| (hash(key), index)))
        .collect();
    let all = sessions.iter().flat_map(|(_, origins)| origins).flatten();
    let may_repeat = repeats(all.chain(originals.keys()).copied());
    let mut claims = Vec::new();
    for (index, (_, origins)) in sessions.iter_mut().enumerate() {
        for (aside, origins) in [false, true].into_iter().zip(std::mem::take(origins)) {
            let shared = origins.into_iter().filter(|origin| may_repeat(*origin));
            claims.extend(shared.map(|origin| (origin, aside, index as u32)));
        }
    }
    claims.sort_unstable_by_key(|(origin, ..)| *origin);
    let mut parents = BTreeMap::new();
    for claimants in claims.chunk_by(|a, b| a.0 == b.0) {
        let (origin, _, oldest) = claimants.iter().copied().fold(claimants[0], Ord::min);
        let owner = originals.get(&origin).copied().unwrap_or(oldest);
        for &(origin, aside, copier) in claimants.iter().filter(|(_, _, copier)| *copier != owner) {
            sessions[copier as usize].0.verdict.inherited.insert(origin);
            if !aside {
                parents
                    .entry(copier)
                    .and_modify(|parent| *parent = owner.max(*parent))
                    .or_insert(owner);
            }
        }
    }
    for (fork, parent) in parents {
        sessions[fork as usize].0.verdict.forked_from =
            Some(sessions[parent as usize].0.header.key.clone());
    }
}

/// A test that passes every hash which occurs twice, and few others, so that little is left to sort.
fn repeats(hashes: impl Iterator<Item = u64> + Clone) -> Box<dyn Fn(u64) -> bool> {
    let words = (hashes.clone().count() / 4).next_power_of_two();
    let place = move |hash: u64| ((hash >> 6) as usize & (words - 1), 1_u64 << (hash & 63));
    let mut seen = vec![(0, 0); words];
    for (word, bit) in hashes.map(place) {
        let (once, twice) = &mut seen[word];
        (*once, *twice) = (*once | bit, *twice | (*once & bit));
    }
    Box::new(move |hash| {
        let (word, bit) = place(hash);
        seen[word].1 & bit != 0
    })
}
