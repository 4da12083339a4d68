import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as scroll from 'agentscroll';
import { chat, collect, flat, home, log, request, scratch } from './common.mjs';

const { History, read, stream } = scroll;
const codes = (diagnostics) => diagnostics.map((it) => it.code);

test('a path, a URL and bytes', async () => {
  for (const input of [chat, pathToFileURL(chat), fs.readFileSync(chat)]) {
    const { chats } = await read(input);
    assert.equal(chats[0].messages[0].parts[0].text, 'How long should greenware dry?');
    assert.equal((await scroll.readAll(input)).length, 1);
    assert.deepEqual(await scroll.validate(input), []);
  }
  assert.deepEqual((await read(chat, { detail: 'summary' })).chats[0].messages[0].parts, []);
});

test("any text crosses, and a vendor's keys and dates stay as they are", async () => {
  const text = 'é 窯 🏺 "\\ \u2028 snake_case';
  const part = { kind: 'later', created_at: '2026-03-01T00:00:00.000Z', timestamp: 5, 窯_a: text };
  const bytes = Buffer.from(flat('a', [{ ...request(text), response: [part] }]));
  const [prompt, answer] = (await read(bytes)).chats[0].messages;
  assert.deepEqual(prompt.timestamp, new Date('2026-03-02T09:00:10Z'));
  assert.deepEqual([prompt.parts[0].text, answer.parts[0].raw], [text, part]);
  assert.deepEqual((await collect(scroll.records(bytes)))[1].response, [part]);
});

test('a session of many slices is whole, and the event loop turns meanwhile', async () => {
  const requests = Array.from({ length: 300 }, (_, n) => request(`${n}`, `${n}`.repeat(3000)));
  const bytes = Buffer.from(flat('a', requests));
  const { messages } = (await read(bytes)).chats[0];
  const said = requests.flatMap((it) => [it.message.text, it.response[0].value]);
  assert.deepEqual(
    messages.map((it) => it.parts[0].text),
    said,
  );
  assert.deepEqual(await collect(stream(bytes).messages()), messages);

  let [run, longest] = [0, 0];
  for await (const _ of stream(bytes)) {
    if (run++ === 0)
      setImmediate(() => {
        run = 0;
      });
    longest = Math.max(longest, run);
  }
  assert.ok(longest < 300, `${longest} events in one turn`);
});

test('events have dates, and fold to the sessions', async () => {
  const history = new History({ home, agents: ['codex'] });
  const sessions = await collect(history.sessions());
  const events = await collect(history.stream());
  const ends = events.filter((it) => it.type === 'session_end').map((it) => it.header.createdAt);
  assert.deepEqual(
    ends,
    sessions.map((it) => it.createdAt),
  );
  const messages = events.filter((it) => it.type === 'message').map((it) => it.message);
  assert.deepEqual(await collect(history.stream().messages()), messages);
  assert.deepEqual(messages[0], sessions[0].chats[0].messages[0]);
  const [{ key }] = sessions;
  const own = events.filter((it) => it.session === key);
  assert.deepEqual(await collect(history.streamSession(key)), own);
  assert.deepEqual((await collect(history.streamSession(key).messages()))[0], messages[0]);
});

test('references', async (t) => {
  const image = { kind: 'image', value: { 0: 137, 1: 80 } };
  const turn = { ...request('Look '.repeat(120_000)), variableData: { variables: [image] } };
  const bytes = Buffer.from(flat('a', [turn]));
  const path = join(scratch(t, { 'a.json': bytes }), 'a.json');
  for (const [input, options] of [[bytes, { content: bytes }], [path]]) {
    const [{ parts, refs }] = (await read(input)).chats[0].messages;
    assert.ok(`${await scroll.raw(refs[0], options)}` === JSON.stringify(turn.message));
    assert.deepEqual([...(await scroll.attachmentBytes(parts[1].ref, options))], [137, 80]);
  }
  const [{ refs }] = (await read(path)).chats[0].messages;
  fs.writeFileSync(path, flat('b'));
  await assert.rejects(scroll.raw(refs[0]), { code: 'source_changed', path });
});

test('limits', async (t) => {
  const path = join(scratch(t, { 's1.jsonl': log(['Cone 6?', 'x'.repeat(2000)]) }), 's1.jsonl');
  const limits = { recordSize: 1000 };
  const { sessions } = await new History({ paths: [path], limits }).list();
  for (const { counts, diagnostics } of [await read(path, { limits }), ...sessions]) {
    assert.deepEqual([counts.prompts, codes(diagnostics)], [1, ['limit_exceeded']]);
  }
  const most = { nesting: 9, decompressedSize: 9, arrayIndex: 9, archiveMembers: 9 };
  assert.equal((await read(path, { limits: most })).counts.prompts, 2);
  await assert.rejects(read(path, { limits: { depth: 1 } }), { code: 'invalid_argument' });
});

test('damage is reported', async () => {
  const torn = Buffer.from(`{"kind":0,"v":${flat('a')}}\n{"kind":1,"k":["x`);
  const found = [];
  const records = await collect(scroll.records(torn, { onDiagnostic: (it) => found.push(it) }));
  assert.deepEqual([records.length, codes(found)], [1, ['torn_tail']]);
  const wrong = await scroll.validate(Buffer.from(flat('a', [{ modelId: 4 }])));
  assert.deepEqual([codes(wrong), wrong[0].field], [['bad_field'], 'requests[0].modelId']);
});

test('a source that fails does not end the others', async (t) => {
  const missing = join(scratch(t), 'missing.json');
  const found = [];
  const history = new History({ paths: [missing, chat] });
  const sessions = await collect(history.sessions({ onDiagnostic: (it) => found.push(it) }));
  assert.equal(sessions.length, 1);
  assert.deepEqual(
    found.map((it) => [it.error, it.path]),
    [['not_found', missing]],
  );
});

test('errors have codes', async (t) => {
  const missing = join(scratch(t), 'missing');
  const two = '{"session_id":"a","ts":1,"text":"?"}\n{"session_id":"b","ts":2,"text":"?"}';
  for (const [call, code] of [
    [() => read(missing), 'not_found'],
    [() => collect(stream(missing)), 'not_found'],
    [() => collect(scroll.follow(missing)), 'not_found'],
    [() => collect(new History({ home: missing }).sessions()), 'not_found'],
    [() => read(Buffer.from('{"a": 1}')), 'unknown_format'],
    [() => read(Buffer.from(two)), 'many_sessions'],
    [() => new History({ home }).get('codex:none'), 'no_session'],
    [() => read(), 'invalid_argument'],
    [() => read(chat, { detail: 'most' }), 'invalid_argument'],
    [() => read(chat, { threads: -1 }), 'invalid_argument'],
    [() => scroll.raw('x'), 'invalid_argument'],
    [() => new History(home), 'invalid_argument'],
    [() => new History({ home, agent: 'codex' }).scan(), 'invalid_argument'],
    [() => new History({ home }).list({ agents: ['codex'] }), 'invalid_argument'],
    [() => new History({ home, agents: ['none'] }).scan(), 'invalid_argument'],
    [() => new History({ home, since: new Date('never') }).scan(), 'invalid_argument'],
  ]) {
    const fits = (error) => error instanceof scroll.AgentscrollError && error.code === code;
    await assert.rejects(async () => call(), fits, `${call}`);
  }
});

test("a message names Node's own function", async () => {
  const two = '{"session_id":"a","ts":1,"text":"?"}\n{"session_id":"b","ts":2,"text":"?"}';
  await assert.rejects(read(Buffer.from(two)), /use `readAll`/);
});

test('progress ends at the total', async () => {
  const steps = [];
  const { files } = await new History({ home }).scan({ onProgress: (it) => steps.push(it) });
  const [first, last] = [steps[0], steps.at(-1)];
  assert.ok(files > 0 && last.filesTotal > 0);
  assert.deepEqual(
    [first.bytesDone, last.bytesDone, last.filesDone],
    [0, last.bytesTotal, last.filesTotal],
  );
});

test("the caller's prices", async (t) => {
  const turn = { ...request('?'), modelId: 'kiln-1' };
  turn.result = { metadata: { promptTokens: 8, outputTokens: 2 } };
  const table = { 'kiln-1': { input_cost_per_token: 0.25, output_cost_per_token: 0.5 } };
  const folder = scratch(t, { 'a.json': flat('a', [turn]), prices: JSON.stringify(table) });
  for (const prices of [table, join(folder, 'prices')]) {
    assert.equal((await new History({ paths: [folder] }).usage({ prices })).estimatedCost, 3);
  }
});
