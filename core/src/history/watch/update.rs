use crate::model::{Diagnostic, Message, Session};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One change to what has been told so far. `session` is a session's key, and `chat` a chat's id.
///
/// Applied in order, they give what a fresh read gives. Each run of changes to a session ends with
/// its `header`, so the messages of a new session or chat come before its description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly every update is a message")]
pub enum Update {
    /// A message, perhaps unfinished. It replaces the one with its id, or else ends its chat.
    #[non_exhaustive]
    Upsert {
        /// The session's key.
        session: Arc<str>,
        /// The chat's id.
        chat: Arc<str>,
        /// The message.
        message: Message,
    },
    /// Messages were rewound, retried or edited away. They stay, with `superseded` set.
    #[non_exhaustive]
    Superseded {
        /// The session's key.
        session: Arc<str>,
        /// The chat's id.
        chat: Arc<str>,
        /// The ids of the messages.
        ids: Vec<String>,
    },
    /// The last messages of a chat are to be dropped, as when an unfinished turn takes another
    /// shape. Those that still exist are sent again.
    #[non_exhaustive]
    Withdrawn {
        /// The session's key.
        session: Arc<str>,
        /// The chat's id.
        chat: Arc<str>,
        /// The ids of the messages.
        ids: Vec<String>,
    },
    /// The session as it now stands.
    #[non_exhaustive]
    Header {
        /// The session's key.
        session: Arc<str>,
        /// With counts, usage, diagnostics, and chats without their messages.
        header: Box<Session>,
    },
    /// Earlier bytes of a log have changed. All messages of the session are to be dropped, and
    /// those that it has now follow.
    #[non_exhaustive]
    Reset {
        /// The session's key.
        session: Arc<str>,
    },
    /// The session is gone, or no longer passes the filters.
    #[non_exhaustive]
    Removed {
        /// The session's key.
        session: Arc<str>,
    },
    /// Something odd that belongs to no session, such as a source that cannot be read.
    #[non_exhaustive]
    Diagnostic {
        /// What and where.
        diagnostic: Diagnostic,
    },
    /// All that was there at the start, or at a `refresh`, has been told.
    Ready,
    /// A kind in JSON that a later version wrote. No watch gives this.
    #[serde(other)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unknown,
}
