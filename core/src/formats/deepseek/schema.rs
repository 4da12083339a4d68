use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// One line of a log, of any generation.
    pub enum Record("record") by "type" {
        Header(Header<'a>) = "session",
        /// A prompt, or context that the client adds.
        User(UserEvent<'a>) = "user/message",
        Assistant(StepEvent<'a>) = "assistant/message",
        /// From generation 2: a model call that gave no message.
        Attempt(StepEvent<'a>) = "assistant/attempt",
        /// Before generation 2: a piece of a response.
        Chunk(StepEvent<'a>) = "assistant/chunk",
        /// Before generation 2: a run of such pieces.
        Packed(PackedEvent<'a>) = "text-chunks" | "reasoning-chunks" | "tool-call-chunks",
        System(StepEvent<'a>) = "system/message" | "developer/message",
        /// Repeats a call of the response before it.
        ToolCall(CallEvent<'a>) = "tool/call",
        ToolResult(StepEvent<'a>) = "tool/result",
        /// A script of the model calls a tool.
        DispatchStart(CallEvent<'a>) = "tool/code-dispatch-start" | "tool/ptc-dispatch-start",
        /// Such a call has ended.
        Dispatch(CallEvent<'a>) = "tool/code-dispatch" | "tool/ptc-dispatch",
        JobSettled(JobEvent<'a>) = "job/settled",
        Approval(ApprovalEvent<'a>) = "approval/asked" | "approval/decided",
        StepStart(StepEvent<'a>) = "step/start",
        Retry(StepEvent<'a>) = "llm/retry",
        TurnEnd(TurnEvent<'a>) = "turn/end",
        Request(RequestEvent<'a>) = "request/header",
        Compaction(CompactionEvent<'a>) = "compaction/summary",
        Command(CommandEvent<'a>) = "command/run",
        Title(SessionEvent<'a>) = "session/title",
        EndSeed(SessionEvent<'a>) = "session/end-seed",
        /// In the log of a subagent.
        Descriptor(SessionEvent<'a>) = "subagent/descriptor",
        /// Settings, bookkeeping, and copies of what other events hold.
        Other(Envelope<'a>) = "agent-preset/selected" | "agent/inbox/spliced" | "approval/policy"
            | "command/done" | "compaction/end" | "compaction/prune" | "compaction/start"
            | "deliverables/presented" | "feedback/message-delete" | "feedback/message-put"
            | "feedback/record" | "goal/change" | "hook/invoked" | "hook/result" | "image/offload"
            | "job/registered" | "llm/retry-started" | "model/selection" | "permission/preset"
            | "plan/mode" | "request/context" | "sandbox/mode" | "schedule/change"
            | "session-log-deepseek/delivery-accepted" | "session/title-llm-request" | "step/end"
            | "subagent-name/bound" | "subagent/catalog" | "subagent/model-selection-policy"
            | "team/member" | "team/message/delivered" | "team/message/queued" | "team/task"
            | "todo/write" | "tool-workflow/agent-end" | "tool-workflow/agent-start"
            | "tool-workflow/run-end" | "tool-workflow/run-start" | "turn/start"
            | "web/deepseek-search-llm-request" | "working-directory/change" | "workspace/changes",
    }

    /// One block of a message.
    pub enum Block("block") by "type" {
        Text(TextBlock<'a>) = "text",
        Reasoning(TextBlock<'a>) = "reasoning",
        ToolCall(Call<'a>) = "tool-call",
        /// Before generation 4.
        ToolResult(Message<'a>) = "tool-result",
        Attachment(AttachmentBlock<'a>) = "image" | "file",
        ToolChange(Json<'a>) = "tool-addition" | "tool-removal",
    }

    /// A piece of a response as it was streamed.
    pub enum Chunk("chunk") by "type" {
        Text(Delta<'a>) = "text-delta" | "text-chunks",
        Reasoning(Delta<'a>) = "reasoning-delta" | "reasoning-chunks",
        ToolCall(Delta<'a>) = "tool-call-delta" | "tool-call-chunks",
        /// Another chunk, with its time.
        Timed(Step<'a>) = "chunk",
        Usage(Step<'a>) = "usage",
        Finish(Ending<'a>) = "finish",
        Boundary(Json<'a>) = "block-start" | "block-end",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));

macro_rules! events {
    ($(#[doc = $doc:literal] $name:ident: $data:ident,)+) => {
        record! {$(
            #[doc = $doc]
            pub struct $name extends envelope: Envelope<'a> {
                data: $data<'a>,
            }
        )+}
    };
}

events! {
    /// A message in the role of the user.
    UserEvent: Message,
    /// Something in one step: a model call and its tools.
    StepEvent: Step,
    /// Several deltas in one line.
    PackedEvent: Delta,
    /// A call of a tool.
    CallEvent: Call,
    /// The end of a command.
    JobEvent: Job,
    /// A request for permission, or its answer.
    ApprovalEvent: Approval,
    /// The end of a turn.
    TurnEvent: Ending,
    /// The settings of the model calls that follow.
    RequestEvent: Request,
    /// A summary of earlier messages.
    CompactionEvent: Compaction,
    /// A slash command.
    CommandEvent: Command,
    /// A fact about the session.
    SessionEvent: SessionFact,
}

record! {
    /// The first line.
    pub struct Header {
        /// The generation.
        version: u64,
        id: Str<'a>,
        created_at: Timestamp = "createdAt",
        cwd: Str<'a>,
        parent_session: Str<'a> = "parentSession",
        /// `subagent` or `side`. A fork has none.
        origin: Str<'a>,
        delegation_depth: u64 = "delegationDepth",
        agent_preset: Str<'a> = "agentPreset",
        /// Before generation 2: how many events are copied from the parent.
        seed_length: u64 = "seedLength",
        /// From generation 2: whether any are.
        is_seeded: bool = "isSeeded",
    }

    /// What every event has.
    pub struct Envelope {
        seq: u64,
        time: Timestamp,
        /// In a packed line, the number of its first event.
        seq0: u64,
        /// In a packed line, the time of its first event.
        time0: Timestamp,
        ignorable: bool,
        surface_op: SurfaceOp<'a> = "surfaceOp",
        /// Numbers, and pairs that stand for ranges.
        source_event_seqs: List<'a, Json<'a>> = "sourceEventSeqs",
    }

    /// The stretch of the model's view that a message stands in for.
    pub struct Replacement {
        op: Str<'a>,
        start: u64,
        end: u64,
        start_seq: u64 = "startSeq",
        end_seq: u64 = "endSeq",
    }

    /// A message, or the block that wraps a tool's result.
    pub struct Message {
        id: Str<'a>,
        role: Str<'a>,
        content: List<'a, Block<'a>>,
        source: Source<'a>,
        tool_call_id: Str<'a> = "toolCallId",
        is_error: bool = "isError",
    }

    /// Who wrote a message.
    pub struct Source extends route: Route<'a> {
        /// Only `user` is the person.
        kind: Str<'a>,
        plugin: Str<'a>,
        form: Str<'a>,
        call_id: Str<'a> = "callId",
    }

    /// A model, and who serves it.
    pub struct Route {
        provider: Str<'a>,
        model: Str<'a>,
    }

    /// Prose or reasoning.
    pub struct TextBlock {
        text: Text<'a>,
    }

    /// An image or a file.
    pub struct AttachmentBlock {
        attachment: Attachment<'a>,
    }

    /// Describes bytes that are stored apart from the log.
    pub struct Attachment {
        /// `sha256:` and a digest.
        attachment_id: Str<'a> = "attachmentId",
        media_type: Str<'a> = "mediaType",
        bytes: u64,
        name: Str<'a>,
    }

    /// The data of an event in a step. Each kind has some of these members.
    pub struct Step {
        turn: u64,
        step: u64,
        message: Message<'a>,
        usage: Usage<'a>,
        interrupted: bool,
        stream: List<'a, Chunk<'a>>,
        chunk: Chunk<'a>,
        /// Why a tool failed.
        error: Failure<'a>,
        /// What a tool tells the interface. Its shape is the tool's own; see [`EditMeta`].
        meta: Json<'a>,
    }

    /// The `meta` of the tools that change files.
    pub struct EditMeta {
        operation: Str<'a>,
        diffs: List<'a, Diff<'a>>,
    }

    /// One changed stretch of a file.
    pub struct Diff {
        path: Str<'a>,
        old_text: Str<'a> = "oldText",
        new_text: Str<'a> = "newText",
    }

    /// One fragment of a block, or a run of them.
    pub struct Delta {
        turn: u64,
        step: u64,
        /// Which block.
        index: u64,
        text: Str<'a>,
        texts: List<'a, Str<'a>>,
        id: Str<'a>,
        name: Str<'a>,
        arguments_delta: Str<'a> = "argumentsDelta",
        args: List<'a, Str<'a>>,
        /// The milliseconds between the fragments of a run.
        dt: List<'a, i64>,
    }

    /// A call of a tool. One that a script made has its result too.
    pub struct Call extends result: Message<'a> {
        id: Str<'a>,
        call_id: Str<'a> = "callId",
        sub_call_id: Str<'a> = "subCallId",
        parent_call_id: Str<'a> = "parentCallId",
        name: Str<'a>,
        /// JSON in a string, unless a script made the call.
        arguments: Json<'a>,
    }

    /// A command that a tool ran.
    pub struct Job {
        tool_call: Call<'a> = "toolCall",
        started_at: Timestamp = "startedAt",
        finished_at: Timestamp = "finishedAt",
        status: Str<'a>,
        /// Such as `exit code: 2`.
        detail: Str<'a>,
    }

    /// A question has the call, and its answer the outcome.
    pub struct Approval {
        id: Str<'a>,
        call_id: Str<'a> = "callId",
        outcome: Str<'a>,
    }

    /// The end of a turn or a response.
    pub struct Ending {
        reason: Reason<'a>,
    }

    /// Why it ended.
    pub struct Reason {
        kind: Str<'a>,
        /// Of a turn.
        error: Failure<'a>,
        /// Of a response.
        failure: Failure<'a>,
    }

    /// What went wrong.
    pub struct Failure {
        code: Str<'a>,
        message: Str<'a>,
    }

    /// The tokens of one call. The input leaves out the cache; the output includes reasoning.
    pub struct Usage {
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cache_read_tokens: u64 = "cacheReadTokens",
        cache_write_tokens: u64 = "cacheWriteTokens",
        reasoning_tokens: u64 = "reasoningTokens",
    }

    /// New settings, and why they were written.
    pub struct Request {
        header: RequestHeader<'a>,
        reason: Str<'a>,
    }

    /// What is sent with every call.
    pub struct RequestHeader {
        config: Route<'a>,
        /// Before generation 3: the system prompt.
        system: Text<'a>,
    }

    /// A summary, and the call that wrote it.
    pub struct Compaction extends route: Route<'a> {
        compaction_id: Str<'a> = "compactionId",
        summary: List<'a, Block<'a>>,
        usage: Usage<'a>,
    }

    /// A slash command as it was typed.
    pub struct Command {
        command_id: Str<'a> = "commandId",
        name: Str<'a>,
        args: Str<'a>,
    }

    /// Each kind of event has one of these members.
    pub struct SessionFact {
        title: Str<'a>,
        /// What a subagent is to do.
        label: Str<'a>,
        /// All events before this one are copied from the parent.
        inherited: bool,
    }
}

either! {
    /// What a message does to the model's view.
    pub enum SurfaceOp("a string or an object") {
        /// `append`.
        Append(Text<'a>),
        /// It restates earlier messages.
        Replace(Replacement<'a>),
    }
}
