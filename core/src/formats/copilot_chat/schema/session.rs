//! The session, its requests, and the entries of the mutation log.

use super::{ChatResult, ErrorDetails, Prompt, Resource, Response, Uri, Variable, VariableData};
use crate::container::json::{Json, List, Str};
use crate::model::Timestamp;

record! {
    /// A session of version 1, 2 or 3, or an export, which has no version, id, date or title.
    pub struct CopilotChatSession {
        /// Absent in version 1. It has stayed 3 through every later change.
        version: u64,
        session_id: Str<'a> = "sessionId",
        creation_date: Timestamp = "creationDate",
        /// From version 2. Never in logs.
        last_message_date: Timestamp = "lastMessageDate",
        /// The title in version 2.
        computed_title: Str<'a> = "computedTitle",
        /// The title in version 3.
        custom_title: Str<'a> = "customTitle",
        is_imported: bool = "isImported",
        is_new: bool = "isNew",
        requester_username: Str<'a> = "requesterUsername",
        requester_avatar_icon_uri: Json<'a> = "requesterAvatarIconUri",
        responder_username: Str<'a> = "responderUsername",
        responder_avatar_icon_uri: Json<'a> = "responderAvatarIconUri",
        initial_location: Str<'a> = "initialLocation",
        /// A greeting, not a turn.
        welcome_message: Json<'a> = "welcomeMessage",
        provider_id: Str<'a> = "providerId",
        requests: List<'a, Request<'a>>,
        has_pending_edits: bool = "hasPendingEdits",
        input_state: InputState<'a> = "inputState",
        pending_requests: List<'a, PendingRequest<'a>> = "pendingRequests",
        repo_data: RepoData<'a> = "repoData",
        working_directory: Resource<'a> = "workingDirectory",
    }

    /// The draft that has not been sent.
    pub struct InputState {
        attachments: List<'a, Variable<'a>>,
        mode: Json<'a>,
        selected_model: Json<'a> = "selectedModel",
        input_text: Str<'a> = "inputText",
        selections: Json<'a>,
        permission_level: Str<'a> = "permissionLevel",
    }

    /// A request that waits to be sent.
    pub struct PendingRequest {
        id: Str<'a>,
        request: Request<'a>,
        /// `queued` or `steering`.
        kind: Str<'a>,
        send_options: Json<'a> = "sendOptions",
    }

    /// The state of the repository.
    pub struct RepoData {
        workspace_type: Str<'a> = "workspaceType",
        sync_status: Str<'a> = "syncStatus",
        remote_url: Str<'a> = "remoteUrl",
        remote_vendor: Str<'a> = "remoteVendor",
        remote_tracking_branch: Str<'a> = "remoteTrackingBranch",
        remote_base_branch: Str<'a> = "remoteBaseBranch",
        remote_head_commit: Str<'a> = "remoteHeadCommit",
        local_branch: Str<'a> = "localBranch",
        local_head_commit: Str<'a> = "localHeadCommit",
        changed_file_count: u64 = "changedFileCount",
        diffs: List<'a, Json<'a>>,
    }

    /// One turn: a prompt with its whole answer.
    pub struct Request {
        request_id: Str<'a> = "requestId",
        response_id: Str<'a> = "responseId",
        provider_request_id: Str<'a> = "providerRequestId",
        /// -1 where the editor has loaded a request that had none.
        timestamp: Timestamp,
        response_timestamp: Timestamp = "responseTimestamp",
        message: Prompt<'a>,
        variable_data: VariableData<'a> = "variableData",
        response: Response<'a>,
        /// Absent while the turn runs.
        result: ChatResult<'a>,
        /// The old place of `result.errorDetails`.
        response_error_details: ErrorDetails<'a> = "responseErrorDetails",
        agent: Participant<'a>,
        /// The choice in the model picker, such as `copilot/auto`.
        model_id: Str<'a> = "modelId",
        mode_info: ModeInfo<'a> = "modeInfo",
        model_state: ModelState<'a> = "modelState",
        is_canceled: bool = "isCanceled",
        slash_command: Json<'a> = "slashCommand",
        /// The button whose press made this turn. The prompt is then generated.
        confirmation: Str<'a>,
        is_system_initiated: bool = "isSystemInitiated",
        system_initiated_label: Str<'a> = "systemInitiatedLabel",
        terminal_execution_id: Str<'a> = "terminalExecutionId",
        /// The turn is undone, and still in the file.
        should_be_removed_on_send: Undone<'a> = "shouldBeRemovedOnSend",
        /// The old form of `shouldBeRemovedOnSend`.
        is_hidden: bool = "isHidden",
        hidden_from_transcript: bool = "hiddenFromTranscript",
        request_hidden_from_transcript: bool = "requestHiddenFromTranscript",
        origin: Json<'a>,
        edited_file_events: List<'a, EditedFileEvent<'a>> = "editedFileEvents",
        content_references: List<'a, ContentReference<'a>> = "contentReferences",
        used_context: Json<'a> = "usedContext",
        code_citations: List<'a, CodeCitation<'a>> = "codeCitations",
        /// Suggestions, not turns.
        followups: List<'a, Followup<'a>>,
        /// 0 is down and 1 is up.
        vote: i64,
        vote_down_reason: Str<'a> = "voteDownReason",
        response_markdown_info: Json<'a> = "responseMarkdownInfo",
        /// The output of all the turn's model calls.
        completion_tokens: u64 = "completionTokens",
        /// The input of only its last call.
        prompt_tokens: u64 = "promptTokens",
        /// The cost of the turn.
        copilot_credits: f64 = "copilotCredits",
        session_copilot_credits: f64 = "sessionCopilotCredits",
        /// The model's limit, not usage.
        output_buffer: u64 = "outputBuffer",
        prompt_token_details: Json<'a> = "promptTokenDetails",
        model_totals: List<'a, ModelTotal<'a>> = "modelTotals",
        /// Without the time spent waiting for approvals.
        elapsed_ms: f64 = "elapsedMs",
        /// A duration in flat files, but an epoch time in logs.
        time_spent_waiting: f64 = "timeSpentWaiting",
    }

    /// The chat participant that answered.
    pub struct Participant {
        id: Str<'a>,
        name: Str<'a>,
        full_name: Str<'a> = "fullName",
        description: Str<'a>,
        extension_id: Json<'a> = "extensionId",
        extension_version: Str<'a> = "extensionVersion",
        is_default: bool = "isDefault",
    }

    /// The chat mode.
    pub struct ModeInfo {
        /// `ask`, `edit` or `agent`.
        kind: Str<'a>,
        is_builtin: bool = "isBuiltin",
        permission_level: Str<'a> = "permissionLevel",
        mode_id: Str<'a> = "modeId",
        mode_name: Str<'a> = "modeName",
        mode_instructions: Json<'a> = "modeInstructions",
    }

    /// How far the answer is.
    pub struct ModelState {
        /// 0 pending, 1 complete, 2 cancelled, 3 failed, 4 needs input.
        value: i64,
        completed_at: Timestamp = "completedAt",
    }

    /// How much of a turn is undone.
    pub struct Undone {
        request_id: Str<'a> = "requestId",
        /// If present, only what follows this stop.
        after_undo_stop: Str<'a> = "afterUndoStop",
    }

    /// What the person did with an earlier edit.
    pub struct EditedFileEvent {
        uri: Uri<'a>,
        /// 1 kept, 2 undone, 3 changed by hand.
        event_kind: i64 = "eventKind",
    }

    /// Something that the answer drew on.
    pub struct ContentReference {
        reference: Resource<'a>,
        options: Json<'a>,
    }

    /// Public code that the answer resembles.
    pub struct CodeCitation {
        value: Uri<'a>,
        license: Str<'a>,
        snippet: Str<'a>,
    }

    /// A prompt that the participant suggests.
    pub struct Followup {
        message: Str<'a>,
        agent_id: Str<'a> = "agentId",
        title: Str<'a>,
    }

    /// Counts for one model. Declared by the editor's source, and not yet seen in a file.
    pub struct ModelTotal {
        model: Str<'a>,
        input_tokens: u64 = "inputTokens",
        cached_tokens: u64 = "cachedTokens",
        output_tokens: u64 = "outputTokens",
    }

    /// One line of the mutation log.
    pub struct LogEntry {
        /// 0 sets the whole session, 1 sets a value, 2 appends to an array, 3 removes a value.
        kind: u64,
        /// Keys and indexes.
        path: List<'a, Json<'a>> = "k",
        value: Json<'a> = "v",
        /// The length to which the array is cut before the append.
        length: u64 = "i",
    }
}

native!(CopilotChatSession, known: |session| session.json().has("requests"));
native!(Request, known: |request| request.json().has("message"));
native!(LogEntry, known: |entry| {
    let json = entry.json();
    json.peek::<u64>("kind").is_some() && (json.has("k") || json.has("v"))
});
