//! A fork names no parent, but what it copied keeps its ids and times.

use super::ChatMessage;
use super::database::{NODES, SESSIONS};
use super::forest::Slot;
use super::map::Entry;
use crate::container::sqlite::{Database, Row};
use crate::formats::support::Sink;
use crate::model::{Fork, Result, Role, Timestamp};

/// How far a session's row may lag behind its messages.
const ROW_DELAY_MS: u64 = 60_000;

/// Marks what is older than the session, if an earlier one holds it. Age alone proves nothing: an
/// imported row is younger than all its messages.
pub(super) fn mark_inherited(
    database: &Database,
    slots: &mut [Slot],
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
        && let Some(parent) = out.tolerate(writer(database, last, start))?.flatten()
    {
        let key = Some(format!("{}:{parent}", out.cx.agent));
        out.header.forked_from = Some(Fork { key, message_id: Some(last.message.id.clone()) });
        for Slot { entry, .. } in slots {
            entry.message.inherited = age(entry).is_some();
        }
    }
    Ok(())
}

/// The session from before `start` that has this message. Only those open at its time are looked at.
fn writer(database: &Database, entry: &Entry, start: Option<Timestamp>) -> Result<Option<String>> {
    let is_far = |later: Option<Timestamp>, earlier: Option<Timestamp>| {
        later.zip(earlier).and_then(|(later, earlier)| later.since(earlier)) > Some(ROW_DELAY_MS)
    };
    let was_open = |row: &&Row| {
        row.time("created_at") < start
            && !is_far(row.time("created_at"), entry.written)
            && !is_far(entry.written, row.time("last_activity_at"))
    };
    let rows = database.select(&SESSIONS).columns(&["created_at", "last_activity_at"]);
    let (rows, wanted) = (rows.order(&["created_at"]).rows()?, &*entry.message.id);
    for id in rows.iter().filter(was_open).filter_map(|row| row.text("id")) {
        let nodes = database.select(&NODES).columns(&["chat_message"]).equal("session_id", &*id);
        for mut node in nodes.rows()? {
            let bytes = node.cell("chat_message").bytes().unwrap_or_default();
            if memchr::memmem::find(bytes, wanted.as_bytes()).is_some()
                && let Ok(Some(it)) = node.json("chat_message")?
                && ChatMessage::from(it.root()).message_id().as_deref() == Some(wanted)
            {
                return Ok(Some(id.into()));
            }
        }
    }
    Ok(None)
}
