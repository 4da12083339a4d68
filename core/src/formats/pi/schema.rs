use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// One line of a session, of pi or of an agent that descends from it.
    pub enum Record("record") by "type" {
        Header(Header<'a>) = "session",
        Message(MessageEntry<'a>) = "message",
        CustomMessage(CustomMessage<'a>) = "custom_message",
        Custom(Custom<'a>) = "custom",
        Compaction(Summary<'a>) = "compaction",
        BranchSummary(Summary<'a>) = "branch_summary",
        Usage(UsageEntry<'a>) = "usage" | "model_usage",
        ChildUsage(ChildUsage<'a>) = "child_usage_attributed",
        /// omp's first line, which it overwrites in place.
        TitleSlot(Title<'a>) = "title",
        TitleChange(Title<'a>) = "title_change",
        SessionInfo(SessionInfo<'a>) = "session_info",
        SessionInit(SessionInit<'a>) = "session_init",
        SessionState(SessionState<'a>) = "session_state",
        GitState(GitState<'a>) = "git_state",
        ModelChange(ModelChange<'a>) = "model_change",
        ServiceTierChange(ServiceTierChange<'a>) = "service_tier_change",
        /// The model no longer sees what came before.
        ResetBoundary(Entry<'a>) = "reset_boundary",
        Annotation(Annotation<'a>) = "label" | "context_edit",
        HeaderPatch(HeaderPatch<'a>) = "header_patch",
        EntryPatch(EntryPatch<'a>) = "entry_patch",
        Setting(Setting<'a>) = "thinking_level_change" | "mode_change" | "ttsr_injection"
            | "credential_pin" | "agent_status" | "mcp_tool_selection"
            | "discovered_builtin_tool_selection" | "configured_model_chain"
            | "configuration_update" | "active_tools_change",
        /// The agent library's journal of a run.
        Operation(Json<'a>) = "operation_started" | "operation_finished" | "abort_requested"
            | "step_attempt" | "tool_started" | "queue_enqueued" | "queue_cancelled"
            | "write_deferred",
    } else {
        /// The first line of the agent library's version 4.
        LibraryHeader(LibraryHeader<'a>) if "createdAt",
        /// The agent library moves a leaf.
        Lane(Lane<'a>) if "leafId",
        /// The agent library names the session or labels an entry.
        Fact(Fact<'a>) if "fact",
    }

    /// What a `message` entry holds.
    pub enum Message("message") by "role" {
        User(UserMessage<'a>) = "user",
        Assistant(AssistantMessage<'a>) = "assistant",
        ToolResult(ToolResultMessage<'a>) = "toolResult",
        System(SystemMessage<'a>) = "system" | "developer",
        Execution(Execution<'a>) = "bashExecution" | "pythonExecution",
        Custom(CustomMessage<'a>) = "custom" | "hookMessage",
        FileMention(FileMention<'a>) = "fileMention",
        CompactionSummary(Summary<'a>) = "compactionSummary",
        BranchSummary(Summary<'a>) = "branchSummary",
    }

    /// A piece of a message.
    pub enum Block("block") by "type" {
        Text(TextBlock<'a>) = "text",
        Thinking(Thinking<'a>) = "thinking" | "redactedThinking",
        ToolCall(ToolCall<'a>) = "toolCall",
        Image(Image<'a>) = "image",
        /// A provider's own block, kept to be sent back.
        Provider(Json<'a>) = "providerNative" | "anthropicServerTool" | "fallback",
    }
}

native!(Record, known: |record| match record {
    Record::Unknown(_) | Record::Operation(_) | Record::Lane(_) | Record::Fact(_) => false,
    Record::HeaderPatch(_) | Record::EntryPatch(_) | Record::TitleSlot(_) => true,
    _ => record.json().has("timestamp"),
});

either! {
    /// The content of a message.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }

    /// A subagent's instructions.
    pub enum SystemPrompt("a string or an array") {
        /// In one piece.
        Whole(Text<'a>),
        /// In several.
        Pieces(List<'a, Text<'a>>),
    }

    /// The tier that later calls ask for.
    pub enum ServiceTier("a string or an object") {
        /// For any provider.
        All(Text<'a>),
        /// For `openai`, `anthropic` and `google`.
        ByFamily(Map<'a, Str<'a>>),
    }
}

record! {
    /// Opens a session. It is no node of the tree.
    pub struct Header {
        /// Absent in version 1. Versions 4 and 5 are gajae-code's.
        version: u64,
        id: Str<'a>,
        timestamp: Timestamp,
        cwd: Str<'a>,
        /// The path or id of the session that this was forked from or launched by.
        parent_session: Str<'a> = "parentSession",
        /// The earlier name of `parentSession`.
        branched_from: Str<'a> = "branchedFrom",
        provider: Str<'a>,
        model_id: Str<'a> = "modelId",
        thinking_level: Str<'a> = "thinkingLevel",
        title: Str<'a>,
        title_source: Str<'a> = "titleSource",
        starred: bool,
        additional_directories: List<'a, Str<'a>> = "additionalDirectories",
        previous_session_files: List<'a, Str<'a>> = "previousSessionFiles",
        /// How many prime-agent sessions stand above this one.
        rlm_depth: u64 = "rlmDepth",
        git: Git<'a>,
    }

    /// Opens a session of the agent library.
    pub struct LibraryHeader {
        kind: Str<'a>,
        version: u64,
        id: Str<'a>,
        created_at: Timestamp = "createdAt",
        cwd: Str<'a>,
        parent_session_id: Str<'a> = "parentSessionId",
        legacy_parent_session_path: Str<'a> = "legacyParentSessionPath",
        metadata: Json<'a>,
    }

    /// A named leaf.
    pub struct Lane {
        lane: Str<'a>,
        leaf_id: Str<'a> = "leafId",
    }

    /// A `name` or a `label`.
    pub struct Fact {
        fact: Str<'a>,
        name: Str<'a>,
        target_id: Str<'a> = "targetId",
        label: Str<'a>,
    }

    /// What the nodes of the tree share. Version 1 has no ids, and its lines are one chain.
    pub struct Entry {
        /// Unique only in its file.
        id: Str<'a>,
        parent_id: Str<'a> = "parentId",
        timestamp: Timestamp,
    }

    /// A finished message.
    pub struct MessageEntry extends entry: Entry<'a> {
        message: Message<'a>,
    }

    /// What an extension tells the model.
    pub struct CustomMessage extends entry: Entry<'a> {
        custom_type: Str<'a> = "customType",
        content: Content<'a>,
        display: bool,
        details: Json<'a>,
        attribution: Str<'a>,
    }

    /// An extension's state, which the model does not see.
    pub struct Custom extends entry: Entry<'a> {
        custom_type: Str<'a> = "customType",
        data: Json<'a>,
    }

    /// A digest of earlier messages, or of a branch that was left.
    pub struct Summary extends entry: Entry<'a> {
        summary: Text<'a>,
        short_summary: Text<'a> = "shortSummary",
        from_id: Str<'a> = "fromId",
        first_kept_entry_id: Str<'a> = "firstKeptEntryId",
        /// In version 1. The header is 0.
        first_kept_entry_index: u64 = "firstKeptEntryIndex",
        /// Copies of the messages that were kept.
        retained_tail: Json<'a> = "retainedTail",
        tokens_before: f64 = "tokensBefore",
        tokens_after: f64 = "tokensAfter",
        from_hook: bool = "fromHook",
        from_extension: bool = "fromExtension",
        details: Json<'a>,
        usage: Usage<'a>,
    }

    /// A model call that made no message.
    pub struct UsageEntry extends entry: Entry<'a> {
        /// `record` in the agent library's journal.
        kind: Str<'a>,
        /// In that journal: all but an `adjustment` repeat an entry's usage.
        cause: Str<'a>,
        purpose: Str<'a>,
        provider: Str<'a>,
        model: Str<'a>,
        usage: Usage<'a>,
    }

    /// prime-agent charges a subagent's calls to a reply.
    pub struct ChildUsage extends entry: Entry<'a> {
        target_id: Str<'a> = "targetId",
        child_usage: Usage<'a> = "childUsage",
        /// The reply's own, with all that was charged to it so far.
        aggregate_usage: Usage<'a> = "aggregateUsage",
        origin: Str<'a>,
    }

    /// omp's title.
    pub struct Title extends entry: Entry<'a> {
        title: Str<'a>,
        source: Str<'a>,
        updated_at: Timestamp = "updatedAt",
    }

    /// pi's title.
    pub struct SessionInfo extends entry: Entry<'a> {
        name: Str<'a>,
    }

    /// Sets up a subagent.
    pub struct SessionInit extends entry: Entry<'a> {
        system_prompt: SystemPrompt<'a> = "systemPrompt",
        task: Text<'a>,
        tools: List<'a, Str<'a>>,
        agent: Str<'a>,
    }

    /// A change of a prime-agent session's state.
    pub struct SessionState extends entry: Entry<'a> {
        state: State<'a>,
    }

    /// The state of a session.
    pub struct State {
        /// `active`, `archived` or `crash`.
        status: Str<'a>,
    }

    /// A change of the repository's state.
    pub struct GitState extends entry: Entry<'a> {
        git: Git<'a>,
    }

    /// The state of a repository.
    pub struct Git {
        repo_url: Str<'a> = "repoUrl",
        commit: Str<'a>,
        branch: Str<'a>,
    }

    /// A choice of model.
    pub struct ModelChange extends entry: Entry<'a> {
        provider: Str<'a>,
        model_id: Str<'a> = "modelId",
        /// omp's `provider/id`.
        model: Str<'a>,
        role: Str<'a>,
        reason: Str<'a>,
    }

    /// A choice of service tier.
    pub struct ServiceTierChange extends entry: Entry<'a> {
        service_tier: ServiceTier<'a> = "serviceTier",
    }

    /// A bookmark on an entry, or a change to what the model sees of it.
    pub struct Annotation extends entry: Entry<'a> {
        target_id: Str<'a> = "targetId",
        label: Str<'a>,
        replacement: Json<'a>,
    }

    /// Any other change of the client's state.
    pub struct Setting extends entry: Entry<'a> {
        thinking_level: Str<'a> = "thinkingLevel",
        mode: Str<'a>,
        injected_rules: List<'a, Str<'a>> = "injectedRules",
        selected_tool_names: List<'a, Str<'a>> = "selectedToolNames",
        status: Json<'a>,
    }

    /// gajae-code replaces members of the header.
    pub struct HeaderPatch {
        patch: Header<'a>,
    }

    /// gajae-code replaces the message of an earlier entry.
    pub struct EntryPatch {
        entry_id: Str<'a> = "entryId",
        patch: MessageEntry<'a>,
    }

    /// A prompt.
    pub struct UserMessage {
        content: Content<'a>,
        /// `user`, or `agent` if nobody typed it.
        attribution: Str<'a>,
        /// The client wrote it.
        synthetic: bool,
        timestamp: Timestamp,
    }

    /// The response to one model call.
    pub struct AssistantMessage {
        content: Content<'a>,
        api: Str<'a>,
        provider: Str<'a>,
        model: Str<'a>,
        /// The model that answered, if another was asked for.
        response_model: Str<'a> = "responseModel",
        response_id: Str<'a> = "responseId",
        usage: Usage<'a>,
        /// `stop`, `length`, `toolUse`, `error`, `aborted` or `deferred`.
        stop_reason: Str<'a> = "stopReason",
        stop_details: Json<'a> = "stopDetails",
        error_message: Str<'a> = "errorMessage",
        thinking_level: Str<'a> = "thinkingLevel",
        duration_ms: f64 = "durationMs",
        /// omp's name for `durationMs`.
        duration: f64,
        /// The milliseconds to the first token.
        ttft: f64,
        /// When the request began.
        timestamp: Timestamp,
    }

    /// The answer to one call.
    pub struct ToolResultMessage {
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        content: Content<'a>,
        is_error: bool = "isError",
        /// Each tool and extension has its own shape.
        details: Json<'a>,
        nested_calls: NestedCalls<'a> = "nestedCalls",
        /// The model calls that the tool made.
        usage: Usage<'a>,
        duration_ms: f64 = "durationMs",
        timestamp: Timestamp,
    }

    /// The calls that a tool made itself.
    pub struct NestedCalls {
        complete: bool,
        calls: List<'a, NestedCall<'a>>,
    }

    /// One of them.
    pub struct NestedCall {
        id: Str<'a>,
        name: Str<'a>,
        arguments: Json<'a>,
        /// `ok`, `error` or `unfinished`.
        status: Str<'a>,
        duration_ms: f64 = "durationMs",
    }

    /// Instructions. The first is whole, and later ones change it.
    pub struct SystemMessage {
        content: Content<'a>,
        sections: Map<'a, Text<'a>>,
        tools_added: Json<'a> = "toolsAdded",
        tools_removed: Json<'a> = "toolsRemoved",
        timestamp: Timestamp,
    }

    /// A command or Python code that the person ran.
    pub struct Execution {
        command: Text<'a>,
        code: Text<'a>,
        output: Text<'a>,
        exit_code: i64 = "exitCode",
        cancelled: bool,
        truncated: bool,
        full_output_path: Str<'a> = "fullOutputPath",
        exclude_from_context: bool = "excludeFromContext",
        timestamp: Timestamp,
    }

    /// The files that a prompt names with `@`.
    pub struct FileMention {
        files: List<'a, MentionedFile<'a>>,
        timestamp: Timestamp,
    }

    /// One of them.
    pub struct MentionedFile {
        path: Str<'a>,
        content: Text<'a>,
        line_count: u64 = "lineCount",
    }

    /// Prose.
    pub struct TextBlock {
        text: Text<'a>,
        text_signature: Text<'a> = "textSignature",
    }

    /// Reasoning.
    pub struct Thinking {
        thinking: Text<'a>,
        thinking_signature: Text<'a> = "thinkingSignature",
        redacted: bool,
    }

    /// A call of a tool.
    pub struct ToolCall {
        id: Str<'a>,
        name: Str<'a>,
        arguments: Json<'a>,
        namespace: Str<'a>,
        /// It was cut off, and never ran.
        incomplete: bool,
    }

    /// An image, or any other medium.
    pub struct Image {
        /// Base64, or `blob:sha256:` and the name of a file in the agent's `blobs` folder.
        data: Text<'a>,
        mime_type: Str<'a> = "mimeType",
    }

    /// The tokens of one call. The first four counts do not overlap.
    pub struct Usage {
        input: u64,
        output: u64,
        cache_read: u64 = "cacheRead",
        cache_write: u64 = "cacheWrite",
        total_tokens: u64 = "totalTokens",
        /// A share of `output`.
        reasoning: u64,
        /// omp's name for `reasoning`.
        reasoning_tokens: u64 = "reasoningTokens",
        /// A share of `cacheWrite`.
        cache_write_1h: u64 = "cacheWrite1h",
        cttl: CacheLifetimes<'a>,
        orchestration: Orchestration<'a>,
        cost: Cost<'a>,
        premium_requests: f64 = "premiumRequests",
        credits: Credits<'a>,
    }

    /// Cache writes by how long they are kept.
    pub struct CacheLifetimes {
        ephemeral_5m: u64 = "ephemeral5m",
        ephemeral_1h: u64 = "ephemeral1h",
    }

    /// Tokens that a provider bills on top of the conversation's.
    pub struct Orchestration {
        input: u64,
        output: u64,
        cache_read: u64 = "cacheRead",
    }

    /// Dollars, by the agent's own price table.
    pub struct Cost {
        input: f64,
        output: f64,
        cache_read: f64 = "cacheRead",
        cache_write: f64 = "cacheWrite",
        total: f64,
    }

    /// A provider's own meters.
    pub struct Credits {
        cost: f64,
        committed_cost: f64 = "committedCost",
        acu_cost: f64 = "acuCost",
    }
}
