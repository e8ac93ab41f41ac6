import { describe, expect, test } from 'vitest';
import { eachDay } from '../../src/days/days.js';
import { loadTimeline } from '../../src/history/load-timeline.js';
import { refreshDays } from '../../src/history/refresh-days.js';
import { isCounted } from '../../src/profile/profile.js';
import { setReference } from '../../src/references/choose-reference.js';
import { driftReport } from '../../src/reports/drift-report.js';
import { runGate } from '../../src/reports/gate.js';
import { referenceChoices } from '../../src/store/references.js';
import { LATER, newSite, WEDNESDAY, WEEK } from '../support/site.js';

const now = LATER;
const REFERENCE = { from: '2026-03-02', to: '2026-03-29' };
const NEXT_WEEK = { from: '2026-04-06', to: '2026-04-12' };
const columns = { age: '18 + 60 * u + i % 5', tier: "'tier ' || i % 2" };
const WITH_AGE = { features: { age: 'numeric', amount: 'numeric', plan: 'categorical' } };
const chooser = { actor: 'U0OWNER', reason: 'The shift is real.', now };
const purgeBefore = (site, day, row = 0) => site.sql(`delete from scores where id < ${day * 1000 + row}`);
const timelineOf = (site, changes?, span = WEEK) => loadTimeline(site.sources, site.modelWith(changes), span, { now });
const psiOf = async (site, feature, span, changes?, more?) => {
  const { drifts, ...caveats } = await driftReport(site.sources, site.modelWith(changes), span, {
    now,
    feature,
    ...more,
  });
  return { ...drifts[0].psi, ...caveats, drifts };
};
const stampsOf = (site, changes?) =>
  refreshDays(site.sources, site.modelWith(changes), eachDay(WEEK), { now, recheck: 'full' });

/** All that checks can see of some days, without the sums, whose last digits vary. */
const countsOf = ({ rows, columns, cells, sample, segments }) => ({
  rows,
  counts: columns.map(({ counts }) => counts),
  cells,
  sample,
  segments: segments?.map((groups) => groups.map(countsOf)),
});
const seen = ({ tracks: [{ baseline, days }] }) => [
  baseline.layout,
  [...baseline.days.values(), ...days.values()].map(countsOf),
];

describe('a change of features or segments', () => {
  test('removing one reads nothing, and putting it back finds its history', async () => {
    const site = await newSite({ columns, model: { segments: ['tier'] } });
    const before = await timelineOf(site);
    await purgeBefore(site, 33);
    site.queries.length = 0;
    const [{ baseline, days }] = (await timelineOf(site, { features: { plan: 'categorical' }, segments: [] })).tracks;
    expect([baseline.whole.rows, baseline.layout.columns.map(({ name }) => name)]).toEqual([11_200, ['score', 'plan']]);
    expect([...days.get(WEDNESDAY).columns[1].counts]).toEqual([134, 133, 133, 0]);
    expect(seen(await timelineOf(site))).toEqual(seen(before));
    expect(site.queries).toEqual([]);
  });

  test('adding one gives the counts of a fresh store, and neither revises a day nor changes the reference', async () => {
    const changes = { ...WITH_AGE, segments: ['plan', 'tier'] };
    const [grown, fresh] = [await newSite({ columns, model: { segments: ['plan'] } }), await newSite({ columns })];
    await timelineOf(grown);
    const stamps = await stampsOf(grown);
    const [one, other] = [await timelineOf(grown, changes), await timelineOf(fresh, changes)];
    const unsampled = (timeline) => seen(timeline)[1].map(({ sample, ...counts }) => counts);
    expect(unsampled(one)).toEqual(unsampled(other));
    const [{ baseline, days, top }] = one.tracks;
    expect([top[0], baseline.layout.sampled.toSorted(), days.get(WEDNESDAY).sample.bins.length]).toEqual([
      'age',
      [0, 1, 2, 3],
      4,
    ]);
    expect(days.get(WEDNESDAY).sample.outcome.some(Number.isNaN)).toBe(false);
    expect([await stampsOf(grown, changes), await stampsOf(grown)]).toEqual([stamps, stamps]);
    expect(await referenceChoices(grown.sources.store, 'm')).toHaveLength(1);

    await grown.sql('update scores set age = null where id = 30001');
    expect((await stampsOf(grown, changes)).get(WEDNESDAY)).not.toEqual(stamps.get(WEDNESDAY));
  });

  test.each([26, 31])('one added after a purge up to day %i is uncounted there, and the rest stands', async (day) => {
    const site = await newSite({ columns });
    const before = await timelineOf(site);
    await purgeBefore(site, day, 100);
    const changes = { ...WITH_AGE, segments: ['tier'] };
    const [{ baseline, days }] = (await timelineOf(site, changes)).tracks;
    expect([...days.values()].map((profile) => isCounted(profile, 'age'))).toEqual(
      [...Array(35).keys()].map((d) => d > day),
    );
    expect([baseline.whole.rows, isCounted(baseline.whole, 'age'), isCounted(baseline.whole, 'amount')]).toEqual([
      11_200,
      false,
      true,
    ]);
    expect(baseline.layout.ranking.at(-1)).toBe('age');
    expect([...days.values()].every(({ sample }) => sample.bins.length === 3)).toBe(true);

    site.queries.length = 0;
    expect(await psiOf(site, 'age', WEEK, changes)).toMatchObject({ status: 'not_evaluable', value: null });
    expect(await psiOf(site, 'amount', WEEK, changes)).toMatchObject({ rows: 2800, value: expect.closeTo(0, 9) });
    expect(await psiOf(site, 'amount', WEEK, changes, { by: 'tier' })).toMatchObject({ value: null });
    expect(site.queries).toEqual([]);
    expect(await site.backtest({ changes })).toMatchObject({ alerts: [], blocked: [] });
    expect(seen(await timelineOf(site))).toEqual(seen(before));
  });

  test('late rows in the reference do not stop one from being added, or read as missing', async () => {
    const site = await newSite({ columns });
    await timelineOf(site);
    await site.sql('insert into scores select * from scores where id < 40; delete from scores where id = 1001');
    const [{ baseline }] = (await timelineOf(site, WITH_AGE)).tracks;
    expect([isCounted(baseline.whole, 'age'), baseline.whole.columns[1].counts.reduce((a, b) => a + b)]).toEqual([
      true,
      11_200,
    ]);
  });

  test('one that the source lacks is refused', async () => {
    const site = await newSite();
    await timelineOf(site);
    await expect(timelineOf(site, WITH_AGE)).rejects.toThrow(/no column "age"/);
  });
});

describe('a reference that has to be built again', () => {
  test.each([
    { predictions: { cutoff: 0.4 } },
    { labels: undefined },
    { reference: { ...REFERENCE, to: '2026-03-30' } },
  ])('is refused when most of it has been purged: %j', async (changes) => {
    const site = await newSite();
    await timelineOf(site);
    await purgeBefore(site, 26);
    await expect(timelineOf(site, changes)).rejects.toThrow(/Of its 28 days .* now has [23]\./);
  });

  test('gives its true period when a little has been', async () => {
    const site = await newSite();
    await timelineOf(site);
    await purgeBefore(site, 3);
    await stampsOf(site, { predictions: { cutoff: 0.4 } });
    const held = { span: { from: '2026-03-05', to: REFERENCE.to }, rows: 10_000 };
    expect((await referenceChoices(site.sources.store, 'm')).at(-1)).toMatchObject(held);
    expect((await timelineOf(site, { predictions: { cutoff: 0.4 } })).references).toMatchObject([held]);
  });
});

test("after a new reference, purged days and the old reference's own are answered as their rows would be", async () => {
  const options = {
    days: 42,
    columns: {
      amount: '10 + (i * 7 % 400) / 4.0 + d / 100.0 + case when d >= 35 then 15 else 0 end',
      plan: "'plan ' || case when d >= 35 then least(3, i % 5) else i % 3 end",
    },
    model: { segments: ['plan'] },
  };
  const [purged, whole] = [await newSite(options), await newSite(options)];
  await timelineOf(purged);
  await purgeBefore(purged, 34, 100);
  for (const site of [purged, whole]) await setReference(site.sources, site.model, { ...chooser, span: NEXT_WEEK });
  for (const [feature, span] of [
    ['amount', WEEK],
    ['plan', WEEK],
    ['amount', REFERENCE],
  ]) {
    const [found, truth] = [await psiOf(purged, feature, span), await psiOf(whole, feature, span)];
    expect([found.rows, found.approximate, truth.approximate]).toEqual([truth.rows, eachDay(span), []]);
    expect(Math.abs(found.value / truth.value - 1)).toBeLessThan(0.05);
  }
  const [found, truth] = [await purged.backtest(), await whole.backtest()].map(
    ({ find }) => find('realised', 'roc_auc').value,
  );
  expect(found).toBeCloseTo(truth, 2);
});

describe('psi after a backfill', () => {
  const backfill = (site) => site.sql('update scores set amount = amount + 500 where id >= 28000');

  test('names the days that it has not rechecked, and rechecks them when asked', async () => {
    const site = await newSite();
    expect(await psiOf(site, 'amount', WEEK)).toMatchObject({ notRechecked: [] });
    await backfill(site);
    expect(await psiOf(site, 'amount', WEEK)).toMatchObject({ notRechecked: eachDay(WEEK) });
    const ask = async (...more) =>
      (await site.cli('psi', 'm', 'amount', '--from', WEEK.from, '--to', WEEK.to, ...more)).stdout;
    expect(await ask()).toMatch(/7 days .*not rechecked.*--recheck/);
    expect(await ask('--recheck')).toMatch(/amount +12\.4(?![\s\S]*rechecked)/);
  });

  test('does not mix stored days with ones that it has to scan', async () => {
    const site = await newSite();
    await psiOf(site, 'amount', { from: WEEK.from, to: '2026-04-04' });
    await backfill(site);
    // Nine deciles are emptied to the floor of one in a million, and the last holds every row.
    const truth = 9 * (1e-6 - 0.1) * Math.log(1e-5) + 0.9 * Math.log(10);
    expect(await psiOf(site, 'amount', WEEK)).toMatchObject({ value: expect.closeTo(truth, 6), notRechecked: [] });
  });
});

describe("days before a model's first row", () => {
  const holdout = (deleted) => ({
    afterwards: `create table holdout as select score, label, amount, plan from scores where id < 3000; delete from scores where ${deleted}`,
    model: { reference: { table: 'holdout' } },
  });

  test.each([
    ['a period', {}, { from: '2026-02-20', to: '2026-03-03' }],
    ['a holdout', holdout('id < 30000'), WEEK],
  ])('are not missing batches, with %s as the reference', async (_, options, span) => {
    expect((await (await newSite(options)).backtest({ span })).blocked).toEqual([]);
  });

  test('are not those of an outage, or one that the gate is asked about', async () => {
    const [resumed, unborn] = [
      await newSite(holdout('id between 1000 and 29999')),
      await newSite(holdout('id < 30000')),
    ];
    await resumed.sql("update scores set at = at - interval '2 years' where id < 1000");
    expect((await timelineOf(resumed)).firstDay).toBe(WEEK.from);
    expect((await runGate(unborn.sources, unborn.model, WEEK.from, { now })).some(({ blocks }) => blocks)).toBe(true);
  });
});
