use super::json::Json;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// Stands in for an id in the tables that grow with a session, and guards a `Ref`.
/// Stored refs depend on its value, so the algorithm cannot change.
pub(crate) fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes.as_ref())
}

/// A hash of what a value says, whatever its spacing, its escapes and the order of its members.
pub(crate) fn hash_json(json: Json<'_>) -> u64 {
    let under = |way: u64, bytes: &[u8]| twox_hash::XxHash3_64::oneshot_with_seed(way, bytes);
    let (mut sum, mut left) = (0_u64, vec![(0, json)]);
    while let Some((way, json)) = left.pop() {
        let is_object = json.is_object();
        left.extend((0_u64..).zip(json.children()).map(|(index, child)| match is_object {
            true => (under(way, child.key().as_bytes()), child),
            false => (under(!way, &index.to_le_bytes()), child),
        }));
        let own = match json.raw_str() {
            Some(raw) if raw.contains(&b'\\') => {
                under(way, json.as_str().unwrap_or_default().as_bytes())
            }
            Some(raw) => under(way, raw),
            None if is_object || json.is_array() => under(!way, &json.raw()[..1]),
            None => under(!way, json.raw()),
        };
        sum = sum.wrapping_add(own);
    }
    sum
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
