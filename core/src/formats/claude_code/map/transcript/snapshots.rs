//! Cherry Studio writes one response several times as it grows, at first without some of its ids.

use crate::container::hash;
use crate::formats::support::push_text;
use crate::model::Part;
use std::borrow::Cow;

/// The hashes of the `requestId` and the `message.id` of a response.
#[derive(Clone, Copy, Default)]
pub(in super::super) struct Ids([Option<u64>; 2]);

impl Ids {
    pub(super) fn new(ids: [Option<&str>; 2]) -> Self {
        Self(ids.map(|id| id.filter(|id| !id.is_empty()).map(hash)))
    }

    /// The first id that both have decides.
    pub(super) fn matches(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).find_map(|(a, b)| Some(a? == b?)).unwrap_or(false)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self([self.0[0].or(other.0[0]), self.0[1].or(other.0[1])])
    }

    pub(super) fn key(self) -> Option<u64> {
        self.0[0].or(self.0[1])
    }
}

/// Adds a part, in place of an earlier state of it if there is one.
pub(super) fn revise(parts: &mut Vec<Part>, new: Part) {
    let is_earlier = |old: &&mut Part| match (&**old, &new) {
        (Part::Text { text: old }, Part::Text { text })
        | (Part::Reasoning { text: old }, Part::Reasoning { text }) => text.starts_with(old),
        (Part::ToolCall(old), Part::ToolCall(call)) => !call.id.is_empty() && old.id == call.id,
        _ => false,
    };
    match parts.iter_mut().rfind(is_earlier) {
        Some(old) => *old = new,
        None => parts.push(new),
    }
}

/// Joins the pieces of text that `revise` had to keep apart.
pub(in super::super) fn settle(parts: &mut Vec<Part>) {
    for part in std::mem::take(parts) {
        match part {
            Part::Text { text } => push_text(Some(Cow::Owned(text)), parts),
            other => parts.push(other),
        }
    }
}
