//! Logs in which each record names its parent, and a rewind starts a new branch.

use super::MessageNo;
use crate::container::{HashedMap, hash};
use std::collections::HashMap;
use std::hash::Hash;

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

    /// For each item, the last of its line of parents and how many steps lead there. Each parent is
    /// asked for once. A circle is cut where it is first entered.
    pub(crate) fn tops<K: Clone + Eq + Hash>(
        items: impl IntoIterator<Item = K>,
        mut parent: impl FnMut(&K) -> Option<K>,
    ) -> Vec<(K, usize)> {
        let mut known: HashMap<K, (K, usize)> = HashMap::new();
        let top_of = |item: K| {
            let (mut line, mut next) = (Vec::new(), Some(item.clone()));
            // Until the line is settled, each stands as its own top. That is what cuts a circle.
            while let Some(at) = next.take_if(|at| !known.contains_key(at)) {
                known.insert(at.clone(), (at.clone(), 0));
                next = parent(&at);
                line.push(at);
            }
            let mut above = next.as_ref().map(|at| known[at].clone());
            for at in line.into_iter().rev() {
                let own = match above {
                    Some((top, depth)) if top != at => (top, depth + 1),
                    _ => (at.clone(), 0),
                };
                above = Some(own.clone());
                known.insert(at, own);
            }
            known[&item].clone()
        };
        items.into_iter().map(top_of).collect()
    }

    /// Sorts items into trees, each with its root first and a child after its parent. `parent` gives
    /// a position in `items`. A circle is cut at the first of its items.
    pub(crate) fn families<T>(items: &[T], parent: impl Fn(&T) -> Option<usize>) -> Vec<Vec<&T>> {
        let (mut children, mut roots) = (vec![Vec::new(); items.len()], Vec::new());
        for (at, item) in items.iter().enumerate() {
            parent(item).and_then(|parent| children.get_mut(parent)).unwrap_or(&mut roots).push(at);
        }
        let mut left: Vec<_> = items.iter().map(Some).collect();
        let family = |root: usize| {
            let (mut family, mut next) = (Vec::new(), vec![root]);
            while let Some(at) = next.pop() {
                family.extend(left[at].take());
                next.extend(children[at].drain(..).rev());
            }
            (!family.is_empty()).then_some(family)
        };
        roots.into_iter().chain(0..items.len()).filter_map(family).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Tree;

    #[test]
    fn tops_end_chains_and_cut_circles() {
        // 0 -> 1 -> 2 -> 3 -> 1, 4 -> 4, 5 -> 6.
        let parents = [Some(1), Some(2), Some(3), Some(1), Some(4), Some(6), None];
        let tops = Tree::tops(0..7, |at: &usize| parents[*at]);
        assert_eq!(tops, [(1, 1), (1, 0), (1, 2), (1, 1), (4, 0), (6, 1), (6, 0)]);
        let chain = Tree::tops((0..=100_000).rev(), |at: &usize| at.checked_sub(1));
        assert_eq!((chain[0], chain[99_999]), ((0, 100_000), (0, 1)));
    }
}
