import { describe, expect, test } from 'vitest';
import { measureSpan } from '../../src/alerts/judge.js';
import { signalKey } from '../../src/alerts/result.js';
import { diagnose } from '../../src/explain/diagnose.js';
import { loadTimeline } from '../../src/history/load-timeline.js';
import { tryThreshold } from '../../src/reports/backtest.js';
import { driftReport } from '../../src/reports/drift-report.js';
import { LATER, newSite, WEDNESDAY, WEEK } from '../support/site.js';

const backtest = async (options) => (await newSite(options)).backtest();
const reasons = { why: 'A reason.', action: 'An action.' };
const DOUBLED = '10 + (i * 7 % 400) / 4.0 + case when live then 30 else 0 end';

describe('metrics', () => {
  test('binary ones equal what SQL over the rows gives', async () => {
    const business_value = { true_positive: 60, false_positive: -40, false_negative: -100, true_negative: 0 };
    const site = await newSite({
      columns: { score: 'case when live then u * u else u end' },
      model: { business_value, predictions: { cutoff: 0.3 } },
    });
    const { find, results } = await site.backtest();
    const [truth] =
      await site.sql(`with w as (select *, (score >= 0.3)::int as h from scores where id between 28000 and 28999)
      select avg(label) filter (where h = 1) as precision, avg(h) filter (where label = 1) as recall, avg((h = label)::int) as accuracy,
        avg(1 - h) filter (where label = 0) as specificity, 2.0 * sum(h * label) / sum(h + label) as f1, avg((score - label) ^ 2) as brier,
        avg(case when h = 1 then 100 * label - 40 else -100 * label end) as business_value,
        (select avg((sign(a.score - b.score) + 1) / 2) from w a, w b where a.label > b.label) as roc_auc from w`);
    for (const [metric, value] of Object.entries(truth))
      expect(find('realised', metric).value, metric).toBeCloseTo(Number(value), metric === 'roc_auc' ? 3 : 9);
    expect(new Set(results.map((result) => `${signalKey(result)} ${result.from} ${result.to}`)).size).toBe(
      results.length,
    );
  });

  test('multiclass ones do too, and odd scores and labels are findings', async () => {
    const site = await newSite({
      columns: {
        a: '0.8 * u',
        b: '0.8 * (1 - u)',
        c: 'case when d = 30 then 0.5 else 0.2 end',
        label:
          "case when live and i % 20 = 0 then 'bird' when i % 5 = 1 then 'Fish' when i * 53 % 100 < 100 * u then 'cat' else 'dog' end",
      },
      model: {
        task: 'multiclass',
        labels: { label: 'label', delay: '0d' },
        predictions: { score: { cat: 'a', dog: 'b', fish: 'c' } },
        business_value: {
          cat: { cat: 5, dog: -1, fish: -2 },
          dog: { cat: -3, dog: 4, fish: -7 },
          fish: { cat: -9, dog: 0, fish: 8 },
        },
      },
    });
    const { find, signals } = await site.backtest();
    const [truth] =
      await site.sql(`select avg((h = y)::int) as accuracy, avg((h = y)::int) filter (where y = 'cat') as "recall:cat",
        avg(case y || h when 'catcat' then 5 when 'catdog' then -1 when 'catfish' then -2 when 'dogcat' then -3 when 'dogdog' then 4
          when 'dogfish' then -7 when 'fishcat' then -9 when 'fishdog' then 0 else 8 end) as business_value
      from (select lower(label) as y, case greatest(a, b, c) when a then 'cat' when b then 'dog' else 'fish' end as h
        from scores where id >= 28000 and label <> 'bird') w`);
    for (const [metric, value] of Object.entries(truth))
      expect(find('realised', metric).value, metric).toBeCloseTo(Number(value), 6);
    expect(signals).toEqual(expect.arrayContaining(['score_sum', 'invalid_labels']));
  });

  test('regression ones do too', async () => {
    const site = await newSite({
      columns: { guess: '50 * u', label: 'case when i = 0 then 0 else 50 * u + i % 7 - 2 end' },
      model: { task: 'regression', predictions: { score: undefined, prediction: 'guess' } },
    });
    const { find } = await site.backtest();
    const [truth] =
      await site.sql(`select avg(abs(guess - label)) as mae, sqrt(avg((guess - label) ^ 2)) as rmse, avg(guess - label) as bias,
      avg(abs((guess - label) / nullif(label, 0))) as mape from scores where id >= 28000`);
    for (const [metric, value] of Object.entries(truth)) {
      expect(find('realised', metric).value, metric).toBeCloseTo(value, 9);
      expect(find('estimated', metric).value, metric).toBeCloseTo(value, 3);
    }
  });

  test('single-precision values that read as a limit have reached it, and not passed it', async () => {
    const { find, blocked } = await backtest({
      columns: {
        score: '(i % 10 / 10.0)::real',
        amount: '(case when live then 7 + i % 5 else 8 + i % 3 end / 10.0)::real',
      },
      model: { predictions: { cutoff: 0.7 }, features: { amount: { type: 'numeric', range: [0.7, 1.1] } } },
    });
    expect([find('flagged_share').value, blocked]).toEqual([0.3, []]);
  });

  test('scores too small to square, and sentinel values, break nothing', async () => {
    const { find } = await backtest({
      columns: {
        score: 'case when i = 0 then 1e-250 else u end',
        amount: 'case when i < 4 then 1.7e308::float8 else i end',
      },
    });
    expect([find('realised', 'brier').status, find('null_rate', 'amount').value]).toEqual(['ok', 0.01]);
  });
});

describe('never falsely green', () => {
  test('labels that are not mature are pending, whatever the table holds', async () => {
    const { find } = await (await newSite()).backtest({ now: new Date('2026-04-08T12:00:00Z') });
    expect(['realised', 'gap', 'estimated'].map((check) => find(check, 'roc_auc').status)).toEqual([
      'pending',
      'pending',
      'ok',
    ]);
  });

  test('without labels, layers 4 and 5 say that they are off', async () => {
    const { find } = await backtest({ model: { labels: undefined } });
    for (const check of ['estimated', 'realised'])
      expect(find(check, 'roc_auc')).toMatchObject({ status: 'not_evaluable', reason: expect.stringMatching(/off/) });
  });

  test('a table of positives that has stopped is not read as a week of negatives', async () => {
    const { find } = await backtest({
      afterwards:
        "create table events as select id, at + interval '1 day' as happened from scores where label = 1 and id < 30000",
      model: { predictions: { id: 'id' }, labels: { table: 'events', event_time: 'happened', delay: '7d' } },
    });
    expect(find('label_coverage')).toMatchObject({ status: 'breach', value: expect.closeTo(2 / 7, 6) });
    expect(find('realised', 'roc_auc').status).toBe('not_evaluable');
  });

  test.each([
    ['a declared range', { amount: 'case when d = 30 and i = 0 then 121 else 120 * i / 399 end' }, 'range amount'],
    [
      'a category filled with a new default',
      { plan: "case when d = 30 then 'unknown' else 'plan ' || i % 3 end" },
      'constant plan',
    ],
    ['a number filled with its mean', { amount: 'case when d = 30 then 61.37 else 120 * u end' }, 'constant amount'],
    ['scores that go missing', { score: 'case when d = 30 and i % 2 = 0 then null else u end' }, 'null_rate score'],
  ])('%s blocks its batch alone, and withholds the estimate', async (_, columns, signal) => {
    const features = { amount: { type: 'numeric', range: [0, 120] }, plan: 'categorical' };
    const { signals, blocked, find } = await backtest({ columns, model: { features } });
    expect([signals[0], blocked, find('estimated', 'roc_auc').status]).toEqual([signal, [WEDNESDAY], 'not_evaluable']);
  });

  test('a broken day inside the reference does not blind the check', async () => {
    const { blocked } = await backtest({ columns: { amount: 'case when d not in (5, 30) then i end' } });
    expect(blocked).toEqual([WEDNESDAY]);
  });

  test.each([
    ['weekly', 'd % 7 = 0', []],
    ['weekly', 'd % 7 = 0 and not live', ['2026-03-30']],
    ['weekdays', 'd % 7 < 5', []],
    ['weekdays', 'd % 7 < 5 and d <> 30', [WEDNESDAY]],
    ['monthly', 'd in (0, 30)', []],
  ])('a %s model with rows where %s misses %j', async (cadence, where, dates) => {
    const { alerts } = await backtest({ where, model: { cadence } });
    expect(alerts.map(({ date }) => date)).toEqual(dates);
  });
});

describe("users' thresholds", () => {
  test('one replaces the built-in limit, in either direction', async () => {
    const site = await newSite({ columns: { amount: DOUBLED } });
    const under = async (above) =>
      (await site.backtest({ changes: { thresholds: [{ check: 'psi', subject: 'amount', above, ...reasons }] } })).find(
        'psi',
        'amount',
      );
    expect(await under(9)).toMatchObject({ status: 'ok', threshold: 'psi amount', limit: { side: 'above', value: 9 } });
    expect(await under(0.05)).toMatchObject({ status: 'breach' });
  });

  test('a value past the limit that chance could explain is a watch', async () => {
    const { find } = await backtest({
      where: 'not live or i % 40 = 0',
      model: { thresholds: [{ check: 'mean_score', below: 0.49, ...reasons }] },
    });
    expect(find('mean_score')).toMatchObject({ status: 'watch', reason: expect.stringMatching(/chance/) });
  });

  test('a floor that the reference itself is far under still breaches', async () => {
    const { find } = await backtest({
      model: { thresholds: [{ check: 'realised', subject: 'roc_auc', below: 0.95, ...reasons }] },
    });
    expect(find('realised', 'roc_auc').status).toBe('breach');
  });

  test('a drop of 10 is ten points under the reference', async () => {
    const { find } = await backtest({
      model: { thresholds: [{ check: 'realised', subject: 'precision', drop: 10, ...reasons }] },
    });
    const { baseline, limit } = find('realised', 'precision');
    expect(baseline - limit.value).toBeCloseTo(0.1, 12);
  });

  test('no limit on the row count excuses a missing batch', async () => {
    const { blocked } = await backtest({
      where: 'd <> 30',
      model: { thresholds: [{ check: 'row_count', above: 9000, ...reasons }] },
    });
    expect(blocked).toEqual([WEDNESDAY]);
  });

  test('a proposed limit is shown beside the current one', async () => {
    const site = await newSite({ columns: { amount: DOUBLED } });
    const { current, proposed } = await tryThreshold(
      site.sources,
      site.model,
      WEEK,
      { check: 'psi', above: 9 },
      { now: LATER },
    );
    expect([current.map(({ date }) => date), proposed]).toEqual([[WEEK.from], []]);
  });
});

describe('top features', () => {
  test('without importances, the one that the score follows outranks its proxy and noise', async () => {
    const moved = ' + case when live then 0.5 else 0 end';
    const { signals } = await backtest({
      columns: { driver: `u${moved}`, proxy: `u + i * 37 % 100 / 400.0${moved}`, noise: `i * 7 % 40 / 40.0${moved}` },
      model: { features: { noise: 'numeric', proxy: 'numeric', driver: 'numeric' }, top_features: 1 },
    });
    expect(signals.filter((signal) => signal.startsWith('psi'))).toEqual(['psi driver']);
  });
});

describe('segments', () => {
  const options = {
    columns: {
      region: "(array['north', 'south', 'east', 'west'])[1 + i % 4]",
      amount: 'i + case when live and i % 4 = 1 then 900 else 0 end',
    },
    model: { segments: ['region'] },
  };
  const south = { column: 'region', value: 'south' };

  test('they explain an incident, and raise no alert of their own', async () => {
    const site = await newSite(options);
    const { alerts, find } = await site.backtest();
    expect(alerts.filter(({ segment }) => segment)).toEqual([]);
    expect(find('realised', 'roc_auc', { segment: south }).rows).toBe(700);
    const { drifts } = await driftReport(site.sources, site.model, WEEK, {
      now: LATER,
      feature: 'amount',
      by: 'region',
    });
    expect(drifts.map(({ psi }) => [psi.segment.value, psi.value > 1])[0]).toEqual(['south', true]);
    expect(drifts.slice(1).map(({ psi }) => psi.value)).toEqual([0, 0, 0].map(() => expect.closeTo(0, 9)));
    const timeline = await loadTimeline(site.sources, site.model, WEEK, { now: LATER });
    expect(diagnose(timeline, [find('psi', 'amount')], WEEK.to).segment).toMatchObject(south);
  });

  test('a segment that leads by no more than chance is not named', async () => {
    // Both move, by 0.35 and 0.15 standard deviations. On 200 rows each, the difference has a standard error of 0.1.
    const site = await newSite({
      columns: {
        region: "(array['north', 'south'])[1 + i % 2]",
        amount: 'i + case when live then 17 + 23 * (i % 2) else 0 end',
      },
      model: { segments: ['region'] },
    });
    const timeline = await loadTimeline(site.sources, site.model, WEEK, { now: LATER });
    const named = (span) => {
      const shift = measureSpan(timeline, span).filter(({ check }) => check === 'shift');
      return diagnose(timeline, shift, span.to).segment?.value;
    };
    expect([{ from: WEEK.to, to: WEEK.to }, WEEK].map(named)).toEqual([undefined, 'south']);
  });

  test("under a user's threshold they alert", async () => {
    const thresholds = [{ check: 'psi', segment: 'region', above: 0.5, ...reasons }];
    const { alerts } = await backtest({ ...options, model: { ...options.model, thresholds } });
    expect(alerts.filter(({ segment }) => segment)).toMatchObject([
      { check: 'psi', subject: 'amount', segment: south },
    ]);
  });
});
