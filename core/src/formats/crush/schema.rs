use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

record! {
    /// `projects.json`.
    pub struct ProjectList {
        projects: List<'a, Project<'a>>,
    }

    /// A folder that Crush has run in.
    pub struct Project {
        path: Str<'a>,
        /// The folder of its database.
        data_dir: Str<'a>,
        last_accessed: Timestamp,
    }

    /// A row of `sessions`.
    pub struct SessionRow {
        /// A subagent's is `<message id>$$<call id>`, or the call's id alone.
        id: Str<'a>,
        parent_session_id: Str<'a>,
        title: Str<'a>,
        /// Of the last call only.
        prompt_tokens: u64,
        /// Of the last call only.
        completion_tokens: u64,
        /// In US dollars, subagents included.
        cost: f64,
        created_at: Timestamp,
        updated_at: Timestamp,
        /// The latest summary.
        summary_message_id: Str<'a>,
    }

    /// A row of `messages`.
    pub struct MessageRow {
        id: Str<'a>,
        session_id: Str<'a>,
        /// `user`, `assistant`, `tool` or `system`.
        role: Str<'a>,
        /// JSON: an array of [`Block`].
        parts: Text<'a>,
        model: Str<'a>,
        provider: Str<'a>,
        created_at: Timestamp,
        finished_at: Timestamp,
        is_summary_message: i64,
    }

    /// Prose.
    pub struct TextData {
        text: Text<'a>,
    }

    /// The model's reasoning.
    pub struct Reasoning {
        thinking: Text<'a>,
        signature: Text<'a>,
    }

    /// A call of a tool.
    pub struct Call {
        id: Str<'a>,
        name: Str<'a>,
        /// JSON in a string. It may be cut short until the call is `finished`.
        input: Text<'a>,
        provider_executed: bool,
        finished: bool,
    }

    /// A tool's answer.
    pub struct Answer {
        tool_call_id: Str<'a>,
        /// Empty in files of 2025.
        name: Str<'a>,
        content: Text<'a>,
        /// Media, in base64.
        data: Text<'a>,
        mime_type: Str<'a>,
        /// Empty, or [`Metadata`] as JSON.
        metadata: Text<'a>,
        /// False for a command that ran and failed.
        is_error: bool,
    }

    /// What a tool tells the interface.
    pub struct Metadata {
        start_time: Timestamp,
        end_time: Timestamp,
        /// The command went on as a job.
        background: bool,
        diff: Text<'a>,
        edits_failed: List<'a, FailedEdit<'a>>,
    }

    /// A replacement of `multiedit` that was not made.
    pub struct FailedEdit {
        /// From 1.
        index: u64,
        error: Str<'a>,
        edit: Json<'a>,
    }

    /// An attached file.
    pub struct Binary {
        path: Str<'a> = "Path",
        mime_type: Str<'a> = "MIMEType",
        data: Text<'a> = "Data",
    }

    /// An image by its address.
    pub struct ImageUrl {
        url: Text<'a>,
        detail: Str<'a>,
    }

    /// A command that the person ran.
    pub struct ShellCommand {
        command: Text<'a>,
        output: Text<'a>,
        exit_code: i64,
    }

    /// How a response ended. Other messages end with a filler.
    pub struct Finish {
        reason: Str<'a>,
        time: i64,
        message: Str<'a>,
        details: Str<'a>,
    }
}

/// Each kind of part keeps its members under `data`.
macro_rules! blocks {
    ($($variant:ident($block:ident, $data:ident) = $kind:literal,)+) => {
        record! {$(
            /// A part of one kind.
            pub struct $block {
                data: $data<'a>,
            }
        )+}

        tagged! {
            /// An element of a message's `parts`.
            pub enum Block("part") by "type" {
                $($variant($block<'a>) = $kind,)+
            }
        }
    };
}

blocks! {
    Text(TextBlock, TextData) = "text",
    Reasoning(ReasoningBlock, Reasoning) = "reasoning",
    Call(CallBlock, Call) = "tool_call",
    Answer(AnswerBlock, Answer) = "tool_result",
    Binary(BinaryBlock, Binary) = "binary",
    ImageUrl(ImageUrlBlock, ImageUrl) = "image_url",
    ShellCommand(ShellCommandBlock, ShellCommand) = "shell_command",
    Finish(FinishBlock, Finish) = "finish",
}

native!(ProjectList, known: |list| list.json().has("projects"));
native!(SessionRow, known: |row| row.json().has("id"));
native!(MessageRow, known: |row| row.json().has("role"));
native!(Block, known: |block| !matches!(block, Block::Unknown(_)));
native!(Metadata, known: |_record| true);
