import pLimit from 'p-limit';
import { UserError } from '../../config/errors.js';
import type { FileSource } from '../../config/model.js';
import type { Engine, Reading } from '../engine.js';
import { openDatabase } from './database.js';
import { duckDbDialect, kindOf } from './dialect.js';
import { findFiles, type LogFile } from './find-files.js';
import { loadLogs } from './load-logs.js';
import { loadParquet } from './load-parquet.js';

const isParquet = ({ name }: LogFile): boolean => /\.(parquet|parq|pq)$/i.test(name);

/** Parquet is read in place. Text files are parsed into a table, and again whenever one of them changes. */
export async function openDuckDb(timeoutMs: number): Promise<Engine> {
  const database = await openDatabase(timeoutMs);
  const loaded = new Map<string, { table: string; state?: string }>();
  const inTurn = pLimit(1);

  async function relation(source: FileSource, reading: Reading): Promise<string> {
    const files = await findFiles(database.select, source.file);
    const [parquet, other] = [files.some(isParquet), files.find((file) => !isParquet(file))];
    if (parquet && other)
      throw new UserError(
        `${source.file} matches both Parquet and other files, such as ${other.name}. Narrow it, as with **/*.parquet.`,
      );
    const [key, state] = [JSON.stringify([source, reading, parquet]), JSON.stringify(files)];
    const known = loaded.get(key) ?? { table: `file_${loaded.size}` };
    loaded.set(key, known);
    if (known.state === state) return known.table;
    if (parquet) await database.writing((run) => loadParquet(run, known.table, files, source, reading));
    else await loadLogs(database, known.table, files, source, reading);
    known.state = state;
    return known.table;
  }

  return {
    dialect: duckDbDialect,
    relation: (source, reading) => inTurn(() => relation(source as FileSource, reading)),
    describe: async (sql) =>
      (await database.select(`describe ${sql}`)).map(([name, type]) => ({
        name: String(name),
        kind: kindOf(String(type)),
      })),
    query: database.select,
    close: database.close,
  };
}
