use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// A piece of a message: a file, the `data` of a row of `part`, or an element of a message.
    pub enum Part("part") by "type" {
        Text(TextPart<'a>) = "text",
        Reasoning(TextPart<'a>) = "reasoning",
        Tool(ToolPart<'a>) = "tool",
        /// Only in the oldest messages.
        Invocation(InvocationPart<'a>) = "tool-invocation",
        File(File<'a>) = "file" | "source-url",
        /// A mention of an agent in a prompt.
        Agent(Mention<'a>) = "agent",
        Subtask(Subtask<'a>) = "subtask",
        Step(Step<'a>) = "step-start" | "step-finish",
        Snapshot(Snapshot<'a>) = "patch" | "snapshot",
        Compaction(Compaction<'a>) = "compaction",
        Retry(Retry<'a>) = "retry",
    }
}

either! {
    /// The `summary` of a message.
    pub enum Summary("a boolean or an object") {
        /// Whether a reply is the summary of a compaction.
        Flag(bool),
        /// What came of a prompt.
        Digest(Digest<'a>),
    }

    /// Why a tool failed.
    pub enum ToolError("a string or an object") {
        /// In version 1.
        Text(Text<'a>),
        /// In version 2.
        Failure(Failure<'a>),
    }

    /// What a command printed.
    pub enum ShellOutput("a string or an object") {
        /// In previews of version 2.
        Text(Text<'a>),
        /// Since then.
        Captured(Captured<'a>),
    }

    /// An element of an export's `messages`.
    pub enum Exported("an object") {
        /// In version 2.
        Entry(Entry<'a>) if "type",
        /// In version 1.
        WithParts(WithParts<'a>),
    }
}

record! {
    /// A session, as a file or in an export.
    pub struct SessionInfo {
        id: Str<'a>,
        slug: Str<'a>,
        /// The release that created it.
        version: Str<'a>,
        project_id: Str<'a> = "projectID",
        /// Set on a subagent's session.
        parent_id: Str<'a> = "parentID",
        directory: Str<'a>,
        /// In version 2, in place of `directory`.
        location: Location<'a>,
        title: Str<'a>,
        agent: Str<'a>,
        time: Times<'a>,
        revert: Revert<'a>,
        fork: ForkSource<'a>,
        cost: f64,
        /// Running totals, without subagents.
        tokens: TokenCounts<'a>,
    }

    /// A row of `session` or `session_v2`.
    pub struct SessionRow {
        id: Str<'a>,
        slug: Str<'a>,
        /// The release that created it.
        version: Str<'a>,
        project_id: Str<'a>,
        workspace_id: Str<'a>,
        /// Set on a subagent's session.
        parent_id: Str<'a>,
        directory: Str<'a>,
        title: Str<'a>,
        agent: Str<'a>,
        /// A [`Revert`] as JSON text.
        revert: Text<'a>,
        fork_session_id: Str<'a>,
        /// A [`Boundary`] as JSON text.
        fork_boundary: Text<'a>,
        time_created: Timestamp,
        time_updated: Timestamp,
        time_archived: Timestamp,
        cost: f64,
        tokens_input: u64,
        tokens_output: u64,
        tokens_reasoning: u64,
        tokens_cache_read: u64,
        tokens_cache_write: u64,
    }

    /// A repository, or a folder outside any.
    pub struct Project {
        id: Str<'a>,
        /// `/` for the project that stands for all other folders.
        worktree: Str<'a>,
        vcs: Str<'a>,
    }

    /// Where a session works.
    pub struct Location {
        directory: Str<'a>,
    }

    /// The point from which a session is undone.
    pub struct Revert {
        message_id: Str<'a> = "messageID",
        /// If set, the message is undone only from this part on.
        part_id: Str<'a> = "partID",
        snapshot: Str<'a>,
        diff: Text<'a>,
    }

    /// What a session was forked from.
    pub struct ForkSource {
        session_id: Str<'a> = "sessionID",
        boundary: Boundary<'a>,
    }

    /// Where a fork's copy ends.
    pub struct Boundary {
        /// `before` or `through`.
        kind: Str<'a> = "type",
        message_id: Str<'a> = "messageID",
    }

    /// The times of a record. Each kind has some of them.
    pub struct Times {
        created: Timestamp,
        updated: Timestamp,
        archived: Timestamp,
        first_token: Timestamp = "firstToken",
        /// When a tool began to run.
        ran: Timestamp,
        completed: Timestamp,
        start: Timestamp,
        end: Timestamp,
    }

    /// What `opencode export` writes.
    pub struct Export {
        info: SessionInfo<'a>,
        messages: List<'a, Exported<'a>>,
    }

    /// An exported message of version 1.
    pub struct WithParts {
        info: MessageInfo<'a>,
        parts: List<'a, Part<'a>>,
    }

    /// A message up to version 1: a file, or the `data` of a row of `message`, which has no ids.
    pub struct MessageInfo extends reply: Reply<'a> {
        id: Str<'a>,
        session_id: Str<'a> = "sessionID",
        /// `user` or `assistant`.
        role: Str<'a>,
        /// The prompt that a reply answers.
        parent_id: Str<'a> = "parentID",
        time: Times<'a>,
        agent: Str<'a>,
        mode: Str<'a>,
        finish: Str<'a>,
        error: Failure<'a>,
        /// Only in the oldest messages.
        parts: List<'a, Part<'a>>,
        metadata: MessageMetadata<'a>,
    }

    /// What a reply up to version 1 says of its model call.
    pub struct Reply {
        model_id: Str<'a> = "modelID",
        provider_id: Str<'a> = "providerID",
        path: Folders<'a>,
        /// In USD. Kilo adds that of the reply's subagents.
        cost: f64,
        /// Those of the last call, if there were several.
        tokens: TokenCounts<'a>,
        summary: Summary<'a>,
    }

    /// Where the oldest messages keep all but their parts.
    pub struct MessageMetadata {
        session_id: Str<'a> = "sessionID",
        time: Times<'a>,
        error: Failure<'a>,
        assistant: Reply<'a>,
        /// By call id.
        tool: Map<'a, ToolMetadata<'a>>,
    }

    /// Where a reply worked.
    pub struct Folders {
        cwd: Str<'a>,
        root: Str<'a>,
    }

    /// A summary of a turn.
    pub struct Digest {
        title: Str<'a>,
        body: Text<'a>,
    }

    /// A message of version 2: the `data` of a row of `session_message`, or an element of an export.
    pub struct Entry {
        /// A row has it as a column.
        id: Str<'a>,
        /// `user`, `assistant`, `synthetic`, `system`, `skill`, `shell`, `compaction`, `idle`,
        /// `agent-switched`, `model-switched` or `location-switched`. A row has it as a column.
        kind: Str<'a> = "type",
        time: Times<'a>,
        text: Text<'a>,
        files: List<'a, File<'a>>,
        agents: List<'a, Mention<'a>>,
        skills: List<'a, Mention<'a>>,
        agent: Str<'a>,
        model: Model<'a>,
        content: List<'a, Part<'a>>,
        finish: Str<'a>,
        /// In USD.
        cost: f64,
        tokens: TokenCounts<'a>,
        error: Failure<'a>,
        /// Of a compaction, or of a command that the person ran.
        status: Str<'a>,
        summary: Text<'a>,
        command: Text<'a>,
        exit: i64,
        output: ShellOutput<'a>,
        location: Location<'a>,
        /// How a turn ended: `succeeded`, `failed` or `interrupted`.
        outcome: Str<'a>,
    }

    /// What a command printed, as far as it is kept.
    pub struct Captured {
        output: Text<'a>,
        truncated: bool,
    }

    /// A model in version 2.
    pub struct Model {
        id: Str<'a>,
        provider_id: Str<'a> = "providerID",
        variant: Str<'a>,
    }

    /// The tokens of a model call.
    pub struct TokenCounts {
        total: u64,
        /// Without the cache.
        input: u64,
        /// Without `reasoning` since version 1.3.16.
        output: u64,
        reasoning: u64,
        cache: CacheCounts<'a>,
    }

    /// The cached share of a call's input.
    pub struct CacheCounts {
        read: u64,
        write: u64,
    }

    /// An error: `name` and `data` up to version 1, then `type` and `message`.
    pub struct Failure {
        name: Str<'a>,
        data: FailureData<'a>,
        kind: Str<'a> = "type",
        message: Str<'a>,
    }

    /// The details of an error.
    pub struct FailureData {
        message: Str<'a>,
        status_code: i64 = "statusCode",
    }

    /// Text or reasoning.
    pub struct TextPart {
        text: Text<'a>,
        /// The client wrote it.
        synthetic: bool,
        /// It is shown, but not sent to the model.
        ignored: bool,
        time: Times<'a>,
    }

    /// A call with its result.
    pub struct ToolPart {
        /// Not unique in a session.
        call_id: Str<'a> = "callID",
        /// The call's id where there is no `callID`.
        id: Str<'a>,
        tool: Str<'a>,
        /// In version 2, in place of `tool`.
        name: Str<'a>,
        state: ToolState<'a>,
        time: Times<'a>,
    }

    /// How far a call has come.
    pub struct ToolState {
        /// `pending`, `streaming`, `running`, `completed` or `error`.
        status: Str<'a>,
        input: Json<'a>,
        output: Text<'a>,
        attachments: List<'a, File<'a>>,
        /// In version 2, in place of `output` and `attachments`.
        content: List<'a, Part<'a>>,
        error: ToolError<'a>,
        title: Str<'a>,
        metadata: ToolMetadata<'a>,
        /// In previews of version 2, in place of `metadata`.
        structured: ToolMetadata<'a>,
        time: Times<'a>,
    }

    /// What a tool tells beside its output. Each tool, and each plugin, has members of its own.
    pub struct ToolMetadata {
        /// A command's exit code.
        exit: Json<'a>,
        /// Whether a written file was there before.
        exists: Json<'a>,
        diff: Json<'a>,
        /// The session of a subagent. Version 2 spells it `sessionID`.
        session_id: Json<'a> = "sessionId",
    }

    /// A call in the oldest messages.
    pub struct InvocationPart {
        tool_invocation: Invocation<'a> = "toolInvocation",
    }

    /// Such a call with its result.
    pub struct Invocation {
        /// `partial-call`, `call` or `result`.
        state: Str<'a>,
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        args: Json<'a>,
        result: Text<'a>,
    }

    /// An attached file. Its members have had several names.
    pub struct File {
        filename: Str<'a>,
        name: Str<'a>,
        mime: Str<'a>,
        media_type: Str<'a> = "mediaType",
        url: Text<'a>,
        uri: Text<'a>,
        /// Base64.
        data: Text<'a>,
        source: FileSource<'a>,
    }

    /// Where an attached file came from.
    pub struct FileSource {
        kind: Str<'a> = "type",
        path: Str<'a>,
        uri: Str<'a>,
    }

    /// An agent or a skill that a prompt names.
    pub struct Mention {
        name: Str<'a>,
        /// A skill's instructions.
        text: Text<'a>,
    }

    /// A task that the person gives to a subagent.
    pub struct Subtask {
        prompt: Text<'a>,
        description: Str<'a>,
        agent: Str<'a>,
        command: Str<'a>,
    }

    /// The start or the end of a model call.
    pub struct Step {
        reason: Str<'a>,
        /// In USD.
        cost: f64,
        tokens: TokenCounts<'a>,
        snapshot: Str<'a>,
    }

    /// A state of the workspace, or the files that differ from it.
    pub struct Snapshot {
        snapshot: Str<'a>,
        hash: Str<'a>,
        files: List<'a, Str<'a>>,
    }

    /// Asks for a summary, which the next reply gives.
    pub struct Compaction {
        auto: bool,
        overflow: bool,
        tail_start_id: Str<'a>,
    }

    /// A model call that is tried again.
    pub struct Retry {
        attempt: u64,
        error: Failure<'a>,
        time: Times<'a>,
    }
}

impl<'a> Exported<'a> {
    /// The undecoded object.
    pub fn json(self) -> Json<'a> {
        match self {
            Self::Entry(it) => it.json(),
            Self::WithParts(it) => it.json(),
        }
    }
}

fn has_id(json: Json<'_>, key: &str, prefix: &str) -> bool {
    json.peek::<Str<'_>>(key).is_some_and(|id| id.starts_with(prefix))
}

native!(SessionInfo, known: |it| {
    has_id(it.0, "id", "ses_") && it.0.get("time").is_some_and(|time| time.has("created"))
});
native!(MessageInfo, known: |it| {
    let is_owned = |json| has_id(json, "sessionID", "ses_");
    it.0.has("role") && (is_owned(it.0) || it.0.get("metadata").is_some_and(is_owned))
});
native!(Part, known: |it| {
    it.json().has("type") && it.json().has("messageID") && has_id(it.json(), "id", "prt_")
});
native!(Export, known: |it| it.0.get("info").is_some_and(|info| has_id(info, "id", "ses_")));
native!(Entry, known: |it| it.0.has("time"));
native!(Exported, known: |it| it.json().has("info") || it.json().has("type"));
native!(SessionRow, known: |it| it.0.has("id"));
native!(Project, known: |it| it.0.has("worktree"));
native!(Revert, known: |it| it.0.has("messageID"));
native!(Boundary, known: |it| it.0.has("messageID"));
