import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/load.js';

const TOP = `channel: C1
warehouses: { main: "postgres://db.invalid/ml" }
defaults:
  owner: U1
  segments: [region]
  predictions: { table: log, id: id, time: at, score: p }
  labels: { table: positives, event_time: at, delay: 7d }
  reference: { from: 2026-01-01, to: 2026-01-31 }
models:
`;
const load = (text) => parseConfig(text, 'd.yaml', { env: {}, webhooks: false }).models;

test('maps merge, the model wins, and null removes a default', () => {
  const [a, b, c] = load(`${TOP}  a:
  b: { owner: U2, segments: [], predictions: { sql: select 1, where: x = 1 }, labels: { label: y } }
  c: { task: regression, predictions: { score: null, prediction: p }, labels: null }`);
  expect(a).toMatchObject({ owner: 'U1', segments: ['region'], labels: { eventTime: 'at', delayDays: 7 } });
  expect(b).toMatchObject({
    owner: 'U2',
    segments: [],
    predictions: { time: 'at', source: { kind: 'sql', where: 'x = 1' } },
    labels: { label: 'y', eventTime: undefined, source: { table: 'positives' } },
  });
  expect(c).toMatchObject({ task: 'regression', labels: undefined });
});

test('a mistake in the defaults is reported once, on its own line', () => {
  expect(() => load(`${TOP.replace('segments', 'segmnts')}  a:\n  b:`)).toThrow(
    /^d.yaml:5: defaults.segmnts is not a known key. Did you mean "segments"\?$/,
  );
  expect(() => load(`${TOP}  a: { reference: { where: x = 1 } }`)).toThrow(
    'd.yaml:10: models.a.reference.where needs a table',
  );
});
