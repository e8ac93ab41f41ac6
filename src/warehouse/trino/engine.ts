import pTimeout from 'p-timeout';
import { type Columns, Trino } from 'trino-client';
import type { WarehouseSettings } from '../../config/model.js';
import { type ColumnKind, type Engine, RejectedSql } from '../engine.js';
import { tableOrQuery } from '../sql-text.js';
import { connectionOptions } from './address.js';
import { trinoDialect } from './dialect.js';

const KINDS: [RegExp, ColumnKind][] = [
  [/^(tinyint|smallint|integer|bigint)$/, 'integer'],
  [/^(real|double|decimal\(.*\))$/, 'float'],
  [/^boolean$/, 'boolean'],
  [/^varchar/, 'text'],
  [/^date$/, 'date'],
  [/^timestamp.* with time zone$/, 'timestamptz'],
  [/^timestamp/, 'timestamp'],
];

// For a server that has gone silent and so cannot enforce its own timeout.
const GRACE_MS = 30_000;

interface Answer {
  columns: Columns;
  rows: unknown[][];
}

/** Trino takes one statement a request, and ours start with `select` or `with`, so none can be made a write. */
export function openTrino(settings: WarehouseSettings): Engine {
  const client = Trino.create(connectionOptions(settings));

  async function collect(sql: string): Promise<Answer> {
    const pages = await client.query(sql);
    const answer: Answer = { columns: [], rows: [] };
    for (;;) {
      // The closing step repeats the last page, and is the only one when a statement fails at once.
      const { value: page, done } = await pages.next();
      if (page.error) {
        const message = page.error.message.replace(/^line \d+:\d+: /, '');
        const isRejection = page.error.errorType === 'USER_ERROR' && page.error.errorName !== 'USER_CANCELED';
        throw isRejection ? new RejectedSql(message) : new Error(message);
      }
      if (done) return answer;
      answer.columns = page.columns ?? answer.columns;
      answer.rows = answer.rows.concat(page.data ?? []);
    }
  }

  const run = (sql: string): Promise<Answer> =>
    pTimeout(collect(sql), { milliseconds: settings.timeoutMs + GRACE_MS, message: 'the server did not answer' }).catch(
      (error: Error & { status?: number }) => {
        throw error.status === 401 ? new Error('the login was refused. Check its user, password or token.') : error;
      },
    );

  return {
    dialect: trinoDialect,
    relation: async (source) => tableOrQuery(source),
    describe: async (sql) =>
      (await run(`${sql} limit 0`)).columns.map(({ name, type }) => ({
        name,
        kind: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'other',
      })),
    query: async (sql) => (await run(sql)).rows,
    close: async () => {},
  };
}
