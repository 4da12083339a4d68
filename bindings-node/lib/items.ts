import { fileURLToPath } from 'node:url';
import { addon, type Job } from './addon.js';
import { AgentscrollError, invalid } from './error.js';
import type { Chat, Diagnostic, Listing, Message, Session } from './generated/model.js';
import * as times from './generated/shapes.js';
import { revive, type Shape } from './shape.js';

/** A path, or a `file:` URL. */
export type Path = string | URL;

/** How far a call is. A call that passes over the files twice counts them twice. */
export interface Progress {
  filesDone: number;
  filesTotal: number;
  bytesDone: number;
  bytesTotal: number;
}

export interface AbortOptions {
  /** Makes the call fail with the code `cancelled`. */
  signal?: AbortSignal | undefined;
}

export interface ProgressOptions extends AbortOptions {
  /** Called at the start, at the end, and up to 20 times a second in between. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

export interface DiagnosticOptions {
  /** Told of what the iteration passes over. By default, problems become process warnings. */
  onDiagnostic?: ((diagnostic: Diagnostic) => void) | undefined;
}

/** An iteration whose work runs on another thread, a bounded step ahead of its consumer. */
export interface Items<T> extends AsyncIterableIterator<T> {
  /** Ends it, even while it waits, and resolves once its files and threads are freed. */
  close(): Promise<void>;
}

/** A call of `src/calls.rs`, and what to make of its frames. */
export interface Call extends ProgressOptions, DiagnosticOptions {
  call: unknown;
  bytes?: Uint8Array | undefined;
  /** Where an item has times. */
  shape?: Shape;
}

/** Runs a call for its one result. */
export async function one<T>(call: Call): Promise<T> {
  return (await all<T>(call))[0] as T;
}

/** Runs a call for all its results. */
export async function all<T>(call: Call): Promise<T[]> {
  const results = [];
  for await (const item of new Iteration<T>(call)) results.push(item);
  return results;
}

export class Iteration<T> implements Items<T> {
  readonly #call: Call;
  readonly #items = this.#run();
  #job: Job | undefined;
  #isClosed = false;

  /** The work starts at the first `next`. */
  constructor(call: Call) {
    this.#call = call;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<T, undefined>> {
    return this.#items.next();
  }

  return(): Promise<IteratorResult<T, undefined>> {
    // A generator alone would wait for a `next` that is under way.
    this.#isClosed = true;
    this.#job?.cancel();
    return this.#items.return(undefined);
  }

  async close(): Promise<void> {
    await this.return();
  }

  /** Whether to go on. */
  #check(): boolean {
    const { signal } = this.#call;
    if (this.#isClosed || !signal?.aborted) return !this.#isClosed;
    throw new AgentscrollError(
      { code: 'cancelled', message: 'cancelled' },
      { cause: signal.reason },
    );
  }

  async *#run(): AsyncGenerator<T, undefined> {
    const { call, bytes, shape, signal, onProgress, onDiagnostic = warn } = this.#call;
    if (!this.#check()) return;
    const job = new addon.Job(JSON.stringify(call, plain), bytes);
    this.#job = job;
    const cancel = () => job.cancel();
    signal?.addEventListener('abort', cancel);
    try {
      const ahead = new Ahead();
      for (let slice = await job.pull(); this.#check() && slice; slice = await job.pull()) {
        for (const [tag, value] of JSON.parse(slice)) {
          if (tag === 'item') yield ahead.join(shape ? revive(value, shape) : value);
          else if (tag === 'message') ahead.addMessage(value[0], value[1]);
          else if (tag === 'piece') ahead.addSession(value);
          else if (tag === 'progress') onProgress?.(progress(value));
          else if (tag === 'diagnostic') onDiagnostic(value);
          else throw new AgentscrollError(value);
          if (!this.#check()) return;
        }
      }
    } finally {
      signal?.removeEventListener('abort', cancel);
      job.cancel();
      while (await job.pull());
    }
  }
}

/** The pieces that have come ahead of their item. */
class Ahead {
  #messages: Message[][] = [];
  #sessions: Session[] = [];

  addMessage(chat: number, message: Message): void {
    this.#messages[chat] ??= [];
    this.#messages[chat].push(revive(message, times.Message));
  }

  addSession(session: Session): void {
    this.#sessions.push(revive(session, times.Session));
  }

  join<T>(item: T): T {
    this.#messages.splice(0).forEach((messages, chat) => {
      Object.assign((item as Session).chats[chat] as Chat, { messages });
    });
    if (this.#sessions.length > 0) (item as Listing).sessions = this.#sessions.splice(0);
    return item;
  }
}

function progress([filesDone = 0, filesTotal = 0, bytesDone = 0, bytesTotal = 0]): Progress {
  return { filesDone, filesTotal, bytesDone, bytesTotal };
}

function warn({ severity, message, path, code }: Diagnostic): void {
  if (severity === 'info') return;
  process.emitWarning(path ? `${path}: ${message}` : message, 'AgentscrollWarning', code);
}

function plain(this: Record<string, unknown>, name: string, json: unknown): unknown {
  const value = this[name];
  if (value instanceof Date && json === null) throw invalid(`\`${name}\` is an invalid date`);
  return value instanceof URL && value.protocol === 'file:' ? fileURLToPath(value) : json;
}
