use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::openai_responses::{Content, Item};
use crate::model::Timestamp;

tagged! {
    /// One line of a rollout, or of `history.jsonl`.
    pub enum Record("record") by "type" {
        SessionMeta(SessionMetaLine<'a>) = "session_meta",
        TurnContext(TurnContextLine<'a>) = "turn_context",
        /// What the model saw or produced.
        ResponseItem(ResponseItemLine<'a>) = "response_item",
        /// What the interface showed.
        Event(EventLine<'a>) = "event_msg",
        Compacted(CompactedLine<'a>) = "compacted",
        UsageRecord(UsageRecordLine<'a>) = "token_usage_record",
        /// TRAE's form of items and completed items.
        Mutation(MutationLine<'a>) = "history_mutation",
        /// The client's own state.
        Bookkeeping(Envelope<'a>) = "world_state" | "inter_agent_communication"
            | "inter_agent_communication_metadata" | "security_risk_score" | "realtime_item",
        /// An item without an envelope, as written until September 2025.
        BareItem(Item<'a>) = "message" | "reasoning" | "function_call" | "function_call_output"
            | "custom_tool_call" | "custom_tool_call_output" | "local_shell_call"
            | "local_shell_call_output" | "web_search_call",
    } else {
        /// A marker between bare items.
        State(Json<'a>) if "record_type",
        /// The first line of a file of bare items.
        Header(SessionMeta<'a>) if "id",
        /// A line of `history.jsonl`.
        HistoryEntry(HistoryEntry<'a>) if "ts",
    }

    /// Something that the interface showed. Which kinds are stored has changed often.
    pub enum Event("event") by "type" {
        TurnStarted(Turn<'a>) = "task_started" | "turn_started",
        TurnComplete(Turn<'a>) = "task_complete" | "turn_complete",
        TurnAborted(Turn<'a>) = "turn_aborted",
        /// Confirms that a user item was typed.
        UserMessage(Said<'a>) = "user_message",
        AgentMessage(Said<'a>) = "agent_message",
        AgentReasoning(Said<'a>) = "agent_reasoning" | "agent_reasoning_raw_content",
        Error(Said<'a>) = "error",
        TokenCount(TokenCount<'a>) = "token_count",
        CommandEnd(Outcome<'a>) = "exec_command_end",
        PatchEnd(Outcome<'a>) = "patch_apply_end",
        McpCallEnd(Outcome<'a>) = "mcp_tool_call_end",
        Spawn(Spawn<'a>) = "collab_agent_spawn_end" | "sub_agent_activity",
        /// The events from here to `ReviewEnded` are the reviewer's.
        ReviewStarted(Json<'a>) = "entered_review_mode",
        ReviewEnded(Json<'a>) = "exited_review_mode",
        RolledBack(RolledBack<'a>) = "thread_rolled_back",
        Named(ThreadName<'a>) = "thread_name_updated",
        SettingsApplied(SettingsApplied<'a>) = "thread_settings_applied",
        ItemCompleted(ItemCompleted<'a>) = "item_completed",
        /// Progress, and twins of items.
        Status(Json<'a>) = "agent_reasoning_section_break" | "background_event" | "collab_agent_interaction_end"
            | "collab_close_end" | "collab_resume_end" | "collab_waiting_end" | "context_compacted"
            | "dynamic_tool_call_request" | "dynamic_tool_call_response"
            | "exec_command_begin" | "guardian_assessment" | "image_generation_end"
            | "item_started" | "mcp_tool_call_begin" | "patch_apply_begin" | "plan_update"
            | "stream_error" | "thread_goal_updated" | "turn_diff" | "undo_completed"
            | "view_image_tool_call" | "warning" | "web_search_begin" | "web_search_end",
    }

    /// What an `item_completed` event holds.
    pub enum TurnItem("completed item") by "type" {
        UserMessage(Said<'a>) = "UserMessage",
        AgentMessage(Said<'a>) = "AgentMessage",
        Reasoning(Said<'a>) = "Reasoning",
        Command(Outcome<'a>) = "CommandExecution",
        FileChange(Outcome<'a>) = "FileChange",
        ToolCall(Outcome<'a>) = "McpToolCall" | "DynamicToolCall",
        Spawn(Spawn<'a>) = "SubAgentActivity" | "CollabAgentToolCall",
        ReviewStarted(Json<'a>) = "EnteredReviewMode",
        ReviewEnded(Json<'a>) = "ExitedReviewMode",
        /// Progress, and twins of items.
        Status(Json<'a>) = "ContextCompaction" | "Extension" | "HookPrompt" | "ImageGeneration"
            | "ImageView" | "Plan" | "TerminalInteraction" | "WebSearch",
    }
}

native!(Record, known: |record| match record {
    Record::Unknown(_) | Record::Header(_) => false,
    Record::BareItem(_) | Record::State(_) | Record::HistoryEntry(_) => true,
    _ => record.json().has("payload"),
});
native!(Document, known: |document| document.json().has("items"));

record! {
    /// What the lines since September 2025 share.
    pub struct Envelope {
        timestamp: Timestamp,
        /// In paginated rollouts. It can repeat, and start above zero.
        ordinal: u64,
    }

    /// The line that opens a rollout. A later one with another id opens a copy of a parent.
    pub struct SessionMetaLine extends envelope: Envelope<'a> {
        payload: SessionMeta<'a>,
    }

    /// The settings of a turn or of a model call.
    pub struct TurnContextLine extends envelope: Envelope<'a> {
        payload: Settings<'a>,
    }

    /// An item in its envelope.
    pub struct ResponseItemLine extends envelope: Envelope<'a> {
        payload: Item<'a>,
        metadata: Json<'a>,
    }

    /// An event in its envelope.
    pub struct EventLine extends envelope: Envelope<'a> {
        payload: Event<'a>,
    }

    /// A compaction in its envelope.
    pub struct CompactedLine extends envelope: Envelope<'a> {
        payload: Compacted<'a>,
    }

    /// One response's usage in its envelope.
    pub struct UsageRecordLine extends envelope: Envelope<'a> {
        payload: UsageRecord<'a>,
    }

    /// A change to the history in its envelope.
    pub struct MutationLine extends envelope: Envelope<'a> {
        payload: Mutation<'a>,
    }

    /// A change to the history.
    pub struct Mutation {
        /// `append`, or `replace`, which restates what the file already has.
        operation: Str<'a>,
        turn_id: Str<'a>,
        items: List<'a, Item<'a>>,
        display_completions: List<'a, ItemCompleted<'a>>,
    }

    /// The whole file of the TypeScript CLI of spring 2025.
    pub struct Document {
        session: SessionMeta<'a>,
        items: List<'a, Item<'a>>,
    }

    /// What a thread is and where it comes from.
    pub struct SessionMeta {
        id: Str<'a>,
        /// The root thread of its tree of agents.
        session_id: Str<'a>,
        timestamp: Timestamp,
        cwd: Str<'a>,
        originator: Str<'a>,
        cli_version: Str<'a>,
        model_provider: Str<'a>,
        git: Git<'a>,
        instructions: Text<'a>,
        base_instructions: Json<'a>,
        /// A string such as `cli`, or an object such as `{"subagent": …}`.
        source: Json<'a>,
        thread_source: Str<'a>,
        parent_thread_id: Str<'a>,
        agent_nickname: Str<'a>,
        agent_role: Str<'a>,
        agent_path: Str<'a>,
        forked_from_id: Str<'a>,
        history_base: HistoryBase<'a>,
        history_mode: Str<'a>,
        /// Lines below this ordinal are the parent's.
        subagent_history_start_ordinal: u64,
        runtime_workspace_roots: List<'a, Str<'a>>,
    }

    /// The state of the repository.
    pub struct Git {
        commit_hash: Str<'a>,
        branch: Str<'a>,
        repository_url: Str<'a>,
    }

    /// The start of the conversation, which lies in another file.
    pub struct HistoryBase {
        /// The id of a rollout, despite the name.
        thread_id: Str<'a>,
        end_ordinal_exclusive: u64,
        end_byte_offset: u64,
    }

    /// The model and its surroundings.
    pub struct Settings {
        turn_id: Str<'a>,
        cwd: Str<'a>,
        model: Str<'a>,
        model_provider_id: Str<'a>,
        service_tier: Str<'a>,
        effort: Str<'a>,
        approval_policy: Json<'a>,
        sandbox_policy: Json<'a>,
    }

    /// New settings for the thread.
    pub struct SettingsApplied {
        thread_settings: Settings<'a>,
    }

    /// A compaction. The earlier lines stay in the file.
    pub struct Compacted {
        /// Empty when the provider made the summary.
        message: Text<'a>,
        replacement_history: List<'a, Item<'a>>,
    }

    /// The exact usage of one response. A `token_count` event repeats it.
    pub struct UsageRecord {
        response_id: Str<'a>,
        turn_id: Str<'a>,
        model: Str<'a>,
        usage: TokenUsage<'a>,
        turn_token_usage: TokenUsage<'a>,
        thread_token_usage: TokenUsage<'a>,
    }

    /// Counts. The cached shares are inside the input, and reasoning is inside the output.
    pub struct TokenUsage {
        input_tokens: u64,
        cached_input_tokens: u64,
        cache_write_input_tokens: u64,
        output_tokens: u64,
        reasoning_output_tokens: u64,
        total_tokens: u64,
    }

    /// The usage so far. It is sent again unchanged whenever the rate limits are refreshed.
    pub struct TokenCount {
        info: TokenInfo<'a>,
        rate_limits: Json<'a>,
    }

    /// The running total, which some builds restart on resume, and the latest call.
    pub struct TokenInfo {
        total_token_usage: TokenUsage<'a>,
        last_token_usage: TokenUsage<'a>,
        model_context_window: u64,
    }

    /// The start or end of a turn.
    pub struct Turn {
        turn_id: Str<'a>,
        duration_ms: u64,
        last_agent_message: Text<'a>,
        reason: Str<'a>,
        error: Json<'a>,
    }

    /// Words, in whichever member the kind of event uses.
    pub struct Said {
        message: Text<'a>,
        text: Text<'a>,
        content: Content<'a>,
        summary_text: List<'a, Text<'a>>,
        raw_content: List<'a, Text<'a>>,
        local_images: List<'a, Str<'a>>,
    }

    /// How a command, a patch or a tool call ended. Events have `call_id`, completed items `id`.
    pub struct Outcome {
        call_id: Str<'a>,
        id: Str<'a>,
        status: Str<'a>,
        success: bool,
        command: Json<'a>,
        source: Str<'a>,
        aggregated_output: Text<'a>,
        stdout: Text<'a>,
        exit_code: i64,
        duration: Duration<'a>,
        changes: Map<'a, Change<'a>>,
        invocation: Invocation<'a>,
        server: Str<'a>,
        tool: Str<'a>,
        arguments: Json<'a>,
        /// In events, keyed `Ok` or `Err`.
        result: Json<'a>,
    }

    /// A call to an MCP server.
    pub struct Invocation {
        server: Str<'a>,
        tool: Str<'a>,
        arguments: Json<'a>,
    }

    /// A length of time.
    pub struct Duration {
        secs: u64,
        nanos: u64,
    }

    /// What a patch did to one file.
    pub struct Change {
        /// `add`, `update` or `delete`.
        kind: Str<'a> = "type",
        unified_diff: Str<'a>,
        content: Str<'a>,
        move_path: Str<'a>,
    }

    /// Names the thread that a call started.
    pub struct Spawn {
        call_id: Str<'a>,
        event_id: Str<'a>,
        id: Str<'a>,
        new_thread_id: Str<'a>,
        agent_thread_id: Str<'a>,
        receiver_thread_ids: List<'a, Str<'a>>,
    }

    /// The last turns are undone, and stay in the file.
    pub struct RolledBack {
        num_turns: u64,
    }

    /// A thread's title: an event, or a line of `session_index.jsonl`.
    pub struct ThreadName {
        id: Str<'a>,
        thread_name: Str<'a>,
    }

    /// A finished step of a turn, in paginated rollouts.
    pub struct ItemCompleted {
        turn_id: Str<'a>,
        item: TurnItem<'a>,
    }

    /// One prompt typed in the terminal interface.
    pub struct HistoryEntry {
        session_id: Str<'a>,
        /// Seconds since the epoch.
        ts: i64,
        text: Str<'a>,
    }
}

native!(ThreadName, known: |name| name.json().has("thread_name"));
