import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Redactor, read, stream } from 'agentscroll';
import { collect, log } from './common.mjs';

const [url, clean] = ['postgres://app:tiger@db', 'postgres://app:[REDACTED:url_password]@db'];

test('text', () => {
  for (const [patterns, given, text, redactions] of [
    [undefined, 'clay', 'clay', {}],
    [undefined, `${url} 🏺 ${url}`, `${clean} 🏺 ${clean}`, { url_password: 2 }],
    [{ my_badge: /no\/(?<secret>\d+)/gi }, 'NO/47', 'NO/[REDACTED:my_badge]', { my_badge: 1 }],
    [{ glaze: 'tenmoku' }, 'tenmoku', '[REDACTED:glaze]', { glaze: 1 }],
  ]) {
    assert.deepEqual(new Redactor({ patterns }).text(given), { text, redactions });
  }
});

test('a wrong pattern is refused at once', () => {
  const wrong = [{ a: /(?<=a)/ }, { 'a b': 'c' }, /a/, new Map([['a', /a/]])];
  for (const options of [...wrong.map((patterns) => ({ patterns })), { a: 'b' }]) {
    assert.throws(() => new Redactor(options), { code: 'invalid_argument' });
  }
});

test('a secret is found however deep it lies', async () => {
  const input = JSON.parse(`${'{"a":'.repeat(400)}"${url}"${'}'.repeat(400)}`);
  const session = await read(Buffer.from(log(['Cone 6?'])));
  const [{ parts }] = session.chats[0].messages;
  parts.push({ type: 'tool_call', id: 'c', name: 'Kiln', category: 'other', input });
  const redacted = (await new Redactor().session(session)).session.chats[0].messages[0].parts;
  assert.equal(JSON.stringify(redacted[1].input), JSON.stringify(input).replace(url, clean));
});

test('a session and an event are copied', async () => {
  const bytes = Buffer.from(log(['Cone 6?', ...Array(40).fill(url)]));
  const [session, events] = [await read(bytes), await collect(stream(bytes))];
  const whole = await new Redactor().session(session);
  assert.deepEqual(whole.redactions, { url_password: 40 });
  const one = new Redactor().event(events[3]);
  assert.deepEqual(one.event.message, whole.session.chats[0].messages[1]);
  assert.deepEqual([one.event.message.parts[0].text, one.redactions], [clean, { url_password: 1 }]);
  assert.equal(session.chats[0].messages[1].parts[0].text, url);
  const signal = AbortSignal.abort();
  await assert.rejects(new Redactor().session(session, { signal }), { code: 'cancelled' });
});
