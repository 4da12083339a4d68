// Builds dist/: the JavaScript, its types, and the addon for this machine. The package's README is
// its page of the manual.
// AGENTSCROLL_PROFILE names another cargo profile than `release`.

import { execFileSync } from 'node:child_process';
import { copyFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const profile = process.env.AGENTSCROLL_PROFILE ?? 'release';
const output = execFileSync(
  'cargo',
  [
    'build',
    '--locked',
    '--lib',
    `--profile=${profile}`,
    '--message-format=json-render-diagnostics',
  ],
  { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: 64 << 20 },
);
const messages = output
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const library = messages
  .findLast((message) => message.target?.name === 'agentscroll_node')
  .filenames.find((name) => /\.(so|dylib|dll)$/.test(name));

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
copyFileSync(library, `dist/agentscroll.${process.platform}-${process.arch}.node`);
for (const name of ['LICENSE-APACHE', 'LICENSE-MIT']) copyFileSync(`../${name}`, `dist/${name}`);
copyFileSync('../docs/node.md', 'README.md');
