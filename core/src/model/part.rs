use super::{RawJson, Ref};
use serde::{Deserialize, Deserializer, Serialize};

/// One piece of a message's content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// What was said. In a user message of the main chat, exactly what the person typed.
    #[non_exhaustive]
    Text {
        /// Never blank.
        text: String,
    },
    /// The model's readable reasoning.
    #[non_exhaustive]
    Reasoning {
        /// Never blank.
        text: String,
    },
    /// Text that the client put into the conversation.
    #[non_exhaustive]
    Context {
        /// As the store has it, wrappers included.
        text: String,
        /// The vendor's name for this kind of text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    /// The model calls a tool.
    ToolCall(ToolCall),
    /// A tool answers.
    ToolResult(ToolResult),
    /// A file was changed.
    FileEdit(FileEdit),
    /// A file, an image or another resource that goes with the message.
    Attachment(Attachment),
    /// The earlier conversation was condensed here.
    #[non_exhaustive]
    Compaction {
        /// What the model saw in its place; absent when the store has it only encrypted.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        summary: Option<String>,
    },
    /// Content with no place in the model.
    #[non_exhaustive]
    Other {
        /// The vendor's name for it.
        kind: String,
        /// The vendor's JSON.
        raw: RawJson,
    },
}

/// The parts of a message. One that this version cannot take is kept whole, as `other`.
pub(super) fn of_any_version<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Part>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Known(Part),
        Later(RawJson),
    }
    #[derive(Deserialize)]
    struct Tag {
        r#type: String,
    }
    let part = |stored| match stored {
        Stored::Known(part) => Ok(part),
        Stored::Later(raw) => match raw.parse() {
            Ok(Tag { r#type: kind }) => Ok(Part::Other { kind, raw }),
            Err(_) => Err(serde::de::Error::custom("a part needs a `type`")),
        },
    };
    Vec::deserialize(input)?.into_iter().map(part).collect()
}

fn unless_blank(text: impl AsRef<str> + Into<String>) -> Option<String> {
    (!text.as_ref().trim_start().is_empty()).then(|| text.into())
}

impl Part {
    pub(crate) fn text(text: impl AsRef<str> + Into<String>) -> Option<Self> {
        unless_blank(text).map(|text| Self::Text { text })
    }

    pub(crate) fn reasoning(text: impl AsRef<str> + Into<String>) -> Option<Self> {
        unless_blank(text).map(|text| Self::Reasoning { text })
    }

    pub(crate) fn context(
        text: impl AsRef<str> + Into<String>,
        label: Option<&str>,
    ) -> Option<Self> {
        unless_blank(text).map(|text| Self::Context { text, label: label.map(str::to_owned) })
    }

    pub(crate) fn compaction(summary: Option<impl AsRef<str> + Into<String>>) -> Self {
        Self::Compaction { summary: summary.and_then(unless_blank) }
    }

    /// The text of a `text` part.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text { text } => Some(text),
            _ => None,
        }
    }
}

string_set! {
    /// What a tool is for, in terms that compare across agents.
    pub enum ToolCategory {
        /// Runs a command.
        Shell = "shell",
        /// Reads a file.
        Read = "read",
        /// Creates or changes files.
        Edit = "edit",
        /// Searches or lists the workspace.
        Search = "search",
        /// Searches or fetches from the web.
        Web = "web",
        /// Starts or steers another agent.
        Agent = "agent",
        /// Belongs to an MCP server.
        Mcp = "mcp",
        /// Anything else.
        #[serde(other)]
        Other = "other",
    }
}

string_set! {
    /// How a tool call ended.
    pub enum ToolStatus {
        /// It succeeded.
        Ok = "ok",
        /// It failed, or its command exited with a code other than zero.
        Error = "error",
        /// It was refused or skipped, and did not run.
        Denied = "denied",
        /// It was stopped.
        Cancelled = "cancelled",
    } else Unknown
}

string_set! {
    /// What a [`FileEdit`] did to its file.
    #[derive(Default)]
    pub enum EditOp {
        /// Made it.
        Create = "create",
        /// Changed its content.
        #[default]
        Update = "update",
        /// Removed it.
        Delete = "delete",
        /// Moved it, perhaps with changes.
        Rename = "rename",
    } else Unknown
}

string_set! {
    /// What the columns of a [`TextRange`] count.
    pub enum TextUnit {
        /// UTF-16 code units.
        Utf16 = "utf16",
    } else Unknown
}

model! {
    /// A call of a tool. Each appears once, however often the vendor stores it.
    pub struct ToolCall {
        /// Unique in the session.
        pub id: String,
        /// The vendor's id, where it differs from `id`.
        pub native_id: Option<String>,
        /// The name that the model called.
        pub name: String,
        /// What the tool is for.
        pub category: ToolCategory,
        /// The MCP server that provides it.
        pub mcp_server: Option<String>,
        /// The arguments: a string if they never parsed, `null` if the store lacks them.
        pub input: RawJson,
    }

    /// The answer to a [`ToolCall`].
    #[derive(Default)]
    pub struct ToolResult {
        /// The call's `id`.
        pub call_id: String,
        /// The output.
        pub text: String,
        /// How the call ended; absent when the store does not say.
        pub status: Option<ToolStatus>,
        /// The command's exit code.
        pub exit_code: Option<i64>,
        /// How long it ran.
        pub duration_ms: Option<u64>,
    }

    /// A change to one file.
    #[derive(Default)]
    pub struct FileEdit {
        /// The file, in the style of the machine that wrote the store.
        pub path: String,
        /// What was done.
        pub op: EditOp,
        /// The `id` of the call that did it.
        pub call_id: Option<String>,
        /// Where a renamed file was.
        pub old_path: Option<String>,
        /// The text that was replaced.
        pub old: Option<String>,
        /// The text put in its place, or the whole of a written file.
        pub new: Option<String>,
        /// The change as diff hunks.
        pub diff: Option<String>,
        /// The change as replaced ranges, to be applied one after the other.
        pub edits: Vec<TextEdit>,
    }

    /// One replaced range.
    pub struct TextEdit {
        /// What is replaced.
        pub range: TextRange,
        /// What the columns count.
        pub unit: TextUnit,
        /// The new text.
        pub text: String,
    }

    /// A stretch of a text file.
    #[derive(Copy, Eq)]
    pub struct TextRange {
        /// Its first position.
        pub start: Position,
        /// The position after its last.
        pub end: Position,
    }

    /// A place in a text file.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub struct Position {
        /// The line, from 1.
        pub line: u64,
        /// The column, from 1.
        pub column: u64,
    }

    /// A resource that goes with a message. Its bytes stay in the store.
    #[derive(Default)]
    pub struct Attachment {
        /// Its display name.
        pub name: Option<String>,
        /// Its media type, such as `image/png`.
        pub media_type: Option<String>,
        /// Its path or address.
        pub uri: Option<String>,
        /// The size of its content in bytes, where the store holds that.
        pub size: Option<u64>,
        /// Where the store holds its content, for `attachment_bytes`.
        #[serde(rename = "ref")]
        pub reference: Option<Ref>,
    }
}

impl ToolCall {
    pub(crate) fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        category: ToolCategory,
        input: RawJson,
    ) -> Self {
        Self {
            id: id.into(),
            native_id: None,
            name: name.into(),
            category,
            mcp_server: None,
            input,
        }
    }
}
