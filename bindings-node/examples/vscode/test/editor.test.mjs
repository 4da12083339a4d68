// Runs the packed extension in code-server, with `code-server` and `chromium` from the PATH.
// SCREENSHOT names a PNG file to write.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const here = import.meta.dirname;
const fixtures = join(here, '../../../../fixtures');
const scratch = fs.mkdtempSync(join(tmpdir(), 'agentscroll-editor-'));
const home = join(scratch, 'home');
// No usual place, so that only `History.fromVSCode` finds it.
const data = join(scratch, 'data');
const log = join(data, 'User/workspaceStorage/e1/chatSessions/live.jsonl');
const codeServer = onPath('code-server');
// Its extension host needs the Node that came with it.
const PATH = [dirname(codeServer), process.env.PATH].join(delimiter);
const env = { HOME: home, PATH, EXTENSIONS_GALLERY: '{}' };
let server;
let browser;
let page;

function onPath(name) {
  const found = process.env.PATH.split(delimiter)
    .map((it) => join(it, name))
    .find(fs.existsSync);
  return found ?? assert.fail(`${name} is not on the PATH`);
}

function addTurn(text, promptTokens, outputTokens) {
  const request = {
    requestId: text,
    timestamp: Date.now(),
    message: { text },
    response: [{ value: 'Hold it for twenty minutes.' }],
    modelState: { value: 1 },
    result: { metadata: { promptTokens, outputTokens } },
  };
  fs.appendFileSync(log, `${JSON.stringify({ kind: 2, k: ['requests'], v: [request] })}\n`);
}

function setRequest(milliseconds) {
  const text = fs.readFileSync(
    join(fixtures, 'loose/ccreq/panel_editAgent_cc000002.copilotmd'),
    'utf8',
  );
  fs.writeFileSync(join(home, 'latest.copilotmd'), text.replace('1000ms', `${milliseconds}ms`));
}

const status = (text) => page.locator('.statusbar').getByText(text).waitFor();
const row = (text) => page.getByRole('treeitem').filter({ hasText: text }).first();

async function command(name) {
  await page.keyboard.press('F1');
  await page.locator('.quick-input-box input').fill(`>${name}`);
  await page.locator('.quick-input-list').getByText(name).first().click();
}

before(async () => {
  for (const folder of ['.claude', '.codex', '.config/Code', '.gemini/tmp']) {
    fs.cpSync(join(fixtures, 'home', folder), join(home, folder), { recursive: true });
  }
  fs.mkdirSync(join(log, '..'), { recursive: true });
  fs.writeFileSync(
    join(log, '../../workspace.json'),
    '{"folder": "file:///home/dev/projects/kiln"}',
  );
  const session = { version: 3, sessionId: 'live', creationDate: Date.now(), requests: [] };
  fs.writeFileSync(log, `${JSON.stringify({ kind: 0, v: session })}\n`);
  addTurn('How long is the soak?', 1000, 200);
  setRequest(1000);
  const settings = {
    'workbench.startupEditor': 'none',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'chat.disableAIFeatures': true,
    'editor.minimap.enabled': false,
    'editor.occurrencesHighlight': 'off',
    'workbench.hover.delay': 1e6,
  };
  fs.writeFileSync(join(data, 'User/settings.json'), JSON.stringify(settings));
  const project = join(scratch, 'kiln');
  fs.mkdirSync(project);

  const extensions = join(scratch, 'extensions');
  fs.cpSync(join(here, 'provider'), join(extensions, 'test.provider-0.1.0'), { recursive: true });
  const flags = ['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'];
  flags.push('--user-data-dir', data, '--extensions-dir', extensions);
  const vsix = join(here, '../agentscroll-example.vsix');
  execFileSync(codeServer, [...flags, '--install-extension', vsix], { env });
  server = spawn(codeServer, [...flags, '--auth', 'none', '--bind-addr', '127.0.0.1:0'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  });
  let address;
  for await (const line of createInterface(server.stdout)) {
    address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (address) break;
  }
  server.stdout.resume();

  browser = await chromium.launch({
    executablePath: onPath('chromium'),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    env,
  });
  page = await browser.newPage({ viewport: { width: 1000, height: 520 }, locale: 'en-GB' });
  page.setDefaultTimeout(90_000);
  await page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
});

after(async () => {
  await browser?.close();
  if (server?.exitCode === null) {
    process.kill(-server.pid, 'SIGKILL');
    await once(server, 'exit');
  }
  fs.rmSync(scratch, { recursive: true, maxRetries: 3 });
});

test("the status bar has today's tokens, and changes when a log grows", async () => {
  await status('1,200 tokens today');
  addTurn('And at cone 6?', 3000, 40);
  await status('4,240 tokens today');
});

test('the tree has the sessions, and one opens as a read-only document', async () => {
  await page.getByRole('button', { name: 'Explorer Section: kiln' }).click();
  await page.getByRole('button', { name: 'Agent history Section' }).click();
  for (const agent of ['Claude Code', 'Codex', 'Gemini CLI']) await row(agent).waitFor();
  await row('GitHub Copilot Chat').click();
  await row('How long is the soak?').waitFor();
  await row(/bisque/i).click();
  await page.locator('.view-lines').getByText('I will run the tests first.').click();
  await page.keyboard.type('x');
  await page
    .locator('.monaco-editor-overlaymessage')
    .getByText(/read-only/)
    .waitFor();
  await page.keyboard.press('Escape');
});

test('a command follows ccreq:latest', async () => {
  await command("Follow Copilot's requests");
  await status('model-a: 140 tokens in 1000 ms');
  setRequest(812);
  await status('model-a: 140 tokens in 812 ms');
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test('it goes on after the editor has closed the document', async () => {
  await setTimeout(190_000);
  setRequest(640);
  await status('model-a: 140 tokens in 640 ms');
});
