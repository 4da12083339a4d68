//! The JSON values in `agent-host.db` and `session.db`.

use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

record! {
    /// The column `payload` of `sessions_v2`: a copy of what the list of sessions shows.
    pub struct CatalogPayload {
        payload_version: u64 = "payloadVersion",
        data: CatalogData<'a>,
    }

    /// A session in the catalog.
    pub struct CatalogData {
        modified_time: Timestamp = "modifiedTime",
        /// The title.
        summary: Str<'a>,
        /// `user`, `agent` or `auto`.
        title_source: Str<'a> = "titleSource",
        is_read: bool = "isRead",
        is_archived: bool = "isArchived",
        project: Project<'a>,
        /// It only holds the transcript of another session's chat.
        is_chat_backing: bool = "isChatBacking",
        /// URIs.
        working_directories: List<'a, Str<'a>> = "workingDirectories",
        changes: Changes<'a>,
        meta: SessionMeta<'a> = "_meta",
        chats: List<'a, CatalogChat<'a>>,
    }

    /// The repository or folder that a session is listed under.
    pub struct Project {
        uri: Str<'a>,
        display_name: Str<'a> = "displayName",
    }

    /// How much was changed.
    pub struct Changes {
        /// Lines.
        additions: u64,
        /// Lines.
        deletions: u64,
        files: u64,
    }

    /// What is known of a session's workspace.
    pub struct SessionMeta {
        /// Its working directory is scratch space.
        workspaceless: bool,
        git: GitState<'a>,
    }

    /// The state of a repository. Also the value of the key `agentHost.git`.
    pub struct GitState {
        branch_name: Str<'a> = "branchName",
        base_branch_name: Str<'a> = "baseBranchName",
        upstream_branch_name: Str<'a> = "upstreamBranchName",
        github_owner: Str<'a> = "githubOwner",
        github_repo: Str<'a> = "githubRepo",
    }

    /// A chat in a payload, or in the column `chats_json` that came before it.
    pub struct CatalogChat {
        uri: Str<'a>,
        order: u64,
        /// `default` or `peer`.
        kind: Str<'a>,
        /// The title.
        summary: Str<'a>,
        title_source: Str<'a> = "titleSource",
        origin: ChatOrigin<'a>,
        inherited_turn_id: Str<'a> = "inheritedTurnId",
        working_directories: List<'a, Str<'a>> = "workingDirectories",
    }

    /// The column `metadata` of `chats_v2`.
    pub struct ChatMetadata {
        /// The title.
        summary: Str<'a>,
        /// `full`, `read-only` or `hidden`.
        interactivity: Str<'a>,
        changes: Changes<'a>,
        /// Holds the other members, where they are wrapped like a payload.
        data: ChatMetadata<'a>,
    }

    /// An element of the list under the key `peerChats`.
    pub struct PeerChat {
        uri: Str<'a>,
        /// A [`ProviderData`], as text.
        provider_data: Str<'a> = "providerData",
        origin: ChatOrigin<'a>,
        /// The last turn that it has copied.
        inherited_turn_id: Str<'a> = "inheritedTurnId",
    }

    /// What leads from a chat to its transcript.
    pub struct ProviderData {
        /// Of Copilot CLI and Claude Code: the transcript's id.
        sdk_session_id: Str<'a> = "sdkSessionId",
        /// Of Codex: the host's id for the database that names the thread.
        session_id: Str<'a> = "sessionId",
        model: Json<'a>,
    }

    /// The place that a chat was started from.
    pub struct ChatSource {
        /// The URI of a chat.
        chat: Str<'a>,
        turn_id: Str<'a> = "turnId",
        tool_call_id: Str<'a> = "toolCallId",
        selection: Selection<'a>,
    }

    /// What was selected when a side chat was opened.
    pub struct Selection {
        text: Str<'a>,
        response_part_id: Str<'a> = "responsePartId",
    }

    /// A request and its response. The column `payload` of `local_turns`.
    pub struct Turn {
        id: Str<'a>,
        message: TurnMessage<'a>,
        response_parts: List<'a, ResponsePart<'a>> = "responseParts",
        usage: TurnUsage<'a>,
        /// `complete`, `cancelled` or `error`.
        state: Str<'a>,
        started_at: Timestamp = "startedAt",
        /// Milliseconds.
        duration: f64,
        /// Newer versions have a part for it.
        error: Failure<'a>,
    }

    /// What starts a turn. Also the column `draft` of `chat_drafts`.
    pub struct TurnMessage {
        text: Text<'a>,
        origin: MessageOrigin<'a>,
        attachments: List<'a, Attachment<'a>>,
    }

    /// Who wrote a message.
    pub struct MessageOrigin {
        /// `user`, `agent`, `tool`, `automation` or `systemNotification`.
        kind: Str<'a>,
    }

    /// What goes with a message, or is referred to by a response.
    pub struct Attachment {
        label: Str<'a>,
        uri: Str<'a>,
        /// The URI of a chat or of annotations.
        resource: Str<'a>,
        content_type: Str<'a> = "contentType",
        /// In base64.
        data: Text<'a>,
    }

    /// A part that is text.
    pub struct TextPart {
        id: Str<'a>,
        content: Text<'a>,
    }

    /// A part that is a tool call.
    pub struct ToolCallPart {
        tool_call: ToolCall<'a> = "toolCall",
    }

    /// A part that ends a turn which failed.
    pub struct ErrorPart {
        error: Failure<'a>,
    }

    /// Why a turn or a call failed.
    pub struct Failure {
        message: Str<'a>,
    }

    /// A call, with its outcome.
    pub struct ToolCall {
        /// `completed` or `cancelled`, once the turn has ended.
        status: Str<'a>,
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        display_name: Str<'a> = "displayName",
        /// A string, or a reference.
        tool_input: Json<'a> = "toolInput",
        success: bool,
        content: List<'a, ResultContent<'a>>,
        error: Failure<'a>,
        /// Why it was cancelled, such as `denied` or `skipped`.
        reason: Str<'a>,
    }

    /// Text that a tool gave.
    pub struct TextContent {
        text: Text<'a>,
    }

    /// The terminal that a command ran in.
    pub struct TerminalContent {
        title: Str<'a>,
        result: TerminalResult<'a>,
    }

    /// How a command ended.
    pub struct TerminalResult {
        exit_code: i64 = "exitCode",
        preview: Text<'a>,
        truncated: bool,
    }

    /// The column `usage` of `turn_usage`. The transcripts have the same calls.
    pub struct TurnUsage {
        /// Of the turn's last model call only.
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cache_read_tokens: u64 = "cacheReadTokens",
        model: Str<'a>,
        meta: UsageMeta<'a> = "_meta",
    }

    /// The totals of a turn.
    pub struct UsageMeta {
        /// With subagents and compaction.
        turn_token_totals: List<'a, ModelTokens<'a>> = "turnTokenTotals",
        /// Without subagents.
        direct_turn_token_totals: List<'a, ModelTokens<'a>> = "directTurnTokenTotals",
        copilot_usage: CopilotUsage<'a> = "copilotUsage",
        direct_copilot_usage: CopilotUsage<'a> = "directCopilotUsage",
    }

    /// The tokens of one model.
    pub struct ModelTokens {
        model: Str<'a>,
        /// With the cached ones.
        input_tokens: u64 = "inputTokens",
        cached_tokens: u64 = "cachedTokens",
        output_tokens: u64 = "outputTokens",
    }

    /// What Copilot has billed.
    pub struct CopilotUsage {
        /// Billionths of a credit.
        total_nano_aiu: f64 = "totalNanoAiu",
    }
}

tagged! {
    /// How a chat came to be.
    pub enum ChatOrigin("origin of a chat") by "kind" {
        /// The person opened it.
        User(Json<'a>) = "user",
        /// A copy of another chat, through a turn.
        Fork(ChatSource<'a>) = "fork",
        /// A question on the side.
        SideChat(ChatSource<'a>) = "sideChat",
        /// A subagent.
        Tool(ChatSource<'a>) = "tool",
    }

    /// A piece of a response.
    pub enum ResponsePart("response part") by "kind" {
        Markdown(TextPart<'a>) = "markdown",
        Reasoning(TextPart<'a>) = "reasoning",
        ToolCall(ToolCallPart<'a>) = "toolCall",
        ContentRef(Attachment<'a>) = "contentRef",
        Error(ErrorPart<'a>) = "error",
        /// A notice of the host, or a question to the person.
        Other(Json<'a>) = "systemNotification" | "inputRequest",
    }

    /// A piece of a tool's result.
    pub enum ResultContent("result content") by "type" {
        Text(TextContent<'a>) = "text",
        Terminal(TerminalContent<'a>) = "terminal",
        Resource(Attachment<'a>) = "resource" | "embeddedResource",
        /// A pointer at a file's snapshots, or at a subagent's chat.
        Other(Json<'a>) = "fileEdit" | "subagent",
    }
}

native!(CatalogPayload, known: |payload| payload.json().has("payloadVersion"));
native!(ChatMetadata, known: |metadata| metadata.json().is_object());
native!(ChatOrigin, known: |origin| !matches!(origin, ChatOrigin::Unknown(_)));
native!(PeerChat, known: |chat| chat.json().has("uri"));
native!(ProviderData, known: |data| data.json().has("sdkSessionId") || data.json().has("sessionId"));
native!(Turn, known: |turn| turn.json().has("responseParts"));
native!(TurnUsage, known: |usage| usage.json().is_object());
