//! The unified model, its diagnostics and its errors. Knows no file and no agent.

#[macro_use]
mod macros;

mod diagnostic;
mod error;
mod event;
mod load;
mod message;
mod part;
mod raw_json;
mod reference;
mod session;
mod time;
mod usage;

pub use diagnostic::{Diagnostic, DiagnosticCode, Severity};
pub use error::{Error, ErrorCode, Result};
pub use event::Event;
pub use message::{Message, MessageStatus, Role};
pub use part::{
    Attachment, EditOp, FileEdit, Part, Position, TextEdit, TextRange, TextUnit, ToolCall,
    ToolCategory, ToolResult, ToolStatus,
};
pub use raw_json::RawJson;
pub use reference::Ref;
pub(crate) use reference::{Origin, Span};
pub use session::{Chat, ChatKind, ChatParent, Counts, Detail, Fork, Git, Session, SourceFile};
pub use time::Timestamp;
pub use usage::{Cost, Tokens, Usage, UsageScope};

/// Paths go into JSON as text. A name that is not Unicode must not fail the whole output.
pub(crate) mod lossy_path {
    use serde::Serializer;
    use std::path::{Path, PathBuf};

    pub(crate) fn one<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&path.to_string_lossy())
    }

    pub(crate) fn maybe<S: Serializer>(path: &Option<PathBuf>, out: S) -> Result<S::Ok, S::Error> {
        match path {
            Some(path) => one(path, out),
            None => out.serialize_none(),
        }
    }
}
