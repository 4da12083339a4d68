//! The files and rows beside a session.

use super::Resource;
use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// One line of `transcripts/<id>.jsonl`. No line has a model or tokens.
    pub enum TranscriptEvent("transcript event") by "type" {
        SessionStart(TranscriptLine<'a>) = "session.start",
        UserMessage(TranscriptLine<'a>) = "user.message",
        AssistantMessage(TranscriptLine<'a>) = "assistant.message",
        ToolStart(TranscriptLine<'a>) = "tool.execution_start",
        ToolComplete(TranscriptLine<'a>) = "tool.execution_complete",
        Turn(TranscriptLine<'a>) = "assistant.turn_start" | "assistant.turn_end",
    }
}

record! {
    /// The envelope of a [`TranscriptEvent`].
    pub struct TranscriptLine {
        id: Str<'a>,
        parent_id: Str<'a> = "parentId",
        timestamp: Timestamp,
        data: TranscriptData<'a>,
    }

    /// The data of a [`TranscriptEvent`]. Each kind uses some of these members.
    pub struct TranscriptData {
        session_id: Str<'a> = "sessionId",
        copilot_version: Str<'a> = "copilotVersion",
        /// Tells a transcript from a log of Copilot CLI.
        vscode_version: Str<'a> = "vscodeVersion",
        start_time: Timestamp = "startTime",
        context: Json<'a>,
        content: Text<'a>,
        attachments: List<'a, Json<'a>>,
        message_id: Str<'a> = "messageId",
        reasoning_text: Text<'a> = "reasoningText",
        tool_requests: List<'a, ToolRequest<'a>> = "toolRequests",
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        arguments: Json<'a>,
        success: bool,
        result: Json<'a>,
        turn_id: Str<'a> = "turnId",
    }

    /// A call in a transcript.
    pub struct ToolRequest {
        tool_call_id: Str<'a> = "toolCallId",
        name: Str<'a>,
        /// JSON inside a string.
        arguments: Json<'a>,
    }

    /// One line of a file in `debug-logs/<id>/`.
    pub struct DebugEntry {
        /// `llm_request`, `tool_call`, `user_message`, …
        kind: Str<'a> = "type",
        start: Timestamp = "ts",
        duration_ms: f64 = "dur",
        session_id: Str<'a> = "sid",
        name: Str<'a>,
        span_id: Str<'a> = "spanId",
        parent_span_id: Str<'a> = "parentSpanId",
        status: Str<'a>,
        attributes: DebugAttributes<'a> = "attrs",
    }

    /// The attributes of an `llm_request`.
    pub struct DebugAttributes {
        model: Str<'a>,
        /// With the cached share.
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cached_tokens: u64 = "cachedTokens",
        ttft: f64,
    }

    /// `workspace.json`, or the `meta.json` that code-server writes instead.
    pub struct Workspace {
        folder: Resource<'a>,
        /// The `.code-workspace` file of a workspace with several folders.
        workspace: Resource<'a>,
        /// In `meta.json`: the folder's name, without its path.
        name: Str<'a>,
    }

    /// The row `chat.ChatSessionStore.index` of `state.vscdb`. It lists only the newest sessions.
    pub struct SessionIndex {
        version: u64,
        entries: Map<'a, IndexEntry<'a>>,
    }

    /// What the editor's list shows of a session.
    pub struct IndexEntry {
        session_id: Str<'a> = "sessionId",
        title: Str<'a>,
        last_message_date: Timestamp = "lastMessageDate",
        timing: Json<'a>,
        is_empty: bool = "isEmpty",
        is_external: bool = "isExternal",
        stats: Json<'a>,
    }

    /// `chatEditingSessions/<id>/state.json`: the snapshots from which edits are undone.
    pub struct EditingState {
        version: u64,
        /// Pairs of a URI and the hash that names a file in `contents/`.
        initial_file_contents: List<'a, List<'a, Str<'a>>> = "initialFileContents",
        recent_snapshot: EditingSnapshot<'a> = "recentSnapshot",
        timeline: EditingTimeline<'a>,
    }

    /// The edited files at one moment.
    pub struct EditingSnapshot {
        stop_id: Str<'a> = "stopId",
        entries: List<'a, EditingEntry<'a>>,
    }

    /// One edited file.
    pub struct EditingEntry {
        resource: Resource<'a>,
        language_id: Str<'a> = "languageId",
        original_hash: Str<'a> = "originalHash",
        current_hash: Str<'a> = "currentHash",
        /// 0 pending, 1 kept, 2 rejected.
        state: i64,
        is_deleted: bool = "isDeleted",
    }

    /// The operations on files, in order.
    pub struct EditingTimeline {
        checkpoints: List<'a, Json<'a>>,
        operations: List<'a, EditingOperation<'a>>,
        current_epoch: i64 = "currentEpoch",
    }

    /// One operation on a file.
    pub struct EditingOperation {
        /// `create`, `delete`, `rename`, `textEdit` or `notebookEdit`.
        kind: Str<'a> = "type",
        uri: Resource<'a>,
        request_id: Str<'a> = "requestId",
        epoch: i64,
        initial_content: Text<'a> = "initialContent",
        final_content: Text<'a> = "finalContent",
        edits: Json<'a>,
    }
}

native!(TranscriptEvent, known: |event| !matches!(event, TranscriptEvent::Unknown(_)) && event.json().has("data"));
native!(DebugEntry, known: |entry| entry.json().has("spanId"));
native!(Workspace, known: |workspace| workspace.json().has("folder"));
native!(SessionIndex, known: |index| index.json().has("entries"));
native!(EditingState, known: |state| state.json().has("recentSnapshot"));
