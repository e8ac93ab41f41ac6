import { stat } from 'node:fs/promises';
import pLimit from 'p-limit';
import { UserError } from '../../config/errors.js';
import type { FileSource } from '../../config/model.js';
import type { ColumnKind, Engine, Reading } from '../engine.js';
import { standardQuote } from '../sql-text.js';
import { openDatabase } from './database.js';
import { duckDbDialect } from './dialect.js';
import { type LogFile, loadLogs } from './load-logs.js';

const KINDS: [RegExp, ColumnKind][] = [
  [/^U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?$/, 'integer'],
  [/^(FLOAT|DOUBLE|DECIMAL\(.*\))$/, 'float'],
  [/^BOOLEAN$/, 'boolean'],
  [/^VARCHAR$/, 'text'],
  [/^DATE$/, 'date'],
  [/^INTERVAL$/, 'interval'],
  [/^TIMESTAMP( WITH TIME ZONE|TZ_NS)$/, 'timestamptz'],
  [/^TIMESTAMP(_\w+)?$/, 'timestamp'],
];

const isParquet = ({ name }: LogFile): boolean => /\.(parquet|parq|pq)$/i.test(name);

/** Parquet is read in place. Text files are parsed into a table, and again whenever one of them changes. */
export async function openDuckDb(timeoutMs: number): Promise<Engine> {
  const database = await openDatabase(timeoutMs);
  const loaded = new Map<string, { table: string; state?: string }>();
  const inTurn = pLimit(1);

  async function filesOf(pattern: string): Promise<LogFile[]> {
    const names = await database.select(`select file from glob(${standardQuote(pattern)}) order by 1`);
    if (names.length === 0) throw new UserError(`No file matches ${pattern}. Check the path.`);
    return Promise.all(
      names.map(String).map(async (name) => {
        const { size, mtimeMs } = await stat(name);
        return { name, path: name, size, changedMs: mtimeMs };
      }),
    );
  }

  async function relation(source: FileSource, reading: Reading): Promise<string> {
    const files = await filesOf(source.file);
    if (files.every(isParquet)) return `read_parquet(${standardQuote(source.file)}, union_by_name = true)`;
    if (files.some(isParquet))
      throw new UserError(`${source.file} matches both Parquet and other files. Narrow it, as with *.parquet.`);
    const [key, state] = [JSON.stringify([source, reading]), JSON.stringify(files)];
    const known = loaded.get(key) ?? { table: `file_${loaded.size}` };
    loaded.set(key, known);
    if (known.state !== state) await loadLogs(database, known.table, files, source, reading);
    known.state = state;
    return known.table;
  }

  return {
    dialect: duckDbDialect,
    relation: (source, reading) => inTurn(() => relation(source as FileSource, reading)),
    describe: async (sql) =>
      (await database.select(`describe ${sql}`)).map(([name, type]) => ({
        name: String(name),
        kind: KINDS.find(([pattern]) => pattern.test(String(type)))?.[1] ?? 'other',
      })),
    query: database.select,
    close: database.close,
  };
}
