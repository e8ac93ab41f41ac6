import { expect, test } from 'vitest';
import { runBacktest } from '../../src/reports/backtest.js';
import { driftReport } from '../../src/reports/drift-report.js';
import { summarise } from '../../src/schedule/summaries.js';
import { day, officeForTest, PSI_LIMIT } from '../support/office.js';
import { said } from '../support/said.js';

const BUILT_IN = { models: { churn: { thresholds: [] } } };

function partsOf({ bot, now }) {
  const [{ sources }, [model]] = [bot, bot.config.models];
  return {
    account: async () => (await summarise(sources.store, [model], now()))[0],
    backtest: (from, to) => runBacktest(sources, model, { from: day(from), to: day(to) }, { now: now() }, []),
    psi: (from, to) => driftReport(sources, model, { from: day(from), to: day(to) }, { now: now(), feature: 'tenure' }),
  };
}

test("the bot, a backtest's JSON and psi agree on a week that holds a blocked day", async () => {
  const office = await officeForTest(BUILT_IN);
  await office.alter('tenure = tenure + 15', 38);
  await office.alter('charges = null, tenure = 1', 42, 42);
  await office.liveTo(46, 3);
  const { account, backtest, psi } = partsOf(office);
  const [live, replayed, week] = [await account(), (await backtest(28, 45)).account, await psi(39, 45)];
  const { findings, ...rest } = JSON.parse(JSON.stringify(replayed));
  expect(live).toMatchObject({ ...rest, health: 'breach', leftOut: [day(42)], diagnosis: { began: day(38) } });
  expect(live.findings.map(({ latest }) => latest)).toEqual(findings.map(({ latest }) => latest));
  expect(week).toMatchObject({ leftOut: [day(42)], drifts: [{ psi: { status: 'breach', rows: 6 * 400 } }] });

  const { value, limit } = live.measures.psi;
  const answer = said(await office.ask('psi churn'));
  expect(answer).toContain(
    `tenure | ${Number(value.toPrecision(3))} | ${Number(limit.value.toPrecision(3))} | breaching`,
  );
  expect(said(await office.ask('perf churn'))).toContain('Leaves out 1 blocked day: 16 Feb.');
});

test('psi claims no verdict on a span that the bot has not judged, or whose rows have changed since', async () => {
  const office = await officeForTest(BUILT_IN);
  await office.alter('tenure = tenure + 15', 30);
  await office.jumpTo(42);
  const [{ psi: unjudged }] = (await partsOf(office).psi(31, 40)).drifts;
  expect(unjudged.value).toBeGreaterThan(1);
  expect([unjudged.status, unjudged.limit]).toEqual(['not_evaluable', undefined]);

  const question = `psi churn tenure ${day(35)} to ${day(41)}`;
  expect(said(await office.ask(question))).toMatch(/rows, above the limit/);
  await office.alter('tenure = tenure - 5', 35);
  expect(said(await office.ask(`${question} recheck`))).toMatch(/on 2,800 rows\.\n.*has not judged this one/s);
});

test("a user's limit is literal on any span, but breaches only on one that alerts", async () => {
  const office = await officeForTest();
  await office.alter('tenure = tenure + 15', 28);
  const judged = async (from) => (await partsOf(office).psi(from, 34)).drifts[0].psi;
  expect([await judged(28), await judged(30)]).toMatchObject([
    { status: 'breach', limit: { value: 0.2 } },
    { status: 'watch', limit: { value: 0.2 } },
  ]);
});

test("a proposal for every feature takes the place of one feature's own limit", async () => {
  const office = await officeForTest({ models: { churn: { thresholds: [{ ...PSI_LIMIT, subject: 'tenure' }] } } });
  await office.alter('tenure = tenure + 15', 30);
  expect(said(await office.ask('backtest churn 7d psi above 50'))).toMatch(
    /Present limit:\* above 0.2 for Drift \(PSI\) in `tenure`.*now:\* 1 alert.*above 50:\* 0 alerts/s,
  );
});

test('by shows no values of a sensitive feature, or of a column behind one', async () => {
  const features = { tenure: 'numeric', tier: { type: 'categorical', sql: 'upper(plan)', sensitive: true } };
  const office = await officeForTest({ models: { churn: { features } } });
  for (const column of ['tier', 'PLAN', 'last_name'])
    expect(said(await office.ask(`psi churn by ${column}`))).toContain('never shown');
});

test('a monthly batch is named by its month, and psi finds it weeks later', async () => {
  const reference = { from: '2026-01-01', to: '2026-02-28' };
  const office = await officeForTest({ days: 110, models: { churn: { cadence: 'monthly', reference } } });
  await office.warehouse.run("delete from scores where extract(day from scored_at at time zone 'UTC') <> 5");
  await office.alter('tenure = tenure + 15', 80);
  await office.jumpTo(109);
  expect(said(await office.ask('psi churn'))).toMatch(
    /Drift in churn\*, Apr 2026\n.*on 400 rows, above the limit of 0.2/,
  );
  const status = said(await office.ask('status churn'));
  expect(status).toMatch(/Realised AUC: .* Apr 2026 ·.*by batch\n {2}Feb 2026, Mar 2026, Apr 2026/s);
  expect(status.replace(/Judged up to.*/, '')).not.toMatch(/\d Apr/);
});
