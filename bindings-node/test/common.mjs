import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const root = join(import.meta.dirname, '../..');
export const home = fs.realpathSync(join(root, 'fixtures/home'));
export const loose = fs.realpathSync(join(root, 'fixtures/loose'));
export const chat = join(loose, 'chat.json');
export const library = join(import.meta.dirname, '../dist/index.js');

/** A folder with these files, for as long as the test runs. */
export function scratch(t, files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'agentscroll-')));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs Node in a folder that is also its home, and gives its output. */
export function node(folder, ...args) {
  const env = { HOME: folder, USERPROFILE: folder };
  return execFileSync(process.execPath, args, {
    cwd: folder,
    env,
    encoding: 'utf8',
    timeout: 120_000,
  });
}

export async function collect(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

/** A turn of Copilot Chat. */
export function request(text, answer = 'Yes.') {
  const response = [{ value: answer }];
  return { requestId: text, timestamp: 1772442010000, message: { text }, response };
}

export function flat(sessionId, requests = [request(sessionId)]) {
  return JSON.stringify({ version: 3, sessionId, responderUsername: '', requests });
}

/** A transcript of Claude Code with these prompts. */
export function log(texts, sessionId = 's1') {
  const record = { type: 'user', sessionId, timestamp: '2026-03-01T09:00:00Z' };
  const lines = texts.map((content, n) => {
    const ids = { uuid: `u${n}`, parentUuid: n ? `u${n - 1}` : null };
    return `${JSON.stringify({ ...record, ...ids, message: { role: 'user', content } })}\n`;
  });
  return lines.join('');
}
