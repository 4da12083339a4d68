use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::anthropic::{Content, Message};
use crate::model::Timestamp;

tagged! {
    /// One line of a transcript. There is no format number, and one file can mix builds.
    pub enum Record("record") by "type" {
        User(User<'a>) = "user",
        Assistant(Assistant<'a>) = "assistant",
        Attachment(AttachmentLine<'a>) = "attachment",
        System(System<'a>) = "system",
        /// Passing status. It may repeat a subagent's messages and usage.
        Progress(Progress<'a>) = "progress",
        Summary(Summary<'a>) = "summary",
        Title(Title<'a>) = "custom-title" | "ai-title" | "agent-name",
        LastPrompt(LastPrompt<'a>) = "last-prompt",
        QueueOperation(QueueOperation<'a>) = "queue-operation",
        FileHistory(FileHistory<'a>) = "file-history-snapshot",
        Workspace(Workspace<'a>) = "worktree-state" | "relocated",
        PullRequest(PullRequest<'a>) = "pr-link",
        CostState(CostState<'a>) = "cost-state",
        /// The client's own state, and copies of what it sent.
        Bookkeeping(Envelope<'a>) = "agent-color" | "agent-setting" | "api-request" | "api-request-blob"
            | "api-request-route" | "api-request-shape" | "atis-latch" | "attribution-snapshot"
            | "bridge-session" | "call-started" | "content-replacement" | "continued-in"
            | "data-flow-records" | "derived-from" | "ended-by-model" | "frame-link"
            | "isolation-latch" | "memory-mode" | "mode" | "permission-mode" | "session-owner"
            | "tag" | "tools-used",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));

record! {
    /// What the lines of the conversation tree share.
    pub struct Envelope {
        uuid: Text<'a>,
        parent_uuid: Text<'a> = "parentUuid",
        /// On a compaction boundary, the line before it.
        logical_parent_uuid: Text<'a> = "logicalParentUuid",
        /// In a subagent's file, the parent's id.
        session_id: Str<'a> = "sessionId",
        /// Not in order within a file.
        timestamp: Timestamp,
        cwd: Str<'a>,
        git_branch: Str<'a> = "gitBranch",
        version: Str<'a>,
        is_sidechain: bool = "isSidechain",
        agent_id: Str<'a> = "agentId",
        user_type: Str<'a> = "userType",
        entrypoint: Str<'a>,
        session_kind: Str<'a> = "sessionKind",
        /// A random phrase, not a title.
        slug: Str<'a>,
        team_name: Str<'a> = "teamName",
        /// On each line that an explicit fork copied.
        forked_from: ForkedFrom<'a> = "forkedFrom",
    }

    /// The original of a copied line.
    pub struct ForkedFrom {
        session_id: Str<'a> = "sessionId",
        message_uuid: Str<'a> = "messageUuid",
    }

    /// A prompt, tool results, or text that the client sends in the person's name.
    pub struct User extends envelope: Envelope<'a> {
        message: Message<'a>,
        /// The result in the tool's own terms: see [`ToolUseResult`]. A string on errors.
        tool_use_result: Json<'a> = "toolUseResult",
        source_tool_assistant_uuid: Str<'a> = "sourceToolAssistantUUID",
        source_tool_use_id: Str<'a> = "sourceToolUseID",
        is_meta: bool = "isMeta",
        is_compact_summary: bool = "isCompactSummary",
        origin: Origin<'a>,
        prompt_source: Str<'a> = "promptSource",
        prompt_id: Str<'a> = "promptId",
        permission_mode: Str<'a> = "permissionMode",
        tool_denial_kind: Str<'a> = "toolDenialKind",
    }

    /// Who is behind a user line.
    pub struct Origin {
        /// `human`, or one of the client's channels.
        kind: Str<'a>,
    }

    /// A piece of a response. The lines of one response share `message.id` and repeat its usage.
    pub struct Assistant extends envelope: Envelope<'a> {
        message: Message<'a>,
        request_id: Str<'a> = "requestId",
        effort: Json<'a>,
        is_api_error_message: bool = "isApiErrorMessage",
        error: Json<'a>,
        is_aborted_mid_stream: bool = "isAbortedMidStream",
        supersedes_uuids: List<'a, Text<'a>> = "supersedesUuids",
        /// Only before 1.0.9.
        cost_usd: f64 = "costUSD",
        /// Only before 1.0.9.
        duration_ms: f64 = "durationMs",
    }

    /// Context that the client adds between messages.
    pub struct AttachmentLine extends envelope: Envelope<'a> {
        attachment: Attachment<'a>,
        /// The text as the model got it, in later builds.
        rendered: List<'a, Message<'a>>,
    }

    /// The content of an [`AttachmentLine`]. Its kinds are an open set.
    pub struct Attachment {
        kind: Str<'a> = "type",
        content: Json<'a>,
        text: Json<'a>,
        snippet: Json<'a>,
        filename: Str<'a>,
        /// Of a `queued_command`: words typed while the agent worked, or a task's notice.
        prompt: Content<'a>,
        command_mode: Str<'a> = "commandMode",
        origin: Origin<'a>,
        is_meta: bool = "isMeta",
        source_uuid: Text<'a>,
    }

    /// A notice of the client.
    pub struct System extends envelope: Envelope<'a> {
        subtype: Str<'a>,
        content: Text<'a>,
        level: Str<'a>,
        compact_metadata: CompactMetadata<'a> = "compactMetadata",
        duration_ms: f64 = "durationMs",
        error: Json<'a>,
        retry_attempt: u64 = "retryAttempt",
        retracted_message_uuids: List<'a, Text<'a>> = "retractedMessageUuids",
    }

    /// Why and how far the conversation was compacted.
    pub struct CompactMetadata {
        trigger: Str<'a>,
        pre_tokens: u64 = "preTokens",
        post_tokens: u64 = "postTokens",
        preserved_segment: Json<'a> = "preservedSegment",
        preserved_messages: Json<'a> = "preservedMessages",
    }

    /// The status of a running tool or hook.
    pub struct Progress extends envelope: Envelope<'a> {
        data: Json<'a>,
        tool_use_id: Str<'a> = "toolUseID",
        parent_tool_use_id: Str<'a> = "parentToolUseID",
    }

    /// An older kind of title, for the chain that ends at a line of this or another file.
    pub struct Summary {
        summary: Str<'a>,
        leaf_uuid: Text<'a> = "leafUuid",
    }

    /// A name for the session. The last of each kind counts.
    pub struct Title {
        custom_title: Str<'a> = "customTitle",
        ai_title: Str<'a> = "aiTitle",
        agent_name: Str<'a> = "agentName",
    }

    /// A preview for the list of sessions.
    pub struct LastPrompt {
        last_prompt: Str<'a> = "lastPrompt",
        leaf_uuid: Str<'a> = "leafUuid",
    }

    /// A change to the queue of prompts. It repeats their text.
    pub struct QueueOperation extends envelope: Envelope<'a> {
        operation: Str<'a>,
        content: Content<'a>,
    }

    /// The backups from which edits are undone.
    pub struct FileHistory {
        message_id: Str<'a> = "messageId",
        snapshot: Json<'a>,
        is_snapshot_update: bool = "isSnapshotUpdate",
    }

    /// A move to another folder.
    pub struct Workspace {
        worktree_session: Worktree<'a> = "worktreeSession",
        relocated_cwd: Str<'a> = "relocatedCwd",
    }

    /// A git worktree that the session works in.
    pub struct Worktree {
        original_cwd: Str<'a> = "originalCwd",
        worktree_path: Str<'a> = "worktreePath",
        worktree_branch: Str<'a> = "worktreeBranch",
    }

    /// A pull request that the session opened.
    pub struct PullRequest {
        number: u64 = "prNumber",
        url: Str<'a> = "prUrl",
        repository: Str<'a> = "prRepository",
    }

    /// Running totals since `startTime`, subagents included.
    pub struct CostState {
        total_cost_usd: f64 = "totalCostUSD",
        start_time: Timestamp = "startTime",
        model_usage: Map<'a, Json<'a>> = "modelUsage",
        has_unknown_model_cost: bool = "hasUnknownModelCost",
    }

    /// The members of `toolUseResult` that the client's own tools write.
    pub struct ToolUseResult {
        /// Of `Write`: `create` or `update`.
        kind: Str<'a> = "type",
        structured_patch: List<'a, Hunk<'a>> = "structuredPatch",
        interrupted: bool,
        persisted_output_path: Str<'a> = "persistedOutputPath",
        agent_id: Str<'a> = "agentId",
        run_id: Str<'a> = "runId",
    }

    /// One hunk of a diff.
    pub struct Hunk {
        old_start: u64 = "oldStart",
        old_lines: u64 = "oldLines",
        new_start: u64 = "newStart",
        new_lines: u64 = "newLines",
        lines: List<'a, Str<'a>>,
    }

    /// The `.meta.json` beside a subagent's transcript.
    pub struct SubagentMeta {
        agent_type: Str<'a> = "agentType",
        description: Str<'a>,
        tool_use_id: Str<'a> = "toolUseId",
    }
}

native!(SubagentMeta, known: |meta| meta.json().has("agentType"));
