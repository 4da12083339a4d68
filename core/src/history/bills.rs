//! The usage of each message of a session, kept small until it is known what forks have copied.

use crate::container::{Hashes, hash};
use crate::model::{Message, Timestamp, Usage};
use std::ops::Range;
use std::sync::Arc;

/// One usage, and what is kept of its message.
#[cfg_attr(not(feature = "tables"), allow(dead_code))]
pub(crate) struct Paid<'a> {
    pub chat: &'a str,
    pub message: &'a str,
    pub origin_key: Option<&'a str>,
    /// Among the usage of the message.
    pub position: u32,
    pub timestamp: Option<Timestamp>,
    pub superseded: bool,
    pub usage: &'a Usage,
}

#[derive(Clone, Default)]
pub(crate) struct Bills {
    rows: Vec<Row>,
    /// The ids and origin keys of the rows.
    ids: String,
    /// A chat, and a usage without its counts. Rows that follow each other mostly share one.
    pub kinds: Vec<(Arc<str>, Usage)>,
}

#[derive(Clone)]
struct Row {
    message: Range<usize>,
    /// Of the origin key, which follows the id.
    key_end: Option<usize>,
    kind: u32,
    position: u32,
    timestamp: Option<Timestamp>,
    superseded: bool,
    is_known: [bool; 7],
    counts: [u64; 7],
}

impl Row {
    fn ids<'a>(&self, ids: &'a str) -> (&'a str, Option<&'a str>) {
        (&ids[self.message.clone()], self.key_end.map(|end| &ids[self.message.end..end]))
    }
}

fn write(ids: &mut String, id: &str, key: Option<&str>) -> (Range<usize>, Option<usize>) {
    let start = ids.len();
    ids.push_str(id);
    ids.push_str(key.unwrap_or_default());
    (start..start + id.len(), key.map(|_| ids.len()))
}

fn counts(usage: &mut Usage) -> [&mut Option<u64>; 7] {
    let [a, b, c, d, e] = usage.tokens.counts_mut();
    [a, b, c, d, e, &mut usage.cache_write_1h, &mut usage.context_tokens]
}

impl Bills {
    /// Takes the usage that counts out of a message. One that names no model gets the message's.
    pub(crate) fn take(&mut self, chat: &Arc<str>, message: &mut Message) {
        for (usage, position) in message.usage.iter_mut().zip(0..).filter(|_| !message.inherited) {
            let counts = counts(usage).map(Option::take);
            if usage.model.is_none() {
                usage.model.clone_from(&message.model);
            }
            if self.kinds.last().is_none_or(|last| (&last.0, &last.1) != (chat, usage)) {
                self.kinds.push((Arc::clone(chat), usage.clone()));
            }
            let (id, key_end) = write(&mut self.ids, &message.id, message.origin_key.as_deref());
            self.rows.push(Row {
                message: id,
                key_end,
                kind: self.kinds.len() as u32 - 1,
                position,
                timestamp: message.timestamp,
                superseded: message.superseded,
                is_known: counts.map(|count| count.is_some()),
                counts: counts.map(Option::unwrap_or_default),
            });
        }
    }

    /// Ends the session, given the hashes of the ids that were superseded.
    pub(super) fn finish(&mut self, superseded: &Hashes) -> Self {
        for row in self.rows.iter_mut().filter(|_| !superseded.is_empty()) {
            row.superseded |= superseded.contains(&hash(row.ids(&self.ids).0));
        }
        self.rows.shrink_to_fit();
        self.ids.shrink_to_fit();
        self.kinds.shrink_to_fit();
        std::mem::take(self)
    }

    /// Drops the rows whose origin key has one of these hashes.
    pub(super) fn drop_copies(&mut self, copies: &Hashes) {
        if !copies.is_empty() {
            self.rows
                .retain(|row| row.ids(&self.ids).1.is_none_or(|it| !copies.contains(&hash(it))));
        }
    }

    #[cfg(feature = "tables")]
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    #[cfg(all(feature = "tables", feature = "redact"))]
    pub(crate) fn change_ids(&mut self, mut change: impl FnMut(&mut String)) {
        let old = std::mem::take(&mut self.ids);
        let mut changed = |id: &str| {
            let mut id = id.to_owned();
            change(&mut id);
            id
        };
        for row in &mut self.rows {
            let (id, key) = row.ids(&old);
            let (id, key) = (changed(id), key.map(&mut changed));
            (row.message, row.key_end) = write(&mut self.ids, &id, key.as_deref());
        }
    }

    /// Lends each usage in turn.
    pub(crate) fn each<E>(
        mut self,
        mut visit: impl FnMut(&Paid<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.rows.iter().try_for_each(|row| {
            let (chat, usage) = &mut self.kinds[row.kind as usize];
            for (at, count) in counts(usage).into_iter().enumerate() {
                *count = row.is_known[at].then_some(row.counts[at]);
            }
            let (message, origin_key) = row.ids(&self.ids);
            let Row { position, timestamp, superseded, .. } = *row;
            visit(&Paid { chat, message, origin_key, position, timestamp, superseded, usage })
        })
    }
}
