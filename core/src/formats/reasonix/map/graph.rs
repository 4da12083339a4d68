//! Logs in which each message names its parent, and heads mark the branches.

use super::plan::{Plan, Slot};
use crate::container::json::{List, Map, Str};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::reasonix::{GraphEvent, Message, Record};
use crate::model::{Chat, ChatKind, DiagnosticCode, Timestamp};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
struct Head {
    leaf: Option<usize>,
    name: Option<String>,
    is_retired: bool,
    /// The time and the offset of its last record.
    activity: (Option<Timestamp>, u64),
}

/// A parent is always an earlier slot, so there are no cycles.
#[derive(Clone, Default)]
pub(super) struct Graph {
    nodes: HashedMap<usize>,
    redacted: Hashes,
    heads: BTreeMap<String, Head>,
    selected: Option<String>,
}

impl Graph {
    pub(super) fn record(&mut self, record: Record<'_>, plan: &mut Plan) {
        let event = GraphEvent::from(record.json());
        let name = event.head().filter(|name| !name.is_empty()).unwrap_or("main".into());
        let slot = |list: Option<List<'_, Message<'_>>>| {
            Some(Slot::new(List::each(list).next()?, None, event.at()))
        };
        // A node that damage has cost, or that is named by no string, is taken to be the head's last.
        let leaf = self.heads.get(&*name).and_then(|head| head.leaf);
        let node = |id: Option<Str<'_>>, key| match id.as_deref() {
            Some("") => None,
            Some(id) => self.nodes.get(&hash(id)).copied().or(leaf),
            None => leaf.filter(|_| event.json().get(key).is_some_and(|it| !it.is_null())),
        };
        let (name, leaf) = match record {
            Record::Node(_) => {
                let (Some(id), Some(slot)) = (event.id(), slot(event.msgs())) else {
                    return event
                        .json()
                        .note(DiagnosticCode::BadField, "a node lacks its id or its message");
                };
                let (parent, number) = (node(event.parent(), "parent"), plan.slots.len());
                if *self.nodes.entry(hash(&*id)).or_insert(number) != number {
                    return;
                }
                plan.slots.push(Slot { parent, superseded: true, ..slot });
                (name, Some(number))
            }
            Record::Fork(_) => (event.new_head().unwrap_or(name), node(event.forked_at(), "from")),
            Record::Rewind(_) => (name, node(event.to(), "to")),
            Record::Patch(_) => {
                let key =
                    event.target().map(|id| hash(&*id)).filter(|key| !self.redacted.contains(key));
                return self.revise(key, slot(event.msgs()), plan);
            }
            Record::Redact(_) => {
                for (id, list) in event.targets().into_iter().flat_map(Map::iter) {
                    self.redacted.insert(hash(&*id));
                    self.revise(Some(hash(&*id)), slot(Some(list)), plan);
                }
                return;
            }
            Record::System(_) => return plan.slots.extend(slot(event.msgs())),
            Record::Compaction(_) => {
                return plan.slots.push(Slot { time: event.at(), ..Slot::default() });
            }
            Record::Select(_) => return self.selected = Some(name.into()),
            Record::Retire(_) => {
                return self.heads.entry(name.into()).or_default().is_retired = true;
            }
            Record::Rename(_) => {
                return self.heads.entry(name.into()).or_default().name =
                    event.name().map(String::from);
            }
            _ => return,
        };
        let head = self.heads.entry(name.into()).or_default();
        (head.leaf, head.activity) = (leaf, (event.at(), event.json().offset()));
        head.name = head.name.take().or(event.name().map(String::from));
    }

    fn revise(&self, key: Option<u64>, slot: Option<Slot>, plan: &mut Plan) {
        if let Some((number, slot)) = key.and_then(|key| self.nodes.get(&key)).zip(slot) {
            plan.slots[*number].at = slot.at;
        }
    }

    /// Gives each node to the first live head that leads to it, the open head before the others.
    pub(super) fn finish(self, plan: &mut Plan) {
        let mut heads: Vec<_> = self.heads.into_iter().collect();
        heads.sort_by_key(|(id, it)| {
            (it.is_retired, Reverse((self.selected.as_ref() == Some(id), it.activity)))
        });
        for (rank, (id, head)) in heads.into_iter().enumerate() {
            let fork = (rank > 0).then_some(plan.forks.len());
            let mut next = head.leaf.filter(|_| rank == 0 || !head.is_retired);
            while let Some(slot) = next.map(|it| &mut plan.slots[it]).filter(|it| it.superseded) {
                (slot.superseded, slot.fork, next) = (false, fork, slot.parent);
            }
            let chat = Chat::new(ChatKind::Fork, format!("head-{id}"));
            plan.forks.extend(fork.map(|_| Chat { title: head.name, ..chat }));
        }
    }
}
