// Generated from schemas/ by `make generate`.

import type { Diagnostic, DiagnosticCode, ErrorCode, Json, Role, Severity, Timestamp } from './model.js';

/** The model asks for a tool. */
export interface Call {
  /** A string if they are not valid JSON. */
  arguments?: Json;
  /** The model's id for the call. */
  id: string;
  /** The tool. */
  name: string;
}

/** The size of a piece of a prompt. It is no usage, and has no Markdown. */
export interface Element {
  /** Unique in the log. */
  id: string;
  /** The room that it had. */
  maxTokens?: number;
  /** Its class, often minified. */
  name: string;
  /** Its size. */
  tokens?: number;
}

/**
 * One entry of the log.
 *
 * To build one, start from a `default()` and set its fields. Serde gives this library's own
 * names; `render` gives the editor's documents.
 */
export type Entry = (Request & {
  kind: 'request';
}) | (ToolCall & {
  kind: 'tool_call';
}) | (Note & {
  kind: 'note';
}) | (Element & {
  kind: 'element';
}) | (Lost & {
  kind: 'lost';
}) | {
  id: string;
  /** Stands for the kinds of later versions. No value has this very tag. */
  kind: '(a later kind)';
};

/** The changes to one file between two tool calls, the person's own included. */
export interface FileEdits {
  /** Relative to the workspace, or absolute. Check it before you write to it. */
  path: string;
  /** All refer to the text as it was before any of them. */
  replacements: Replacement[];
}

/** An image in a message. */
export interface Image {
  /** How closely the model is to look. */
  detail?: string;
  /** An address or a data URL. */
  url: string;
}

/** Stands in for an entry that the editor failed to export. It has no Markdown. */
export interface Lost {
  /** The editor's words for the failure. */
  error: string;
  /** The id of that entry. */
  id: string;
  /** When it failed. */
  time?: Timestamp;
}

/** Names a response that the provider keeps. */
export interface Marker {
  /** The provider's id. */
  id: string;
  /** The model that gave it. */
  model: string;
}

/** A document in a message. */
export interface Media {
  /** Base64. */
  data: string;
  /** Its media type. */
  mediaType?: string;
}

/** A message that was sent to the model. */
export interface Message {
  /** The call that a tool message answers. */
  callId?: string;
  /** The tools that an assistant message calls. */
  calls: Call[];
  /** What it says. */
  content: Part[];
  /** The name of its author. Markdown leaves it out. */
  name?: string;
  /** Who it is from. */
  role: Role;
}

/** What is known about a `Request`. */
export interface Metadata {
  /** How long it took. */
  durationMs?: number;
  /** When it ended. */
  endTime?: Timestamp;
  /** Any other names and values. The editor writes them only in Markdown. */
  extra: [string, string][];
  /** How long it took until the first token came. */
  firstTokenMs?: number;
  /** What the request is for. */
  intent?: string;
  /** The response that this request builds on. */
  lastResponse?: Marker;
  /** Where the chat is: 1 panel, 2 terminal, 3 notebook, 4 editor, 7 agent, and others. */
  location?: number;
  /** The limit of the prompt. */
  maxPromptTokens?: number;
  /** The limit of the response. */
  maxResponseTokens?: number;
  /** The model that was asked for. */
  model?: string;
  /** `temperature` and the like. */
  options?: Json;
  /** The same in every round of a turn. */
  ourRequestId?: string;
  /** The settings for reasoning. */
  reasoning?: Json;
  /** The id that came back, as a rule the same. */
  requestId?: string;
  /** `ChatCompletions`, `ChatResponses` or `ChatMessages`. */
  requestType?: string;
  /** The model that answered. The editor writes it only in Markdown. */
  resolvedModel?: string;
  /** The server's id. */
  serverRequestId?: string;
  /** When it was sent. */
  startTime?: Timestamp;
  /** The array of tools on offer, in the dialect of the API. */
  tools?: Json;
  /** The endpoint, if it is not Copilot's own. */
  url?: string;
  /** The tokens. */
  usage?: Usage;
}

/** Free Markdown, such as the list of models. Its own document holds nothing but `content`. */
export interface Note {
  /** The text, verbatim. */
  content: string;
  /** Unique in the log. */
  id: string;
  /** What it is, such as `modelList` or `contentExclusion`. */
  name: string;
  /** When it was logged. */
  time?: Timestamp;
}

/** One of these names. Later versions may add more. */
export type Outcome = 'success' | 'truncated' | 'failure' | 'cancelled' | (string & {});

/** A line of the output channel `GitHub Copilot Chat` that names an entry. */
export interface OutputLine {
  /** How long the request took. */
  durationMs?: number;
  /** `YYYY-MM-DD HH:MM:SS.mmm`, in a zone that the log does not name. */
  localTime?: string;
  /** The model that was asked for. */
  model?: string;
  /** Who asked, such as `panel/editAgent`. */
  name?: string;
  /** The model that answered, if it is another. */
  resolvedModel?: string;
  /** `markdown` for a note; for a request `success`, `cancelled` or the kind of failure. */
  status?: string;
  /** The entry. The first line of a log names the latest, and says no more. */
  uri: Uri;
}

/** An entry, and what was learnt in reading it. */
export interface Parsed {
  /** What was odd or ambiguous in it. */
  diagnostics: Diagnostic[];
  /** The entry. */
  entry: Entry;
  /** The group that a `.chatreplay.json` has it in. */
  prompt?: Prompt;
}

/** One piece of a `Message`. */
export type Part = {
  type: 'text';
  value: string;
} | {
  type: 'image';
  value: Image;
} | {
  type: 'document';
  value: Media;
} | {
  type: 'thinking';
  value: Thinking;
} | {
  type: 'marker';
  value: Marker;
} | {
  type: 'cache_breakpoint';
} | {
  type: 'other';
  value: Json;
} | {
  /** Stands for the kinds of later versions. No value has this very tag. */
  type: '(a later kind)';
};

/** A group of entries in a `.chatreplay.json`. */
export interface Prompt {
  /** The group's id. */
  id?: string;
  /** It goes on with the turn of an earlier group. */
  isContinuation: boolean;
  /** What the person typed, or a name such as `title`. */
  label: string;
}

/** A replaced range, in UTF-16 code units from 0. */
export interface Replacement {
  /** The unit after its last. */
  end: number;
  /** Its first unit. */
  start: number;
  /** What takes its place. */
  text: string;
}

/** A call of a model. */
export interface Request {
  /** The exact `Body`, which only `.request.json` holds. */
  body?: Json;
  /** Unique in the log. Empty if only a body was read. */
  id: string;
  /** All that was sent, earlier rounds included. */
  messages: Message[];
  /** The model, its limits, the times and the usage. */
  metadata: Metadata;
  /** Who asked, such as `panel/editAgent` or `title`. */
  name: string;
  /** The output that the model was told to expect. */
  prediction?: string;
  /** Absent if only a body was read, or the document is cut short. */
  response?: Response;
}

/** The end of a `Request`. */
export interface Response {
  /** The tools that it calls. The editor writes them only in Markdown. */
  calls: Call[];
  /** The text of each answer; as a rule there is one. */
  choices: string[];
  /** What the provider dropped from the prompt, such as `900 tokens, 2 tool uses`. */
  contextCleared?: string;
  /** How it ended. */
  outcome: Outcome;
  /** Why it failed. */
  reason?: string;
}

/** The model's reasoning. */
export interface Thinking {
  /** What only the provider can read. Markdown has just its length. */
  encrypted?: string;
  /** The length of that, where only the length is known. */
  encryptedLen?: number;
  /** The provider's id. */
  id?: string;
  /** As much as is readable. */
  text: string;
  /** The tokens that it took. */
  tokens?: number;
}

/** A tool that was run. Markdown lacks its time, edits and metadata. */
export interface ToolCall {
  /** A string if they are not valid JSON. */
  arguments?: Json;
  /** What changed in the workspace since the call before, if that was being recorded. */
  edits: FileEdits[];
  /** The id of the `Call`, as a rule with `__vscode-` and a number after it. */
  id: string;
  /** Whatever else the tool reported. */
  metadata?: Json;
  /** The tool. ` [server]` follows if the provider ran it. */
  name: string;
  /** The parts of its result. An image is a data URL. */
  response: string[];
  /** The reasoning of the round, which each of its calls repeats. */
  thinking?: Thinking;
  /** When it was logged. */
  time?: Timestamp;
}

export type Uri = string;

/** The tokens of a request, as the provider counts them. */
export interface Usage {
  /** The tokens of the prediction that came true. */
  acceptedPredictionTokens?: number;
  /** The share of the prompt that was read from the cache. */
  cachedTokens?: number;
  /** The output. */
  completionTokens?: number;
  /** The cost, in billionths of a credit. */
  nanoAiu?: number;
  /** Cache reads and writes included. */
  promptTokens?: number;
  /** The output that was spent on reasoning. */
  reasoningTokens?: number;
  /** Those that did not. */
  rejectedPredictionTokens?: number;
  /** Prompt and output together. */
  totalTokens?: number;
}
