//! A tool call as the chat view showed it.

use super::{Extensions, Label, PullRequest, Resource};
use crate::container::json::{Json, List, Str, Text};

record! {
    /// A call's place, approval and display. The result's rounds have its true arguments.
    pub struct ToolInvocation {
        tool_call_id: Str<'a> = "toolCallId",
        /// The editor's name for the tool, which is often not the model's.
        tool_id: Str<'a> = "toolId",
        invocation_message: Label<'a> = "invocationMessage",
        past_tense_message: Label<'a> = "pastTenseMessage",
        origin_message: Label<'a> = "originMessage",
        is_confirmed: Approval<'a> = "isConfirmed",
        /// True even while it runs. It does not mean success.
        is_complete: bool = "isComplete",
        source: ToolSource<'a>,
        presentation: Str<'a>,
        result_details: ResultDetails<'a> = "resultDetails",
        data: ToolData<'a> = "toolSpecificData",
        generated_title: Str<'a> = "generatedTitle",
        /// The call that started the subagent which made this one.
        sub_agent_invocation_id: Str<'a> = "subAgentInvocationId",
        /// The older mark: the call follows the one that started its subagent.
        from_sub_agent: bool = "fromSubAgent",
    }

    /// Why a call was allowed or not.
    pub struct ApprovalReason {
        /// 0 denied, 1 not needed, 2 by a setting, 3 remembered, 4 by the person, 5 skipped.
        kind: i64 = "type",
        reason: Label<'a>,
        id: Str<'a>,
        scope: Str<'a>,
    }

    /// Where a tool comes from.
    pub struct ToolSource {
        /// `internal`, `external`, `extension`, `user` or `mcp`.
        kind: Str<'a> = "type",
        label: Str<'a>,
        server_label: Str<'a> = "serverLabel",
        extension_id: Json<'a> = "extensionId",
    }

    /// A call's input and output as text.
    pub struct InputOutput {
        input: Text<'a>,
        input_language: Str<'a> = "inputLanguage",
        output: ToolOutput<'a>,
        is_error: bool = "isError",
    }

    /// One piece of output.
    pub struct OutputItem {
        /// `embed`, `ref` or `data`; absent in some older items.
        kind: Str<'a> = "type",
        /// Base64, unless `isText`.
        value: Text<'a>,
        is_text: bool = "isText",
        base64_data: Text<'a> = "base64Data",
        mime_type: Str<'a> = "mimeType",
        uri: Resource<'a>,
    }

    /// A command in the terminal.
    pub struct Terminal {
        command_line: CommandLine<'a> = "commandLine",
        /// The old form of `commandLine`.
        command: Text<'a>,
        language: Str<'a>,
        cwd: Resource<'a>,
        intention: Str<'a>,
        is_background: bool = "isBackground",
        output: TerminalOutput<'a> = "terminalCommandOutput",
        state: TerminalState<'a> = "terminalCommandState",
        terminal_command_id: Str<'a> = "terminalCommandId",
        auto_approve_info: Label<'a> = "autoApproveInfo",
    }

    /// A command as the model wrote it, and as it was changed.
    pub struct CommandLine {
        original: Text<'a>,
        user_edited: Text<'a> = "userEdited",
        tool_edited: Text<'a> = "toolEdited",
        for_display: Text<'a> = "forDisplay",
    }

    /// What the terminal showed, with its escape codes.
    pub struct TerminalOutput {
        text: Text<'a>,
        truncated: bool,
        line_count: u64 = "lineCount",
    }

    /// How a command ended.
    pub struct TerminalState {
        exit_code: i64 = "exitCode",
        timestamp: f64,
        duration: f64,
    }

    /// The arguments of a call, typically to an MCP server.
    pub struct ToolInput {
        raw_input: Json<'a> = "rawInput",
        mcp_app_data: Json<'a> = "mcpAppData",
    }

    /// The agent's list of things to do.
    pub struct TodoList {
        items: List<'a, Todo<'a>> = "todoList",
    }

    /// One thing to do.
    pub struct Todo {
        id: Json<'a>,
        title: Str<'a>,
        status: Str<'a>,
    }

    /// A subagent's task and answer.
    pub struct Subagent {
        description: Str<'a>,
        agent_name: Str<'a> = "agentName",
        prompt: Text<'a>,
        result: Text<'a>,
        model_name: Str<'a> = "modelName",
        credits: f64,
        chat_resource: Json<'a> = "chatResource",
    }

    /// A call of another provider, as two strings.
    pub struct SimpleInvocation {
        input: Text<'a>,
        output: Text<'a>,
    }

    /// Files that a call found.
    pub struct Resources {
        values: List<'a, Resource<'a>>,
    }

    /// Choices put to the person.
    pub struct Choices {
        options: List<'a, Json<'a>>,
        modified_files: List<'a, Json<'a>> = "modifiedFiles",
    }
}

either! {
    /// Whether a call was allowed.
    pub enum Approval("a boolean or an object") {
        /// The older form.
        Plain(bool),
        /// With its reason.
        Reasoned(ApprovalReason<'a>),
    }

    /// What a call gave, for display.
    pub enum ResultDetails("an array or an object") {
        /// Files or places.
        Resources(List<'a, Resource<'a>>),
        /// Input and output.
        InputOutput(InputOutput<'a>),
    }

    /// The output in [`InputOutput`].
    pub enum ToolOutput("an array, an object or a string") {
        /// Pieces.
        Items(List<'a, OutputItem<'a>>),
        /// One piece of binary data.
        Data(OutputItem<'a>),
        /// Only text.
        Plain(Text<'a>),
    }
}

tagged! {
    /// What only some tools record.
    pub enum ToolData("tool data") by "kind" {
        Terminal(Terminal<'a>) = "terminal" | "terminal2",
        Input(ToolInput<'a>) = "input",
        TodoList(TodoList<'a>) = "todoList",
        Subagent(Subagent<'a>) = "subagent",
        Simple(SimpleInvocation<'a>) = "simpleToolInvocation",
        Resources(Resources<'a>) = "resources",
        Extensions(Extensions<'a>) = "extensions",
        PullRequest(PullRequest<'a>) = "pullRequest",
        Choices(Choices<'a>) = "modifiedFilesConfirmation" | "agentFeedbackReviewConfirmation",
        /// Known, and without members of interest.
        Marker(Json<'a>) = "search" | "generatedImage" | "sessionCreated" | "automationConfigured",
    }
}

impl<'a> Terminal<'a> {
    /// The command as the model wrote it, in either form.
    pub fn original_command(self) -> Option<Text<'a>> {
        self.command_line().and_then(CommandLine::original).or_else(|| self.command())
    }
}
