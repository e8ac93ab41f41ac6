import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll } from 'vitest';
import { parseConfig } from '../../src/config/load.js';
import { newDatabase } from '../support/database.js';

export const name = (text) => `"${text.replaceAll('"', '""')}"`;
const text = (value) => (value === null ? 'null' : `'${String(value).replaceAll("'", "''")}'`);

/** `types` maps each column to its type, and `spelling` gives an engine's own names for some types. */
export function createTable(table, types, rows, spelling = {}) {
  const columns = Object.keys(types);
  const casts = columns.map(
    (column, at) => `cast(v${at} as ${spelling[types[column]] ?? types[column]}) as ${name(column)}`,
  );
  const values = rows.map((row) => `(${columns.map((column) => text(row[column] ?? null))})`);
  return `create table ${table} as select ${casts} from (values ${values}) v (${columns.map((_, at) => `v${at}`)})`;
}

/** Call it while tests are being collected. */
export function scratchFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'driftwatch-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function duckDb(sql) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(`set timezone = 'UTC'; ${sql}`);
  connection.closeSync();
  instance.closeSync();
}

/** A place for tables: `add` stores one and returns its source, as the configuration names it. */
export async function postgresPlace() {
  const database = await newDatabase();
  let tables = 0;
  return {
    ...database,
    async add(types, rows) {
      const table = `t${tables++}`;
      await database.run(createTable(table, types, rows, { double: 'float8' }));
      return { table };
    },
  };
}

export function filePlace(folder, extension) {
  let tables = 0;
  return {
    async add(types, rows) {
      const file = path.join(folder, `t${tables++}.${extension}`);
      await duckDb(`${createTable('t', types, rows)}; copy t to '${file}'`);
      return { file };
    },
  };
}

export function modelOf(model, warehouse?, timezone = 'UTC') {
  const config = {
    timezone,
    channel: 'C1',
    warehouses: warehouse && { main: warehouse },
    models: { m: { owner: 'U1', ...model } },
  };
  return parseConfig(JSON.stringify(config), 'driftwatch.yaml', { env: {}, webhooks: false }).models[0];
}
