//! The values in the editor's `state.vscdb`.

use crate::container::json::{Json, List, Map, Str, Text};
use crate::formats::support::paths;
use crate::model::Timestamp;

record! {
    /// A conversation: the row `composerData:<id>`. An entry of an index has some of its members.
    pub struct Composer {
        version: u64 = "_v",
        composer_id: Str<'a> = "composerId",
        name: Str<'a>,
        subtitle: Str<'a>,
        created_at: Timestamp = "createdAt",
        last_updated_at: Timestamp = "lastUpdatedAt",
        /// The bubbles, before each had its own row.
        conversation: List<'a, Bubble<'a>>,
        /// The order of the bubbles, unless `composerConvHeaders:<id>:<n>` rows hold it.
        headers: List<'a, BubbleHeader<'a>> = "fullConversationHeadersOnly",
        /// `~` and the base64 of a protobuf that names `agentKv:blob:` rows.
        conversation_state: Text<'a> = "conversationState",
        capabilities: List<'a, Capability<'a>>,
        /// The unsent draft.
        text: Text<'a>,
        status: Str<'a>,
        unified_mode: Json<'a> = "unifiedMode",
        /// The model that is picked now.
        model_config: ModelInfo<'a> = "modelConfig",
        is_archived: bool = "isArchived",
        is_draft: bool = "isDraft",
        workspace_identifier: WorkspaceIdentifier<'a> = "workspaceIdentifier",
        created_on_branch: Str<'a> = "createdOnBranch",
        tracked_git_repos: List<'a, Repository<'a>> = "trackedGitRepos",
        subagent_info: SubagentInfo<'a> = "subagentInfo",
        subagent_composer_ids: List<'a, Str<'a>> = "subagentComposerIds",
        /// Parallel attempts at one prompt.
        sub_composer_ids: List<'a, Str<'a>> = "subComposerIds",
        /// The size of the context now, which is no spend.
        context_tokens_used: u64 = "contextTokensUsed",
        /// By model.
        usage_data: Map<'a, Spend<'a>> = "usageData",
        todos: Json<'a>,
    }

    /// The keys `composer.composerData` of a workspace and `composer.composerHeaders`.
    pub struct ComposerIndex {
        all_composers: List<'a, Composer<'a>> = "allComposers",
        selected_composer_ids: List<'a, Str<'a>> = "selectedComposerIds",
    }

    /// The chats of a workspace, from before composers.
    pub struct ChatPanel {
        tabs: List<'a, Tab<'a>>,
    }

    /// One chat of the panel.
    pub struct Tab {
        tab_id: Str<'a> = "tabId",
        chat_title: Str<'a> = "chatTitle",
        last_send_time: Timestamp = "lastSendTime",
        bubbles: List<'a, Bubble<'a>>,
    }

    /// A bubble's place in its conversation.
    pub struct BubbleHeader {
        bubble_id: Str<'a> = "bubbleId",
        speaker: Speaker<'a> = "type",
        grouping: Grouping<'a>,
    }

    /// How a bubble is shown.
    pub struct Grouping {
        is_renderable: bool = "isRenderable",
    }

    /// A prompt, or one piece of a reply: the row `bubbleId:<conversation>:<id>`.
    pub struct Bubble {
        version: u64 = "_v",
        speaker: Speaker<'a> = "type",
        /// The row's key counts where the two differ.
        bubble_id: Str<'a> = "bubbleId",
        /// In the chat panel.
        id: Str<'a>,
        text: Text<'a>,
        /// In the chat panel.
        raw_text: Text<'a> = "rawText",
        /// The editor's tree, as JSON in a string.
        rich_text: Json<'a> = "richText",
        is_simulated_msg: bool = "isSimulatedMsg",
        created_at: Timestamp = "createdAt",
        timing_info: Timing<'a> = "timingInfo",
        turn_duration_ms: f64 = "turnDurationMs",
        request_id: Str<'a> = "requestId",
        usage_uuid: Str<'a> = "usageUuid",
        server_bubble_id: Str<'a> = "serverBubbleId",
        /// On the first bubbles of a turn only.
        model_info: ModelInfo<'a> = "modelInfo",
        /// In the chat panel.
        model_type: Str<'a> = "modelType",
        /// 15 for a tool, 22 for a compaction, 30 for reasoning.
        capability_type: i64 = "capabilityType",
        thinking: Thinking<'a>,
        tool_former_data: ToolData<'a> = "toolFormerData",
        token_count: TokenCount<'a> = "tokenCount",
        error_details: ErrorDetails<'a> = "errorDetails",
        context: Selections<'a>,
        attached_code_chunks: List<'a, Selection<'a>> = "attachedCodeChunks",
        attached_files: List<'a, Selection<'a>> = "attachedFileCodeChunksMetadataOnly",
        images: List<'a, Selection<'a>>,
        cursor_rules: List<'a, Json<'a>> = "cursorRules",
        /// Copies of the code in the text.
        code_blocks: Json<'a> = "codeBlocks",
    }

    /// When a turn ran.
    pub struct Timing {
        /// In some builds, the milliseconds since the window opened.
        client_start_time: f64 = "clientStartTime",
        client_rpc_send_time: Timestamp = "clientRpcSendTime",
        client_end_time: Timestamp = "clientEndTime",
    }

    /// A model.
    pub struct ModelInfo {
        /// `default` where Cursor chooses.
        model_name: Str<'a> = "modelName",
    }

    /// Reasoning. It may have only a signature.
    pub struct Thinking {
        text: Text<'a>,
        signature: Text<'a>,
    }

    /// The tokens of a turn. Two zeros mean that they are not known.
    pub struct TokenCount {
        input_tokens: u64 = "inputTokens",
        output_tokens: u64 = "outputTokens",
    }

    /// What a conversation paid for one model.
    pub struct Spend {
        cost_in_cents: f64 = "costInCents",
        /// The number of requests.
        amount: f64,
    }

    /// Why a reply failed.
    pub struct ErrorDetails {
        message: Str<'a>,
        error: Json<'a>,
    }

    /// A call and its result. Arguments, result and error are mostly JSON in a string.
    pub struct ToolData {
        /// One number serves several names.
        tool: i64,
        name: Str<'a>,
        tool_call_id: Str<'a> = "toolCallId",
        /// Shared by the calls of one response.
        model_call_id: Str<'a> = "modelCallId",
        status: Str<'a>,
        /// As the model wrote them.
        raw_args: Json<'a> = "rawArgs",
        /// The arguments in Cursor's own form.
        params: Json<'a>,
        result: Json<'a>,
        error: Json<'a>,
        user_decision: Str<'a> = "userDecision",
        additional_data: ToolExtras<'a> = "additionalData",
    }

    /// What the editor adds to a call.
    pub struct ToolExtras {
        status: Str<'a>,
        subagent_composer_id: Str<'a> = "subagentComposerId",
    }

    /// The content of a call's `result` or `error`. Each tool has a few of these members.
    pub(crate) struct ToolOutput {
        output: Text<'a>,
        contents: Text<'a>,
        exit_code: i64 = "exitCode",
        exit_code_v2: i64 = "exitCodeV2",
        rejected: bool,
        diff: Diff<'a>,
        /// The key of the row with the file's text.
        before_content_id: Str<'a> = "beforeContentId",
        after_content_id: Str<'a> = "afterContentId",
        agent_id: Str<'a> = "agentId",
        error: Json<'a>,
        model_visible_error_message: Text<'a> = "modelVisibleErrorMessage",
        client_visible_error_message: Text<'a> = "clientVisibleErrorMessage",
    }

    /// A change to a file.
    pub(crate) struct Diff {
        chunks: List<'a, Hunk<'a>>,
    }

    /// A stretch of a change.
    pub(crate) struct Hunk {
        diff_string: Text<'a> = "diffString",
        old_start: u64 = "oldStart",
        old_lines: u64 = "oldLines",
        new_start: u64 = "newStart",
        new_lines: u64 = "newLines",
    }

    /// The state of a feature.
    pub struct Capability {
        kind: i64 = "type",
        data: CapabilityData<'a>,
    }

    /// What a feature keeps.
    pub struct CapabilityData {
        /// The tool data of inline bubbles by their ids: an object, or JSON in a string.
        bubble_data_map: Json<'a> = "bubbleDataMap",
    }

    /// What goes with a prompt. A bubble of the chat panel has these members itself.
    pub struct Selections {
        file_selections: List<'a, Selection<'a>> = "fileSelections",
        folder_selections: List<'a, Selection<'a>> = "folderSelections",
        selections: List<'a, Selection<'a>>,
        terminal_selections: List<'a, Selection<'a>> = "terminalSelections",
        selected_images: List<'a, Selection<'a>> = "selectedImages",
    }

    /// A file, a folder, an image or a stretch of text.
    pub struct Selection {
        uri: Address<'a>,
        path: Str<'a>,
        relative_path: Str<'a> = "relativePath",
        relative_workspace_path: Str<'a> = "relativeWorkspacePath",
        text: Text<'a>,
        /// An image's bytes.
        data: Json<'a>,
        added_without_mention: bool = "addedWithoutMention",
    }

    /// What the editor sent with a prompt: the row `messageRequestContext:<conversation>:<bubble>`.
    pub struct RequestContext {
        git_status_raw: Text<'a> = "gitStatusRaw",
        project_layouts: List<'a, Json<'a>> = "projectLayouts",
        ide_editors_state: Json<'a> = "ideEditorsState",
        current_file_location_data: Json<'a> = "currentFileLocationData",
    }

    /// On a subagent: what started it.
    pub struct SubagentInfo {
        parent_composer_id: Str<'a> = "parentComposerId",
        tool_call_id: Str<'a> = "toolCallId",
        subagent_type_name: Str<'a> = "subagentTypeName",
    }

    /// A repository that a conversation worked in.
    pub struct Repository {
        repo_path: Str<'a> = "repoPath",
        branches: List<'a, Branch<'a>>,
    }

    /// A branch of a repository.
    pub struct Branch {
        branch_name: Str<'a> = "branchName",
    }

    /// The window that a conversation belongs to.
    pub struct WorkspaceIdentifier {
        /// The name of its folder under `workspaceStorage`.
        id: Str<'a>,
        uri: Address<'a>,
        config_path: Address<'a> = "configPath",
    }

    /// `workspace.json`.
    pub struct Workspace {
        folder: Address<'a>,
        /// The file of a workspace with several folders.
        workspace: Address<'a>,
    }

    /// A URI as components.
    pub struct Uri {
        scheme: Str<'a>,
        authority: Str<'a>,
        path: Str<'a>,
        fs_path: Str<'a> = "fsPath",
    }
}

either! {
    /// Who a bubble is from.
    pub enum Speaker("a number or a string") {
        /// 1 for the person, 2 for the model.
        Number(i64),
        /// In the chat panel: `user` or `ai`.
        Name(Text<'a>),
    }

    /// Where something is.
    pub enum Address("a URI") {
        /// As components.
        Parts(Uri<'a>),
        /// In its encoded form.
        Encoded(Text<'a>),
    }
}

impl Address<'_> {
    /// The path in the style of the machine that wrote it, or the URI if it names no file.
    pub fn to_path(self) -> Option<String> {
        let uri = match self {
            Self::Encoded(uri) => return Some(paths::from_uri(&uri.get())),
            Self::Parts(uri) => uri,
        };
        let [scheme, authority] = [uri.scheme(), uri.authority()].map(Option::unwrap_or_default);
        let path = uri.path().map(|path| paths::from_components(&scheme, &authority, &path));
        path.or_else(|| uri.fs_path().map(Into::into))
    }
}

native!(Composer, known: |composer| composer.json().has("composerId"));
native!(ComposerIndex, known: |index| index.json().has("allComposers"));
native!(ChatPanel, known: |panel| panel.json().has("tabs"));
native!(Bubble, known: |bubble| bubble.json().has("bubbleId"));
native!(RequestContext, known: |context| context.json().has("projectLayouts"));
native!(Workspace, known: |workspace| workspace.json().has("folder"));
