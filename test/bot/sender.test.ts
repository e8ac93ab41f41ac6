import { expect, it } from 'vitest';
import { loadWording } from '../../src/messages/wording.js';
import { createSender } from '../../src/slack/sender.js';
import { Workspace } from '../../src/slack/workspace.js';
import { section, startSlack } from '../sandbox/fixtures.js';

const say = loadWording();
const since = new Date();
const message = (key, more = {}) => ({
  key,
  channel: 'CML',
  threadTs: null,
  failures: 0,
  content: { text: key, blocks: [section(key)] },
  ...more,
});

async function withThread() {
  const { slack, client } = await startSlack();
  const sender = createSender(new Workspace(client, undefined), say);
  const ts = await sender.post(message('first'));
  return { slack, sender, ts, first: slack.workspace.messages[0] };
}

it.each([
  [{ kind: 'http', status: 200 }, 'unknown'],
  [{ kind: 'error', error: 'update_failed' }, 'unknown'],
  [{ kind: 'error', error: 'team_added_to_org' }, 'limited'],
  [{ kind: 'error', error: 'external_channel_migrating' }, 'limited'],
  [{ kind: 'error', error: 'block_mismatch' }, 'unfit'],
  [{ kind: 'error', error: 'is_inactive' }, 'refused'],
])('takes %j as %s', async (fault, kind) => {
  const { slack, sender, ts } = await withThread();
  slack.faults.hook = () => fault;
  await expect(sender.edit(message('first', { ts }))).rejects.toMatchObject({ kind });
});

it.each([
  ['deleted', (workspace, first) => workspace.remove(first)],
  ['locked', (_, first) => Object.assign(first, { locked: true })],
])('puts a reply to a %s message in the channel, and finds it there', async (_, close) => {
  const { slack, sender, ts, first } = await withThread();
  close(slack.workspace, first);
  const reply = message('reply', { threadTs: ts });
  expect(await sender.find(reply, since)).toBeUndefined();
  const posted = await sender.post(reply);
  expect(slack.workspace.topLevel('CML').at(-1)).toMatchObject({ ts: posted, text: 'reply' });
  expect(await sender.find(reply, since)).toBe(posted);
});

it('knows that a deleted message is gone, though its replies keep its place', async () => {
  const { slack, sender, ts, first } = await withThread();
  await sender.post(message('reply', { threadTs: ts }));
  slack.workspace.remove(first);
  await expect(sender.edit(message('first', { ts }))).rejects.toMatchObject({ kind: 'gone' });
});

it('finds a post behind several pages of later ones', async () => {
  const { slack, sender, ts } = await withThread();
  for (let count = 0; count < 40; count++) slack.workspace.add({ channel: 'CML', text: 'Chatter' });
  expect(await sender.find(message('first'), since)).toBe(ts);
});

it('keeps the links in a text that it edits', async () => {
  const { sender, ts, first } = await withThread();
  const text = 'See <https://runbook.invalid|the runbook>';
  await sender.edit(message('first', { ts, content: { text, blocks: [] } }));
  expect(first.text).toBe(text);
});
