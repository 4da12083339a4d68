// The types, the listing of public names, the manual and the example.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import * as scroll from 'agentscroll';
import { chat, home, log, loose, node, root, scratch } from './common.mjs';

const base = join(import.meta.dirname, '..');
const textOf = (path) => fs.readFileSync(join(root, path), 'utf8').replaceAll('\r', '');

const pages = fs.readdirSync(join(root, 'docs'), { recursive: true }).map((it) => `docs/${it}`);
const blocks = ['README.md', ...pages.filter((it) => it.endsWith('.md'))].flatMap((page) => {
  const found = [...textOf(page).matchAll(/^```(?:js|ts|javascript|typescript)\n(.*?)^```/gms)];
  return found.map(([, code], n) => [`${page.replace(/\W/g, '-')}-${n}.mts`, code]);
});

/** A user's folder, in which the package is installed. */
function project(t, files) {
  const folder = scratch(t, files);
  const modules = join(folder, 'node_modules');
  fs.mkdirSync(modules);
  fs.symlinkSync(base, join(modules, 'agentscroll'), 'junction');
  fs.symlinkSync(join(base, 'node_modules/@types'), join(modules, '@types'), 'junction');
  return folder;
}

test('the generated types are those of schemas/', (t) => {
  node(scratch(t), join(base, 'scripts/generate.mjs'), '--check');
});

test('the public names have docs, and are those of api/node.txt (`make api`)', (t) => {
  assert.equal(node(scratch(t), join(base, 'scripts/api.mjs')), textOf('api/node.txt'));
});

test('the manual has an example of each entry point', () => {
  const code = blocks.map(([, code]) => code).join('\n');
  const names = [...Object.keys(scroll), ...Object.keys(scroll.ccreq).map((it) => `ccreq.${it}`)];
  const isUsed = (name) => new RegExp(`\\b${name}[(.]|instanceof ${name}`).test(code);
  const missing = names.filter((name) => !/default|__esModule|exports/.test(name) && !isUsed(name));
  assert.deepEqual(missing, []);
});

test("the manual's code is well typed, and runs unless it needs an editor", (t) => {
  const folder = project(t, { ...Object.fromEntries(blocks), 'chat.json': fs.readFileSync(chat) });
  for (const files of [home, join(loose, 'ccreq')]) fs.cpSync(files, folder, { recursive: true });

  const tsc = [join(base, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'node20'];
  node(folder, ...tsc, '--types', 'node', ...blocks.map(([name]) => name));
  for (const [name, code] of blocks) {
    if (code.includes("'vscode'")) continue;
    assert.notEqual(node(folder, name.replace('.mts', '.mjs')), '', name);
  }
});

test('the example follows a log', { skip: process.platform === 'win32' }, async (t) => {
  const script = fs.readFileSync(join(base, 'examples/follow.mjs'));
  const cwd = project(t, { 'follow.mjs': script, 's1.jsonl': log(['Cone 6?']) });
  const child = spawn(process.execPath, ['follow.mjs', 's1.jsonl'], { cwd, env: { HOME: cwd } });
  t.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => (await lines.next()).value;

  assert.deepEqual([await next(), await next()], ['user: Cone 6?', '-- waiting for more']);
  const more = log(['Cone 6?', 'Or\x1b[2J\n10?']).slice(log(['Cone 6?']).length);
  fs.appendFileSync(join(cwd, 's1.jsonl'), more);
  assert.deepEqual([await next(), await next()], ['user: Or [2J', 'user: 10?']);
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});
