use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// One line of `session.jsonl`.
    pub enum Record("record") by "payload_type" {
        /// The conversation, and the work behind it.
        Session(SessionRecord<'a>) = "runtime.session",
        Workspace(FactRecord<'a>) = "runtime.session.metadata" | "runtime.session.route_facts"
            | "session.workspace_branch.observed",
        Name(FactRecord<'a>) = "session.name.changed",
        Model(FactRecord<'a>) = "run.model.configured" | "runtime.model_reconfigure.completed",
        /// A tool has ended.
        Effect(FactRecord<'a>) = "tool_batch.effect.terminal",
        /// A command that the person ran, or its output.
        Shell(FactRecord<'a>) = "user_shell.command" | "user_shell.result",
        Spawn(FactRecord<'a>) = "subagent.control.start_attested",
        Fork(FactRecord<'a>) = "session.fork.created",
        /// The client's own state, and second copies of prompts.
        State(Envelope<'a>) = "approval_wait.effect.started" | "approval_wait.effect.terminal"
            | "command.invoked" | "reminder.cleanup_effect.started"
            | "reminder.cleanup_effect.terminal" | "runtime.command_intake.received"
            | "runtime.command_intake.session_name.received" | "runtime.command_intake.settled"
            | "runtime.retained_fact" | "runtime.session.capture_selection"
            | "runtime.session.permission_format_declared"
            | "runtime.session.permission_profile_committed" | "runtime.session.task"
            | "runtime.user_intent.accepted" | "runtime.user_intent.materialized"
            | "session.description.generated" | "session.end" | "session.login.completed"
            | "session.opened.observed" | "session.payment_gate.banner_shown"
            | "session.payment_gate.unresolved_at_poll_cap" | "session.resumed"
            | "session.startup_phases.observed" | "session.subscription_entrypoint.impression"
            | "subagent.control.spawn_accepted" | "tool_batch.effect.started"
            | "user_shell.rejected",
    } else {
        /// Records that were written as one.
        Frame(Frame<'a>) if "retained_frame",
        /// Stands for a record that was not kept.
        Marker(Json<'a>) if "retained_marker",
    }

    /// What a `runtime.session` record is about.
    pub enum Payload("payload") by "kind" {
        Run(Run<'a>) = "run",
        Approval(Approval<'a>) = "approval",
        /// Steps of execution, which repeat the results.
        Work(Json<'a>) = "task" | "agent_tree_initialized" | "security_mode",
    }

    /// What happens in a run: one turn of the agent.
    pub enum Event("run event") by "kind" {
        Started(Started<'a>) = "started",
        Reasoning(Committed<'a>) = "reasoning_committed" | "reasoning_summary_committed",
        Text(Committed<'a>) = "assistant_message_committed",
        Calls(Committed<'a>) = "assistant_tool_calls_committed",
        Results(Results<'a>) = "tool_result_batch_committed" | "tool_results_committed"
            | "tool_result_committed" | "tool_result",
        Completed(Completed<'a>) = "model_completed",
        Terminal(Terminal<'a>) = "terminal",
        Inbox(Inbox<'a>) = "inbox_item_queued",
        Compaction(Compaction<'a>) = "context_compaction_installed",
        /// A child that watches the agent for the client.
        Observer(Observer<'a>) = "memory_reminder_child_session_linked",
        /// The run is taken back.
        Retracted(Json<'a>) = "run_retracted",
        /// Setup, progress, and second copies of text and usage.
        State(Json<'a>) = "context_block_diagnostic" | "context_block_updated"
            | "context_compaction_candidate" | "context_compaction_fallback"
            | "context_projection_checkpoint" | "goal_handoff_safety" | "goal_progress_nudge_fired"
            | "goal_run_binding" | "goal_usage_attribution" | "hook_run_started"
            | "hook_run_terminal" | "inbox_delivery_anomaly" | "inbox_item_drained"
            | "model_failure_terminal_intent" | "model_input_trace_recorded"
            | "model_request_configured" | "model_response_created"
            | "provider_request_options_configured" | "reasoning_summary_delta"
            | "reminder_installed" | "reminder_proposal" | "reminder_reconciler_outcome"
            | "resource_usage_sampled" | "run_fatal_error_classified" | "skill_reminder_decision"
            | "task_backgrounded" | "task_stream_linked" | "todo_snapshot_updated"
            | "tool_results_cleared" | "user_input_prompt_requested" | "user_input_prompt_settled"
            | "user_prompt_display" | "workflow_child_lifecycle"
            | "workflow_child_result_protocol_recorded" | "workflow_child_result_submitted"
            | "workflow_launch_reconciled" | "workflow_run_launched",
    }
}

record! {
    /// What every record has.
    pub struct Envelope {
        id: Str<'a>,
        stream: Stream<'a>,
        sequence: u64,
        /// In microseconds.
        recorded_at: Timestamp,
        payload_schema_version: u64,
    }

    /// The session that a record belongs to.
    pub struct Stream {
        kind: Str<'a>,
        id: Str<'a>,
    }

    /// Records that were written as one.
    pub struct Frame {
        children: List<'a, FrameChild<'a>>,
    }

    /// One record of a frame.
    pub struct FrameChild {
        /// A [`Record`], as JSON in a string.
        record_json: Text<'a>,
    }

    /// A fact about the session.
    pub struct FactRecord extends envelope: Envelope<'a> {
        payload: FactPayload<'a>,
    }

    /// A fact stands under `record`, or in the payload itself.
    pub struct FactPayload extends flat: Fact<'a> {
        record: Fact<'a>,
    }

    /// The members of all kinds of fact. Each kind has a few.
    pub struct Fact {
        workspace_root: Str<'a>,
        cwd: Str<'a>,
        provider_id: Str<'a>,
        model_id: Str<'a>,
        /// The settings after a change of model.
        effective: Fact<'a>,
        build: Build<'a>,
        commit: Str<'a>,
        reference: Reference<'a>,
        new_name: Str<'a>,
        call_id: Str<'a>,
        outcome: Outcome<'a>,
        command_text: Text<'a>,
        visible_output: Text<'a>,
        subagent_session_id: Str<'a>,
        dispatched_via_tool_call_id: Str<'a>,
        source_session_id: Str<'a>,
    }

    /// The program that wrote the log.
    pub struct Build {
        semver: Str<'a>,
        sha: Str<'a>,
    }

    /// What is checked out.
    pub struct Reference {
        kind: Str<'a>,
        name: Str<'a>,
    }

    /// How a tool ended.
    pub struct Outcome {
        /// `completed`, `failed` or `cancelled`.
        kind: Str<'a>,
    }

    /// A record of the conversation.
    pub struct SessionRecord extends envelope: Envelope<'a> {
        payload: Payload<'a>,
    }

    /// An event of a run.
    pub struct Run {
        run_id: Str<'a>,
        event: Event<'a>,
    }

    /// An event of a request for permission.
    pub struct Approval {
        event: ApprovalEvent<'a>,
    }

    /// Permission is asked for, reviewed by a model, or decided.
    pub struct ApprovalEvent {
        kind: Str<'a>,
        pending_action_id: Str<'a>,
        tool_call_id: Str<'a>,
        decision: Str<'a>,
        usage: Usage<'a>,
    }

    /// A run begins.
    pub struct Started {
        /// Empty in a scheduled run.
        prompt: Text<'a>,
    }

    /// A finished piece of a response.
    pub struct Committed {
        message_id: Str<'a>,
        response_id: Str<'a>,
        text: Text<'a>,
        tool_calls: List<'a, Call<'a>>,
    }

    /// A call of a tool.
    pub struct Call {
        /// The provider's id for the item. Results name `call_id`.
        id: Str<'a>,
        call_id: Str<'a>,
        name: Str<'a>,
        /// JSON in a string.
        args: Json<'a>,
    }

    /// Tools answer. Older records are a single answer themselves.
    pub struct Results extends single: Answer<'a> {
        results: List<'a, Answer<'a>>,
    }

    /// The answer to a call.
    pub struct Answer {
        tool_call_id: Str<'a>,
        call_id: Str<'a>,
        text: Text<'a>,
    }

    /// What some tools write, as JSON, into the text of their answer.
    pub(crate) struct Report {
        exit_code: i64,
        terminal_status: Str<'a>,
        output: Text<'a>,
        subagent_id: Str<'a>,
    }

    /// A model call ends.
    pub struct Completed {
        model: Str<'a>,
        usage: Usage<'a>,
        duration_ms: u64,
        finish_reason: Str<'a>,
    }

    /// Token counts. The input includes what was cached, and the output includes reasoning.
    pub struct Usage {
        input_tokens: u64,
        output_tokens: u64,
        /// The same as `cache_read_tokens`.
        cached_tokens: u64,
        cache_read_tokens: u64,
        cache_write_tokens: u64,
        reasoning_tokens: u64,
    }

    /// A run ends.
    pub struct Terminal {
        /// `completed`, `failed` or `cancelled`.
        terminal: Str<'a>,
        reason: Str<'a>,
        turn_duration_ms: u64,
    }

    /// Text arrives during a run.
    pub struct Inbox {
        source: InboxSource<'a>,
        payload: Started<'a>,
        body: Text<'a>,
    }

    /// Who sent it.
    pub struct InboxSource {
        /// `user_steer` for the person.
        source: Str<'a>,
    }

    /// The context is replaced by a summary.
    pub struct Compaction {
        replacement: Replacement<'a>,
        summarizer_usage: Usage<'a>,
    }

    /// The summary.
    pub struct Replacement {
        text: Text<'a>,
    }

    /// A child that the client started.
    pub struct Observer {
        child_session_id: Str<'a>,
        reminder_agent_id: Str<'a>,
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)));
