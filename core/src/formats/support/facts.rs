//! What the logs of a session learn from each other.

use crate::container::HashedMap;
use std::cell::RefCell;

/// A map by hashes that can note how one log has used it. That log need not be read again while
/// the entries that it asked for are the same, whatever becomes of the others.
#[derive(Clone)]
pub(crate) struct Facts<V> {
    all: HashedMap<V>,
    /// While it is traced: what was at first under each key that has been asked for.
    found: Option<RefCell<HashedMap<Option<V>>>>,
}

/// For each key: what was found there at first, and what was left.
type Uses<V> = HashedMap<[Option<V>; 2]>;

/// What a log has done with the map.
#[derive(Clone)]
pub(super) enum Trace<V> {
    /// It found nothing, and left this. That is quicker to do again.
    Whole(HashedMap<V>),
    Uses(Uses<V>),
}

impl<V> Default for Facts<V> {
    fn default() -> Self {
        HashedMap::default().into()
    }
}

impl<V> From<HashedMap<V>> for Facts<V> {
    fn from(all: HashedMap<V>) -> Self {
        Self { all, found: None }
    }
}

impl<V> FromIterator<(u64, V)> for Facts<V> {
    fn from_iter<I: IntoIterator<Item = (u64, V)>>(entries: I) -> Self {
        HashedMap::from_iter(entries).into()
    }
}

impl<V: Clone + PartialEq> Facts<V> {
    /// For the state of the next log.
    pub(crate) fn traced(self) -> Self {
        Self { found: Some(RefCell::default()), ..self }
    }

    /// `Resumable::carries_over`, for a part of the state.
    pub(crate) fn carry_over(&mut self, fresh: &Self) -> bool {
        let trace = Trace::Uses(self.uses().unwrap_or_default());
        self.end_trace();
        let fits = fresh.fits(&trace);
        if fits {
            self.all.clone_from(&fresh.all);
            self.replay(trace);
        }
        fits
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = V> {
        self.all.into_values()
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.all.reserve(more);
    }

    /// This is not traced.
    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn get(&self, key: u64) -> Option<&V> {
        self.note(key);
        self.all.get(&key)
    }

    /// Changes an entry, which starts as `new` if it is absent.
    #[inline]
    pub(crate) fn update<R>(
        &mut self,
        key: u64,
        new: impl FnOnce() -> V,
        change: impl FnOnce(&mut V) -> R,
    ) -> R {
        self.note(key);
        change(self.all.entry(key).or_insert_with(new))
    }

    /// Keeps the first value for a key.
    pub(crate) fn offer(&mut self, key: u64, new: impl FnOnce() -> V) {
        self.update(key, new, |_| ());
    }

    pub(crate) fn insert(&mut self, key: u64, value: V) -> Option<V> {
        self.note(key);
        self.all.insert(key, value)
    }

    pub(crate) fn remove(&mut self, key: u64) -> Option<V> {
        self.note(key);
        self.all.remove(&key)
    }

    #[inline]
    fn note(&self, key: u64) {
        if let Some(found) = &self.found {
            found.borrow_mut().entry(key).or_insert_with(|| self.all.get(&key).cloned());
        }
    }

    fn uses(&self) -> Option<Uses<V>> {
        let found = self.found.as_ref()?.borrow();
        Some(
            found
                .iter()
                .map(|(key, old)| (*key, [old.clone(), self.all.get(key).cloned()]))
                .collect(),
        )
    }

    /// The trace of a log that has done nothing yet. None comes before the `first`.
    pub(super) fn blank(&self, is_first: bool) -> Trace<V> {
        match is_first && self.all.is_empty() {
            true => Trace::Whole(HashedMap::default()),
            false => Trace::Uses(Uses::default()),
        }
    }

    pub(super) fn fits(&self, trace: &Trace<V>) -> bool {
        match trace {
            Trace::Whole(_) => self.all.is_empty(),
            Trace::Uses(uses) => {
                uses.iter().all(|(key, [old, _])| self.all.get(key) == old.as_ref())
            }
        }
    }

    /// Makes the changes of a trace that `fits`, and goes on with it.
    pub(super) fn replay(&mut self, trace: Trace<V>) {
        let uses = match trace {
            Trace::Whole(all) => return *self = all.into(),
            Trace::Uses(uses) => uses,
        };
        self.all.reserve(uses.len());
        for (key, [_, left]) in uses.iter().filter(|(_, [found, left])| found != left) {
            match left {
                Some(value) => self.all.insert(*key, value.clone()),
                None => self.all.remove(key),
            };
        }
        self.found =
            Some(RefCell::new(uses.into_iter().map(|(key, [old, _])| (key, old)).collect()));
    }

    /// The trace so far.
    pub(super) fn trace(&self) -> Trace<V> {
        self.uses().map_or_else(|| Trace::Whole(self.all.clone()), Trace::Uses)
    }

    pub(super) fn end_trace(&mut self) {
        self.found = None;
    }
}
