use super::{Chat, Diagnostic, Message, Session};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One step of reading. `session` is a session's key, and `chat` a chat's id in it.
///
/// Sessions never overlap. The chats of one session may interleave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly every event is a message")]
pub enum Event {
    /// A session begins.
    #[non_exhaustive]
    SessionStart {
        /// The session's key.
        session: Arc<str>,
        /// What is known so far. Only `key`, `agent`, `id`, `format` and `detail` are final.
        header: Box<Session>,
    },
    /// A chat begins. The main chat comes first.
    #[non_exhaustive]
    ChatStart {
        /// The session's key.
        session: Arc<str>,
        /// The chat's id.
        chat: Arc<str>,
        /// The chat, without messages.
        header: Box<Chat>,
    },
    /// A finished message. Each comes once.
    #[non_exhaustive]
    Message {
        /// The session's key.
        session: Arc<str>,
        /// The chat's id.
        chat: Arc<str>,
        /// The message.
        message: Message,
    },
    /// Earlier messages turned out to be rewound, retried or edited away.
    #[non_exhaustive]
    Superseded {
        /// The session's key.
        session: Arc<str>,
        /// The chat's id.
        chat: Arc<str>,
        /// The ids of the messages.
        ids: Vec<String>,
    },
    /// Something odd in a source.
    #[non_exhaustive]
    Diagnostic {
        /// The session's key; absent when the matter belongs to no session.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        session: Option<Arc<str>>,
        /// What and where.
        diagnostic: Diagnostic,
    },
    /// A session is complete.
    #[non_exhaustive]
    SessionEnd {
        /// The session's key.
        session: Arc<str>,
        /// The final header, with counts, usage, diagnostics, and chats without their messages.
        header: Box<Session>,
    },
}
