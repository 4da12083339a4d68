import { AgentscrollError, type Failure } from './error.js';

/** See `src/job.rs`. */
export interface Job {
  pull(): Promise<string | null>;
  cancel(): void;
}

interface Answerer {
  quick(call: string): string;
}

interface Addon extends Answerer {
  Job: new (call: string, bytes?: Uint8Array) => Job;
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

/** See `src/quick.rs`. */
export function quick<T>(call: unknown, answerer: Answerer = addon): T {
  const [tag, value] = JSON.parse(answerer.quick(JSON.stringify(call)));
  if (tag === 'error') throw new AgentscrollError(value as Failure);
  return value ?? (undefined as T);
}
