//! The items of one model call, and the outputs that wait behind it.

use super::thread::Spot;
use crate::model::{Message, Part};

#[derive(Clone, Copy)]
pub(super) enum Words {
    Text,
    Reasoning,
}

impl Words {
    pub(super) fn part(self, text: String) -> Option<Part> {
        match self {
            Self::Text => Part::text(text),
            Self::Reasoning => Part::reasoning(text),
        }
    }
}

/// Usage can come before a call's items, after them, or after their outputs. So the message stays
/// open until the next call begins.
pub(super) struct Response {
    pub spot: Spot,
    pub message: Message,
    /// Whether an item has gone in, and not only events.
    pub has_items: bool,
    /// Usage has followed the items.
    pub paid: bool,
    pub outputs: Vec<(Spot, Message)>,
    /// Words from events, which count only if no item brings them.
    pub stand_ins: [Vec<Part>; 2],
}

impl Response {
    pub(super) fn new(spot: Spot, message: Message) -> Self {
        Self {
            spot,
            message,
            has_items: false,
            paid: false,
            outputs: Vec::new(),
            stand_ins: Default::default(),
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.paid || !self.outputs.is_empty()
    }

    pub(super) fn into_messages(self) -> impl Iterator<Item = (Spot, Message)> {
        let Self { spot, mut message, outputs, stand_ins: [text, reasoning], .. } = self;
        message.parts.splice(..0, reasoning.into_iter().chain(text));
        std::iter::once((spot, message)).chain(outputs)
    }
}
