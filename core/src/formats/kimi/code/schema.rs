use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::kimi::{Block, Content};
use crate::formats::openai_chat::ToolCall;
use crate::model::Timestamp;

tagged! {
    /// One line of an agent's `wire.jsonl`.
    pub enum Record("record") by "type" {
        Metadata(Metadata<'a>) = "metadata",
        /// The message that follows repeats it.
        Prompt(Prompt<'a>) = "turn.prompt" | "turn.steer",
        Message(Appended<'a>) = "context.append_message",
        Loop(Looped<'a>) = "context.append_loop_event",
        Usage(UsageRecord<'a>) = "usage.record",
        Request(Request<'a>) = "llm.request",
        Config(Config<'a>) = "config.update" | "profile.bind",
        Compaction(Compaction<'a>) = "context.apply_compaction",
        Undo(Undo<'a>) = "context.undo",
        Clear(Envelope<'a>) = "context.clear",
        /// What stands before it was copied from another session.
        Forked(Envelope<'a>) = "forked",
        TurnEnd(TurnEnd<'a>) = "turn.ended",
        TurnCancel(TurnEnd<'a>) = "turn.cancel",
        Spawned(Spawned<'a>) = "subagent.spawned",
        /// The client's own state, and second copies of the conversation.
        State(Envelope<'a>) = "agent.message.appended" | "agent.turn.started" | "agent.turn.ended"
            | "context.update_token_count" | "cron.add" | "cron.cursor" | "cron.delete"
            | "file_history.checkpoint" | "file_history.tracked" | "full_compaction.begin"
            | "full_compaction.cancel" | "full_compaction.complete" | "goal.account_usage"
            | "goal.clear" | "goal.continuation" | "goal.create" | "goal.update"
            | "interaction.request" | "interaction.resolved" | "interruptionReminder.recorded"
            | "llm.tools_snapshot" | "mcp.tools_discovered" | "micro_compaction.apply"
            | "permission.record_approval_result" | "permission.set_mode" | "plan.revision"
            | "plan_mode.cancel" | "plan_mode.enter" | "plan_mode.exit" | "plugin.session_start"
            | "prompt.aborted" | "prompt.accepted" | "prompt.completed" | "prompt.steered"
            | "runtime.set_binding" | "staleGuard.cleared" | "staleGuard.recorded"
            | "subagent.completed" | "subagent.failed" | "subagent.started" | "subagent.suspended"
            | "swarm_mode.enter" | "swarm_mode.exit" | "task.started" | "task.terminated"
            | "task.waitDelivered" | "token_counting.measured" | "token_counting.rebased"
            | "token_counting.truncated" | "token_counting.turn_recorded"
            | "tools.register_user_tool" | "tools.reset_active_tools" | "tools.set_active_tools"
            | "tools.unregister_user_tool" | "tools.update_store" | "tower_mode.enter"
            | "tower_mode.exit",
    }

    /// What happens in one model call.
    pub enum LoopEvent("loop event") by "type" {
        StepBegin(Step<'a>) = "step.begin",
        Part(ContentPart<'a>) = "content.part",
        Call(Call<'a>) = "tool.call",
        Result(Answer<'a>) = "tool.result",
        StepEnd(Step<'a>) = "step.end",
    }
}

record! {
    /// What every record has.
    pub struct Envelope {
        time: Timestamp,
        agent_id: Str<'a> = "agentId",
    }

    /// The first line.
    pub struct Metadata {
        protocol_version: Str<'a>,
        created_at: Timestamp,
    }

    /// Input that starts or steers a turn.
    pub struct Prompt extends envelope: Envelope<'a> {
        input: Content<'a>,
        origin: Origin<'a>,
    }

    /// A message joins the model's context.
    pub struct Appended extends envelope: Envelope<'a> {
        message: Message<'a>,
    }

    /// A whole message.
    pub struct Message {
        id: Str<'a>,
        role: Str<'a>,
        content: Content<'a>,
        tool_calls: List<'a, ToolCall<'a>> = "toolCalls",
        tool_call_id: Str<'a> = "toolCallId",
        is_error: bool = "isError",
        origin: Origin<'a>,
    }

    /// Who wrote a message.
    pub struct Origin {
        /// `user`, `injection`, `system_trigger`, `skill_activation`, `shell_command` and more.
        kind: Str<'a>,
        name: Str<'a>,
        variant: Str<'a>,
        /// `user-slash` for a command that was typed.
        trigger: Str<'a>,
        skill_name: Str<'a> = "skillName",
        skill_args: Str<'a> = "skillArgs",
        /// Each has a block of prose before the prompt's own.
        skill_activations: List<'a, Origin<'a>> = "skillActivations",
        plugin_id: Str<'a> = "pluginId",
        command_name: Str<'a> = "commandName",
        command_args: Str<'a> = "commandArgs",
    }

    /// An event of the agent's loop.
    pub struct Looped extends envelope: Envelope<'a> {
        event: LoopEvent<'a>,
    }

    /// The start or end of a model call.
    pub struct Step {
        uuid: Str<'a>,
        step: u64,
        /// Repeats a `usage.record`.
        usage: Usage<'a>,
        finish_reason: Str<'a> = "finishReason",
        message_id: Str<'a> = "messageId",
    }

    /// A piece of a response.
    pub struct ContentPart {
        step_uuid: Str<'a> = "stepUuid",
        part: Block<'a>,
    }

    /// A call of a tool.
    pub struct Call {
        step_uuid: Str<'a> = "stepUuid",
        tool_call_id: Str<'a> = "toolCallId",
        name: Str<'a>,
        args: Json<'a>,
    }

    /// The answer to a call.
    pub struct Answer {
        tool_call_id: Str<'a> = "toolCallId",
        result: Output<'a>,
    }

    /// What a tool gave.
    pub struct Output {
        output: Content<'a>,
        message: Text<'a>,
        is_error: bool = "isError",
        duration_ms: u64 = "durationMs",
    }

    /// The bill of one model call.
    pub struct UsageRecord extends envelope: Envelope<'a> {
        /// The alias in the configuration.
        model: Str<'a>,
        usage: Usage<'a>,
        /// `turn`, or `session` for a call outside a turn.
        usage_scope: Str<'a> = "usageScope",
    }

    /// Token counts, which do not overlap.
    pub struct Usage {
        input_other: u64 = "inputOther",
        input_cache_read: u64 = "inputCacheRead",
        input_cache_creation: u64 = "inputCacheCreation",
        output: u64,
    }

    /// A request to the model.
    pub struct Request extends envelope: Envelope<'a> {
        /// `loop` or `compaction`.
        kind: Str<'a>,
        provider: Str<'a>,
        model: Str<'a>,
        model_alias: Str<'a> = "modelAlias",
    }

    /// A change of the agent's settings.
    pub struct Config extends envelope: Envelope<'a> {
        cwd: Str<'a>,
        model_alias: Str<'a> = "modelAlias",
        profile_name: Str<'a> = "profileName",
        system_prompt: Text<'a> = "systemPrompt",
        environment: Environment<'a> = "environmentDisclosure",
    }

    /// What the model is told of its surroundings.
    pub struct Environment {
        cwd: Str<'a>,
    }

    /// The context is replaced by a summary.
    pub struct Compaction extends envelope: Envelope<'a> {
        summary: Summary<'a>,
        tokens_before: u64 = "tokensBefore",
        tokens_after: u64 = "tokensAfter",
    }

    /// The last prompts, and all after them, leave the context.
    pub struct Undo extends envelope: Envelope<'a> {
        count: u64,
    }

    /// A turn ends, or is stopped.
    pub struct TurnEnd extends envelope: Envelope<'a> {
        /// `completed`, `cancelled`, `failed` or `blocked`.
        reason: Str<'a>,
        /// `queued` if the stopped turn had not begun.
        target: Str<'a>,
        error: Failure<'a>,
        duration_ms: u64 = "durationMs",
    }

    /// What went wrong.
    pub struct ErrorDetails {
        message: Str<'a>,
    }

    /// A subagent is started.
    pub struct Spawned extends envelope: Envelope<'a> {
        subagent_id: Str<'a> = "subagentId",
        subagent_name: Str<'a> = "subagentName",
        parent_tool_call_id: Str<'a> = "parentToolCallId",
        description: Str<'a>,
    }

    /// A session's `state.json`.
    pub struct State {
        title: Str<'a>,
        cwd: Str<'a>,
        /// The older name of `cwd`.
        work_dir: Str<'a> = "workDir",
        additional_dirs: List<'a, Str<'a>> = "additionalDirs",
        created_at: Timestamp = "createdAt",
        updated_at: Timestamp = "updatedAt",
        archived: bool,
        forked_from: Str<'a> = "forkedFrom",
        agents: Map<'a, AgentState<'a>>,
        custom: Custom<'a>,
    }

    /// One agent of a session.
    pub struct AgentState {
        /// `main`, `sub` or `independent`.
        kind: Str<'a> = "type",
        parent_agent_id: Str<'a> = "parentAgentId",
        forked_from: Str<'a> = "forkedFrom",
    }

    /// What a migration notes.
    pub struct Custom {
        imported_from_kimi_cli: bool,
        kimi_cli_session_id: Str<'a>,
    }

    /// One line of `session_index.jsonl`.
    pub struct IndexEntry {
        session_id: Str<'a> = "sessionId",
        work_dir: Str<'a> = "workDir",
    }
}

either! {
    /// The summary of a compaction.
    pub enum Summary("a string or an object") {
        /// As prose.
        Text(Text<'a>),
        /// As a message.
        Message(Message<'a>),
    }

    /// Why a turn failed.
    pub enum Failure("a string or an object") {
        /// In words.
        Text(Text<'a>),
        /// With more.
        Details(ErrorDetails<'a>),
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
native!(State, known: |state| state.json().has("agents"));
native!(IndexEntry, known: |entry| entry.json().has("sessionId"));
