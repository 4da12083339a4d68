use crate::container::json::{Json, List, Str, Text};
use crate::formats::anthropic;
use crate::model::Timestamp;

record! {
    /// A thread's file, or its export.
    pub struct Thread {
        /// Counts the thread's changes. It is no version of the format.
        v: u64,
        id: Str<'a>,
        created: Timestamp,
        title: Str<'a>,
        agent_mode: Str<'a> = "agentMode",
        archived: bool,
        messages: List<'a, Message<'a>>,
        next_message_id: u64 = "nextMessageId",
        env: Env<'a>,
        meta: ThreadMeta<'a>,
        /// Until January 2026.
        usage_ledger: Ledger<'a> = "usageLedger",
        /// In the thread of a subagent: that of its parent.
        main_thread_id: Str<'a> = "mainThreadID",
        relationships: List<'a, Relationship<'a>>,
        queued_messages: Json<'a> = "queuedMessages",
        draft: Json<'a>,
    }

    /// Where the thread ran.
    pub struct Env {
        initial: Environment<'a>,
    }

    /// The workspace and the client.
    pub struct Environment {
        trees: List<'a, Tree<'a>>,
        platform: Platform<'a>,
        /// `model:<id>` for each model used.
        tags: List<'a, Str<'a>>,
    }

    /// A folder of the workspace.
    pub struct Tree {
        display_name: Str<'a> = "displayName",
        uri: Str<'a>,
        repository: Repository<'a>,
    }

    /// The state of a folder's repository.
    pub struct Repository {
        kind: Str<'a> = "type",
        url: Str<'a>,
        reference: Str<'a> = "ref",
        sha: Str<'a>,
    }

    /// The client and its machine.
    pub struct Platform {
        os: Str<'a>,
        os_version: Str<'a> = "osVersion",
        client: Str<'a>,
        client_type: Str<'a> = "clientType",
        client_version: Str<'a> = "clientVersion",
    }

    /// A link to another thread.
    pub struct Relationship {
        thread_id: Str<'a> = "threadID",
        kind: Str<'a> = "type",
        role: Str<'a>,
        message_index: u64 = "messageIndex",
    }

    /// Timings.
    pub struct ThreadMeta {
        traces: List<'a, Trace<'a>>,
    }

    /// A stretch of work.
    pub struct Trace {
        /// `agent`, `inference` or `tools`.
        name: Str<'a>,
        id: Str<'a>,
        parent: Str<'a>,
        start_time: Timestamp = "startTime",
        end_time: Timestamp = "endTime",
        context: TraceContext<'a>,
    }

    /// What a [`Trace`] belongs to.
    pub struct TraceContext {
        /// For `tools` the response that called them, and otherwise the prompt.
        message_id: u64 = "messageId",
    }

    /// What was billed. It overlaps with the messages' usage, and may lack calls.
    pub struct Ledger {
        events: List<'a, LedgerEvent<'a>>,
    }

    /// One billed call.
    pub struct LedgerEvent {
        id: Str<'a>,
        timestamp: Timestamp,
        model: Str<'a>,
        credits: f64,
        tokens: LedgerTokens<'a>,
        to_message_id: u64 = "toMessageId",
        /// `inference` for a response; otherwise an errand such as `title-generation`, or a tool.
        operation_type: Str<'a> = "operationType",
        tool_use_id: Str<'a> = "toolUseID",
        subagent_thread_id: Str<'a> = "subagentThreadID",
    }

    /// The tokens of a [`LedgerEvent`].
    pub struct LedgerTokens {
        input: u64,
        output: u64,
        total: u64,
    }

    /// The members of a [`Message`].
    pub struct Body {
        /// Not a position: editing a prompt leaves a gap.
        message_id: u64 = "messageId",
        content: List<'a, Block<'a>>,
        meta: MessageMeta<'a>,
        source: Source<'a>,
        agent_mode: Str<'a> = "agentMode",
        user_state: Json<'a> = "userState",
        interrupted: bool,
        state: State<'a>,
        usage: Usage<'a>,
        turn_elapsed_ms: f64 = "turnElapsedMs",
        original_tool_use_input: Json<'a> = "originalToolUseInput",
    }

    /// Who wrote a user message, if not the person.
    pub struct Source {
        /// `course-correction` for Amp's own advice to the model.
        kind: Str<'a> = "type",
    }

    /// When a prompt was sent.
    pub struct MessageMeta {
        sent_at: Timestamp = "sentAt",
    }

    /// How far a response got.
    pub struct State {
        /// `complete`, `streaming`, `cancelled` or `error`.
        kind: Str<'a> = "type",
        stop_reason: Str<'a> = "stopReason",
        error: Failure<'a>,
    }

    /// What went wrong.
    pub struct Failure {
        message: Str<'a>,
    }

    /// The tokens of one call. The three input counts do not overlap.
    pub struct Usage {
        model: Str<'a>,
        timestamp: Timestamp,
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        /// For `gpt-*` models, the input that was not cached.
        cache_creation_input_tokens: u64 = "cacheCreationInputTokens",
        cache_read_input_tokens: u64 = "cacheReadInputTokens",
        total_input_tokens: u64 = "totalInputTokens",
        /// The size of the model's window.
        max_input_tokens: u64 = "maxInputTokens",
        credits: f64,
    }

    /// The answer to a call.
    pub struct ToolResult {
        tool_use_id: Str<'a> = "toolUseID",
        run: Run<'a>,
        user_input: Json<'a> = "userInput",
    }

    /// A tool's run.
    pub struct Run {
        /// `done`, `error`, `cancelled` or `rejected-by-user`, once it has ended.
        status: Str<'a>,
        /// Any value. An object can be seen as an [`Output`].
        result: Json<'a>,
        error: Failure<'a>,
        reason: Str<'a>,
        progress: Json<'a>,
        track_files: List<'a, Str<'a>> = "trackFiles",
    }

    /// The members that the results of Amp's own tools have.
    pub struct Output {
        /// From a command.
        output: Json<'a>,
        exit_code: i64 = "exitCode",
        /// From `Read`.
        content: Json<'a>,
        /// From an edit, in a code fence.
        diff: Json<'a>,
    }

    /// An image.
    pub struct Image {
        source: ImageSource<'a>,
        source_path: Str<'a> = "sourcePath",
    }

    /// The content of an [`Image`].
    pub struct ImageSource {
        media_type: Str<'a> = "mediaType",
        data: Text<'a>,
        url: Text<'a>,
    }

    /// A command that the person ran.
    pub struct ManualCommand {
        args: CommandArguments<'a>,
        tool_run: Run<'a> = "toolRun",
        hidden: bool,
    }

    /// What was run, and where.
    pub struct CommandArguments {
        cmd: Str<'a>,
        cwd: Str<'a>,
    }

    /// A compaction. The model sees only what follows it.
    pub struct SummaryBlock {
        summary: Summary<'a>,
    }

    /// What stands for the earlier messages.
    pub struct Summary {
        kind: Str<'a> = "type",
        summary: Text<'a>,
    }
}

tagged! {
    /// A message.
    pub enum Message("role") by "role" {
        /// A prompt, or the results of tools.
        User(Body<'a>) = "user",
        Assistant(Body<'a>) = "assistant",
        /// Neither side's speech.
        Info(Body<'a>) = "info",
    }

    /// One block of content.
    pub enum Block("content block") by "type" {
        Text(anthropic::TextBlock<'a>) = "text",
        Thinking(anthropic::Thinking<'a>) = "thinking" | "redacted_thinking",
        ToolUse(anthropic::ToolUse<'a>) = "tool_use" | "server_tool_use",
        ToolResult(ToolResult<'a>) = "tool_result",
        Image(Image<'a>) = "image",
        ManualCommand(ManualCommand<'a>) = "manual_bash_invocation",
        Summary(SummaryBlock<'a>) = "summary",
    }
}

native!(Thread, known: |thread| thread.json().has("messages"));
native!(Message, known: |message| !matches!(message, Message::Unknown(_)));
native!(Trace, known: |trace| trace.json().has("startTime"));
native!(LedgerEvent, known: |event| event.json().has("tokens"));
