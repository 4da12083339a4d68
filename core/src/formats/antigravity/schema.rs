use crate::container::json::{Json, List, Map, Str, Text};
use crate::model::Timestamp;

tagged! {
    /// A line of a transcript.
    pub enum Record("step") by "type" {
        /// A prompt, inside `<USER_REQUEST>`.
        Input(Step<'a>) = "USER_INPUT",
        /// One model call.
        Response(Step<'a>) = "PLANNER_RESPONSE",
        /// What a tool gave. It does not name its call.
        Result(Step<'a>) = "RUN_COMMAND" | "VIEW_FILE" | "LIST_DIRECTORY" | "CODE_ACTION"
            | "GREP_SEARCH" | "GENERIC" | "SEARCH_WEB" | "READ_URL_CONTENT" | "GENERATE_IMAGE"
            | "ASK_QUESTION" | "MCP_TOOL" | "INVOKE_SUBAGENT" | "BROWSER_SUBAGENT" | "FIND"
            | "COMMAND_STATUS" | "SEND_COMMAND_INPUT" | "TASK_BOUNDARY" | "NOTIFY_USER",
        /// A failure. It may stand in for the result of a malformed call.
        Error(Step<'a>) = "ERROR_MESSAGE",
        /// Text from the client or from another agent.
        Injected(Step<'a>) = "CONVERSATION_HISTORY" | "EPHEMERAL_MESSAGE" | "SYSTEM_MESSAGE",
        /// A title or a summary.
        Checkpoint(Step<'a>) = "CHECKPOINT",
    }
}

record! {
    /// The members of every kind of line.
    pub struct Step {
        /// Lines are written as steps end, so this may go back.
        step_index: i64,
        /// `USER_EXPLICIT`, `MODEL` or `SYSTEM`.
        source: Str<'a>,
        /// `DONE` also for a command that failed.
        status: Str<'a>,
        created_at: Timestamp,
        content: Text<'a>,
        thinking: Text<'a>,
        tool_calls: List<'a, ToolCall<'a>>,
        error: Text<'a>,
        truncated_fields: List<'a, Str<'a>>,
        /// Only in newer transcripts. It excludes the cache.
        input_tokens: u64,
        cache_read_tokens: u64,
        output_tokens: u64,
    }

    /// A call of a tool.
    pub struct ToolCall {
        name: Str<'a>,
        /// In `transcript.jsonl`, each value is JSON inside a string.
        args: Json<'a>,
    }

    /// The arguments of the tools that run commands and change files.
    pub(crate) struct Arguments {
        cwd: Str<'a> = "Cwd",
        target_file: Str<'a> = "TargetFile",
        code_content: Str<'a> = "CodeContent",
        overwrite: bool = "Overwrite",
        target_content: Str<'a> = "TargetContent",
        replacement_content: Str<'a> = "ReplacementContent",
        replacement_chunks: List<'a, Arguments<'a>> = "ReplacementChunks",
    }

    /// A line of `history.jsonl`.
    pub struct HistoryEntry {
        display: Str<'a>,
        timestamp: Timestamp,
        workspace: Str<'a>,
        /// A conversation's first prompt lacks it.
        conversation_id: Str<'a> = "conversationId",
    }

    /// `cache/conversation_metadata.json`.
    pub struct ConversationCache {
        conversations: Map<'a, CachedConversation<'a>>,
    }

    /// An entry of the cache.
    pub struct CachedConversation {
        summary: ConversationSummary<'a>,
    }

    /// What the list of conversations shows.
    pub struct ConversationSummary {
        title: Str<'a> = "Title",
        workspace_uris: List<'a, Str<'a>> = "WorkspaceURIs",
    }

    /// `subagents/<id>.json`, in the folder of the conversation that started it.
    pub struct Subagent {
        conversation_id: Str<'a> = "conversationId",
        descriptor: SubagentDescriptor<'a> = "subagentDescriptor",
        spawn_step_index: i64 = "spawnStepIndex",
    }

    /// What a subagent is.
    pub struct SubagentDescriptor {
        type_name: Str<'a> = "typeName",
        role: Str<'a>,
    }
}

native!(Record, known: |it| it.json().has("step_index"));
native!(HistoryEntry, known: |it| it.json().has("display"));
native!(ConversationCache, known: |it| it.json().has("conversations"));
native!(Subagent, known: |it| it.json().has("conversationId"));
