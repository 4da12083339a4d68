use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

record! {
    /// The column `message_nodes.chat_message`.
    pub struct ChatMessage {
        /// Shared by its copies, in this session and in forks.
        message_id: Str<'a>,
        /// `system`, `user`, `assistant` or `tool`.
        role: Str<'a>,
        content: Content<'a>,
        images: List<'a, Image<'a>>,
        thinking: Thinking<'a>,
        tool_calls: List<'a, ToolCall<'a>>,
        tool_call_id: Str<'a>,
        metadata: Metadata<'a>,
    }

    /// A piece of content.
    pub struct Block {
        kind: Str<'a> = "type",
        text: Text<'a>,
    }

    /// A pasted image.
    pub struct Image {
        base64_data: Text<'a>,
        mime_type: Str<'a>,
        source_path: Str<'a>,
    }

    /// The model's reasoning.
    pub struct Thinking {
        thinking: Text<'a>,
        signature: Text<'a>,
        signature_type: Str<'a>,
    }

    /// A call of a tool.
    pub struct ToolCall {
        id: Str<'a>,
        name: Str<'a>,
        arguments: Json<'a>,
        index: u64,
        kind: Str<'a>,
    }

    /// What the client notes on a message.
    pub struct Metadata {
        created_at: Timestamp,
        /// A `user` message without it is the client's.
        is_user_input: bool,
        generation_model: Str<'a>,
        request_id: Str<'a>,
        finish_reason: Str<'a>,
        started_generation_at: Timestamp,
        num_tokens: u64,
        metrics: Metrics<'a>,
        extensions: Extensions<'a>,
        telemetry: Json<'a>,
    }

    /// The figures of one model call.
    pub struct Metrics {
        /// It excludes the cache.
        input_tokens: u64,
        output_tokens: u64,
        cache_read_tokens: u64,
        cache_creation_tokens: u64,
        ttft_ms: f64,
        total_time_ms: f64,
        tpot_ms: f64,
        tokens_per_sec: f64,
    }

    /// What the client's components add to a message.
    pub struct Extensions {
        result: ResultMeta<'a> = "chisel/tool_result_meta",
        failure: Failure<'a> = "chisel/tool_failure",
        timing: Timing<'a> = "chisel/tool_call_timing",
        terminal: TerminalOutput<'a> = "chisel/terminal_output",
        calls: Map<'a, ToolCallUpdate<'a>> = "chisel/tool_call_content",
        /// A prompt before skills and images were put into it.
        typed: List<'a, Block<'a>> = "chisel/acp-content-blocks",
        agent_id: Str<'a> = "subagent/agent_id",
        /// The last node of the subagent.
        chain_node_id: i64 = "subagent/chain_node_id",
        profile_name: Str<'a> = "subagent/profile_name",
        subagent_model: Str<'a> = "subagent/model",
        /// The message is from the lead agent.
        handoff: Json<'a> = "subagent/handoff",
        /// The message stands for a compacted history.
        summary: Json<'a> = "devin-rs/summary",
    }

    /// How a tool ended.
    pub struct ResultMeta {
        /// True also for a command that exits with an error.
        success: bool,
        kind: Str<'a>,
    }

    /// Why a tool failed.
    pub struct Failure {
        /// A name, or an object with the name as its key.
        reason: Json<'a>,
    }

    /// When a tool ran.
    pub struct Timing {
        started_at: Timestamp,
        finished_at: Timestamp,
        duration_ms: f64,
    }

    /// What a command did.
    pub struct TerminalOutput {
        text: Text<'a>,
        cwd: Str<'a>,
        exit: Exit<'a>,
    }

    /// How a command ended.
    pub struct Exit {
        terminal_id: Str<'a>,
        exit_code: i64,
    }

    /// The column `tool_call_state.tool_call_update_json`, in the Agent Client Protocol.
    pub struct ToolCallUpdate {
        tool_call_id: Str<'a> = "toolCallId",
        title: Str<'a>,
        status: Str<'a>,
        kind: Str<'a>,
        raw_input: Json<'a> = "rawInput",
    }

    /// The column `message_nodes.metadata`.
    pub struct NodeMetadata {
        /// The last node of the chain that this one's summary replaces.
        summarized_from: i64,
        num_tokens_preceding: u64,
        is_system_prefix: bool,
        extensions: Json<'a>,
    }

    /// The column `sessions.metadata`.
    pub struct SessionMetadata {
        total_credit_cost: f64,
        total_acu_cost: f64,
    }
}

either! {
    /// What a message says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }
}

native!(ChatMessage, known: |it| it.json().has("role"));
native!(ToolCallUpdate, known: |it| it.json().has("toolCallId"));
native!(NodeMetadata, known: |it| it.json().has("summarized_from"));
native!(SessionMetadata, known: |it| it.json().has("total_acu_cost"));
