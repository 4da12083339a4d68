use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

native!(Session, known: |session| session.json().has("sessionId"));
native!(Workspace, known: |workspace| workspace.json().has("folder"));

record! {
    /// `workspace.json`, beside the database.
    pub struct Workspace {
        /// A URI.
        folder: Str<'a>,
    }

    /// One element of `list`, in the row `memento/icube-ai-agent-storage`.
    pub struct Session {
        session_id: Str<'a> = "sessionId",
        title: Str<'a>,
        name: Str<'a>,
        created_at: Timestamp = "createdAt",
        updated_at: Timestamp = "updatedAt",
        model: Str<'a>,
        messages: List<'a, Message<'a>>,
    }

    /// A prompt, or all that answered it.
    pub struct Message {
        role: Str<'a>,
        content: Text<'a>,
        agent_task_content: TaskContent<'a> = "agentTaskContent",
        timestamp: Timestamp,
        model: Str<'a>,
        turn_index: i64 = "turnIndex",
    }

    /// The work of an agent's turn.
    pub struct TaskContent {
        proposal: Text<'a>,
        proposal_reasoning_content: Text<'a> = "proposalReasoningContent",
        guideline: Guideline<'a>,
    }

    /// The steps of a turn.
    pub struct Guideline {
        thought: Text<'a>,
        plan_items: List<'a, PlanItem<'a>> = "planItems",
    }

    /// Words and a call. The tool `finish` ends the turn with a `summary`.
    pub struct PlanItem {
        thought: Text<'a>,
        reasoning_content: Text<'a> = "reasoningContent",
        tool_name: Str<'a> = "toolName",
        params: Json<'a>,
        result: PlanResult<'a>,
    }

    /// The answer to a call.
    pub struct PlanResult {
        data: Json<'a>,
        error_message: Str<'a>,
    }
}
