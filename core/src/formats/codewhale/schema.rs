use crate::container::json::{Json, List, Str, Text};
use crate::formats::{anthropic, openai_chat};
use crate::model::Timestamp;

record! {
    /// A session's file.
    pub struct Session {
        schema_version: u64,
        metadata: Metadata<'a>,
        /// The conversation as it stands: the journal's active branch.
        messages: List<'a, Message<'a>>,
        system_prompt: Text<'a>,
        journal: Journal<'a>,
        leaf_id: Str<'a>,
        context_references: List<'a, ContextReference<'a>>,
        artifacts: List<'a, Artifact<'a>>,
        approval_receipts: Json<'a>,
        work_state: Json<'a>,
        window_title: Str<'a>,
    }

    /// What is known of a session as a whole.
    pub struct Metadata {
        id: Str<'a>,
        title: Str<'a>,
        created_at: Timestamp,
        updated_at: Timestamp,
        message_count: u64,
        /// Input and output together.
        total_tokens: u64,
        /// The last one chosen, or `auto`.
        model: Str<'a>,
        model_provider: Str<'a>,
        workspace: Str<'a>,
        mode: Str<'a>,
        cost: Cost<'a>,
        parent_session_id: Str<'a>,
        forked_from_message_count: u64,
        cumulative_turn_secs: u64,
        archived: bool,
        spawn_depth: u64,
    }

    /// What a session has cost. A fork starts with its parent's figures.
    pub struct Cost {
        session_cost_usd: f64,
        subagent_cost_usd: f64,
        /// The same in yuan, and no addition.
        session_cost_cny: f64,
        subagent_cost_cny: f64,
        priced_turns: u64,
        unpriced_turns: u64,
    }

    /// A message.
    pub struct Message {
        /// `user`, `assistant`, `assistant_interrupted`, `system` or `developer`.
        role: Str<'a>,
        content: List<'a, Block<'a>>,
    }

    /// Every branch of the conversation.
    pub struct Journal {
        entries: List<'a, Entry<'a>>,
        leaf_id: Str<'a>,
    }

    /// An entry's place in the tree. Ids and times may be made afresh at each save.
    pub struct Link {
        id: Str<'a>,
        parent_id: Str<'a>,
        created_at: Timestamp,
    }

    /// An entry that holds a message.
    pub struct MessageEntry extends link: Link<'a> {
        message: Message<'a>,
    }

    /// An entry that holds one text, in one of these members.
    pub struct TextEntry extends link: Link<'a> {
        text: Text<'a>,
        content: Text<'a>,
        summary: Text<'a>,
    }

    /// Something that a prompt mentions.
    pub struct ContextReference {
        message_index: u64,
        reference: Reference<'a>,
    }

    /// What is mentioned.
    pub struct Reference {
        kind: Str<'a>,
        label: Str<'a>,
        target: Str<'a>,
        included: bool,
    }

    /// A long output, kept in a file of its own.
    pub struct Artifact {
        id: Str<'a>,
        tool_call_id: Str<'a>,
        tool_name: Str<'a>,
        byte_size: u64,
        preview: Text<'a>,
        storage_path: Str<'a>,
    }

    /// A workspace's `subagents.v1.json`.
    pub struct SubagentState {
        schema_version: u64,
        agents: List<'a, Subagent<'a>>,
    }

    /// A subagent.
    pub struct Subagent {
        id: Str<'a>,
        owner_session_id: Str<'a>,
        agent_type: Json<'a>,
        nickname: Str<'a>,
        prompt: Text<'a>,
        model: Str<'a>,
        status: Json<'a>,
        result: Text<'a>,
        steps_taken: u64,
        duration_ms: u64,
        updated_at_ms: Timestamp,
        fork_context: bool,
    }

    /// The first line of a subagent's transcript.
    pub struct TranscriptHeader {
        schema_version: u64,
        agent_id: Str<'a>,
    }

    /// Any other line.
    pub struct TranscriptMessage {
        index: u64,
        message: Message<'a>,
    }
}

tagged! {
    /// One block of content.
    pub enum Block("content block") by "type" {
        Text(anthropic::TextBlock<'a>) = "text",
        Thinking(anthropic::Thinking<'a>) = "thinking",
        ToolUse(anthropic::ToolUse<'a>) = "tool_use" | "server_tool_use",
        ToolResult(anthropic::ToolResult<'a>) = "tool_result",
        ServerToolResult(anthropic::ServerToolResult<'a>) = "tool_search_tool_result" | "code_execution_tool_result",
        Image(openai_chat::Block<'a>) = "image_url",
    }

    /// An entry of the journal.
    pub enum Entry("journal entry") by "kind" {
        Message(MessageEntry<'a>) = "message",
        User(TextEntry<'a>) = "user",
        Assistant(TextEntry<'a>) = "assistant",
        System(TextEntry<'a>) = "system",
        Compaction(TextEntry<'a>) = "compaction",
        BranchSummary(TextEntry<'a>) = "branch_summary",
    }

    /// A line of a subagent's transcript.
    pub enum TranscriptRecord("transcript record") by "kind" {
        Header(TranscriptHeader<'a>) = "subagent_transcript_header",
        Message(TranscriptMessage<'a>) = "message",
    }
}

native!(Session, known: |session| session.json().has("metadata"));
native!(Message, known: |message| message.json().has("role"));
native!(Entry, known: |entry| !matches!(entry, Entry::Unknown(_)));
native!(SubagentState, known: |state| state.json().has("agents"));
native!(Subagent, known: |agent| agent.json().has("prompt"));
native!(TranscriptRecord, known: |record| !matches!(record, TranscriptRecord::Unknown(_)));
