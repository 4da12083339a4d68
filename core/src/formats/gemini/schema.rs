use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::gemini_parts::{Content, FunctionCall, Parts};
use crate::model::Timestamp;

either! {
    /// One line of a log. It has no tag: the first of these that fits applies.
    pub enum Record("an object") {
        /// `$rewindTo`.
        Rewind(Rewind<'a>) if "$rewindTo",
        /// `$patch`.
        Patch(PatchLine<'a>) if "$patch",
        /// A new message, or a new version of one.
        Message(Message<'a>) if "id",
        /// `$set`.
        Set(SetLine<'a>) if "$set",
        /// The first line.
        Header(Conversation<'a>) if "sessionId",
        /// A kind that this version does not know.
        Unknown(Map<'a, Json<'a>>),
    }

    /// What the interface showed of a result.
    pub enum ResultDisplay("any value") {
        /// A changed file.
        Diff(FileDiff<'a>) if "fileDiff",
        /// Text, terminal output, a to-do list, a subagent's progress, …
        Other(Json<'a>),
    }
}

impl<'a> Record<'a> {
    /// The undecoded value.
    pub fn json(self) -> Json<'a> {
        match self {
            Self::Rewind(line) => line.json(),
            Self::Patch(line) => line.json(),
            Self::Message(line) => line.json(),
            Self::Set(line) => line.json(),
            Self::Header(line) => line.json(),
            Self::Unknown(line) => line.json(),
        }
    }
}

record! {
    /// A whole session in one document, or the header of a log.
    pub struct Conversation {
        session_id: Str<'a> = "sessionId",
        /// The SHA-256 of the project's path.
        project_hash: Str<'a> = "projectHash",
        start_time: Timestamp = "startTime",
        last_updated: Timestamp = "lastUpdated",
        /// `main` or `subagent`.
        kind: Str<'a>,
        /// The title of a main chat, or the result of a subagent.
        summary: Str<'a>,
        directories: List<'a, Str<'a>>,
        memory_scratchpad: Json<'a> = "memoryScratchpad",
        messages: List<'a, Message<'a>>,
    }

    /// Drops a message and all after it. An unknown id drops everything.
    pub struct Rewind {
        to: Str<'a> = "$rewindTo",
    }

    /// Merges members into the header. `messages` replaces the whole list.
    pub struct SetLine {
        set: Conversation<'a> = "$set",
    }

    /// Changes earlier messages.
    pub struct PatchLine {
        patch: Patch<'a> = "$patch",
    }

    /// Changes, applied in the order of these members.
    pub struct Patch extends update: Update<'a> {
        updates: List<'a, Update<'a>>,
        remove_ids: List<'a, Str<'a>> = "removeIds",
        /// These move to the end.
        order_ids: List<'a, Str<'a>> = "orderIds",
    }

    /// New content or results for one message.
    pub struct Update {
        id: Str<'a>,
        content: Parts<'a>,
        tool_calls: List<'a, ToolCall<'a>> = "toolCalls",
    }

    /// A prompt, a response or a notice.
    pub struct Message {
        id: Str<'a>,
        timestamp: Timestamp,
        /// `user`, `gemini`, `info`, `warning` or `error`. Qwen Code wrote `qwen` for `gemini`.
        kind: Str<'a> = "type",
        content: Parts<'a>,
        /// What the person typed, where `content` was expanded from it.
        display_content: Parts<'a> = "displayContent",
        model: Str<'a>,
        thoughts: List<'a, Thought<'a>>,
        tokens: Tokens<'a>,
        tool_calls: List<'a, ToolCall<'a>> = "toolCalls",
    }

    /// A step of reasoning.
    pub struct Thought {
        subject: Str<'a>,
        description: Text<'a>,
        timestamp: Timestamp,
    }

    /// The tokens of one call. `input` includes `cached`; `output` excludes `thoughts`.
    pub struct Tokens {
        input: u64,
        cached: u64,
        output: u64,
        thoughts: u64,
        tool: u64,
        total: u64,
    }

    /// A call of a tool, with its result.
    pub struct ToolCall extends call: FunctionCall<'a> {
        timestamp: Timestamp,
        /// `success`, `error`, `cancelled`, or a stage on the way there.
        status: Str<'a>,
        result: Parts<'a>,
        result_display: ResultDisplay<'a> = "resultDisplay",
        /// The `sessionId` of the subagent that it started.
        agent_id: Str<'a> = "agentId",
        display_name: Str<'a> = "displayName",
        description: Text<'a>,
        render_output_as_markdown: bool = "renderOutputAsMarkdown",
    }

    /// A change to a file.
    pub struct FileDiff {
        file_diff: Text<'a> = "fileDiff",
        file_name: Str<'a> = "fileName",
        file_path: Str<'a> = "filePath",
        original_content: Text<'a> = "originalContent",
        new_content: Text<'a> = "newContent",
        is_new_file: bool = "isNewFile",
        diff_stat: Json<'a> = "diffStat",
    }

    /// An element of `logs.json`: something that the person entered.
    pub struct LogEntry {
        session_id: Str<'a> = "sessionId",
        message_id: u64 = "messageId",
        timestamp: Timestamp,
        kind: Str<'a> = "type",
        message: Str<'a>,
    }

    /// A chat saved by hand. The oldest are only the array of `history`.
    pub struct Checkpoint {
        history: List<'a, Content<'a>>,
        auth_type: Str<'a> = "authType",
    }

    /// `projects.json`.
    pub struct Projects {
        /// The name of each project's folder in the store, by the project's path.
        projects: Map<'a, Str<'a>>,
    }
}

native!(Record, known: |record| match record {
    Record::Message(message) => message.json().has("type") && message.json().has("timestamp"),
    other => !matches!(other, Record::Unknown(_)),
});
native!(Conversation, known: |record| record.json().has("sessionId"));
native!(Message, known: |record| record.json().has("id"));
native!(LogEntry, known: |record| record.json().has("messageId"));
native!(Checkpoint, known: |record| record.json().has("history"));
native!(Projects, known: |record| record.json().has("projects"));
