use crate::container::json::{Json, List, Str, Text};
use crate::formats::kiro::{Charge, Content};
use crate::model::Timestamp;

record! {
    /// `workspace-sessions/<workspace>/<id>.json`.
    pub struct Session {
        session_id: Str<'a> = "sessionId",
        title: Str<'a>,
        workspace_directory: Str<'a> = "workspaceDirectory",
        selected_model: Str<'a> = "selectedModel",
        history: List<'a, Entry<'a>>,
    }

    /// One element of `sessions.json`.
    pub struct IndexEntry {
        session_id: Str<'a> = "sessionId",
        date_created: Timestamp = "dateCreated",
        workspace_directory: Str<'a> = "workspaceDirectory",
    }

    /// A prompt, or the stub of a response.
    pub struct Entry {
        message: Message<'a>,
        execution_id: Str<'a> = "executionId",
        prompt_logs: List<'a, PromptLog<'a>> = "promptLogs",
    }

    /// A message.
    pub struct Message {
        id: Str<'a>,
        /// `user` or `assistant`; in a `.chat` file `human`, `bot` or `tool`.
        role: Str<'a>,
        content: Content<'a>,
        is_hidden: bool = "isHidden",
    }

    /// A request to the model.
    pub struct PromptLog {
        completion: Text<'a>,
    }

    /// The work of one turn, in a file of its own.
    pub struct Execution {
        execution_id: Str<'a> = "executionId",
        chat_session_id: Str<'a> = "chatSessionId",
        /// `succeed`, `running`, `aborted` and more.
        status: Str<'a>,
        start_time: Timestamp = "startTime",
        end_time: Timestamp = "endTime",
        usage_summary: List<'a, Charge<'a>> = "usageSummary",
        actions: List<'a, Action<'a>>,
    }

    /// Prose, reasoning or the use of a tool.
    pub struct Action {
        id: Str<'a> = "actionId",
        /// `say`, `reasoning`, `summarization`, `model`, or a tool.
        kind: Str<'a> = "actionType",
        state: Str<'a> = "actionState",
        emitted_at: Timestamp = "emittedAt",
        /// An [`ActionInput`] for some tools.
        input: Json<'a>,
        /// The arguments as the model wrote them.
        raw_input: Json<'a> = "rawInput",
        /// An [`ActionOutput`], as a rule.
        output: Json<'a>,
        error_message: Str<'a> = "errorMessage",
    }

    /// What an edit or an MCP tool was given.
    pub struct ActionInput {
        file: Str<'a>,
        original_content: Text<'a> = "originalContent",
        modified_content: Text<'a> = "modifiedContent",
        server_name: Str<'a> = "serverName",
        tool_name: Str<'a> = "toolName",
        tool_args: Json<'a> = "toolArgs",
    }

    /// What an action gave.
    pub struct ActionOutput {
        message: Json<'a>,
        content: Json<'a>,
        output: Json<'a>,
        response: Json<'a>,
        exit_code: i64 = "exitCode",
    }

    /// `<workspace>/<id>.chat`.
    pub struct ChatFile {
        execution_id: Str<'a> = "executionId",
        chat: List<'a, Message<'a>>,
        metadata: ChatMetadata<'a>,
    }

    /// When a chat ran, and with which model.
    pub struct ChatMetadata {
        model_id: Str<'a> = "modelId",
        start_time: Timestamp = "startTime",
        end_time: Timestamp = "endTime",
    }
}

native!(Session, known: |session| session.json().has("history"));
native!(IndexEntry, known: |entry| entry.json().has("sessionId"));
native!(Entry, known: |entry| entry.json().has("message"));
native!(Message, known: |message| message.json().has("role"));
native!(Execution, known: |execution| execution.json().has("actions"));
native!(Action, known: |action| action.json().has("actionType"));
native!(ChatFile, known: |file| file.json().has("chat"));
