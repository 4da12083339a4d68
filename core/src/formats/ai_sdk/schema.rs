use crate::container::json::{Json, List, Str, Text};

record! {
    /// A message to or from the model.
    pub(crate) struct Message {
        /// `system`, `user`, `assistant` or `tool`.
        role: Str<'a>,
        content: Content<'a>,
        provider_options: Json<'a> = "providerOptions",
    }

    /// Prose or reasoning. Redacted reasoning has only `data`.
    pub struct TextBlock {
        text: Text<'a>,
        signature: Text<'a>,
        data: Text<'a>,
    }

    /// A call of a tool.
    pub struct ToolCall {
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        /// From version 5 of the SDK.
        input: Json<'a>,
        /// Before version 5.
        args: Json<'a>,
    }

    /// The answer to a call.
    pub struct ToolResult {
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        /// From version 5 of the SDK.
        output: Output<'a>,
        /// Before version 5.
        result: Json<'a>,
        experimental_content: Json<'a>,
        is_error: bool = "isError",
    }

    /// What a tool gave.
    pub struct Output {
        /// `text`, `json`, `content`, `error-text`, `error-json` or `execution-denied`.
        kind: Str<'a> = "type",
        value: Json<'a>,
        reason: Text<'a>,
    }

    /// An image or a file. Its content is an address, a data URL, base64 or a dump of bytes.
    pub struct Media {
        image: Json<'a>,
        data: Json<'a>,
        filename: Str<'a>,
        media_type: Str<'a> = "mediaType",
        mime_type: Str<'a> = "mimeType",
    }
}

either! {
    /// What a message says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }
}

tagged! {
    /// One block of content.
    pub enum Block("content block") by "type" {
        Text(TextBlock<'a>) = "text",
        Reasoning(TextBlock<'a>) = "reasoning" | "redacted-reasoning",
        ToolCall(ToolCall<'a>) = "tool-call",
        ToolResult(ToolResult<'a>) = "tool-result",
        Media(Media<'a>) = "image" | "file" | "media" | "image-data" | "file-data",
    }
}
