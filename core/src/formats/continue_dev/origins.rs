//! The CLI forks a session by copying its messages, which have neither ids nor times.

use super::ITEMS;
use super::schema::{Body, Item, Message};
use crate::container::json::List;
use crate::container::{hash, hash_json};
use crate::formats::support::{Listed, Loader};
use crate::model::Result;

/// Two sessions may begin alike by chance, but not for this many bytes of replies.
const CHANCE: usize = 200;

/// For each item, a digest of all messages up to the next reply. Those after the last reply have
/// none, and nor has a session that says too little to be told from another.
pub(super) fn digests(listed: &Listed) -> Result<Vec<u64>> {
    let (mut digests, mut digest, mut replied) = (Vec::new(), 0_u64, 0);
    let mut loader = Loader::new(&listed.input);
    for (number, span) in (1..).zip(listed.spans(ITEMS)) {
        let Some(message) = loader.load(*span)?.ok().and_then(|it| Item::from(it).message()) else {
            continue;
        };
        let body = Body::from(message.json());
        if body.id().is_some() {
            break;
        }
        digest = hash([digest, hash_json(message.json())].map(u64::to_le_bytes).as_flattened());
        if matches!(message, Message::Assistant(_)) {
            replied += body.json().get("content").map_or(0, |content| content.raw().len());
            if List::each(body.tool_calls()).any(|call| call.id().is_some()) {
                replied += CHANCE;
            }
            if replied >= CHANCE {
                digests.resize(number, digest);
            }
        }
    }
    Ok(digests)
}
