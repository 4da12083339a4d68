use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

either! {
    /// A line of a log.
    pub enum Record("an object") {
        /// Any line but the first.
        Message(Message<'a>) if "role",
        /// The first line.
        Header(Session<'a>),
    }

    /// What a tool gave.
    pub enum Output("an object or an array") {
        /// A result of the Model Context Protocol.
        Result(McpResult<'a>),
        /// In older files, only its content.
        Content(List<'a, Item<'a>>),
    }
}

impl<'a> Record<'a> {
    /// The undecoded value.
    pub fn json(self) -> Json<'a> {
        match self {
            Self::Message(message) => message.json(),
            Self::Header(header) => header.json(),
        }
    }
}

tagged! {
    /// An element of a message's content.
    pub enum Block("block") by "type" {
        /// Prose.
        Text(Item<'a>) = "text",
        /// An attachment.
        Media(Item<'a>) = "image" | "document",
        /// Reasoning.
        Thinking(Thinking<'a>) = "thinking" | "reasoning",
        /// Encrypted reasoning.
        RedactedThinking(Json<'a>) = "redactedThinking",
        /// A call of a tool.
        Request(Request<'a>) = "toolRequest" | "frontendToolRequest",
        /// A tool's answer, in a message of the role `user`.
        Response(Response<'a>) = "toolResponse",
        /// A question for the person, or the answer.
        Action(Json<'a>) = "toolConfirmationRequest" | "actionRequired",
        /// A note for the person.
        Notice(Notice<'a>) = "systemNotification" | "contextLengthExceeded",
        /// In older files, the mark of a compaction.
        Compacted(Notice<'a>) = "conversationCompacted" | "summarizationRequested",
        /// A failure.
        Error(Failure<'a>) = "error",
    }
}

record! {
    /// A row of `sessions`, or the first line of a log.
    pub struct Session extends context: Counts<'a> {
        id: Str<'a>,
        name: Str<'a>,
        /// The title in older files.
        description: Str<'a>,
        /// `user`, `scheduled`, `sub_agent`, `hidden`, `terminal`, `gateway` or `acp`.
        session_type: Str<'a>,
        parent_session_id: Str<'a>,
        schedule_id: Str<'a>,
        working_dir: Str<'a>,
        created_at: Timestamp,
        updated_at: Timestamp,
        archived_at: Timestamp,
        provider_name: Str<'a>,
        /// The latest [`ModelConfig`], as JSON.
        model_config_json: Str<'a>,
        accumulated_input_tokens: u64,
        accumulated_output_tokens: u64,
        accumulated_cache_read_tokens: u64,
        accumulated_cache_write_tokens: u64,
        accumulated_cost: f64,
    }

    /// The model that a session has chosen.
    pub struct ModelConfig {
        model_name: Str<'a>,
    }

    /// The tokens of one call: on a session, its last.
    pub struct Counts {
        /// With cached tokens.
        input_tokens: u64,
        output_tokens: u64,
        cache_read_tokens: u64,
        cache_write_tokens: u64,
    }

    /// A row of `usage_ledger`.
    pub struct LedgerRow extends counts: Counts<'a> {
        id: i64,
        session_id: Str<'a>,
        created_timestamp: Timestamp,
        model: Str<'a>,
        cost: f64,
        /// `carried_forward` marks the sum of all calls before the ledger.
        cost_source: Str<'a>,
    }

    /// A row of `messages`.
    pub struct MessageRow {
        /// It changes when the conversation is rewritten.
        id: i64,
        message_id: Str<'a>,
        session_id: Str<'a>,
        role: Str<'a>,
        /// An array of [`Block`].
        content_json: Text<'a>,
        /// [`Metadata`].
        metadata_json: Text<'a>,
        created_timestamp: Timestamp,
    }

    /// A message of a log.
    pub struct Message {
        id: Str<'a>,
        /// `user` or `assistant`.
        role: Str<'a>,
        created: Timestamp,
        content: List<'a, Block<'a>>,
        metadata: Metadata<'a>,
    }

    /// Who sees a message, and where it came from.
    pub struct Metadata {
        /// True if absent.
        user_visible: bool = "userVisible",
        /// True if absent. A compaction clears it.
        agent_visible: bool = "agentVisible",
        turn_context: Json<'a> = "turnContext",
        system_update: Json<'a> = "systemUpdate",
        inference: Inference<'a>,
        /// The ledger has the same call.
        usage: CallUsage<'a>,
    }

    /// Who answered.
    pub struct Inference {
        provider: Str<'a>,
        requested_model: Str<'a> = "requestedModel",
        resolved_model: Str<'a> = "resolvedModel",
    }

    /// What a response took.
    pub struct CallUsage {
        /// With cached tokens.
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cache_read_tokens: u64 = "cacheReadTokens",
        cache_write_tokens: u64 = "cacheWriteTokens",
        cost: f64,
        elapsed_ms: u64 = "elapsedMs",
    }

    /// Text, media or a resource, as the Model Context Protocol has them.
    pub struct Item {
        text: Text<'a>,
        /// In base64.
        data: Text<'a>,
        mime_type: Str<'a> = "mimeType",
        name: Str<'a>,
        resource: Item<'a>,
        annotations: Annotations<'a>,
    }

    /// Who an item is for.
    pub struct Annotations {
        /// `user`, `assistant` or both.
        audience: List<'a, Str<'a>>,
    }

    /// The model's reasoning.
    pub struct Thinking {
        thinking: Text<'a>,
        /// In older files.
        text: Text<'a>,
        signature: Text<'a>,
    }

    /// A call of a tool.
    pub struct Request {
        id: Str<'a>,
        tool_call: ParsedCall<'a> = "toolCall",
    }

    /// A call, or why it could not be understood.
    pub struct ParsedCall {
        status: Str<'a>,
        value: Call<'a>,
        error: Text<'a>,
    }

    /// What is called, and with what.
    pub struct Call {
        /// Often `<extension>__<tool>`.
        name: Str<'a>,
        arguments: Json<'a>,
    }

    /// A tool's answer.
    pub struct Response {
        id: Str<'a>,
        tool_result: Outcome<'a> = "toolResult",
    }

    /// An output, or why there is none.
    pub struct Outcome {
        /// `success` or `error`.
        status: Str<'a>,
        value: Output<'a>,
        error: Text<'a>,
    }

    /// A result of the Model Context Protocol.
    pub struct McpResult {
        content: List<'a, Item<'a>>,
        is_error: bool = "isError",
        structured_content: Json<'a> = "structuredContent",
        meta: ResultMeta<'a> = "_meta",
    }

    /// What Goose adds to a result.
    pub struct ResultMeta {
        subagent_session_id: Str<'a>,
    }

    /// A note for the person.
    pub struct Notice {
        notification_type: Str<'a> = "notificationType",
        msg: Text<'a>,
    }

    /// A failure of the provider or of Goose.
    pub struct Failure {
        kind: Json<'a>,
        message: Str<'a>,
    }
}

native!(Record, known: |record| record.json().has("created") || record.json().has("message_count"));
native!(Session, known: |row| row.json().has("working_dir"));
native!(MessageRow, known: |row| row.json().has("role"));
native!(LedgerRow, known: |row| row.json().has("session_id"));
native!(Metadata, known: |metadata| metadata.json().has("userVisible"));
native!(Block, known: |block| !matches!(block, Block::Unknown(_)));
native!(ModelConfig, known: |_record| true);
