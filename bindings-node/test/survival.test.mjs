// Nothing ends or hangs the host. Each case has a process of its own: see child.mjs.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { History, raw } from 'agentscroll';
import { collect, log, scratch } from './common.mjs';

/** The lines that it prints. `flags` are Node's. */
function child(t, args, flags = []) {
  const script = join(import.meta.dirname, 'child.mjs');
  const { status, stderr, stdout } = spawnSync(
    process.execPath,
    ['--expose-gc', '--no-warnings', ...flags, script, ...args],
    { env: { HOME: scratch(t) }, encoding: 'utf8', timeout: 90_000 },
  );
  assert.deepEqual([status, stderr], [0, ''], args.join(' '));
  return stdout.trim();
}

/** A prompt, and a tool call and a part of an unknown kind that both hold this JSON. */
function call(input, timestamp = '2026-03-01T09:00:00Z', tokens = '1') {
  const content = [
    { type: 'tool_use', id: 'c', name: 'Kiln', input: '@' },
    { type: 'z', z: '@' },
  ];
  const message = { role: 'assistant', content, usage: { output_tokens: '#' } };
  const record = { type: 'assistant', sessionId: 's1', uuid: 'a', parentUuid: 'u0' };
  const line = JSON.stringify({ ...record, timestamp, message });
  return `${log(['clay'])}${line.replaceAll('"@"', input).replace('"#"', tokens)}\n`;
}

const nested = (depth) => call(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);

describe('in child processes', { skip: process.platform !== 'linux' }, () => {
  test('odd content, in a worker with a small stack', (t) => {
    const readable = {
      sound: call('{}'),
      torn: call('{}').slice(0, -30),
      'not-utf8': Buffer.from(call('"\xff\xed\xa0\x80"'), 'latin1'),
      surrogates: call('{"\\ud800": "\\udc00\\u0000", "__proto__": 1}'),
      numbers: call(`[${'9'.repeat(5000)}, 1e999]`, undefined, '18446744073709551615'),
      'first-year': call('{}', '0001-01-01T00:00:00Z'),
      'last-year': call('{}', '9999-12-30T00:00:00Z'),
      'no-year': call('{}', 1e30),
      nested: nested(500),
      'too-nested': nested(100_000),
    };
    const others = { empty: '', noise: '\0\x01\xff'.repeat(9000), brackets: '['.repeat(1e6) };
    const files = Object.entries({ ...readable, ...others });
    const folder = scratch(t, Object.fromEntries(files.map(([name, it]) => [`${name}.jsonl`, it])));
    execFileSync('mkfifo', [join(folder, 'fifo.jsonl')]);
    const expected = files.map(
      ([name]) => `${name}.jsonl ${name in readable ? 'ok' : 'unknown_format'} ok unknown_format`,
    );
    expected.push('fifo.jsonl io io ok');
    assert.deepEqual(child(t, ['inWorker', folder, 'readEverything']).split('\n'), expected.sort());
  });

  test('nesting past what Node can write', (t) => {
    const folder = scratch(t, { 'a.jsonl': nested(9000) });
    const output = child(t, ['inWorker', folder, 'readEverything', '10000']);
    assert.equal(output, 'a.jsonl ok RangeError ok unknown_format');
  });

  test('a name that is not UTF-8', async (t) => {
    const folder = scratch(t);
    fs.writeFileSync(Buffer.from(join(folder, '\xff.jsonl'), 'latin1'), log(['clay']));
    const [{ sources, chats }] = await collect(new History({ paths: [folder] }).sessions());
    assert.equal(sources[0].path, join(folder, '\ufffd.jsonl'));
    assert.equal(`${await raw(chats[0].messages[0].refs[0])}\n`, log(['clay']));
  });

  test('odd arguments', (t) => {
    const folder = scratch(t);
    execFileSync('mkfifo', [join(folder, 'fifo')]);
    assert.equal(child(t, ['inWorker', folder, 'oddArguments']), 'done');
  });

  test('a session that the heap has no room for is refused, and streams', (t) => {
    const folder = scratch(t, { 'big.jsonl': log(Array(330).fill('x'.repeat(100_000))) });
    assert.equal(child(t, ['tooBig', folder], ['--max-old-space-size=32']), 'limit_exceeded ok');
  });

  test('any number of files at once', (t) => {
    assert.equal(child(t, ['manyAtOnce', scratch(t, { 'a.jsonl': log(['clay']) })]), '300 100');
  });

  test('work that is cut short', (t) => {
    // More than a job reads ahead.
    const texts = Array(1000).fill('clay '.repeat(100));
    const files = [...'abcd'].map((id) => [`${id}.jsonl`, log(texts, id)]);
    const folder = scratch(t, Object.fromEntries(files));
    const ends = ['scan', 'index', 'stream', 'watch'];
    for (const [[name, ...args], output] of [
      ...['stream', 'sessions', 'watch'].map((it) => [['dropped', it], 'freed']),
      ...['scan', 'index', 'stream'].map((it) => [['callbackThrows', it], 'RangeError']),
      ...['scan', 'index', 'stream'].map((it) => [['aborted', it], 'cancelled']),
      ...ends.map((it) => [['exits', it], '']),
      ...ends.map((it) => [['inWorker', 'exits', it], '']),
      ...ends.map((it) => [['inWorker', 'exits', it, 'parent'], '']),
    ]) {
      assert.equal(child(t, [name, folder, ...args]), output, `${name} ${args}`);
    }
  });
});
