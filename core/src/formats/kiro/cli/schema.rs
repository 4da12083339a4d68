use crate::container::json::{Json, List, Str, Text};
use crate::formats::kiro::{Charge, Image};
use crate::model::Timestamp;

tagged! {
    /// One line of `<id>.jsonl`.
    pub enum Record("record") by "kind" {
        Prompt(Line<'a>) = "Prompt",
        Response(Line<'a>) = "AssistantMessage",
        Results(Line<'a>) = "ToolResults",
        Compaction(Line<'a>) = "Compaction",
        /// The context is emptied, and the session goes on.
        Clear(Json<'a>) = "Clear",
    }

    /// One piece of a message.
    pub enum Block("block") by "kind" {
        Text(TextBlock<'a>) = "text",
        Json(JsonBlock<'a>) = "json",
        Thinking(ThinkingBlock<'a>) = "thinking",
        Call(CallBlock<'a>) = "toolUse",
        Result(ResultBlock<'a>) = "toolResult",
        Image(ImageBlock<'a>) = "image",
    }
}

record! {
    /// A line with content.
    pub struct Line {
        version: Str<'a>,
        data: Message<'a>,
    }

    /// A message, or a summary.
    pub struct Message {
        message_id: Str<'a>,
        content: List<'a, Block<'a>>,
        meta: Meta<'a>,
        summary: Text<'a>,
    }

    /// Only prompts have a time.
    pub struct Meta {
        timestamp: Timestamp,
    }

    /// Prose.
    pub struct TextBlock {
        data: Text<'a>,
    }

    /// A tool's structured output.
    pub struct JsonBlock {
        data: Json<'a>,
    }

    /// Holds reasoning.
    pub struct ThinkingBlock {
        data: Thinking<'a>,
    }

    /// Holds a call.
    pub struct CallBlock {
        data: Call<'a>,
    }

    /// Holds a result.
    pub struct ResultBlock {
        data: Answer<'a>,
    }

    /// Holds an image.
    pub struct ImageBlock {
        data: Image<'a>,
    }

    /// Reasoning.
    pub struct Thinking {
        text: Text<'a>,
        model_id: Str<'a> = "modelId",
    }

    /// A call of a tool.
    pub struct Call {
        id: Str<'a> = "toolUseId",
        name: Str<'a>,
        input: Json<'a>,
    }

    /// The answer to a call.
    pub struct Answer {
        id: Str<'a> = "toolUseId",
        /// `success` even for a command that failed.
        status: Str<'a>,
        content: List<'a, Block<'a>>,
    }

    /// `<id>.json`.
    pub struct Header {
        session_id: Str<'a>,
        cwd: Str<'a>,
        title: Str<'a>,
        created_at: Timestamp,
        updated_at: Timestamp,
        /// `rewind` for a fork. Ordinary sessions have `subagent`.
        session_created_reason: Str<'a>,
        parent_session_id: Str<'a>,
        session_state: State<'a>,
    }

    /// The agent's state.
    pub struct State {
        agent_name: Str<'a>,
        rts_model_state: ModelState<'a>,
        conversation_metadata: Turns<'a>,
    }

    /// The state of the model.
    pub struct ModelState {
        model_info: ModelInfo<'a>,
    }

    /// The model that was chosen last.
    pub struct ModelInfo {
        model_id: Str<'a>,
    }

    /// The finished turns.
    pub struct Turns {
        user_turn_metadatas: List<'a, Turn<'a>>,
    }

    /// A finished turn.
    pub struct Turn {
        message_ids: List<'a, Str<'a>>,
        turn_duration: Duration<'a>,
        end_reason: Str<'a>,
        end_timestamp: Timestamp,
        /// Zero, as a rule.
        input_token_count: u64,
        output_token_count: u64,
        /// One for each request.
        metering_usage: List<'a, Charge<'a>>,
    }

    /// A length of time.
    pub struct Duration {
        secs: u64,
        nanos: u64,
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
native!(Header, known: |header| header.json().has("session_id"));
