import { describe, expect, test } from 'vitest';
import { newSite, WEDNESDAY, WEEK } from '../support/site.js';

const AMOUNT = '10 + (i * 7 % 400) / 4.0';

async function backtest({ columns = {}, span = WEEK, model = {}, ...options }) {
  const features = Object.fromEntries(['amount', ...Object.keys(columns)].map((name) => [name, 'numeric']));
  return (await newSite({ columns, model: { features, ...model }, ...options })).backtest({ span });
}

describe('features with one value a day', () => {
  const CALENDAR = { weekday: 'd % 7', weekend: '(d % 7 > 4)::int', temperature: '15 + 5 * sin(d * d)' };

  test('raise nothing, even on a value that the reference lacks', async () => {
    const temperature = `case when d = 30 then 21 else ${CALENDAR.temperature} end`;
    expect(await backtest({ columns: { ...CALENDAR, temperature } })).toMatchObject({ signals: [], blocked: [] });
  });

  test.each([
    ['null_rate', 'case when d <> 30 or i % 3 > 0 then 1 end'],
    ['unit', 'case when d = 30 then 100 else 1 end'],
  ])('do not hide a breach of %s in another column', async (check, factor) => {
    const { signals, blocked } = await backtest({ columns: { ...CALENDAR, amount: `(${AMOUNT}) * ${factor}` } });
    expect([signals.includes(`${check} amount`), blocked]).toEqual([true, [WEDNESDAY]]);
  });

  test('still block when one is zeroed, and alert on a category that replaces the usual ones', async () => {
    const { signals, blocked } = await backtest({
      columns: {
        rate: 'case when d = 30 then 0 else 1.1 + d % 9 / 100.0 end',
        tariff: "case when d = 32 then 'unknown' else 'tariff ' || d % 2 end",
      },
      model: { features: { rate: 'numeric', tariff: 'categorical' } },
    });
    expect([signals, blocked]).toEqual([expect.arrayContaining(['constant rate', 'unseen tariff']), [WEDNESDAY]]);
  });

  test('still alert when they move for a week', async () => {
    const { signals } = await backtest({ columns: { rate: `${CALENDAR.temperature} + 20 * live::int` } });
    expect(signals).toContain('range rate');
  });
});

describe('missing values', () => {
  test('a column that is empty every weekend blocks only a weekday', async () => {
    const { blocked } = await backtest({ columns: { amount: 'case when d % 7 < 5 and d <> 30 then i end' } });
    expect(blocked).toEqual([WEDNESDAY]);
  });

  test("a weekend's share of them is a breach on a weekday", async () => {
    const { blocked, find } = await backtest({
      columns: { amount: 'case when (d % 7 < 5 and d <> 30) or i % 5 = 0 then i end' },
    });
    const { value, baseline } = find('null_rate', 'amount', { from: WEDNESDAY, to: WEDNESDAY });
    expect([blocked, value, baseline]).toEqual([[WEDNESDAY], 0.8, expect.closeTo(0)]);
  });

  test.each([
    ['weekends and two holidays', 'd % 7 > 4 or d in (4, 7)', '2026-03-29'],
    ['weekends and four holidays', 'd % 7 > 4 or d in (1, 7, 16, 24)', '2026-03-29'],
    ['three days of fourteen', 'd in (2, 3, 4)', '2026-03-15'],
    ['its only Friday', 'd = 4', '2026-03-11'],
  ])('a column that was empty on %s of the reference still blocks on a Friday', async (_, empty, to) => {
    const { blocked } = await backtest({
      columns: { amount: `case when not (${empty} or d = 32) then i end` },
      model: { reference: { from: '2026-03-02', to } },
    });
    expect(blocked).toEqual(['2026-04-03']);
  });

  test('a column that is filled only on some days may be empty', async () => {
    expect((await backtest({ columns: { offer: 'case when d % 5 = 0 then i end' } })).blocked).toEqual([]);
  });

  test('a column that is nearly always empty alerts when it dies', async () => {
    const afterwards = 'insert into scores select scores.* from scores, generate_series(1, 2)';
    const { signals } = await backtest({
      columns: { rare: 'case when i % 25 = 0 and not live then i end' },
      afterwards,
    });
    expect(signals).toEqual(['null_rate rare']);
  });
});

describe('monthly patterns', () => {
  const reference = { from: '2026-03-02', to: '2026-05-10' };

  test('a billing day that the reference shows twice is not too busy, and another day is', async () => {
    const site = await newSite({
      days: 110,
      afterwards: `insert into scores select scores.* from scores, generate_series(1, 3)
        where extract(day from at) = 5 or at::date = '2026-06-12'`,
      model: { reference },
    });
    const { alerts } = await site.backtest({
      span: { from: '2026-06-01', to: '2026-06-14' },
      now: new Date('2026-07-01'),
    });
    expect(alerts).toMatchObject([{ date: '2026-06-12', check: 'row_count' }]);
  });

  test('a batch on the last working day is not late, and one that never comes is', async () => {
    const site = await newSite({
      days: 160,
      where: "date '2026-03-02' + d in ('2026-03-31', '2026-04-30', '2026-05-29', '2026-06-30')",
      model: { cadence: 'monthly', reference },
    });
    const { blocked } = await site.backtest({
      span: { from: '2026-05-11', to: '2026-08-02' },
      now: new Date('2026-09-01'),
    });
    expect(blocked).toEqual(['2026-08-02']);
  });
});
