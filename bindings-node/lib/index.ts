/** Finds and reads the conversation history of coding agents. */

import { quick } from './addon.js';
import type { Message } from './generated/model.js';

export * as ccreq from './ccreq.js';
export { ChatUri } from './chat-uri.js';
export { AgentscrollError } from './error.js';
export type * as copilotChat from './generated/copilot-chat.js';
export type { CopilotChatSession } from './generated/copilot-chat.js';
export type * from './generated/model.js';
export type { HistoryOptions, UsageOptions, VSCodeOptions } from './history.js';
export { History } from './history.js';
export type {
  AbortOptions,
  DiagnosticOptions,
  Path,
  Progress,
  ProgressOptions,
  Reading,
  Watch,
} from './items.js';
export type { Input, Limits, ReadOptions, RefOptions, Stream, WatchOptions } from './read.js';
export { attachmentBytes, follow, raw, read, readAll, records, stream, validate } from './read.js';
export type { Redactions, RedactorOptions } from './redact.js';
export { Redactor } from './redact.js';
export type { HighlightOptions, IndexOptions, PassageOptions, SearchOptions } from './search.js';
export { highlight, Index } from './search.js';
export type { ExtensionContext } from './vscode.js';

/** A coding agent whose history can be read. */
export interface Agent {
  /** The id that sessions and filters use, such as `claude-code`. */
  id: string;
  /** The product's name. */
  name: string;
}

/** Every agent that this version reads. */
export function agents(): Agent[] {
  return quick('agents');
}

/** The `text` parts of a message, with a line break between them. */
export function messageText(message: Message): string {
  return message.parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
}
