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

mod database;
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
use database::NODES;
use std::path::PathBuf;

pub(crate) struct Devin;

const FORMAT: &str = "devin-database";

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
        database::read(&store.cx.database(path)?, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let Some(path) = place.database() else {
            return super::atif::Atif.validate(place, cx, checker);
        };
        database::validate(&cx.database(path)?, checker)
    }

    schemas! {
        "chat-message" => ChatMessage,
        "node-metadata" => NodeMetadata,
        "session-metadata" => SessionMetadata,
        "tool-call-update" => ToolCallUpdate,
    }
}
