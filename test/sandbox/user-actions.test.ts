import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { approval, option, review, startBot, startSlack } from './fixtures.js';

async function start(transport) {
  const { slack, client } = await startSlack();
  const { seen } = await startBot(slack, transport);
  await client.chat.postMessage({ channel: 'CML', text: 'Review', blocks: review });
  return { slack, client, seen, card: slack.workspace.messages[0] };
}

const post = async (url, body) =>
  (await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }))
    .status;

describe.each(['socket', 'http'])('over %s', (transport) => {
  test('a command is answered to its sender alone, and can be repeated', async () => {
    const { slack, seen } = await start(transport);
    expect(await slack.command('UOWNER', 'CML', '/drift psi a&b')).toEqual({ text: 'You asked for psi a&b' });
    expect(slack.workspace.ephemerals).toMatchObject([{ visibleTo: 'UOWNER', text: 'You asked for psi a&b' }]);
    await slack.repeatEnvelope();
    expect(seen).toEqual([seen[0], seen[0]]);
  });

  test('a click opens a modal, which stays open until its input is accepted', async () => {
    const { slack, seen, card } = await start(transport);
    await slack.click('URISK', card, 'Approve');
    expect(seen[0]).toMatchObject({ actions: [{ value: 'review-1' }], message: { ts: card.ts } });
    expect((await slack.submit('URISK', {})).errors).toEqual({ reason: 'Please complete this required field.' });
    expect(seen).toHaveLength(1);
    expect((await slack.submit('URISK', { Reason: 'ok' })).errors).toEqual({ reason: 'Say a little more.' });
    await slack.submit('URISK', { reason: 'The gap is real.', when: 'Tonight', checked: ['labels'] });
    expect(seen.at(-1).view.state.values).toEqual({
      reason: { value: { type: 'plain_text_input', value: 'The gap is real.' } },
      when: { value: { type: 'static_select', selected_option: option('Tonight') } },
      scope: { value: { type: 'static_select', selected_option: option('All') } },
      checked: { value: { type: 'checkboxes', selected_options: [option('Labels')] } },
      until: { value: { type: 'datepicker', selected_date: null } },
    });
    expect(slack.workspace.modals.size).toBe(0);
  });

  test('the Home tab is published and its buttons work', async () => {
    const { slack } = await start(transport);
    await slack.openHome('UOWNER');
    await vi.waitUntil(() => slack.workspace.homes.has('UOWNER'));
    await slack.click('UOWNER', slack.workspace.homes.get('UOWNER'), 'approve');
    expect(slack.workspace.modals.get('UOWNER').callback_id).toBe('approval');
  });
});

test('a trigger works once and for three seconds', async () => {
  const { slack, client, seen, card } = await start();
  await slack.click('URISK', card, 'Approve');
  const open = () => client.views.open({ trigger_id: seen.at(-1).trigger_id, view: approval });
  await expect(open()).rejects.toThrow('exchanged_trigger_id');

  await slack.click('URISK', card, 'Reject');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3001 });
  onTestFinished(() => vi.useRealTimers());
  await expect(open()).rejects.toThrow('expired_trigger_id');
});

test('a response URL adds, replaces and deletes, five times at most', async () => {
  const { slack, seen, card } = await start();
  await slack.click('URISK', card, 'Reject');
  const url = seen[0].response_url;
  await post(url, { text: 'private', replace_original: false });
  await post(url, { text: 'public', replace_original: false, response_type: 'in_channel' });
  await post(url, { text: 'replaced' });
  expect(slack.workspace.messages.map(({ text }) => text)).toEqual(['replaced', 'public']);
  expect(slack.workspace.ephemeralsFor('URISK')).toMatchObject([{ text: 'private' }]);
  expect(await post(url, { blocks: [{ type: 'section' }] })).toBe(400);
  expect(await post(url, { delete_original: true })).toBe(200);
  expect(await post(url, { text: 'sixth', replace_original: false })).toBe(404);
  expect(slack.workspace.messages).toMatchObject([{ text: 'public' }]);
});

test('people can do only what Slack would let them', async () => {
  const { slack, seen, card } = await start();
  await expect(slack.command('UPARTNER', 'CML', 'psi')).rejects.toThrow('another organisation');
  await expect(slack.command('UOWNER', 'CRISK', 'psi')).rejects.toThrow('not in that channel');
  await expect(slack.click('UGONE', card, 'Reject')).rejects.toThrow('deactivated');
  await expect(slack.click('UOWNER', card, 'Snooze')).rejects.toThrow('Buttons here: Approve, Reject');
  await slack.click('UPARTNER', card, 'Reject');
  expect(seen[0].user.team_id).not.toBe(seen[0].team.id);
});

test('two bots share the envelopes, return after a refresh, and are gone after a drop', async () => {
  const { slack, seen } = await start();
  const second = await startBot(slack);
  slack.sockets.refresh();
  await vi.waitUntil(() => slack.sockets.connections === 2, { timeout: 10_000 });
  await slack.command('UOWNER', 'CML', 'one');
  await slack.command('UOWNER', 'CML', 'two');
  expect([seen.length, second.seen.length]).toEqual([1, 1]);
  slack.sockets.drop();
  await expect(slack.command('UOWNER', 'CML', 'three')).rejects.toThrow('not connected');
}, 15_000);
