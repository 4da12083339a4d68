import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { chat, home, node, root, scratch } from './common.mjs';

const base = join(import.meta.dirname, '..');

test('the generated types are those of schemas/', () => {
  execFileSync(process.execPath, [join(base, 'scripts/generate.mjs'), '--check']);
});

test("the manual's code is well typed, and runs unless it needs an editor", (t) => {
  const page = fs.readFileSync(join(root, 'docs/node.md'), 'utf8');
  const blocks = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code], n) => [
    `${n}.mts`,
    code,
  ]);
  const folder = scratch(t, { ...Object.fromEntries(blocks), 'chat.json': fs.readFileSync(chat) });
  fs.cpSync(join(home, '.codex'), join(folder, '.codex'), { recursive: true });
  fs.mkdirSync(join(folder, 'node_modules'));
  fs.symlinkSync(base, join(folder, 'node_modules/agentscroll'), 'junction');
  fs.symlinkSync(
    join(base, 'node_modules/@types'),
    join(folder, 'node_modules/@types'),
    'junction',
  );

  const flags = ['--strict', '--module', 'node20', '--types', 'node'];
  node(
    folder,
    join(base, 'node_modules/typescript/bin/tsc'),
    ...flags,
    ...blocks.map(([name]) => name),
  );
  for (const [name, code] of blocks) {
    if (!code.includes("'vscode'")) node(folder, name.replace('.mts', '.mjs'));
  }
});
