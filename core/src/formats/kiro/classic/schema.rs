use crate::container::json::{Json, List, Str, Text};
use crate::formats::kiro::Image;
use crate::model::Timestamp;

record! {
    /// The `value` of a row, or a saved conversation.
    pub struct Conversation {
        conversation_id: Str<'a>,
        history: List<'a, Exchange<'a>>,
        /// The summary of what came before, and then the request that made it.
        latest_summary: List<'a, Json<'a>>,
    }

    /// A request and its response.
    pub struct Exchange {
        user: Request<'a>,
        assistant: Response<'a>,
        request_metadata: RequestMetadata<'a>,
    }

    /// A prompt, or the results of the calls before it.
    pub struct Request {
        additional_context: Text<'a>,
        env_context: Environment<'a>,
        content: RequestContent<'a>,
        timestamp: Timestamp,
        images: List<'a, Image<'a>>,
    }

    /// The surroundings of a request.
    pub struct Environment {
        env_state: EnvironmentState<'a>,
    }

    /// Where the agent ran.
    pub struct EnvironmentState {
        current_working_directory: Str<'a>,
    }

    /// Has one of its members.
    pub struct RequestContent {
        prompt: Input<'a> = "Prompt",
        results: Input<'a> = "ToolUseResults",
        cancelled: Input<'a> = "CancelledToolUses",
    }

    /// What was sent.
    pub struct Input {
        prompt: Text<'a>,
        tool_use_results: List<'a, Answer<'a>>,
    }

    /// The answer to a call.
    pub struct Answer {
        tool_use_id: Str<'a>,
        status: Str<'a>,
        content: List<'a, Output<'a>>,
    }

    /// Has one of its members.
    pub struct Output {
        text: Text<'a> = "Text",
        value: Json<'a> = "Json",
    }

    /// Has one of its members.
    pub struct Response {
        prose: Reply<'a> = "Response",
        calls: Reply<'a> = "ToolUse",
    }

    /// What the model said.
    pub struct Reply {
        message_id: Str<'a>,
        content: Text<'a>,
        tool_uses: List<'a, Call<'a>>,
    }

    /// A call of a tool.
    pub struct Call {
        id: Str<'a>,
        name: Str<'a>,
        args: Json<'a>,
    }

    /// How a request went.
    pub struct RequestMetadata {
        model_id: Str<'a>,
        request_start_timestamp_ms: Timestamp,
        stream_end_timestamp_ms: Timestamp,
    }
}

native!(Conversation, known: |conversation| conversation.json().has("history"));
native!(Exchange, known: |exchange| exchange.json().has("assistant"));
