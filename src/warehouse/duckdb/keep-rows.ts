import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { messageOf } from '../../config/errors.js';
import { total } from '../../stats/arrays.js';
import { standardQuote as quote } from '../sql-text.js';
import type { Run } from './cells.js';
import type { Database } from './database.js';
import type { LogFile } from './find-files.js';

const LARGE_BYTES = 50e6;
const MOST_THREADS = 4;
const MEGABYTES_PER_THREAD = 140;

/**
 * Fills `table` from a query that `parse` prepares. Parsing takes five times the memory of the text, so large files
 * are parsed aside, under a limit beyond which DuckDB uses the disk.
 */
export async function keepRows(
  database: Database,
  table: string,
  files: LogFile[],
  parse: (run: Run) => Promise<string>,
): Promise<void> {
  const fill = (rows: (run: Run) => Promise<string>): Promise<unknown> =>
    database.writing(async (run) => run(`create or replace table ${table} as ${await rows(run)}`));
  if (total(files.map(({ size }) => size)) < LARGE_BYTES) return void (await fill(parse));

  const threads = Math.min(MOST_THREADS, availableParallelism());
  const settings = { threads: String(threads), memory_limit: `${MEGABYTES_PER_THREAD * Math.max(2, threads)}MB` };
  const folder = await mkdtemp(path.join(tmpdir(), 'driftwatch-'));
  const parsed = quote(path.join(folder, 'rows.parquet'));
  try {
    await database.aside(settings, (other) =>
      other.writing(async (run) =>
        run(`copy (${await parse(run)}) to ${parsed} (compression uncompressed, dictionary_size_limit 0)`),
      ),
    );
    await fill(async () => `from read_parquet(${parsed}, hive_partitioning = false)`);
  } catch (error) {
    // Very wide rows do not fit under the limit, and the disk may be full.
    if (!/Out of Memory|IO Error/i.test(messageOf(error))) throw error;
    await fill(parse);
  } finally {
    await rm(folder, { recursive: true });
  }
}
