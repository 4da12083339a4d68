//! A fork names no parent, but what it copied keeps its ids and times.

use super::ChatMessage;
use super::database::{NODES, SESSIONS};
use super::forest::Slot;
use super::map::Entry;
use crate::container::sqlite::{Database, Row};
use crate::container::{Hashes, hash};
use crate::formats::support::Sink;
use crate::model::{Fork, Result, Role, Timestamp};

/// How far a session's row may lag behind its messages.
const ROW_DELAY_MS: u64 = 60_000;

/// Marks what is older than the session, if an earlier one holds it. Age alone proves nothing: an
/// imported row is younger than all its messages.
pub(super) fn mark_inherited(
    database: &Database,
    slots: &mut [Slot],
    writers: &mut Writers,
    out: &mut Sink<'_>,
) -> Result<()> {
    let start = out.header.created_at;
    let age = |entry: &Entry| Timestamp::since(start?, entry.written?).filter(|age| *age > 0);
    let is_suspect = |Slot { entry, .. }: &Slot| {
        let is_reply = entry.message.role == Role::Assistant;
        age(entry).is_some_and(|age| is_reply || (entry.is_typed && age > ROW_DELAY_MS))
    };
    let may_be_copy = |Slot { entry, seat, .. }: &&Slot| {
        let is_main = seat.is_some_and(|seat| seat.lane == 0 && !seat.is_undone);
        is_main && entry.message.role != Role::System && age(entry).is_some()
    };
    if slots.iter().any(is_suspect)
        && let Some(Slot { entry: last, .. }) = slots.iter().rfind(may_be_copy)
        && let Some(parent) = out.tolerate(writers.find(database, last, start))?.flatten()
    {
        let key = Some(format!("{}:{parent}", out.cx.agent));
        out.header.forked_from = Some(Fork { key, message_id: Some(last.message.id.clone()) });
        for Slot { entry, .. } in slots {
            entry.message.inherited = age(entry).is_some();
        }
    }
    Ok(())
}

/// The sessions that a fork may come from, oldest first. They are listed for the first fork.
#[derive(Default)]
pub(super) struct Writers(Option<Vec<Writer>>);

struct Writer {
    id: String,
    created: Option<Timestamp>,
    active: Option<Timestamp>,
    /// The ids of its messages, once a fork has asked for them.
    messages: Option<Hashes>,
}

impl Writers {
    /// The session from before `start` that has this message, of those open at its time.
    fn find(
        &mut self,
        database: &Database,
        entry: &Entry,
        start: Option<Timestamp>,
    ) -> Result<Option<String>> {
        let is_far = |later: Option<Timestamp>, earlier: Option<Timestamp>| {
            later.zip(earlier).and_then(|(later, earlier)| later.since(earlier))
                > Some(ROW_DELAY_MS)
        };
        let was_open = |it: &&mut Writer| {
            it.created < start
                && !is_far(it.created, entry.written)
                && !is_far(entry.written, it.active)
        };
        if self.0.is_none() {
            self.0 = Some(list(database)?);
        }
        let wanted = hash(&entry.message.id);
        for writer in self.0.iter_mut().flatten().filter(was_open) {
            if writer.messages.is_none() {
                writer.messages = Some(message_ids(database, &writer.id)?);
            }
            if writer.messages.as_ref().is_some_and(|ids| ids.contains(&wanted)) {
                return Ok(Some(writer.id.clone()));
            }
        }
        Ok(None)
    }
}

fn list(database: &Database) -> Result<Vec<Writer>> {
    let writer = |row: &Row| {
        let (created, active) = (row.time("created_at"), row.time("last_activity_at"));
        Some(Writer { id: row.text("id")?.into(), created, active, messages: None })
    };
    let rows = database.select(&SESSIONS).columns(&["created_at", "last_activity_at"]);
    Ok(rows.order(&["created_at"]).rows()?.iter().filter_map(writer).collect())
}

fn message_ids(database: &Database, session: &str) -> Result<Hashes> {
    let nodes = database.select(&NODES).columns(&["chat_message"]).equal("session_id", session);
    let mut ids = Hashes::default();
    for mut node in nodes.rows()? {
        if let Ok(Some(it)) = node.json("chat_message")? {
            ids.extend(ChatMessage::from(it.root()).message_id().map(|id| hash(&*id)));
        }
    }
    Ok(ids)
}
