// What survival.test.mjs runs in processes of their own: `child.mjs NAME FOLDER ARGUMENT…`.

import { once } from 'node:events';
import fs from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { parentPort, Worker, workerData } from 'node:worker_threads';

const [name, folder, ...rest] = workerData ?? process.argv.slice(2);
// The main thread does not load the addon if a worker is to be its only user.
const scroll = name === 'inWorker' ? {} : await import('agentscroll');
const { History, Index, Redactor, ccreq } = scroll;
const indexFile = join(process.env.HOME, 'index.db');

/** `ok`, the code of the error, or the name of another one. */
async function outcome(call) {
  try {
    const result = await call();
    if (!result?.[Symbol.asyncIterator]) inspect(result);
    else for await (const item of result) if (item?.type === 'ready') break;
    return 'ok';
  } catch (error) {
    return error instanceof scroll.AgentscrollError ? error.code : error.name;
  }
}

/** An iteration, or the promise of a call. */
function work(kind, options) {
  const history = new History({ paths: [folder] });
  return {
    scan: () => history.diagnose(options),
    index: () => new Index({ path: indexFile, history }).update(options),
    stream: () => history.stream(options),
    sessions: () => history.sessions(options),
    watch: () => history.watch(),
  }[kind]();
}

async function threadsEnd() {
  const nameOf = (id) => readFile(`/proc/self/task/${id}/comm`, 'utf8').catch(() => '');
  const names = () => Promise.all(fs.readdirSync('/proc/self/task').map(nameOf));
  while ((await names()).includes('agentscroll\n')) {
    globalThis.gc();
    await setTimeout(10);
  }
}

const cases = {
  /** Prints what `read` says of each file, and then what any call says. */
  async readEverything(nesting) {
    const given = nesting ? { limits: { nesting: Number(nesting) } } : {};
    for (const file of fs.readdirSync(folder).sort()) {
      const path = join(folder, file);
      const history = new History({ paths: [path], ...given });
      const found = await Promise.all(
        [
          ...['read', 'readAll', 'stream', 'records', 'validate', 'follow'].map(
            (call) => () => scroll[call](path, given),
          ),
          ...['list', 'sessions', 'usage', 'diagnose', 'watch'].map(
            (call) => () => history[call](),
          ),
          () => ccreq.entries(path),
          async () => new Redactor().session(await scroll.read(path, given)),
          () => new Index({ path: `${indexFile}-${file}`, history }).search('clay'),
        ].map(outcome),
      );
      console.log(file, found[0], ...[...new Set(found)].sort());
    }
  },

  async oddArguments() {
    const [lone, fifo, history] = ['a\ud800', join(folder, 'fifo'), new History({ home: folder })];
    const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
    const call = { kind: 'tool_call', id: 'c', name: lone, response: [], edits: [] };
    const entry = (value) => ({ ...call, arguments: value });
    const detached = new Uint8Array(8);
    structuredClone(detached.buffer, { transfer: [detached.buffer] });
    const loop = {};
    loop.loop = loop;
    const most = Number.MAX_SAFE_INTEGER;
    const table = [
      [() => scroll.read(lone), 'not_found'],
      [() => scroll.read('a\0'), 'io'],
      [() => scroll.read(new Uint8Array()), 'unknown_format'],
      [() => scroll.read(detached), 'unknown_format'],
      [() => scroll.read(new Uint8Array(new SharedArrayBuffer(8))), 'unknown_format'],
      [() => scroll.read(new URL('data:,clay')), 'invalid_argument'],
      [() => scroll.read(fifo, { threads: 1e30 }), 'invalid_argument'],
      [() => scroll.read(fifo, { threads: 1n }), 'TypeError'],
      [() => scroll.read(fifo, { signal: 1 }), 'TypeError'],
      [() => scroll.read(fifo, loop), 'TypeError'],
      [() => scroll.raw(`1|0|${most}|0||`, { content: Buffer.alloc(1) }), 'source_changed'],
      [() => scroll.raw(`1|0|1|0||${fifo}`), 'io'],
      [() => new History(null), 'invalid_argument'],
      [() => new History({ home: fifo }).scan(), 'not_found'],
      [() => new History({ home: folder, project: lone, threads: most }).scan(), 'ok'],
      [() => new History({ home: folder, since: new Date(8.64e15) }).scan(), 'invalid_argument'],
      [() => history.get(lone), 'no_session'],
      [() => history.usage({ prices: fifo }), 'invalid_argument'],
      [() => history.watch({ delayMs: Number.NaN }), 'invalid_argument'],
      [() => history.watch({ delayMs: most, maxDelayMs: most, pollIntervalMs: most }), 'ok'],
      [() => ccreq.Uri.findAll(lone), 'ok'],
      [() => ccreq.Entry.render(entry(nested(120))), 'ok'],
      [() => new ccreq.RequestLog().push(entry(nested(120))), 'ok'],
      [() => new ccreq.RequestLog().push(entry(nested(200))), 'invalid_argument'],
      [() => new ccreq.RequestLog().push(entry(nested(100_000))), 'RangeError'],
      [() => new Redactor().text(lone), 'ok'],
      [() => new Index({ path: indexFile, history }).search(lone, { limit: most }), 'ok'],
      [() => new Index({ path: fifo, history }).status(), 'incompatible_index'],
    ];
    for (const [call, expected] of table) {
      const found = await outcome(call);
      if (found !== expected) console.log(`${call}: ${found}`);
    }
    console.log('done');
  },

  async tooBig() {
    const path = join(folder, 'big.jsonl');
    console.log(await outcome(() => scroll.read(path)), await outcome(() => scroll.stream(path)));
  },

  async dropped(kind) {
    await work(kind).next();
    await threadsEnd();
    console.log('freed');
  },

  async callbackThrows(kind) {
    const onProgress = () => BigInt(0.5);
    console.log(await outcome(() => work(kind, { onProgress })));
    await threadsEnd();
  },

  async aborted(kind) {
    const abort = new AbortController();
    const options = { signal: abort.signal, onProgress: () => abort.abort() };
    console.log(await outcome(() => work(kind, options)));
    await threadsEnd();
  },

  /** Ends the process or the worker at the first sign of work, or has the main thread do it. */
  async exits(kind, by) {
    const leave = () => (by === 'parent' ? parentPort.postMessage('') : process.exit());
    await work('stream').next();
    for (;;) {
      const result = await work(kind, { onProgress: leave });
      for await (const _ of result[Symbol.asyncIterator] ? result : []) leave();
    }
  },

  async inWorker(inner, ...more) {
    const options = { workerData: [inner, folder, ...more], resourceLimits: { stackSizeMb: 0.5 } };
    const worker = new Worker(new URL(import.meta.url), options);
    worker.on('message', () => worker.terminate());
    await once(worker, 'exit');
    await threadsEnd();
  },

  async manyAtOnce() {
    const abort = new AbortController();
    const read = (options) => outcome(() => scroll.read(join(folder, 'a.jsonl'), options));
    const calls = Array.from({ length: 400 }, (_, n) =>
      read(n % 4 ? {} : { signal: abort.signal }),
    );
    abort.abort();
    const found = await Promise.all(calls);
    console.log(...['ok', 'cancelled'].map((code) => found.filter((it) => it === code).length));
  },
};

await cases[name](...rest);
