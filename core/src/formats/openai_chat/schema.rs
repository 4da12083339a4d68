use crate::container::json::{Json, List, Str, Text};

record! {
    /// A message to or from the model.
    pub struct Message {
        role: Str<'a>,
        content: Content<'a>,
        reasoning_content: Text<'a>,
        tool_calls: List<'a, ToolCall<'a>>,
        /// On a message of the role `tool`.
        tool_call_id: Str<'a>,
        name: Str<'a>,
    }

    /// One block of content.
    pub struct Block {
        kind: Str<'a> = "type",
        text: Text<'a>,
        refusal: Text<'a>,
        image_url: Url<'a>,
    }

    /// An address in an object of its own.
    pub struct WrappedUrl {
        url: Text<'a>,
    }

    /// A call of a tool. Some agents write the members of `function` into the call itself.
    pub struct ToolCall extends flat: Function<'a> {
        id: Str<'a>,
        function: Function<'a>,
    }

    /// What is called, and with what.
    pub struct Function {
        name: Str<'a>,
        /// JSON in a string, as a rule.
        arguments: Json<'a>,
    }

    /// The tokens of one call. The prompt includes what was cached.
    pub struct Usage {
        prompt_tokens: u64,
        completion_tokens: u64,
        total_tokens: u64,
        prompt_cache_hit_tokens: u64,
        prompt_tokens_details: TokenDetails<'a>,
        completion_tokens_details: TokenDetails<'a>,
    }

    /// Shares of a count.
    pub struct TokenDetails {
        cached_tokens: u64,
        cache_write_tokens: u64,
        reasoning_tokens: u64,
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

    /// An address or a data URL.
    pub enum Url("a string or an object") {
        /// As it is.
        Bare(Text<'a>),
        /// In an object.
        Wrapped(WrappedUrl<'a>),
    }
}
