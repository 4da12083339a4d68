/// <reference lib="esnext.disposable" preserve="true" />

import { addon, encode, type Job } from './addon.js';
import { cancelled, errorOf, invalid } from './error.js';
import type { Chat, Diagnostic, Message, Session, Update } from './generated/model.js';
import * as times from './generated/shapes.js';
import { checkHeap } from './room.js';
import { revive, type Shape } from './shape.js';

/** A path, or a `file:` URL. */
export type Path = string | URL;

/** How far a call is. A call that passes over the files twice counts them twice. */
export interface Progress {
  /** The files that have been read. */
  filesDone: number;
  /** The files that there are to read. */
  filesTotal: number;
  /** The bytes that have been read. */
  bytesDone: number;
  /** The bytes that there are to read. */
  bytesTotal: number;
}

/** The options of a call that can be stopped. */
export interface AbortOptions {
  /** Makes the call fail with the code `cancelled`. */
  signal?: AbortSignal | undefined;
}

/** The options of a call that may take long. */
export interface ProgressOptions extends AbortOptions {
  /** Called at the start, at the end, and up to 20 times a second in between. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** The options of an iteration that goes on after damage. */
export interface DiagnosticOptions {
  /** Told of what the iteration passes over. By default, problems become process warnings. */
  onDiagnostic?: ((diagnostic: Diagnostic) => void) | undefined;
}

/** An iteration whose work runs on another thread, a bounded step ahead of its consumer. */
export interface Reading<T> extends AsyncIterableIterator<T>, AsyncDisposable {
  /** Ends it, even while it waits, and resolves once its files and threads are freed. */
  close(): Promise<void>;
}

/** Updates as they come. */
export interface Watch extends Reading<Update> {
  /** Looks at every file now. One more `ready` follows what was found. */
  refresh(): void;
}

/** A call of `src/calls.rs`, and what to make of its frames. */
export interface Call extends ProgressOptions, DiagnosticOptions {
  call: unknown;
  bytes?: Uint8Array | undefined;
  /** Where an item has times. */
  shape?: Shape;
  /** Whether the items are kept until the last has come. */
  isWhole?: boolean;
}

/** A path or a history in the place of options must not be taken for none. */
export function isOptions(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** Refuses other options: a filter that is given in the wrong place must not be passed over. */
export function only<T extends object>(options: T | undefined, ...names: (keyof T)[]): Partial<T> {
  if (options !== undefined && !isOptions(options)) throw invalid('expected options');
  const other = Object.keys(options ?? {}).find((name) => !names.includes(name as keyof T));
  if (other) throw invalid(`unknown option \`${other}\`, expected one of ${names.join(', ')}`);
  return options ?? {};
}

/** Runs a call for its one result. */
export async function one<T>(call: Call): Promise<T> {
  return (await all<T>(call))[0] as T;
}

/** Runs a call for all its results. */
export async function all<T>(call: Call): Promise<T[]> {
  const results = [];
  for await (const item of new Iteration<T>({ ...call, isWhole: true })) results.push(item);
  return results;
}

export class Iteration<T> implements Reading<T> {
  readonly #call: Call;
  readonly #items = this.#run();
  #job: Job | undefined;
  #isClosed = false;
  #earlyRefreshes = 0;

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

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  refresh(): void {
    if (this.#job) this.#job.refresh();
    else this.#earlyRefreshes++;
  }

  /** Whether to go on. */
  #check(): boolean {
    const { signal } = this.#call;
    if (this.#isClosed || !signal?.aborted) return !this.#isClosed;
    throw cancelled(signal);
  }

  async *#run(): AsyncGenerator<T, undefined> {
    const { call, bytes, shape, isWhole, signal, onProgress, onDiagnostic = warn } = this.#call;
    if (!this.#check()) return;
    const job = new addon.Job(encode(call), bytes);
    this.#job = job;
    while (this.#earlyRefreshes-- > 0) job.refresh();
    const cancel = () => job.cancel();
    try {
      signal?.addEventListener('abort', cancel);
      const ahead = new Ahead();
      let held = 0;
      for (let slice = await job.pull(); this.#check() && slice; slice = await job.pull()) {
        checkHeap(held, slice.length);
        held += slice.length;
        for (const [tag, value] of JSON.parse(slice)) {
          if (tag === 'item' && !isWhole) held = 0;
          if (tag === 'item') yield ahead.join(value, shape);
          else if (tag === 'message') ahead.addMessage(value[0], value[1]);
          else if (tag === 'piece') ahead.addSession(value, shape);
          else if (tag === 'progress') onProgress?.(progress(value));
          else if (tag === 'diagnostic') onDiagnostic(value);
          else throw errorOf(value);
          if (!this.#check()) return;
        }
      }
    } finally {
      job.cancel();
      signal?.removeEventListener('abort', cancel);
      while (await job.pull());
    }
  }
}

/** The pieces that have come ahead of their item. */
class Ahead {
  #messages: Message[][] = [];
  #sessions: unknown[] = [];

  addMessage(chat: number, message: Message): void {
    this.#messages[chat] ??= [];
    this.#messages[chat].push(revive(message, times.Message));
  }

  /** One of the `sessions` of an item of this shape. */
  addSession(session: unknown, shape: Shape = {}): void {
    this.#sessions.push(revive({ sessions: session }, shape).sessions);
  }

  join<T>(item: T, shape?: Shape): T {
    if (shape) revive(item, shape);
    this.#messages.splice(0).forEach((messages, chat) => {
      Object.assign((item as Session).chats[chat] as Chat, { messages });
    });
    if (this.#sessions.length > 0)
      Object.assign(item as object, { sessions: this.#sessions.splice(0) });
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
