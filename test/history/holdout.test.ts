import { expect, test } from 'vitest';
import { newSite } from '../support/site.js';

const columns = { version: "'v1'", flagged: 'u >= 0.75', region: 'i % 2', inputs: "json_build_object('n', i % 7)" };
const model = {
  predictions: { id: 'id', version: 'version', prediction: 'flagged' },
  labels: { table: 'positives', event_time: 'seen', delay: '7d' },
  reference: { table: 'holdout', columns: { score: 'y_proba', label: 'y_true' } },
  features: { amount: 'numeric', n: { type: 'numeric', sql: "inputs->>'n'" } },
  segments: ['region'],
};
const afterwards = `create table positives as select id, at + interval '1 day' as seen from scores where label = 1;
  insert into positives values (-1, '2026-05-30');
  create table holdout as select score as y_proba, label as y_true, amount, (inputs->>'n')::int as n
    from scores where at < '2026-03-09';
  create index on positives (id); analyze`;

test('a holdout of scores, features and labels under its own names serves a log that has much more', async () => {
  const site = await newSite({ columns, model, afterwards });
  const { find, signals } = await site.backtest();
  expect(signals).toEqual([]);
  expect(find('psi', 'n').value).toBeCloseTo(0, 6);
  expect(find('flagged_share')).toMatchObject({ value: 0.25, baseline: 0.25 });
  const { value, baseline } = find('realised', 'precision');
  expect(baseline).toBeCloseTo(value, 9);
});

test('it is refused where the decisions follow no cutoff, or a threshold needs a segment that it lacks', async () => {
  const site = await newSite({ columns: { ...columns, flagged: 'i % 3 = 0' }, model, afterwards });
  await expect(site.backtest()).rejects.toThrow('follow no one cutoff');
  const thresholds = [{ check: 'psi', segment: 'region', above: 0.2, why: 'w', action: 'a' }];
  await expect(site.backtest({ changes: { thresholds } })).rejects.toThrow('no column "region"');
});
