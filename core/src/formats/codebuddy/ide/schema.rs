use crate::container::json::{Json, List, Str, Text};
use crate::model::Timestamp;

record! {
    /// The `index.json` of a workspace.
    pub struct Workspace {
        conversations: List<'a, Listing<'a>>,
        current: Str<'a>,
    }

    /// A conversation as its workspace lists it.
    pub struct Listing {
        id: Str<'a>,
        /// `team-member` for a subagent.
        kind: Str<'a> = "type",
        name: Str<'a>,
        created_at: Timestamp = "createdAt",
        last_message_at: Timestamp = "lastMessageAt",
    }

    /// The `index.json` of a conversation.
    pub struct Conversation {
        messages: List<'a, Entry<'a>>,
        requests: List<'a, Request<'a>>,
    }

    /// A message as its conversation lists it.
    pub struct Entry {
        id: Str<'a>,
        kind: Str<'a> = "type",
        role: Str<'a>,
        is_complete: bool = "isComplete",
    }

    /// One prompt and all that answered it.
    pub struct Request {
        id: Str<'a>,
        kind: Str<'a> = "type",
        messages: List<'a, Str<'a>>,
        state: Str<'a>,
        started_at: Timestamp = "startedAt",
        usage: Usage<'a>,
    }

    /// The tokens of a request. The input includes what was cached.
    pub struct Usage {
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        total_tokens: u64 = "totalTokens",
        /// The size of the context at its end.
        last_tokens: u64 = "lastTokens",
        cache_tokens: u64 = "cacheTokens",
    }

    /// `messages/<id>.json`.
    pub struct Message {
        id: Str<'a>,
        /// `user`, `assistant` or `tool`.
        role: Str<'a>,
        /// A [`Body`], as a rule in a string.
        message: Json<'a>,
        /// An [`Extra`], as a rule in a string.
        extra: Json<'a>,
        created_at: Timestamp = "createdAt",
    }

    /// What a message says.
    pub struct Body {
        content: Content<'a>,
        model: Str<'a>,
        created_at: Timestamp = "createdAt",
    }

    /// What the client notes about a message.
    pub struct Extra {
        model_id: Str<'a> = "modelId",
        is_helper_message: bool = "isHelperMessage",
        is_summary: bool = "isSummary",
        is_compacted: bool = "isCompacted",
        is_max_token_limit_summary: bool = "isMaxTokenLimitSummary",
    }

    /// Prose or reasoning.
    pub struct TextBlock {
        text: Text<'a>,
    }

    /// A call of a tool, or its answer.
    pub struct ToolBlock {
        tool_call_id: Str<'a> = "toolCallId",
        tool_name: Str<'a> = "toolName",
        args: Json<'a>,
        /// As a rule an object with a `status`, and the tool's own `result`.
        result: Json<'a>,
        is_error: bool = "isError",
    }

    /// An image.
    pub struct ImageBlock {
        /// An address or a data URL.
        image: Text<'a>,
    }
}

either! {
    /// The content of a [`Body`].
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
        Reasoning(TextBlock<'a>) = "reasoning",
        Call(ToolBlock<'a>) = "tool-call",
        Result(ToolBlock<'a>) = "tool-result",
        Image(ImageBlock<'a>) = "image",
    }
}

native!(Workspace, known: |record| record.json().has("conversations"));
native!(Conversation, known: |record| record.json().has("messages"));
native!(Entry, known: |record| record.json().has("id"));
native!(Request, known: |record| record.json().has("messages"));
native!(Message, known: |record| record.json().has("message"));
native!(Body, known: |record| record.json().has("content"));
native!(Extra, known: |record| record.json().is_object());
