// Generated from schemas/ by `make generate`.

/** The totals of one agent. */
export interface AgentTotals {
  /** Its id. */
  agent: string;
  /** Their size. */
  bytes: number;
  /** The history files found, whether or not a session of theirs passed the filters. */
  files: number;
  /** See `Counts::messages`. */
  messages: number;
  /** The latest activity. */
  newest?: Timestamp;
  /** The start of the oldest session. */
  oldest?: Timestamp;
  /** See `Counts::prompts`. */
  prompts: number;
  /** The sessions. */
  sessions: number;
  /** Each model call, once. */
  usage: Tokens;
}

/** A resource that goes with a message. Its bytes stay in the store. */
export interface Attachment {
  /** Its media type, such as `image/png`. */
  mediaType?: string;
  /** Its display name. */
  name?: string;
  /** Where the store holds its content, for `attachment_bytes`. */
  ref?: Ref;
  /** The size of its content in bytes, where the store holds that. */
  size?: number;
  /** Its path or address. */
  uri?: string;
}

/** One thread of messages. */
export interface Chat {
  /** The name or type of the subagent. */
  agentName?: string;
  /** Unique in the session. The main chat's is `main`. */
  id: string;
  /** What it is to the session. */
  kind: ChatKind;
  /** The messages, in order. */
  messages: Message[];
  /** What started it. */
  parent?: ChatParent;
  /** What it is about. */
  title?: string;
}

/** One of these names. Later versions may add more. */
export type ChatKind = 'main' | 'subagent' | 'fork' | 'side' | 'peer' | (string & {});

/** Where a chat was started from. */
export interface ChatParent {
  /** The chat. */
  chatId: string;
  /** The message in it. */
  messageId?: string;
  /** The text that the person had selected. */
  selection?: string;
  /** The tool call in that message. */
  toolCallId?: string;
}

/** An amount in some unit. */
export interface Cost {
  /** How much. */
  amount: number;
  /** `USD`, or a vendor's own unit such as `credits`. */
  unit: string;
}

/** The size of a session. */
export interface Counts {
  /** The messages of all chats, without inherited ones. */
  messages: number;
  /** What the person typed in the main chat, without superseded and inherited messages. */
  prompts: number;
}

/** One of these names. Later versions may add more. */
export type Detail = 'summary' | 'text' | 'full' | (string & {});

/** The state of a history. */
export interface Diagnosis {
  /** Where it looked. */
  locations: Location[];
  /** Unknown records and repairs: each kind once, with its first place and its count. */
  notes: Diagnostic[];
  /** What it found, and what was lost. */
  scan: Scan;
}

/** Something odd in a source, and where. It never quotes the conversation. */
export interface Diagnostic {
  /** What happened. */
  code: DiagnosticCode;
  /** How many occurrences this stands for. */
  count: number;
  /** For a source that could not be read: why. */
  error?: ErrorCode;
  /** From `validate`: the way to the field, such as `requests[2].timestamp`. */
  field?: string;
  /** The line of the first occurrence, from 1. */
  line?: number;
  /** The same in words. */
  message: string;
  /** The byte offset of the first occurrence, after any decompression. */
  offset?: number;
  /** The file; absent when bytes were read. */
  path?: string;
  /** How much it matters. */
  severity: Severity;
}

/** One of these names. Later versions may add more. */
export type DiagnosticCode = 'repaired_text' | 'nul_bytes' | 'unknown_record' | 'torn_tail' | 'bad_record' | 'bad_field' | 'ambiguous' | 'limit_exceeded' | 'missing_source' | 'diverged_copy' | 'unreadable_source' | (string & {});

/** One of these names. Later versions may add more. */
export type EditOp = 'create' | 'update' | 'delete' | 'rename' | (string & {});

/** One of these names. Later versions may add more. */
export type ErrorCode = 'not_found' | 'permission_denied' | 'locked' | 'io' | 'unknown_format' | 'no_session' | 'many_sessions' | 'source_changed' | 'limit_exceeded' | 'database' | 'incompatible_index' | 'feature_disabled' | 'invalid_argument' | 'invalid_uri' | 'request_not_found' | 'not_available' | 'render_failed' | 'bad_edit' | 'cancelled' | (string & {});

/**
 * One step of reading. `session` is a session's key, and `chat` a chat's id in it.
 *
 * Sessions never overlap. The chats of one session may interleave.
 */
export type Event = {
  /** What is known so far. Only `key`, `agent`, `id`, `format` and `detail` are final. */
  header: Session;
  /** The session's key. */
  session: string;
  type: 'session_start';
} | {
  /** The chat's id. */
  chat: string;
  /** The chat, without messages. */
  header: Chat;
  /** The session's key. */
  session: string;
  type: 'chat_start';
} | {
  /** The chat's id. */
  chat: string;
  /** The message. */
  message: Message;
  /** The session's key. */
  session: string;
  type: 'message';
} | {
  /** The chat's id. */
  chat: string;
  /** The ids of the messages. */
  ids: string[];
  /** The session's key. */
  session: string;
  type: 'superseded';
} | {
  /** What and where. */
  diagnostic: Diagnostic;
  /** The session's key; absent when the matter belongs to no session. */
  session?: string;
  type: 'diagnostic';
} | {
  /** The final header, with counts, usage, diagnostics, and chats without their messages. */
  header: Session;
  /** The session's key. */
  session: string;
  type: 'session_end';
} | {
  session?: string;
  /** Stands for the kinds of later versions. No value has this very tag. */
  type: '(a later kind)';
};

/** A change to one file. */
export interface FileEdit {
  /** The `id` of the call that did it. */
  callId?: string;
  /** The change as diff hunks. */
  diff?: string;
  /** The change as replaced ranges, to be applied one after the other. */
  edits: TextEdit[];
  /** The text put in its place, or the whole of a written file. */
  new?: string;
  /** The text that was replaced. */
  old?: string;
  /** Where a renamed file was. */
  oldPath?: string;
  /** What was done. */
  op: EditOp;
  /** The file, in the style of the machine that wrote the store. */
  path: string;
}

/** Where a session branched off. */
export interface Fork {
  /** The key of the other session. */
  key?: string;
  /** The vendor's id of the last record copied from it. */
  messageId?: string;
}

/** A stretch of a snippet. */
export interface Fragment {
  /** Whether it matches the query. */
  matched: boolean;
  /** Never empty. */
  text: string;
}

/** The state of a repository. */
export interface Git {
  /** The branch. */
  branch?: string;
  /** The commit. */
  commit?: string;
  /** The remote's address. */
  remote?: string;
}

/** One of these names. Later versions may add more. */
export type GroupBy = 'day' | 'model' | 'project' | 'agent' | (string & {});

/** A passage that matches. */
export interface Hit {
  /** The chat's id; absent for the title. */
  chatId?: string;
  /** The snippet, cut where a match begins or ends. */
  fragments: Fragment[];
  /** Where its text comes from. */
  kind: PassageKind;
  /** The message's id; absent for the title. */
  messageId?: string;
  /** The passage's position in its session; 0 for the title. */
  position: number;
  /** Who the message is from; absent for the title. */
  role?: Role;
  /** The text around the match, on one line and without control characters. */
  snippet: string;
  /** The message was rewound, retried or edited away. */
  superseded: boolean;
  /** When the message was written. */
  timestamp?: Timestamp;
}

/** What an index holds of one history. */
export interface IndexStatus {
  /** The sessions that are kept out because they were forgotten. */
  forgotten: number;
  /** Those whose source is gone. */
  missing: number;
  /** The passages of all sessions. */
  passages: number;
  /** Its file. */
  path: string;
  /** The sessions, the missing ones among them. */
  sessions: number;
  /** The file's size in bytes; 0 before the first update. */
  size: number;
  /** When an update last found something to do. */
  updatedAt?: Timestamp;
  /** The version of its format. */
  version: number;
}

/** What an update did. */
export interface IndexUpdate {
  /** The sessions that are new to the index. */
  added: number;
  /** Those whose text has changed. */
  changed: number;
  /** The warnings and errors of those files, and what could not be read at all. */
  diagnostics: Diagnostic[];
  /** The files that were read because they are new or have changed. */
  filesRead: number;
  /** All sessions that are missing now. */
  missing: number;
  /** All sessions in the index now, the missing ones among them. */
  sessions: number;
}

/** What an index knows of a session. Its text is redacted. */
export interface IndexedSession {
  /** The agent's id. */
  agent: string;
  /** When it began. */
  createdAt?: Timestamp;
  /** The agent's id for the session. */
  id: string;
  /** `agent:id`. */
  key: string;
  /** Its source is gone, or one of them, and the index holds text that the agent no longer has. */
  missing: boolean;
  /** How many passages the index holds of it. */
  passages: number;
  /** The main file that it was read from. */
  path?: string;
  /** The repository where the store names one, else the working directory. */
  project?: string;
  /** How many prompts the person typed. */
  prompts: number;
  /** The stored title, else the first line of the first prompt. */
  title?: string;
  /** Its last activity. */
  updatedAt?: Timestamp;
}

/** Any JSON value. */
export type Json = unknown;

/** The sessions of a history, without their messages. */
export interface Listing {
  /** The sources that failed, and damage that belongs to no listed session. */
  diagnostics: Diagnostic[];
  /** Oldest first. */
  sessions: Session[];
}

/** A place that is searched. */
export interface Location {
  /**
   * The agent whose store may be there, or `vscode-agents-window`; absent for a path that
   * the caller gave.
   */
  agent?: string;
  /** Whether it exists. */
  exists: boolean;
  /** The history files in it. */
  files: number;
  /**
   * In a folder that the caller gave: the files that are no known history or were not opened,
   * and the folders that were not entered.
   */
  passedOver: number;
  /** The place. */
  path: string;
}

/** One message of a chat. */
export interface Message {
  /** How long the response, or the turn it ends, took. */
  durationMs?: number;
  /** The client's words for the failure. */
  error?: string;
  /** How long it took until the first token came. */
  firstTokenMs?: number;
  /** Unique in the session, and the same in every read. */
  id: string;
  /** Copied from the session or chat this one was forked from. Its usage does not count again. */
  inherited: boolean;
  /** The most tokens that the model was allowed to be sent. */
  maxInputTokens?: number;
  /** The most tokens that it was allowed to answer with. */
  maxOutputTokens?: number;
  /** The model that answered. */
  model?: string;
  /** The vendor's id, which may repeat. */
  nativeId?: string;
  /** The vendor's key for the model call or record. Copies in other files have the same. */
  originKey?: string;
  /** The message this one follows, where the store keeps a tree. */
  parentId?: string;
  /** The content, as far as the detail level asks for it. */
  parts: Part[];
  /** The records it was made from, for `raw`. Empty at the `summary` level. */
  refs: Ref[];
  /** Who it is from. */
  role: Role;
  /** How the response ended. */
  status?: MessageStatus;
  /** Rewound, retried or edited away. Its usage still counts. */
  superseded: boolean;
  /** When it was written. */
  timestamp?: Timestamp;
  /** The model calls paid for. */
  usage: Usage[];
}

/** One of these names. Later versions may add more. */
export type MessageStatus = 'complete' | 'cancelled' | 'error' | 'in_progress' | (string & {});

/** One piece of a message's content. */
export type Part = {
  /** Never blank. */
  text: string;
  type: 'text';
} | {
  /** Never blank. */
  text: string;
  type: 'reasoning';
} | {
  /** The vendor's name for this kind of text. */
  label?: string;
  /** As the store has it, wrappers included. */
  text: string;
  type: 'context';
} | (ToolCall & {
  type: 'tool_call';
}) | (ToolResult & {
  type: 'tool_result';
}) | (FileEdit & {
  type: 'file_edit';
}) | (Attachment & {
  type: 'attachment';
}) | {
  /** What the model saw in its place; absent when the store has it only encrypted. */
  summary?: string;
  type: 'compaction';
} | {
  /** The vendor's name for it. */
  kind: string;
  /** The vendor's JSON. */
  raw: Json;
  type: 'other';
} | {
  /** Stands for the kinds of later versions. No value has this very tag. */
  type: '(a later kind)';
};

/** A piece of a message, as an index holds it: redacted, and 16 KiB at most. */
export interface Passage {
  /** The chat's id. */
  chatId?: string;
  /** Where its text comes from. */
  kind: PassageKind;
  /** The message's id. */
  messageId?: string;
  /** Its position in the session, from 0. */
  position: number;
  /** Who the message is from. */
  role?: Role;
  /** The message was rewound, retried or edited away. */
  superseded: boolean;
  /** The text. */
  text: string;
  /** When the message was written. */
  timestamp?: Timestamp;
}

/** One of these names. Later versions may add more. */
export type PassageKind = 'text' | 'command' | 'path' | 'failure' | 'title' | (string & {});

/** A place in a text file. */
export interface Position {
  /** The column, from 1. */
  column: number;
  /** The line, from 1. */
  line: number;
}

/** Opaque. Points at bytes in a source. */
export type Ref = string;

/** One of these names. Later versions may add more. */
export type Role = 'user' | 'assistant' | 'tool' | 'system' | (string & {});

/** The totals of a history. */
export interface Scan {
  /** For each agent that has files or sessions. */
  agents: AgentTotals[];
  /** Their size. */
  bytes: number;
  /** The warnings and errors. Past the first hundred, like ones are counted together. */
  diagnostics: Diagnostic[];
  /** The time taken. */
  elapsedMs: number;
  /** The history files found, whether or not a session of theirs passed the filters. */
  files: number;
  /** See `Counts::messages`. */
  messages: number;
  /** The latest activity. */
  newest?: Timestamp;
  /** The start of the oldest session. */
  oldest?: Timestamp;
  /** See `Counts::prompts`. */
  prompts: number;
  /** The sessions. */
  sessions: number;
  /** Each model call, once. */
  usage: Tokens;
}

/** The answer to a query. */
export interface SearchResults {
  /** The warnings and errors that the refresh met. */
  diagnostics: Diagnostic[];
  /** The best first, from the query's offset and up to its limit. */
  sessions: SessionMatch[];
  /** Another process is updating the index, which may lack the latest changes. */
  stale: boolean;
  /** How many sessions match in all. */
  total: number;
}

/** One conversation, with its subagents. */
export interface Session {
  /** The agent's id, such as `claude-code`. */
  agent: string;
  /** The agent's version. */
  agentVersion?: string;
  /** Whether the person has put it away. */
  archived?: boolean;
  /** The chats. The first is the main chat, even when that is empty. */
  chats: Chat[];
  /** The program that hosted the agent. */
  client?: string;
  /** How much it holds, at any detail level. */
  counts: Counts;
  /** When it began. */
  createdAt?: Timestamp;
  /** The working directory. */
  cwd?: string;
  /** The level it was read at. */
  detail: Detail;
  /** What was odd in its sources. */
  diagnostics: Diagnostic[];
  /** The workspace's folders. */
  folders: string[];
  /** The session it was forked or resumed from. */
  forkedFrom?: Fork;
  /** The kind of file it was read from, such as `copilot-chat-log`. */
  format: string;
  /** The state of the repository. */
  git?: Git;
  /** The agent's id for the session. */
  id: string;
  /** Whether a person drove it, and not a script. */
  interactive?: boolean;
  /** `agent:id`. */
  key: string;
  /** The repository where the store names one, else `cwd`. */
  project?: string;
  /** The version of this model: 1. */
  schemaVersion: number;
  /** The files that hold it, the main one first. */
  sources: SourceFile[];
  /** The stored title, else the first line of the first prompt. */
  title?: string;
  /** Its last activity. */
  updatedAt?: Timestamp;
  /** The sum over all messages that are not inherited, subagents included. */
  usage?: Tokens;
}

/** A session that has every word of a query. */
export interface SessionMatch {
  /** Its best passages. */
  hits: Hit[];
  /** Higher is better. Scores compare only within one search. */
  score: number;
  /** The session. */
  session: IndexedSession;
}

/** One of these names. Later versions may add more. */
export type Severity = 'info' | 'warning' | 'error' | (string & {});

/** A history file that was found. */
export interface Source {
  /** The id of the agent that wrote it. */
  agent: string;
  /** Its absolute path. */
  path: string;
  /** Its size in bytes. */
  size: number;
}

/** A file that holds a session or a piece of it. */
export interface SourceFile {
  /** Its absolute path. */
  path: string;
  /** Its size in bytes. */
  size: number;
}

/** One replaced range. */
export interface TextEdit {
  /** What is replaced. */
  range: TextRange;
  /** The new text. */
  text: string;
  /** What the columns count. */
  unit: TextUnit;
}

/** A stretch of a text file. */
export interface TextRange {
  /** The position after its last. */
  end: Position;
  /** Its first position. */
  start: Position;
}

/** One of these names. Later versions may add more. */
export type TextUnit = 'utf16' | (string & {});

/** A point in time, to the millisecond. */
export type Timestamp = Date;

/** Token counts and recorded costs. An absent count is unknown, not zero. */
export interface Tokens {
  /** Input tokens read from the cache. */
  cacheRead?: number;
  /** Input tokens written to the cache. */
  cacheWrite?: number;
  /** What the store recorded as the cost, one entry per unit. Never estimated. */
  costs: Cost[];
  /** Input tokens, without cache reads and writes. */
  input?: number;
  /** Output tokens, reasoning included. */
  output?: number;
  /** The counts are lower bounds. */
  partial: boolean;
  /** The share of `output` spent on reasoning. */
  reasoning?: number;
}

/** A call of a tool. Each appears once, however often the vendor stores it. */
export interface ToolCall {
  /** What the tool is for. */
  category: ToolCategory;
  /** Unique in the session. */
  id: string;
  /** The arguments: a string if they never parsed, `null` if the store lacks them. */
  input: Json;
  /** The MCP server that provides it. */
  mcpServer?: string;
  /** The name that the model called. */
  name: string;
  /** The vendor's id, where it differs from `id`. */
  nativeId?: string;
}

/** One of these names. Later versions may add more. */
export type ToolCategory = 'shell' | 'read' | 'edit' | 'search' | 'web' | 'agent' | 'mcp' | 'other' | (string & {});

/** The answer to a `ToolCall`. */
export interface ToolResult {
  /** The call's `id`. */
  callId: string;
  /** How long it ran. */
  durationMs?: number;
  /** The command's exit code. */
  exitCode?: number;
  /** How the call ended; absent when the store does not say. */
  status?: ToolStatus;
  /** The output. */
  text: string;
}

/** One of these names. Later versions may add more. */
export type ToolStatus = 'ok' | 'error' | 'denied' | 'cancelled' | (string & {});

/**
 * One change to what has been told so far. `session` is a session's key, and `chat` a chat's id.
 *
 * Applied in order, they give what a fresh read gives. Each run of changes to a session ends with
 * its `header`, so the messages of a new session or chat come before its description.
 */
export type Update = {
  /** The chat's id. */
  chat: string;
  /** The message. */
  message: Message;
  /** The session's key. */
  session: string;
  type: 'upsert';
} | {
  /** The chat's id. */
  chat: string;
  /** The ids of the messages. */
  ids: string[];
  /** The session's key. */
  session: string;
  type: 'superseded';
} | {
  /** The chat's id. */
  chat: string;
  /** The ids of the messages. */
  ids: string[];
  /** The session's key. */
  session: string;
  type: 'withdrawn';
} | {
  /** With counts, usage, diagnostics, and chats without their messages. */
  header: Session;
  /** The session's key. */
  session: string;
  type: 'header';
} | {
  /** The session's key. */
  session: string;
  type: 'reset';
} | {
  /** The session's key. */
  session: string;
  type: 'removed';
} | {
  /** What and where. */
  diagnostic: Diagnostic;
  type: 'diagnostic';
} | {
  type: 'ready';
} | {
  /** Stands for the kinds of later versions. No value has this very tag. */
  type: '(a later kind)';
};

/** What a message paid for. */
export interface Usage {
  /** Input tokens read from the cache. */
  cacheRead?: number;
  /** Input tokens written to the cache. */
  cacheWrite?: number;
  /** The share of `cache_write` kept for an hour, which costs more. */
  cacheWrite1h?: number;
  /** The size of the last prompt sent, cached or not. */
  contextTokens?: number;
  /** What the store recorded as the cost, one entry per unit. Never estimated. */
  costs: Cost[];
  /** Input tokens, without cache reads and writes. */
  input?: number;
  /** The model that was billed. */
  model?: string;
  /** Output tokens, reasoning included. */
  output?: number;
  /** The counts are lower bounds. */
  partial: boolean;
  /** Who served it. */
  provider?: string;
  /** The share of `output` spent on reasoning. */
  reasoning?: number;
  /** How much work this covers. */
  scope: UsageScope;
  /** The provider's tier or speed, where it sets the price. */
  serviceTier?: string;
}

/** The totals of one day, model, project or agent. */
export interface UsageGroup {
  /** US dollars at list prices, for the calls that have one. Absent if none has. */
  estimatedCost?: number;
  /** Which one. Absent for the calls of which the store does not say. */
  key?: string;
  /** The models whose tokens the estimate leaves out; `unknown` where the store names none. */
  unpricedModels: string[];
  /** The tokens, and the costs that the stores recorded. */
  usage: Tokens;
}

/** The usage of a history. Each model call counts once. */
export interface UsageReport {
  /** What the groups are. */
  by: GroupBy;
  /** The warnings and errors, as in a `Scan`. */
  diagnostics: Diagnostic[];
  /** US dollars at list prices, for the calls that have one. Absent if none has. */
  estimatedCost?: number;
  /** In the order of their keys. The one without a key is last. */
  groups: UsageGroup[];
  /** The day on which they were taken from it. */
  pricesDate: string;
  /** The published table that the built-in prices are from. */
  pricesSource: string;
  /** The models whose tokens the estimate leaves out; `unknown` where the store names none. */
  unpricedModels: string[];
  /** The tokens, and the costs that the stores recorded. */
  usage: Tokens;
}

/** One of these names. Later versions may add more. */
export type UsageScope = 'call' | 'turn' | 'run' | (string & {});
