use crate::container::json::{Json, List, Str, Text};
use crate::formats::anthropic;
use crate::model::Timestamp;

record! {
    /// An element of `api_conversation_history.json`: what the model was sent, or what it said.
    pub struct ApiMessage {
        role: Str<'a>,
        content: Content<'a>,
        id: Str<'a>,
        ts: Timestamp,
        model_info: ModelInfo<'a> = "modelInfo",
        metrics: Metrics<'a>,
        /// `reasoning` on an item of Roo's that has no role, and is a [`Reasoning`].
        kind: Str<'a> = "type",
        reasoning_content: Text<'a>,
        reasoning_details: Json<'a>,
        is_summary: bool = "isSummary",
        condense_id: Str<'a> = "condenseId",
        condense_parent: Str<'a> = "condenseParent",
        is_truncation_marker: bool = "isTruncationMarker",
        truncation_id: Str<'a> = "truncationId",
        truncation_parent: Str<'a> = "truncationParent",
    }

    /// The model in use.
    pub struct ModelInfo {
        model_id: Str<'a> = "modelId",
        provider_id: Str<'a> = "providerId",
        mode: Str<'a>,
    }

    /// What a reply cost. It repeats the [`Request`].
    pub struct Metrics {
        tokens: MetricTokens<'a>,
        cost: f64,
    }

    /// The tokens of [`Metrics`].
    pub struct MetricTokens {
        prompt: u64,
        completion: u64,
        /// Cache reads and writes together.
        cached: u64,
    }

    /// Reasoning as Roo stores it.
    pub struct Reasoning {
        id: Str<'a>,
        text: Text<'a>,
        summary: List<'a, anthropic::TextBlock<'a>>,
        encrypted_content: Text<'a>,
    }

    /// An element of `ui_messages.json`: a row of the panel.
    pub struct UiMessage {
        ts: Timestamp,
        /// `say` or `ask`. The member of that name has the subtype.
        kind: Str<'a> = "type",
        say: Str<'a>,
        ask: Str<'a>,
        /// Prose or JSON, by the subtype.
        text: Text<'a>,
        reasoning: Text<'a>,
        /// Data URLs.
        images: List<'a, Text<'a>>,
        files: List<'a, Str<'a>>,
        partial: bool,
        command_completed: bool = "commandCompleted",
        last_checkpoint_hash: Str<'a> = "lastCheckpointHash",
        is_checkpoint_checked_out: bool = "isCheckpointCheckedOut",
        is_operation_outside_workspace: bool = "isOperationOutsideWorkspace",
        /// The position of the last [`ApiMessage`] at that moment; -1 before the first.
        conversation_history_index: i64 = "conversationHistoryIndex",
        conversation_history_deleted_range: List<'a, i64> = "conversationHistoryDeletedRange",
        model_info: ModelInfo<'a> = "modelInfo",
        checkpoint: Json<'a>,
        progress_status: Json<'a> = "progressStatus",
        context_condense: Condense<'a> = "contextCondense",
        context_truncation: Json<'a> = "contextTruncation",
        is_protected: bool = "isProtected",
        is_answered: bool = "isAnswered",
        api_protocol: Str<'a> = "apiProtocol",
        metadata: Json<'a>,
    }

    /// A compaction of Roo's.
    pub struct Condense {
        cost: f64,
        prev_context_tokens: u64 = "prevContextTokens",
        new_context_tokens: u64 = "newContextTokens",
        summary: Text<'a>,
        condense_id: Str<'a> = "condenseId",
    }

    /// Token counts. Whether `tokensIn` includes the cache depends on the agent and its version.
    pub struct Counters {
        tokens_in: u64 = "tokensIn",
        tokens_out: u64 = "tokensOut",
        cache_writes: u64 = "cacheWrites",
        cache_reads: u64 = "cacheReads",
    }

    /// The JSON in the text of `api_req_started`, and of the rows that sum up requests.
    pub struct Request extends counters: Counters<'a> {
        request: Text<'a>,
        cost: f64,
        cancel_reason: Str<'a> = "cancelReason",
        streaming_failed_message: Str<'a> = "streamingFailedMessage",
        api_protocol: Str<'a> = "apiProtocol",
        usage_missing: bool = "usageMissing",
        inference_provider: Str<'a> = "inferenceProvider",
    }

    /// The JSON in the text of a row that shows a tool.
    pub(crate) struct ShownTool {
        tool: Str<'a>,
        path: Str<'a>,
        diff: Text<'a>,
        content: Text<'a>,
        regex: Str<'a>,
        file_pattern: Str<'a> = "filePattern",
        server_name: Str<'a> = "serverName",
        tool_name: Str<'a> = "toolName",
        question: Text<'a>,
        response: Text<'a>,
    }

    /// A task in an index, or the whole of `history_item.json`.
    pub struct HistoryItem extends counters: Counters<'a> {
        id: Str<'a>,
        /// The last activity.
        ts: Timestamp,
        /// The first prompt.
        task: Text<'a>,
        total_cost: f64 = "totalCost",
        size: u64,
        ulid: Str<'a>,
        number: u64,
        cwd_on_task_initialization: Str<'a> = "cwdOnTaskInitialization",
        workspace: Str<'a>,
        is_favorited: bool = "isFavorited",
        model_id: Str<'a> = "modelId",
        mode: Str<'a>,
        api_config_name: Str<'a> = "apiConfigName",
        tool_protocol: Str<'a> = "toolProtocol",
        status: Str<'a>,
        root_task_id: Str<'a> = "rootTaskId",
        parent_task_id: Str<'a> = "parentTaskId",
        child_ids: List<'a, Str<'a>> = "childIds",
        completion_result_summary: Text<'a> = "completionResultSummary",
    }

    /// `task_metadata.json`.
    pub struct TaskMetadata {
        files_in_context: List<'a, TrackedFile<'a>>,
        model_usage: List<'a, ModelUsage<'a>>,
        environment_history: List<'a, Environment<'a>>,
    }

    /// A file that the task has read or changed.
    pub struct TrackedFile {
        path: Str<'a>,
        record_state: Str<'a>,
        record_source: Str<'a>,
        cline_read_date: Timestamp,
        cline_edit_date: Timestamp,
        roo_read_date: Timestamp,
        roo_edit_date: Timestamp,
        user_edit_date: Timestamp,
    }

    /// A model, from the time when it was first used.
    pub struct ModelUsage {
        ts: Timestamp,
        model_id: Str<'a>,
        model_provider_id: Str<'a>,
        mode: Str<'a>,
    }

    /// Where the task ran.
    pub struct Environment {
        ts: Timestamp,
        os_name: Str<'a>,
        os_version: Str<'a>,
        os_arch: Str<'a>,
        /// The editor.
        host_name: Str<'a>,
        host_version: Str<'a>,
        cline_version: Str<'a>,
    }
}

either! {
    /// What an [`ApiMessage`] says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }
}

tagged! {
    /// One block of content.
    pub enum Block("content block") by "type" {
        /// One of Anthropic's.
        Anthropic(anthropic::Block<'a>) = "text" | "thinking" | "redacted_thinking" | "tool_use"
            | "tool_result" | "image" | "document",
        Reasoning(Reasoning<'a>) = "reasoning",
        Signature(Json<'a>) = "thoughtSignature",
    }
}

native!(ApiMessage, known: |message| message.json().has("role"));
native!(UiMessage, known: |row| row.json().has("say") || row.json().has("ask"));
native!(HistoryItem, known: |item| item.json().has_all(&["task", "tokensIn", "totalCost"]));
native!(TaskMetadata, known: |metadata| metadata.json().has("files_in_context"));
native!(Request, known: |_record| true);
