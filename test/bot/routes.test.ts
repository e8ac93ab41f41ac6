import { createHmac } from 'node:crypto';
import { expect, it, onTestFinished, vi } from 'vitest';
import { everythingIn } from '../store/contents.js';
import { hasPostgres } from '../support/database.js';
import {
  buttons,
  day,
  OTHER_CHANNEL,
  OWNER,
  officeForTest,
  PSI_LIMIT,
  startEndpoint,
  words,
} from '../support/office.js';
import { ROUTING_KEY, startPagerDuty } from '../support/pagerduty.js';

const [SECRET, TOKEN] = ['the-routes-own-secret', 'a-token-for-prometheus'];
const limit = (more) => ({ churn: { thresholds: [{ ...PSI_LIMIT, ...more }] } });

/** `tenure` has been drifting since day 32, and the bot has yet to wake. */
async function onCall(models = limit({ route: 'oncall' }), { key = ROUTING_KEY, incidents = {} } = {}) {
  const [pager, hook] = [await startPagerDuty(), await startEndpoint()];
  const routes = {
    oncall: { pagerduty: `\${PAGERDUTY_KEY}`, url: pager.url },
    tickets: { webhook: `${hook.url}?token=ticket-token`, secret: SECRET },
    platform: { channel: OTHER_CHANNEL },
  };
  const env = { PAGERDUTY_KEY: key, WEBHOOK_SECRET: 'the-pipelines-secret', METRICS_TOKEN: TOKEN, PORT: '0' };
  const office = await officeForTest({ models, top: { routes, incidents }, env });
  onTestFinished(() => Promise.all([pager.close(), hook.close()]));
  await office.alter('tenure = tenure + 15', 32, 36);
  const statuses = () => pager.alerts.map(({ severity, status }) => `${severity} ${status}`);
  return { office, pager, hook, statuses, events: () => hook.calls.map(({ body }) => JSON.parse(body)) };
}

const health = (office) => fetch(new URL('/health', office.bot.url));

it('triggers, acknowledges and resolves on every kind of route, and keeps no secret', async () => {
  const all = limit({ severity: 'critical', route: ['oncall', 'tickets', 'platform'] });
  const { office, pager, hook, statuses, events } = await onCall(all);
  await office.bot.wake();
  expect(pager.alerts).toMatchObject([
    { source: 'churn', class: 'input_drift', custom_details: { action: PSI_LIMIT.action } },
  ]);
  expect(pager.alerts[0].summary).toMatch(
    /^churn: inputs have shifted\. Drift \(PSI\) in `tenure` [\d.]+ \(limit 0\.2/,
  );
  expect(statuses()).toEqual(['critical triggered']);

  const [copy] = office.posts('routed', OTHER_CHANNEL);
  expect(words(copy)).toContain('Severity: *critical*');
  await office.click(OWNER, copy, 'acknowledge');
  expect(statuses()).toEqual(['critical acknowledged']);
  expect(words(office.last('incident'))).toContain('acknowledged by');

  await office.liveTo(56, 4);
  expect(statuses()).toEqual(['critical resolved']);
  expect(pager.requests).toHaveLength(3);
  expect(office.posts('routed', OTHER_CHANNEL).map((one) => [one.text.includes('resolved'), buttons(one)])).toEqual([
    [true, []],
  ]);
  expect(events()).toMatchObject([
    { event: 'alert.triggered', signals: [{ check: 'psi', subject: 'tenure', limit: { value: 0.2 } }] },
    { event: 'alert.acknowledged', acknowledged_by: OWNER },
    { event: 'alert.resolved', ending: 'recovered' },
  ]);
  expect(new Set(events().map(({ alert }) => alert)).size).toBe(1);
  expect(new Set(hook.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(3);
  for (const { headers, body } of hook.calls) {
    const signature = createHmac('sha256', SECRET).update(`${headers['x-driftwatch-timestamp']}.${body}`);
    expect(headers['x-driftwatch-signature']).toBe(`sha256=${signature.digest('hex')}`);
  }
  expect(pager.requests.filter(({ headers }) => headers['x-driftwatch-signature'])).toEqual([]);
  const written = JSON.stringify([office.logs, office.slack.calls, await everythingIn(office.store)]);
  expect([ROUTING_KEY, SECRET, 'ticket-token'].filter((secret) => written.includes(secret))).toEqual([]);
});

it('pages once through an outage and a restart, and says that the route is failing', async () => {
  const { office, pager, statuses } = await onCall();
  pager.faults.push('lost', 429, ...Array(7).fill(503));
  await office.bot.wake();
  await office.click(OWNER, office.last('incident'), 'acknowledge');
  await office.restart();
  for (let wake = 0; wake < 7; wake++) await office.pass(5);
  expect(office.posts('route-failing').map(words)).toEqual([expect.stringContaining('`oncall`* (HTTP 503)')]);
  expect(words(await office.ask('status'))).toContain('not reaching the route');
  expect(await (await health(office)).json()).toMatchObject({ healthy: false, stuckRoutes: 1 });
  expect(new Set(pager.requests.map(({ body }) => body)).size).toBe(1);

  for (let wake = 0; wake < 3; wake++) await office.pass(5);
  expect(statuses()).toEqual(['error acknowledged']);
  expect(office.posts('route-working')).toHaveLength(1);
  expect((await health(office)).status).toBe(200);
});

it('keeps an alert that was refused until its key is corrected', async () => {
  const { office, statuses } = await onCall(undefined, { key: 'f'.repeat(32) });
  await office.bot.wake();
  await office.jumpTo(37);
  expect(words(office.last('route-failing'))).toContain('HTTP 400');
  office.env.PAGERDUTY_KEY = ROUTING_KEY;
  await office.restart();
  await office.pass(5);
  expect(statuses()).toEqual(['error triggered']);
});

it('gives up a refused alert a day after it has ended, and never takes a standing 409 for acceptance', async () => {
  const { office, hook } = await onCall(limit({ route: 'tickets' }));
  hook.answer = () => 409;
  await office.bot.wake();
  await office.liveTo(60, 4);
  const entries = await office.audit('route');
  expect(entries.map(({ kind, detail }) => `${kind} ${detail.action}`)).toEqual([
    'route.failing trigger',
    'route.abandoned trigger',
    'route.abandoned resolve',
  ]);
  expect((await health(office)).status).toBe(200);
});

it('posts in Slack and to other routes while one hangs', async () => {
  const { office, pager, events } = await onCall(limit({ route: ['oncall', 'tickets'] }));
  pager.faults.push('hang');
  const woken = office.bot.wake();
  await vi.waitFor(
    () => expect([pager.requests.length, events().length, office.posts('digest').length]).toEqual([1, 1, 1]),
    15_000,
  );
  await pager.close();
  await woken;
});

it.skipIf(!hasPostgres)('sends each event once from two instances, even if Slack is down', async () => {
  const { office, pager, events } = await onCall(limit({ route: ['oncall', 'tickets'] }));
  office.slack.faults.hook = (method) => (method.startsWith('chat') ? { kind: 'http', status: 503 } : undefined);
  const second = await office.start();
  await Promise.all([office.bot.wake(), second.wake(), second.wake()]);
  expect([pager.requests.length, events().length, office.posts().length]).toEqual([1, 1, 0]);
});

it('leaves the incident and the threshold alone when a severity or route is edited', async () => {
  const { office, statuses, events } = await onCall(limit({ severity: 'info', route: 'oncall' }));
  await office.bot.wake();
  const before = [office.slack.workspace.messages.map(words), await office.audit('threshold')];
  await office.restart(limit({ severity: 'critical', route: 'oncall' }));
  expect(statuses()).toEqual(['info triggered']);
  await office.restart(limit({ severity: 'critical', route: 'tickets' }));
  expect(statuses()).toEqual(['info resolved']);
  expect(events()).toMatchObject([{ event: 'alert.triggered', severity: 'critical' }]);
  expect([office.slack.workspace.messages.map(words), await office.audit('threshold')]).toEqual(before);
});

it('resolves for a snooze, pages again when it ends, and resolves when the model is removed', async () => {
  const { office, statuses } = await onCall({ ...limit({ route: 'oncall' }), other: { features: {}, thresholds: [] } });
  await office.alter('tenure = tenure + 15', 37);
  await office.jumpTo(42);
  await office.fill(OWNER, office.last('incident'), 'snooze', { reason: 'Known.', days: '1' });
  expect(statuses()).toEqual(['error resolved']);
  await office.jumpTo(44);
  expect(statuses()).toEqual(['error resolved', 'error triggered']);
  await office.restart({ other: { features: {}, thresholds: [] } });
  expect(statuses()).toEqual(['error resolved', 'error resolved']);
});

it('pages once for a kind of incident that hits several models, and not for other kinds', async () => {
  const incidents = { blocked: { severity: 'critical', route: 'oncall' } };
  const { office, pager, statuses } = await onCall({ churn: {}, upsell: {} }, { incidents });
  await office.bot.wake();
  expect(statuses()).toEqual([]);
  await office.alter('charges = null', 35, 35);
  await office.jumpTo(36);
  expect(statuses()).toEqual(['critical triggered']);
  expect(pager.alerts[0].summary).toContain('batch blocked');
});

it('names models in /metrics only for the token', async () => {
  const { office } = await onCall(limit({ severity: 'warning' }));
  const scrape = (token?) =>
    fetch(new URL('/metrics', office.bot.url), { headers: token ? { authorization: `Bearer ${token}` } : {} });
  expect(await (await scrape(TOKEN)).text()).toContain('driftwatch_model_state{model="churn",state="ok"} 0');
  await office.bot.wake();
  const text = await (await scrape(TOKEN)).text();
  expect(text.match(/^driftwatch_model_state.* 1$/gm)).toEqual([
    'driftwatch_model_state{model="churn",state="breach"} 1',
  ]);
  expect(text).toContain('driftwatch_model_concerns{model="churn",severity="warning"} 1');
  expect(text).toContain(`driftwatch_model_judged_timestamp_seconds{model="churn"} ${Date.parse(day(35)) / 1000}`);
  const ofTenure = (name) =>
    Number(new RegExp(`^driftwatch_model_${name}{.*"psi",subject="tenure".* (.*)$`, 'm').exec(text)[1]);
  expect([ofTenure('measure_limit'), ofTenure('measure_breaching')]).toEqual([0.2, 1]);
  expect(words(office.last('incident'))).toContain(`*${ofTenure('measure').toFixed(2)}`);
  expect(await (await scrape()).text()).not.toContain('churn');
  expect((await scrape('another-token')).status).toBe(403);
});
