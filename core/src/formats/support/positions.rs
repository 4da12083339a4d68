use crate::container::HashedMap;
use std::collections::BinaryHeap;

/// Where things stand in a chat that can be rewound, by the hashes of their ids.
#[derive(Clone, Default)]
pub(crate) struct Positions {
    by_key: HashedMap<usize>,
    /// So that a rewind costs only what it undoes.
    latest: BinaryHeap<(usize, u64)>,
}

impl Positions {
    pub(crate) fn get(&self, key: u64) -> Option<usize> {
        self.by_key.get(&key).copied()
    }

    /// Forgets those from a position on.
    pub(crate) fn rewind(&mut self, from: usize) {
        while let Some(&(_, key)) = self.latest.peek().filter(|(position, _)| *position >= from) {
            self.latest.pop();
            if self.get(key) >= Some(from) {
                self.by_key.remove(&key);
            }
        }
    }
}

impl Extend<(u64, usize)> for Positions {
    fn extend<I: IntoIterator<Item = (u64, usize)>>(&mut self, entries: I) {
        for (key, position) in entries {
            self.by_key.insert(key, position);
            self.latest.push((position, key));
        }
    }
}
