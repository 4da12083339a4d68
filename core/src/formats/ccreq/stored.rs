//! Where the entry at hand lies in its file.

use crate::container::hash;
use crate::container::json::{Document, Json};
use crate::model::{Origin, Ref, Span};
use std::sync::Arc;

/// The bytes of a document, for references to it.
#[derive(Default)]
pub(super) struct Stored {
    pub json: Option<Document>,
    pub markdown: Vec<u8>,
    /// Absent if they do not stand like this in the source.
    pub place: Option<(Arc<Origin>, u64)>,
}

impl Stored {
    pub(super) fn json(&self) -> Option<Json<'_>> {
        self.json.as_ref().map(Document::root)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.json.as_ref().map_or(&self.markdown, Document::bytes)
    }

    pub(super) fn reference(&self, at: usize, bytes: &[u8]) -> Option<Ref> {
        let (origin, offset) = self.place.clone()?;
        let start = offset + at as u64;
        Some(Ref {
            origin,
            span: Span { start, end: start + bytes.len() as u64 },
            hash: hash(bytes),
        })
    }

    pub(super) fn whole(&self) -> Option<Ref> {
        self.reference(0, self.bytes())
    }

    /// A reference to a JSON string that has no escapes, such as base64.
    pub(super) fn string(&self, text: &str) -> Option<Ref> {
        let quoted = format!("\"{text}\"");
        self.reference(memchr::memmem::find(self.bytes(), quoted.as_bytes())?, quoted.as_bytes())
    }
}
