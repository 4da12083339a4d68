use crate::container::json::{Json, List, Str, Text};
use crate::formats::openai_chat::{Content, ToolCall};
use crate::model::Timestamp;

tagged! {
    /// A line of a transcript, an element of a snapshot, or a row of `messages`.
    pub enum Record("message") by "role" {
        /// A prompt, or what Hermes says in the person's place.
        User(Message<'a>) = "user",
        /// A response.
        Assistant(Message<'a>) = "assistant",
        /// A tool's answer.
        Tool(Message<'a>) = "tool",
        /// Instructions.
        System(Message<'a>) = "system" | "developer",
        /// The settings that a transcript starts with.
        Meta(Meta<'a>) = "session_meta",
    }
}

record! {
    /// A message in the shape of OpenAI's chat API, with additions.
    pub struct Message {
        /// In a row, blocks are a string: a NUL, `json:` and their JSON.
        content: Content<'a>,
        /// What the model was sent, where that differs.
        api_content: Text<'a>,
        tool_calls: Calls<'a>,
        tool_call_id: Str<'a>,
        tool_name: Str<'a>,
        reasoning: Text<'a>,
        /// Often the same as `reasoning`.
        reasoning_content: Text<'a>,
        finish_reason: Str<'a>,
        timestamp: Time<'a>,
        /// 0 in a row that the model no longer sees.
        active: i64,
        /// 1 in a row that a summary stands for.
        compacted: i64,
        /// `true` or 1 if it was overheard in a group, and not addressed to the agent.
        observed: Json<'a>,
        display_kind: Str<'a>,
        /// `true` or 1 on the summary of a compaction.
        compressed_summary: Json<'a> = "_compressed_summary",
        /// The same in every copy.
        message_uid: Str<'a>,
    }

    /// The settings of a conversation.
    pub struct Meta {
        model: Str<'a>,
        platform: Str<'a>,
        tools: List<'a, Json<'a>>,
        timestamp: Time<'a>,
    }

    /// A file `session_<id>.json`: what the model saw last. Its times are local.
    pub struct Snapshot extends meta: Meta<'a> {
        session_id: Str<'a>,
        base_url: Str<'a>,
        session_start: Timestamp,
        last_updated: Timestamp,
        system_prompt: Text<'a>,
        message_count: u64,
        messages: List<'a, Record<'a>>,
    }

    /// A row of `sessions`.
    pub struct SessionRow extends totals: Totals<'a> {
        id: Str<'a>,
        /// `cli`, `cron`, `subagent`, `telegram` and so on.
        source: Str<'a>,
        title: Str<'a>,
        /// What it was delegated, branched, reset or compacted from.
        parent_session_id: Str<'a>,
        /// JSON, with markers that say which.
        model_config: Str<'a>,
        started_at: Time<'a>,
        ended_at: Time<'a>,
        end_reason: Str<'a>,
        last_activity_at: Time<'a>,
        cwd: Str<'a>,
        git_branch: Str<'a>,
        git_repo_root: Str<'a>,
        archived: i64,
    }

    /// A row of `session_model_usage`.
    pub struct UsageRow extends totals: Totals<'a> {
        session_id: Str<'a>,
        /// Empty for the conversation itself. Other tasks are not in the session's totals.
        task: Str<'a>,
        last_seen: Time<'a>,
    }

    /// Sums over model calls.
    pub struct Totals {
        model: Str<'a>,
        billing_provider: Str<'a>,
        /// Without cached tokens.
        input_tokens: u64,
        /// With reasoning.
        output_tokens: u64,
        cache_read_tokens: u64,
        cache_write_tokens: u64,
        reasoning_tokens: u64,
        estimated_cost_usd: f64,
        actual_cost_usd: f64,
    }

    /// What the JSON in a tool's answer has in common between tools.
    pub(crate) struct Outcome {
        output: Text<'a>,
        exit_code: i64,
        error: Json<'a>,
        success: bool,
        status: Str<'a>,
    }

    /// The arguments of `delegate_task`.
    pub(crate) struct Delegation {
        goal: Str<'a>,
        tasks: List<'a, Delegation<'a>>,
    }
}

either! {
    /// The calls of a response.
    pub enum Calls("an array or a string") {
        /// In a file.
        List(List<'a, ToolCall<'a>>),
        /// In a row: the same as JSON.
        Encoded(Text<'a>),
    }

    /// An instant.
    pub enum Time("a number or a string") {
        /// Since the Unix epoch.
        Seconds(f64),
        /// ISO 8601, mostly without a zone.
        Text(Text<'a>),
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
native!(Snapshot, known: |snapshot| snapshot.json().has("session_id"));
native!(SessionRow, known: |row| row.json().has("started_at"));
native!(UsageRow, known: |row| row.json().has("session_id"));
