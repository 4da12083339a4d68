//! A writer that died mid-record leaves a fragment, and the next one appends to it.

use super::{Batch, Item};
use std::ops::Range;

/// How many cut records on one line the search for whole ones passes over.
const MAX_FRAGMENTS: usize = 8;

/// Indexes the whole records behind the fragment that begins `range`.
pub(super) fn salvage(batch: &mut Batch, mut range: Range<usize>, line: u64) {
    let (first, mut misses) = (batch.items.len(), 0);
    while misses < MAX_FRAGMENTS {
        let text = &batch.document.bytes()[range.start + 1..range.end];
        let found =
            last_object_start(text.iter().rev().copied()).map(|back| range.end - back as usize);
        if let Some((found, Ok(root))) =
            found.map(|found| (found, batch.document.index_one(found..range.end)))
        {
            batch.items.push(Item::Record { root, line, salvaged: true });
            range.end = found;
            continue;
        }
        // That one may have died too, after a whole record.
        let text = &batch.document.bytes()[range.start + 1..range.end];
        let Some(seam) = memchr::memmem::rfind(text, b"}{") else { break };
        (range.end, misses) = (range.start + seam + 2, misses + 1);
    }
    batch.items[first..].reverse();
}

/// Given text from its end backwards, how far back the object that ends it begins.
pub(crate) fn last_object_start(backwards: impl Iterator<Item = u8>) -> Option<u64> {
    let mut bytes = (1..).zip(backwards).skip_while(|(_, byte)| *byte <= b' ').peekable();
    bytes.next().filter(|(_, byte)| *byte == b'}')?;
    let (mut depth, mut in_string) = (1_u64, false);
    while let Some((distance, byte)) = bytes.next() {
        match byte {
            b'"' => {
                let mut escaped = false;
                while bytes.next_if(|(_, byte)| *byte == b'\\').is_some() {
                    escaped = !escaped;
                }
                in_string ^= !escaped;
            }
            b'}' | b']' if !in_string => depth += 1,
            b'{' | b'[' if !in_string => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return (byte == b'{').then_some(distance);
        }
    }
    None
}
