use crate::container::json::{Json, List, Str, Text};
use crate::formats::kiro::{Charge, Content};
use crate::model::Timestamp;

tagged! {
    /// One line of `messages.jsonl`, or of a subagent's log.
    pub enum Record("record") by "role" {
        /// The lines of early versions.
        Flat(Said<'a>) = "user" | "assistant",
    } else {
        /// A payload, with its id and time.
        Entry(Entry<'a>) if "payload",
    }

    /// What a line holds.
    pub enum Payload("payload") by "type" {
        User(Said<'a>) = "user",
        Assistant(Said<'a>) = "assistant",
        Call(Call<'a>) = "tool_call",
        Result(Answer<'a>) = "tool_result",
        Usage(UsageSummary<'a>) = "usage_summary",
        TurnEnd(TurnEnd<'a>) = "turn_end",
        Note(Said<'a>) = "agent_note",
        SubagentStart(Subagent<'a>) = "sub_agent_start",
        SubagentEnd(Subagent<'a>) = "sub_agent_complete",
        Tombstone(Tombstone<'a>) = "tombstone",
        /// Setup, approvals and the state of the interface.
        State(Json<'a>) = "ContextualHookInvoked" | "interaction_resolved" | "pending_interaction"
            | "session_event" | "session_metadata" | "session_start" | "steering_inclusion"
            | "turn_start",
    }
}

record! {
    /// A payload, with its id and time.
    pub struct Entry {
        id: Str<'a>,
        timestamp: Timestamp,
        payload: Payload<'a>,
    }

    /// Prose of the person or the model.
    pub struct Said {
        content: Content<'a>,
        /// `Say`, `Reasoning` or `Summary`.
        operation_type: Str<'a> = "operationType",
        images: List<'a, File<'a>>,
        documents: List<'a, File<'a>>,
    }

    /// An attached file.
    pub struct File {
        name: Str<'a>,
        /// Base64.
        data: Text<'a>,
        mime_type: Str<'a> = "mimeType",
    }

    /// A call of a tool.
    pub struct Call {
        id: Str<'a> = "toolCallId",
        name: Str<'a> = "toolName",
        args: Json<'a>,
        /// `pending`, `approved`, `completed`, `failed` or `denied`.
        status: Str<'a>,
    }

    /// The answer to a call.
    pub struct Answer {
        id: Str<'a> = "toolCallId",
        content: Content<'a>,
        success: bool,
        status: Str<'a>,
        images: List<'a, File<'a>>,
        duration_ms: u64 = "durationMs",
    }

    /// The bill of a turn.
    pub struct UsageSummary {
        charges: List<'a, Charge<'a>> = "promptTurnSummaries",
        elapsed_ms: u64 = "elapsedTime",
    }

    /// A turn ends.
    pub struct TurnEnd {
        stop_reason: Str<'a> = "stopReason",
    }

    /// A subagent starts or ends.
    pub struct Subagent {
        id: Str<'a> = "subSessionId",
        name: Str<'a> = "subAgentName",
        prompt: Text<'a>,
        explanation: Str<'a>,
        response: Text<'a>,
    }

    /// The records from one of them up to here leave the model's context.
    pub struct Tombstone {
        /// `summarization` or `checkpoint_revert`.
        kind: Str<'a>,
        from: Str<'a> = "effectiveFromMessageId",
    }

    /// `session.json`.
    pub struct Header {
        id: Str<'a>,
        title: Str<'a>,
        workspace_paths: List<'a, Str<'a>> = "workspacePaths",
        created_at: Timestamp = "createdAt",
        last_modified_at: Timestamp = "lastModifiedAt",
        /// The model that was chosen last, or `auto`.
        model_id: Str<'a> = "modelId",
    }
}

native!(Record, known: |record| matches!(record, Record::Entry(_)));
native!(Header, known: |header| header.json().has("schemaVersion"));
