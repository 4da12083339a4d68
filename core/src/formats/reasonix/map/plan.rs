//! The first pass: where the last version of each message is, and which messages still stand.

use super::batches::Batches;
use super::graph::Graph;
use super::header::Facts;
use super::prompt::is_summary;
use super::source::{Location, Source};
use crate::container::json::{Json, List};
use crate::container::{HashedMap, Hashes, Input, hash};
use crate::formats::reasonix::{ListEvent, Message, Record};
use crate::formats::support::{Resumable, Sink};
use crate::model::{Chat, DiagnosticCode, Result, Span, Timestamp};
use std::hash::Hash;
use std::sync::Arc;

/// A message that the log has held.
#[derive(Clone, Default)]
pub(super) struct Slot {
    /// Absent for a compaction of which nothing else is known.
    pub at: Option<Location>,
    /// The same for each version of a message.
    pub key: u64,
    /// A system prompt or a summary, which the client puts before older messages.
    pub floats: bool,
    pub is_summary: bool,
    pub time: Option<Timestamp>,
    pub model: Option<Arc<str>>,
    pub superseded: bool,
    pub inherited: bool,
    pub parent: Option<usize>,
    /// Which of the plan's `forks` it is in.
    pub fork: Option<usize>,
}

impl Slot {
    /// What may change of it.
    pub(super) fn step(&self) -> impl Hash {
        let at = self.at.map(|at| (at.span, at.event));
        (at, self.key, self.superseded, self.inherited, self.parent, self.fork)
    }

    pub(super) fn new(message: Message<'_>, event: Option<Span>, time: Option<Timestamp>) -> Self {
        let chat = message.chat();
        let id = message.id().filter(|id| !id.is_empty());
        // Without an id a message is known by what it says, but a result may have been shortened.
        let said = || {
            let raw = |key| message.json().get(key).map(Json::raw);
            let call = List::each(chat.tool_calls()).find_map(|call| call.id());
            let call = chat.tool_call_id().or(call).filter(|id| !id.is_empty());
            let text = call
                .as_ref()
                .map(|id| id.as_bytes())
                .or_else(|| raw("raw_content").or(raw("content")));
            hash(raw("role").unwrap_or_default()).rotate_left(1) ^ hash(text.unwrap_or_default())
        };
        let is_summary = is_summary(message);
        Self {
            at: Some(Location { span: message.json().span(), event }),
            key: id.map_or_else(said, |id| hash(&*id)),
            floats: is_summary || chat.role().as_deref() == Some("system"),
            is_summary,
            time,
            ..Self::default()
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Plan {
    /// In the order of their first appearance.
    pub slots: Vec<Slot>,
    pub forks: Vec<Chat>,
    pub title: Option<String>,
    pub model: Option<Arc<str>>,
    /// The ids of subagents' calls, whose results stray into the log.
    pub nested_calls: Hashes,
    /// The slots that are in the list now.
    listed: Vec<usize>,
    by_key: HashedMap<usize>,
    /// How many messages of a flat log were in damaged lines.
    lost: u64,
    is_broken: bool,
}

impl Resumable for (Plan, Graph, Batches, u64) {}

impl Plan {
    pub(super) fn of(
        input: &Input,
        is_transcript: bool,
        facts: &Facts,
        source: &Source,
        out: &mut Sink<'_>,
    ) -> Result<Self> {
        let mut state =
            (Self::default(), Graph::default(), Batches::new(facts.inherited_events), 0);
        let given = (is_transcript, facts.inherited_events);
        out.log::<Record, _>(
            input,
            given,
            &mut state,
            |(plan, graph, batches, end), out, record, _| {
                let span = record.json().span();
                let follows_damage = span.start > std::mem::replace(end, span.end) + 3;
                match record {
                    Record::Message(message) if is_transcript => {
                        plan.push(Slot::new(message, None, None))
                    }
                    Record::Replace(event) if !plan.is_broken => {
                        plan.replace(slots_of(event).collect())
                    }
                    Record::Append(event) if !plan.is_broken => plan.append(event, follows_damage),
                    // In a log, a bare message is what is left of a damaged line.
                    Record::Message(_) | Record::Replace(_) | Record::Append(_) => {}
                    Record::Frame(frame) => batches.frame(frame, plan, source, out)?,
                    Record::Commit(commit) => batches.commit(commit, plan, source, out)?,
                    Record::Unknown(_) => drop(record.note_unknown()),
                    _ => graph.record(record, plan),
                }
                Ok(())
            },
        )?;
        let (mut plan, graph, batches, _) = state;
        batches.finish(input, out);
        graph.finish(&mut plan);
        let copied = usize::try_from(facts.inherited_messages).unwrap_or(usize::MAX);
        plan.slots.iter_mut().take(copied).for_each(|slot| slot.inherited = true);
        Ok(plan)
    }

    pub(super) fn push(&mut self, slot: Slot) {
        self.listed.push(self.slots.len());
        self.by_key.insert(slot.key, self.slots.len());
        self.slots.push(Slot { model: self.model.clone(), ..slot });
    }

    pub(super) fn upsert(&mut self, slot: Slot) {
        match self.by_key.get(&slot.key) {
            Some(number) => self.slots[*number].at = slot.at,
            None => self.push(slot),
        }
    }

    pub(super) fn retract(&mut self, key: u64) {
        if let Some(number) = self.by_key.remove(&key) {
            self.slots[number].superseded = true;
        }
    }

    /// A message keeps its slot as long as that keeps the order. One that is dropped is undone,
    /// unless a new summary stands for it.
    pub(super) fn replace(&mut self, list: Vec<Slot>) {
        let mut old: HashedMap<Vec<usize>> = HashedMap::default();
        for number in std::mem::take(&mut self.listed).into_iter().rev() {
            if !self.slots[number].superseded {
                old.entry(self.slots[number].key).or_default().push(number);
            }
        }
        self.by_key.clear();
        let (mut next, mut is_compaction) = (0, false);
        for slot in list {
            let known = old.get_mut(&slot.key).and_then(|numbers| {
                let index = numbers.iter().rposition(|number| slot.floats || *number >= next)?;
                Some(numbers.remove(index))
            });
            if !slot.floats {
                next = known.unwrap_or(self.slots.len()) + 1;
            }
            if let Some(number) = known {
                self.slots[number].at = slot.at;
                self.by_key.insert(slot.key, number);
                self.listed.push(number);
            } else {
                is_compaction |= slot.is_summary;
                self.push(slot);
            }
        }
        for number in old.into_values().flatten() {
            self.slots[number].superseded =
                !is_compaction || self.by_key.contains_key(&self.slots[number].key);
        }
        self.lost = 0;
    }

    fn append(&mut self, event: ListEvent<'_>, follows_damage: bool) {
        match event.message_index().unwrap_or(0).checked_sub(self.listed.len() as u64) {
            Some(lost) if lost == self.lost || follows_damage => {
                self.lost = lost;
                slots_of(event).for_each(|slot| self.push(slot));
            }
            _ => {
                self.is_broken = true;
                let message = "an append does not continue the list; the log is read up to here";
                event.json().note(DiagnosticCode::BadRecord, message);
            }
        }
    }
}

fn slots_of(event: ListEvent<'_>) -> impl Iterator<Item = Slot> {
    List::each(event.messages()).map(move |message| Slot::new(message, None, event.created_at()))
}
