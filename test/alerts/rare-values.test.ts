import { expect, test } from 'vitest';
import { newSite } from '../support/site.js';

const backtest = async (options) => (await newSite(options)).backtest();
const REGRESSION = { task: 'regression', predictions: { score: undefined, prediction: 'score' } };
const NOISE = '(i * 53 % 100 - 49.5) / 10';

test('two rare flags that meet on a few rows have not drifted together', async () => {
  const flag = (rows) => `(i in (${rows}))::int`;
  const { signals } = await backtest({
    columns: { fraud: flag('1, 2'), refund: `case when d = 30 then ${flag('1, 2')} else ${flag('3, 4')} end` },
    model: { features: { amount: 'numeric', fraud: 'numeric', refund: 'numeric' } },
  });
  expect(signals).toEqual([]);
});

test.each([
  ['one huge error is no', 'case when d = 30 and i = 7 then 5000 else 0 end', []],
  ['errors that have all grown are', `case when live then ${NOISE} else 0 end`, ['gap mae']],
])('in a regression, %s concept drift', async (_, more, expected) => {
  const site = await newSite({
    columns: { score: '100 * u', label: `100 * u + ${NOISE} + ${more}` },
    model: REGRESSION,
    days: 42,
  });
  const { signals } = await site.backtest({ span: { from: '2026-03-30', to: '2026-04-12' } });
  expect(signals.filter((signal) => /^(gap|base_rate)/.test(signal))).toEqual(expected);
});

test.each([
  ['one huge prediction', 'case when d = 30 and i = 7 then 1e5 else 0 end'],
  ['a move of all predictions', 'case when live then 150 else 0 end'],
])('%s leaves their link with the features whole', async (_, more) => {
  const { signals, find } = await backtest({
    columns: { amount: 'i', score: `100 * u + ${more}` },
    model: { ...REGRESSION, labels: undefined },
  });
  expect(signals).not.toContain('score_link');
  expect(find('score_link').value).toBeGreaterThan(0.8);
});

test('one high score among tiny ones does not move their mean, and a tripling does', async () => {
  const tiny = 'case when i = 399 and d % 9 = 0 then 0.3 else 0.002 * u end';
  const signalsOf = async (score) => (await backtest({ columns: { score }, model: { labels: undefined } })).signals;
  expect(await signalsOf(`case when d = 30 and i = 399 then 0.7 else ${tiny} end`)).toEqual([]);
  expect(await signalsOf(`${tiny} * case when live then 3 else 1 end`)).toContain('mean_score');
});
