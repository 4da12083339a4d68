//! Finds and reads the conversation history of coding agents, exactly and in bounded memory.
//!
//! ```
//! use agentscroll::{History, Role};
//!
//! # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
//! // `History::new()` reads the history of this machine.
//! for session in History::at(home).sessions() {
//!     let session = session?;
//!     let prompts = session.messages().iter().filter(|it| it.role == Role::User && it.is_live());
//!     prompts.for_each(|prompt| println!("{}: {}", session.agent, prompt.text()));
//! }
//! # Ok::<(), agentscroll::Error>(())
//! ```
//!
//! There are two levels.
//!
//! **The unified model** is the same for every [`Agent`]: a [`Session`] has [`Chat`]s of
//! [`Message`]s, which have [`Part`]s and [`Usage`].
//!
//! | To | Use |
//! |---|---|
//! | read one file | [`read`], [`read_all`], or a [`Reader`] for options |
//! | read one of any size | [`stream`], which gives [`Event`]s |
//! | read a machine or a home folder | [`History`] |
//! | sum tokens and costs | [`History::usage`], [`Prices`] |
//! | remove secrets | `Redactor` |
//! | find a session by its words | `Index` |
//! | hear of changes | `follow`, `History::watch` |
//! | see the record behind a message | [`raw`], [`attachment_bytes`] |
//! | check a file against its format | [`validate`] |
//!
//! **The native records** of each vendor are in [`formats`].
//!
//! Damage inside a file is no [`Error`], unless it leaves no session: what can be read is read, and
//! a [`Diagnostic`] says what could not, and where.
//!
//! The model's types serialise and deserialise with serde. Other crates are public only as
//! [`serde_json`], `schemars` and `tables::{arrow_array, arrow_schema}`.
//!
//! # Features
//!
//! - `archive` (default): tar.gz exports of Copilot's request log.
//! - `sqlite` (default): stores and indexes kept in SQLite.
//! - `zstd` (default): compressed stores.
//! - `tables`: `History::tables`, a history in Arrow's memory format.
//! - `redact`: `Redactor`, which removes secrets.
//! - `watch`: live updates.
//! - `index`: `Index`, a local full-text search with secrets removed.
//! - `schema`: `json_schemas`, and `schemars::JsonSchema` for the types.

#![deny(missing_docs)]

#[macro_use]
mod model;
#[macro_use]
mod container;
mod agents;
pub mod formats;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod history;
#[cfg(feature = "index")]
mod index;
#[cfg(feature = "redact")]
mod redact;
#[cfg(feature = "schema")]
mod schema;
mod spending;
#[cfg(feature = "tables")]
pub mod tables;

pub use agents::Agent;
pub use container::{Cancel, Limit, Limits};
pub use history::{
    AgentTotals, Diagnosis, History, Listing, Location, Messages, Progress, RawRecords, Reader,
    Scan, Sessions, Source, Stream, Totals, attachment_bytes, attachment_bytes_in, raw, raw_in,
    read, read_all, read_all_bytes, read_bytes, records, records_bytes, stream, stream_bytes,
    validate, validate_bytes,
};
#[cfg(feature = "watch")]
pub use history::{Update, Watch, WatchOptions, follow};
#[cfg(feature = "index")]
pub use index::{
    Fragment, Hit, Index, IndexStatus, IndexUpdate, IndexedSession, Passage, PassageKind, Query,
    SearchResults, SessionMatch,
};
pub use model::{
    Attachment, Chat, ChatKind, ChatParent, Cost, Counts, Detail, Diagnostic, DiagnosticCode,
    EditOp, Error, ErrorCode, Event, FileEdit, Fork, Git, Message, MessageStatus, Part, Position,
    RawJson, Ref, Result, Role, Session, Severity, SourceFile, TextEdit, TextRange, TextUnit,
    Timestamp, Tokens, ToolCall, ToolCategory, ToolResult, ToolStatus, Usage, UsageScope,
};
#[cfg(feature = "redact")]
pub use redact::{Redactions, Redactor};
#[cfg(feature = "schema")]
pub use schema::json_schemas;
pub use spending::{GroupBy, Prices, UsageGroup, UsageReport, UsageTotals};

#[cfg(feature = "schema")]
pub use schemars;
pub use serde_json;

/// These programs read the home folder, so only `scripts/test.sh` runs them, in a made-up one.
#[cfg(all(doctest, manual))]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/formats/ccreq.md")]
    struct Ccreq;
    #[doc = include_str!("../../docs/redaction.md")]
    struct Redaction;
    #[doc = include_str!("../../docs/reliability.md")]
    struct Reliability;
    #[doc = include_str!("../../docs/rust.md")]
    struct Rust;
    #[doc = include_str!("../../docs/search.md")]
    struct Search;
    #[doc = include_str!("../../docs/tables.md")]
    struct Tables;
    #[doc = include_str!("../../docs/watch.md")]
    struct Watch;
}
