use crate::container::json::{Json, List, Str, Text};
use crate::formats::gemini::ResultDisplay;
use crate::formats::gemini_parts::{Content, UsageMetadata};
use crate::model::Timestamp;

tagged! {
    /// One line of a transcript. Lines that share a `uuid` are fragments of one.
    pub enum Record("record") by "type" {
        /// A prompt, or what the client says in the person's place.
        User(Line<'a>) = "user",
        /// A response.
        Assistant(Line<'a>) = "assistant",
        /// The answers to calls.
        ToolResult(Line<'a>) = "tool_result",
        /// The client's own records, told apart by `subtype`.
        System(Line<'a>) = "system",
    }
}

record! {
    /// The members of a line of any kind.
    pub struct Line {
        uuid: Str<'a>,
        parent_uuid: Str<'a> = "parentUuid",
        /// On a subagent's line, that of its session.
        session_id: Str<'a> = "sessionId",
        timestamp: Timestamp,
        cwd: Str<'a>,
        version: Str<'a>,
        git_branch: Str<'a> = "gitBranch",
        subtype: Str<'a>,
        /// `real_user`, `assistant_output`, `tool_result`, `system`, …
        provenance: Str<'a>,
        message: Content<'a>,
        model: Str<'a>,
        usage_metadata: UsageMetadata<'a> = "usageMetadata",
        context_window_size: u64 = "contextWindowSize",
        tool_call_result: ToolCallResult<'a> = "toolCallResult",
        system_payload: SystemPayload<'a> = "systemPayload",
        agent_id: Str<'a> = "agentId",
        agent_name: Str<'a> = "agentName",
        agent_color: Str<'a> = "agentColor",
        is_sidechain: bool = "isSidechain",
        forked_from: ForkedFrom<'a> = "forkedFrom",
        goal_context: Json<'a> = "goalContext",
        background_turn: Json<'a> = "backgroundTurn",
        daemon_prompt_id: Str<'a> = "daemonPromptId",
    }

    /// How a call ended.
    pub struct ToolCallResult {
        call_id: Str<'a> = "callId",
        status: Str<'a>,
        result_display: ResultDisplay<'a> = "resultDisplay",
        /// Often an empty object.
        error: Json<'a>,
        error_type: Str<'a> = "errorType",
        duration_ms: f64 = "durationMs",
    }

    /// What goes with a `subtype`, or with a prompt.
    pub struct SystemPayload {
        /// What the person typed.
        display_text: Text<'a> = "displayText",
        attachment_references: Json<'a> = "attachmentReferences",
        custom_title: Str<'a> = "customTitle",
        title_source: Str<'a> = "titleSource",
        /// Token counts from before and after a compaction.
        info: Json<'a>,
        /// What the model sees after a compaction, the summary first.
        compressed_history: List<'a, Content<'a>> = "compressedHistory",
        ui_event: Telemetry<'a> = "uiEvent",
        parent_session_id: Str<'a> = "parentSessionId",
        raw_command: Str<'a> = "rawCommand",
    }

    /// A measurement, which as a rule repeats another line. The counts are those of a model call.
    pub struct Telemetry {
        name: Str<'a> = "event.name",
        prompt_id: Str<'a>,
        model: Str<'a>,
        input_token_count: u64,
        cached_content_token_count: u64,
        output_token_count: u64,
        thoughts_token_count: u64,
        total_token_count: u64,
    }

    /// Where a line was copied from.
    pub struct ForkedFrom {
        session_id: Str<'a> = "sessionId",
        message_uuid: Str<'a> = "messageUuid",
    }

    /// `agent-<id>.meta.json`, beside a subagent's transcript.
    pub struct SubagentMeta {
        agent_id: Str<'a> = "agentId",
        agent_type: Str<'a> = "agentType",
        description: Str<'a>,
        parent_session_id: Str<'a> = "parentSessionId",
        parent_agent_id: Str<'a> = "parentAgentId",
        tool_use_id: Str<'a> = "toolUseId",
        created_at: Timestamp = "createdAt",
        status: Str<'a>,
        model: Str<'a>,
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)) && record.json().has("sessionId"));
native!(SubagentMeta, known: |record| record.json().has("agentId"));
