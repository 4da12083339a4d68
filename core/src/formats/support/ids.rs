use super::{ChatNo, Facts};
use crate::container::hash;
use crate::model::Timestamp;

/// A message's position among the tracked ones of its chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MessageNo(pub(super) ChatNo, pub(super) u32);

/// Makes repeated ids unique by a suffix: `a`, `a~2`, `a~3`.
#[derive(Clone, Default)]
pub(super) struct Unique(pub Facts<u32>);

impl Unique {
    /// The id to use in place of `id`, if that is taken.
    pub(super) fn claim(&mut self, id: &str) -> Option<String> {
        let key = hash(id);
        loop {
            let count = |uses: &mut u32| {
                *uses += 1;
                *uses
            };
            let uses = self.0.update(key, || 0, count);
            let suffixed = (uses > 1).then(|| format!("{id}~{uses}"))?;
            if self.0.get(hash(&suffixed)).is_none() {
                self.0.insert(hash(&suffixed), 1);
                return Some(suffixed);
            }
        }
    }

    pub(super) fn is_taken(&self, id: &str) -> bool {
        self.0.get(hash(id)).is_some()
    }

    /// What the last `claim` of `id` gave.
    pub(super) fn latest(&self, id: &str) -> Option<String> {
        self.0.get(hash(id)).filter(|uses| **uses > 1).map(|uses| format!("{id}~{uses}"))
    }
}

/// The ids of the tracked messages, in one allocation.
#[derive(Clone, Default)]
pub(super) struct IdList {
    pub text: String,
    ends: Vec<usize>,
}

impl IdList {
    pub(super) fn push(&mut self, id: &str) -> u32 {
        self.text.push_str(id);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub(super) fn get(&self, number: u32) -> &str {
        let start = (number as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[number as usize]]
    }
}

/// A key by which copies in other files are known. Gateways and local servers hand out ids such
/// as `msg_1`, which unrelated sessions share, so a short id needs its time beside it.
pub(crate) fn origin_key(id: &str, time: Option<Timestamp>) -> Option<String> {
    origin_key_by(id, time, str::to_owned)
}

#[inline]
pub(crate) fn origin_key_by(
    id: &str,
    time: Option<Timestamp>,
    copy: impl FnOnce(&str) -> String,
) -> Option<String> {
    match id.len() {
        0 => None,
        1..16 => time.map(|time| format!("{id}@{}", time.as_millis())),
        _ => Some(copy(id)),
    }
}

pub(crate) fn is_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| match at {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_never_collides_with_a_vendors_id() {
        let mut unique = Unique::default();
        let ids = ["a", "a~2", "a", "a~3", "a"].map(|id| unique.claim(id).unwrap_or(id.to_owned()));
        assert_eq!(ids, ["a", "a~2", "a~3", "a~3~2", "a~4"]);
    }
}
