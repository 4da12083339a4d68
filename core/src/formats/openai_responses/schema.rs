use crate::container::json::{Json, List, Str, Text};

tagged! {
    /// One thing that the model saw or produced.
    pub enum Item("item") by "type" {
        Message(Message<'a>) = "message",
        Reasoning(Reasoning<'a>) = "reasoning",
        Call(Call<'a>) = "function_call" | "custom_tool_call" | "local_shell_call" | "tool_search_call",
        Output(Output<'a>) = "function_call_output" | "custom_tool_call_output" | "local_shell_call_output"
            | "tool_search_output",
        /// A search that the provider ran. No item holds its result.
        WebSearch(Call<'a>) = "web_search_call",
        Image(Image<'a>) = "image_generation_call",
        /// A message from one agent to another.
        AgentMessage(Message<'a>) = "agent_message",
        /// A summary that only the provider can read.
        Compaction(Json<'a>) = "compaction" | "compaction_summary" | "context_compaction",
        /// The client's own state.
        Bookkeeping(Json<'a>) = "ghost_snapshot" | "configuration_update" | "additional_tools",
    }
}

either! {
    /// What a message or an output says.
    pub enum Content("a string or blocks") {
        /// Only prose.
        Text(Text<'a>),
        /// Blocks.
        Blocks(List<'a, Block<'a>>),
        /// One block.
        Block(Block<'a>),
    }
}

record! {
    /// Words from a role, or from another agent.
    pub struct Message {
        id: Str<'a>,
        role: Str<'a>,
        content: Content<'a>,
        /// `commentary` or `final_answer`.
        phase: Str<'a>,
        author: Str<'a>,
        recipient: Str<'a>,
        passthrough: Passthrough<'a> = "internal_chat_message_metadata_passthrough",
    }

    /// What Codex notes about an item.
    pub struct Passthrough {
        turn_id: Str<'a>,
        /// Where each block comes from: `user.text`, `environments.environment_context`, …
        content_item_kinds: List<'a, Str<'a>>,
    }

    /// Text, an image or a file.
    pub struct Block {
        kind: Str<'a> = "type",
        text: Text<'a>,
        refusal: Text<'a>,
        image_url: Text<'a>,
        filename: Str<'a>,
        encrypted_content: Text<'a>,
    }

    /// The model's reasoning, often with nothing readable.
    pub struct Reasoning {
        id: Str<'a>,
        summary: Content<'a>,
        content: Content<'a>,
        encrypted_content: Text<'a>,
    }

    /// A call of a tool.
    pub struct Call {
        id: Str<'a>,
        call_id: Str<'a>,
        name: Str<'a>,
        namespace: Str<'a>,
        /// Usually JSON inside a string, and not always valid.
        arguments: Json<'a>,
        /// The free text of a custom tool.
        input: Text<'a>,
        action: Json<'a>,
        status: Str<'a>,
    }

    /// The answer to a call. It has no error flag.
    pub struct Output {
        id: Str<'a>,
        call_id: Str<'a>,
        /// The tool, in builds that can leave out `call_id`.
        name: Str<'a>,
        output: Content<'a>,
        tools: Json<'a>,
    }

    /// A generated image.
    pub struct Image {
        id: Str<'a>,
        status: Str<'a>,
        revised_prompt: Str<'a>,
        /// Base64.
        result: Text<'a>,
    }
}
