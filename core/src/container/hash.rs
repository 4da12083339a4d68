use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// Stands in for an id in the tables that grow with a session, and guards a `Ref`.
/// Stored refs depend on its value, so the algorithm cannot change.
pub(crate) fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes.as_ref())
}

/// A map whose keys come from [`hash`].
pub(crate) type HashedMap<V> = HashMap<u64, V, BuildHasherDefault<Prehashed>>;

/// A set of values of [`hash`].
pub(crate) type Hashes = HashSet<u64, BuildHasherDefault<Prehashed>>;

#[derive(Default)]
pub(crate) struct Prehashed(u64);

impl Hasher for Prehashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= hash(bytes);
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = value;
    }
}
