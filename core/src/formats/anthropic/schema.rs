use crate::container::json::{Json, List, Str, Text};

record! {
    /// A message to or from the model.
    pub struct Message {
        id: Str<'a>,
        role: Str<'a>,
        model: Str<'a>,
        content: Content<'a>,
        stop_reason: Str<'a>,
        stop_sequence: Str<'a>,
        usage: Usage<'a>,
    }

    /// The tokens of one call. The three input counts do not overlap.
    pub struct Usage {
        input_tokens: u64,
        cache_creation_input_tokens: u64,
        cache_read_input_tokens: u64,
        output_tokens: u64,
        cache_creation: CacheCreation<'a>,
        output_tokens_details: OutputDetails<'a>,
        server_tool_use: Json<'a>,
        service_tier: Str<'a>,
        speed: Str<'a>,
    }

    /// Cache writes by how long they are kept.
    pub struct CacheCreation {
        ephemeral_5m_input_tokens: u64,
        ephemeral_1h_input_tokens: u64,
    }

    /// Shares of the output.
    pub struct OutputDetails {
        thinking_tokens: u64,
    }

    /// Prose.
    pub struct TextBlock {
        text: Text<'a>,
        citations: Json<'a>,
    }

    /// Reasoning. A redacted block has only `data`.
    pub struct Thinking {
        thinking: Text<'a>,
        signature: Text<'a>,
        data: Text<'a>,
    }

    /// A call of a tool.
    pub struct ToolUse {
        id: Str<'a>,
        name: Str<'a>,
        input: Json<'a>,
        /// On calls that the API itself makes to an MCP server.
        server_name: Str<'a>,
    }

    /// The answer to a call.
    pub struct ToolResult {
        tool_use_id: Str<'a>,
        content: Content<'a>,
        is_error: bool,
    }

    /// The answer of a tool that ran at the provider.
    pub struct ServerToolResult {
        tool_use_id: Str<'a>,
        content: Json<'a>,
    }

    /// An image or a document.
    pub struct Media {
        source: MediaSource<'a>,
        title: Str<'a>,
    }

    /// Where the content of a [`Media`] is.
    pub struct MediaSource {
        kind: Str<'a> = "type",
        media_type: Str<'a>,
        data: Text<'a>,
        url: Str<'a>,
    }
}

either! {
    /// What a message or a tool result says.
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
        Thinking(Thinking<'a>) = "thinking" | "redacted_thinking",
        ToolUse(ToolUse<'a>) = "tool_use" | "server_tool_use" | "mcp_tool_use",
        ToolResult(ToolResult<'a>) = "tool_result" | "mcp_tool_result",
        ServerToolResult(ServerToolResult<'a>) = "web_search_tool_result" | "web_fetch_tool_result"
            | "code_execution_tool_result" | "tool_search_tool_result" | "advisor_tool_result",
        Media(Media<'a>) = "image" | "document",
        /// Known, and without members of interest.
        Marker(Json<'a>) = "tool_reference" | "fallback" | "search_result",
    }
}
