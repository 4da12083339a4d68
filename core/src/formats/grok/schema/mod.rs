mod acp;

pub use acp::*;

use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::openai_chat;
use crate::model::Timestamp;

tagged! {
    /// What has happened: a kind of the protocol, or one of Grok's own.
    pub enum Update("update") by "sessionUpdate" {
        UserChunk(Chunk<'a>) = "user_message_chunk",
        AgentChunk(Chunk<'a>) = "agent_message_chunk",
        ThoughtChunk(Chunk<'a>) = "agent_thought_chunk",
        ToolCall(ToolCall<'a>) = "tool_call",
        ToolCallUpdate(ToolCall<'a>) = "tool_call_update",
        TurnCompleted(TurnCompleted<'a>) = "turn_completed",
        Rewind(Rewind<'a>) = "rewind_marker",
        Compaction(Checkpoint<'a>) = "compaction_checkpoint" | "auto_compact_completed",
        SubagentSpawned(Subagent<'a>) = "subagent_spawned",
        SubagentFinished(Subagent<'a>) = "subagent_finished",
        ModelChanged(ModelChanged<'a>) = "model_changed" | "model_auto_switched",
        Retry(Retry<'a>) = "retry_state",
        /// Progress, settings, hooks and other bookkeeping.
        State(Json<'a>) = "plan" | "available_commands_update" | "current_mode_update"
            | "config_option_update" | "session_info_update" | "usage_update" | "diff_review"
            | "auto_compact_started" | "auto_compact_failed" | "auto_compact_cancelled"
            | "auto_continue_completed" | "auto_recovery_started" | "auto_recovery_exhausted"
            | "memory_flush_started" | "memory_flush_completed" | "memory_dream_completed"
            | "memory_session_saved" | "memory_files" | "feedback_request" | "relay_sync_status"
            | "hook_annotation" | "hook_execution" | "hooks_changed" | "plugins_changed"
            | "plugin_updates_installed" | "session_status" | "session_summary_generated"
            | "session_recap" | "session_recap_unavailable" | "last_turn_summary"
            | "subagent_progress" | "task_backgrounded" | "task_completed" | "background_tasks"
            | "scheduled_task_created" | "scheduled_task_fired" | "scheduled_task_deleted"
            | "monitor_event" | "tool_call_delta_chunk" | "image_compressed" | "image_dropped"
            | "workflow_updated" | "goal_updated" | "pending_interaction" | "interaction_resolved"
            | "response_started" | "reasoning_completed" | "response_completed",
    }

    /// One line of `chat_history.jsonl`.
    pub enum Item("item") by "type" {
        System(Entry<'a>) = "system",
        User(Entry<'a>) = "user",
        /// It precedes its response.
        Reasoning(Reasoning<'a>) = "reasoning",
        Assistant(Entry<'a>) = "assistant",
        ToolResult(Entry<'a>) = "tool_result",
        /// A tool that the server ran. No result follows.
        BackendCall(BackendCall<'a>) = "backend_tool_call",
    } else {
        /// A message of version 0.
        Chat(Entry<'a>) if "role",
    }
}

native!(Record, known: |record| {
    let update = record.json().get("params").unwrap_or(record.json()).get("update");
    update.is_some_and(|update| update.has("sessionUpdate"))
});
native!(Item, known: |item| !matches!(item, Item::Unknown(_)));
native!(Summary, known: |summary| summary.json().has("info"));
native!(Subagent, known: |subagent| subagent.json().has("subagent_id"));
native!(Checkpoint, known: |checkpoint| checkpoint.json().has("checkpoint_id"));
native!(PromptContext, known: |context| context.json().has("prompt_mode"));

record! {
    /// One line of `updates.jsonl`. An old line is the bare notification.
    pub struct Record extends bare: Notification<'a> {
        /// When it was written, which for a fork's copy is when it was forked.
        timestamp: Timestamp,
        method: Str<'a>,
        params: Notification<'a>,
    }

    /// An update of a session.
    pub struct Notification {
        session_id: Str<'a> = "sessionId",
        update: Update<'a>,
        meta: EventMeta<'a> = "_meta",
    }

    /// When and where an update was made. A fork's copy keeps this.
    pub struct EventMeta {
        /// The session's id and a counter, which starts again with each run.
        event_id: Str<'a> = "eventId",
        agent_timestamp_ms: Timestamp = "agentTimestampMs",
        prompt_id: Str<'a> = "promptId",
        /// When the model call began.
        stream_start_ms: Timestamp = "streamStartMs",
        /// The size of the context.
        total_tokens: u64 = "totalTokens",
    }

    /// The `_meta` of a chunk, a block or a call.
    pub(crate) struct Meta {
        model_id: Str<'a> = "modelId",
        prompt_index: u64 = "promptIndex",
        hide_from_scrollback: bool = "hideFromScrollback",
        /// A command that the client answers itself.
        host_turn: bool = "hostTurn",
        /// What was typed, where the model got an expansion.
        display_text: Text<'a> = "displayText",
        /// A command that the person ran with `!`.
        bash_command: Text<'a>,
        tool: ToolMeta<'a> = "x.ai/tool",
    }

    /// Which tool was called.
    pub(crate) struct ToolMeta {
        name: Str<'a>,
        kind: Str<'a>,
        namespace: Str<'a>,
    }

    /// The `rawOutput` of a command.
    pub(crate) struct CommandOutput {
        output_for_prompt: Text<'a>,
        exit_code: i64,
        timed_out: bool,
    }

    /// The end of the answer to one prompt.
    pub struct TurnCompleted {
        prompt_id: Str<'a>,
        stop_reason: Str<'a>,
        agent_result: Text<'a>,
        elapsed_ms: u64,
        usage: Usage<'a>,
    }

    /// All model calls for one prompt, subagents included. The input includes the cache.
    pub struct Usage {
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cached_read_tokens: u64 = "cachedReadTokens",
        cache_creation_tokens: u64 = "cacheCreationTokens",
        reasoning_tokens: u64 = "reasoningTokens",
        model_calls: u64 = "modelCalls",
        /// Ten billion are a dollar.
        cost_usd_ticks: u64 = "costUsdTicks",
        cost_is_partial: bool = "costIsPartial",
        usage_is_incomplete: bool = "usageIsIncomplete",
        /// The same again, by model.
        model_usage: Map<'a, Usage<'a>> = "modelUsage",
    }

    /// Undoes a prompt and all after it.
    pub struct Rewind {
        /// From 0.
        target_prompt_index: u64,
    }

    /// A compaction, as an update or as its file in `compaction_checkpoints`.
    pub struct Checkpoint {
        checkpoint_id: Str<'a>,
        prompt_index_at_compaction: u64,
        summary_preview: Text<'a>,
        compacted_history: List<'a, Item<'a>>,
    }

    /// A subagent, as an update or as its `meta.json`.
    pub struct Subagent {
        subagent_id: Str<'a>,
        parent_session_id: Str<'a>,
        child_session_id: Str<'a>,
        subagent_type: Str<'a>,
        description: Str<'a>,
        status: Str<'a>,
        error: Str<'a>,
        resumed_from: Str<'a>,
    }

    /// Another model answers from here on.
    pub struct ModelChanged {
        model_id: Str<'a>,
        new_model_id: Str<'a>,
    }

    /// A model call has failed.
    pub struct Retry {
        /// `retrying`, `exhausted` or `failed`.
        kind: Str<'a> = "type",
        reason: Str<'a>,
        message: Str<'a>,
    }

    /// A message to or from the model.
    pub struct Entry extends message: openai_chat::Message<'a> {
        /// Why the client added it, or `interjection` for what was typed during a turn.
        synthetic_reason: Str<'a>,
        prompt_index: u64,
        model_id: Str<'a>,
        images: List<'a, Image<'a>>,
    }

    /// An image in a prompt or a result.
    pub struct Image {
        url: Text<'a>,
    }

    /// What the model thought.
    pub struct Reasoning {
        id: Str<'a>,
        summary: List<'a, openai_chat::Block<'a>>,
        encrypted_content: Text<'a>,
    }

    /// A call on the server.
    pub struct BackendCall {
        kind: BackendTool<'a>,
    }

    /// What the server ran.
    pub struct BackendTool {
        /// Such as `web_search` or `x_search`.
        tool_type: Str<'a>,
        id: Str<'a>,
        action: Json<'a>,
        input: Json<'a>,
    }

    /// `summary.json`.
    pub struct Summary {
        info: Info<'a>,
        generated_title: Str<'a>,
        session_summary: Str<'a>,
        created_at: Timestamp,
        updated_at: Timestamp,
        last_active_at: Timestamp,
        current_model_id: Str<'a>,
        chat_format_version: u64,
        git_root_dir: Str<'a>,
        git_remotes: List<'a, Str<'a>>,
        head_commit: Str<'a>,
        head_branch: Str<'a>,
        /// Of a worktree: the folder it was made from.
        source_workspace_dir: Str<'a>,
        /// Such as `headless`, `fork`, `worktree`, `subagent` or `subagent_fork`.
        session_kind: Str<'a>,
        parent_session_id: Str<'a>,
        forked_at: Timestamp,
        /// How many lines of `chat_history.jsonl` were copied from the parent.
        inherited_prefix_len: u64,
        agent_name: Str<'a>,
    }

    /// Which session it is.
    pub struct Info {
        id: Str<'a>,
        cwd: Str<'a>,
    }

    /// `prompt_context.json`.
    pub struct PromptContext {
        is_non_interactive: bool,
    }
}
