import { createServer } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { parseConfig } from '../../src/config/load.js';
import { addDays } from '../../src/days/days.js';
import { listenOnLoopback, shutDown } from '../../src/sandbox/slack/loopback.js';
import { startStandIn } from '../../src/sandbox/slack/stand-in.js';
import { buttonsOf } from '../../src/sandbox/slack/user-actions.js';
import { startBot } from '../../src/slack/bot.js';
import { createLog } from '../../src/slack/log.js';
import { readAudit } from '../../src/store/audit-log.js';
import { openStore } from '../../src/store/open-store.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { newDatabase } from './database.js';

export const [OWNER, RISK, RISK2, ANALYST, GUEST, STRANGER] = [
  'U0OWNER',
  'U0RISK',
  'U0RISK2',
  'U0ANALYST',
  'U0GUEST',
  'U0STRANGER',
];
export const [CHANNEL, OTHER_CHANNEL, RISK_TEAM] = ['C0MODELS', 'C0FRAUD', 'S0RISK'];

/** Day 0 is a Monday. Days 0 to 27 are the reference. */
export const day = (number) => addDays('2026-01-05', number);

export const PSI_LIMIT = {
  check: 'psi',
  above: 0.2,
  why: 'Past 0.2 the offer goes to customers the model was never tested on.',
  action: 'Check with the CRM team, then review for retraining.',
  opens_review: true,
};

export const MODEL = {
  owner: OWNER,
  predictions: { table: 'scores', time: 'scored_at', score: 'score' },
  labels: { label: 'churned', delay: '7d' },
  reference: { from: day(0), to: day(27) },
  features: { tenure: 'numeric', charges: 'numeric', plan: 'categorical' },
  segments: ['region'],
  cost_per_flagged: '40 USD',
  thresholds: [PSI_LIMIT],
};

/** Everything that a message or view says, as one string. */
export const words = (shown) => JSON.stringify([shown?.text, shown?.blocks]);
export const buttons = (message) => buttonsOf(message.blocks).map(({ action_id }) => action_id);

/** A webhook that answers with the queued statuses, and then with what `answer` gives. 0 drops the connection, and 'hang' never answers. */
export async function startEndpoint() {
  const pipeline = { calls: [], statuses: [], answer: () => 202, url: '', close: () => shutDown(server) };
  const server = createServer(async (request, response) => {
    const body = await readBody(request).catch(() => undefined);
    if (body === undefined) return;
    const status = pipeline.statuses.shift() ?? pipeline.answer();
    pipeline.calls.push({ headers: request.headers, body, status });
    if (status === 'hang') return;
    if (status) response.writeHead(status).end();
    else response.destroy();
  });
  pipeline.url = `http://127.0.0.1:${await listenOnLoopback(server)}/retrain`;
  return pipeline;
}

/**
 * A warehouse of steady scores, a store, the stand-in for Slack, a pipeline and the real bot, on a simulated clock.
 * Every day has the same 400 rows, so nothing alerts until a test changes some with `alter`.
 */
export async function openOffice({
  days = 70,
  models = { churn: {} },
  top = {},
  env: extraEnv = {},
  databases = undefined,
  openItsStore = openStore,
} = {}) {
  const [warehouse, database] = databases ?? (await Promise.all([newDatabase(), newDatabase()]));
  const pipeline = await startEndpoint();
  await warehouse.run(`
    create table scores as
    select d, i, timestamptz '${day(0)} 12:00Z' + d * interval '24 hours' as scored_at, score,
      ((i * 37 % 100 + 0.5) / 100 < score)::int as churned, (i * 7 % 60)::float8 as tenure,
      (20 + i * 13 % 80)::float8 as charges, (array['basic', 'plus', 'pro'])[i % 3 + 1] as plan,
      (array['north', 'south'])[i / 7 % 2 + 1] as region
    from generate_series(0, ${days}) d, generate_series(0, 399) i, lateral (select (i + 0.5::float8) / 400 as score) s;
    create index on scores (scored_at)`);

  let now = new Date(`${day(35)}T09:00Z`);
  const slack = await startStandIn({
    now: () => now,
    channels: [
      { id: CHANNEL, name: 'model-health' },
      { id: OTHER_CHANNEL, name: 'fraud' },
    ],
    userGroups: [{ id: RISK_TEAM, name: 'risk', members: [RISK, RISK2] }],
    users: [
      { id: OWNER, name: 'Model owner' },
      { id: RISK, name: 'Risk lead' },
      { id: RISK2, name: 'Risk deputy' },
      { id: ANALYST, name: 'Analyst' },
      { id: GUEST, name: 'Contractor', guest: true },
      { id: STRANGER, name: 'Partner', stranger: true },
    ],
  });
  const env = {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    HOST: '127.0.0.1',
    DATABASE_URL: database.url,
    ...extraEnv,
  };
  const store = await openItsStore(env);
  const [logs, statements, running] = [[], [], new Set()];

  const configText = (chosen = models) =>
    JSON.stringify({
      channel: CHANNEL,
      warehouses: { main: warehouse.url },
      models: Object.fromEntries(
        Object.entries(chosen).map(([name, model]) => [
          name,
          { ...MODEL, ...model, review: { approvers: [RISK], webhook: pipeline.url, ...model.review } },
        ]),
      ),
      ...top,
    });

  async function start(chosen = models, retire = []) {
    const config = parseConfig(configText(chosen), 'driftwatch.yaml', { env, webhooks: true });
    const sources = { store, warehouses: openWarehouses({ onSql: (sql) => statements.push(sql) }) };
    const log = createLog(config.secrets, 'info', { write: (line) => logs.push(JSON.parse(line)) });
    const bot = await startBot({ config, sources, env, clock: () => now, log, retire });
    const instance = {
      ...bot,
      config,
      sources,
      async stop() {
        running.delete(instance);
        await bot.stop();
        await sources.warehouses.close();
      },
    };
    running.add(instance);
    return instance;
  }

  /** Waits for what a person's action set going. */
  async function settled(acknowledged) {
    const ack = await acknowledged;
    await Promise.all([...running].map((bot) => bot.idle()));
    return ack;
  }

  const office = {
    slack,
    store,
    pipeline,
    warehouse,
    env,
    logs,
    /** What the bot has asked the warehouse. */
    statements,
    start,
    configText,
    bot: await start(),
    now: () => now,
    async restart(chosen = models, retire = []) {
      await office.bot.stop();
      office.bot = await start(chosen, retire);
      await office.bot.wake();
    },
    /** Sets the clock to 09:00 on a day, when the day before is complete. */
    setDay(number) {
      now = new Date(`${day(number)}T09:00Z`);
    },
    /** Wakes the bot on that day, as after downtime. */
    async jumpTo(number) {
      office.setDay(number);
      await office.bot.wake();
    },
    /** Wakes the bot on that day, and before it on each day whose number is a multiple of `every`. */
    async liveTo(number, every = 1) {
      for (let next = Math.floor((now - new Date(day(0))) / 86_400_000) + 1; next <= number; next++) {
        if (next % every === 0 || next === number) await office.jumpTo(next);
      }
    },
    async pass(minutes) {
      now = new Date(now.getTime() + minutes * 60_000);
      await office.bot.wake();
    },
    alter: (change, from, to = days) => warehouse.run(`update scores set ${change} where d between ${from} and ${to}`),

    /** Top-level messages of a kind, such as `incident`, `review` or `digest`. */
    posts: (kind = '', channel = CHANNEL) =>
      slack.workspace.topLevel(channel).filter(({ metadata }) => (metadata?.event_payload.key ?? '').startsWith(kind)),
    last: (kind) => office.posts(kind).at(-1),
    /** The latest incident whose first message says this. */
    incident: (phrase) => office.posts('incident').findLast((message) => words(message).includes(phrase)),
    replies: (parent) => slack.workspace.replies(parent),
    lastPrivate: (user) => slack.workspace.ephemeralsFor(user).at(-1),
    form: (user) => slack.workspace.modals.get(user),
    /** What a person's modal says, if it has nothing to fill in. */
    notice: (user) => (office.form(user)?.submit ? undefined : words(office.form(user))),
    home: (user) => slack.workspace.homes.get(user),
    audit: async (kind = '') => (await readAudit(store)).filter((entry) => entry.kind.startsWith(kind)),

    click: (user, message, button) => settled(slack.click(user, message, button)),
    submit: (user, values) => settled(slack.submit(user, values)),
    openHome: (user) => settled(slack.openHome(user)).then(() => slack.workspace.homes.get(user)),
    ask: (text, user = OWNER) => settled(slack.command(user, CHANNEL, text)).then(() => office.lastPrivate(user)),
    async fill(user, message, button, values) {
      await office.click(user, message, button);
      await office.submit(user, values);
    },
    async close() {
      await Promise.all([...running].map((bot) => bot.stop()));
      await Promise.all([slack.close(), store.close(), pipeline.close()]);
    },
  };
  return office;
}

export type Office = Awaited<ReturnType<typeof openOffice>>;

/** An office that closes when the test ends. */
export async function officeForTest(options?) {
  const office = await openOffice(options);
  onTestFinished(() => office.close());
  return office;
}

/** `tenure` has been drifting since day 32, and the bot has just started, on day 35. */
export async function driftingOffice(options?) {
  const office = await officeForTest(options);
  await office.alter('tenure = tenure + 15', 32);
  await office.bot.wake();
  return office;
}
