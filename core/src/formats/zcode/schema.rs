use crate::container::json::{Json, List, Str, Text};
use crate::formats::opencode;
use crate::model::Timestamp;

tagged! {
    /// The `data` of a row of `part`.
    pub enum Part("part") by "type" {
        Opencode(opencode::Part<'a>) = "text" | "reasoning" | "tool" | "file" | "agent" | "subtask"
            | "step-start" | "step-finish" | "patch" | "snapshot" | "compaction" | "retry",
        Timeline(Timeline<'a>) = "timeline",
    }
}

record! {
    /// A row of `session`.
    pub struct SessionRow extends opencode: opencode::SessionRow<'a> {
        /// `interactive`, `fork`, `selection_side_chat`, `subagent_child`, `workflow_parent`,
        /// `workflow_child` or `nested_workflow_child`.
        task_type: Str<'a>,
        /// `default`, `first_input`, `generated` or `custom`.
        title_source: Str<'a>,
        time_deleted: Timestamp,
    }

    /// The `revert` of a session: what its last rewind left.
    pub struct Rewind {
        /// The first message that is undone.
        target_message_id: Str<'a> = "targetMessageID",
        kept_message_ids: List<'a, Str<'a>> = "keptMessageIDs",
        /// The last message that there was at the time.
        branch_cut_after_message_id: Str<'a> = "branchCutAfterMessageID",
        /// In older rows, the first message after the rewind.
        created_message_id: Str<'a> = "createdMessageID",
    }

    /// The `data` of a row of `message`.
    pub struct MessageInfo extends opencode: opencode::MessageInfo<'a> {
        model_id: Str<'a> = "modelId",
        provider_id: Str<'a> = "providerId",
        semantics: Semantics<'a>,
        synthetic: bool,
        /// What injected it.
        source: Str<'a>,
        /// `user-visible` or `model-only`.
        visibility: Str<'a>,
        context_snapshot: ContextSnapshot<'a> = "contextSnapshot",
        metadata: Metadata<'a>,
    }

    /// Who wrote a message, and what for.
    pub struct Semantics {
        /// `real_user`, `agent_runtime`, `system`, `migration` or `import`.
        origin: Str<'a>,
        /// Such as `user_prompt`, `todo_reminder`, `timeline_event` or `compact_summary`.
        kind: Str<'a>,
    }

    /// The surroundings of a prompt.
    pub struct ContextSnapshot {
        env_info: Environment<'a> = "envInfo",
    }

    /// The machine and the repository.
    pub struct Environment {
        cwd: Str<'a>,
        platform: Str<'a>,
        git_branch: Str<'a> = "gitBranch",
    }

    /// More about a message.
    pub struct Metadata {
        /// Set on a reply that a fork has copied.
        fork_origin: Json<'a> = "forkOrigin",
    }

    /// A marker in the conversation.
    pub struct Timeline {
        /// Such as `context_compaction`, `session_fork` or `model_change`.
        timeline_type: Str<'a> = "timelineType",
        status: Str<'a>,
        parent_session_id: Str<'a> = "parentSessionId",
        target_message_id: Str<'a> = "targetMessageId",
    }

    /// A row of `model_usage`: one attempt at a model call.
    pub struct UsageRow {
        id: Str<'a>,
        session_id: Str<'a>,
        assistant_message_id: Str<'a>,
        provider_id: Str<'a>,
        model_id: Str<'a>,
        started_at: Timestamp,
        time_to_first_token_ms: u64,
        /// With the cache.
        input_tokens: u64,
        /// With reasoning.
        output_tokens: u64,
        reasoning_tokens: u64,
        cache_creation_input_tokens: u64,
        cache_read_input_tokens: u64,
    }

    /// The file of a task, from before the database.
    pub struct Task {
        meta: TaskMeta<'a>,
        messages: List<'a, PlainMessage<'a>>,
    }

    /// What such a file says of its task.
    pub struct TaskMeta {
        task_id: Str<'a> = "taskId",
        /// The id under which the database restores it.
        acp_session_id: Str<'a> = "acpSessionId",
        workspace_path: Str<'a> = "workspacePath",
        title: Str<'a>,
        created_at: Timestamp = "createdAt",
        updated_at: Timestamp = "updatedAt",
    }

    /// A message in a task's file, or a line of a log.
    pub struct PlainMessage {
        role: Str<'a>,
        content: Text<'a>,
        timestamp: Timestamp,
        session_id: Str<'a> = "sessionId",
        model: Str<'a>,
        usage: PlainUsage<'a>,
    }

    /// The tokens of such a message.
    pub struct PlainUsage {
        input_tokens: u64,
        output_tokens: u64,
    }
}

native!(Part, known: |it| it.json().has("type"));
native!(SessionRow, known: |it| it.0.has("id"));
native!(Rewind, known: |it| it.0.has("targetMessageID"));
native!(MessageInfo, known: |it| it.0.has("role"));
native!(UsageRow, known: |it| it.0.has("input_tokens"));
native!(Task, known: |it| it.0.get("meta").is_some_and(|meta| meta.has("taskId") && meta.has("workspacePath")));
native!(PlainMessage, known: |it| it.0.has_all(&["role", "content", "timestamp", "sessionId"]));
