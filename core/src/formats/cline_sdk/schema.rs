use crate::container::json::{Json, List, Str, Text};
use crate::formats::anthropic;
use crate::model::Timestamp;

record! {
    /// `<id>.json`: what a session is.
    pub struct Manifest {
        version: u64,
        session_id: Str<'a>,
        /// The client, such as `cli`.
        source: Str<'a>,
        pid: i64,
        started_at: Timestamp,
        ended_at: Timestamp,
        exit_code: i64,
        status: Str<'a>,
        interactive: bool,
        provider: Str<'a>,
        model: Str<'a>,
        cwd: Str<'a>,
        workspace_root: Str<'a>,
        team_name: Str<'a>,
        enable_tools: bool,
        enable_spawn: bool,
        enable_teams: bool,
        prompt: Text<'a>,
        messages_path: Str<'a>,
        compaction_path: Str<'a>,
        metadata: SessionMetadata<'a>,
    }

    /// What clients add to a [`Manifest`].
    pub struct SessionMetadata {
        title: Str<'a>,
        mode: Str<'a>,
        fork: Fork<'a>,
        migrated_from_legacy_task: bool = "migratedFromLegacyTask",
        /// It repeats the messages' metrics.
        usage: Metrics<'a>,
        /// The same with subagents.
        aggregate_usage: Metrics<'a> = "aggregateUsage",
    }

    /// Where a session was copied from.
    pub struct Fork {
        forked_from_session_id: Str<'a> = "forkedFromSessionId",
        forked_at: Timestamp = "forkedAt",
        source: Str<'a>,
    }

    /// `*.messages.json`: one chat. Also `<id>.compaction.json`, the model's view of its start.
    pub struct Transcript {
        version: u64,
        updated_at: Timestamp,
        /// `lead`, `subagent` or `teammate`.
        agent: Str<'a>,
        session_id: Str<'a> = "sessionId",
        task_type: Str<'a> = "taskType",
        origin: Origin<'a>,
        messages: List<'a, Message<'a>>,
        system_prompt: Text<'a>,
        /// In a compaction: how many messages it stands for.
        source_message_count: u64,
        source_prefix_hash: Str<'a>,
        source_last_message_key: Str<'a>,
        conversation_id: Str<'a>,
    }

    /// Who wrote a [`Transcript`].
    pub struct Origin {
        source: Str<'a>,
        mode: Str<'a>,
        session_id: Str<'a> = "sessionId",
        parent_thread_id: Str<'a> = "parentThreadId",
        subagent: Str<'a>,
        version: Str<'a>,
        trigger: Str<'a>,
    }

    /// A message to or from the model.
    pub struct Message {
        id: Str<'a>,
        role: Str<'a>,
        content: Content<'a>,
        ts: Timestamp,
        model_info: ModelInfo<'a> = "modelInfo",
        metrics: Metrics<'a>,
        metadata: MessageMetadata<'a>,
    }

    /// The model of a reply.
    pub struct ModelInfo {
        id: Str<'a>,
        provider: Str<'a>,
        family: Str<'a>,
    }

    /// What a call, or a whole run, cost.
    pub struct Metrics {
        /// It includes cache reads and writes.
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cache_read_tokens: u64 = "cacheReadTokens",
        cache_write_tokens: u64 = "cacheWriteTokens",
        cost: f64,
    }

    /// Marks the messages that the client made or changed.
    pub struct MessageMetadata {
        kind: Str<'a>,
        display_role: Str<'a> = "displayRole",
        summary: Text<'a>,
        tokens_before: u64 = "tokensBefore",
        usage_before: Metrics<'a> = "usageBefore",
        messages_removed: u64 = "messagesRemoved",
    }

    /// The answer to a call.
    pub struct ToolResult {
        tool_use_id: Str<'a>,
        name: Str<'a>,
        /// Text, blocks, or [`Operation`]s, which may be JSON inside a string.
        content: Json<'a>,
        is_error: bool,
    }

    /// One command, file or search of a call.
    pub struct Operation {
        query: Text<'a>,
        result: Json<'a>,
        error: Text<'a>,
        success: bool,
    }

    /// A picture.
    pub struct Image {
        data: Text<'a>,
        media_type: Str<'a> = "mediaType",
    }

    /// A file that a prompt mentions.
    pub struct File {
        path: Str<'a>,
        content: Text<'a>,
        source: Json<'a>,
    }
}

either! {
    /// What a [`Message`] says.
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
        Anthropic(anthropic::Block<'a>) = "text" | "thinking" | "redacted_thinking" | "tool_use",
        ToolResult(ToolResult<'a>) = "tool_result",
        Image(Image<'a>) = "image",
        File(File<'a>) = "file",
        Media(Json<'a>) = "media",
    }
}

native!(Manifest, known: |it| it.json().has_all(&["session_id", "workspace_root", "enable_tools"]));
native!(Transcript, known: |it| {
    let has = |key| it.json().has(key);
    let marks = ["version", "updated_at", "agent", "sessionId"].into_iter().filter(|key| has(*key)).count();
    marks == 4 || marks == 3 && has("messages") || has("version") && has("updated_at") && has("source_message_count")
});
native!(Message, known: |message| message.json().has("role"));
