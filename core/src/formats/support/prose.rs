//! Text that comes in pieces.

use crate::model::Part;
use std::borrow::Cow;

/// A cited answer comes in many blocks that make up one text.
pub(crate) fn push_text(text: Option<Cow<'_, str>>, parts: &mut Vec<Part>) {
    match (text, parts.last_mut()) {
        (Some(text), Some(Part::Text { text: before })) => before.push_str(&text),
        (text, _) => parts.extend(text.and_then(Part::text)),
    }
}
