import { createServer } from 'node:http';
import { createEmulator } from 'emulate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listenOnLoopback, shutDown } from '../../src/sandbox/slack/loopback.js';
import { approval, clientFor, review, section, startSlack } from './fixtures.js';

// `emulate` is someone else's reading of Slack's documentation. These are the calls that both implement.
async function emulate() {
  const probe = createServer();
  const port = await listenOnLoopback(probe);
  await shutDown(probe);
  const baseUrl = `http://127.0.0.1:${port}`;
  const scopes = ['chat:write', 'channels:history', 'channels:read', 'users:read'];
  const slack = {
    users: [{ name: 'owner' }],
    channels: [{ name: 'ml-monitoring' }],
    tokens: [{ token: 'xoxb-contract', user: 'owner', scopes }],
    strict_scopes: true,
  };
  const emulator = await createEmulator({ service: 'slack', port, baseUrl, seed: { slack } });
  onTestFinished(() => emulator.close());
  const client = clientFor(`${baseUrl}/api/`, 'xoxb-contract');
  const { channels } = await client.conversations.list();
  return {
    client,
    channel: channels.find(({ name }) => name === 'ml-monitoring').id,
    user: (await client.auth.test()).user_id,
  };
}

async function standIn() {
  return { client: (await startSlack()).client, channel: 'CML', user: 'UOWNER' };
}

describe.each([
  ['the stand-in', standIn],
  ['emulate', emulate],
])('%s', (_, start) => {
  test('keeps replies in their thread and metadata on its message', async () => {
    const { client, channel } = await start();
    const metadata = { event_type: 'post', event_payload: { key: 'k' } };
    const { ts } = await client.chat.postMessage({ channel, text: 'first', blocks: review, metadata });
    expect(ts).toMatch(/^\d{10}\.\d{6}$/);
    await client.chat.postMessage({ channel, text: 'reply', thread_ts: ts });
    await client.chat.postMessage({ channel, text: 'second' });
    expect((await client.conversations.history({ channel, include_all_metadata: true })).messages).toMatchObject([
      { text: 'second' },
      { type: 'message', text: 'first', ts, reply_count: 1, blocks: review, metadata },
    ]);
    expect((await client.conversations.replies({ channel, ts })).messages).toMatchObject([
      { text: 'first' },
      { text: 'reply', thread_ts: ts },
    ]);
    const { permalink } = await client.chat.getPermalink({ channel, message_ts: ts });
    expect(permalink).toContain(`/archives/${channel}/p${ts.replace('.', '')}`);
  });

  test('erases blocks on a text-only update, and keeps ephemerals out of history', async () => {
    const { client, channel, user } = await start();
    const { ts } = await client.chat.postMessage({ channel, text: 'a', blocks: review });
    expect(await client.chat.update({ channel, ts, text: 'b' })).toMatchObject({ channel, ts, text: 'b' });
    expect(await client.chat.postEphemeral({ channel, user, text: 'c' })).toHaveProperty('message_ts');
    const { messages } = await client.conversations.history({ channel });
    expect(messages.map(({ text, blocks }) => [text, blocks])).toEqual([['b', undefined]]);
  });

  test('describes channels and users, and publishes a Home tab', async () => {
    const { client, channel, user } = await start();
    expect((await client.conversations.info({ channel })).channel).toMatchObject({
      name: 'ml-monitoring',
      is_archived: false,
    });
    expect((await client.users.info({ user })).user).toMatchObject({ id: user, deleted: false });
    const home = { type: 'home', blocks: [section('All well')] };
    expect((await client.views.publish({ user_id: user, view: home })).view).toMatchObject(home);
  });

  test('uses the same error codes', async () => {
    const { client, channel } = await start();
    await expect(client.chat.postMessage({ channel: 'CNONE', text: 'a' })).rejects.toThrow('channel_not_found');
    await expect(client.chat.update({ channel, ts: '1.000000', text: 'a' })).rejects.toThrow('message_not_found');
    await expect(client.users.info({ user: 'UNONE' })).rejects.toThrow('user_not_found');
    await expect(client.views.open({ trigger_id: 'none', view: approval })).rejects.toThrow('invalid_trigger_id');
  });
});
