// Installs the package outside the checkout, from npm's tarball and from the last commit, and uses
// it as CommonJS, as an ES module and from TypeScript.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const base = join(import.meta.dirname, '..');
const root = join(base, '..');
const scratch = fs.mkdtempSync(join(tmpdir(), 'agentscroll-packages-'));
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

const use =
  'read(process.argv[1]).then((it) => console.log(it.agent, ccreq.Uri.latest().toString()))';
const imports = {
  commonjs: "const { ccreq, read } = require('agentscroll');",
  module: "import { ccreq, read } from 'agentscroll';",
};

try {
  const tarball = run(base, 'npm', 'pack', '--silent', '--pack-destination', scratch).trim();
  const sources = { tarball: join(scratch, tarball), git: `git+${pathToFileURL(root)}` };
  for (const [name, source] of Object.entries(sources)) {
    const project = join(scratch, name);
    fs.mkdirSync(project);
    fs.writeFileSync(join(project, 'package.json'), '{}');
    run(project, 'npm', 'install', '--no-audit', '--no-fund', source);
    const files = fs.readdirSync(join(project, 'node_modules/agentscroll'), { recursive: true });
    const expected = /(^(bindings-node|package\.json|README\.md)|dist|generated|LICENSE-\w+)$/;
    const built = /dist.*\.(js|d\.ts|node)$/;
    assert.deepEqual(
      files.filter((file) => !expected.test(file) && !built.test(file)),
      [],
    );
    assert(files.includes('README.md') && files.some((file) => file.endsWith('LICENSE-MIT')));
    for (const [type, line] of Object.entries(imports)) {
      const chat = join(root, 'fixtures/loose/chat.json');
      const output = run(project, process.execPath, `--input-type=${type}`, '-e', line + use, chat);
      assert.equal(output, 'copilot-chat ccreq:latest.copilotmd\n');
    }
    fs.copyFileSync(join(base, 'test/consumer.mts'), join(project, 'consumer.mts'));
    const tsc = join(base, 'node_modules/typescript/bin/tsc');
    run(
      project,
      process.execPath,
      tsc,
      '--strict',
      '--noEmit',
      '--module',
      'node20',
      'consumer.mts',
    );
    console.log(`${name}: works`);
  }
} finally {
  fs.rmSync(scratch, { recursive: true });
}
