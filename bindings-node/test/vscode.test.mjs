import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { History } from 'agentscroll';
import { flat, scratch } from './common.mjs';

const stores = {
  usual: 'home/.config/Code/User/workspaceStorage/w',
  here: 'apps/Code/User/workspaceStorage/here',
  other: 'apps/Code/User/workspaceStorage/other',
  sibling: 'apps/Code - Insiders/User/workspaceStorage/w',
  portable: 'stick/data/user-data/User/workspaceStorage/w',
  remote: 'srv/.vscode-server/data/User/workspaceStorage/w',
};

test("an extension's context leads to its editor's stores", async (t) => {
  const files = Object.entries(stores).map(([id, it]) => [
    `${it}/chatSessions/${id}.json`,
    flat(id),
  ]);
  files.push(['apps/Code/User/History/1/backup.json', flat('backup')]);
  const folder = scratch(t, Object.fromEntries(files));
  const uri = (path) => ({ fsPath: join(folder, path, 'some.extension') });
  const edition = ['here', 'other', 'sibling', 'usual'];
  for (const [context, workspace, expected] of [
    [{ storageUri: uri(stores.here) }, false, edition],
    [{ storageUri: uri(stores.here) }, true, ['here']],
    [{ globalStorageUri: uri('apps/Code/User/globalStorage') }, false, edition],
    [{ globalStorageUri: uri('apps/Code/User/profiles/p/globalStorage') }, false, edition],
    [{ storageUri: uri(stores.portable) }, false, ['portable', 'usual']],
    [{ storageUri: uri(stores.remote) }, false, ['remote', 'usual']],
    [{ storageUri: uri(stores.usual) }, false, ['usual']],
  ]) {
    const history = History.fromVSCode(context, { home: join(folder, 'home'), workspace });
    assert.deepEqual((await history.list()).sessions.map((it) => it.id).sort(), expected);
    assert.equal((await history.sources()).length, expected.length);
  }
  const empty = { globalStorageUri: uri('apps/Code/User/globalStorage') };
  assert.throws(() => History.fromVSCode(empty, { workspace: true }), { code: 'invalid_argument' });
});
