use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

record! {
    /// One run of an agent.
    pub struct Trajectory {
        /// `ATIF-v1.5` and the like.
        schema_version: Str<'a>,
        session_id: Str<'a>,
        agent: Agent<'a>,
        steps: List<'a, Step<'a>>,
        final_metrics: FinalMetrics<'a>,
        notes: Text<'a>,
        continued_trajectory_ref: Str<'a>,
        extra: Json<'a>,
    }

    /// The program that ran.
    pub struct Agent {
        name: Str<'a>,
        version: Str<'a>,
        /// May be a display name.
        model_name: Str<'a>,
        tool_definitions: List<'a, Json<'a>>,
        extra: Json<'a>,
    }

    /// A message, or a response with its calls and their results.
    pub struct Step {
        step_id: u64,
        timestamp: Timestamp,
        /// `system`, `user` or `agent`.
        source: Str<'a>,
        message: Content<'a>,
        model_name: Str<'a>,
        reasoning_content: Text<'a>,
        tool_calls: List<'a, ToolCall<'a>>,
        observation: Observation<'a>,
        metrics: Metrics<'a>,
        /// Taken over from an earlier trajectory.
        is_copied_context: bool,
        extra: StepNotes<'a>,
        /// In Devin's older files.
        metadata: StepNotes<'a>,
    }

    /// What Devin adds to a step.
    pub struct StepNotes {
        generation_model: Str<'a>,
        created_at: Timestamp,
        is_user_input: bool,
        committed_acu_cost: f64,
        metrics: Metrics<'a>,
        telemetry: Json<'a>,
    }

    /// Text or an image.
    pub struct Block {
        kind: Str<'a> = "type",
        text: Text<'a>,
        source: ImageSource<'a>,
    }

    /// Where an image is.
    pub struct ImageSource {
        media_type: Str<'a>,
        path: Text<'a>,
    }

    /// A call of a tool.
    pub struct ToolCall {
        tool_call_id: Str<'a>,
        function_name: Str<'a>,
        arguments: Json<'a>,
    }

    /// What came back from a step.
    pub struct Observation {
        results: List<'a, ToolResult<'a>>,
    }

    /// The answer to a call. It has no error flag.
    pub struct ToolResult {
        source_call_id: Str<'a>,
        content: Content<'a>,
        subagent_trajectory_ref: List<'a, SubagentRef<'a>>,
    }

    /// A subagent, whose trajectory is another file.
    pub struct SubagentRef {
        session_id: Str<'a>,
        trajectory_path: Str<'a>,
        extra: Json<'a>,
    }

    /// The figures of one model call.
    pub struct Metrics {
        /// Cache reads and writes included.
        prompt_tokens: u64,
        completion_tokens: u64,
        cached_tokens: u64,
        cost_usd: f64,
        time_to_first_token_ms: f64,
        duration_ms: f64,
        extra: ExtraMetrics<'a>,
        /// In Devin's older files, in place of `prompt_tokens`. It excludes the cache.
        input_tokens: u64,
        output_tokens: u64,
        cache_read_tokens: u64,
        cache_creation_tokens: u64,
    }

    /// Counts that only some providers give.
    pub struct ExtraMetrics {
        cache_creation_input_tokens: u64,
        reasoning_tokens: u64,
    }

    /// The sums over all steps.
    pub struct FinalMetrics {
        total_prompt_tokens: u64,
        total_completion_tokens: u64,
        total_cached_tokens: u64,
        total_cost_usd: f64,
        total_steps: u64,
        total_tool_calls: u64,
        extra: Json<'a>,
    }
}

either! {
    /// What a step or a result says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }
}

native!(Trajectory, known: |it| super::is_trajectory(it.json()));
native!(Step, known: |it| it.json().has("step_id"));
