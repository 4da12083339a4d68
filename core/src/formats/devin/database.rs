//! The tables, and the sessions in them.

use super::fork::Writers;
use super::{ChatMessage, FORMAT, NodeMetadata, SessionMetadata, ToolCallUpdate, session};
use crate::container::json::Checker;
use crate::container::sqlite::{Database, Table};
use crate::formats::support::Store;
use crate::model::Result;

pub(super) const SESSIONS: Table = Table::new(
    "sessions",
    &[
        "id",
        "working_directory",
        "created_at",
        "last_activity_at",
        "title",
        "main_chain_id",
        "workspace_dirs",
        "hidden",
        "metadata",
    ],
);

pub(super) const NODES: Table = Table::new(
    "message_nodes",
    &["session_id", "node_id", "parent_node_id", "chat_message", "created_at", "metadata"],
)
.keyed_by(2);

pub(super) const HEADS: Table =
    Table::new("subagent_heads", &["session_id", "agent_id", "chain_node_id"]).keyed_by(2);

pub(super) const CALLS: Table =
    Table::new("tool_call_state", &["session_id", "tool_call_id", "tool_call_update_json"])
        .keyed_by(2);

fn session_ids(database: &Database) -> Result<Vec<String>> {
    let rows = database.select(&SESSIONS).columns(&[]).order(&["created_at", "id"]).rows()?;
    Ok(rows.iter().filter_map(|row| Some(row.text("id")?.into())).collect())
}

pub(super) fn read(database: &Database, store: &mut Store<'_>) -> Result<()> {
    let (listed, mut strays) = (session_ids(database)?, store.owners(database, &NODES)?);
    for id in &listed {
        strays.remove(id);
    }
    let mut writers = Writers::default();
    let read = |id: &String| {
        store.session(FORMAT, id, |out| session::read(database, id, &mut writers, out))
    };
    listed.iter().chain(&strays).try_for_each(read)
}

pub(super) fn validate(database: &Database, checker: &mut Checker) -> Result<()> {
    for id in session_ids(database)? {
        for mut row in database.select(&SESSIONS).equal("id", &*id).rows()? {
            checker.cell::<SessionMetadata>(&mut row, "metadata")?;
        }
        for mut row in database.select(&NODES).equal("session_id", &*id).rows()? {
            checker.cell::<ChatMessage>(&mut row, "chat_message")?;
            checker.cell::<NodeMetadata>(&mut row, "metadata")?;
        }
        for mut row in database.select(&CALLS).equal("session_id", &*id).rows()? {
            checker.cell::<ToolCallUpdate>(&mut row, "tool_call_update_json")?;
        }
    }
    Ok(())
}
