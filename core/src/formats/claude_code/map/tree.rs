//! The links between a file's lines, from which abandoned branches are told.

use crate::container::HashedMap;
use crate::model::Timestamp;

pub(super) type NodeNo = u32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Something the person sent.
    Prompt,
    /// A line of a response, or a compaction.
    Reply,
    Other,
}

#[derive(Clone)]
pub(super) struct Node {
    /// Always an earlier node, so there is no cycle.
    pub parent: Option<NodeNo>,
    /// The line that began the message which this line, or its nearest ancestor, went into.
    pub message: Option<NodeNo>,
    pub time: Option<Timestamp>,
    pub lane: u32,
    pub kind: Kind,
    /// A later line has withdrawn it.
    pub retracted: bool,
}

#[derive(Clone, Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    by_uuid: HashedMap<NodeNo>,
}

impl Tree {
    pub(super) fn with_room(lines: usize) -> Self {
        let by_uuid = HashedMap::with_capacity_and_hasher(lines, Default::default());
        Self { nodes: Vec::with_capacity(lines), by_uuid }
    }

    pub(super) fn find(&self, uuid: u64) -> Option<NodeNo> {
        self.by_uuid.get(&uuid).copied()
    }

    /// The value under the uuid of the latest line that has one. The smaller side is gone through.
    pub(super) fn latest_in<'a, T>(&self, values: &'a HashedMap<T>) -> Option<(NodeNo, &'a T)> {
        if values.len() < self.by_uuid.len() {
            let placed = values.iter().filter_map(|(uuid, it)| Some((self.find(*uuid)?, it)));
            placed.max_by_key(|(node, _)| *node)
        } else {
            let placed =
                self.by_uuid.iter().filter_map(|(uuid, node)| Some((*node, values.get(uuid)?)));
            placed.max_by_key(|(node, _)| *node)
        }
    }

    pub(super) fn push(&mut self, uuid: Option<u64>, node: Node) -> NodeNo {
        let number = self.nodes.len() as NodeNo;
        self.by_uuid.extend(uuid.map(|uuid| (uuid, number)));
        self.nodes.push(node);
        number
    }

    /// Withdraws the message that a line went into. A line that went into none withdraws nothing.
    pub(super) fn retract(&mut self, line: NodeNo) {
        let Node { message, kind, .. } = self.nodes[line as usize];
        if let Some(first) = message.filter(|first| *first == line || kind == Kind::Reply) {
            self.nodes[first as usize].retracted = true;
        }
    }

    /// For each node, whether it was rewound or withdrawn.
    ///
    /// Parallel calls and progress lines also leave the chain, so only a prompt starts an abandoned
    /// branch, and only where the live chain goes on with another prompt.
    pub(super) fn superseded(&self, lanes: usize) -> Vec<bool> {
        let mut states = vec![None; self.nodes.len()];
        // For each lane, the state of the place above its first lines.
        let mut tops = vec![None; lanes];
        for (leaf, node) in self.nodes.iter().enumerate().rev() {
            let top = &mut tops[node.lane as usize];
            if node.kind != Kind::Other && top.is_none() {
                *top = Some(self.keep_chain(leaf as NodeNo, &mut states));
            }
        }
        for (at, node) in self.nodes.iter().enumerate() {
            let above = node.parent.map_or(tops[node.lane as usize], |up| states[up as usize]);
            states[at] = states[at].or(match above {
                Some(State::BeforePrompt) if node.kind == Kind::Prompt => Some(State::Abandoned),
                above => above,
            });
        }
        let nodes = self.nodes.iter().zip(states);
        nodes.map(|(node, state)| node.retracted || state == Some(State::Abandoned)).collect()
    }

    /// Marks the chain from `leaf` up as live, and gives the state of the place above it.
    fn keep_chain(&self, leaf: NodeNo, states: &mut [Option<State>]) -> State {
        let mut state = State::Kept;
        for at in std::iter::successors(Some(leaf), |at| self.nodes[*at as usize].parent) {
            states[at as usize] = Some(state);
            state = match self.nodes[at as usize].kind {
                Kind::Prompt => State::BeforePrompt,
                Kind::Reply => State::Kept,
                Kind::Other => state,
            };
        }
        state
    }
}

/// A line off the live chain takes the state of its parent.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Kept,
    /// Kept, and the live chain goes on from here with a prompt.
    BeforePrompt,
    Abandoned,
}
