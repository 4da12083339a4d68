/** Keeps calls within what a process has: V8 ends one whose heap is full, and files run out. */

import { getHeapStatistics } from 'node:v8';
import { errorOf } from './error.js';

/** The part of the heap's limit that is for young objects. */
const YOUNG = 48 << 20;
/** A result below this size is not to blame for a full heap. */
const SMALL = 4 << 20;
const MOST_AT_ONCE = 16;

/** Fails unless the heap can take `more` bytes of JSON for a result that has `held` already. */
export function checkHeap(held: number, more: number): void {
  if (held + more < SMALL) return;
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used + 2 * more < 0.8 * (limit - YOUNG)) return;
  const message = `the result is over the limit of Node's heap, ${Math.round(limit / 2 ** 20)} MiB; use \`stream\``;
  throw errorOf({ code: 'limit_exceeded', message });
}

const waiting = new Set<() => void>();
let running = 0;

/** Runs `work` once few others do, or the signal is raised, so that any number may be asked for. */
export async function inTurn<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  if (running < MOST_AT_ONCE || signal?.aborted) running++;
  else await turn(signal);
  try {
    return await work();
  } finally {
    if (--running < MOST_AT_ONCE) waiting.values().next().value?.();
  }
}

function turn(signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const start = () => {
      signal?.removeEventListener('abort', start);
      waiting.delete(start);
      running++;
      resolve();
    };
    signal?.addEventListener('abort', start);
    waiting.add(start);
  });
}
