import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import pg from 'pg';
import { openTrino } from '../../src/warehouse/trino/engine.js';
import { startPostgres } from '../../test/support/postgres-server.js';
import { modelOf, rowsSql } from './tables.js';

const BIN = path.resolve('dist/cli/main.js');
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'driftwatch-bench-'));
const server = await startPostgres('-c shared_buffers=4GB -c timezone=UTC');
process.on('exit', () => {
  server.halt();
  for (const folder of [server.folder, scratch]) fs.rmSync(folder, { recursive: true, force: true });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function connect(database) {
  const client = new pg.Client(`${server.url}/${database}`);
  await client.connect();
  return client;
}

const ENGINES = {
  async postgres(shape, name) {
    const client = await connect(name);
    await client.query(
      `select setseed(0.5); create unlogged table scores as ${rowsSql(shape)}; create index on scores (scored_at)`,
    );
    if (shape.retries) await client.query('insert into scores select * from scores where id % 100 = 0');
    if (shape.labelTable)
      await client.query(
        'create unlogged table outcomes as select id, label from scores; create index on outcomes (id)',
      );
    await client.query('vacuum analyze');
    return {
      url: `${server.url}/${name}`,
      source: { table: 'scores' },
      relation: 'scores',
      query: (text) => client.query({ text, rowMode: 'array' }),
      close: () => client.end(),
    };
  },
  async parquet(shape, name) {
    const file = path.join(scratch, name, 'scores.parquet');
    const connection = await (await DuckDBInstance.create()).connect();
    await connection.run(`select setseed(0.5); copy (${rowsSql(shape)}) to '${file}'`);
    return {
      source: { file },
      relation: `'${file}'`,
      query: (sql) => connection.run(sql),
      close: () => connection.closeSync(),
    };
  },
  async trino(shape, name) {
    const { startTrino } = await import('../../test/trino/server.js');
    const { port, stop } = await startTrino(path.join(scratch, name), 0);
    const url = `trino://bench@127.0.0.1:${port}/memory/default`;
    const { query, close } = openTrino({ name: 'bench', url, connections: 1, timeoutMs: 3_600_000 });
    await query(`create table scores as ${rowsSql(shape)}`);
    return {
      url,
      source: { table: 'scores' },
      relation: 'scores',
      query,
      close: () => close().then(stop),
    };
  },
};

let sites = 0;

/** A warehouse of the given shape, an empty store, and a folder whose configuration has `models` copies of one model. */
export async function openSite(shape) {
  const name = `site${++sites}`;
  const folder = path.join(scratch, name);
  fs.mkdirSync(folder);
  const admin = await connect('postgres');
  for (const database of [name, `${name}_store`]) await admin.query(`create database ${database}`);
  const warehouse = await ENGINES[shape.engine ?? 'postgres'](shape, name);
  const models = Object.fromEntries(
    Array.from({ length: shape.models ?? 1 }, (_, index) => [`m${index}`, modelOf(shape, warehouse.source)]),
  );
  const configText = JSON.stringify({
    channel: 'C0BENCH',
    // Nothing else is then due at 09:00, when the digest is.
    schedule: '0 7,8 * * *',
    warehouses: warehouse.url ? { main: warehouse.url } : {},
    models,
  });
  fs.writeFileSync(path.join(folder, 'driftwatch.yaml'), configText);
  const env = { DATABASE_URL: `${server.url}/${name}_store` };
  return {
    warehouse,
    configText,
    env,
    /** The time and peak memory of a whole process. */
    async cli(...args) {
      const start = performance.now();
      const { stderr } = await promisify(execFile)(process.execPath, ['--import', REPORT_PEAK, BIN, ...args], {
        cwd: folder,
        env,
        maxBuffer: 1e9,
      });
      return { ms: performance.now() - start, megabytes: Number(/peak (\d+)/.exec(stderr)[1]) / 1024 };
    },
    async close() {
      await warehouse.close();
      for (const database of [name, `${name}_store`]) await admin.query(`drop database ${database} with (force)`);
      await admin.end();
    },
  };
}
