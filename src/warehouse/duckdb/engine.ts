import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { ColumnKind, Engine } from '../engine.js';
import { RejectedSql } from '../engine.js';
import { standardQuote } from '../sql-text.js';
import { duckDbDialect } from './dialect.js';

const KINDS: [RegExp, ColumnKind][] = [
  [/^U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?$/, 'integer'],
  [/^(FLOAT|DOUBLE|DECIMAL\(.*\))$/, 'float'],
  [/^BOOLEAN$/, 'boolean'],
  [/^VARCHAR$/, 'text'],
  [/^DATE$/, 'date'],
  [/^TIMESTAMP WITH TIME ZONE$/, 'timestamptz'],
  [/^TIMESTAMP(_\w+)?$/, 'timestamp'],
];

export async function openDuckDb(): Promise<Engine> {
  const settings = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false' };
  const instance = await DuckDBInstance.create(':memory:', settings);
  const connection: DuckDBConnection = await instance.connect();
  await connection.run("set timezone = 'UTC'");

  async function query(sql: string): Promise<unknown[][]> {
    try {
      return (await connection.runAndReadAll(sql)).getRows();
    } catch (error) {
      const { message } = error as Error;
      throw /^(Binder|Parser|Catalog) Error/.test(message) ? new RejectedSql(message.split('\n')[0]) : error;
    }
  }

  return {
    dialect: duckDbDialect,
    relation: async (source) => standardQuote(source.kind === 'file' ? source.file : ''),
    describe: async (sql) =>
      (await query(`describe ${sql}`)).map(([name, type]) => ({
        name: String(name),
        kind: KINDS.find(([pattern]) => pattern.test(String(type)))?.[1] ?? 'other',
      })),
    query,
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
