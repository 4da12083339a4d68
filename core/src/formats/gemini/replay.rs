//! The first pass over a log: where the best version of each message lies, and which were undone.

use super::{Message, Patch, Record, Update};
use crate::container::json::{Json, List, Str};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::gemini_parts::Parts;
use crate::model::Span;
use memchr::memmem;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Kind {
    Prompt,
    /// A prompt, unless it turns out to open a compacted history.
    Snapshot,
    Reply,
    Results,
    /// A notice or the session's context, which snapshots drop without undoing it.
    Aside,
    Summary,
    /// The canned answer to a summary, or a kept turn under its new id.
    Copy,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub record: Span,
    /// Content that replaced the record's.
    pub content: Option<Span>,
    pub kind: Kind,
    pub superseded: bool,
    is_live: bool,
    /// Whether the version has tokens, and how many calls and results.
    worth: (bool, u32),
    /// Of the start of its text, which is all that a copy keeps.
    gist: u64,
}

#[derive(Clone, Default)]
pub(super) struct Replay {
    slots: Vec<Slot>,
    by_id: HashedMap<usize>,
    /// The slot that each copy stands for.
    originals: HashMap<usize, usize>,
    live: Vec<usize>,
    /// The ids of all `toolCalls`, which rewritten content repeats.
    pub calls: Hashes,
    /// The first patch of each call.
    pub patched: HashedMap<Span>,
}

impl Replay {
    pub(super) fn apply(&mut self, record: Record<'_>) {
        match record {
            Record::Message(message) => self.append(message),
            Record::Header(header) => List::each(header.messages()).for_each(|it| self.append(it)),
            Record::Set(line) => {
                if let Some(messages) = line.set().and_then(|set| set.messages()) {
                    let list = messages.iter().map(|message| self.note(message, false)).collect();
                    self.replace(list);
                }
            }
            Record::Patch(line) => line.patch().into_iter().for_each(|patch| self.patch(patch)),
            Record::Rewind(line) => line.to().into_iter().for_each(|id| self.rewind(&id)),
            Record::Unknown(line) => drop(line.json().note_unknown("record", "type")),
        }
    }

    fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(&hash(id)).map(|index| self.original(*index))
    }

    fn original(&self, mut index: usize) -> usize {
        while let Some(original) = self.originals.get(&index) {
            index = *original;
        }
        index
    }

    pub(super) fn append(&mut self, message: Message<'_>) {
        let index = self.note(message, true);
        let slot = &mut self.slots[index];
        if !std::mem::replace(&mut slot.is_live, true) {
            slot.superseded = false;
            self.live.push(index);
        }
    }

    /// A snapshot may mask old results, so its version is taken only if it has more.
    pub(super) fn note(&mut self, message: Message<'_>, has_own_line: bool) -> usize {
        let mut worth = (message.tokens().is_some(), 0u32);
        for call in List::each(message.tool_calls()) {
            self.calls.extend(call.call().id().map(|id| hash(&*id)));
            worth.1 = worth.1.saturating_add(1 + u32::from(call.result().is_some()));
        }
        let (record, next) = (message.json().span(), self.slots.len());
        let index = message.id().map_or(next, |id| *self.by_id.entry(hash(&*id)).or_insert(next));
        let index = self.original(index);
        match self.slots.get_mut(index) {
            None => {
                let (kind, gist) = (kind(message), gist(message.content()));
                self.slots.push(Slot { kind, worth, gist, ..Slot::at(record) });
            }
            Some(slot) if worth > slot.worth || (has_own_line && worth == slot.worth) => {
                *slot =
                    Slot { record, worth, content: None, gist: gist(message.content()), ..*slot };
            }
            Some(slot) => slot.revise(message.json()),
        }
        index
    }

    fn update(&mut self, update: Update<'_>) {
        if let Some(index) = update.id().and_then(|id| self.find(&id)) {
            self.slots[index].revise(update.json());
            for call in List::each(update.tool_calls()).filter(|call| call.result().is_some()) {
                let id = call.call().id().unwrap_or_default();
                self.patched.entry(hash(&*id)).or_insert(call.json().span());
            }
        }
    }

    fn patch(&mut self, patch: Patch<'_>) {
        [patch.update()]
            .into_iter()
            .chain(List::each(patch.updates()))
            .for_each(|it| self.update(it));
        let named = |ids: Option<List<'_, Str<'_>>>| -> Vec<usize> {
            let known = List::each(ids).filter_map(|id| self.find(&id));
            known.filter(|index| self.slots[*index].is_live).collect()
        };
        let (mut removed, moved) = (named(patch.remove_ids()), named(patch.order_ids()));
        if removed.is_empty() && moved.is_empty() {
            return;
        }
        let mut sorted = moved.clone();
        sorted.sort_unstable();
        removed.sort_unstable();
        let staying = self.live.iter().copied().filter(|it| sorted.binary_search(it).is_err());
        self.replace(
            staying.chain(moved).filter(|it| removed.binary_search(it).is_err()).collect(),
        );
    }

    fn rewind(&mut self, id: &str) {
        let target = self.find(id);
        let from = self.live.iter().rposition(|index| Some(*index) == target);
        for index in self.live.drain(from.unwrap_or(0)..) {
            (self.slots[index].is_live, self.slots[index].superseded) = (false, true);
        }
    }

    /// What a new list lacks was undone, unless it was compacted.
    pub(super) fn replace(&mut self, mut list: Vec<usize>) {
        let mut removed = std::mem::take(&mut self.live);
        removed.iter().for_each(|index| self.slots[*index].is_live = false);
        list.retain(|index| !std::mem::replace(&mut self.slots[*index].is_live, true));
        list.iter().for_each(|index| self.slots[*index].superseded = false);
        removed.retain(|it| !self.slots[*it].is_live && self.slots[*it].kind != Kind::Aside);
        if !self.compact(&mut list, &removed) {
            removed.iter().for_each(|index| self.slots[*index].superseded = true);
        }
        self.live = list;
    }

    /// If the list opens with a new summary, puts the kept turns back in place of their copies.
    fn compact(&mut self, list: &mut [usize], mut removed: &[usize]) -> bool {
        let mut turns = list.iter().copied().filter(|it| self.slots[*it].kind != Kind::Aside);
        let Some(summary) = turns.next().filter(|it| self.slots[*it].kind == Kind::Snapshot) else {
            return false;
        };
        let is_canned =
            |it: &usize| self.slots[*it].kind == Kind::Reply && !self.slots[*it].worth.0;
        let Some(answer) = turns.next().filter(is_canned) else { return false };
        (self.slots[summary].kind, self.slots[answer].kind) = (Kind::Summary, Kind::Copy);
        for entry in list.iter_mut().rev().filter(|index| **index > answer) {
            let copy = self.slots[*entry];
            let is_same =
                |it: &usize| (self.slots[*it].kind, self.slots[*it].gist) == (copy.kind, copy.gist);
            if let Some(at) = removed.iter().rposition(is_same).filter(|_| !copy.worth.0) {
                let original = removed[at];
                self.originals.insert(*entry, original);
                (self.slots[*entry].kind, self.slots[original].is_live) = (Kind::Copy, true);
                (*entry, removed) = (original, &removed[..at]);
            }
        }
        true
    }

    /// All messages as they first came, except that the live turns are in their last order.
    pub(super) fn finish(&mut self) -> Vec<Slot> {
        let mut turns = std::mem::take(&mut self.live);
        turns.retain(|index| matches!(self.slots[*index].kind, Kind::Prompt | Kind::Reply));
        let ordered: Vec<_> = turns.iter().map(|index| self.slots[*index]).collect();
        turns.sort_unstable();
        turns.into_iter().zip(ordered).for_each(|(place, slot)| self.slots[place] = slot);
        std::mem::take(&mut self.slots)
    }
}

impl Slot {
    pub(super) fn at(record: Span) -> Self {
        let (kind, worth) = (Kind::Aside, (false, 0));
        Self { record, content: None, kind, superseded: false, is_live: false, worth, gist: 0 }
    }

    /// Later content wins, unless it is empty or a result, which may be masked.
    fn revise(&mut self, version: Json<'_>) {
        let content = version
            .get("content")
            .filter(|content| !matches!(content.raw(), b"null" | b"[]" | b"\"\""));
        if content.is_some() && self.kind != Kind::Results {
            self.content = content.map(Json::span);
        }
    }
}

fn kind(message: Message<'_>) -> Kind {
    let text = Parts::prose(message.content()).next().map_or(&[][..], |text| text.undecoded());
    // Some tools escape angle brackets.
    let starts = |tag: &[u8]| {
        [&b"<"[..], br"\u003c"]
            .iter()
            .any(|it| text.strip_prefix(*it).is_some_and(|it| it.starts_with(tag)))
    };
    let has_snapshot = || {
        ["<state_snapshot>", r"\u003cstate_snapshot"]
            .iter()
            .any(|it| memmem::find(text, it.as_bytes()).is_some())
    };
    match message.kind().as_deref() {
        Some("gemini" | "qwen") => Kind::Reply,
        Some("user") if Parts::responses(message.content()).next().is_some() => Kind::Results,
        Some("user") if starts(b"session_context") => Kind::Aside,
        Some("user") if has_snapshot() => Kind::Snapshot,
        Some("user") => Kind::Prompt,
        _ => Kind::Aside,
    }
}

/// Blind to fragments, escapes and white space.
fn gist(content: Option<Parts<'_>>) -> u64 {
    let mut after_backslash = false;
    let bytes = Parts::prose(content).flat_map(|text| text.undecoded()).filter(|byte| {
        let escaped = std::mem::replace(&mut after_backslash, **byte == b'\\');
        !escaped && !b"\\ ".contains(byte)
    });
    let mut start = [0; 48];
    start.iter_mut().zip(bytes).for_each(|(place, byte)| *place = *byte);
    hash(start)
}
