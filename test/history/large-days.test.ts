import { expect, test } from 'vitest';
import { loadTimeline } from '../../src/history/load-timeline.js';
import { driftReport } from '../../src/reports/drift-report.js';
import { LATER, newSite, WEDNESDAY } from '../support/site.js';

const DAY = { from: WEDNESDAY, to: WEDNESDAY };
const largeDay = (amount, plan) => `insert into scores select 1e6 + i, timestamptz '${WEDNESDAY} 12:00Z', 0.5, 0,
  ${amount}, ${plan} from generate_series(0, 149999) i`;
const SKEWED = 'case when i % 50 > 0 then 10 + 99 * (i / 150000.0) ^ 2 when i = 0 then 500 end';

async function truthOn(site) {
  const [truth] = await site.sql(`with ref as (select amount::float8 from scores where id < 28000),
      cur as (select amount::float8 from scores where at::date = '${WEDNESDAY}' and amount is not null),
      edges as (select percentile_cont(array[.1, .2, .3, .4, .5, .6, .7, .8, .9]) within group (order by amount) as e from ref),
      shares as (select count(*) / (select count(*) from cur)::float8 as c from cur, edges group by width_bucket(amount, e)),
      steps as (select amount, 1.0 / 11200 as step from ref union all select amount, -1.0 / (select count(*) from cur) from cur)
    select (select sum((c - 0.1) * ln(c / 0.1)) from shares) as psi,
      (select max(abs(gap))::float8 from (select sum(step) over (order by amount) as gap from steps) gaps) as ks`);
  return truth;
}

test.each([[[]], [['plan']]])(
  'PSI, nulls and ranges are exact, and KS within 0.01, with segments %j',
  async (segments) => {
    const site = await newSite({
      afterwards: largeDay(SKEWED, "'plan ' || i % 3"),
      model: { features: { amount: { type: 'numeric', range: [0, 120] } }, segments },
    });
    const {
      drifts: [{ psi, beside }],
    } = await driftReport(site.sources, site.model, DAY, { now: LATER });
    expect(site.queries.join()).toContain('thinned');
    const truth = await truthOn(site);
    const value = (id) => beside.find(({ check }) => check === id).value;
    expect([psi.value, value('null_rate')]).toEqual([expect.closeTo(truth.psi, 9), 2999 / 150_400]);
    expect(Math.abs(value('ks') - truth.ks)).toBeLessThan(0.01);
    expect((await site.backtest({ span: DAY })).find('range', 'amount').value).toBe(1 / (150_400 - 2999));
  },
);

test.each([['0'], ['null']])('a feature that is %s on all but a few rows keeps its true size', async (otherwise) => {
  const site = await newSite({
    columns: { amount: `case when i % 80 = 0 then 20 + i + d else ${otherwise} end` },
    afterwards: largeDay(`case when i % 7500 = 0 then 20 + i / 400 else ${otherwise} end`, "'plan ' || i % 3"),
  });
  const [{ ratio }] = await site.sql(`select exp(avg(ln(amount)) filter (where at::date = '${WEDNESDAY}')
    - avg(ln(amount)) filter (where id < 28000)) as ratio from scores where amount > 0`);
  const unit = (await site.backtest({ span: DAY })).find('unit', 'amount');
  expect(site.queries.join()).toContain('thinned');
  expect(unit.status).toBe('ok');
  expect(Math.abs(unit.value / ratio - 1)).toBeLessThan(0.1);
});

test("rows that arrive between a scan's two statements are not taken for missing values", async () => {
  const insert = largeDay('10 + i % 100', "'plan 1'");
  const site = await newSite({ afterwards: `${insert}; create index on scores (at)` });
  const engine = await site.sources.warehouses.engineFor(site.model.predictions.source);
  const { query } = engine;
  let arrival = null;
  engine.query = async (sql) => {
    const isHalf = (part, other) => sql.includes(`'${part}'`) && !sql.includes(`'${other}'`);
    if (isHalf('buckets', 'totals')) await arrival;
    const rows = query(sql);
    if (isHalf('totals', 'buckets')) arrival = rows.then(() => site.sql(insert));
    return rows;
  };
  const { drifts } = await driftReport(site.sources, site.model, DAY, { now: LATER });
  expect(arrival).not.toBeNull();
  for (const { beside } of drifts) expect(beside[0]).toMatchObject({ check: 'null_rate', rows: 300_400, value: 0 });
});

test('a large day is counted alike twice, and a row repeated 4,500 times has its true share of the fine bins', async () => {
  const afterwards = `${largeDay('10 + 99 * i / 150000.0', "'plan 1'")};
    update scores set amount = 11 where id between 1e6 + 100000 and 1e6 + 104499`;
  const countOn = async (site) =>
    (await loadTimeline(site.sources, site.model, DAY, { now: LATER })).tracks[0].days.get(WEDNESDAY);
  const sites = [
    await newSite({ afterwards }),
    await newSite({ afterwards: `${afterwards}; update scores set id = id where id % 3 = 0` }),
  ];
  const [one, other] = [await countOn(sites[0]), await countOn(sites[1])];
  expect([other.columns[1].counts, other.sample]).toEqual([one.columns[1].counts, one.sample]);
  expect(Math.abs(Math.max(...one.columns[1].counts) - (4500 + 150_000 / 120))).toBeLessThan(500);
});
