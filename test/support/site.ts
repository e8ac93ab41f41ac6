import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { runBacktest } from '../../src/reports/backtest.js';
import { openPostgresStore } from '../../src/store/postgres-store.js';
import { openWarehouses } from '../../src/warehouse/warehouses.js';
import { modelFrom } from './count-in-memory.js';
import { newDatabase } from './database.js';

export const BIN = path.resolve('dist/cli/main.js');
export const WEEK = { from: '2026-03-30', to: '2026-04-05' };
export const WEDNESDAY = '2026-04-01';
export const LATER = new Date('2026-06-01T12:00:00Z');

/**
 * Table `scores`: four reference weeks from 2 March 2026, then WEEK, with the same 400 rows every day. Expressions can
 * use `d` (the day, from 0), `i` (the row, from 0), `u` (i spread over 0 to 1) and `live` (true in WEEK).
 */
export async function newSite({ columns = {}, where = 'true', afterwards = '', model = {}, days = 35 } = {}) {
  const [warehouse, storeDatabase] = await Promise.all([newDatabase(), newDatabase()]);
  const all = {
    score: 'u',
    label: '(i * 53 % 100 < 100 * u)::int',
    amount: '10 + (i * 7 % 400) / 4.0',
    plan: "'plan ' || i % 3",
    ...columns,
  };
  await warehouse.run(`create table scores as
    select d * 1000 + i as id, timestamptz '2026-03-02 09:00Z' + d * interval '1 day' as at,
      ${Object.entries(all).map(([name, sql]) => `${sql} as "${name}"`)}
    from generate_series(0, ${days - 1}) d, generate_series(0, 399) i,
      lateral (select (i + 0.5::float8) / 400 as u, d >= 28 as live) derived
    where ${where}; ${afterwards}`);
  const queries = [];
  const sources = {
    store: await openPostgresStore(storeDatabase.url),
    warehouses: openWarehouses({ onSql: (sql) => queries.push(sql) }),
  };
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'driftwatch-site-'));
  onTestFinished(async () => {
    await Promise.all([sources.store.close(), sources.warehouses.close()]);
    fs.rmSync(folder, { recursive: true });
  });
  const settings = (changes) => ({
    owner: 'U0OWNER',
    labels: { label: 'label', delay: '7d' },
    reference: { from: '2026-03-02', to: '2026-03-29' },
    features: { amount: 'numeric', plan: 'categorical' },
    ...model,
    ...changes,
    predictions: { table: 'scores', time: 'at', score: 'score', ...model.predictions, ...changes?.predictions },
  });
  const modelWith = (changes?) => modelFrom(settings(changes), warehouse.url);
  const config = { channel: 'C0TEST', warehouses: { main: warehouse.url }, models: { m: settings() } };
  fs.writeFileSync(path.join(folder, 'driftwatch.yaml'), JSON.stringify(config));
  return {
    sources,
    queries,
    sql: warehouse.run,
    model: modelWith(),
    modelWith,
    async backtest({ span = WEEK, changes = undefined, now = LATER } = {}) {
      const report = await runBacktest(sources, modelWith(changes), span, { now });
      return {
        ...report,
        find: finder(report.results, span),
        signals: report.alerts.map(({ check, subject }) => `${check} ${subject ?? ''}`.trim()),
      };
    },
    cli: (...args) => runCli(args, folder, { DATABASE_URL: storeDatabase.url }),
  };
}

export const finder =
  (results, span) =>
  (check, subject = null, more = {}) =>
    results.find((result) =>
      Object.entries({ check, subject, segment: undefined, ...span, ...more }).every(
        ([key, value]) => JSON.stringify(result[key]) === JSON.stringify(value),
      ),
    );

export const runCli = (args, cwd, env = {}) =>
  new Promise((resolve) => {
    const options = { cwd, env: { PATH: process.env.PATH, ...env }, maxBuffer: 1e8 };
    execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
