import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { WarehouseSettings } from '../../config/model.js';
import { openPool } from '../../plumbing/postgres-pool.js';
import { type ColumnKind, type Engine, RejectedSql } from '../engine.js';
import { tableOrQuery } from '../sql-text.js';
import { postgresDialect } from './dialect.js';

const { INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC, BOOL, TEXT, VARCHAR, UUID, DATE, TIMESTAMP, TIMESTAMPTZ } =
  pg.types.builtins;
const KINDS: Record<number, ColumnKind> = {
  [INT2]: 'integer',
  [INT4]: 'integer',
  [INT8]: 'integer',
  [FLOAT4]: 'float',
  [FLOAT8]: 'float',
  [NUMERIC]: 'float',
  [BOOL]: 'boolean',
  [TEXT]: 'text',
  [VARCHAR]: 'text',
  [UUID]: 'uuid',
  [DATE]: 'date',
  [TIMESTAMP]: 'timestamp',
  [TIMESTAMPTZ]: 'timestamptz',
  [pg.types.builtins.INTERVAL]: 'interval',
};

// A replica cancels a query that is in the way of its recovery with one of these.
const RECOVERY_CONFLICTS = ['40001', '40P01'];
const ATTEMPTS = 4;

// The same query then draws the same sample, and another day's query a different one.
const seedOf = (text: string): number => hash('md5', text, 'buffer').readInt32BE() / 2 ** 31;

// All are local to the transaction, so they work through pgbouncer and leave nothing behind.
const preamble = (text: string, timeoutMs: number): string => `begin read only;
  set local statement_timeout = ${Math.ceil(timeoutMs)}; set local timezone = 'UTC'; set local extra_float_digits = 3;
  set local jit = off; set local max_parallel_workers_per_gather = 0; set local work_mem = '64MB';
  set local enable_sort = off; set local datestyle = 'ISO'; select setseed(${seedOf(text)})`;

export function openPostgres({ url, connections, timeoutMs }: WarehouseSettings): Engine {
  const pool = openPool(url, {
    max: connections,
    connectionTimeoutMillis: 15_000,
    // Gateways drop a connection that a long query leaves silent, well before the system's first probe at two hours.
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
    // For a server that has gone silent and so cannot enforce its own timeout.
    query_timeout: timeoutMs + 30_000,
  });

  async function run(text: string, settings = '', attempt = 1): Promise<pg.QueryArrayResult> {
    const client = await pool.connect();
    try {
      await client.query(`${preamble(text, timeoutMs)}; ${settings}`);
      // The extended protocol takes one statement only, so SQL from the configuration cannot end the transaction.
      const result = await client.query({ text, rowMode: 'array', queryMode: 'extended' } as pg.QueryArrayConfig);
      await client.query('rollback');
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      if (!(error instanceof pg.DatabaseError)) throw error;
      if (error.code?.startsWith('42')) throw new RejectedSql(error.message);
      if (attempt === ATTEMPTS || !RECOVERY_CONFLICTS.includes(error.code ?? '')) throw error;
      await sleep(250 * 2 ** attempt);
      return run(text, settings, attempt + 1);
    }
  }

  // A small table is read whole whatever its indexes, unless the planner is told not to.
  const plan = async (from: string): Promise<string> =>
    JSON.stringify((await run(`explain (format json) select 1 from ${from}`, 'set local enable_seqscan = off')).rows);
  const tablesIn = (planned: string): number => planned.split('"Relation Name"').length;

  return {
    dialect: postgresDialect,
    relation: async (source) => tableOrQuery(source),
    describe: async (sql) =>
      (await run(`${sql} limit 0`)).fields.map(({ name, dataTypeID }) => ({
        name,
        kind: KINDS[dataTypeID] ?? 'other',
      })),
    query: async (sql) => (await run(sql)).rows,
    async narrows(relation, condition) {
      const [whole, narrowed] = [await plan(relation), await plan(`${relation} where ${condition}`)];
      return /"Index Cond":"(\\.|[^"])*>=/.test(narrowed) || tablesIn(narrowed) < tablesIn(whole);
    },
    close: () => pool.end(),
  };
}
