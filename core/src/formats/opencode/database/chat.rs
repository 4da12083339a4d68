//! The messages of one session, from the tables of version 1, of version 2, or of both.

use super::super::map::{Draft, Transcript};
use super::super::{Entry, MessageInfo, Part};
use super::import::IMPORTED_MESSAGE;
use super::rows::{Rows, id};
use super::{BLOB, ENTRY, ENTRY_PART, unknown_kind};
use crate::container::reference_to;
use crate::container::sqlite::{Database, Row};
use crate::formats::support::Sink;
use crate::model::{self, Attachment, Result, Role, Span};
use std::collections::HashSet;

/// A row of `session_message`, with those of its content that lie elsewhere.
type Stored = (Row, Vec<Row>);

fn copy_entries(database: &Database, session: &str) -> Result<Vec<Stored>> {
    let with_parts = |row: Row| {
        let parts = database.select(&ENTRY_PART).equal("message_id", row.cell("id").clone());
        Ok((row, parts.order(&["ordinal"]).rows()?))
    };
    database
        .select(&ENTRY)
        .equal("session_id", session)
        .rows()?
        .into_iter()
        .map(with_parts)
        .collect()
}

pub(super) fn read(
    database: &Database,
    mut transcript: Transcript<'_>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let session = &transcript.head.id;
    let (mut rows, mut entries) = database.snapshot(|| {
        Ok((Rows::copy(database, session, out.cx.detail)?, copy_entries(database, session)?))
    })?;
    entries.sort_by_cached_key(|(row, _)| (row.integer("seq"), row.time("time_created"), id(row)));
    let kept = choose(&mut rows, &mut entries);
    let has_entries = !entries.is_empty();
    let (mut entries, mut is_dropped) = (entries.into_iter().peekable(), false);
    for (number, mut row) in std::mem::take(&mut rows.messages).into_iter().enumerate() {
        let time = row.time("time_created");
        while let Some(stored) = entries.next_if(|(entry, _)| entry.time("time_created") < time) {
            entry(database, stored, &mut transcript, out)?;
        }
        let parts = rows.take_parts(&id(&row));
        let mut draft = message(&mut row, parts, &transcript, out)?;
        // Version 2 went on without this turn.
        let is_prompt = draft.message.role == Role::User && !draft.message.text().is_empty();
        is_dropped = entries.peek().is_some() && number >= kept && (is_dropped || is_prompt);
        draft.message.superseded = is_dropped;
        transcript.emit(draft, out)?;
    }
    entries.try_for_each(|stored| entry(database, stored, &mut transcript, out))?;
    rows.report_rest(database, out);
    if has_entries { transcript.settle(out) } else { Ok(()) }
}

/// Leaves each message in one table. Gives the number of old rows up to the last that version 2 has.
fn choose(rows: &mut Rows, entries: &mut Vec<Stored>) -> usize {
    if rows.messages.is_empty() || entries.is_empty() {
        return 0;
    }
    let new_ids: HashSet<_> = entries.iter().map(|(row, _)| id(row)).collect();
    if let Some(last) = rows.messages.iter().rposition(|row| new_ids.contains(&id(row))) {
        // The import keeps ids and loses details. What it adds has the time of an old message.
        let old_ids: HashSet<_> = rows.messages.iter().map(id).collect();
        let times: HashSet<_> = rows.messages.iter().map(|row| row.time("time_created")).collect();
        entries.retain(|(row, _)| {
            let is_notice = matches!(row.text("type").as_deref(), Some("synthetic" | "system"));
            !(old_ids.contains(&id(row))
                || (is_notice && times.contains(&row.time("time_created"))))
        });
        return last + 1;
    }
    // Some releases of version 1 wrote notices or a partial mirror to the new table.
    let is_said =
        |(row, _): &&Stored| matches!(row.text("type").as_deref(), Some("user" | "assistant"));
    let latest = entries.iter().filter(is_said).map(|(row, _)| row.time("time_created")).max();
    if latest < rows.messages.last().map(|row| row.time("time_created")) {
        entries.clear();
    } else {
        *rows = Rows::default();
    }
    0
}

fn message(
    row: &mut Row,
    parts: Vec<Row>,
    transcript: &Transcript<'_>,
    out: &mut Sink<'_>,
) -> Result<Draft> {
    let id = id(row);
    let draft =
        out.cell::<MessageInfo, _>(row, "data", |out, it| Ok(transcript.draft(&id, it, out)))?;
    let mut draft = draft.unwrap_or_else(|| Draft::bare(Role::System, &id));
    if id.starts_with(IMPORTED_MESSAGE) {
        (draft.message.model, draft.message.duration_ms) = (None, None);
        draft.message.inherited = transcript.head.is_linked_fork;
    }
    complete(&mut draft, row, parts, transcript, out)?;
    Ok(draft)
}

fn entry(
    database: &Database,
    (mut row, parts): Stored,
    transcript: &mut Transcript<'_>,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.report(unknown_kind(&row));
    let (id, kind) = (id(&row), row.text("type").unwrap_or_default().into_owned());
    let draft = out
        .cell::<Entry, _>(&mut row, "data", |out, it| Ok(transcript.entry(&id, &kind, it, out)))?;
    let Some(mut draft) = draft.flatten() else { return Ok(()) };
    complete(&mut draft, &row, parts, transcript, out)?;
    for part in &mut draft.message.parts {
        if let model::Part::Attachment(attachment) = part {
            out.tolerate(find_blob(database, attachment))?;
        }
    }
    transcript.emit(draft, out)
}

/// Late releases of version 2 keep a file's bytes apart, under their digest.
fn find_blob(database: &Database, attachment: &mut Attachment) -> Result<()> {
    if let Some(digest) = attachment.uri.as_deref().and_then(|uri| uri.strip_prefix("media:"))
        && let Some(mut row) = database.select(&BLOB).equal("hash", digest).first()?
        && let Some(bytes) = row.take("data")?.filter(|it| !it.is_compressed())
    {
        attachment.media_type = attachment.media_type.take().or(row.text("mime").map(Into::into));
        attachment.reference = Some(reference_to(&bytes, Span { start: 0, end: bytes.size })?);
        attachment.size = Some(bytes.size);
    }
    Ok(())
}

fn complete(
    draft: &mut Draft,
    row: &Row,
    parts: Vec<Row>,
    transcript: &Transcript<'_>,
    out: &mut Sink<'_>,
) -> Result<()> {
    draft.message.timestamp = draft.message.timestamp.or_else(|| row.time("time_created"));
    for mut part in parts {
        out.cell::<Part, _>(&mut part, "data", |out, part| {
            transcript.add_record(draft, part, out);
            Ok(())
        })?;
    }
    Ok(())
}
