//! The sessions that editors before 2025 kept in one row of `state.vscdb`.

use super::stored::Stored;
use crate::container::json::Outline;
use crate::container::{Control, sqlite};
use crate::model::{Error, ErrorCode, Result, Span};
use std::path::Path;
use std::sync::Arc;

pub(super) fn sessions(path: &Path, control: &Arc<Control>) -> Result<Vec<Stored>> {
    let Some(input) = sqlite::item(path, "interactive.sessions", control)? else {
        return Ok(Vec::new());
    };
    let Some(spans) = Outline::element_spans(&input, Span { start: 0, end: input.size })? else {
        return Err(
            Error::new(ErrorCode::Database, "the row of chat sessions is no JSON array").at(path)
        );
    };
    spans.into_iter().map(|span| Stored::flat(&input, span)).collect()
}
