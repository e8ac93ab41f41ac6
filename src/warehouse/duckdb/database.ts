import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type DuckDBConnection, DuckDBInstance, StatementType } from '@duckdb/node-api';
import { messageOf } from '../../config/errors.js';
import { RejectedSql } from '../engine.js';
import type { Run } from './cells.js';

export interface Database {
  /** Runs one SELECT and nothing else, since the statement may hold SQL from the configuration. */
  select(sql: string): Promise<unknown[][]>;
  /** Lends a connection that may write, with temporary tables of its own. */
  writing<T>(work: (run: Run) => Promise<T>): Promise<T>;
  /** Lends another database, with settings of its own. It closes with this one. */
  aside<T>(settings: Record<string, string>, work: (database: Database) => Promise<T>): Promise<T>;
  /** Ends the work that is under way, and waits for it: a process cannot exit while a statement runs. */
  close(): Promise<void>;
}

const INTERRUPT_EVERY_MS = 10;

async function selectOn(connection: DuckDBConnection, sql: string): Promise<unknown[][]> {
  try {
    const statements = await connection.extractStatements(sql);
    const statement = statements.count === 1 ? await statements.prepare(0) : undefined;
    if (statement?.statementType !== StatementType.SELECT) throw new RejectedSql('only a single SELECT may run');
    return (await statement.runAndReadAll()).getRows();
  } catch (error) {
    const [rejection] = /(?<=(Binder|Parser|Catalog) Error: ).*/.exec(messageOf(error)) ?? [];
    throw rejection ? new RejectedSql(rejection) : error;
  }
}

export async function openDatabase(timeoutMs: number, settings: Record<string, string> = {}): Promise<Database> {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    // Left alone, these two keep whole Parquet files in memory.
    read_ahead_depth: '1',
    enable_external_file_cache: 'false',
    temp_directory: path.join(tmpdir(), `driftwatch-${randomUUID()}`),
    ...settings,
  });
  const others = new Set<Database>();
  const loans = new Set<{ connection?: DuckDBConnection }>();
  async function connected<T>(work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const loan: { connection?: DuckDBConnection } = {};
    loans.add(loan);
    try {
      loan.connection = await instance.connect();
      return await work(loan.connection);
    } finally {
      loans.delete(loan);
      loan.connection?.closeSync();
    }
  }
  await connected((connection) =>
    connection.run(
      `set global timezone = 'UTC'; set global max_execution_time = ${timeoutMs}; set lock_configuration = true`,
    ),
  );
  return {
    select: (sql) => connected((connection) => selectOn(connection, sql)),
    writing: (work) => connected((connection) => work(async (sql) => (await connection.runAndReadAll(sql)).getRows())),
    async aside(own, work) {
      const other = await openDatabase(timeoutMs, own);
      others.add(other);
      return work(other).finally(() => others.delete(other) && other.close());
    },
    async close() {
      for (const other of others) if (others.delete(other)) await other.close();
      // DuckDB forgets an interrupt that comes just before a statement begins.
      while (loans.size > 0) {
        for (const { connection } of loans) connection?.interrupt();
        await sleep(INTERRUPT_EVERY_MS);
      }
      instance.closeSync();
    },
  };
}
