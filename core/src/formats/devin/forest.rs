//! Sorts the nodes of a session into chats.

use super::map::{self, Entry};
use super::{ChatMessage, NodeMetadata};
use crate::container::sqlite::Row;
use crate::formats::support::Sink;
use crate::model::{Result, Role};
use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Clone, Copy)]
struct Node {
    parent: Option<i64>,
    /// The last node of the chain that it summarises.
    replaces: Option<i64>,
    /// Absent if it cannot be read. It still holds its chain together.
    slot: Option<usize>,
}

pub(super) struct Slot {
    pub entry: Entry,
    fullness: (bool, bool, usize),
    /// What any of its nodes replaces: a copy of a summary does not say.
    pub replaces: Option<i64>,
    pub seat: Option<Seat>,
}

/// Where a message stands.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub lane: usize,
    /// An undone branch has the rank of the message that it grew from.
    pub rank: usize,
    pub is_undone: bool,
}

/// A chat to be.
#[derive(PartialEq)]
pub(super) enum Lane {
    Main,
    Subagent(String),
    /// A tree that nothing leads to, by the node that it starts with.
    Tree(i64),
    /// What the client sent beside the conversation to keep the cache warm.
    Errands,
}

#[derive(Default)]
pub(super) struct Forest {
    nodes: BTreeMap<i64, Node>,
    pub slots: Vec<Slot>,
    pub lanes: Vec<Lane>,
    visited: HashSet<i64>,
}

impl Forest {
    pub(super) fn load(mut rows: Vec<Row>, out: &mut Sink<'_>) -> Result<Self> {
        let (mut this, mut places, mut summarised) = (Self::default(), HashMap::new(), None);
        rows.sort_by_key(|row| row.integer("node_id"));
        for mut row in rows {
            let Some(number) = row.integer("node_id") else {
                out.report([row.damage("it has no number")]);
                continue;
            };
            let notes = out.cell::<NodeMetadata, _>(&mut row, "metadata", |_, it| {
                Ok((it.summarized_from(), it.is_system_prefix() == Some(true)))
            })?;
            let ((replaces, is_prefix), saved) =
                (notes.unwrap_or_default(), row.time("created_at"));
            let slot = out.cell::<ChatMessage, _>(&mut row, "chat_message", |out, it| {
                let id = it.message_id().filter(|id| !id.is_empty());
                let id = id.map_or_else(|| format!("node-{number}"), Into::into);
                let (known, fullness) = (places.get(&id).copied(), map::fullness(it));
                if known.is_some_and(|at: usize| this.slots[at].fullness >= fullness) {
                    return Ok(known);
                }
                let Some(mut entry) = map::entry(it, &id, is_prefix, out) else { return Ok(known) };
                entry.message.timestamp = entry.written.or(saved);
                match known {
                    Some(at) => (this.slots[at].entry, this.slots[at].fullness) = (entry, fullness),
                    None => this.slots.push(Slot { entry, fullness, replaces: None, seat: None }),
                }
                Ok(Some(*places.entry(id).or_insert(this.slots.len() - 1)))
            })?;
            let node =
                Node { parent: row.integer("parent_node_id"), replaces, slot: slot.flatten() };
            summarised = replaces.or(summarised);
            if let Some(slot) = node.slot.map(|at| &mut this.slots[at]) {
                // The summariser's own answer may be the only one to name the old chain.
                let told = summarised.take_if(|_| slot.entry.is_summary);
                slot.replaces = slot.replaces.or(replaces).or(told);
            }
            this.nodes.insert(number, node);
        }
        Ok(this)
    }

    /// The main chat, the subagents, and then whatever is left.
    pub(super) fn arrange(&mut self, tip: Option<i64>, heads: Vec<(String, i64)>) {
        let named = self.slots.iter().filter_map(|slot| slot.entry.subagent.as_ref());
        let tips: Vec<_> =
            named.filter_map(|it| Some((it.id.clone(), it.tip?))).chain(heads).collect();
        let main = self.lane(Lane::Main);
        let last = self.nodes.keys().next_back().copied();
        if let Some(tip) = tip.filter(|tip| self.nodes.contains_key(tip)).or(last) {
            self.walk(tip, main);
        }
        for (agent, tip) in tips {
            let lane = self.lane(Lane::Subagent(agent));
            self.walk(tip, lane);
        }
        self.seat_the_rest();
    }

    fn lane(&mut self, lane: Lane) -> usize {
        self.lanes.iter().position(|it| *it == lane).unwrap_or_else(|| {
            self.lanes.push(lane);
            self.lanes.len() - 1
        })
    }

    /// Seats what leads to `tip`. A chain that was summarised comes before the one that replaced it.
    fn walk(&mut self, tip: i64, lane: usize) {
        let (mut stack, mut rank) = (vec![(tip, false)], self.visited.len());
        while let Some((number, is_ready)) = stack.pop() {
            let Some(node) = self.nodes.get(&number) else { continue };
            let slot = node.slot.map(|at| &mut self.slots[at]);
            if is_ready {
                rank += 1;
                if let Some(slot) = slot {
                    slot.seat.get_or_insert(Seat { lane, rank, is_undone: false });
                }
            } else if self.visited.insert(number) {
                let replaces = node.replaces.or(slot.and_then(|slot| slot.replaces));
                stack.push((number, true));
                stack.extend([node.parent, replaces].into_iter().flatten().map(|it| (it, false)));
            }
        }
    }

    fn seat_the_rest(&mut self) {
        let mut seats: HashMap<i64, Seat> = HashMap::new();
        for (number, node) in std::mem::take(&mut self.nodes) {
            let above = node.parent.and_then(|parent| seats.get(&parent)).copied();
            let Some(at) = node.slot else {
                seats.extend(above.map(|seat| (number, seat)));
                continue;
            };
            let Slot { entry, replaces, seat, .. } = &self.slots[at];
            let is_typed = entry.is_typed;
            let is_errand = match entry.message.role {
                Role::User => !is_typed && !entry.is_handoff,
                role => role == Role::Assistant && replaces.is_some(),
            };
            let seat = match (*seat, above.map(|seat| (seat, &self.lanes[seat.lane]))) {
                (Some(seat), _) => seat,
                (None, None) => {
                    Seat { lane: self.lane(Lane::Tree(number)), rank: 0, is_undone: false }
                }
                (None, Some((seat, Lane::Errands))) if is_typed => {
                    Seat { lane: 0, is_undone: true, ..seat }
                }
                (None, Some((seat, Lane::Tree(_) | Lane::Errands))) => seat,
                (None, Some((seat, _))) if is_errand && !seat.is_undone => {
                    Seat { lane: self.lane(Lane::Errands), ..seat }
                }
                (None, Some((seat, _))) => Seat { is_undone: true, ..seat },
            };
            self.slots[at].seat = Some(seat);
            seats.insert(number, seat);
        }
    }
}
