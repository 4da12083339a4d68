import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { History, highlight, Index } from 'agentscroll';
import { library, log, node, scratch } from './common.mjs';

const key = 'claude-code:s1';
const texts = (passages) => passages.map((it) => it.text);

function small(t) {
  const folder = scratch(t, { 's1.jsonl': log(['Cone 6?', '🏺 tenmoku runs']) });
  const index = new Index({ history: new History({ paths: [folder] }), path: scratch(t) });
  return { index, store: join(folder, 's1.jsonl') };
}

test('a hit leads to its passage', async (t) => {
  const { index } = small(t);
  const [{ session, hits }] = (await index.search('tenmoku')).sessions;
  const time = new Date('2026-03-01T09:00:00Z');
  assert.deepEqual([session.key, session.updatedAt, hits[0].timestamp], [key, time, time]);
  assert.deepEqual(texts(hits[0].fragments.filter((it) => it.matched)), ['tenmoku']);
  const passages = await index.passages(key, { offset: hits[0].position });
  assert.deepEqual([texts(passages), passages[0].timestamp], [['🏺 tenmoku runs'], time]);
  assert.deepEqual(texts(await index.passages(key, { limit: 1 })), ['Cone 6?']);
});

test('queries', async (t) => {
  const { index } = small(t);
  for (const [words, options, total] of [
    ['tenmoku', { refresh: false }, 0],
    [undefined, {}, 1],
    ['tenm', {}, 0],
    ['tenm', { asYouType: true }, 1],
    ['tenmoku', { role: 'assistant' }, 0],
    ['tenmoku', { until: new Date('2026-02-01') }, 0],
    ['tenmoku', { project: '/kiln' }, 0],
    ['tenmoku', { file: 'kiln.rs' }, 0],
    ['tenmoku" OR \';--\ud800', {}, 0],
  ]) {
    assert.equal((await index.search(words, options)).total, total, JSON.stringify(options));
  }
  await assert.rejects(index.search('a', { agent: 'codex' }), { code: 'invalid_argument' });
});

test('the life of a session', async (t) => {
  const { index, store } = small(t);
  assert.deepEqual([(await index.status()).sessions, fs.existsSync(index.path)], [0, false]);
  const steps = [];
  assert.equal((await index.update({ onProgress: (it) => steps.push(it) })).added, 1);
  assert.equal(steps.at(-1).bytesDone, steps.at(-1).bytesTotal);
  assert.equal((await index.forget('s1')).key, key);
  assert.equal((await index.search('tenmoku')).total, 0);
  await index.remember(key);
  assert.equal((await index.search('tenmoku')).total, 1);
  fs.rmSync(store);
  assert.deepEqual([(await index.update()).missing, (await index.get(key)).missing], [1, true]);
  assert.equal((await index.prune())[0].key, key);
  await assert.rejects(index.get(key), { code: 'no_session' });
});

test('the default place is under the home', (t) => {
  const folder = scratch(t);
  const path = node(folder, '-p', 'new (require(process.argv[1]).Index)().path', library);
  assert.ok(path.startsWith(folder), path);
  for (const options of ['index.db', new History({ home: folder }), { history: folder }]) {
    assert.throws(() => new Index(options), { code: 'invalid_argument' });
  }
});

test('highlights count UTF-16 code units', () => {
  assert.deepEqual(highlight('cone 窯', '🏺\ud800 Cone 窯'), [
    { start: 4, end: 8 },
    { start: 9, end: 10 },
  ]);
});
