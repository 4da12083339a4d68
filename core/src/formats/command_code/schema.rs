use crate::container::json::{Json, List, Str, Text};
use crate::formats::{ai_sdk, anthropic};
use crate::model::Timestamp;

tagged! {
    /// A line of a transcript.
    pub enum Record("record") by "type" {
        Header(Header<'a>) = "session",
        Message(MessageEntry<'a>) = "message",
        Setting(Setting<'a>) = "model_change" | "effort_change",
        Compaction(Summary<'a>) = "compaction",
        BranchSummary(Summary<'a>) = "branch_summary",
        Custom(Custom<'a>) = "custom",
        CustomMessage(Custom<'a>) = "custom_message",
        SessionInfo(SessionInfo<'a>) = "session_info",
        Label(Label<'a>) = "label",
    } else {
        /// A message of version 1 or 2.
        Flat(FlatMessage<'a>) if "role",
    }

    /// One block of content.
    pub enum Block("content block") by "type" {
        /// Versions 1 and 3.
        Anthropic(anthropic::Block<'a>) = "text" | "thinking" | "redacted_thinking" | "tool_use"
            | "tool_result" | "document",
        /// Version 2.
        AiSdk(ai_sdk::Block<'a>) = "reasoning" | "tool-call" | "tool-result" | "file",
        Image(Image<'a>) = "image",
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

record! {
    /// A picture.
    pub struct Image {
        /// Versions 1 and 3.
        source: anthropic::MediaSource<'a>,
        /// Version 2: a data URL.
        image: Text<'a>,
        mime_type: Str<'a> = "mimeType",
    }

    /// The first line of version 3.
    pub struct Header {
        version: u64,
        id: Str<'a>,
        timestamp: Timestamp,
        cwd: Str<'a>,
        /// The path of the transcript that this one was forked from.
        parent_session: Str<'a> = "parentSession",
    }

    /// What the other lines share.
    pub struct Entry {
        id: Str<'a>,
        parent_id: Str<'a> = "parentId",
        timestamp: Timestamp,
    }

    /// A message of version 3.
    pub struct MessageEntry extends entry: Entry<'a> {
        message: Message<'a>,
        usage: Usage<'a>,
        model: Str<'a>,
        effort: Str<'a>,
    }

    /// What was said.
    pub struct Message {
        role: Str<'a>,
        content: Content<'a>,
        meta: Meta<'a>,
    }

    /// A message of version 1 or 2.
    pub struct FlatMessage extends entry: Entry<'a> {
        session_id: Str<'a> = "sessionId",
        role: Str<'a>,
        content: Content<'a>,
        /// `-` outside a repository.
        git_branch: Str<'a> = "gitBranch",
        metadata: Meta<'a>,
    }

    /// Where a message came from.
    pub struct Meta {
        version: u64,
        source: Str<'a>,
        entrypoint: Str<'a>,
        cwd: Str<'a>,
        created_at: Timestamp = "createdAt",
        message_id: Str<'a> = "messageId",
        is_meta: bool = "isMeta",
        is_automated: bool = "isAutomated",
        is_summary: bool = "isSummary",
        injected: Json<'a>,
        hook_contexts: Json<'a> = "hookContexts",
    }

    /// What a reply cost.
    pub struct Usage {
        /// It includes cache reads and writes.
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
        cache_read_tokens: u64 = "cacheReadTokens",
        cache_write_tokens: u64 = "cacheWriteTokens",
        cache_write_tokens_1h: u64 = "cacheWriteTokens1h",
        cost_usd: f64 = "costUsd",
    }

    /// A change of the model or of its effort.
    pub struct Setting extends entry: Entry<'a> {
        model: Str<'a>,
        effort: Str<'a>,
    }

    /// A summary of earlier messages, or of a branch that was left.
    pub struct Summary extends entry: Entry<'a> {
        summary: Text<'a>,
        first_kept_entry_id: Str<'a> = "firstKeptEntryId",
        tokens_before: u64 = "tokensBefore",
        strip_thinking_from_kept: bool = "stripThinkingFromKept",
        from_id: Str<'a> = "fromId",
        details: Json<'a>,
        from_mod: Json<'a> = "fromMod",
    }

    /// An extension's state, or its message to the model.
    pub struct Custom extends entry: Entry<'a> {
        custom_type: Str<'a> = "customType",
        data: Json<'a>,
        content: Content<'a>,
        display: bool,
        details: Json<'a>,
    }

    /// The session's name.
    pub struct SessionInfo extends entry: Entry<'a> {
        name: Str<'a>,
    }

    /// A bookmark.
    pub struct Label extends entry: Entry<'a> {
        target_id: Str<'a> = "targetId",
        label: Str<'a>,
    }

    /// `<id>.meta.json`.
    pub struct SessionMeta {
        title: Str<'a>,
        user_renamed: bool = "userRenamed",
        model: Str<'a>,
        created_at: Timestamp = "createdAt",
        parent_session_id: Str<'a> = "parentSessionId",
        forked_at: Timestamp = "forkedAt",
    }
}

native!(Record, known: |record| !matches!(record, Record::Unknown(_)) && record.json().has("timestamp"));
native!(SessionMeta, known: |meta| meta.json().has("title"));
