use crate::container::json::{Checker, Decode, Json, List, Map, Str, Text};
use crate::formats::openai_chat;
use crate::model::Timestamp;
use std::marker::PhantomData;

tagged! {
    /// One line of an event log.
    pub enum Record("event") by "type" {
        Start(Line<'a, Start<'a>>) = "session.start",
        Resume(Line<'a, Start<'a>>) = "session.resume",
        ContextChanged(Line<'a, WorkingDirectory<'a>>) = "session.context_changed",
        TitleChanged(Line<'a, Title<'a>>) = "session.title_changed",
        ModelChange(Line<'a, ModelChange<'a>>) = "session.model_change" | "session.auto_mode_resolved",
        Info(Line<'a, Notice<'a>>) = "session.info" | "session.warning",
        Error(Line<'a, Notice<'a>>) = "session.error",
        Abort(Line<'a, Notice<'a>>) = "abort",
        Compaction(Line<'a, Compaction<'a>>) = "session.compaction_complete",
        UsageRecord(Line<'a, UsageRecord<'a>>) = "session.usage_record",
        UsageCheckpoint(Line<'a, Totals<'a>>) = "session.usage_checkpoint",
        Shutdown(Line<'a, Totals<'a>>) = "session.shutdown",
        BinaryAsset(Line<'a, Attachment<'a>>) = "session.binary_asset",
        UserMessage(Line<'a, UserMessage<'a>>) = "user.message",
        /// Text that the client gives the model.
        Injected(Line<'a, Content<'a>>) = "system.message" | "system.notification" | "skill.invoked",
        /// A turn is one model call.
        Turn(Line<'a, Turn<'a>>) = "assistant.turn_start" | "assistant.turn_end",
        Reasoning(Line<'a, Content<'a>>) = "assistant.reasoning",
        AssistantMessage(Line<'a, AssistantMessage<'a>>) = "assistant.message",
        /// A command that the person ran with `!`.
        UserTool(Line<'a, ToolRequest<'a>>) = "tool.user_requested",
        ToolStart(Line<'a, ToolRequest<'a>>) = "tool.execution_start",
        ToolComplete(Line<'a, ToolComplete<'a>>) = "tool.execution_complete",
        PermissionCompleted(Line<'a, Permission<'a>>) = "permission.completed",
        SubagentStarted(Line<'a, Subagent<'a>>) = "subagent.started",
        SubagentEnded(Line<'a, Subagent<'a>>) = "subagent.completed" | "subagent.failed",
        /// Settings, hooks and other bookkeeping.
        State(Line<'a, Json<'a>>) = "session.remote_steerable_changed" | "session.schedule_created"
            | "session.schedule_cancelled" | "session.schedule_rearmed"
            | "session.autopilot_objective_changed" | "session.mode_changed"
            | "session.session_limits_changed" | "session.permissions_changed"
            | "session.plan_changed" | "session.workspace_file_changed" | "session.handoff"
            | "session.truncation" | "session.context_cleared" | "session.compaction_start"
            | "session.task_complete" | "tool_search.activated" | "subagent.selected"
            | "subagent.deselected" | "hook.start" | "hook.end" | "permission.requested"
            | "external_tool.requested" | "external_tool.completed" | "session.canvas.recorded"
            | "session.canvas.removed" | "subagent.configured",
        /// Sent to clients, and as a rule not stored.
        Ephemeral(Line<'a, Json<'a>>) = "session.idle" | "session.todos_changed" | "session.snapshot_rewind"
            | "session.usage_info" | "pending_messages.modified" | "assistant.intent"
            | "assistant.server_tool_progress" | "assistant.reasoning_delta"
            | "assistant.tool_call_delta" | "assistant.streaming_delta"
            | "assistant.message_start" | "assistant.message_delta" | "assistant.idle"
            | "assistant.usage" | "model.call_failure" | "tool.execution_partial_result"
            | "tool.execution_progress" | "hook.progress" | "user_input.requested"
            | "user_input.completed" | "elicitation.requested" | "elicitation.completed"
            | "sampling.requested" | "sampling.completed" | "mcp.oauth_required"
            | "mcp.oauth_completed" | "mcp.headers_refresh_required"
            | "mcp.headers_refresh_completed" | "session.custom_notification"
            | "ui.ephemeral_query" | "command.queued" | "command.execute" | "command.completed"
            | "auto_mode_switch.requested" | "auto_mode_switch.completed"
            | "session_limits_exhausted.requested" | "session_limits_exhausted.completed"
            | "session.managed_settings_resolved" | "session.managed_settings_enforced"
            | "commands.changed" | "capabilities.changed" | "exit_plan_mode.requested"
            | "exit_plan_mode.completed" | "session.tools_updated"
            | "session.background_tasks_changed" | "factory.run_updated" | "factory.run_started"
            | "factory.run_settled" | "session.skills_loaded" | "session.custom_agents_updated"
            | "session.mcp_servers_loaded" | "session.mcp_server_status_changed"
            | "mcp.tools.list_changed" | "mcp.resources.list_changed"
            | "mcp.prompts.list_changed" | "session.extensions_loaded" | "session.canvas.opened"
            | "session.canvas.registry_changed" | "session.canvas.closed"
            | "session.canvas.unavailable" | "session.extensions.attachments_pushed"
            | "mcp_app.tool_call_complete",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)) && record.json().has("data"));
native!(Document, known: |record| record.json().has("chatMessages"));
native!(EditorMetadata, known: |_record| true);
native!(ChatMessage, known: |record| record.json().has("role"));

/// An event whose `data` is a `D`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(transparent)]
pub struct Line<'a, D>(Json<'a>, PhantomData<D>);

impl<'a, D: Decode<'a>> Line<'a, D> {
    /// The member `data`.
    pub fn data(self) -> Option<D> {
        self.0.get("data")?.expect("Line.data")
    }

    /// The members that every event has.
    pub fn envelope(self) -> Envelope<'a> {
        self.0.into()
    }

    /// The undecoded object.
    pub fn json(self) -> Json<'a> {
        self.0
    }
}

impl<'a, D: Decode<'a>> Decode<'a> for Line<'a, D> {
    const EXPECTED: &'static str = "an object";

    fn decode(json: Json<'a>) -> Option<Self> {
        json.is_object().then_some(Self(json, PhantomData))
    }

    fn check(&self, checker: &mut Checker) {
        Envelope::from(self.0).check(checker);
        checker.member::<D>("data", self.0);
    }

    #[cfg(feature = "schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let (envelope, data) = (Envelope::schema(generator), D::schema(generator));
        crate::container::json::schema::record(
            &["An event."],
            &[envelope],
            vec![("data", &[], data)],
        )
    }
}

record! {
    /// What every event has.
    pub struct Envelope {
        id: Str<'a>,
        timestamp: Timestamp,
        /// The event before it.
        parent_id: Str<'a> = "parentId",
        /// Absent for the main agent.
        agent_id: Str<'a> = "agentId",
        ephemeral: bool,
    }

    /// The start of a session, or of another run of it.
    pub struct Start {
        session_id: Str<'a> = "sessionId",
        version: u64,
        producer: Str<'a>,
        copilot_version: Str<'a> = "copilotVersion",
        start_time: Timestamp = "startTime",
        resume_time: Timestamp = "resumeTime",
        selected_model: Str<'a> = "selectedModel",
        reasoning_effort: Str<'a> = "reasoningEffort",
        context: WorkingDirectory<'a>,
    }

    /// Where the agent works.
    pub struct WorkingDirectory {
        cwd: Str<'a>,
        git_root: Str<'a> = "gitRoot",
        branch: Str<'a>,
        head_commit: Str<'a> = "headCommit",
        base_commit: Str<'a> = "baseCommit",
        /// `owner/name`.
        repository: Str<'a>,
        repository_host: Str<'a> = "repositoryHost",
    }

    /// A new title.
    pub struct Title {
        title: Str<'a>,
    }

    /// The model that the person or the router chose.
    pub struct ModelChange {
        new_model: Str<'a> = "newModel",
        previous_model: Str<'a> = "previousModel",
        chosen_model: Str<'a> = "chosenModel",
        reasoning_effort: Str<'a> = "reasoningEffort",
    }

    /// What the client tells the person.
    pub struct Notice {
        message: Str<'a>,
        /// Such as `fork` or `rewind`.
        info_type: Str<'a> = "infoType",
        warning_type: Str<'a> = "warningType",
        error_type: Str<'a> = "errorType",
        status_code: i64 = "statusCode",
        reason: Str<'a>,
    }

    /// The end of a compaction.
    pub struct Compaction {
        success: bool,
        error: Str<'a>,
        summary_content: Text<'a> = "summaryContent",
        trigger: Str<'a>,
        checkpoint_path: Str<'a> = "checkpointPath",
        compaction_tokens_used: Usage<'a> = "compactionTokensUsed",
    }

    /// The bill of one model call.
    pub struct UsageRecord {
        usage: Usage<'a>,
    }

    /// Tokens. The input includes cache reads and writes, and the output includes reasoning.
    pub struct Usage {
        model: Str<'a>,
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cache_read_tokens: u64 = "cacheReadTokens",
        cache_write_tokens: u64 = "cacheWriteTokens",
        reasoning_tokens: u64 = "reasoningTokens",
        /// The model's multiplier for premium requests.
        cost: f64,
        copilot_usage: Totals<'a> = "copilotUsage",
        /// In milliseconds.
        duration: f64,
        initiator: Str<'a>,
        api_call_id: Str<'a> = "apiCallId",
        parent_tool_call_id: Str<'a> = "parentToolCallId",
    }

    /// What has been spent. Whether earlier runs are included depends on the version.
    pub struct Totals {
        /// In billionths of a credit.
        total_nano_aiu: f64 = "totalNanoAiu",
        total_premium_requests: f64 = "totalPremiumRequests",
        model_metrics: Map<'a, ModelMetric<'a>> = "modelMetrics",
        /// The same again, by agent.
        agent_metrics: Json<'a> = "agentMetrics",
        shutdown_type: Str<'a> = "shutdownType",
        current_model: Str<'a> = "currentModel",
    }

    /// One model's share of the totals.
    pub struct ModelMetric {
        requests: Requests<'a>,
        usage: Usage<'a>,
        total_nano_aiu: f64 = "totalNanoAiu",
    }

    /// Model calls, and the premium requests they were billed as.
    pub struct Requests {
        count: u64,
        cost: f64,
    }

    /// A prompt.
    pub struct UserMessage {
        message_id: Str<'a> = "messageId",
        content: Text<'a>,
        /// What the model got.
        transformed_content: Text<'a> = "transformedContent",
        attachments: List<'a, Attachment<'a>>,
        /// Who sent it, if not the person.
        source: Str<'a>,
        is_autopilot_continuation: bool = "isAutopilotContinuation",
        agent_mode: Str<'a> = "agentMode",
        delivery: Str<'a>,
        interaction_id: Str<'a> = "interactionId",
    }

    /// A file, a selection, something on GitHub, or bytes. Its `type` decides which members it has.
    pub struct Attachment {
        kind: Str<'a> = "type",
        display_name: Str<'a> = "displayName",
        title: Str<'a>,
        path: Str<'a>,
        file_path: Str<'a> = "filePath",
        url: Str<'a>,
        text: Text<'a>,
        mime_type: Str<'a> = "mimeType",
        /// Base64.
        data: Text<'a>,
        /// Names the `session.binary_asset` event with the data.
        asset_id: Str<'a> = "assetId",
        byte_length: u64 = "byteLength",
    }

    /// Instructions, a notification, a skill or reasoning.
    pub struct Content {
        content: Text<'a>,
        role: Str<'a>,
        name: Str<'a>,
    }

    /// The start or end of a model call.
    pub struct Turn {
        /// Starts again with each prompt.
        turn_id: Str<'a> = "turnId",
        interaction_id: Str<'a> = "interactionId",
        model: Str<'a>,
    }

    /// A response, or one chunk of it.
    pub struct AssistantMessage {
        message_id: Str<'a> = "messageId",
        content: Text<'a>,
        reasoning_text: Text<'a> = "reasoningText",
        reasoning_opaque: Text<'a> = "reasoningOpaque",
        encrypted_content: Text<'a> = "encryptedContent",
        tool_requests: List<'a, ToolRequest<'a>> = "toolRequests",
        model: Str<'a>,
        output_tokens: u64 = "outputTokens",
        api_call_id: Str<'a> = "apiCallId",
        chunk_index: u64 = "chunkIndex",
        chunk_count: u64 = "chunkCount",
        phase: Str<'a>,
        interaction_id: Str<'a> = "interactionId",
        parent_tool_call_id: Str<'a> = "parentToolCallId",
    }

    /// A call. A response has its `name`, an event of its own the `toolName`.
    pub struct ToolRequest {
        tool_call_id: Str<'a> = "toolCallId",
        name: Str<'a>,
        tool_name: Str<'a> = "toolName",
        arguments: Json<'a>,
        mcp_server_name: Str<'a> = "mcpServerName",
        mcp_tool_name: Str<'a> = "mcpToolName",
        parent_tool_call_id: Str<'a> = "parentToolCallId",
    }

    /// The end of a call.
    pub struct ToolComplete {
        tool_call_id: Str<'a> = "toolCallId",
        /// True even for a command that failed.
        success: bool,
        result: ToolOutput<'a>,
        error: ToolError<'a>,
        shell_execution: Exit<'a> = "shellExecution",
        file_edits: List<'a, EditedFile<'a>> = "fileEdits",
        tool_telemetry: Telemetry<'a> = "toolTelemetry",
        is_user_requested: bool = "isUserRequested",
        parent_tool_call_id: Str<'a> = "parentToolCallId",
    }

    /// What a tool gave.
    pub struct ToolOutput {
        /// What the model got.
        content: Text<'a>,
        /// What the person saw; of an edit, the diff.
        detailed_content: Text<'a> = "detailedContent",
        contents: List<'a, Exit<'a>>,
        binary_results_for_llm: List<'a, Attachment<'a>> = "binaryResultsForLlm",
    }

    /// Why a tool failed.
    pub struct ToolError {
        message: Str<'a>,
        code: Str<'a>,
    }

    /// How a command ended.
    pub struct Exit {
        exit_code: i64 = "exitCode",
    }

    /// A file that a tool changed.
    pub struct EditedFile {
        path: Str<'a>,
        kind: Str<'a>,
    }

    /// What a tool measured.
    pub struct Telemetry {
        metrics: Map<'a, Json<'a>>,
    }

    /// The answer to a request for permission.
    pub struct Permission {
        request_id: Str<'a> = "requestId",
        tool_call_id: Str<'a> = "toolCallId",
        result: Decision<'a>,
    }

    /// Whether a call may run.
    pub struct Decision {
        /// Starts with `approved`, `denied` or `cancelled`.
        kind: Str<'a>,
        feedback: Str<'a>,
    }

    /// The start or end of a subagent.
    pub struct Subagent {
        tool_call_id: Str<'a> = "toolCallId",
        agent_name: Str<'a> = "agentName",
        agent_display_name: Str<'a> = "agentDisplayName",
        agent_description: Str<'a> = "agentDescription",
        model: Str<'a>,
        error: Str<'a>,
        cancelled: bool,
        duration_ms: f64 = "durationMs",
        total_tokens: u64 = "totalTokens",
    }

    /// `vscode.metadata.json`, which VS Code writes beside the events.
    pub struct EditorMetadata {
        custom_title: Str<'a> = "customTitle",
        archived: bool,
        /// `vscode` if the session began there.
        origin: Str<'a>,
        /// `forked` or `sub-session`.
        kind: Str<'a>,
        parent_session_id: Str<'a> = "parentSessionId",
        workspace_folder: EditorFolder<'a> = "workspaceFolder",
        worktree_properties: Worktree<'a> = "worktreeProperties",
    }

    /// The folder that was open in VS Code.
    pub struct EditorFolder {
        folder_path: Str<'a> = "folderPath",
    }

    /// A worktree that VS Code made for a session.
    pub struct Worktree {
        repository_path: Str<'a> = "repositoryPath",
        worktree_path: Str<'a> = "worktreePath",
    }

    /// A whole session, as versions before 0.0.342 stored it.
    pub struct Document {
        session_id: Str<'a> = "sessionId",
        start_time: Timestamp = "startTime",
        selected_model: Str<'a> = "selectedModel",
        chat_messages: List<'a, ChatMessage<'a>> = "chatMessages",
        /// The same again, as it was shown.
        timeline: List<'a, Json<'a>>,
    }

    /// A message of a [`Document`].
    pub struct ChatMessage extends message: openai_chat::Message<'a> {}
}
