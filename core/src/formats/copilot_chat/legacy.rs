//! The sessions that editors before 2025 kept in one row of `state.vscdb`.

use super::stored::Stored;
use crate::container::json::{Fault, Outline};
use crate::container::sqlite::{Database, Table};
use crate::model::{Error, ErrorCode, Result, Span};

pub(super) const KEY: &str = "interactive.sessions";
pub(super) const INDEX: &str = "chat.ChatSessionStore.index";

pub(super) const ITEMS: Table = Table::new("ItemTable", &["key", "value"]).only_keys(&[KEY, INDEX]);

pub(super) fn sessions(database: &Database) -> Result<Vec<Stored>> {
    let path = database.path();
    let Some(input) = database.value(&ITEMS, KEY)? else {
        return Ok(Vec::new());
    };
    let not_an_array =
        || Error::new(ErrorCode::Database, "the row of chat sessions is no JSON array").at(path);
    let Some((spans, damage)) = Outline::element_spans(&input, Span { start: 0, end: input.size })?
    else {
        return Err(not_an_array());
    };
    let mut sessions: Vec<_> =
        spans.into_iter().map(|span| Stored::flat(&input, span)).collect::<Result<_>>()?;
    if let Some(offset) = damage {
        let last = sessions.last_mut().ok_or_else(not_an_array)?;
        last.diagnostics.push(Fault::Syntax.diagnostic(false).at(Some(path), Some(offset)));
    }
    Ok(sessions)
}
