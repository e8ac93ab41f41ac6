import type { ColumnKind, Engine } from '../engine.js';
import { standardQuote } from '../sql-text.js';
import { openDatabase } from './database.js';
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
  const database = await openDatabase();
  return {
    dialect: duckDbDialect,
    async relation(source) {
      const file = source.kind === 'file' ? source.file : '';
      return /\.parquet$/i.test(file)
        ? `read_parquet(${standardQuote(file)}, union_by_name = true)`
        : standardQuote(file);
    },
    describe: async (sql) =>
      (await database.select(`describe ${sql}`)).map(([name, type]) => ({
        name: String(name),
        kind: KINDS.find(([pattern]) => pattern.test(String(type)))?.[1] ?? 'other',
      })),
    query: database.select,
    close: async () => database.close(),
  };
}
