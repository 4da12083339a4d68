use crate::container::json::{Json, List, Str, Text};
use crate::formats::openai_chat::ToolCall;
use crate::model::Timestamp;

record! {
    /// A session's file.
    pub struct Session extends info: SessionInfo<'a> {
        history: History<'a>,
        /// `chat`, `agent`, `plan` or `background`.
        mode: Str<'a>,
        chat_model_title: Str<'a> = "chatModelTitle",
        /// The CLI's running total, which outlasts a compaction.
        usage: Usage<'a>,
        /// In 2023, in place of the members of `info`.
        session_info: SessionInfo<'a>,
    }

    /// What names a session; also a row of `sessions.json`. The `old` spellings are those of 2023.
    pub struct SessionInfo {
        session_id: Str<'a> = "sessionId",
        title: Str<'a>,
        /// A path or a URI.
        workspace_directory: Str<'a> = "workspaceDirectory",
        date_created: Timestamp = "dateCreated",
        /// Counts only the assistant's items.
        message_count: u64 = "messageCount",
        old_session_id: Str<'a> = "session_id",
        old_workspace_directory: Str<'a> = "workspace_directory",
        old_date_created: Timestamp = "date_created",
    }

    /// A message, with what the interface keeps about it.
    pub struct Item {
        message: Message<'a>,
        context_items: List<'a, ContextItem<'a>> = "contextItems",
        editor_state: EditorState<'a> = "editorState",
        /// Until July 2025.
        tool_call_state: ToolCallState<'a> = "toolCallState",
        tool_call_states: List<'a, ToolCallState<'a>> = "toolCallStates",
        prompt_logs: List<'a, PromptLog<'a>> = "promptLogs",
        reasoning: Reasoning<'a>,
        /// Stands for the conversation up to here.
        conversation_summary: Text<'a> = "conversationSummary",
        modifiers: Json<'a>,
        applied_rules: Json<'a> = "appliedRules",
        is_gathering_context: bool = "isGatheringContext",
    }

    /// The members of a [`Message`].
    pub struct Body {
        /// Absent from the CLI's messages.
        id: Str<'a>,
        content: Content<'a>,
        tool_calls: List<'a, ToolCall<'a>> = "toolCalls",
        tool_call_id: Str<'a> = "toolCallId",
        usage: Usage<'a>,
        signature: Text<'a>,
        redacted_thinking: Text<'a> = "redactedThinking",
        reasoning_details: Json<'a>,
        metadata: Json<'a>,
    }

    /// Prose.
    pub struct TextBlock {
        text: Text<'a>,
    }

    /// An image.
    pub struct ImageBlock {
        image_url: crate::formats::openai_chat::WrappedUrl<'a> = "imageUrl",
    }

    /// Something attached to a prompt, or a piece of a tool's output.
    pub struct ContextItem {
        content: Text<'a>,
        name: Str<'a>,
        description: Json<'a>,
        id: Json<'a>,
        uri: Uri<'a>,
        hidden: bool,
        /// How a command ended, in words.
        status: Str<'a>,
    }

    /// Where a [`ContextItem`] is from.
    pub struct Uri {
        kind: Str<'a> = "type",
        value: Str<'a>,
    }

    /// A node of the input box's ProseMirror document.
    pub struct EditorNode {
        kind: Str<'a> = "type",
        text: Text<'a>,
        attrs: EditorAttributes<'a>,
        content: List<'a, EditorNode<'a>>,
    }

    /// What an [`EditorNode`] holds besides text.
    pub struct EditorAttributes {
        /// The code of a `codeBlock`.
        item: ContextItem<'a>,
    }

    /// A call, and how far it got.
    pub struct ToolCallState {
        tool_call_id: Str<'a> = "toolCallId",
        tool_call: ToolCall<'a> = "toolCall",
        /// `generating`, `generated`, `calling`, `errored`, `done` or `canceled`.
        status: Str<'a>,
        parsed_args: Json<'a> = "parsedArgs",
        processed_args: Json<'a> = "processedArgs",
        output: List<'a, ContextItem<'a>>,
        tool: Tool<'a>,
    }

    /// The definition of a tool.
    pub struct Tool {
        /// Starts with `mcp://` for a tool of an MCP server.
        uri: Str<'a>,
        /// The server's name.
        group: Str<'a>,
    }

    /// A request and its answer, as text.
    pub struct PromptLog {
        model_title: Str<'a> = "modelTitle",
        model_provider: Str<'a> = "modelProvider",
        prompt: Text<'a>,
        completion: Text<'a>,
        completion_options: CompletionOptions<'a> = "completionOptions",
    }

    /// The settings of a request.
    pub struct CompletionOptions {
        model: Str<'a>,
    }

    /// Reasoning that the model wrote into its reply.
    pub struct Reasoning {
        active: bool,
        text: Text<'a>,
        start_at: Timestamp = "startAt",
        end_at: Timestamp = "endAt",
    }

    /// Tokens. The CLI spells those of one call as the provider does: the `call` members.
    pub struct Usage {
        prompt_tokens: u64 = "promptTokens",
        completion_tokens: u64 = "completionTokens",
        prompt_details: TokenDetails<'a> = "promptTokensDetails",
        completion_details: TokenDetails<'a> = "completionTokensDetails",
        /// In US dollars.
        total_cost: f64 = "totalCost",
        call_prompt_tokens: u64 = "prompt_tokens",
        call_completion_tokens: u64 = "completion_tokens",
        call_prompt_details: CallDetails<'a> = "prompt_tokens_details",
        call_completion_details: CallDetails<'a> = "completion_tokens_details",
        model: Str<'a>,
        /// Rounded to whole cents.
        cost_cents: f64,
    }

    /// Cached and reasoning tokens.
    pub struct TokenDetails {
        cached_tokens: u64 = "cachedTokens",
        cache_write_tokens: u64 = "cacheWriteTokens",
        reasoning_tokens: u64 = "reasoningTokens",
    }

    /// The same as the CLI writes them for one call.
    pub struct CallDetails {
        cached_tokens: u64,
        /// Only from Anthropic, whose prompt count leaves the cache out.
        cache_read_tokens: u64,
        cache_write_tokens: u64,
        reasoning_tokens: u64,
    }

    /// The history of 2023.
    pub struct Timeline {
        timeline: List<'a, Node<'a>>,
        current_index: i64,
    }

    /// A step of a [`Timeline`], and what came of it.
    pub struct Node {
        step: Step<'a>,
        observation: Observation<'a>,
        depth: u64,
        deleted: bool,
        active: bool,
        logs: Json<'a>,
        context_used: List<'a, ContextItem<'a>>,
    }

    /// Something that the person or Continue did.
    pub struct Step {
        name: Str<'a>,
        class_name: Str<'a>,
        hide: bool,
        /// What the interface showed.
        description: Text<'a>,
        user_input: Text<'a>,
        system_message: Text<'a>,
        chat_context: Json<'a>,
    }

    /// The outcome of a [`Step`].
    pub struct Observation {
        user_input: Text<'a>,
        error: Str<'a>,
    }
}

either! {
    /// The conversation.
    pub enum History("an array or an object") {
        /// Since 2024.
        Items(List<'a, Item<'a>>),
        /// In 2023.
        Timeline(Timeline<'a>),
    }

    /// What a message says.
    pub enum Content("a string or an array") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
    }

    /// The input box when a prompt was sent.
    pub enum EditorState("an object, a string or an array") {
        /// From an editor.
        Document(EditorNode<'a>),
        /// From the CLI.
        Copy(Content<'a>),
    }
}

tagged! {
    /// A message.
    pub enum Message("role") by "role" {
        User(Body<'a>) = "user",
        Assistant(Body<'a>) = "assistant",
        Thinking(Body<'a>) = "thinking",
        Tool(Body<'a>) = "tool",
        System(Body<'a>) = "system",
    }

    /// One block of content.
    pub enum Block("content block") by "type" {
        Text(TextBlock<'a>) = "text",
        Image(ImageBlock<'a>) = "imageUrl",
    }
}

native!(Session, known: |session| session.json().has("history"));
native!(SessionInfo, known: |info| info.json().has("title"));
native!(Item, known: |item| item.json().has("message"));
native!(Node, known: |node| node.json().has("step"));
