//! What an index answers with.

use crate::model::{Diagnostic, Role, Timestamp, lossy_path};
use std::path::PathBuf;

string_set! {
    /// Where the text of a [`Passage`] or a [`Hit`] comes from.
    pub enum PassageKind {
        /// A prompt or a reply.
        Text = "text",
        /// A command that a tool ran.
        Command = "command",
        /// The path of an edited file.
        Path = "path",
        /// The head of a failed tool's output.
        Failure = "failure",
        /// The session's title. Only a hit has this kind.
        Title = "title",
    }
}

model! {
    /// The answer to a query.
    pub struct SearchResults {
        /// The best first, from the query's offset and up to its limit.
        pub sessions: Vec<SessionMatch>,
        /// How many sessions match in all.
        pub total: u64,
        /// Another process is updating the index, which may lack the latest changes.
        pub stale: bool,
        /// The warnings and errors that the refresh met.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// A session that has every word of a query.
    pub struct SessionMatch {
        /// The session.
        pub session: IndexedSession,
        /// Higher is better. Scores compare only within one search.
        pub score: f64,
        /// Its best passages.
        pub hits: Vec<Hit>,
    }

    /// What an index knows of a session. Its text is redacted.
    pub struct IndexedSession {
        /// `agent:id`.
        pub key: String,
        /// The agent's id.
        pub agent: String,
        /// The agent's id for the session.
        pub id: String,
        /// The stored title, else the first line of the first prompt.
        pub title: Option<String>,
        /// The repository where the store names one, else the working directory.
        pub project: Option<String>,
        /// When it began.
        pub created_at: Option<Timestamp>,
        /// Its last activity.
        pub updated_at: Option<Timestamp>,
        /// The main file that it was read from.
        #[serde(serialize_with = "lossy_path::maybe")]
        pub path: Option<PathBuf>,
        /// Its source is gone, or one of them, and the index holds text that the agent no longer has.
        pub missing: bool,
        /// How many prompts the person typed.
        pub prompts: u64,
        /// How many passages the index holds of it.
        pub passages: u64,
    }

    /// A passage that matches.
    pub struct Hit {
        /// The passage's position in its session; 0 for the title.
        pub position: u64,
        /// Where its text comes from.
        pub kind: PassageKind,
        /// The chat's id; absent for the title.
        pub chat_id: Option<String>,
        /// The message's id; absent for the title.
        pub message_id: Option<String>,
        /// Who the message is from; absent for the title.
        pub role: Option<Role>,
        /// When the message was written.
        pub timestamp: Option<Timestamp>,
        /// The message was rewound, retried or edited away.
        pub superseded: bool,
        /// The text around the match, on one line and without control characters.
        pub snippet: String,
        /// The snippet, cut where a match begins or ends.
        pub fragments: Vec<Fragment>,
    }

    /// A stretch of a snippet.
    #[derive(Eq)]
    pub struct Fragment {
        /// Never empty.
        pub text: String,
        /// Whether it matches the query.
        pub matched: bool,
    }

    /// A piece of a message, as an index holds it: redacted, and 16 KiB at most.
    pub struct Passage {
        /// Its position in the session, from 0.
        pub position: u64,
        /// Where its text comes from.
        pub kind: PassageKind,
        /// The chat's id.
        pub chat_id: Option<String>,
        /// The message's id.
        pub message_id: Option<String>,
        /// Who the message is from.
        pub role: Option<Role>,
        /// When the message was written.
        pub timestamp: Option<Timestamp>,
        /// The message was rewound, retried or edited away.
        pub superseded: bool,
        /// The text.
        pub text: String,
    }

    /// What an update did.
    #[derive(Default)]
    pub struct IndexUpdate {
        /// The sessions that are new to the index.
        pub added: u64,
        /// Those whose text has changed.
        pub changed: u64,
        /// All sessions that are missing now.
        pub missing: u64,
        /// All sessions in the index now, the missing ones among them.
        pub sessions: u64,
        /// The files that were read because they are new or have changed.
        pub files_read: u64,
        /// The warnings and errors of those files, and what could not be read at all.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// What an index holds of one history.
    pub struct IndexStatus {
        /// Its file.
        #[serde(serialize_with = "lossy_path::one")]
        pub path: PathBuf,
        /// The version of its format.
        pub version: u32,
        /// The file's size in bytes; 0 before the first update.
        pub size: u64,
        /// The sessions, the missing ones among them.
        pub sessions: u64,
        /// Those whose source is gone.
        pub missing: u64,
        /// The sessions that are kept out because they were forgotten.
        pub forgotten: u64,
        /// The passages of all sessions.
        pub passages: u64,
        /// When an update last found something to do.
        pub updated_at: Option<Timestamp>,
    }
}
