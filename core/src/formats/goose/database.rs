//! `sessions.db`.

use super::DATABASE;
use super::map::{self, Mapper, Stored};
use super::schema::{LedgerRow, MessageRow, Session};
use crate::container::sqlite::{Database, Row, Table};
use crate::formats::support::{Lineage, MAIN, Member, Sink, Store};
use crate::model::{Chat, ChatKind, Result};
use std::collections::HashMap;

// The settings of extensions and the inputs of recipes may hold keys, and are not declared.
#[rustfmt::skip]
pub(super) const SESSIONS: Table = Table::new("sessions", &[
    "id", "name", "description", "session_type", "parent_session_id", "schedule_id", "working_dir",
    "created_at", "updated_at", "archived_at", "provider_name", "model_config_json", "input_tokens",
    "output_tokens", "cache_read_tokens", "cache_write_tokens", "accumulated_input_tokens",
    "accumulated_output_tokens", "accumulated_cache_read_tokens", "accumulated_cache_write_tokens",
    "accumulated_cost", "rowid",
]);

#[rustfmt::skip]
pub(super) const MESSAGES: Table = Table::new("messages", &[
    "id", "message_id", "session_id", "role", "content_json", "metadata_json", "created_timestamp",
    "rowid",
]);

#[rustfmt::skip]
pub(super) const LEDGER: Table = Table::new("usage_ledger", &[
    "id", "session_id", "created_timestamp", "model", "input_tokens", "output_tokens",
    "cache_read_tokens", "cache_write_tokens", "cost", "cost_source", "rowid",
]);

fn is_subagent(row: &Row) -> bool {
    row.text("session_type").is_some_and(|kind| kind == "sub_agent")
}

pub(super) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let lineage = Lineage::new(database, &SESSIONS)?.with_strays(database, &MESSAGES, store)?;
    let mut families = lineage.families(is_subagent).into_iter();
    families.try_for_each(|it| store.session(DATABASE, it[0].id, |out| session(database, &it, out)))
}

fn session(database: &Database, family: &[Member<'_>], out: &mut Sink<'_>) -> Result<()> {
    out.source_database(database);
    let (mut chats, mut spawns) = (Vec::new(), HashMap::new());
    for member in family {
        let (mut mapper, mut title) = (Mapper::new(MAIN), None);
        if let Some(row) = member.row {
            out.row::<Session, _>(row, |out, row| {
                if member.parent.is_none() {
                    map::header(row, out);
                }
                title = map::title(row);
                mapper.account.open(row);
                Ok(())
            })?;
        }
        // An old subagent names no parent, and so is alone beside an empty main chat.
        if member.row.is_some_and(is_subagent) {
            let above = member.parent.map_or(MAIN, |parent| chats[parent]);
            let chat = Chat { title, ..Chat::new(ChatKind::Subagent, member.id) };
            mapper.chat = out.chat_under(above, spawns.remove(member.id), chat)?;
        }
        chats.push(mapper.chat);
        let (mut rows, ledger) = database.snapshot(|| {
            let ledger = database.select(&LEDGER).equal("session_id", member.id).order(&["id"]);
            Ok((member.messages(database, &MESSAGES, None)?, ledger.rows()?))
        })?;
        for row in &ledger {
            out.row::<LedgerRow, _>(row, |_, row| {
                mapper.account.enter(row);
                Ok(())
            })?;
        }
        rows.sort_by_cached_key(|row| (row.time("created_timestamp"), row.integer("id")));
        for (number, row) in (1..).zip(rows) {
            message(row, format!("{}-{number}", member.id), &mut mapper, out)?;
        }
        spawns.extend(mapper.end(member.id, out)?);
    }
    Ok(())
}

fn message(mut row: Row, position: String, mapper: &mut Mapper, out: &mut Sink<'_>) -> Result<()> {
    let cells = [row.json("content_json")?, row.json("metadata_json")?];
    let documents = cells.map(|cell| cell.map_err(|damage| out.report([damage])).ok().flatten());
    let [content, metadata] = documents.each_ref().map(|it| it.as_ref().map(|it| it.root()));
    out.row::<MessageRow, _>(&row, |out, row| {
        let stored = Stored {
            json: row.json(),
            id: row.message_id(),
            position,
            time: row.created_timestamp(),
            content: content.and_then(|json| json.expect("content_json")),
            metadata: metadata.and_then(|json| json.expect("metadata_json")),
            reference: content.and_then(|json| out.reference(json)),
        };
        mapper.message(stored, out)
    })?;
    out.report(documents.iter().flatten().flat_map(|document| document.take_notes()));
    Ok(())
}
