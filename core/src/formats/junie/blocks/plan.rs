//! A first pass notes where each block starts and where its last version lies.

use crate::container::{HashedMap, hash};
use crate::formats::junie::{AgentEvent, Block};
use crate::model::{Span, Timestamp};
use std::hash::Hash;

/// The place of one record or block in the conversation.
#[derive(Clone, Default)]
pub(crate) struct Slot {
    /// The number and the time of its first record.
    pub number: u64,
    pub time: Option<Timestamp>,
    pub turn: u64,
    /// Its last record.
    pub span: Span,
    /// The records whose text the last one adds to.
    pub earlier: Vec<Span>,
    /// When it first had a status that ends it.
    pub ended: Option<Timestamp>,
    /// It is more than the caption that announces a tool.
    specific: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub slots: Vec<Slot>,
    pub turn: u64,
    keys: HashedMap<usize>,
}

impl Plan {
    /// What may change of each slot.
    pub(crate) fn steps(&self) -> impl ExactSizeIterator<Item: Hash> {
        self.slots.iter().map(|it| (it.span, it.earlier.len(), it.ended.map(Timestamp::as_millis)))
    }

    /// The slot of an earlier record with this key, or else a new one.
    pub(crate) fn slot(
        &mut self,
        key: Option<u64>,
        number: u64,
        time: Option<Timestamp>,
        span: Span,
    ) -> &mut Slot {
        let next = self.slots.len();
        let index = key.map_or(next, |key| *self.keys.entry(key).or_insert(next));
        if index == next {
            self.slots.push(Slot { number, time, turn: self.turn, span, ..Slot::default() });
        }
        &mut self.slots[index]
    }

    /// Takes in an event. Those with one `stepId` and `scope` are versions of one block.
    pub(crate) fn event(
        &mut self,
        event: AgentEvent<'_>,
        scope: u64,
        number: u64,
        time: Option<Timestamp>,
        span: Span,
    ) {
        let class = match event {
            AgentEvent::Unknown(_) => return drop(event.note_unknown()),
            AgentEvent::Bookkeeping(_)
            | AgentEvent::TaskName(_)
            | AgentEvent::Directory(_)
            | AgentEvent::State(_) => return,
            AgentEvent::Usage(_) | AgentEvent::Failure(_) => None,
            AgentEvent::Thought(_) => Some(1),
            _ => Some(0),
        };
        let block = Block::from(event.json());
        let step = class.zip(block.step_id()).filter(|(_, id)| !id.is_empty());
        let key = step.map(|(class, id)| hash(&*id) ^ scope.rotate_left(1) ^ class);
        let slot = self.slot(key, number, time, span);
        if !block.is_running() {
            slot.ended = slot.ended.or(time);
        }
        match event {
            AgentEvent::Tool(_) if slot.specific => return,
            AgentEvent::Markdown(words) | AgentEvent::Thought(words) if words.text().is_none() => {
                slot.earlier.extend((slot.span != span).then_some(slot.span));
            }
            _ => slot.earlier.clear(),
        }
        (slot.span, slot.specific) = (span, !matches!(event, AgentEvent::Tool(_)));
    }
}
