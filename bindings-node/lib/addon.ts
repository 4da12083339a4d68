import { fileURLToPath } from 'node:url';
import { errorOf, type Failure, invalid } from './error.js';

/** See `src/job.rs`. */
export interface Job {
  pull(): Promise<string | null>;
  refresh(): void;
  cancel(): void;
}

interface Answerer {
  quick(call: string): string;
}

interface Addon extends Answerer {
  Job: new (call: string, bytes?: Uint8Array) => Job;
  Redactor: new () => Answerer;
  RequestLog: new (limit?: number) => Answerer;
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  try {
    return require(`./agentscroll.${platform}.node`);
  } catch (cause) {
    throw new Error(`this copy of agentscroll has no addon that loads on ${platform}`, { cause });
  }
}

export const addon = load();

/** A call as the addon takes it. A lone surrogate becomes U+FFFD, as it does in a store. */
export function encode(call: unknown): string {
  const json = JSON.stringify(call, plain);
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found.length > 2 ? '\ufffd' : found));
}

function plain(this: Record<string, unknown>, name: string, json: unknown): unknown {
  const value = this[name];
  if (value instanceof Date && json === null) throw invalid(`\`${name}\` is an invalid date`);
  if (typeof value === 'number' && !Number.isFinite(value) && name.endsWith('Ms')) {
    throw invalid(`\`${name}\` is no finite number`);
  }
  if (!(value instanceof URL)) return json;
  if (value.protocol !== 'file:') throw invalid('only `file:` URLs can be read');
  return fileURLToPath(value);
}

/** See `src/quick.rs`. */
export function quick<T>(call: unknown, answerer: Answerer = addon): T {
  const [tag, value] = JSON.parse(answerer.quick(encode(call)));
  if (tag === 'error') throw errorOf(value as Failure);
  return value ?? (undefined as T);
}
