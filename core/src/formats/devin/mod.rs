//! Devin CLI: one database, in which the messages of a session form a forest.
//!
//! ```
//! use agentscroll::formats::{Owned, devin::ChatMessage};
//!
//! let cell = r#"{"message_id": "m", "role": "user", "metadata": {"is_user_input": true}}"#;
//! let message = Owned::<ChatMessage>::parse(cell)?;
//! assert_eq!(message.get().metadata().unwrap().is_user_input(), Some(true));
//! # Ok::<(), agentscroll::Error>(())
//! ```

mod forest;
mod fork;
mod map;
mod schema;
mod session;

pub use schema::*;

use super::support::{Context, Family, Place, Store};
use crate::container::json::Checker;
use crate::container::sqlite::{Database, Table};
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct Devin;

const FORMAT: &str = "devin-database";

const SESSIONS: Table = Table::new(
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
const NODES: Table = Table::new(
    "message_nodes",
    &["session_id", "node_id", "parent_node_id", "chat_message", "created_at", "metadata"],
)
.keyed_by(2);
const HEADS: Table =
    Table::new("subagent_heads", &["session_id", "agent_id", "chain_node_id"]).keyed_by(2);
const CALLS: Table =
    Table::new("tool_call_state", &["session_id", "tool_call_id", "tool_call_update_json"])
        .keyed_by(2);

fn session_ids(database: &Database) -> Result<Vec<String>> {
    let rows = database.select(&SESSIONS).columns(&[]).order(&["created_at", "id"]).rows()?;
    Ok(rows.iter().filter_map(|row| Some(row.text("id")?.into())).collect())
}

impl Family for Devin {
    fn name(&self) -> &'static str {
        "devin"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[FORMAT]
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[&NODES]
    }

    fn recognises_database(&self, database: &Database) -> Result<bool> {
        database.has(&NODES, &["session_id", "node_id", "chat_message"])
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let Some(path) = first.database() else {
            // Only a hint leads here, with a transcript too damaged to be recognised.
            return super::atif::Atif.read(first, &[], store);
        };
        let database = store.cx.database(path)?;
        let (listed, mut strays) = (session_ids(&database)?, store.owners(&database, &NODES)?);
        for id in &listed {
            strays.remove(id);
        }
        let read = |id: &String| store.session(FORMAT, id, |out| session::read(&database, id, out));
        listed.iter().chain(&strays).try_for_each(read)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            return super::atif::Atif.validate(place, cx, checker);
        };
        let database = cx.database(path)?;
        for id in session_ids(&database)? {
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

    schemas! {
        "chat-message" => ChatMessage,
        "node-metadata" => NodeMetadata,
        "session-metadata" => SessionMetadata,
        "tool-call-update" => ToolCallUpdate,
    }
}
