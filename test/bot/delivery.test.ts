import { expect, it, onTestFinished, vi } from 'vitest';
import { lastSlot } from '../../src/schedule/slots.js';
import { verifyAudit } from '../../src/store/audit-log.js';
import { hasPostgres } from '../support/database.js';
import {
  buttons,
  CHANNEL,
  driftingOffice,
  OTHER_CHANNEL,
  officeForTest,
  RISK,
  RISK2,
  startEndpoint,
  words,
} from '../support/office.js';

const kinds = (office) => office.posts().map(({ metadata }) => metadata.event_payload.key.split('/')[0]);
const postsTried = (office) => office.slack.calls.filter(({ method }) => method === 'chat.postMessage').length;
const FIRST_START = ['incident', 'review', 'digest'];

async function aboutToAlert(options?) {
  const office = await officeForTest(options);
  await office.alter('tenure = tenure + 15', 32);
  return office;
}

it('posts each message once and in order when answers are lost, whether or not Slack stored the post', async () => {
  const office = await aboutToAlert();
  const failures = [{ kind: 'drop' }, { kind: 'http', status: 503 }, { kind: 'error', error: 'internal_error' }];
  office.slack.faults.queue('chat.postMessage', ...failures.flatMap((fault) => [fault, { ...fault, stored: true }]));
  for (let minute = 0; minute < 4; minute++) await office.pass(1);
  expect(kinds(office)).toEqual(FIRST_START);
  expect(office.slack.workspace.messages).toHaveLength(5);
});

it('never resends while it cannot look in the history', async () => {
  const office = await aboutToAlert();
  office.slack.scopes.splice(office.slack.scopes.indexOf('channels:history'), 1);
  office.slack.faults.queue('chat.postMessage', { kind: 'drop', stored: true });
  for (let wake = 0; wake < 3; wake++) await office.pass(2);
  expect(postsTried(office)).toBe(1);
  expect(words(await office.ask('status'))).toContain('missing_scope');
});

it('waits as long as a 429 says', async () => {
  const office = await aboutToAlert();
  office.slack.faults.queue('chat.postMessage', { kind: 'rate-limit', retryAfter: 100 });
  await office.bot.wake();
  await office.pass(1);
  expect(postsTried(office)).toBe(1);
  await office.pass(1);
  expect(kinds(office)).toEqual(FIRST_START);
});

it('turns charts into text where Slack refuses them, and falls back to text alone', async () => {
  const office = await aboutToAlert();
  office.slack.faults.hook = (_, args) =>
    /data_visualization|Audit log/.test(JSON.stringify(args.blocks ?? ''))
      ? { kind: 'error', error: 'invalid_blocks' }
      : undefined;
  await office.bot.wake();
  expect(words(office.replies(office.last('incident'))[0])).toMatch(/Measured, 2 Feb to 8 Feb: 0, 0, 0, 0, \d/);
  expect(office.last('digest').blocks).toBeUndefined();
  expect(office.last('digest').text).toContain('Audit log head');
});

it('reports a channel that refuses it, serves the others, and delivers once it is let in', async () => {
  const heart = await startEndpoint();
  onTestFinished(heart.close);
  const env = { PORT: '0', HEARTBEAT_URL: heart.url };
  const office = await aboutToAlert({ models: { churn: {}, fraud: { channel: OTHER_CHANNEL } }, env });
  const status = async () => (await fetch(`${office.bot.url}/health`)).status;
  office.slack.workspace.channel(CHANNEL).botIsMember = false;
  await office.bot.wake();
  await office.pass(2);
  expect(office.posts('refused', OTHER_CHANNEL).map(({ text }) => text)).toEqual([
    expect.stringContaining(`<#${CHANNEL}>`),
  ]);
  expect(office.posts('digest', OTHER_CHANNEL)).toHaveLength(1);
  expect([await status(), heart.calls.length]).toEqual([503, 0]);

  office.slack.workspace.channel(CHANNEL).botIsMember = true;
  await office.pass(2);
  await office.pass(2);
  expect(kinds(office)).toEqual(FIRST_START);
  expect([await status(), heart.calls.length]).toEqual([200, 1]);
  expect(await (await fetch(`${office.bot.url}/metrics`)).text()).toContain('driftwatch_models{state="breach"} 2');
});

it('pings the heartbeat in both of the hours that read alike when clocks go back', async () => {
  const heart = await startEndpoint();
  onTestFinished(heart.close);
  // Morocco's went back at 02:00 UTC on 15 February 2026.
  const office = await officeForTest({ top: { timezone: 'Africa/Casablanca' }, env: { HEARTBEAT_URL: heart.url } });
  await office.pass((Date.parse('2026-02-15T00:30Z') - office.now()) / 60_000);
  const before = heart.calls.length;
  for (let hour = 0; hour < 3; hour++) await office.pass(60);
  expect(heart.calls.length - before).toBe(3);
});

it('moves what is open to the right channel once a mistyped one is corrected', async () => {
  const office = await driftingOffice({ models: { churn: { channel: 'C0TYPO' } }, env: { PORT: '0' } });
  await office.restart({ churn: {} });
  await office.pass(2);
  expect(kinds(office)).toEqual(FIRST_START);
  expect(await (await fetch(`${office.bot.url}/health`)).json()).toMatchObject({ healthy: true, unsentMessages: 0 });
});

it('sends the present state after a long outage, not what went stale during it', async () => {
  const office = await driftingOffice();
  await office.click(RISK, office.last('incident'), 'Acknowledge');
  await office.alter('charges = charges + 25', 37, 38);
  await office.alter("plan = case when i < 300 then 'pro' else plan end", 54);
  office.slack.faults.hook = () => ({ kind: 'http', status: 503 });
  await office.liveTo(57, 2);
  office.slack.faults.clear();
  await office.pass(1);
  expect(office.posts('digest').map(({ text }) => text.slice(0, 23))).toEqual([
    'Model digest for 9 Feb ',
    'Model digest for 2 Mar ',
  ]);
  const [, news, ...more] = office.replies(office.last('incident'));
  expect(more).toEqual([]);
  expect(words(news)).toMatch(/Now breaching.*`plan`.*Breached and recovered.*`charges`/);
});

it('posts an open incident again if someone deleted it', async () => {
  const office = await driftingOffice();
  office.slack.workspace.remove(office.last('incident'));
  await office.liveTo(36);
  expect(buttons(office.last('incident'))).toContain('acknowledge');
});

it('reconnects after its socket drops while Slack is failing', async () => {
  const office = await driftingOffice();
  office.slack.faults.queue('apps.connections.open', { kind: 'http', status: 503 });
  office.slack.sockets.drop();
  const answer = await vi.waitFor(() => office.ask('status'), { timeout: 30_000, interval: 250 });
  expect(words(answer)).toContain('breaching');
});

it.skipIf(!hasPostgres)('shares the work between two instances, and lets one of two racing approvers win', async () => {
  const office = await aboutToAlert({ models: { churn: { review: { approvers: [RISK, RISK2] } } } });
  const second = await office.start();
  for (const number of [35, 35, 36, 36]) {
    office.setDay(number);
    await Promise.all([office.bot.wake(), second.wake()]);
  }
  expect(kinds(office)).toEqual(FIRST_START);
  expect(await office.audit('run.done')).toHaveLength(2);
  for (const user of [RISK, RISK2]) await office.click(user, office.last('review'), 'Approve');
  await Promise.all([RISK, RISK2].map((user) => office.submit(user, { reason: 'The shift is real.' })));
  expect(office.pipeline.calls).toHaveLength(1);
  expect(await verifyAudit(office.store)).toMatchObject({ intact: true });
});

it("takes over a dead instance's work when its lease lapses", async () => {
  const office = await aboutToAlert();
  await office.store.query("insert into leases values ('model churn', 'dead', now() + interval '1 hour')");
  await office.bot.wake();
  expect(kinds(office)).toEqual([]);
  await office.store.query("update leases set expires_at = now() - interval '1 second'");
  await office.bot.wake();
  expect(kinds(office)).toEqual(FIRST_START);
});

it.each([
  ['skipped', '30 2 * * *', '2026-03-07T12:00Z', ['2026-03-07 02:30:00', '2026-03-08 02:30:00', '2026-03-09 02:30:00']],
  [
    'repeated',
    '30 1 * * *',
    '2026-10-31T12:00Z',
    ['2026-10-31 01:30:00', '2026-11-01 01:30:00', '2026-11-02 01:30:00'],
  ],
])('has one slot a day in an hour that daylight saving has %s', (_, cron, start, expected) => {
  const quarters = Array.from({ length: 48 * 4 }, (__, index) => new Date(Date.parse(start) + index * 900_000));
  expect([...new Set(quarters.map((now) => lastSlot(cron, now, 'America/New_York')))]).toEqual(expected);
});
