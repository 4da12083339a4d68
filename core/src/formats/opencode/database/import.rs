//! The tasks of Kilo's old extension and of Roo, which Kilo copies into its database.

use super::super::map::Head;
use super::{MESSAGE, rows};
use crate::container::sqlite::{Database, Row};
use crate::formats::support::hex;
use crate::model::Result;
use sha1::{Digest, Sha1};

pub(super) const IMPORTED_SESSION: &str = "ses_migrated_";
pub(super) const IMPORTED_MESSAGE: &str = "msg_migrated_";

/// The folder that a session was made from.
pub(super) struct Task {
    agent: &'static str,
    pub id: String,
    /// Whether the session is only a poorer copy of a Kilo task, and so takes that task's id.
    pub is_copy: bool,
}

impl Task {
    pub(super) fn of(session: &Row, database: &Database) -> Result<Option<Self>> {
        let key = rows::id(session);
        let Some((digest, id)) = key.strip_prefix(IMPORTED_SESSION).zip(session.text("slug"))
        else {
            return Ok(None);
        };
        // Only the digest in the session's id tells whose task it was.
        let roos = hex(&Sha1::digest(format!("roo:{id}")));
        let agent = if roos.starts_with(digest) { "roo" } else { "kilo" };
        let messages = database.select(&MESSAGE).columns(&[]).equal("session_id", &*key).rows()?;
        let is_imported = |row| rows::id(row).starts_with(IMPORTED_MESSAGE);
        let is_copy = agent == "kilo" && messages.iter().all(is_imported);
        Ok(Some(Self { agent, id: id.into(), is_copy }))
    }

    /// The row's version is made up, and its time is that of the task's end.
    pub(super) fn describe(&self, head: &mut Head) {
        (head.may_copy, head.version) = (false, None);
        if self.is_copy { head.created = None } else { head.add_source(self.agent, &self.id) }
    }
}
