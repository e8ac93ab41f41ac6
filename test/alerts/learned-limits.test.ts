import { describe, expect, test } from 'vitest';
import { gateResults, judgeAlerts } from '../../src/alerts/judge.js';
import { addDays, daysBetween, eachDay } from '../../src/days/days.js';
import { replay } from '../../src/reports/backtest.js';
import { timelineOf } from '../support/count-in-memory.js';
import { INCIDENTS, simulate } from '../support/simulate.js';
import { newSite, WEDNESDAY, WEEK } from '../support/site.js';

const SEASONAL = { seasons: 0.8, weather: 0.25, storms: 12, counters: 1 };
const STEP = { latent: (z) => z.fill(z[0] + 1, 0, 1) };

function simulated(options, settings?) {
  const simulation = simulate({ seed: 31, features: 8, rows: 300, days: 70, onset: 14, delay: 3, ...options });
  const on = (age) => addDays(simulation.onsetDay, age);
  return { ...simulation, on, timeline: timelineOf(simulation, { settings }) };
}

async function alertsOf({ timeline, span, onsetDay }) {
  const { alerts } = await replay(timeline, span, {});
  return alerts.map(({ date, check, subject }) => ({ after: daysBetween(onsetDay, date), check, subject }));
}

const resultsOn = ({ timeline, on }, age, check, subject = null) =>
  judgeAlerts(timeline, on(age)).results.filter((one) => one.check === check && one.subject === subject);
const isBreaching = (...args: Parameters<typeof resultsOn>) =>
  resultsOn(...args).some(({ status }) => status === 'breach');

describe('seasons and storms', () => {
  test('half a year of them raises at most one alert, and the drift is a line in the digest', async () => {
    const run = simulated({ ...SEASONAL, days: 182 });
    expect(new Set((await alertsOf(run)).map(({ after }) => after)).size).toBeLessThanOrEqual(1);
    const drifted = judgeAlerts(run.timeline, run.on(70)).results.filter(
      ({ check, value }) => check === 'psi' && value > 0.25,
    );
    expect(drifted.map(({ excuse }) => excuse)).toContain('moved');
  });

  test.each([
    ['half_null', 'null_rate', 0],
    ['cents', 'unit', 0],
    ['shuffled_scores', 'score_link', 0],
    ['flagged_jump', 'score_offset', 6],
  ])('%s is still caught by %s, %i days after it began', (name, check, age) => {
    const { timeline, on } = simulated({ ...SEASONAL, days: 67, onset: 60, incident: INCIDENTS[name] });
    expect(judgeAlerts(timeline, on(age)).results).toContainEqual(expect.objectContaining({ check, status: 'breach' }));
  });
});

describe('what teaches', () => {
  test('a lasting shift stays in breach without labels, and ends once they show that it does no harm', () => {
    const unlabelled = simulated({ incident: STEP }, { labels: undefined });
    expect([0, 50].map((age) => isBreaching(unlabelled, age, 'shift', 'f000'))).toEqual([true, true]);
    const labelled = simulated({ incident: STEP });
    expect([0, 50].map((age) => isBreaching(labelled, age, 'shift', 'f000'))).toEqual([true, false]);
  });

  test('a shift that a person accepts becomes usual', () => {
    const run = simulated({ incident: STEP }, { labels: undefined });
    run.timeline.accepted.push({ check: 'shift', subject: 'f000', from: run.on(0) });
    expect([isBreaching(run, 21, 'shift', 'f000'), isBreaching(run, 21, 'psi', 'f000')]).toEqual([false, true]);
  });

  test('a fault that returns alerts again', async () => {
    const incident = { latent: (z, age) => age % 80 < 20 && STEP.latent(z) };
    const alerts = await alertsOf(simulated({ days: 100, incident }));
    expect(alerts.filter(({ check }) => check === 'shift').map(({ after }) => after)).toEqual([0, 80]);
  });

  test('a decay over more than a year never becomes usual', () => {
    const incident = { truth: (values, age) => (INCIDENTS.concept.truth(values) * age) / 300 };
    const run = simulated({ days: 450, onset: 0, incident });
    expect([330, 375, 449].map((age) => isBreaching(run, age, 'gap', 'roc_auc'))).toEqual([true, true, true]);
  });

  test("a day's results do not depend on which days were judged before it", () => {
    const options = { ...SEASONAL, incident: STEP, days: 60 };
    const [alone, inTurn] = [simulated(options), simulated(options)];
    for (const day of eachDay(inTurn.span)
      .reverse()
      .filter((_, at) => at % 9 === 0))
      judgeAlerts(inTurn.timeline, day);
    expect(judgeAlerts(inTurn.timeline, inTurn.on(30))).toEqual(judgeAlerts(alone.timeline, alone.on(30)));
  });
});

describe('the calendar', () => {
  const REASONS = { why: 'It is the budget.', action: 'Look.' };
  const events = [{ name: 'Sale', from: WEDNESDAY, to: '2026-04-02' }];
  const sale = { amount: '10 + (i * 7 % 400) / 4.0 + case when d in (30, 31) then 40 else 0 end' };
  const afterwards =
    'insert into scores select scores.* from scores, generate_series(1, 3) where id / 1000 in (30, 31)';

  test('an event quietens drift and volume, but not a threshold of your own', async () => {
    const site = await newSite({ columns: sale, afterwards });
    expect((await site.backtest()).signals).toEqual(expect.arrayContaining(['row_count', 'psi amount']));
    const { signals, find } = await site.backtest({ changes: { events } });
    expect(signals).toEqual([]);
    expect(find('psi', 'amount', { from: WEDNESDAY, to: WEDNESDAY })).toMatchObject({ excuse: 'planned' });
    const thresholds = [{ check: 'psi', above: 0.2, ...REASONS }];
    expect((await site.backtest({ changes: { events, thresholds } })).signals).toEqual(['psi amount']);
  });

  test('no batch is due on a holiday, one is during an event, and broken data blocks on both', async () => {
    const site = await newSite({ columns: { amount: 'case when d <> 31 then i end' }, where: 'd <> 30' });
    expect((await site.backtest({ changes: { events } })).blocked).toEqual([WEDNESDAY, '2026-04-02']);
    expect((await site.backtest({ changes: { holidays: [WEDNESDAY, '2026-04-02'] } })).blocked).toEqual(['2026-04-02']);
  });
});

describe('volume', () => {
  test('growth of 10% a week is quiet, and hides no half batch', async () => {
    const incident = { keeps: (lot, age) => age > 0 || lot < 0.5 };
    const alerts = await alertsOf(simulated({ rows: 60, growth: 0.1, days: 42, onset: 35, incident }));
    expect(alerts).toEqual([{ after: 0, check: 'row_count', subject: null }]);
  });

  test('a row or two where hundreds are usual blocks the batch', async () => {
    expect((await (await newSite({ where: 'd <> 30 or i < 2' })).backtest()).blocked).toEqual([WEDNESDAY]);
  });

  test("a shadow version's start and end are no change, and losing half of the live rows is one", async () => {
    const site = await newSite({
      columns: { release: "'live'::text" },
      where: 'd <> 34 or i % 2 = 0',
      afterwards:
        "insert into scores select id, at, score, label, amount, plan, 'next' from scores where id / 1000 between 29 and 31",
      model: { predictions: { version: 'release' } },
    });
    const { alerts } = await site.backtest();
    expect(alerts.filter(({ check }) => check === 'row_count').map(({ date }) => date)).toEqual([WEEK.to]);
  });
});

describe('columns', () => {
  test('days in cents inside the reference do not let the next one through', async () => {
    const amount = '(10 + (i * 7 % 400) / 4.0) * case when d in (9, 10, 30) then 100 else 1 end';
    expect((await (await newSite({ columns: { amount } })).backtest()).blocked).toEqual([WEDNESDAY]);
  });

  test('a flag that never changed in the reference blocks nothing when it first does', async () => {
    const site = await newSite({ columns: { holiday: '(d = 30)::int' }, model: { features: { holiday: 'numeric' } } });
    expect((await site.backtest()).blocked).toEqual([]);
  });

  test('a holdout without nulls does not block predictions that always have some', async () => {
    const site = await newSite({
      columns: { amount: 'case when (i + d * d) % 100 >= 8 then i end' },
      afterwards: 'create table holdout as select * from scores where amount is not null and id < 28000',
      model: { reference: { table: 'holdout' } },
    });
    expect((await site.backtest({ span: { from: '2026-03-02', to: WEEK.to } })).blocked).toEqual([]);
  });
});

describe('versions', () => {
  test('weekly retrains are quiet, and one fault across them is one signal', async () => {
    expect(await alertsOf(simulated({ retrains: true, days: 42 }))).toEqual([]);
    const alerts = await alertsOf(simulated({ retrains: true, rows: 1000, days: 49, incident: INCIDENTS.concept }));
    expect(alerts.filter(({ check }) => check === 'gap')).toHaveLength(1);
  });

  test('only the version that scored the latest batch is judged', () => {
    const { timeline, on } = simulated({ retrains: true, days: 21 });
    expect(new Set(gateResults(timeline, on(3)).flatMap(({ version }) => version ?? [])).size).toBe(1);
  });
});

test('a class with a row a week has no say in a mean over classes', async () => {
  const site = await newSite({
    columns: {
      a: '0.999 * u',
      b: '0.999 * (1 - u)',
      c: '0.001',
      kind: "case when i = 7 and d % 7 = 3 then 'c' when i * 53 % 100 < 100 * u then 'a' else 'b' end",
    },
    model: {
      task: 'multiclass',
      predictions: { score: { a: 'a', b: 'b', c: 'c' } },
      labels: { label: 'kind', delay: '7d' },
    },
  });
  const { find } = await site.backtest();
  const [a, b] = ['a', 'b'].map((name) => find('realised', `roc_auc:${name}`).value);
  expect(find('realised', 'roc_auc').value).toBeCloseTo((a + b) / 2, 9);
});

test("with few events a day, a month's gap is held to the month's events", () => {
  const results = resultsOn(simulated({ rows: 50, days: 50 }), 30, 'gap', 'roc_auc');
  const { limit, interval } = results.find(({ from, to }) => daysBetween(from, to) === 27);
  // The budget asks for about four standard errors.
  expect(limit.value / ((interval[1] - interval[0]) / 2 / 1.96)).toBeLessThan(5.5);
});
