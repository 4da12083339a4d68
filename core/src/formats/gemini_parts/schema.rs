use crate::container::json::{Json, List, Str, Text};

record! {
    /// A message to or from the model.
    pub struct Content {
        /// `user` or `model`. Tools answer as `user`.
        role: Str<'a>,
        parts: Parts<'a>,
    }

    /// One part of a message. Its kind shows in the member that it has.
    pub struct Part {
        text: Text<'a>,
        /// The text is reasoning.
        thought: bool,
        thought_signature: Text<'a> = "thoughtSignature",
        inline_data: Media<'a> = "inlineData",
        file_data: Media<'a> = "fileData",
        function_call: FunctionCall<'a> = "functionCall",
        function_response: FunctionResponse<'a> = "functionResponse",
        executable_code: Json<'a> = "executableCode",
        code_execution_result: Json<'a> = "codeExecutionResult",
    }

    /// An image or another file, as base64 or by its address.
    pub struct Media {
        mime_type: Str<'a> = "mimeType",
        display_name: Str<'a> = "displayName",
        data: Text<'a>,
        file_uri: Str<'a> = "fileUri",
    }

    /// A call of a tool.
    pub struct FunctionCall {
        id: Str<'a>,
        name: Str<'a>,
        args: Json<'a>,
    }

    /// The answer to a call.
    pub struct FunctionResponse {
        id: Str<'a>,
        name: Str<'a>,
        /// As a rule an object with `output` or `error`.
        response: Json<'a>,
        /// Media that go with it.
        parts: Parts<'a>,
    }

    /// The tokens of one call. The prompt includes what was cached.
    pub struct UsageMetadata {
        prompt_token_count: u64 = "promptTokenCount",
        cached_content_token_count: u64 = "cachedContentTokenCount",
        candidates_token_count: u64 = "candidatesTokenCount",
        thoughts_token_count: u64 = "thoughtsTokenCount",
        tool_use_prompt_token_count: u64 = "toolUsePromptTokenCount",
        total_token_count: u64 = "totalTokenCount",
    }
}

either! {
    /// What a message says.
    pub enum Parts("a string, a part or an array") {
        /// Any number of parts.
        Many(List<'a, Piece<'a>>),
        /// One.
        One(Piece<'a>),
    }

    /// A part, or the short form of one.
    pub enum Piece("a string or a part") {
        /// Only prose.
        Text(Text<'a>),
        /// A part.
        Part(Part<'a>),
    }
}

native!(Content, known: |record| record.json().has("parts"));
