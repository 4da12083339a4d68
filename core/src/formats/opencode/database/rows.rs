//! The rows of `message` and `part`.

use super::import::IMPORTED_SESSION;
use super::{MESSAGE, PART};
use crate::container::sqlite::{Cell, Database, Row, Table};
use crate::formats::support::Sink;
use crate::model::{Detail, Diagnostic, DiagnosticCode, Result, Severity};
use std::collections::HashMap;

/// Leaves out the bulk that a summary has no use for, as far as a part's first members show it.
const BRIEF: &str = r#"NOT (substr(data, 1, 19) LIKE '{"type":"reasoning"'
    OR substr(data, 1, 99) LIKE '%"tool":"bash",%' OR substr(data, 1, 99) LIKE '%"tool":"read",%'
    OR substr(data, 1, 99) LIKE '%"tool":"edit",%' OR substr(data, 1, 99) LIKE '%"tool":"write",%')"#;

/// Those of one session.
#[derive(Default)]
pub(crate) struct Rows {
    pub messages: Vec<Row>,
    parts: HashMap<String, Vec<Row>>,
}

impl Rows {
    /// Call it inside a snapshot.
    pub(crate) fn copy(database: &Database, session: &str, detail: Detail) -> Result<Self> {
        // Imported rows have hashes for ids, and may all have one time.
        let order: &[_] = if session.starts_with(IMPORTED_SESSION) { &["rowid"] } else { &[] };
        let is_brief = detail == Detail::Summary && database.has(&PART, &["data"])?;
        let query = || database.select(&PART).order(order).only(if is_brief { BRIEF } else { "1" });
        let mut messages =
            database.select(&MESSAGE).equal("session_id", session).order(order).rows()?;
        let mut parts = Vec::new();
        if database.has(&PART, &["session_id"])? {
            parts = query().equal("session_id", session).rows()?;
        } else {
            for message in &messages {
                parts.extend(query().equal("message_id", message.cell("id").clone()).rows()?);
            }
        }
        if order.is_empty() {
            let place = |row: &Row| (row.integer("sequence").unwrap_or(i64::MAX), id(row));
            messages.sort_by_cached_key(|row| {
                let (sequence, id) = place(row);
                (sequence, row.time("time_created"), id)
            });
            parts.sort_by_cached_key(place);
        }
        let mut rows = Self { messages, ..Self::default() };
        for part in parts {
            let owner = part.text("message_id").unwrap_or_default().into_owned();
            rows.parts.entry(owner).or_default().push(part);
        }
        Ok(rows)
    }

    /// The parts of a message, in order.
    pub(crate) fn take_parts(&mut self, message: &str) -> Vec<Row> {
        let mut parts = self.parts.remove(message).unwrap_or_default();
        // The time in an id starts from zero again every 795 days.
        let era = |row: &Row| u8::from_str_radix(row.text("id")?.get(4..6)?, 16).ok();
        let is_early = |row: &Row| era(row).is_some_and(|era| era < 0x80);
        if let [first, .., last] = &parts[..]
            && first.integer("sequence").is_none()
            && era(first).zip(era(last)).is_some_and(|(low, high)| high.saturating_sub(low) > 0x80)
            && first.time("time_created") >= last.time("time_created")
        {
            parts.sort_by_key(is_early);
        }
        parts
    }

    /// Removing a message can leave its parts behind.
    pub(crate) fn report_rest(self, database: &Database, out: &mut Sink<'_>) {
        let count = self.parts.len() as u64;
        let note =
            Diagnostic::new(DiagnosticCode::MissingSource, "parts of a message that is gone");
        let note =
            Diagnostic { count, severity: Severity::Info, ..note.at(Some(database.path()), None) };
        out.report((count > 0).then_some(note));
    }
}

pub(super) fn id(row: &Row) -> String {
    row.text("id").unwrap_or_default().into_owned()
}

/// Pages through a table whose key is `id`.
pub(crate) fn each_row(
    database: &Database,
    table: &'static Table,
    mut check: impl FnMut(&mut Row) -> Result<()>,
) -> Result<()> {
    let mut after = Cell::from("");
    loop {
        let mut rows =
            database.select(table).after("id", after).order(&["id"]).limit(256).rows()?;
        let Some(last) = rows.last() else { return Ok(()) };
        after = last.cell("id").clone();
        rows.iter_mut().try_for_each(&mut check)?;
    }
}
