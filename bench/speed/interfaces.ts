import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from 'simple-statistics';
import { parseConfig } from '../../src/config/load.js';
import { addDays } from '../../src/days/days.js';
import { startStandIn } from '../../src/sandbox/slack/stand-in.js';
import { startBot } from '../../src/slack/bot.js';
import { createLog } from '../../src/slack/log.js';
import { openStore } from '../../src/store/open-store.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { isChosen, printHead, printRow } from '../table.js';
import { bareScanSql, countingOnlySql, weekOf } from './tables.js';
import { openSite, timed } from './workshop.js';

const HOUR_MS = 3_600_000;
const ms = (value) => `${value.toFixed(0)} ms`;

/** The real bot on the stand-in for Slack, at 07:00 on a day. */
async function openBot(site, day) {
  const clock = { now: new Date(`${day}T07:00Z`) };
  const users = Array.from({ length: 50 }, (_, index) => ({
    id: index ? `U0USER${index}` : 'U0OWNER',
    name: `User ${index}`,
  }));
  const slack = await startStandIn({ now: () => clock.now, users, channels: [{ id: 'C0BENCH', name: 'bench' }] });
  const env = {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    ...site.env,
  };
  const config = parseConfig(site.configText, 'driftwatch.yaml', { env, webhooks: true });
  const sources = { store: await openStore(env), warehouses: openWarehouses() };
  const bot = await startBot({ config, sources, env, clock: () => clock.now, log: createLog([], 'error') });
  let turn = 0;
  // Users take turns, to stay under the limit on commands a minute.
  const command = (text) => slack.command(users[turn++ % users.length].id, 'C0BENCH', text);
  return {
    store: sources.store,
    command,
    answer: (text) => timed(() => command(text).then(bot.idle)),
    wakeAfter(hours) {
      clock.now = new Date(clock.now.getTime() + hours * HOUR_MS);
      return timed(bot.wake);
    },
    async close() {
      await bot.stop();
      await Promise.all([slack.close(), sources.store.close(), sources.warehouses.close()]);
    },
  };
}

async function slowest5Percent(times, measure) {
  const found = [];
  for (let repeat = 0; repeat < times; repeat++) found.push(await measure());
  return quantile(found, 0.95);
}

async function yearOfOneModel() {
  const site = await openSite({ rows: 14_000, weeks: 53, features: 41, delay: '60d' });
  const year = { from: weekOf(0).from, to: weekOf(51).to };
  const bot = await openBot(site, addDays(year.to, 1));
  let filling = 0;
  const fill = bot.wakeAfter(0).then((time) => {
    filling = time;
  });
  const acks = [];
  while (filling === 0) {
    acks.push(await timed(() => bot.command('help')));
    await sleep(100);
  }
  await fill;
  printRow('First start: a year of 2,000 rows a day and 41 features', ms(filling));
  printRow(
    'A command acknowledged meanwhile, 95th percentile and worst',
    `${ms(quantile(acks, 0.95))}, ${ms(Math.max(...acks))}`,
  );
  printRow('A wake-up with nothing new', ms(await bot.wakeAfter(1)));
  printRow('A wake-up with a new day', ms(await bot.wakeAfter(23)));
  for (const days of [7, 364])
    printRow(
      `\`/drift psi\` over ${days} days, 95th percentile`,
      ms(await slowest5Percent(40, () => bot.answer(`psi m0 ${days}d`))),
    );
  const span = ['m0', '--from', year.from, '--to', year.to];
  // By today's date more labels are mature than the bot has read.
  await site.cli('backtest', ...span);
  for (const format of [[], ['--json']]) {
    const backtest = await site.cli('backtest', ...span, ...format);
    printRow(
      `A year's \`${['backtest', ...format].join(' ')}\` from stored profiles, whole process`,
      `${ms(backtest.ms)}, ${backtest.megabytes.toFixed(0)} MB`,
    );
  }
  printRow('`/drift backtest` over that year', ms(await bot.answer('backtest m0 364d')));
  printRow("A year's `report`", ms((await site.cli('report', ...span, '--out', 'report.html')).ms));
  printRow('`audit export`', ms((await site.cli('audit', 'export', 'm0', '--json')).ms));
  await bot.store.query('vacuum full');
  const [{ bytes }] = await bot.store.query(
    'select sum(pg_total_relation_size(relid))::int8 as bytes from pg_stat_user_tables',
  );
  printRow('The store after that year', `${(bytes / 1e6).toFixed(1)} MB`);
  await bot.close();
  await site.close();
}

async function largeDays() {
  const shape = { rows: 2_000_000 };
  const site = await openSite(shape);
  const bot = await openBot(site, weekOf(1).from);
  await bot.wakeAfter(0);
  const [idle, week] = [await bot.wakeAfter(1), await bot.wakeAfter(7 * 24)];
  const fastest = async (sql) => {
    const times = [];
    for (let repeat = 0; repeat < 3; repeat++) times.push(await timed(() => site.warehouse.query(sql)));
    return Math.min(...times);
  };
  const scan = await fastest(bareScanSql(shape, 'scores', weekOf(1)));
  printRow('The scheduler on a new 2M-row week', `${ms(week)}, ${(week / scan).toFixed(1)} bare scans`);
  const counting = (await fastest(countingOnlySql(shape, weekOf(1)))) / 2;
  printRow(
    'Binning and counting alone, if shared evenly by two cores',
    `${ms(counting)}, ${(counting / scan).toFixed(1)} bare scans`,
  );
  printRow('A wake-up with nothing new, at 2M rows a week', ms(idle));
  printRow(
    '`/drift psi` over that week, 95th percentile',
    ms(await slowest5Percent(40, () => bot.answer('psi m0 7d'))),
  );
  await bot.close();
  await site.close();
}

async function largeDaysInParquet() {
  const site = await openSite({ rows: 2_000_000, engine: 'parquet' });
  const bot = await openBot(site, weekOf(1).from);
  await bot.wakeAfter(0);
  printRow('The scheduler on that week from Parquet', ms(await bot.wakeAfter(7 * 24)));
  await bot.close();
  await site.close();
}

async function manyModels(models) {
  const site = await openSite({ rows: 2000, models });
  const bot = await openBot(site, weekOf(2).from);
  printRow(`First start with ${models} models`, ms(await bot.wakeAfter(0)));
  printRow(`A wake-up with nothing new, ${models} models`, ms(await bot.wakeAfter(1)));
  printRow(`The digest of ${models} models, built and delivered`, ms(await bot.wakeAfter(1)));
  await bot.close();
  await site.close();
}

printHead('Through the bot and the other commands', 'Result');
if (isChosen('bot: year')) await yearOfOneModel();
if (isChosen('bot: large')) await largeDays().then(largeDaysInParquet);
if (isChosen('bot: models')) for (const models of [20, 200]) await manyModels(models);
