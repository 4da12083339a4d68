use crate::container::json::{Json, List, Str, Text};
use crate::formats::kimi::{Block, Content};
use crate::formats::openai_chat::ToolCall;
use crate::model::Timestamp;

tagged! {
    /// One line of `wire.jsonl`.
    pub enum Record("record") by "type" {
        Metadata(Metadata<'a>) = "metadata",
    } else {
        /// An event, with its time.
        Event(Timed<'a>) if "message",
    }

    /// What the interface was told.
    pub enum Event("event") by "type" {
        TurnBegin(InputEvent<'a>) = "TurnBegin",
        Steer(InputEvent<'a>) = "SteerInput",
        StepBegin(Json<'a>) = "StepBegin",
        /// What the step has streamed so far is dropped.
        StepRetry(Json<'a>) = "StepRetry",
        StepInterrupted(Json<'a>) = "StepInterrupted",
        Part(PartEvent<'a>) = "ContentPart",
        Call(CallEvent<'a>) = "ToolCall",
        CallPart(CallPartEvent<'a>) = "ToolCallPart",
        Result(ResultEvent<'a>) = "ToolResult",
        Status(StatusEvent<'a>) = "StatusUpdate",
        Subagent(SubagentEvent<'a>) = "SubagentEvent",
        CompactionEnd(Json<'a>) = "CompactionEnd",
        /// A question on the side, and its answer.
        Aside(AsideEvent<'a>) = "BtwBegin" | "BtwEnd",
        TurnEnd(Json<'a>) = "TurnEnd",
        /// Dialogues and progress.
        Interface(Json<'a>) = "ApprovalRequest" | "ApprovalRequestResolved" | "ApprovalResponse"
            | "CompactionBegin" | "HookRequest" | "HookResolved" | "HookTriggered"
            | "MCPLoadingBegin" | "MCPLoadingEnd" | "Notification" | "PlanDisplay"
            | "QuestionRequest" | "QuestionResponse" | "ToolCallRequest",
    }

    /// One line of `context.jsonl`.
    pub enum ContextRecord("record") by "role" {
        Message(Message<'a>) = "user" | "assistant" | "tool" | "system",
        /// `_usage` is the size of the context, not a bill.
        Control(Json<'a>) = "_system_prompt" | "_checkpoint" | "_usage",
    }
}

record! {
    /// The first line, which the oldest logs lack.
    pub struct Metadata {
        protocol_version: Str<'a>,
    }

    /// An event, with its time.
    pub struct Timed {
        timestamp: Timestamp,
        message: Event<'a>,
    }

    /// Input starts or steers a turn.
    pub struct InputEvent {
        payload: UserInput<'a>,
    }

    /// What was typed.
    pub struct UserInput {
        user_input: Content<'a>,
    }

    /// A piece of a response.
    pub struct PartEvent {
        payload: Block<'a>,
    }

    /// A call, perhaps with only the start of its arguments.
    pub struct CallEvent {
        payload: ToolCall<'a>,
    }

    /// The latest call goes on.
    pub struct CallPartEvent {
        payload: CallPart<'a>,
    }

    /// More of a call's arguments.
    pub struct CallPart {
        arguments_part: Text<'a>,
    }

    /// A tool answers.
    pub struct ResultEvent {
        payload: Answer<'a>,
    }

    /// The answer to a call.
    pub struct Answer {
        tool_call_id: Str<'a>,
        return_value: Output<'a>,
    }

    /// What a tool gave.
    pub struct Output {
        is_error: bool,
        output: Content<'a>,
        message: Text<'a>,
        display: List<'a, Display<'a>>,
    }

    /// How a result is shown.
    pub struct Display {
        /// `diff`, `brief`, `todo`, `shell` and more.
        kind: Str<'a> = "type",
        path: Str<'a>,
        old_text: Text<'a>,
        new_text: Text<'a>,
        /// The texts only describe a change that is too large.
        is_summary: bool,
    }

    /// The status line changes.
    pub struct StatusEvent {
        payload: Status<'a>,
    }

    /// What the last model call used.
    pub struct Status {
        token_usage: Usage<'a>,
        message_id: Str<'a>,
        context_tokens: u64,
    }

    /// Token counts, which do not overlap.
    pub struct Usage {
        input_other: u64,
        input_cache_read: u64,
        input_cache_creation: u64,
        output: u64,
    }

    /// Something happens in a subagent.
    pub struct SubagentEvent {
        payload: Nested<'a>,
    }

    /// A subagent's event.
    pub struct Nested {
        parent_tool_call_id: Str<'a>,
        /// The older name of `parent_tool_call_id`.
        task_tool_call_id: Str<'a>,
        agent_id: Str<'a>,
        subagent_type: Str<'a>,
        event: Event<'a>,
    }

    /// A question on the side begins or ends.
    pub struct AsideEvent {
        payload: Aside<'a>,
    }

    /// A question on the side, or its answer.
    pub struct Aside {
        id: Str<'a>,
        question: Text<'a>,
        response: Text<'a>,
        error: Str<'a>,
    }

    /// A message of the model's context.
    pub struct Message {
        role: Str<'a>,
        content: Content<'a>,
        tool_calls: List<'a, ToolCall<'a>>,
        tool_call_id: Str<'a>,
    }

    /// A session's `state.json`.
    pub struct State {
        custom_title: Str<'a>,
        archived: bool,
        additional_dirs: List<'a, Str<'a>>,
    }

    /// A subagent's `meta.json`.
    pub struct SubagentMeta {
        subagent_type: Str<'a>,
        description: Str<'a>,
        launch_spec: LaunchSpec<'a>,
    }

    /// How a subagent was started.
    pub struct LaunchSpec {
        effective_model: Str<'a>,
    }

    /// `kimi.json`.
    pub struct WorkDirs {
        work_dirs: List<'a, WorkDir<'a>>,
    }

    /// A working directory, whose sessions lie under the MD5 of its path.
    pub struct WorkDir {
        path: Str<'a>,
        /// `local`, or the name of a remote machine.
        kaos: Str<'a>,
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
native!(ContextRecord, known: |record| !matches!(record, ContextRecord::Unknown(_)));
native!(State, known: |state| state.json().has("version"));
native!(SubagentMeta, known: |meta| meta.json().has("subagent_type"));
native!(WorkDirs, known: |dirs| dirs.json().has("work_dirs"));
