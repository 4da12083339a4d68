import { isUint8Array } from 'node:util/types';
import { invalid } from './error.js';
import type {
  Detail,
  Diagnostic,
  Event,
  Message,
  Ref,
  Session,
  Update,
} from './generated/model.js';
import * as times from './generated/shapes.js';
import {
  type AbortOptions,
  all,
  type Call,
  type DiagnosticOptions,
  Iteration,
  one,
  only,
  type Path,
  type Reading,
  type Watch,
} from './items.js';
import { inTurn } from './room.js';
import type { Shape } from './shape.js';

/** A file, or its content. A string is always a path. */
export type Input = Path | Uint8Array;

/** How large and how deep input may be. The defaults lie above what agents write. */
export interface Limits {
  /** How deep arrays and objects may nest in one record. */
  nesting?: number | undefined;
  /** The most bytes that are held as one piece, such as a line. */
  recordSize?: number | undefined;
  /** The most bytes that one compressed file or value may unpack to. */
  decompressedSize?: number | undefined;
  /** How far the indexes of a mutation log may reach past their arrays' ends. */
  arrayIndex?: number | undefined;
  /** The most members that are read of one archive. */
  archiveMembers?: number | undefined;
}

/** How one file is read. */
export interface ReadOptions extends AbortOptions {
  /** Reads the content as this agent's, in place of detecting whose it is. */
  agent?: string | undefined;
  /** How much of each message to read. The default is `full`. */
  detail?: Detail | undefined;
  /** Whether files that belong to the session, such as subagents, are read too. They are. */
  companions?: boolean | undefined;
  /** The threads that decode. The default is one for each core, up to 8. */
  threads?: number | undefined;
  /** How large and how deep the content may be. */
  limits?: Limits | undefined;
}

/** The options of `follow` and `History.watch`. */
export interface WatchOptions extends AbortOptions {
  /** Leaves out what is there already: the first update is `ready`. */
  fromNow?: boolean | undefined;
  /** How long a file must have been quiet before it is read. The default is 50. */
  delayMs?: number | undefined;
  /** How long a file that is never quiet waits at most. The default is 500. */
  maxDelayMs?: number | undefined;
  /** Does without the system's file events, as a watch does by itself where there are none. */
  poll?: boolean | undefined;
  /** The pause between looks for changes that no event has announced. The default is 1000. */
  pollIntervalMs?: number | undefined;
}

/** The options of `raw` and `attachmentBytes`. */
export interface RefOptions extends AbortOptions {
  /** The content that the session was read from, if that was no file. */
  content?: Uint8Array | undefined;
}

/** The events of a source, in bounded memory. */
export interface Stream extends Reading<Event> {
  /** Only the messages of all chats, from the start, with their flags final. */
  messages(options?: DiagnosticOptions): Reading<Message>;
}

export function split(input: Input): { path: Path | null; bytes?: Uint8Array } {
  if (isUint8Array(input)) return { path: null, bytes: input };
  if (typeof input === 'string' || input instanceof URL) return { path: input };
  throw invalid('expected a path, a URL or a Uint8Array');
}

function file(name: unknown, input: Input, options: ReadOptions, shape?: Shape): Call {
  const { signal, ...rest } = options;
  const { path, bytes } = split(input);
  return { call: { file: [name, path, rest] }, bytes, signal, shape };
}

/** Bytes do not wait for their turn, as the caller may go on to change them. */
function whole<T>(run: (call: Call) => Promise<T>, call: Call): Promise<T> {
  return call.bytes ? run(call) : inTurn(() => run(call), call.signal);
}

/** The one session of a file, with its subagents. Fails with `many_sessions` for a store of more. */
export async function read(input: Input, options: ReadOptions = {}): Promise<Session> {
  return whole(one<Session>, file('read', input, options, times.Session));
}

/** Every session of a file, empty ones included. */
export async function readAll(input: Input, options: ReadOptions = {}): Promise<Session[]> {
  return whole(all<Session>, file('readAll', input, options, times.Session));
}

/** The events of a file, in memory that follows its largest part and not its size. */
export function stream(input: Input, options: ReadOptions = {}): Stream {
  const messages = (more?: DiagnosticOptions) => {
    const call = file('messages', input, options, times.Message);
    return new Iteration<Message>({ ...call, ...only(more, 'onDiagnostic') });
  };
  const events = new Iteration<Event>(file('stream', input, options, times.Event));
  return Object.assign(events, { messages });
}

/** The sessions of a file as they are, then `ready`, then every change to them. */
export function follow(path: Path, options: ReadOptions & WatchOptions = {}): Watch {
  const { signal, agent, detail, companions, threads, limits, ...watch } = options;
  if (isUint8Array(path)) throw invalid('only a file can be followed');
  const call = { follow: [path, { agent, detail, companions, threads, limits }, watch] };
  return new Iteration<Update>({ call, signal, shape: times.Update });
}

/** The vendor's own records as plain JSON, with the vendor's keys. `T` is not checked. */
export function records<T = unknown>(
  input: Input,
  { onDiagnostic, ...options }: ReadOptions & DiagnosticOptions = {},
): Reading<T> {
  return new Iteration({ ...file('records', input, options), onDiagnostic });
}

/** Checks every field of a file against its format, and says which is wrong and where. */
export async function validate(input: Input, options: ReadOptions = {}): Promise<Diagnostic[]> {
  return whole(all<Diagnostic>, file('validate', input, options));
}

/** The exact bytes of the record behind a message. Fails with `source_changed` if they are gone. */
export function raw(ref: Ref, options: RefOptions = {}): Promise<Uint8Array> {
  return fetchBytes({ raw: ref }, options);
}

/** The decoded content of an attachment that the store holds. */
export function attachmentBytes(ref: Ref, options: RefOptions = {}): Promise<Uint8Array> {
  return fetchBytes({ attachmentBytes: ref }, options);
}

async function fetchBytes(call: unknown, options: RefOptions): Promise<Uint8Array> {
  const { content: bytes, signal } = only(options, 'content', 'signal');
  const chunks = [];
  for await (const text of new Iteration<string>({ call, bytes, signal })) {
    chunks.push(Buffer.from(text, 'base64'));
  }
  return Buffer.concat(chunks);
}
