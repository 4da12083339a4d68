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

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    by_uuid: HashedMap<NodeNo>,
}

impl Tree {
    pub(super) fn find(&self, uuid: u64) -> Option<NodeNo> {
        self.by_uuid.get(&uuid).copied()
    }

    pub(super) fn push(&mut self, uuid: Option<u64>, node: Node) -> NodeNo {
        let number = self.nodes.len() as NodeNo;
        self.by_uuid.extend(uuid.map(|uuid| (uuid, number)));
        self.nodes.push(node);
        number
    }

    /// For each node, whether it was rewound or withdrawn.
    ///
    /// Parallel calls and progress lines also leave the chain, so only a prompt starts an abandoned
    /// branch, and only where the live chain goes on with another prompt.
    pub(super) fn superseded(&self, lanes: usize) -> Vec<bool> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Live { before_prompt: bool },
            Aside { before_prompt: bool },
            Abandoned,
        }
        let mut states = vec![None; self.nodes.len()];
        let mut roots = vec![None; lanes];
        for (leaf, node) in self.nodes.iter().enumerate().rev() {
            if node.kind == Kind::Other || roots[node.lane as usize].is_some() {
                continue;
            }
            let (mut next, mut before_prompt) = (Some(leaf as NodeNo), false);
            while let Some(at) = next.map(|at| at as usize).filter(|at| states[*at].is_none()) {
                states[at] = Some(State::Live { before_prompt });
                let Node { kind, parent, .. } = self.nodes[at];
                before_prompt = kind == Kind::Prompt || (before_prompt && kind == Kind::Other);
                next = parent;
            }
            roots[node.lane as usize] = Some(State::Live { before_prompt });
        }
        for (at, node) in self.nodes.iter().enumerate() {
            let above =
                node.parent.map_or(roots[node.lane as usize], |parent| states[parent as usize]);
            states[at] = states[at].or(above.map(|above| match above {
                State::Live { before_prompt } | State::Aside { before_prompt } => {
                    if before_prompt && node.kind == Kind::Prompt {
                        State::Abandoned
                    } else {
                        State::Aside { before_prompt }
                    }
                }
                State::Abandoned => State::Abandoned,
            }));
        }
        let nodes = self.nodes.iter().zip(states);
        nodes.map(|(node, state)| node.retracted || state == Some(State::Abandoned)).collect()
    }
}
