use super::simple_name;
use crate::container::json::{Json, List, Str, Text};

tagged! {
    /// What an agent tells the interface. AI Assistant writes a package before each kind.
    pub enum AgentEvent("agent event") by "kind" via simple_name {
        Thought(Words<'a>) = "AgentThoughtBlockUpdatedEvent",
        Markdown(Words<'a>) = "MarkdownBlockUpdatedEvent",
        Result(TaskResult<'a>) = "ResultBlockUpdatedEvent",
        Terminal(Action<'a>) = "TerminalBlockUpdatedEvent",
        ViewFiles(Action<'a>) = "ViewFilesBlockUpdatedEvent",
        FileChanges(Action<'a>) = "FileChangesBlockUpdatedEvent",
        Tool(Action<'a>) = "ToolBlockUpdatedEvent",
        Mcp(Action<'a>) = "McpBlockUpdatedEvent",
        TestRun(Action<'a>) = "TestRunBlockUpdatedEvent",
        Subagent(Action<'a>) = "SubagentSpawnedEvent" | "CustomAgentBlockUpdatedEvent",
        Question(Question<'a>) = "AskAsyncRequestUpdatedEvent" | "AskRequestUpdatedEvent"
            | "ChoiceRequestUpdatedEvent",
        Compaction(Compaction<'a>) = "ContextCompactionBlockUpdatedEvent",
        Usage(ResponseMetadata<'a>) = "LlmResponseMetadataEvent",
        Failure(Failure<'a>) = "AgentFailureEvent" | "AgentTaskFailedEvent",
        TaskName(Status<'a>) = "AgentTaskNameUpdatedEvent",
        Directory(Status<'a>) = "CurrentDirectoryUpdatedEvent",
        State(Status<'a>) = "AgentStateUpdatedEvent",
        /// Progress, suggestions, the environment, and what repeats other events.
        Bookkeeping(Json<'a>) = "AgentCurrentStatusUpdatedEvent" | "AgentPatchCreatedEvent"
            | "AgentPlanUpdatedEvent" | "AgentStartedEvent" | "AuthorizationAvailabilityEvent"
            | "AvailablePullRequestsEvent" | "ContextWindowReportEvent"
            | "EnvironmentVariablesUpdatedEvent" | "NextPromptSuggestionEvent"
            | "ShowPlanProgressEvent" | "SuggestPlanEvent" | "TipSuggestionCreatedEvent",
    }
}

record! {
    /// What blocks share. A block is written again whenever it changes.
    pub struct Block {
        agent: Actor<'a>,
        step_id: Str<'a> = "stepId",
        /// `IN_PROGRESS`, `COMPLETED` or `FAILED`.
        status: Str<'a>,
        details: Text<'a>,
    }

    /// The agent that an event is from.
    pub struct Actor {
        kind: Str<'a>,
        id: Str<'a>,
        name: Str<'a>,
    }

    /// A reply or a thought.
    pub struct Words extends block: Block<'a> {
        /// Replaces the block's text.
        text: Text<'a>,
        /// Adds to the block's text.
        text_chunk: Text<'a> = "textChunk",
    }

    /// The last words of a task.
    pub struct TaskResult extends block: Block<'a> {
        result: Text<'a>,
        title: Str<'a>,
        cancelled: bool,
        /// Repeats the task's edits.
        changes: List<'a, Change<'a>>,
        /// `Submit` is success.
        error_code: Str<'a> = "errorCode",
    }

    /// A use of a tool, in whichever members its kind has.
    pub struct Action extends block: Block<'a> {
        command: Text<'a>,
        output: Json<'a>,
        presentable_output: Text<'a> = "presentableOutput",
        exit_code: i64 = "exitCode",
        files: List<'a, Resource<'a>>,
        changes: List<'a, Change<'a>>,
        /// A caption.
        text: Text<'a>,
        tool_type: Str<'a> = "toolType",
        /// `server/tool`.
        tool_name: Str<'a> = "toolName",
        args: Json<'a>,
        input: Json<'a>,
        /// Of a test or a subagent.
        name: Str<'a>,
        task: Text<'a>,
    }

    /// A viewed file, or something attached to a prompt.
    pub struct Resource {
        kind: Str<'a>,
        name: Str<'a>,
        path: Str<'a>,
        /// Often absolute.
        relative_path: Str<'a> = "relativePath",
    }

    /// A file before and after an edit.
    pub struct Change {
        before_path: Str<'a> = "beforePath",
        after_path: Str<'a> = "afterPath",
        before_relative_path: Str<'a> = "beforeRelativePath",
        after_relative_path: Str<'a> = "afterRelativePath",
        before_content: FileContent<'a> = "beforeContent",
        after_content: FileContent<'a> = "afterContent",
    }

    /// The whole of a file.
    pub struct FileContent {
        text: Text<'a>,
    }

    /// A question to the person.
    pub struct Question extends block: Block<'a> {
        title: Text<'a>,
        request: Json<'a>,
        ask_request: Json<'a> = "askRequest",
        choice_request: Json<'a> = "choiceRequest",
    }

    /// A compaction, without its summary.
    pub struct Compaction extends block: Block<'a> {
        trigger: Str<'a>,
        pre_tokens: u64 = "preTokens",
        duration_ms: u64 = "durationMs",
    }

    /// Model calls that have ended.
    pub struct ResponseMetadata {
        model_usage: List<'a, ModelUsage<'a>> = "modelUsage",
    }

    /// The counts of one model call. The input excludes both cache counts.
    pub struct ModelUsage {
        model: Str<'a>,
        /// In US dollars.
        cost: f64,
        input_tokens: u64 = "inputTokens",
        cache_input_tokens: u64 = "cacheInputTokens",
        cache_create_tokens: u64 = "cacheCreateTokens",
        /// The IDE plugin's name for `cacheCreateTokens`.
        cache_create_input_tokens: u64 = "cacheCreateInputTokens",
        output_tokens: u64 = "outputTokens",
    }

    /// Why a task stopped.
    pub struct Failure {
        message: Str<'a>,
        error_code: Str<'a> = "errorCode",
    }

    /// A fact about the session, in whichever member its kind has.
    pub struct Status {
        name: Str<'a>,
        current_directory: Str<'a> = "currentDirectory",
        /// The agent's state, as JSON inside a string.
        blob: Text<'a>,
    }
}
