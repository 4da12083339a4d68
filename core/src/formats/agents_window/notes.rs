//! JSON in the cells of a database, and what is odd in it.

use crate::container::json::{Document, Json};
use crate::formats::support::Diagnostics;
use crate::model::{Diagnostic, DiagnosticCode, Error, ErrorCode, Origin, Result};
use std::path::Path;
use std::sync::Arc;

/// A text from a database.
#[derive(Clone)]
pub(super) struct Value {
    pub text: String,
    /// Its key or column.
    name: String,
    origin: Arc<Origin>,
}

impl Value {
    pub(super) fn new(text: impl Into<String>, name: &str, database: &Path) -> Self {
        let origin = Arc::new(Origin { path: Some(database.to_owned()), row: None });
        Self { text: text.into(), name: name.to_owned(), origin }
    }

    /// A text that was found inside this one.
    pub(super) fn inner(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), name: self.name.clone(), origin: Arc::clone(&self.origin) }
    }

    /// What `map` makes of JSON that the session cannot be put together without.
    pub(super) fn vital<R>(
        &self,
        notes: &mut Diagnostics,
        map: impl FnOnce(Json<'_>) -> Option<R>,
    ) -> Result<R> {
        let text = self.text.clone().into_bytes();
        let document = Document::parse_from(text, &self.origin, 0, Default::default()).ok();
        let outcome = document.as_ref().and_then(|document| map(document.root()));
        notes.extend(document.iter().flat_map(Document::take_notes));
        outcome.ok_or_else(|| surprise(&self.name).at(self.origin.path.as_deref()))
    }

    /// The same for JSON that costs only itself.
    pub(super) fn json<R>(
        &self,
        notes: &mut Diagnostics,
        map: impl FnOnce(Json<'_>) -> Option<R>,
    ) -> Option<R> {
        let report = |error: Error| {
            let diagnostic = Diagnostic::new(DiagnosticCode::BadRecord, error.message());
            diagnostic.at(error.path(), None)
        };
        self.vital(notes, map).map_err(|error| notes.push(report(error))).ok()
    }
}

pub(super) fn surprise(name: &str) -> Error {
    Error::new(ErrorCode::UnknownFormat, format!("`{name}` has a shape that is not known"))
}

/// Turns the failure of a database into a warning: the conversations are elsewhere.
pub(super) fn tolerate<T>(outcome: Result<T>, notes: &mut Diagnostics) -> Result<Option<T>> {
    match outcome {
        Ok(value) => return Ok(Some(value)),
        Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
        Err(error) if error.code() == ErrorCode::FeatureDisabled => {}
        Err(error) => notes.push(Diagnostic { error: None, ..Diagnostic::aside(&error) }),
    }
    Ok(None)
}

/// For a kind that stands in a column. Anything but an identifier could be content.
pub(super) fn unknown(what: &str, kind: &str, database: &Path) -> Diagnostic {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    let kind = if kind.len() <= 64 && kind.bytes().all(is_plain) { kind } else { "?" };
    let message = format!("unknown {what} `{kind}`");
    Diagnostic::new(DiagnosticCode::UnknownRecord, message).at(Some(database), None)
}
