import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Workspace } from '../../src/sandbox/slack/workspace.js';
import { clientFor, section, startSlack } from './fixtures.js';

const channel = 'CML';
const metadata = { event_type: 'driftwatch_post', event_payload: { key: 'k1' } };
const texts = ({ messages }) => messages.map(({ text }) => text);

test('checks tokens and scopes', async () => {
  const { slack, client } = await startSlack({ scopes: ['chat:write', 'channels:history'] });
  expect((await client.auth.test()).response_metadata.scopes).toEqual(['chat:write', 'channels:history']);
  await expect(clientFor(slack.apiUrl, 'xoxb-wrong').auth.test()).rejects.toThrow('invalid_auth');
  await expect(clientFor(slack.apiUrl).auth.test()).rejects.toThrow('not_authed');
  await expect(client.apps.connections.open()).rejects.toThrow('not_allowed_token_type');
  await expect(client.apiCall('constructor')).rejects.toThrow('unknown_method');
  await expect(client.conversations.history({ channel: 'CRISK' })).rejects.toMatchObject({
    data: { error: 'missing_scope', needed: 'groups:history' },
  });
});

test.each([
  [{ channel: 'CNONE' }, 'channel_not_found'],
  [{ channel: 'CSECRET' }, 'channel_not_found'],
  [{ channel: 'COUT' }, 'not_in_channel'],
  [{ channel: 'COLD' }, 'is_archived'],
  [{ blocks: [section('')] }, 'invalid_blocks'],
  [{ blocks: '{' }, 'invalid_blocks_format'],
  [{ blocks: Array(5).fill(section('x'.repeat(3000))) }, 'msg_blocks_too_long'],
  [{ metadata: { ...metadata, event_payload: { key: 'x'.repeat(9000) } } }, 'metadata_too_large'],
])('refuses post %#', async (args, error) => {
  const { slack, client } = await startSlack();
  await expect(client.chat.postMessage({ channel, text: 'a', ...args })).rejects.toMatchObject({ data: { error } });
  expect(slack.workspace.messages).toEqual([]);
});

test('shows metadata only when asked, keeps it through an update and drops a dotted type', async () => {
  const { client } = await startSlack();
  const { ts } = await client.chat.postMessage({ channel, text: 'a', metadata });
  await client.chat.update({ channel, ts, text: 'b' });
  await expect(client.chat.update({ channel, ts, text: 'x'.repeat(4001) })).rejects.toThrow('msg_too_long');
  await client.chat.postMessage({ channel, text: 'c', metadata: { ...metadata, event_type: 'a.b' } });
  const read = async (args) =>
    (await client.conversations.history({ channel, ...args })).messages.map((m) => m.metadata);
  expect(await read({})).toEqual([undefined, undefined]);
  expect(await read({ include_all_metadata: true })).toEqual([undefined, metadata]);
});

test('an update reads the markup of links only when told to', async () => {
  const { client } = await startSlack();
  const { ts } = await client.chat.postMessage({ channel, text: 'a' });
  const update = async (args) =>
    (await client.chat.update({ channel, ts, text: '<https://a.invalid|a>', ...args })).text;
  expect(await update({})).toBe('&lt;https://a.invalid|a&gt;');
  expect(await update({ parse: 'none' })).toBe('<https://a.invalid|a>');
});

test('pages history newest first and a thread oldest first', async () => {
  const { client } = await startSlack({ now: () => new Date('2026-03-02T09:00:00Z') });
  const { ts } = await client.chat.postMessage({ channel, text: 'parent' });
  expect(ts).toBe('1772442000.000000');
  for (const text of ['1', '2', '3']) {
    await client.chat.postMessage({ channel, text });
    await client.chat.postMessage({ channel, text: `reply ${text}`, thread_ts: ts });
  }
  const pages = async (method, args) => {
    const all = [];
    for await (const page of client.paginate(method, { channel, limit: 2, ...args })) all.push(texts(page));
    return all;
  };
  expect(await pages('conversations.history', { oldest: ts })).toEqual([['3', '2'], ['1']]);
  expect((await pages('conversations.replies', { ts })).flat()).toEqual(['parent', 'reply 1', 'reply 2', 'reply 3']);
});

test('timestamps increase whatever the clock does', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1.7e12, max: 1.7e12 + 2000 }), { minLength: 2 }), (times) => {
      const clock = [...times];
      const workspace = new Workspace({ users: [], channels: [], now: () => clock.shift() });
      const stamps = times.map(() => workspace.nextTs());
      expect(stamps).toEqual([...new Set(stamps)].sort());
    }),
    { seed: 1 },
  );
});

test('describes people and groups', async () => {
  const { client } = await startSlack();
  const info = async (user) => (await client.users.info({ user })).user;
  expect(await info('UGUEST')).toMatchObject({ is_restricted: true, deleted: false });
  expect(await info('UPARTNER')).toMatchObject({ is_stranger: true });
  expect(await info('UGONE')).toMatchObject({ deleted: true });
  expect((await client.usergroups.users.list({ usergroup: 'SRISK' })).users).toEqual(['URISK']);
  await expect(client.usergroups.users.list({ usergroup: 'SNONE' })).rejects.toThrow('no_such_subteam');
  await expect(client.chat.postEphemeral({ channel: 'CRISK', user: 'UOWNER', text: 'a' })).rejects.toThrow(
    'user_not_in_channel',
  );
});

test.each([
  [{ kind: 'drop', stored: true }, { code: 'slack_webapi_request_error' }, 1],
  [{ kind: 'drop' }, { code: 'slack_webapi_request_error' }, 0],
  [{ kind: 'rate-limit', retryAfter: 7 }, { retryAfter: 7 }, 0],
  [{ kind: 'http', status: 503 }, { statusCode: 503 }, 0],
  [{ kind: 'error', error: 'internal_error', stored: true }, { data: { error: 'internal_error' } }, 1],
])('injects %j once', async (fault, failure, stored) => {
  const { slack, client } = await startSlack();
  slack.faults.queue('chat.postMessage', fault);
  await expect(client.chat.postMessage({ channel, text: 'a' })).rejects.toMatchObject(failure);
  await client.chat.postMessage({ channel, text: 'b' });
  expect(slack.workspace.messages).toHaveLength(stored + 1);
});

test('a hook picks the calls that fail', async () => {
  const { slack, client } = await startSlack();
  slack.faults.hook = (_, args) => (args.blocks ? { kind: 'error', error: 'invalid_blocks' } : undefined);
  await expect(client.chat.postMessage({ channel, text: 'a', blocks: [section('a')] })).rejects.toThrow(
    'invalid_blocks',
  );
  await client.chat.postMessage({ channel, text: 'b' });
  expect(texts(slack.workspace)).toEqual(['b']);
});
