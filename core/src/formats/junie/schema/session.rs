use super::{AgentEvent, Failure, Resource, Status};
use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// One line of a session's `events.jsonl`.
    pub enum Record("record") by "kind" {
        Prompt(Prompt<'a>) = "UserPromptEvent",
        Agent(AgentLine<'a>) = "SessionA2uxEvent",
        /// The answer to a question.
        Response(Response<'a>) = "UserAsyncResponseEvent" | "UserResponseEvent",
        Committed(PromptIds<'a>) = "UserMessagesCommittedToHistory",
        Dropped(PromptIds<'a>) = "UserMessagesDroppedFromHistory" | "UserMessagesFailedInHistory",
        TaskStarted(Envelope<'a>) = "TaskStartedEvent",
        Cancelled(Envelope<'a>) = "CancelAgentEvent",
        Failed(Failure<'a>) = "AgentTaskFailedEvent",
        Notice(Notice<'a>) = "SystemMessageEvent",
        Title(Status<'a>) = "SessionTitleSetEvent",
        /// The client's own state. `TaskState` says `COMPLETED` after a failure too.
        Bookkeeping(Envelope<'a>) = "PlanReviewResolvedEvent" | "SendToAgentEvent"
            | "SkillsStatusEvent" | "TaskContinueStopped" | "TaskState",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
native!(Snapshot, known: |snapshot| snapshot.json().has("event"));
native!(IndexEntry, known: |entry| entry.json().has("sessionId"));

record! {
    /// What lines share, except in early logs.
    pub struct Envelope {
        timestamp: Timestamp = "timestampMs",
        task_id: Str<'a> = "taskId",
    }

    /// A prompt.
    pub struct Prompt extends envelope: Envelope<'a> {
        request_id: Str<'a> = "requestId",
        /// As it was sent.
        prompt: Text<'a>,
        /// As it was typed.
        presentable_prompt: Text<'a> = "presentablePrompt",
        custom_attachments: List<'a, Resource<'a>> = "customAttachments",
        delivery: Str<'a>,
    }

    /// An agent's event in its envelope.
    pub struct AgentLine extends envelope: Envelope<'a> {
        event: Update<'a>,
        completion: Completion<'a>,
    }

    /// The content of `state.json`.
    pub struct Snapshot {
        event: Update<'a>,
    }

    /// An event, and how far its task has come.
    pub struct Update {
        state: Str<'a>,
        agent_event: AgentEvent<'a> = "agentEvent",
    }

    /// The totals of a task.
    pub struct Completion {
        started_at: Timestamp = "startedAtMs",
        ended_at: Timestamp = "endedAtMs",
        /// The sum of the task's model calls, and no further charge.
        task_cost_usd: f64 = "taskCostUsd",
        quota: Json<'a>,
    }

    /// What the person answered.
    pub struct Response extends envelope: Envelope<'a> {
        prompt: Str<'a>,
        entries: List<'a, ResponseEntry<'a>>,
    }

    /// One answer.
    pub struct ResponseEntry {
        question: Str<'a>,
        answer: Str<'a>,
    }

    /// Prompts, by their `requestId`.
    pub struct PromptIds extends envelope: Envelope<'a> {
        user_message_ids: List<'a, Str<'a>> = "userMessageIds",
    }

    /// Words of the client.
    pub struct Notice extends envelope: Envelope<'a> {
        text: Text<'a>,
        details: Text<'a>,
    }

    /// One line of `index.jsonl`. The last for a session counts.
    pub struct IndexEntry {
        session_id: Str<'a> = "sessionId",
        created_at: Timestamp = "createdAt",
        updated_at: Timestamp = "updatedAt",
        project_dir: Str<'a> = "projectDir",
        task_name: Str<'a> = "taskName",
        status: Str<'a>,
    }
}
