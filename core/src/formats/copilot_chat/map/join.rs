//! Joins the two records of each tool call.
//!
//! A call is a part of the response, with its place and approval, and an entry in a round, with its
//! true arguments. Their ids agree only since extension 0.45. Either side can have extras.

use super::names::provider_id;
use super::plan::Call;
use crate::container::json::{Json, List};
use crate::container::{HashedMap, hash};
use crate::formats::copilot_chat::Round;
use crate::model::ToolCategory;
use std::collections::VecDeque;

/// How far ahead a command's entry is looked for, which keeps the join linear.
const LOOK_AHEAD: usize = 256;

/// A call in a round.
pub(super) struct Entry {
    /// Absent if the turn before made the call, and this one ran it.
    pub round: Option<usize>,
    /// Its place in the round.
    pub nth: usize,
    pub full_id: String,
    name: String,
    command: Option<Signature>,
}

impl Entry {
    /// The order in which the model made the calls.
    fn rank(&self) -> (Option<usize>, usize) {
        (self.round, self.nth)
    }
}

/// The first ASCII letters and digits of a command, which are the same however it is escaped.
pub(super) struct Signature {
    letters: [u8; 96],
    len: usize,
}

impl Signature {
    pub(super) fn of(mut undecoded: &[u8]) -> Self {
        let mut this = Self { letters: [0; 96], len: 0 };
        while this.len < this.letters.len() {
            undecoded = match undecoded {
                [] => break,
                // Some models write `&` and `>` like this.
                [b'\\', b'u', _, _, _, _, rest @ ..] => rest,
                [byte, rest @ ..] => {
                    this.letters[this.len] = *byte;
                    this.len += usize::from(byte.is_ascii_alphanumeric());
                    rest
                }
            };
        }
        this
    }

    /// Of the command in undecoded arguments, and of whatever follows it there.
    fn in_arguments(arguments: Json<'_>) -> Option<Self> {
        const KEY: &[u8] = br#""command\""#;
        let text = arguments.raw_str()?;
        Some(Self::of(&text[memchr::memmem::find(text, KEY)? + KEY.len()..]))
    }

    fn starts_with(&self, other: &Self) -> bool {
        self.letters[..self.len].starts_with(&other.letters[..other.len])
    }
}

pub(super) fn entries(round: Round<'_>, index: Option<usize>) -> impl Iterator<Item = Entry> {
    List::each(round.tool_calls()).enumerate().map(move |(nth, call)| {
        let name = call.name().unwrap_or_default().into_owned();
        let arguments = if name == "run_in_terminal" { call.arguments() } else { None };
        let command = arguments.and_then(Signature::in_arguments);
        Entry { round: index, nth, full_id: call.id().unwrap_or_default().into(), name, command }
    })
}

/// Pairs by id, then by name and command, then by name and order. Gives the entries left over.
pub(super) fn pair(calls: &mut [Call], entries: Vec<Entry>) -> Vec<Entry> {
    let mut entries: Vec<_> = entries.into_iter().map(Some).collect();
    pair_by_id(calls, &mut entries);
    pair_by_name(calls, &mut entries);
    let mut extras = entries.into_iter().flatten().collect();
    pair_strangers(calls, &mut extras);
    for call in calls {
        let Some(entry) = &mut call.entry else { continue };
        call.name = std::mem::take(&mut entry.name);
        // A carried call keeps the id under which the turn before gave it.
        if entry.round.is_none() || call.id.is_empty() {
            provider_id(&entry.full_id).clone_into(&mut call.id);
        }
    }
    extras
}

/// The calls of a subagent are in no round.
fn unpaired(calls: &mut [Call]) -> impl Iterator<Item = &mut Call> {
    calls.iter_mut().filter(|call| call.entry.is_none() && call.owner.is_none())
}

fn pair_by_id(calls: &mut [Call], entries: &mut [Option<Entry>]) {
    let mut by_id = HashedMap::default();
    by_id.reserve(entries.len());
    for (index, entry) in entries.iter().flatten().enumerate() {
        by_id.entry(hash(provider_id(&entry.full_id))).or_insert(index);
    }
    for call in unpaired(calls).filter(|call| !call.id.is_empty()) {
        let index = by_id.get(&hash(provider_id(&call.id)));
        call.entry = index.and_then(|index| entries[*index].take());
    }
}

fn pair_by_name(calls: &mut [Call], entries: &mut [Option<Entry>]) {
    let mut by_name: HashedMap<VecDeque<usize>> = HashedMap::default();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(entry) = entry {
            by_name.entry(hash(&entry.name)).or_default().push_back(index);
        }
    }
    if by_name.is_empty() {
        return;
    }
    for call in unpaired(calls) {
        let Some(command) = &call.command else { continue };
        let Some(queue) = by_name.get_mut(&hash(&call.name)) else { continue };
        let runs_it = |index: &usize| {
            let stored = entries[*index].as_ref().and_then(|entry| entry.command.as_ref());
            stored.is_some_and(|stored| stored.starts_with(command))
        };
        let place = queue.iter().take(LOOK_AHEAD).position(runs_it);
        call.entry = place.and_then(|place| entries[queue.remove(place)?].take());
    }
    for call in unpaired(calls) {
        let index = by_name.get_mut(&hash(&call.name)).and_then(VecDeque::pop_front);
        call.entry = index.and_then(|index| entries[index].take());
    }
}

/// A tool whose two names are new to this library: pairs in order, if nothing else is left.
fn pair_strangers(calls: &mut [Call], extras: &mut Vec<Entry>) {
    if extras.is_empty() {
        return;
    }
    // The editor shows updates of the to-do list that no model asked for.
    let strangers: Vec<_> = unpaired(calls)
        .filter(|call| call.name != "manage_todo_list" && call.category() == ToolCategory::Other)
        .collect();
    if strangers.len() == extras.len() {
        for (call, entry) in strangers.into_iter().zip(extras.drain(..)) {
            call.entry = Some(entry);
        }
    }
}

/// Puts each call that has no part after the one that the model made before it.
pub(super) fn insert(calls: &mut Vec<Call>, extras: Vec<Entry>) {
    if extras.is_empty() {
        return;
    }
    let mut extras = extras.into_iter().peekable();
    let (mut new_index, mut position) = (Vec::new(), 0);
    for call in std::mem::take(calls) {
        let rank = call.entry.as_ref().map(Entry::rank);
        while let Some(extra) = extras.next_if(|extra| Some(extra.rank()) < rank) {
            calls.push(without_part(extra, position));
        }
        position = call.position;
        new_index.push(calls.len());
        calls.push(Call { owner: call.owner.map(|owner| new_index[owner]), ..call });
    }
    calls.extend(extras.map(|extra| without_part(extra, position)));
}

fn without_part(mut entry: Entry, position: usize) -> Call {
    let mut call = Call {
        id: provider_id(&entry.full_id).to_owned(),
        name: std::mem::take(&mut entry.name),
        entry: Some(entry),
        position,
        ..Call::default()
    };
    call.is_subagent = call.category() == ToolCategory::Agent;
    call
}
