import { expect, onTestFinished, test } from 'vitest';
import { shapeOf } from '../../src/history/shape.js';
import { inspect } from '../../src/warehouse/inspect.js';
import { rowsSql } from '../../src/warehouse/rows.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { newSite } from '../support/site.js';
import { filePlace, modelOf, postgresPlace, scratchFolder } from './tables.js';

const folder = scratchFolder();
const DAY = { from: '2026-03-02', to: '2026-03-02' };
const TYPES = { id: 'integer', day: 'date', model: 'varchar', shadow: 'boolean', score: 'double' };
const ROWS = [
  { id: 1, day: DAY.from, model: 'a', shadow: false, score: 25 },
  { id: 2, day: DAY.from, model: 'a', shadow: true, score: 50 },
  { id: 3, day: DAY.from, model: 'b', shadow: false, score: 75 },
  { id: 4, day: '2026-03-03', model: 'a', shadow: false, score: 10 },
];
const LABELS = ['a', 'b'].flatMap((model) =>
  [1, 3].map((id) => ({ id, model, state: model === 'a' ? 'left' : 'kept' })),
);

test.each(['postgres', 'csv', 'parquet'])('%s: where and columns shape predictions and labels', async (kind) => {
  const place = kind === 'postgres' ? await postgresPlace() : filePlace(folder, kind);
  const log = await place.add(TYPES, ROWS);
  const outcomes = await place.add({ id: 'integer', model: 'varchar', state: 'varchar' }, LABELS);
  const warehouses = openWarehouses();
  onTestFinished(() => warehouses.close());
  const read = async (shaping) => {
    const labels = { ...outcomes, where: "model = 'a'", columns: { y: "state = 'left'" }, label: 'y', delay: '1d' };
    const predictions = { ...log, id: 'id', time: 'at', score: 'score', ...shaping };
    const source = await inspect(warehouses, modelOf({ predictions, labels, reference: DAY }, place.url), {
      labels: true,
    });
    const rows = rowsSql(source, { span: DAY, columns: [], labels: true });
    return (await source.engine.query(`${rows} select c0, y from r order by 1`)).map((row) => row.map(Number));
  };
  const columns = { at: 'day', score: 'score / 100.0 -- a percentage' };
  expect(await read({ columns, where: "model = 'a' and not shadow" })).toEqual([[0.25, 1]]);
  expect(await read({ columns, where: "score < 0.2 or model = 'b'" })).toEqual([[0.75, 1]]);
  await expect(read({ columns, where: 'nothing = 1' })).rejects.toThrow(/"where" fails on .*nothing/);
  await expect(read({ columns: { ...columns, p: 'logit' } })).rejects.toThrow(/"p" under "columns" fails on .*logit/);
});

test('stored counts are not reused for other rows, and the order of columns does not matter', async () => {
  const site = await newSite();
  const rows = async (predictions) => (await site.backtest({ changes: { predictions } })).find('row_count').value;
  expect([await rows({ where: 'id % 2 = 0' }), await rows({ where: 'id % 4 = 0' })]).toEqual([1400, 700]);
  const key = (columns) => shapeOf(site.modelWith({ predictions: { columns } }));
  expect(key({ a: '1', b: '2' })).toBe(key({ b: '2', a: '1' }));
  expect(key({ a: '1' })).not.toBe(key({ a: '2' }));
  expect(key({})).toBe(shapeOf(site.model));
});
