use super::{ModelUsage, simple_name};
use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// Something that happened in a task of the IDE plugin.
    pub enum PluginEvent("plugin event") by "type" via simple_name {
        Request(LlmRequest<'a>) = "LlmRequestEvent",
        Response(LlmResponse<'a>) = "LlmResponseEvent",
        ActionFinished(Execution<'a>) = "AgentActionExecutionFinished",
        ActionFailed(Execution<'a>) = "AgentActionExecutionFailed",
        /// Progress, and what repeats other events.
        Bookkeeping(Json<'a>) = "ActionRequestBuildingFailed" | "ActionRequestBuildingFinished"
            | "ActionRequestBuildingStarted" | "AfterArtifactBuildingFinished"
            | "AfterStepFinishedEvent" | "AgentActionExecutionStarted" | "AgentInteractionFinished"
            | "AgentInteractionStarted" | "AgentSessionUpdatedEvent" | "AgentStateUpdatedEvent"
            | "BeforeArtifactBuildingStarted" | "BeforeStepStartedEvent" | "EditEvent"
            | "ErrorCheckerFinished" | "ErrorCheckerStarted" | "LlmRequestFailed"
            | "LongDelayDetected" | "McpInitFinished" | "McpInitStarted" | "MemoryCompactedEvent"
            | "MemoryExtractedEvent" | "MemoryReflectionCompletedEvent" | "PairedGroupEventFinished"
            | "PairedGroupEventStarted" | "PlanUpdatedEvent" | "ResponseTextAppeared"
            | "SemanticCheckFinished" | "SemanticCheckStarted"
            | "SerializableEventSerializationError" | "StepMetaInfoAppearedEvent"
            | "StepSummaryCreatedEvent" | "Surrogate" | "TaskReportCreatedEvent"
            | "TaskResultCreatedEvent" | "TaskSummaryCreatedEvent",
    }
}

native!(PluginRecord, known: |record| record.json().has("timestampMs"));
native!(Chain, known: |chain| chain.json().has("state"));
native!(Task, known: |task| task.json().has("artifactPath"));

record! {
    /// A conversation with the IDE plugin: `chain-<id>.json`.
    pub struct Chain {
        id: Key<'a>,
        name: Str<'a>,
        created: Timestamp,
        state: Str<'a>,
        error: Json<'a>,
    }

    /// One turn of a chain: `task-<n>.json`.
    pub struct Task {
        id: Key<'a>,
        created: Timestamp,
        /// Names the task's log.
        artifact_path: Str<'a> = "artifactPath",
        context: TaskContext<'a>,
        is_declined: bool = "isDeclined",
        plan: Json<'a>,
        patch: Text<'a>,
    }

    /// The id of a chain, a task or a call.
    pub struct Key {
        id: Str<'a>,
        index: u64,
        call_id: Str<'a> = "callId",
        name: Str<'a>,
    }

    /// A prompt.
    pub struct TaskContext {
        /// `CHAT` or `CODE`.
        kind: Str<'a> = "type",
        description: Text<'a>,
    }

    /// One line of a task's log.
    pub struct PluginRecord {
        event: PluginEvent<'a>,
        timestamp: Timestamp = "timestampMs",
    }

    /// A model call. Its response has the same id.
    pub struct LlmRequest {
        id: Str<'a>,
        chat: LlmChat<'a>,
    }

    /// The whole context of a model call.
    pub struct LlmChat {
        system: Text<'a>,
        messages: Json<'a>,
    }

    /// The end of a model call.
    pub struct LlmResponse {
        id: Str<'a>,
        answer: LlmAnswer<'a>,
    }

    /// What the model said, and what that cost.
    pub struct LlmAnswer extends counts: ModelUsage<'a> {
        llm: Llm<'a>,
        content_choices: List<'a, Choice<'a>> = "contentChoices",
        /// Some builds have the counts here.
        usage: ModelUsage<'a>,
        /// In milliseconds.
        time: f64,
    }

    /// A model.
    pub struct Llm {
        name: Str<'a>,
        provider: Str<'a>,
    }

    /// Words and calls.
    pub struct Choice {
        content: Text<'a>,
        usages: List<'a, ToolUse<'a>>,
    }

    /// A call that the model asked for.
    pub struct ToolUse {
        tool_id: Str<'a> = "toolId",
        tool_name: Str<'a> = "toolName",
        /// An object, perhaps under `rawJsonObject`, or a list of names and values.
        tool_params: Json<'a> = "toolParams",
    }

    /// A call that ran.
    pub struct Execution {
        action: PluginAction<'a> = "actionToExecute",
        /// A string, or an object with `text` or `content`.
        result: Json<'a>,
    }

    /// A call as the plugin understood it.
    pub struct PluginAction {
        id: Str<'a>,
        name: Str<'a>,
        arguments: Json<'a>,
        input_params: Json<'a> = "inputParams",
        tool_call_id: Key<'a> = "toolCallId",
    }
}
