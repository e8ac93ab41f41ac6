import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomLcg } from 'd3-random';
import { onTestFinished, vi } from 'vitest';
import { INCIDENT_KINDS } from '../../src/config/routes.js';
import { DAY_MS } from '../../src/days/days.js';
import { openPostgresStore } from '../../src/store/postgres-store.js';
import { buttons, day, OWNER, openOffice, RISK, RISK2 } from '../support/office.js';
import { ROUTING_KEY, startPagerDuty } from '../support/pagerduty.js';
import { startPostgres } from '../support/postgres-server.js';
import { scratchFolder } from '../support/stage.js';
import { fillableDisk, holdTable } from './ailing-store.js';
import { startFleet } from './fleet.js';
import { MODELS, settingsOf } from './plan.js';

const SLACK_FAULTS = {
  'Slack 429': { kind: 'rate-limit', retryAfter: 90 },
  'Slack 5xx, not stored': { kind: 'http', status: 503 },
  'Slack 5xx, stored': { kind: 'http', status: 500, stored: true },
  'Slack reply dropped, stored': { kind: 'drop', stored: true },
  'Slack call dropped, not stored': { kind: 'drop' },
};
const WEBHOOK_FAULTS = [503, 0, 400, 429, 500];
const DISASTERS = [
  'kill in a Slack call',
  'store restart',
  'kill at random',
  'warehouse restart',
  'kill in a webhook call',
  'clock jump',
  'slow store',
  'refused messages',
  'full disk',
];
const REFUSALS = ['invalid_attachments', 'attachment_payload_limit_exceeded', 'internal_error', 'an_unheard_of_code'];
const PASSWORD = 'database-password';

async function ownServer() {
  const server = await startPostgres();
  onTestFinished(server.remove);
  return { ...server, url: `${server.url.replace('@', `:${PASSWORD}@`)}/postgres` };
}

/**
 * An office served by two real processes, in which everything fails now and then. The seed fixes the dice; what each
 * throw hits also depends on how the processes are scheduled.
 */
export async function openStorm(seed, days) {
  const servers = { store: await ownServer(), warehouse: await ownServer() };
  const tables = await openPostgresStore(servers.warehouse.url);
  const pager = await startPagerDuty();
  onTestFinished(pager.close);
  const office = await openOffice({
    days,
    databases: [{ url: servers.warehouse.url, run: tables.query }, servers.store],
    top: {
      digest: '0 9 * * *',
      routes: { oncall: { pagerduty: ROUTING_KEY, url: pager.url } },
      incidents: Object.fromEntries(INCIDENT_KINDS.map((kind) => [kind, { route: 'oncall' }])),
    },
    env: { WEBHOOK_SECRET: 'webhook-signing-secret' },
  });
  await office.bot.stop();
  await tables.query('create table last_scored as select 0 as day');
  const fillDisk = await fillableDisk(office.store);
  const { slack, pipeline, store } = office;
  const cwd = scratchFolder();
  const webhook = `${pipeline.url}?token=pipeline-token`;
  const models = Object.fromEntries(MODELS.map((model) => [model.name, settingsOf(model, webhook)]));
  writeFileSync(path.join(cwd, 'driftwatch.yaml'), office.configText(models));
  let msAhead = 0;
  const fleet = startFleet(cwd, office.env, () => new Date(office.now().getTime() + msAhead));
  onTestFinished(async () => {
    await fleet.close();
    await Promise.all([office.close(), tables.close()]);
  });

  const random = randomLcg(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const counts = {};
  const count = (name, amount = 1) => {
    counts[name] = (counts[name] ?? 0) + amount;
  };
  const kill = (name, victims = pick([[0], [1], [0, 1]])) =>
    count(
      name,
      fleet.kill((index) => victims.includes(index)),
    );
  const armed = new Set();
  const spring = (name) => armed.delete(name) && kill(name, [0, 1]);

  let chartsMeet = '';
  slack.faults.hook = (method, { blocks }) => {
    if (chartsMeet && /data_visualization|"table"/.test(JSON.stringify(blocks ?? ''))) {
      count('refused message');
      return { kind: 'error', error: chartsMeet };
    }
    if (method === 'chat.postMessage' && random() < 0.5) spring('kill in a Slack call');
    if (method === 'apps.connections.open' || random() > (/^(chat|conv)/.test(method) ? 0.35 : 0.1)) return undefined;
    const name = pick(Object.keys(SLACK_FAULTS));
    count(name);
    return SLACK_FAULTS[name];
  };
  pager.fault = () => {
    if (random() < 0.2) spring('kill in a webhook call');
    if (random() < 0.6) return undefined;
    count('PagerDuty failure');
    return pick(['lost', 429, 503]);
  };
  pipeline.answer = () => {
    spring('kill in a webhook call');
    if (pipeline.calls.length > 0 && random() < 0.4) return 202;
    count('webhook failure');
    return pick(WEBHOOK_FAULTS);
  };

  /** An action that reaches no process is lost, as in Slack, and the person tries again later. */
  const attempt = (action) => action.catch(() => {});
  async function twice(name, action) {
    await attempt(action());
    if (random() < 0.3) return;
    count(name);
    await attempt(name === 'repeated click' ? action() : slack.repeatEnvelope());
  }

  const submitted = [];
  const decisions = new Map();
  async function decide(card) {
    const key = card.metadata.event_payload.key;
    if (!decisions.has(key)) decisions.set(key, decisions.size % 3 === 1 ? 'reject' : 'approve');
    const decision = decisions.get(key);
    const asShown = structuredClone(card);
    for (const user of [OWNER, RISK, RISK2]) await twice('repeated click', () => slack.click(user, asShown, decision));
    await sleep(100);
    for (const user of [OWNER, RISK, RISK2].filter((one) => office.form(one)?.submit)) {
      const reason = `Reason ${submitted.length}.`;
      submitted.push({ user, reason, decision: office.form(user).callback_id, key });
      await twice('repeated envelope', () => slack.submit(user, { reason }));
    }
  }

  const offering = (button) => slack.workspace.messages.filter((message) => buttons(message).includes(button));
  async function people() {
    for (const user of [OWNER, RISK, RISK2]) slack.workspace.closeModal(user);
    for (const [user, button] of [
      [OWNER, 'acknowledge'],
      [RISK, 'retry'],
    ]) {
      for (const message of structuredClone(offering(button)))
        await twice('repeated click', () => slack.click(user, message, button));
    }
    const [card] = offering('approve');
    if (card) await decide(card);
  }

  /** Returns what puts things right again. */
  async function strike(disaster, withinMs) {
    if (disaster.startsWith('kill in')) return void armed.add(disaster);
    if (disaster === 'refused messages' || disaster === 'clock jump') return undefined;
    await sleep(random() * withinMs);
    if (disaster === 'slow store' || disaster === 'full disk') count(disaster);
    if (disaster === 'slow store') return holdTable(store, pick(['reviews', 'outbox', 'model_states', 'audit_head']));
    if (disaster === 'full disk') return fillDisk();
    if (disaster === 'kill at random') return void kill(disaster);
    const server = servers[disaster.split(' ')[0]];
    count(disaster);
    server.halt();
    return server.start;
  }

  /** The times that a wrong clock has shown. */
  const visited = [];
  async function jumpAhead() {
    count('clock jump');
    // The odd second marks what was done at this time.
    msAhead = pick([2, 30, 400]) * DAY_MS + 1000;
    visited.push(new Date(office.now().getTime() + msAhead).toISOString());
    await fleet.wake();
    msAhead = 0;
  }

  let [busyMs, struck] = [500, 0];
  /** One wake-up of both bots, while people act. Then a minute passes. */
  async function round(disaster?) {
    await fleet.muster(disaster ? 2 : 1);
    const began = performance.now();
    if (disaster === 'clock jump') await jumpAhead();
    const [, , repair] = await Promise.all([fleet.wake(), people(), disaster && strike(disaster, busyMs)]);
    await fleet.idle();
    const tookMs = performance.now() - began;
    await repair?.();
    // The test's own pool may not have seen yet that a restart closed its connections.
    await vi.waitFor(() => store.query('select 1'), 10_000);
    await office.pass(1);
    // Leases run on the database's clock, which must move on too.
    await store.query("update leases set expires_at = expires_at - interval '1 minute'");
    return tookMs;
  }

  async function isSettled(judged) {
    const [{ settled }] = await store.query(
      `select not exists (select from outbox where pending) and not exists (select from reviews where call_at is not null)
         and not exists (select from route_outbox)
         and (select count(*) from model_states where state->'progress'->>'through' = $1 and retry_at is null) = $2
         and (select count(*) from digests where slot > $3) = 2 as settled`,
      [day(judged), MODELS.length, day(judged + 1)],
    );
    return settled && offering('approve').length + offering('retry').length === 0;
  }

  return {
    office,
    pager,
    counts,
    submitted,
    visited,
    log: fleet.log,
    secrets: [PASSWORD, ROUTING_KEY, 'pipeline-token', office.env.WEBHOOK_SECRET, slack.botToken, slack.appToken],
    /** Lives through the morning after a day. Returns false if that was cut short with work still owed. */
    async live(judged, { disasterChance, mayCutShort }) {
      office.setDay(judged + 1);
      const disaster = random() < disasterChance ? DISASTERS[struck++ % DISASTERS.length] : undefined;
      if (disaster)
        chartsMeet = disaster === 'refused messages' ? pick(REFUSALS) : chartsMeet && pick([chartsMeet, '']);
      await vi.waitFor(() => tables.query('update last_scored set day = $1', [judged]), 10_000);
      const tookMs = await round(disaster);
      if (!disaster) busyMs = tookMs;
      if (mayCutShort && !disaster?.endsWith('restart') && random() < 0.15) return false;
      for (let minutes = 0; !(await isSettled(judged)); minutes++) {
        if (minutes > 300) throw new Error(`Work is still owed after five hours:\n${fleet.log().slice(-3000)}`);
        await round();
      }
      return true;
    },
  };
}
