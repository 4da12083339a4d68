use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::openai_chat::ToolCall as Call;
use crate::model::Timestamp;

tagged! {
    /// One entry of the log.
    pub enum LogEntry("entry") by "kind" {
        Request(Request<'a>) = "request",
        ToolCall(ToolCall<'a>) = "toolCall",
        Element(Element<'a>) = "element",
        Error(Failure<'a>) = "error",
    }
}

record! {
    /// A `.chatreplay.json`: one prompt, or all of them.
    pub struct Export extends one: Prompt<'a> {
        exported_at: Timestamp = "exportedAt",
        total_prompts: u64 = "totalPrompts",
        total_log_entries: u64 = "totalLogEntries",
        prompts: List<'a, Prompt<'a>>,
        mcp_servers: List<'a, Json<'a>> = "mcpServers",
    }

    /// The entries of one prompt.
    pub struct Prompt {
        prompt: Str<'a>,
        prompt_id: Str<'a> = "promptId",
        has_seen: bool = "hasSeen",
        log_count: u64 = "logCount",
        logs: List<'a, LogEntry<'a>>,
    }

    /// A call of a model, or free Markdown. The first layout has no `metadata`, but its members.
    pub struct Request extends flat: Metadata<'a> {
        id: Str<'a>,
        kind: Str<'a> = "type",
        name: Str<'a>,
        content: Str<'a>,
        metadata: Metadata<'a>,
        request_messages: Sent<'a> = "requestMessages",
        response: Response<'a>,
        /// In the first layout.
        messages: List<'a, Message<'a>>,
        /// In the first layout.
        result: Response<'a>,
    }

    /// What is known about a request.
    pub struct Metadata {
        url: Str<'a>,
        request_type: Str<'a> = "requestType",
        model: Str<'a>,
        max_prompt_tokens: u64 = "maxPromptTokens",
        max_response_tokens: u64 = "maxResponseTokens",
        location: u64,
        post_options: Json<'a> = "postOptions",
        reasoning: Json<'a>,
        intent: Json<'a>,
        start_time: Timestamp = "startTime",
        end_time: Timestamp = "endTime",
        duration: f64,
        our_request_id: Str<'a> = "ourRequestId",
        last_response_id: Marker<'a> = "lastResponseId",
        request_id: Str<'a> = "requestId",
        server_request_id: Str<'a> = "serverRequestId",
        time_to_first_token: f64 = "timeToFirstToken",
        usage: Usage<'a>,
        tools: List<'a, Json<'a>>,
        /// Not written by the editor.
        resolved_model: Str<'a> = "resolvedModel",
        /// Not written by the editor.
        custom_metadata: Map<'a, Str<'a>> = "customMetadata",
    }

    /// The tokens of a request.
    pub struct Usage {
        prompt_tokens: u64,
        completion_tokens: u64,
        total_tokens: u64,
        reasoning_tokens: u64,
        prompt_tokens_details: Shares<'a>,
        completion_tokens_details: Shares<'a>,
        copilot_usage: Charge<'a>,
    }

    /// Shares of a count.
    pub struct Shares {
        cached_tokens: u64,
        reasoning_tokens: u64,
        accepted_prediction_tokens: u64,
        rejected_prediction_tokens: u64,
    }

    /// The cost of a request.
    pub struct Charge {
        total_nano_aiu: u64,
    }

    /// Names a response that the provider keeps.
    pub struct Marker {
        marker: Str<'a>,
        model_id: Str<'a> = "modelId",
    }

    /// What was sent.
    pub struct Sent {
        messages: List<'a, Message<'a>>,
        prediction: Prediction<'a>,
    }

    /// The output that the model was told to expect.
    pub struct Prediction {
        content: Parts<'a>,
    }

    /// A message to the model.
    pub struct Message {
        /// 0 system, 1 user, 2 assistant, 3 tool.
        role: Json<'a>,
        name: Str<'a>,
        content: Parts<'a>,
        tool_calls: List<'a, Call<'a>> = "toolCalls",
        tool_call_id: Str<'a> = "toolCallId",
    }

    /// One piece of a message.
    pub struct Part {
        /// 0 image, 1 text, 2 opaque, 3 cache breakpoint, 4 document.
        kind: Json<'a> = "type",
        text: Str<'a>,
        image_url: Image<'a> = "imageUrl",
        /// In the earliest Markdown.
        old_image_url: Image<'a> = "image_url",
        value: Json<'a>,
        cache_type: Str<'a> = "cacheType",
        document_data: Media<'a> = "documentData",
    }

    /// The value of an opaque part.
    pub struct Opaque {
        kind: Str<'a> = "type",
        thinking: Thinking<'a>,
        value: Marker<'a>,
    }

    /// An image.
    pub struct Image {
        url: Str<'a>,
        detail: Str<'a>,
    }

    /// A document.
    pub struct Media {
        data: Str<'a>,
        media_type: Str<'a> = "mediaType",
    }

    /// The model's reasoning.
    pub struct Thinking {
        id: Str<'a>,
        text: Texts<'a>,
        encrypted: Str<'a>,
        tokens: u64,
        /// Not written by the editor.
        encrypted_length: u64 = "encryptedLength",
    }

    /// The end of a request.
    pub struct Response {
        kind: Str<'a> = "type",
        message: Texts<'a>,
        reason: Str<'a>,
        /// In the first layout.
        value: Texts<'a>,
        /// In the first layout.
        truncated_value: Texts<'a> = "truncatedValue",
        /// In the first layout.
        request_id: Str<'a> = "requestId",
        /// In the first layout.
        server_request_id: Str<'a> = "serverRequestId",
        /// Not written by the editor.
        tool_calls: List<'a, Call<'a>> = "toolCalls",
        /// Not written by the editor.
        context_cleared: Str<'a> = "contextCleared",
    }

    /// A tool that was run.
    pub struct ToolCall {
        id: Str<'a>,
        tool: Str<'a>,
        /// `tool`, in the first layout.
        name: Str<'a>,
        /// JSON in a string, as a rule.
        args: Json<'a>,
        time: Timestamp,
        response: Texts<'a>,
        thinking: Thinking<'a>,
        edits: List<'a, FileEdits<'a>>,
        tool_metadata: Json<'a> = "toolMetadata",
    }

    /// The changes to one file.
    pub struct FileEdits {
        path: Str<'a>,
        edits: Replacements<'a>,
    }

    /// Changes that refer to the same text.
    pub struct Replacements {
        replacements: List<'a, Replacement<'a>>,
    }

    /// A replaced range.
    pub struct Replacement {
        replace_range: Offsets<'a> = "replaceRange",
        new_text: Str<'a> = "newText",
    }

    /// UTF-16 code units, from 0.
    pub struct Offsets {
        start: u64,
        end_exclusive: u64 = "endExclusive",
    }

    /// The size of a piece of a prompt.
    pub struct Element {
        id: Str<'a>,
        name: Str<'a>,
        tokens: u64,
        max_tokens: u64 = "maxTokens",
    }

    /// An entry that could not be exported.
    pub struct Failure {
        id: Str<'a>,
        error: Str<'a>,
        timestamp: Timestamp,
    }
}

either! {
    /// One text or several.
    pub enum Texts("a string or an array") {
        /// One.
        One(Text<'a>),
        /// Several.
        Many(List<'a, Str<'a>>),
    }

    /// What a message says.
    pub enum Parts("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Parts.
        List(List<'a, Part<'a>>),
    }
}
