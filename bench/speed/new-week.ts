import { median } from 'simple-statistics';
import { addDays, eachDay } from '../../src/days/days.js';
import { binOf } from '../../src/profile/bins.js';
import { isChosen, printHead, printRow } from '../table.js';
import { bareScanSql, weekOf } from './tables.js';
import { openSite, timed } from './workshop.js';

const SHAPES = {
  '10 thousand rows': { rows: 10_000 },
  '200 thousand rows': { rows: 200_000 },
  '2M rows': { rows: 2_000_000, weeks: 4 },
  '2M rows, 41 features': { rows: 2_000_000, features: 41 },
  '100 thousand rows, 500 features': { rows: 100_000, features: 500 },
  '2M rows, labels in their own table': { rows: 2_000_000, labelTable: true },
  '2M rows, 1% retried ids': { rows: 2_000_000, retries: true },
  '500 thousand rows, features in JSON': { rows: 500_000, json: true },
  '2M rows, a segment': { rows: 2_000_000, segments: true },
  '2M rows, multiclass': { rows: 2_000_000, task: 'multiclass' },
  '2M rows, regression': { rows: 2_000_000, task: 'regression' },
  '2M rows, Parquet': { rows: 2_000_000, engine: 'parquet', weeks: 4 },
  '20M rows': { rows: 20_000_000 },
  ...(process.env.TRINO_PREFIX ? { '500 thousand rows, Trino': { rows: 500_000, engine: 'trino' } } : {}),
};

/** The cheapest form of the other way: fetch the rows a day at a time, and only count each column into bins. */
async function exportAndCount({ query }, week) {
  const edges = Array.from({ length: 100 }, (_, edge) => edge);
  const counts = new Map();
  for (const day of eachDay(week)) {
    const { rows } = await query(
      `select * from scores where scored_at >= '${day}' and scored_at < '${addDays(day, 1)}'`,
    );
    for (const row of rows) {
      for (const value of row.slice(2)) {
        const bin = typeof value === 'number' ? binOf(edges, value) : value;
        counts.set(bin, (counts.get(bin) ?? 0) + 1);
      }
    }
  }
}

const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

printHead(
  'A new week, 8 features unless stated',
  'Bare scan',
  'All five layers',
  'In bare scans',
  'Exporting, in bare scans',
  '`psi` again',
  'Peak memory',
  'Building the reference',
);
for (const [name, shape] of Object.entries(SHAPES).filter(([name]) => isChosen(`week: ${name};`))) {
  const site = await openSite(shape);
  const span = (week) => ['m0', '--from', week.from, '--to', week.to, '--json'];
  const reference = await site.cli('psi', ...span({ from: weekOf(-1).to, to: weekOf(-1).to }));
  await site.cli('backtest', ...span(weekOf(0)));
  const samples = [];
  for (let number = 1; number < (shape.weeks ?? 2); number++) {
    const week = weekOf(number);
    const scans = [];
    for (let repeat = 0; repeat < 3; repeat++)
      scans.push(await timed(() => site.warehouse.query(bareScanSql(shape, site.warehouse.relation, week))));
    const [cold, psi] = [await site.cli('backtest', ...span(week)), await site.cli('psi', ...span(week))];
    samples.push({ scan: median(scans), work: cold.ms - psi.ms, psi: psi.ms, megabytes: cold.megabytes });
  }
  const [scan, work, psi, megabytes] = ['scan', 'work', 'psi', 'megabytes'].map((key) =>
    median(samples.map((sample) => sample[key])),
  );
  const isPlain =
    Object.keys(shape).every((key) => ['rows', 'weeks', 'features'].includes(key)) && shape.rows <= 2_000_000;
  const exported = isPlain ? ((await timed(() => exportAndCount(site.warehouse, weekOf(1)))) / scan).toFixed(0) : '-';
  printRow(
    name,
    seconds(scan),
    seconds(work),
    (work / scan).toFixed(1),
    exported,
    seconds(psi),
    `${megabytes.toFixed(0)} MB`,
    seconds(reference.ms),
  );
  await site.close();
}
