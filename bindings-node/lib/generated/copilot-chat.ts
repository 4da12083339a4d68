// Generated from schemas/ by `make generate`.

/** `@participant`. */
export type AgentPart = (PartPlace & {
  agent?: Participant | null;
});

/** Whether a call was allowed. */
export type Approval = boolean | ApprovalReason;

/** Why a call was allowed or not. */
export interface ApprovalReason {
  id?: string | null;
  reason?: Label | null;
  scope?: string | null;
  /** 0 denied, 1 not needed, 2 by a setting, 3 remembered, 4 by the person, 5 skipped. */
  type?: number | null;
}

/** The model that "Auto" chose. */
export interface AutoModeResolution {
  confidence?: number | null;
  predictedLabel?: string | null;
  /** `{id, name}`, in place of the other members. */
  resolved?: unknown;
  resolvedModel?: string | null;
  resolvedModelName?: string | null;
}

/** The share of the input that came from the cache. */
export interface CachedShare {
  cached_tokens?: number | null;
}

/** The `result` of a request. */
export interface ChatResult {
  /** A label, such as the model's name and rate. */
  details?: string | null;
  errorDetails?: ErrorDetails | null;
  /** As Copilot writes it. Another extension may put anything here. */
  metadata?: ResultMetadata | null;
  nextQuestion?: unknown;
  timings?: Timings | null;
  /** Only in February 2026. */
  usage?: ResultUsage | null;
}

/** Choices put to the person. */
export interface Choices {
  modifiedFiles?: unknown[] | null;
  options?: unknown[] | null;
}

/** A block of code in the answer. */
export interface CodeBlock {
  code?: string | null;
  language?: string | null;
  markdownBeforeBlock?: string | null;
}

/** Public code that the answer resembles. */
export interface CodeCitation {
  license?: string | null;
  snippet?: string | null;
  value?: Uri | null;
}

/** The file that a code block is about. */
export interface CodeblockUri {
  isEdit?: boolean | null;
  subAgentInvocationId?: string | null;
  undoStopId?: string | null;
  uri?: Uri | null;
}

/** A button that runs a command of the editor. */
export interface CommandButton {
  additionalCommands?: unknown[] | null;
  command?: unknown;
}

/** A command as the model wrote it, and as it was changed. */
export interface CommandLine {
  forDisplay?: string | null;
  original?: string | null;
  toolEdited?: string | null;
  userEdited?: string | null;
}

/** `/command`. */
export type CommandPart = (PartPlace & {
  command?: unknown;
  displayText?: string | null;
  name?: string | null;
  slashCommand?: unknown;
  slashPromptCommand?: unknown;
});

/** A question with buttons. A press starts a new turn. */
export interface Confirmation {
  buttons?: unknown[] | null;
  data?: unknown;
  isUsed?: boolean | null;
  message?: Label | null;
  title?: Label | null;
}

/** Something that the answer drew on. */
export interface ContentReference {
  options?: unknown;
  reference?: Resource | null;
}

/** A session of version 1, 2 or 3, or an export, which has no version, id, date or title. */
export interface CopilotChatSession {
  /** The title in version 2. */
  computedTitle?: string | null;
  creationDate?: string | number | null;
  /** The title in version 3. */
  customTitle?: string | null;
  hasPendingEdits?: boolean | null;
  initialLocation?: string | null;
  inputState?: InputState | null;
  isImported?: boolean | null;
  isNew?: boolean | null;
  /** From version 2. Never in logs. */
  lastMessageDate?: string | number | null;
  pendingRequests?: (PendingRequest | null)[] | null;
  providerId?: string | null;
  repoData?: RepoData | null;
  requesterAvatarIconUri?: unknown;
  requesterUsername?: string | null;
  requests: (Request | null)[] | null;
  responderAvatarIconUri?: unknown;
  responderUsername?: string | null;
  sessionId?: string | null;
  version: number;
  /** A greeting, not a turn. */
  welcomeMessage?: unknown;
  workingDirectory?: Resource | null;
}

/** What the person did with an earlier edit. */
export interface EditedFileEvent {
  /** 1 kept, 2 undone, 3 changed by hand. */
  eventKind?: number | null;
  uri?: Uri | null;
}

/** A tool's question to the person. */
export interface Elicitation {
  acceptedResult?: unknown;
  isHidden?: boolean | null;
  message?: Label | null;
  source?: unknown;
  /** `accepted` or `rejected`. */
  state?: string | null;
  subtitle?: Label | null;
  title?: Label | null;
}

/** Why a turn failed. */
export interface ErrorDetails {
  code?: string | null;
  isQuotaExceeded?: boolean | null;
  isRateLimited?: boolean | null;
  level?: number | null;
  message?: string | null;
  responseIsFiltered?: boolean | null;
  responseIsIncomplete?: boolean | null;
  responseIsRedacted?: boolean | null;
}

/** Extensions on offer. */
export interface Extensions {
  extensions?: (string | null)[] | null;
}

/** A change that another process made. */
export interface ExternalEdit {
  afterContentUri?: Uri | null;
  beforeContentUri?: Uri | null;
  diff?: unknown;
  /** `create`, `delete`, `rename` or `edit`. */
  editKind?: string | null;
  originalUri?: Uri | null;
  undoStopId?: string | null;
  uri?: Uri | null;
}

/** A creation has only the new resource, and a deletion only the old. */
export interface FileOperation {
  newResource?: Uri | null;
  oldResource?: Uri | null;
}

/** A file or folder and what is under it. */
export interface FileTree {
  children?: (FileTree | null)[] | null;
  label?: string | null;
  uri?: Uri | null;
}

/** A prompt that the participant suggests. */
export interface Followup {
  agentId?: string | null;
  message?: string | null;
  title?: string | null;
}

/** What a hook had to say. */
export interface Hook {
  hookType?: string | null;
  stopReason?: string | null;
  subAgentInvocationId?: string | null;
  systemMessage?: string | null;
  toolDisplayName?: string | null;
}

/** A link to a file or symbol. */
export interface InlineReference {
  inlineReference?: Resource | null;
  name?: string | null;
  resolveId?: string | null;
}

/** A call's input and output as text. */
export interface InputOutput {
  input?: string | null;
  inputLanguage?: string | null;
  isError?: boolean | null;
  output?: ToolOutput | null;
}

/** The draft that has not been sent. */
export interface InputState {
  attachments?: (Variable | null)[] | null;
  inputText?: string | null;
  mode?: unknown;
  permissionLevel?: string | null;
  selectedModel?: unknown;
  selections?: unknown;
}

/** Words for the interface. */
export type Label = string | Markdown;

/** A stretch of a file. */
export interface Location {
  range?: Range | null;
  uri?: Resource | null;
}

/** Markdown and the means to show it. */
export interface Markdown {
  baseUri?: Uri | null;
  /** A boolean, or the commands that are allowed. */
  isTrusted?: unknown;
  supportHtml?: boolean | null;
  supportThemeIcons?: boolean | null;
  uris?: { [key: string]: Uri | null } | null;
  value?: string | null;
}

/** Prose in a wrapper. */
export interface MarkdownContent {
  content?: Label | null;
  inlineReferences?: unknown;
  vulnerabilities?: unknown[] | null;
}

/** The state of MCP servers. */
export interface McpStatus {
  didStartServerIds?: (string | null)[] | null;
  servers?: unknown;
}

/** The chat mode. */
export interface ModeInfo {
  isBuiltin?: boolean | null;
  /** `ask`, `edit` or `agent`. */
  kind?: string | null;
  modeId?: string | null;
  modeInstructions?: unknown;
  modeName?: string | null;
  permissionLevel?: string | null;
}

/** How far the answer is. */
export interface ModelState {
  completedAt?: string | number | null;
  /** 0 pending, 1 complete, 2 cancelled, 3 failed, 4 needs input. */
  value?: number | null;
}

/** Counts for one model. Declared by the editor's source, and not yet seen in a file. */
export interface ModelTotal {
  cachedTokens?: number | null;
  inputTokens?: number | null;
  model?: string | null;
  outputTokens?: number | null;
}

/** A summary of changes to several files. */
export interface MultiDiff {
  collapsed?: boolean | null;
  multiDiffData?: unknown;
  readOnly?: boolean | null;
}

/** Changes to one notebook. */
export interface NotebookEditGroup {
  done?: boolean | null;
  edits?: unknown[] | null;
  uri?: Uri | null;
}

/** A line of status. */
export interface Notice {
  content?: Label | null;
  progress?: unknown;
}

/** UTF-16 offsets. */
export interface Offsets {
  endExclusive?: number | null;
  start?: number | null;
}

/** One piece of output. */
export interface OutputItem {
  base64Data?: string | null;
  isText?: boolean | null;
  mimeType?: string | null;
  /** `embed`, `ref` or `data`; absent in some older items. */
  type?: string | null;
  uri?: Resource | null;
  /** Base64, unless `isText`. */
  value?: string | null;
}

/** A prompt and its parts. */
export interface ParsedPrompt {
  parts?: (PromptPart | null)[] | null;
  /** The whole prompt. */
  text?: string | null;
}

/** Where a part lies in its prompt. */
export interface PartPlace {
  editorRange?: Range | null;
  range?: Offsets | null;
}

/** The chat participant that answered. */
export interface Participant {
  description?: string | null;
  extensionId?: unknown;
  extensionVersion?: string | null;
  fullName?: string | null;
  id?: string | null;
  isDefault?: boolean | null;
  name?: string | null;
}

/** A request that waits to be sent. */
export interface PendingRequest {
  id?: string | null;
  /** `queued` or `steering`. */
  kind?: string | null;
  request?: Request | null;
  sendOptions?: unknown;
}

/** Text that may come in pieces. */
export type Pieces = string | (string | null)[];

/** A plan for the person to accept. */
export interface PlanReview {
  actions?: unknown[] | null;
  content?: string | null;
  data?: unknown;
  isUsed?: boolean | null;
  planUri?: Resource | null;
  title?: string | null;
}

/** The announcement of a call. */
export interface PrepareToolInvocation {
  toolName?: string | null;
}

/** The `message` of a request. */
export type Prompt = string | ParsedPrompt;

/** A node of a prompt-tsx tree. */
export interface PromptNode {
  children?: (PromptNode | null)[] | null;
  /** Of an element: 1 message, 2 other, 3 image, 4 document. */
  ctor?: number | null;
  lineBreakBefore?: boolean | null;
  priority?: number | null;
  props?: unknown;
  references?: unknown;
  text?: string | null;
  /** 1 element, 2 text, 3 opaque. */
  type?: number | null;
}

/** A stretch of a prompt. */
export type PromptPart =
  | ({ kind: 'text' } & TextPart)
  | ({ kind: 'agent' } & AgentPart)
  | ({ kind: 'subcommand' | 'slash' | 'prompt' } & CommandPart)
  | ({ kind: 'dynamic' | 'var' } & ReferencePart)
  | ({ kind: 'tool' | 'toolset' } & ToolPart);

/** A prompt-tsx tree. */
export interface PromptTree {
  node?: PromptNode | null;
}

/** A pull request that was opened. */
export interface PullRequest {
  author?: string | null;
  description?: string | null;
  linkTag?: string | null;
  title?: string | null;
  uri?: Uri | null;
}

/** One question of a carousel. */
export interface Question {
  defaultValue?: unknown;
  id?: string | null;
  message?: Label | null;
  options?: unknown[] | null;
  title?: string | null;
  type?: string | null;
}

/** Several questions, and the person's answers. */
export interface QuestionCarousel {
  allowSkip?: boolean | null;
  /** The answers, by the id of the question. */
  data?: unknown;
  isUsed?: boolean | null;
  questions?: (Question | null)[] | null;
}

/** Lines and columns, from 1. */
export interface Range {
  endColumn?: number | null;
  endLineNumber?: number | null;
  startColumn?: number | null;
  startLineNumber?: number | null;
}

/** `#file` and the like. */
export type ReferencePart = (PartPlace & {
  data?: unknown;
  fullName?: string | null;
  id?: string | null;
  isDirectory?: boolean | null;
  isFile?: boolean | null;
  modelDescription?: string | null;
  text?: string | null;
});

/** A piece of the prompt as it was sent. */
export interface RenderedPart {
  imageUrl?: unknown;
  text?: string | null;
  /** 0 image, 1 text, 2 opaque, 3 cache marker, 4 document. */
  type?: number | null;
}

/** The state of the repository. */
export interface RepoData {
  changedFileCount?: number | null;
  diffs?: unknown[] | null;
  localBranch?: string | null;
  localHeadCommit?: string | null;
  remoteBaseBranch?: string | null;
  remoteHeadCommit?: string | null;
  remoteTrackingBranch?: string | null;
  remoteUrl?: string | null;
  remoteVendor?: string | null;
  syncStatus?: string | null;
  workspaceType?: string | null;
}

/** One turn: a prompt with its whole answer. */
export interface Request {
  agent?: Participant | null;
  codeCitations?: (CodeCitation | null)[] | null;
  /** The output of all the turn's model calls. */
  completionTokens?: number | null;
  /** The button whose press made this turn. The prompt is then generated. */
  confirmation?: string | null;
  contentReferences?: (ContentReference | null)[] | null;
  /** The cost of the turn. */
  copilotCredits?: number | null;
  editedFileEvents?: (EditedFileEvent | null)[] | null;
  /** Without the time spent waiting for approvals. */
  elapsedMs?: number | null;
  /** Suggestions, not turns. */
  followups?: (Followup | null)[] | null;
  hiddenFromTranscript?: boolean | null;
  isCanceled?: boolean | null;
  /** The old form of `shouldBeRemovedOnSend`. */
  isHidden?: boolean | null;
  isSystemInitiated?: boolean | null;
  message?: Prompt | null;
  modeInfo?: ModeInfo | null;
  /** The choice in the model picker, such as `copilot/auto`. */
  modelId?: string | null;
  modelState?: ModelState | null;
  modelTotals?: (ModelTotal | null)[] | null;
  origin?: unknown;
  /** The model's limit, not usage. */
  outputBuffer?: number | null;
  promptTokenDetails?: unknown;
  /** The input of only its last call. */
  promptTokens?: number | null;
  providerRequestId?: string | null;
  requestHiddenFromTranscript?: boolean | null;
  requestId?: string | null;
  response?: Response | null;
  /** The old place of `result.errorDetails`. */
  responseErrorDetails?: ErrorDetails | null;
  responseId?: string | null;
  responseMarkdownInfo?: unknown;
  responseTimestamp?: string | number | null;
  /** Absent while the turn runs. */
  result?: ChatResult | null;
  sessionCopilotCredits?: number | null;
  /** The turn is undone, and still in the file. */
  shouldBeRemovedOnSend?: Undone | null;
  slashCommand?: unknown;
  systemInitiatedLabel?: string | null;
  terminalExecutionId?: string | null;
  /** A duration in flat files, but an epoch time in logs. */
  timeSpentWaiting?: number | null;
  /** -1 where the editor has loaded a request that had none. */
  timestamp?: string | number | null;
  usedContext?: unknown;
  variableData?: VariableData | null;
  /** 0 is down and 1 is up. */
  vote?: number | null;
  voteDownReason?: string | null;
}

/** Something that has an address. */
export type Resource = Symbol | Location | Uri | string;

/** Files that a call found. */
export interface Resources {
  values?: (Resource | null)[] | null;
}

/** The `response` of a request. */
export type Response = (ResponsePart | null)[] | ResponsePart;

/** One part of an answer. */
export type ResponsePart =
  | ({ kind: 'markdownContent' | 'markdownVuln' } & MarkdownContent)
  | ({ kind: 'inlineReference' } & InlineReference)
  | ({ kind: 'thinking' } & Thinking)
  | ({ kind: 'toolInvocationSerialized' } & ToolInvocation)
  | ({ kind: 'prepareToolInvocation' } & PrepareToolInvocation)
  | ({ kind: 'textEditGroup' } & TextEditGroup)
  | ({ kind: 'notebookEditGroup' } & NotebookEditGroup)
  | ({ kind: 'workspaceEdit' } & WorkspaceEdit)
  | ({ kind: 'externalEdit' } & ExternalEdit)
  | ({ kind: 'codeblockUri' } & CodeblockUri)
  | ({ kind: 'undoStop' } & UndoStop)
  | ({ kind: 'treeData' } & TreeData)
  | ({ kind: 'multiDiffData' } & MultiDiff)
  | ({ kind: 'progressMessage' | 'progressTask' | 'progressTaskSerialized' } & Notice)
  | ({ kind: 'warning' | 'info' | 'systemNotification' } & Notice)
  | ({ kind: 'confirmation' } & Confirmation)
  | ({ kind: 'elicitationSerialized' } & Elicitation)
  | ({ kind: 'questionCarousel' } & QuestionCarousel)
  | ({ kind: 'planReview' } & PlanReview)
  | ({ kind: 'hook' } & Hook)
  | ({ kind: 'autoModeResolution' } & AutoModeResolution)
  | ({ kind: 'mcpServersStarting' | 'mcpServersStartingSlow' | 'mcpAuthenticationRequired' } & McpStatus)
  | ({ kind: 'command' } & CommandButton)
  | ({ kind: 'extensions' } & Extensions)
  | ({ kind: 'pullRequest' } & PullRequest)
  | ({ kind: 'disabledClaudeHooks' | 'voiceProgress' } & unknown)
  | ({ kind?: undefined } & Markdown)
  | ({ kind?: undefined } & FileTree)
  | string;

/** One piece of a result. Tell its kind by shape: the numbers in `$mid` have shifted. */
export interface ResultContent {
  /** Base64. */
  data?: unknown;
  mimeType?: string | null;
  value?: ResultValue | null;
}

/** What a call gave, for display. */
export type ResultDetails = (Resource | null)[] | InputOutput;

/** Copilot's record of the model calls. */
export interface ResultMetadata {
  agentId?: string | null;
  /** Copies of the answer's code. */
  codeBlocks?: (CodeBlock | null)[] | null;
  command?: string | null;
  edits?: unknown;
  /** The last round's calls have not run. They do if the person presses Continue. */
  maxToolCallsExceeded?: boolean | null;
  messages?: unknown;
  modelMessageId?: string | null;
  /** Of the last call only. */
  outputTokens?: number | null;
  /** Of the last call only. */
  promptTokens?: number | null;
  renderedGlobalContext?: (RenderedPart | null)[] | null;
  renderedUserMessage?: (RenderedPart | null)[] | null;
  /** It can be the name of an internal deployment. */
  resolvedModel?: string | null;
  /** The service's id, not the request's member of that name. */
  responseId?: string | null;
  sessionId?: string | null;
  summaries?: (Summary | null)[] | null;
  summary?: Summary | null;
  /** By the full id of the call. */
  toolCallResults?: { [key: string]: ToolCallResult | null } | null;
  toolCallRounds?: (Round | null)[] | null;
}

/** The counts of the last model call. */
export interface ResultUsage {
  completionTokens?: number | null;
  promptTokens?: number | null;
}

/** The `value` of a `ResultContent`. */
export type ResultValue = Pieces | PromptTree;

/** One model call. */
export interface Round {
  id?: string | null;
  modelId?: string | null;
  phase?: string | null;
  response?: string | null;
  summary?: string | null;
  thinking?: RoundThinking | null;
  timestamp?: string | number | null;
  toolCalls?: (RoundCall | null)[] | null;
  toolInputRetry?: number | null;
}

/** A tool call as the model made it. */
export interface RoundCall {
  /** JSON inside a string, and not always valid. */
  arguments?: unknown;
  /** The provider's id, with `__vscode-<n>` after it. */
  id?: string | null;
  name?: string | null;
}

/** The reasoning of one model call. */
export interface RoundThinking {
  encrypted?: string | null;
  id?: string | null;
  text?: Pieces | null;
  tokens?: number | null;
}

/** A call of another provider, as two strings. */
export interface SimpleInvocation {
  input?: string | null;
  output?: string | null;
}

/** A subagent's task and answer. */
export interface Subagent {
  agentName?: string | null;
  chatResource?: unknown;
  credits?: number | null;
  description?: string | null;
  modelName?: string | null;
  prompt?: string | null;
  result?: string | null;
}

/** A compaction. */
export interface Summary {
  durationMs?: number | null;
  model?: string | null;
  text?: string | null;
  /** The last round that it covers. */
  toolCallRoundId?: string | null;
  usage?: SummaryUsage | null;
}

/** The counts of the call that wrote a summary. */
export interface SummaryUsage {
  completion_tokens?: number | null;
  prompt_tokens?: number | null;
  prompt_tokens_details?: CachedShare | null;
}

/** A symbol of a program. */
export interface Symbol {
  containerName?: string | null;
  kind?: number | null;
  location?: Location | null;
  name?: string | null;
}

/** A command in the terminal. */
export interface Terminal {
  autoApproveInfo?: Label | null;
  /** The old form of `commandLine`. */
  command?: string | null;
  commandLine?: CommandLine | null;
  cwd?: Resource | null;
  intention?: string | null;
  isBackground?: boolean | null;
  language?: string | null;
  terminalCommandId?: string | null;
  terminalCommandOutput?: TerminalOutput | null;
  terminalCommandState?: TerminalState | null;
}

/** What the terminal showed, with its escape codes. */
export interface TerminalOutput {
  lineCount?: number | null;
  text?: string | null;
  truncated?: boolean | null;
}

/** How a command ended. */
export interface TerminalState {
  duration?: number | null;
  exitCode?: number | null;
  timestamp?: number | null;
}

/** One replaced range. */
export interface TextEdit {
  range?: Range | null;
  text?: string | null;
}

/** Changes to one text file. They hold only the new text. */
export interface TextEditGroup {
  done?: boolean | null;
  /** Batches, applied in order. The edits of one batch refer to the same text. */
  edits?: ((TextEdit | null)[] | null)[] | null;
  isExternalEdit?: boolean | null;
  state?: unknown;
  uri?: Uri | null;
}

/** Plain words. */
export type TextPart = (PartPlace & {
  text?: string | null;
});

/** Reasoning. Most are empty, and only close a block. */
export interface Thinking {
  generatedTitle?: string | null;
  id?: string | null;
  metadata?: unknown;
  reasoningDurationMs?: number | null;
  value?: Pieces | null;
}

/** Milliseconds, with the time spent waiting for approvals. */
export interface Timings {
  firstProgress?: number | null;
  totalElapsed?: number | null;
}

/** One thing to do. */
export interface Todo {
  id?: unknown;
  status?: string | null;
  title?: string | null;
}

/** The agent's list of things to do. */
export interface TodoList {
  todoList?: (Todo | null)[] | null;
}

/** What the model was told of a call. */
export interface ToolCallResult {
  content?: (ResultContent | null)[] | null;
}

/** What only some tools record. */
export type ToolData =
  | ({ kind: 'terminal' | 'terminal2' } & Terminal)
  | ({ kind: 'input' } & ToolInput)
  | ({ kind: 'todoList' } & TodoList)
  | ({ kind: 'subagent' } & Subagent)
  | ({ kind: 'simpleToolInvocation' } & SimpleInvocation)
  | ({ kind: 'resources' } & Resources)
  | ({ kind: 'extensions' } & Extensions)
  | ({ kind: 'pullRequest' } & PullRequest)
  | ({ kind: 'modifiedFilesConfirmation' | 'agentFeedbackReviewConfirmation' } & Choices)
  | ({ kind: 'search' | 'generatedImage' | 'sessionCreated' | 'automationConfigured' } & unknown);

/** The arguments of a call, typically to an MCP server. */
export interface ToolInput {
  mcpAppData?: unknown;
  rawInput?: unknown;
}

/** A call's place, approval and display. The result's rounds have its true arguments. */
export interface ToolInvocation {
  /** The older mark: the call follows the one that started its subagent. */
  fromSubAgent?: boolean | null;
  generatedTitle?: string | null;
  invocationMessage?: Label | null;
  /** True even while it runs. It does not mean success. */
  isComplete?: boolean | null;
  isConfirmed?: Approval | null;
  originMessage?: Label | null;
  pastTenseMessage?: Label | null;
  presentation?: string | null;
  resultDetails?: ResultDetails | null;
  source?: ToolSource | null;
  /** The call that started the subagent which made this one. */
  subAgentInvocationId?: string | null;
  toolCallId?: string | null;
  /** The editor's name for the tool, which is often not the model's. */
  toolId?: string | null;
  toolSpecificData?: ToolData | null;
}

/** The output in `InputOutput`. */
export type ToolOutput = (OutputItem | null)[] | OutputItem | string;

/** `#tool`, or a set of tools. */
export type ToolPart = (PartPlace & {
  id?: string | null;
  name?: string | null;
  toolId?: string | null;
  toolName?: string | null;
  tools?: unknown;
});

/** Where a tool comes from. */
export interface ToolSource {
  extensionId?: unknown;
  label?: string | null;
  serverLabel?: string | null;
  /** `internal`, `external`, `extension`, `user` or `mcp`. */
  type?: string | null;
}

/** A tree of files, as logs write it. */
export interface TreeData {
  treeData?: FileTree | null;
}

/** A point to which edits can be undone. */
export interface UndoStop {
  id?: string | null;
}

/** How much of a turn is undone. */
export interface Undone {
  /** If present, only what follows this stop. */
  afterUndoStop?: string | null;
  requestId?: string | null;
}

/** A URI as components. `path` is decoded. */
export interface Uri {
  authority?: string | null;
  fragment?: string | null;
  path?: string | null;
  query?: string | null;
  scheme?: string | null;
}

/** An attachment. Its kinds are an open set, and each uses some of these members. */
export interface Variable {
  /** By the editor, not by the person. */
  automaticallyAdded?: boolean | null;
  /** What was pasted. */
  code?: string | null;
  command?: unknown;
  enabled?: boolean | null;
  exitCode?: number | null;
  fileName?: string | null;
  fullName?: string | null;
  id?: string | null;
  isFile?: boolean | null;
  isPasted?: boolean | null;
  isSelection?: boolean | null;
  /** `file`, `image`, `promptFile`, `promptText`, `workspace`, `paste`, … Absent in old data. */
  kind?: string | null;
  language?: string | null;
  mimeType?: string | null;
  modelDescription?: string | null;
  name?: string | null;
  /** 0 sent, 1 partly, 2 not at all, 3 over the limit of images. */
  omittedState?: number | null;
  output?: string | null;
  range?: Offsets | null;
  references?: unknown;
  uri?: Resource | null;
  /** A URI, a location, a string, or an image with one member for each byte. */
  value?: unknown;
  /** The oldest form of `value`. */
  values?: unknown[] | null;
}

/** What goes with a prompt. */
export interface VariableData {
  variables?: Variables | null;
}

/** The attachments of a prompt. */
export type Variables = (Variable | null)[] | unknown;

/** Files that were created, deleted or renamed. */
export interface WorkspaceEdit {
  edits?: (FileOperation | null)[] | null;
}
