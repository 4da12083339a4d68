//! The JSON in the command line's `store.db`, and the transcripts.

use crate::container::json::{Json, List, Str, Text};
use crate::formats::ai_sdk::Content;
use crate::model::Timestamp;

record! {
    /// The row `0` of the table `meta`, which holds it in hex.
    pub struct StoreMeta {
        agent_id: Str<'a> = "agentId",
        /// Empty before the first turn.
        latest_root_blob_id: Str<'a> = "latestRootBlobId",
        /// `New Agent` until it has a title.
        name: Str<'a>,
        created_at: Timestamp = "createdAt",
        mode: Str<'a>,
        last_used_model: Str<'a> = "lastUsedModel",
        subagent_info: ParentAgent<'a> = "subagentInfo",
    }

    /// On a subagent's store: what started it.
    pub struct ParentAgent {
        parent_agent_id: Str<'a> = "parentAgentId",
        root_parent_agent_id: Str<'a> = "rootParentAgentId",
        tool_call_id: Str<'a> = "toolCallId",
        type_name: Str<'a> = "typeName",
    }

    /// `meta.json`, beside a store.
    pub struct ChatMeta {
        schema_version: u64 = "schemaVersion",
        title: Str<'a>,
        cwd: Str<'a>,
        created_at_ms: Timestamp = "createdAtMs",
        updated_at_ms: Timestamp = "updatedAtMs",
        has_conversation: bool = "hasConversation",
    }

    /// A blob with a message to or from the model.
    pub struct ModelMessage {
        role: Str<'a>,
        content: Content<'a>,
        provider_options: ProviderOptions<'a> = "providerOptions",
    }

    /// Additions to a message or to one of its blocks.
    pub struct ProviderOptions {
        cursor: CursorOptions<'a>,
    }

    /// Cursor's own additions.
    pub struct CursorOptions {
        is_summary: bool = "isSummary",
        model_name: Str<'a> = "modelName",
        request_id: Str<'a> = "requestId",
        high_level_tool_call_result: ToolOutcome<'a> = "highLevelToolCallResult",
    }

    /// How a call ended.
    pub struct ToolOutcome {
        /// Mostly an object with one member, such as `success`, `failure` or `rejected`.
        output: Json<'a>,
        is_error: bool = "isError",
    }

    /// A line of a transcript that is a message.
    pub struct MessageLine {
        role: Str<'a>,
        message: LineBody<'a>,
    }

    /// What such a line says.
    pub struct LineBody {
        content: List<'a, LineBlock<'a>>,
    }

    /// The visible text, and after it the reasoning.
    pub struct LineText {
        text: Text<'a>,
    }

    /// A call. It has no id, and no result follows.
    pub struct LineCall {
        name: Str<'a>,
        input: Json<'a>,
    }

    /// The end of a turn.
    pub struct TurnEnd {
        /// `success`, `error` or `aborted`.
        status: Str<'a>,
        error: Str<'a>,
    }

    /// An optional first line.
    pub struct MetadataLine {
        metadata: Json<'a>,
    }

    /// A transcript as one document.
    pub struct Transcript {
        mode: Str<'a>,
        messages: List<'a, TranscriptMessage<'a>>,
        turn_ended: TurnEnd<'a> = "turnEnded",
    }

    /// A message of that document.
    pub struct TranscriptMessage {
        role: Str<'a>,
        text: Text<'a>,
        thinking: Text<'a>,
        tool_calls: List<'a, TranscriptCall<'a>> = "toolCalls",
        /// Has only the tool's name.
        tool_result: TranscriptCall<'a> = "toolResult",
    }

    /// A call in that document.
    pub struct TranscriptCall {
        tool_name: Str<'a> = "toolName",
        args: Json<'a>,
    }
}

tagged! {
    /// A line of a transcript.
    pub enum TranscriptLine("record") by "type" {
        TurnEnded(TurnEnd<'a>) = "turn_ended",
        Error(TurnEnd<'a>) = "error",
        Metadata(MetadataLine<'a>) = "metadata",
    } else {
        /// A message.
        Message(MessageLine<'a>) if "role",
    }

    /// A block of a message in a transcript.
    pub enum LineBlock("content block") by "type" {
        Text(LineText<'a>) = "text",
        ToolUse(LineCall<'a>) = "tool_use",
    }
}

native!(StoreMeta, known: |meta| meta.json().has("agentId"));
native!(ChatMeta, known: |meta| meta.json().has("schemaVersion"));
native!(ModelMessage, known: |message| message.json().has("role"));
native!(Transcript, known: |transcript| transcript.json().has("messages"));
native!(TranscriptMessage, known: |message| message.json().has("role"));
native!(TranscriptLine, known: |line| match line {
    TranscriptLine::Message(line) => line.json().has("message"),
    other => matches!(other, TranscriptLine::TurnEnded(_)),
});
