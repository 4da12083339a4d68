import { invalid } from './error.js';
import type {
  Detail,
  Diagnosis,
  Event,
  GroupBy,
  Listing,
  Location,
  Message,
  Scan,
  Session,
  Source,
  Update,
  UsageReport,
} from './generated/model.js';
import * as times from './generated/shapes.js';
import {
  type AbortOptions,
  all,
  type Call,
  type DiagnosticOptions,
  Iteration,
  isOptions,
  one,
  only,
  type Path,
  type ProgressOptions,
  type Reading,
  type Watch,
} from './items.js';
import type { Limits, Stream, WatchOptions } from './read.js';
import type { Shape } from './shape.js';
import { type ExtensionContext, userFolder, workspaceFolder } from './vscode.js';

/** Where a `History` looks, and what it keeps to. */
export interface HistoryOptions {
  /** Looks only under this folder, in the layouts of every system, and ignores the environment. */
  home?: Path | undefined;
  /** Looks only at these files, and for history under these folders. */
  paths?: readonly Path[] | undefined;
  /** Also searches these folders, by content. */
  roots?: readonly Path[] | undefined;
  /** The `User` folders of further editors of the VS Code family. */
  editors?: readonly Path[] | undefined;
  /** Keeps to the agents with these ids. */
  agents?: readonly string[] | undefined;
  /** Keeps sessions updated at or after this time, and undated ones. A string is RFC 3339. */
  since?: Date | string | undefined;
  /** Keeps sessions whose project or working directory is this folder or lies under it. */
  project?: string | undefined;
  /** By default `scan` and `list` read summaries, and the rest everything. */
  detail?: Detail | undefined;
  /** Also gives sessions that have no message. */
  includeEmpty?: boolean | undefined;
  /** The threads that decode. The default is one for each core, up to 8. */
  threads?: number | undefined;
  /** How large and how deep the content may be. */
  limits?: Limits | undefined;
}

/** The options of `History.fromVSCode`. */
export interface VSCodeOptions extends HistoryOptions {
  /** Keeps to the chats that this editor stores for the open workspace. */
  workspace?: boolean | undefined;
}

/** The options of `History.usage`. */
export interface UsageOptions extends ProgressOptions {
  /** The default is `day`, in the local time zone. */
  by?: GroupBy | undefined;
  /** A file in LiteLLM's layout, or its parsed content. It overrides the built-in prices. */
  prices?: Path | Record<string, unknown> | undefined;
}

/** For the package's own use. */
export let optionsOf: (history: History) => HistoryOptions;

/**
 * All the history on this machine, in a home folder, or under some paths.
 *
 * Copies of a session are merged, and each model call counts once. A source that fails is reported,
 * and the others go on. Nothing is cached: each call sees the files as they are then.
 */
export class History {
  readonly #options: HistoryOptions;

  static {
    optionsOf = (history) => history.#options;
  }

  get [Symbol.toStringTag](): string {
    return 'History';
  }

  /** Reads nothing yet. Without `home` or `paths`, it is this machine's history. */
  constructor(options: HistoryOptions = {}) {
    if (!isOptions(options)) throw invalid('expected options, such as `{ home }`');
    if (options.home && options.paths) throw invalid('give `home` or `paths`, not both');
    this.#options = { ...options };
  }

  /**
   * This machine's history, with that of the editor that runs an extension and of the editions
   * beside it, wherever they keep their data.
   */
  static fromVSCode(context: ExtensionContext, options: VSCodeOptions = {}): History {
    const { workspace, ...rest } = options;
    if (workspace)
      return new History({ ...rest, home: undefined, paths: [workspaceFolder(context)] });
    return new History({ ...rest, editors: [userFolder(context), ...(rest.editors ?? [])] });
  }

  /** The files that were found, without reading their conversations. */
  sources(options?: AbortOptions): Promise<Source[]> {
    return all(this.#call('sources', options));
  }

  /** The places that are searched, and what is in each. */
  locations(options?: AbortOptions): Promise<Location[]> {
    return all(this.#call('locations', options));
  }

  /** The header of each session, oldest first. Its chats have no messages. */
  list(options?: ProgressOptions): Promise<Listing> {
    return one(this.#call('list', options, times.Listing));
  }

  /** The session with this key or id, or with one that starts so if there is only one. */
  get(key: string, options?: ProgressOptions): Promise<Session> {
    return one(this.#call({ get: key }, options, times.Session));
  }

  /** Each session with its messages, one at a time: oldest first, but store by store. */
  sessions(options?: ProgressOptions & DiagnosticOptions): Reading<Session> {
    return new Iteration(this.#call('sessions', options, times.Session));
  }

  /** The events of all sessions, in that order. A source that fails gives a diagnostic. */
  stream(options?: ProgressOptions): Stream {
    const messages = (more?: DiagnosticOptions) =>
      new Iteration<Message>(this.#call('messages', { ...options, ...more }, times.Message));
    const events = new Iteration<Event>(this.#call('stream', options, times.Event));
    return Object.assign(events, { messages });
  }

  /** The events of the session that `get` would give, in bounded memory. */
  streamSession(key: string, options?: ProgressOptions): Stream {
    const call = { sessionMessages: key };
    const messages = (more?: DiagnosticOptions) =>
      new Iteration<Message>(this.#call(call, { ...options, ...more }, times.Message));
    const events = new Iteration<Event>(this.#call({ sessionStream: key }, options, times.Event));
    return Object.assign(events, { messages });
  }

  /** The sessions as they are, then `ready`, then every change to them. */
  watch({ signal, ...options }: WatchOptions = {}): Watch {
    return new Iteration<Update>(this.#call({ watch: options }, { signal }, times.Update));
  }

  /** Totals, overall and for each agent. */
  scan(options?: ProgressOptions): Promise<Scan> {
    return one(this.#call('scan', options, times.Scan));
  }

  /** Tokens and costs, summed by day, model, project or agent. */
  usage({ by = 'day', prices, ...options }: UsageOptions = {}): Promise<UsageReport> {
    const isFile = typeof prices === 'string' || prices instanceof URL;
    const table = prices && (isFile ? { file: prices } : { json: JSON.stringify(prices) });
    return one(this.#call({ usage: [by, table ?? null] }, options));
  }

  /** Where it looked, what it found, and everything that was odd. */
  diagnose(options?: ProgressOptions): Promise<Diagnosis> {
    return one(this.#call('diagnose', options, times.Diagnosis));
  }

  #call(name: unknown, options: Omit<Call, 'call'> | undefined, shape?: Shape): Call {
    const given = only(options, 'signal', 'onProgress', 'onDiagnostic');
    return { ...given, call: { history: [name, this.#options] }, shape };
  }
}
