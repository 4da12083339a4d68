use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// An element of a thread's `messages`.
    pub enum Message("message") by "role" {
        /// Up to version 0.2.0.
        Legacy(LegacyMessage<'a>) = "user" | "assistant" | "system",
    } else {
        /// From version 0.3.0.
        Tagged(TaggedMessage<'a>),
        /// `Resume`: the person asked the model to go on.
        Bare(Text<'a>),
    }

    /// A piece of a message of version 0.1.0 or 0.2.0.
    pub enum Segment("segment") by "type" {
        Text(Prose<'a>) = "text",
        Thinking(Prose<'a>) = "thinking",
        RedactedThinking(Json<'a>) = "RedactedThinking",
    }
}

native!(Thread, known: |thread| thread.json().has("messages"));
native!(Message, known: |message| !matches!(message, Message::Unknown(_)));

either! {
    /// The last request of each turn.
    pub enum RequestUsage("an object or an array") {
        /// By the id of the prompt.
        ByPrompt(Map<'a, TokenUsage<'a>>),
        /// By the position of a message, up to version 0.2.0. One without a request repeats the one before.
        ByPosition(List<'a, TokenUsage<'a>>),
    }

    /// What a tool answered.
    pub enum ResultContent("a string, an object or an array") {
        /// In the oldest threads.
        Text(Text<'a>),
        /// One piece.
        One(Content<'a>),
        /// In the newest threads.
        Several(List<'a, Content<'a>>),
    }

    /// What a mention names.
    pub enum MentionUri("a string or an object") {
        /// A kind that needs nothing more, such as `PastedImage`.
        Bare(Text<'a>),
        /// Under the name of its kind, such as `File`, `Symbol`, `Thread` or `Fetch`.
        Tagged(Map<'a, MentionTarget<'a>>),
    }
}

record! {
    /// The `data` of a row of `threads`, or a shared thread.
    pub struct Thread {
        /// Absent in the oldest. A shared thread has `1.0.0`.
        version: Str<'a>,
        title: Str<'a>,
        /// The title, up to version 0.2.0.
        summary: Str<'a>,
        messages: List<'a, Message<'a>>,
        updated_at: Timestamp,
        detailed_summary: Text<'a>,
        detailed_summary_state: Json<'a>,
        initial_project_snapshot: ProjectSnapshot<'a>,
        /// Empty in builds that did not keep it.
        cumulative_token_usage: TokenUsage<'a>,
        request_token_usage: RequestUsage<'a>,
        /// The latest choice.
        model: Model<'a>,
        profile: Str<'a>,
        subagent_context: SubagentContext<'a>,
        speed: Str<'a>,
        thinking_enabled: bool,
        thinking_effort: Str<'a>,
        tool_use_limit_reached: bool,
        /// What was typed and not sent.
        draft_prompt: Json<'a>,
    }

    /// A model.
    pub struct Model {
        provider: Str<'a>,
        model: Str<'a>,
    }

    /// What a subagent's thread knows of its parent.
    pub struct SubagentContext {
        parent_thread_id: Str<'a>,
        depth: u64,
    }

    /// Counts that do not overlap. A zero is left out.
    pub struct TokenUsage {
        input_tokens: u64,
        output_tokens: u64,
        cache_creation_input_tokens: u64,
        cache_read_input_tokens: u64,
    }

    /// The project when the thread began.
    pub struct ProjectSnapshot {
        worktree_snapshots: List<'a, WorktreeSnapshot<'a>>,
        timestamp: Timestamp,
    }

    /// One of its folders.
    pub struct WorktreeSnapshot {
        worktree_path: Str<'a>,
        git_state: GitState<'a>,
    }

    /// The state of a repository.
    pub struct GitState {
        remote_url: Str<'a>,
        head_sha: Str<'a>,
        current_branch: Str<'a>,
        diff: Text<'a>,
    }

    /// A message under the name of its kind: it has one of these members.
    pub struct TaggedMessage {
        user: UserMessage<'a> = "User",
        agent: AgentMessage<'a> = "Agent",
        compaction: Compaction<'a> = "Compaction",
    }

    /// A prompt.
    pub struct UserMessage {
        id: Str<'a>,
        content: List<'a, Content<'a>>,
    }

    /// One response, with the results of its calls.
    pub struct AgentMessage {
        content: List<'a, Content<'a>>,
        /// By the id of the call. A cancelled one may have none.
        tool_results: Map<'a, ToolResult<'a>>,
        reasoning_details: Json<'a>,
    }

    /// What stands for the earlier messages: one of these members.
    pub struct Compaction {
        summary: Text<'a> = "Summary",
        provider_native: Json<'a> = "ProviderNative",
    }

    /// A piece of a message or a result: it has one of these members.
    pub struct Content {
        text: Text<'a> = "Text",
        mention: Mention<'a> = "Mention",
        image: Image<'a> = "Image",
        thinking: Prose<'a> = "Thinking",
        redacted_thinking: Text<'a> = "RedactedThinking",
        tool_use: ToolUse<'a> = "ToolUse",
    }

    /// Text or reasoning.
    pub struct Prose {
        text: Text<'a>,
        signature: Text<'a>,
    }

    /// Something that a prompt names with `@`.
    pub struct Mention {
        uri: MentionUri<'a>,
        /// What the model was given for it.
        content: Text<'a>,
    }

    /// Where it is.
    pub struct MentionTarget {
        abs_path: Str<'a>,
        /// The earlier name of `abs_path`.
        path: Str<'a>,
        url: Str<'a>,
        name: Str<'a>,
        id: Json<'a>,
        line_range: Json<'a>,
    }

    /// A PNG.
    pub struct Image {
        /// Base64.
        source: Text<'a>,
        size: Json<'a>,
    }

    /// A call of a tool.
    pub struct ToolUse {
        id: Str<'a>,
        name: Str<'a>,
        /// The arguments, which newer builds wrap in `{type, value}`.
        input: Json<'a>,
        raw_input: Text<'a>,
        is_input_complete: bool,
        thought_signature: Text<'a>,
    }

    /// The answer to one call.
    pub struct ToolResult {
        tool_use_id: Str<'a>,
        tool_name: Str<'a>,
        is_error: bool,
        content: ResultContent<'a>,
        /// Each tool has its own shape.
        output: Json<'a>,
    }

    /// A message up to version 0.2.0.
    pub struct LegacyMessage {
        id: u64,
        role: Str<'a>,
        /// In threads without a version.
        text: Text<'a>,
        segments: List<'a, Segment<'a>>,
        tool_uses: List<'a, ToolUse<'a>>,
        /// Up to version 0.1.0 they are on the user message after the calls.
        tool_results: List<'a, ToolResult<'a>>,
        /// All that was attached.
        context: Text<'a>,
        creases: Json<'a>,
        /// The editor wrote it.
        is_hidden: bool,
    }
}
