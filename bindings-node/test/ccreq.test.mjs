import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ChatUri, ccreq } from 'agentscroll';
import { collect, loose } from './common.mjs';

const note = (id) => ({ kind: 'note', id, name: '', time: new Date(5), content: `# ${id}` });

test('URIs', () => {
  assert.equal(ccreq.Uri.latest().toString(), 'ccreq:latest.copilotmd');
  assert.equal(`${new ccreq.Uri('ab', 'rawrequest')}`, 'ccreq:ab.request.json');
  assert.deepEqual(ccreq.Uri.parse('ccreq:latest.json'), ccreq.Uri.latest('json'));
  assert.deepEqual(ccreq.Uri.parse('ccreq:ab.copilotmd'), new ccreq.Uri('ab'));
  const link = { uri: new ccreq.Uri('ab', 'json'), range: { start: 4, end: 17 } };
  assert.deepEqual(ccreq.Uri.findAll('🏺 (ccreq:ab.json) \ud83c'), [link]);
  assert.throws(() => ccreq.Uri.parse('ab'), { code: 'invalid_uri' });
  assert.equal(ccreq.OutputLine.parse('ccreq:a.copilotmd | success | m | 8ms | [t]').durationMs, 8);
  assert.equal(ccreq.OutputLine.parse('done'), undefined);

  assert.equal(`${ChatUri.peer('claude:/s1', 'c2')}`, 'ahp-chat://c2/Y2xhdWRlOi9zMQ');
  const { session, toolCallId, generation } = ChatUri.parse(
    'ahp-chat://subagent/Y2xhdWRlOi9zMQ/call%2F7',
  );
  assert.deepEqual([session, toolCallId, generation], ['claude:/s1', 'call/7', undefined]);
  assert.throws(() => ChatUri.opaque(''), { code: 'invalid_uri' });
});

test('a document', async () => {
  const text = fs.readFileSync(join(loose, 'ccreq/panel_editAgent_cc000002.copilotmd'), 'utf8');
  const { entry } = await ccreq.Entry.parse(text);
  assert.deepEqual(entry.metadata.startTime, new Date('2026-03-02T10:00:03Z'));
  assert.equal(entry.metadata.usage.cachedTokens, 90);
  assert.deepEqual((await ccreq.Entry.parse(await ccreq.Entry.render(entry))).entry, entry);
  await assert.rejects(ccreq.Entry.parse('Request not found'), { code: 'request_not_found' });
});

test("entries go back to Rust as they came, the vendor's keys untouched", async () => {
  const entries = (await collect(ccreq.entries(join(loose, 'ccreq/glaze.chatreplay.json')))).map(
    (it) => it.entry,
  );
  const vendor = { camelCase: 1, snake_case: { startTime: 'x' } };
  const content = [
    { type: 'other', value: vendor },
    { type: 'document', value: { data: '', mediaType: 'a/b' } },
  ];
  const request = entries.find((it) => it.kind === 'request');
  request.messages.push({
    role: 'user',
    content,
    calls: [{ id: '', name: '', arguments: vendor }],
  });
  const log = new ccreq.RequestLog();
  for (const entry of entries) log.push(entry);
  assert.deepEqual([...log], entries);
});

test('a log drops its oldest entry and tells its listeners', () => {
  const [log, heard] = [new ccreq.RequestLog({ limit: 2 }), []];
  const listener = log.onChange((entry) => heard.push(entry.id));
  assert.deepEqual(
    [log.latest, log.push(note('a')), log.push(note('b'))],
    [undefined, undefined, undefined],
  );
  listener.dispose();
  assert.deepEqual(log.push(note('c')), note('a'));
  assert.deepEqual([heard, log.size, log.latest], [['a', 'b'], 2, note('c')]);
  assert.equal(log.render('ccreq:b.copilotmd'), '# b');
  assert.throws(() => log.render('ccreq:a.json'), { code: 'request_not_found' });
});

test('edits are replayed', async () => {
  const edits = [{ path: 'my_notes', replacements: [{ start: 3, end: 7, text: 'fired' }] }];
  const calls = [{ kind: 'tool_call', id: 'c', name: 'edit', response: [], edits }];
  assert.deepEqual(await ccreq.replay(calls, { texts: { my_notes: '🏺 damp' } }), {
    my_notes: '🏺 fired',
  });
  await assert.rejects(ccreq.replay(calls), { code: 'bad_edit' });
});
