import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createEmulator } from 'emulate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { listenOnLoopback, shutDown } from '../../src/sandbox/slack/loopback.js';
import { approval, clientFor, review, section, startBot, startSlack } from './fixtures.js';

// Both hold the token to these, so the calls below also show that the manifest asks for enough.
const scopes = parse(readFileSync('slack-app-manifest.yaml', 'utf8')).oauth_config.scopes.bot;

// `emulate` is someone else's reading of Slack's documentation. These are the calls that both implement.
async function emulate() {
  const probe = createServer();
  const port = await listenOnLoopback(probe);
  await shutDown(probe);
  const baseUrl = `http://127.0.0.1:${port}`;
  const slack = {
    users: [{ name: 'owner' }],
    channels: [{ name: 'ml-monitoring' }],
    tokens: [
      { token: 'xoxb-contract', user: 'owner', scopes },
      { token: 'xoxb-lister', user: 'owner', scopes: ['channels:read'] },
    ],
    strict_scopes: true,
  };
  const emulator = await createEmulator({ service: 'slack', port, baseUrl, seed: { slack } });
  onTestFinished(() => emulator.close());
  const client = clientFor(`${baseUrl}/api/`, 'xoxb-contract');
  const { channels } = await clientFor(`${baseUrl}/api/`, 'xoxb-lister').conversations.list();
  return {
    client,
    channel: channels.find(({ name }) => name === 'ml-monitoring').id,
    user: (await client.auth.test()).user_id,
    trigger: async () => (await client.apiCall('views.generateTriggerId')).trigger_id,
  };
}

async function standIn() {
  const { slack, client } = await startSlack({ scopes });
  async function trigger() {
    const { seen } = await startBot(slack);
    await slack.command('UOWNER', 'CML', 'help');
    return seen[0].trigger_id;
  }
  return { client, channel: 'CML', user: 'UOWNER', trigger };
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
  });

  test('erases blocks on a text-only update, and keeps ephemerals out of history', async () => {
    const { client, channel, user } = await start();
    const { ts } = await client.chat.postMessage({ channel, text: 'a', blocks: review });
    expect(await client.chat.update({ channel, ts, text: 'b' })).toMatchObject({ channel, ts, text: 'b' });
    expect(await client.chat.postEphemeral({ channel, user, text: 'c' })).toHaveProperty('message_ts');
    const { messages } = await client.conversations.history({ channel });
    expect(messages.map(({ text, blocks }) => [text, blocks])).toEqual([['b', undefined]]);
  });

  test('describes itself and users, and publishes a Home tab', async () => {
    const { client, user } = await start();
    const { url, team_id } = await client.auth.test();
    expect(url).toMatch(/^https?:.*\/$/);
    expect((await client.users.info({ user })).user).toMatchObject({ id: user, team_id, deleted: false });
    const home = { type: 'home', blocks: [section('All well')] };
    expect((await client.views.publish({ user_id: user, view: home })).view).toMatchObject(home);
  });

  test('takes a reply to a message that is not there', async () => {
    const { client, channel } = await start();
    expect(await client.chat.postMessage({ channel, text: 'a', thread_ts: '1.000000' })).toHaveProperty('ts');
  });

  test('opens one form for a trigger', async () => {
    const { client, trigger } = await start();
    const opening = { trigger_id: await trigger(), view: { ...approval, private_metadata: '{"model":"churn"}' } };
    expect((await client.views.open(opening)).view).toMatchObject(opening.view);
    await expect(client.views.open(opening)).rejects.toThrow('exchanged_trigger_id');
  });

  test('replaces an open form', async () => {
    const { client, trigger } = await start();
    const { view } = await client.views.open({ trigger_id: await trigger(), view: approval });
    const next = { ...approval, private_metadata: 'next' };
    expect((await client.views.update({ view_id: view.id, view: next })).view).toMatchObject({ ...next, id: view.id });
  });

  test('uses the same error codes', async () => {
    const { client, channel } = await start();
    await expect(client.chat.postMessage({ channel: 'CNONE', text: 'a' })).rejects.toThrow('channel_not_found');
    await expect(client.chat.update({ channel, ts: '1.000000', text: 'a' })).rejects.toThrow('message_not_found');
    await expect(client.users.info({ user: 'UNONE' })).rejects.toThrow('user_not_found');
    await expect(client.views.open({ trigger_id: 'none', view: approval })).rejects.toThrow('invalid_trigger_id');
  });
});

test('the calls above are all that the bot makes, but for two that emulate lacks', () => {
  const METHOD = /\b(apps|auth|chat|conversations|usergroups|users|views)(\.\w+)+(?=[('])/g;
  const methodsIn = (file) => readFileSync(file, 'utf8').match(METHOD) ?? [];
  const made = new Set(readdirSync('src/slack').flatMap((file) => methodsIn(`src/slack/${file}`)));
  const tried = readFileSync(new URL(import.meta.url), 'utf8');
  const untried = [...made].filter((method) => !tried.includes(`client.${method}(`));
  expect(untried.sort()).toEqual(['apps.connections.open', 'usergroups.users.list']);
});
