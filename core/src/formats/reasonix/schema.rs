use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::openai_chat;
use crate::model::Timestamp;

tagged! {
    /// One line of a transcript or log, or one frame of `events.frames`.
    pub enum Record("record") by "type" {
        /// In a flat log: sets the list of messages.
        Replace(ListEvent<'a>) = "replace",
        /// In a flat log: extends it.
        Append(ListEvent<'a>) = "append",
        /// In a graph log: a message, which its head moves to.
        Node(GraphEvent<'a>) = "message",
        Fork(GraphEvent<'a>) = "fork",
        Rewind(GraphEvent<'a>) = "rewind",
        Patch(GraphEvent<'a>) = "patch",
        Redact(GraphEvent<'a>) = "redact",
        System(GraphEvent<'a>) = "system",
        Select(GraphEvent<'a>) = "select",
        Retire(GraphEvent<'a>) = "retire",
        Rename(GraphEvent<'a>) = "rename",
        Compaction(GraphEvent<'a>) = "compaction",
        /// In the sidecar of 0.x, like the kinds that follow.
        Prompt(SidecarEvent<'a>) = "user.message",
        CallStarted(SidecarEvent<'a>) = "model.turn.started",
        Response(SidecarEvent<'a>) = "model.final",
        ToolIntent(SidecarEvent<'a>) = "tool.intent",
        ToolResult(SidecarEvent<'a>) = "tool.result",
        /// Bookkeeping, in a graph log or a sidecar.
        Other(Json<'a>) = "log" | "writer" | "turn_begin" | "turn_end" | "checkpoint"
            | "slash.invoked" | "model.delta" | "tool.preparing" | "tool.dispatched" | "tool.call"
            | "tool.denied" | "effect.file.touched" | "effect.memory.written" | "plan.submitted"
            | "plan.step.completed" | "checkpoint.created" | "checkpoint.restored" | "hook.fired"
            | "policy.budget.warning" | "policy.budget.blocked" | "policy.escalated"
            | "session.opened" | "session.compacted" | "capability.registered"
            | "capability.removed" | "status" | "warning" | "error",
    } else {
        /// A line of a transcript.
        Message(Message<'a>) if "role",
        /// A line of a commit log: a whole batch.
        Commit(Batch<'a>) if "events",
        /// The start of a batch, one of its events, or its end.
        Frame(Batch<'a>) if "recordType",
        /// A line of `stats/<day>.jsonl` or `usage.jsonl`.
        Stats(Stats<'a>) if "ts",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
native!(Manifest, known: |_record| true);
native!(Meta, known: |_record| true);
native!(DesktopState, known: |_record| true);

record! {
    /// A message, in any generation.
    pub struct Message extends chat: openai_chat::Message<'a> {
        id: Str<'a>,
        /// A prompt as it was typed, or a result before it was cut.
        raw_content: Text<'a>,
        provider_content: Text<'a>,
        /// `host` where the client wrote in the role of the user.
        origin: Str<'a>,
        host_authored: bool,
        tool_calls: List<'a, Call<'a>>,
        tool_execution: Execution<'a>,
        tool_run_state: Str<'a>,
        tool_failure: Json<'a>,
        /// Data URLs.
        images: List<'a, Text<'a>>,
        videos: List<'a, Text<'a>>,
        created_at: Timestamp = "createdAt",
        model_ref: Str<'a> = "modelRef",
        /// Since the start of the turn.
        work_duration_ms: u64 = "workDurationMs",
        /// Shown, and never sent: the output of an interrupted response.
        local_only: bool,
    }

    /// A call of a tool.
    pub struct Call extends chat: openai_chat::ToolCall<'a> {
        diff: Text<'a>,
        /// The tool behind `use_capability`.
        resolved_name: Str<'a>,
    }

    /// How a command ran.
    pub struct Execution {
        state: Str<'a>,
        exit_code: i64 = "exitCode",
        duration_ms: u64 = "durationMs",
    }

    /// A change to the list of messages.
    pub struct ListEvent {
        schema_version: u64,
        /// The length of the list before an append.
        message_index: u64,
        messages: List<'a, Message<'a>>,
        reason: Str<'a>,
        created_at: Timestamp,
    }

    /// A change to the graph of messages, or to a head: the tip of one of its branches.
    pub struct GraphEvent {
        schema_version: u64,
        at: Timestamp,
        head: Str<'a>,
        id: Str<'a>,
        parent: Str<'a>,
        /// One message.
        msgs: List<'a, Message<'a>>,
        new_head: Str<'a>,
        /// The node that a new head starts at.
        forked_at: Str<'a> = "from",
        name: Str<'a>,
        to: Str<'a>,
        target: Str<'a>,
        targets: Map<'a, List<'a, Message<'a>>>,
    }

    /// What 0.x notes beside a transcript.
    pub struct SidecarEvent {
        id: u64,
        ts: Timestamp,
        turn: u64,
        text: Text<'a>,
        model: Str<'a>,
        content: Text<'a>,
        reasoning_content: Text<'a> = "reasoningContent",
        usage: openai_chat::Usage<'a>,
        cost_usd: f64 = "costUsd",
        call_id: Str<'a> = "callId",
        name: Str<'a>,
        args: Json<'a>,
        ok: bool,
        output: Text<'a>,
        duration_ms: u64 = "durationMs",
    }

    /// Events that count only together, or one frame of them.
    pub struct Batch {
        codec: Str<'a>,
        /// `batch/begin`, `batch/event` or `batch/end`.
        record_type: Str<'a> = "recordType",
        commit_id: Str<'a> = "commitId",
        first_seq: u64 = "firstSeq",
        event_count: u64 = "eventCount",
        turn_id: Str<'a> = "turnId",
        created_at: Timestamp = "createdAt",
        event: Event<'a>,
        events: List<'a, Event<'a>>,
        /// Of the frames before it, each followed by a zero byte.
        sha256: Str<'a>,
    }

    /// One event of a batch.
    pub struct Event {
        id: Str<'a>,
        seq: u64,
        kind: Str<'a>,
        payload: StoredPayload<'a>,
        /// In place of a large payload.
        payload_ref: PayloadRef<'a> = "payloadRef",
    }

    /// Names a file in the content store.
    pub struct PayloadRef {
        digest: Str<'a>,
        bytes: u64,
    }

    /// What an event says. Each kind has some of these members.
    pub struct Payload {
        message: Message<'a>,
        messages: List<'a, Message<'a>>,
        message_ids: List<'a, Str<'a>> = "messageIds",
        title: Str<'a>,
        /// `provider/model`.
        model_ref: Str<'a> = "modelRef",
        /// Of a tool call. That of a subagent is `<parent>/<call>`.
        id: Str<'a>,
        parent_id: Str<'a> = "parentId",
    }

    /// The tokens of one request. The prompt includes cache hits.
    pub struct Stats {
        ts: Timestamp,
        model: Str<'a>,
        prompt: u64,
        completion: u64,
        reasoning: u64,
        cache_hit: u64,
        /// A decimal number.
        cost_amount: Str<'a>,
        cost_currency: Str<'a>,
        /// In 0.x, like the members that follow.
        session: Str<'a>,
        prompt_tokens: u64 = "promptTokens",
        completion_tokens: u64 = "completionTokens",
        cache_hit_tokens: u64 = "cacheHitTokens",
        cost_usd: f64 = "costUsd",
        /// `subagent` for a whole run of one.
        kind: Str<'a>,
    }

    /// `manifest.json` or `header.json` in the folder of a session.
    pub struct Manifest {
        codec: Str<'a>,
        session_id: Str<'a> = "sessionId",
        created_at: Timestamp = "createdAt",
        content_root: Str<'a> = "contentRoot",
        inherited_event_count: u64 = "inheritedEventCount",
        source: Source<'a>,
        cwd: Str<'a>,
    }

    /// What a session was imported or forked from.
    pub struct Source {
        path: Str<'a>,
        session_id: Str<'a> = "sessionId",
    }

    /// `<id>.jsonl.meta`, or the `<id>.meta.json` of a subagent or of 0.x.
    pub struct Meta {
        name: Str<'a>,
        custom_title: Str<'a>,
        topic_title: Str<'a>,
        created_at: Timestamp,
        updated_at: Timestamp,
        workspace_root: Str<'a>,
        model: Str<'a>,
        archived: bool,
        /// A recovered copy has taken its place.
        superseded: bool,
        parent_id: Str<'a>,
        /// How many messages a fork copied.
        fork_message_index: u64,
        parent_session: Str<'a> = "parentSession",
        parent_tool_call_id: Str<'a> = "parentToolCallId",
        subagent_root: Str<'a> = "workspaceRoot",
        /// In 0.x, like the members that follow.
        summary: Str<'a>,
        branch: Str<'a>,
        workspace: Str<'a>,
        total_cost_usd: f64 = "totalCostUsd",
    }

    /// `desktop/workspace-state-v1.json`.
    pub struct DesktopState {
        workspaces: Map<'a, Workspace<'a>>,
        source_mappings: Map<'a, Source<'a>> = "sourceMappings",
    }

    /// A project of the desktop app.
    pub struct Workspace {
        root: Str<'a>,
        session_ids: List<'a, Str<'a>> = "sessionIds",
    }
}

either! {
    /// A payload in its event.
    pub enum StoredPayload("a string or an object") {
        /// Its JSON in base64.
        Encoded(Text<'a>),
        /// As it is.
        Inline(Payload<'a>),
    }
}
