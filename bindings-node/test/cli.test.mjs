// Node's results are the command's, with camelCase and dates.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { agents, History, Index, Redactor, read } from 'agentscroll';
import { collect, home, loose, root, scratch } from './common.mjs';

const command =
  process.env.AGENTSCROLL_CLI ??
  join(process.env.CARGO_TARGET_DIR ?? join(root, 'target'), 'debug/agentscroll');
const TIMES = ['timestamp', 'created_at', 'updated_at', 'oldest', 'newest'];

function translated(value) {
  if (Array.isArray(value)) return value.map(translated);
  if (typeof value !== 'object') return value;
  const verbatim = { tool_call: 'input', other: 'raw' }[value.type];
  const members = Object.entries(value).map(([key, member]) => {
    if (key === verbatim) return [key, member];
    const name = key.replace(/_./g, (it) => it[1].toUpperCase());
    return [name, TIMES.includes(key) ? new Date(member) : translated(member)];
  });
  return Object.fromEntries(members);
}

const options = {
  env: { TZ: process.env.TZ },
  encoding: 'utf8',
  stdio: 'pipe',
  maxBuffer: 1 << 28,
};
const output = (...args) => execFileSync(command, args, options);
const json = (...args) => translated(JSON.parse(output(...args, '--json')));
const history = new History({ home });

test('every session of every agent', async () => {
  const lines = output('export', '--home', home).trim().split('\n');
  const sessions = await collect(history.sessions());
  assert.deepEqual(
    sessions,
    lines.map((line) => translated(JSON.parse(line))),
  );
  const found = new Set(sessions.map((it) => it.agent));
  assert.deepEqual(found, new Set(agents().map((it) => it.id)));
  const { key } = sessions.at(-1);
  assert.deepEqual(await history.get(key), json('show', key, '--home', home));
});

test('every file alone', async () => {
  const entries = readdirSync(loose, { recursive: true, withFileTypes: true });
  const files = entries.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
  for (const path of [...files, ...(await history.sources()).map((it) => it.path)]) {
    const result = await read(path).catch((error) => error);
    if (result instanceof Error) {
      assert.throws(
        () => json('show', path),
        ({ stderr }) => stderr.includes(`[${result.code}]`),
        path,
      );
    } else {
      assert.deepEqual(result, json('show', path), path);
    }
  }
});

test('the reports', async () => {
  const untimed = (scan) => ({ ...scan, elapsedMs: 0 });
  assert.deepEqual((await history.list()).sessions, json('list', '--home', home));
  assert.deepEqual(untimed(await history.scan()), untimed(json('scan', '--home', home)));
  const [ours, theirs] = [await history.diagnose(), json('doctor', '--home', home)];
  assert.deepEqual(
    { ...ours, scan: untimed(ours.scan) },
    { ...theirs, scan: untimed(theirs.scan) },
  );
  for (const by of ['day', 'model']) {
    assert.deepEqual(await history.usage({ by }), json('usage', '--by', by, '--home', home));
  }
});

test('redacted sessions', async () => {
  const flags = ['--redact', '--redact-pattern', 'place=kiln'];
  const lines = output('export', '--home', home, ...flags)
    .trim()
    .split('\n');
  const redactor = new Redactor({ patterns: { place: /kiln/ } });
  for await (const given of history.sessions()) {
    const { session } = await redactor.session(given);
    assert.deepEqual(session, translated(JSON.parse(lines.shift())));
  }
  assert.deepEqual(lines, []);
});

test('searches', async (t) => {
  const [index, since] = [new Index({ history, path: scratch(t) }), '2026-03-03T00:00:00Z'];
  for (const [query, flags] of [
    [{}, []],
    [{ agents: ['codex'], role: 'user' }, ['--agent', 'codex', '--role', 'user']],
    [{ since, limit: 2 }, ['--since', since, '--limit', '2']],
  ]) {
    const ours = await index.search('the', query);
    assert.ok(ours.sessions.length > 0);
    assert.deepEqual(ours, json('search', 'the', '--home', home, '--index', index.path, ...flags));
  }
});

test('the filters', async () => {
  const [since, project] = ['2026-03-03T00:00:00Z', '/home/dev/projects/kiln'];
  for (const [filter, flags] of [
    [{ agents: ['codex'] }, ['--agent', 'codex']],
    [{ since: new Date(since) }, ['--since', since]],
    [{ project, detail: 'text' }, ['--project', project, '--detail', 'text']],
    [{ roots: [loose] }, ['--root', loose]],
  ]) {
    const { sessions } = await new History({ home, ...filter }).list();
    assert.deepEqual(sessions, json('list', '--home', home, ...flags));
  }
});
