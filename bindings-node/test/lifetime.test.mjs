// Following, cancelling, and what a call leaves behind.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { follow, History, read, stream } from 'agentscroll';
import { chat, flat, home, library, node, request, scratch } from './common.mjs';

const start = `{"kind":0,"v":${flat('a', [request('First')])}}\n`;
const turn = `${JSON.stringify({ kind: 2, k: ['requests'], v: [request('Second')] })}\n`;
const cancelled = { code: 'cancelled', name: 'AbortError' };

async function until(updates, type) {
  for (;;) {
    const { value } = await updates.next();
    if (value.type === type) return value;
  }
}

for (const poll of [false, true]) {
  test(`a log that grows and goes, ${poll ? 'by polling' : 'by events'}`, async (t) => {
    const folder = scratch(t, { 'a.jsonl': start });
    const path = join(folder, 'a.jsonl');
    const options = { fromNow: true, poll, pollIntervalMs: 20, delayMs: 5 };
    const both = [follow(path, options), new History({ paths: [folder] }).watch(options)];
    for (const updates of both) assert.deepEqual((await updates.next()).value, { type: 'ready' });
    fs.appendFileSync(path, turn);
    const second = (await read(path)).chats[0].messages[2];
    for (const updates of both) {
      let message;
      while (message?.id !== second.id) ({ message } = await until(updates, 'upsert'));
      assert.deepEqual([message.parts, message.timestamp], [second.parts, second.timestamp]);
    }
    fs.rmSync(path);
    for (const updates of both) {
      assert.equal((await until(updates, 'removed')).session, 'copilot-chat:a');
      await updates.close();
    }
  });
}

test('a refresh finds what no event has told', async (t) => {
  const path = join(scratch(t, { 'a.jsonl': start }), 'a.jsonl');
  const updates = follow(path, { fromNow: true, poll: true, pollIntervalMs: 1e9 });
  updates.refresh();
  await until(updates, 'ready');
  await until(updates, 'ready');
  fs.appendFileSync(path, turn);
  updates.refresh();
  assert.equal((await until(updates, 'header')).header.counts.prompts, 2);
  assert.equal((await updates.next()).value.type, 'ready');
  await updates[Symbol.asyncDispose]();
  assert.ok((await updates.next()).done);
});

test('a signal cancels before, during and while waiting', async () => {
  const signal = AbortSignal.abort('why');
  await assert.rejects(read(chat, { signal }), { ...cancelled, cause: 'why' });

  const during = new AbortController();
  const options = { signal: during.signal, onProgress: () => during.abort() };
  await assert.rejects(new History({ home }).scan(options), cancelled);

  const waiting = new AbortController();
  const updates = follow(chat, { signal: waiting.signal });
  await until(updates, 'ready');
  setImmediate(() => waiting.abort());
  await assert.rejects(updates.next(), cancelled);
});

test('what a callback throws ends the call', async () => {
  const onProgress = () => assert.fail('mine');
  await assert.rejects(new History({ home }).scan({ onProgress }), { message: 'mine' });
});

test('closing ends a wait, and frees the files', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const requests = Array.from({ length: 400 }, (_, n) => request(`${n}`, 'x'.repeat(20_000)));
  const path = join(scratch(t, { 'a.json': flat('a', requests) }), 'a.json');
  const isOpen = () =>
    fs.readdirSync('/proc/self/fd').some((fd) => {
      const link = `/proc/self/fd/${fd}`;
      return fs.existsSync(link) && fs.readlinkSync(link) === path;
    });

  const events = stream(path);
  await events.next();
  await read(path);
  assert.ok(isOpen(), 'the stream waits for its consumer');
  await events.close();
  assert.ok(!isOpen());

  const updates = follow(chat);
  await until(updates, 'ready');
  const waiting = updates.next();
  await updates.close();
  assert.deepEqual(await waiting, { done: true, value: undefined });
});

test('an iteration that is left alone keeps no process alive', (t) => {
  const script = `require(process.argv[1]).follow(process.argv[2]).next().then((it) => console.log(it.done))`;
  assert.equal(node(scratch(t), '-e', script, library, chat), 'false\n');
});

test('worker threads load it, and may be ended at any time', (t) => {
  const folder = scratch(t, {
    'worker.js': `
      const { parentPort, workerData: [library, chat] } = require('node:worker_threads');
      (async () => {
        for await (const update of require(library).follow(chat)) parentPort.postMessage(update.type);
      })();`,
    'main.js': `
      const { Worker } = require('node:worker_threads');
      for (const type of ['upsert', 'header', 'ready']) {
        const worker = new Worker('./worker.js', { workerData: process.argv.slice(2) });
        worker.on('message', (it) => it === type && worker.terminate());
        worker.on('exit', () => setTimeout(console.log, 200, 'ended'));
      }`,
  });
  assert.equal(node(folder, 'main.js', library, chat), 'ended\n'.repeat(3));
});
