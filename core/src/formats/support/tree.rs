//! Logs in which each record names its parent, and a rewind starts a new branch.

use super::MessageNo;
use crate::container::{HashedMap, hash};

/// A parent that is not an earlier record counts as none, so there are no cycles.
#[derive(Clone, Default)]
pub(crate) struct Tree {
    by_id: HashedMap<u32>,
    nodes: Vec<Node>,
    messages: Vec<(u32, MessageNo)>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Option<u32>,
    /// Its own last message, or else the nearest above it.
    message: Option<MessageNo>,
}

impl Tree {
    /// Adds a record, and gives the message that it follows. A parent that was lost to damage is
    /// taken to be the record before, so that the loss does not undo all that came earlier.
    pub(crate) fn enter(&mut self, id: &str, parent: Option<&str>) -> Option<MessageNo> {
        let number = self.nodes.len() as u32;
        let parent =
            parent.and_then(|id| self.by_id.get(&hash(id)).copied().or(number.checked_sub(1)));
        let message = parent.and_then(|parent| self.nodes[parent as usize].message);
        self.by_id.insert(hash(id), number);
        self.nodes.push(Node { parent, message });
        message
    }

    /// Notes a message of the record that was entered last.
    pub(crate) fn emitted(&mut self, message: MessageNo) {
        if let Some(node) = self.nodes.last_mut() {
            node.message = Some(message);
            self.messages.push((self.nodes.len() as u32 - 1, message));
        }
    }

    /// The messages that are not on the way to `leaf`, by default the last record.
    pub(crate) fn abandoned(&self, leaf: Option<&str>) -> Vec<MessageNo> {
        let named = leaf.and_then(|id| self.by_id.get(&hash(id)).copied());
        let leaf = named.or((self.nodes.len() as u32).checked_sub(1));
        let mut live = vec![false; self.nodes.len()];
        for node in std::iter::successors(leaf, |node| self.nodes[*node as usize].parent) {
            live[node as usize] = true;
        }
        self.messages.iter().filter(|(node, _)| !live[*node as usize]).map(|it| it.1).collect()
    }
}
