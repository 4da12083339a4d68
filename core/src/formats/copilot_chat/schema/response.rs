//! What the chat view showed of an answer.

use super::{Label, Markdown, Pieces, Range, Resource, ToolInvocation, Uri};
use crate::container::json::{Json, List, Str, Text};

either! {
    /// The `response` of a request.
    pub enum Response("an array, a string or an object") {
        /// Its parts, in the order shown.
        Parts(List<'a, ResponsePart<'a>>),
        /// A lone part, such as the bare string of the oldest data.
        Lone(ResponsePart<'a>),
    }
}

tagged! {
    /// One part of an answer.
    pub enum ResponsePart("response part") by "kind" {
        MarkdownContent(MarkdownContent<'a>) = "markdownContent" | "markdownVuln",
        /// A link inside a sentence.
        InlineReference(InlineReference<'a>) = "inlineReference",
        Thinking(Thinking<'a>) = "thinking",
        ToolInvocation(ToolInvocation<'a>) = "toolInvocationSerialized",
        /// A spinner, not a call.
        PrepareToolInvocation(PrepareToolInvocation<'a>) = "prepareToolInvocation",
        TextEditGroup(TextEditGroup<'a>) = "textEditGroup",
        NotebookEditGroup(NotebookEditGroup<'a>) = "notebookEditGroup",
        WorkspaceEdit(WorkspaceEdit<'a>) = "workspaceEdit",
        ExternalEdit(ExternalEdit<'a>) = "externalEdit",
        CodeblockUri(CodeblockUri<'a>) = "codeblockUri",
        UndoStop(UndoStop<'a>) = "undoStop",
        TreeData(TreeData<'a>) = "treeData",
        MultiDiff(MultiDiff<'a>) = "multiDiffData",
        Progress(Notice<'a>) = "progressMessage" | "progressTask" | "progressTaskSerialized",
        Notice(Notice<'a>) = "warning" | "info" | "systemNotification",
        Confirmation(Confirmation<'a>) = "confirmation",
        Elicitation(Elicitation<'a>) = "elicitationSerialized",
        QuestionCarousel(QuestionCarousel<'a>) = "questionCarousel",
        PlanReview(PlanReview<'a>) = "planReview",
        Hook(Hook<'a>) = "hook",
        AutoModeResolution(AutoModeResolution<'a>) = "autoModeResolution",
        McpStatus(McpStatus<'a>) = "mcpServersStarting" | "mcpServersStartingSlow" | "mcpAuthenticationRequired",
        Command(CommandButton<'a>) = "command",
        Extensions(Extensions<'a>) = "extensions",
        PullRequest(PullRequest<'a>) = "pullRequest",
        /// Known, and without members of interest.
        Marker(Json<'a>) = "disabledClaudeHooks" | "voiceProgress",
    } else {
        /// Prose. It has no `kind`.
        Markdown(Markdown<'a>) if "value",
        /// A tree of files, as flat files write it.
        FileTree(FileTree<'a>) if "label",
        /// Prose in the oldest data.
        Plain(Text<'a>),
    }
}

record! {
    /// Prose in a wrapper.
    pub struct MarkdownContent {
        content: Label<'a>,
        inline_references: Json<'a> = "inlineReferences",
        vulnerabilities: List<'a, Json<'a>>,
    }

    /// A link to a file or symbol.
    pub struct InlineReference {
        target: Resource<'a> = "inlineReference",
        name: Str<'a>,
        resolve_id: Str<'a> = "resolveId",
    }

    /// Reasoning. Most are empty, and only close a block.
    pub struct Thinking {
        value: Pieces<'a>,
        id: Text<'a>,
        metadata: Json<'a>,
        generated_title: Str<'a> = "generatedTitle",
        reasoning_duration_ms: f64 = "reasoningDurationMs",
    }

    /// The announcement of a call.
    pub struct PrepareToolInvocation {
        tool_name: Str<'a> = "toolName",
    }

    /// Changes to one text file. They hold only the new text.
    pub struct TextEditGroup {
        uri: Uri<'a>,
        /// Batches, applied in order. The edits of one batch refer to the same text.
        edits: List<'a, List<'a, TextEdit<'a>>>,
        done: bool,
        state: Json<'a>,
        is_external_edit: bool = "isExternalEdit",
    }

    /// One replaced range.
    pub struct TextEdit {
        text: Text<'a>,
        range: Range<'a>,
    }

    /// Changes to one notebook.
    pub struct NotebookEditGroup {
        uri: Uri<'a>,
        edits: List<'a, Json<'a>>,
        done: bool,
    }

    /// Files that were created, deleted or renamed.
    pub struct WorkspaceEdit {
        edits: List<'a, FileOperation<'a>>,
    }

    /// A creation has only the new resource, and a deletion only the old.
    pub struct FileOperation {
        old_resource: Uri<'a> = "oldResource",
        new_resource: Uri<'a> = "newResource",
    }

    /// A change that another process made.
    pub struct ExternalEdit {
        uri: Uri<'a>,
        /// `create`, `delete`, `rename` or `edit`.
        edit_kind: Str<'a> = "editKind",
        original_uri: Uri<'a> = "originalUri",
        before_content_uri: Uri<'a> = "beforeContentUri",
        after_content_uri: Uri<'a> = "afterContentUri",
        diff: Json<'a>,
        undo_stop_id: Str<'a> = "undoStopId",
    }

    /// The file that a code block is about.
    pub struct CodeblockUri {
        uri: Uri<'a>,
        is_edit: bool = "isEdit",
        undo_stop_id: Str<'a> = "undoStopId",
        sub_agent_invocation_id: Str<'a> = "subAgentInvocationId",
    }

    /// A point to which edits can be undone.
    pub struct UndoStop {
        id: Str<'a>,
    }

    /// A tree of files, as logs write it.
    pub struct TreeData {
        tree: FileTree<'a> = "treeData",
    }

    /// A file or folder and what is under it.
    pub struct FileTree {
        label: Str<'a>,
        uri: Uri<'a>,
        children: List<'a, FileTree<'a>>,
    }

    /// A summary of changes to several files.
    pub struct MultiDiff {
        data: Json<'a> = "multiDiffData",
        collapsed: bool,
        read_only: bool = "readOnly",
    }

    /// A line of status.
    pub struct Notice {
        content: Label<'a>,
        progress: Json<'a>,
    }

    /// A question with buttons. A press starts a new turn.
    pub struct Confirmation {
        title: Label<'a>,
        message: Label<'a>,
        data: Json<'a>,
        buttons: List<'a, Json<'a>>,
        is_used: bool = "isUsed",
    }

    /// A tool's question to the person.
    pub struct Elicitation {
        title: Label<'a>,
        message: Label<'a>,
        subtitle: Label<'a>,
        source: Json<'a>,
        /// `accepted` or `rejected`.
        state: Str<'a>,
        is_hidden: bool = "isHidden",
        accepted_result: Json<'a> = "acceptedResult",
    }

    /// Several questions, and the person's answers.
    pub struct QuestionCarousel {
        questions: List<'a, Question<'a>>,
        allow_skip: bool = "allowSkip",
        /// The answers, by the id of the question.
        data: Json<'a>,
        is_used: bool = "isUsed",
    }

    /// One question of a carousel.
    pub struct Question {
        id: Str<'a>,
        kind: Str<'a> = "type",
        title: Str<'a>,
        message: Label<'a>,
        options: List<'a, Json<'a>>,
        default_value: Json<'a> = "defaultValue",
    }

    /// A plan for the person to accept.
    pub struct PlanReview {
        title: Str<'a>,
        content: Text<'a>,
        actions: List<'a, Json<'a>>,
        plan_uri: Resource<'a> = "planUri",
        data: Json<'a>,
        is_used: bool = "isUsed",
    }

    /// What a hook had to say.
    pub struct Hook {
        hook_type: Str<'a> = "hookType",
        stop_reason: Str<'a> = "stopReason",
        system_message: Str<'a> = "systemMessage",
        tool_display_name: Str<'a> = "toolDisplayName",
        sub_agent_invocation_id: Str<'a> = "subAgentInvocationId",
    }

    /// The model that "Auto" chose.
    pub struct AutoModeResolution {
        resolved_model: Str<'a> = "resolvedModel",
        resolved_model_name: Str<'a> = "resolvedModelName",
        predicted_label: Str<'a> = "predictedLabel",
        confidence: f64,
        /// `{id, name}`, in place of the other members.
        resolved: Json<'a>,
    }

    /// The state of MCP servers.
    pub struct McpStatus {
        did_start_server_ids: List<'a, Str<'a>> = "didStartServerIds",
        servers: Json<'a>,
    }

    /// A button that runs a command of the editor.
    pub struct CommandButton {
        command: Json<'a>,
        additional_commands: List<'a, Json<'a>> = "additionalCommands",
    }

    /// Extensions on offer.
    pub struct Extensions {
        extensions: List<'a, Str<'a>>,
    }

    /// A pull request that was opened.
    pub struct PullRequest {
        title: Str<'a>,
        description: Str<'a>,
        author: Str<'a>,
        link_tag: Str<'a> = "linkTag",
        uri: Uri<'a>,
    }
}

impl<'a> Response<'a> {
    /// The parts, in either form.
    pub fn parts(self) -> impl Iterator<Item = ResponsePart<'a>> {
        let (list, lone) = match self {
            Self::Parts(list) => (Some(list), None),
            Self::Lone(part) => (None, Some(part)),
        };
        List::each(list).chain(lone)
    }
}
