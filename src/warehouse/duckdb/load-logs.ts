import { copyFile, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { UserError } from '../../config/errors.js';
import type { FileSource } from '../../config/model.js';
import type { ColumnUse, Reading } from '../engine.js';
import { identifier, standardQuote as quote } from '../sql-text.js';
import { nameKey, type Run, refuseWhere, type TextColumn } from './cells.js';
import type { Database } from './database.js';
import { decimalMark, looksNumeric, numbersSql } from './numbers.js';
import { isJson, readText } from './read-text.js';
import { timeOf } from './times.js';

export interface LogFile {
  /** As the user knows it. `path` differs for a copy. */
  name: string;
  path: string;
  size: number;
  changedMs: number;
}

// NA is not here, since it is also a region and a country. As an "in" list, this would cost DuckDB a join for each column.
const BLANK = String.raw`'(|NULL|null|\\N|NaN|nan|NaT|#N/A)'`;
const LONGEST_LINE = 2_000_000;

/** Fills the table `cells` from every file, matching columns by name. */
async function gather(run: Run, files: LogFile[], uses: Map<string, ColumnUse>): Promise<TextColumn[]> {
  const columns = new Map<string, TextColumn>();
  const tables = [];
  for (const [index, file] of files.filter(({ size }) => size > 0).entries()) {
    const { names, values, rows } = await readText(run, file.path, file.name, `text_${index}`);
    const keys = names.map(nameKey);
    const repeated = keys.find((key, at) => uses.has(key) && keys.indexOf(key) < at);
    if (repeated) throw new UserError(`${file.name} has two columns named "${repeated}". Rename one.`);
    const selected = keys.flatMap((key, at) => {
      if (key === '' || keys.indexOf(key) < at) return [];
      const column = columns.get(key) ?? { name: names[at] as string, sql: `v${columns.size}` };
      columns.set(key, column);
      return `if(regexp_full_match(trim(${values[at]}), ${BLANK}), null, trim(${values[at]})) as ${column.sql}`;
    });
    if (selected.length > 0)
      tables.push({ file, keys, sql: `select ${quote(file.name)} as file, place, ${selected} from ${rows}` });
  }
  if (tables.length === 0) throw new UserError(`${files[0]?.name} is empty. It needs a header and rows.`);
  // Any other column that a file lacks shows as missing values. Without one of these, its rows would not show at all.
  for (const [key, { name }] of [...columns].filter(([key]) => ['time', 'key'].includes(uses.get(key) ?? ''))) {
    const lacking = tables.find(({ keys }) => !keys.includes(key));
    if (lacking) throw new UserError(`${lacking.file.name} has no column "${name}", as the other files do. Add it.`);
  }
  await run(
    `create temp table cells (file varchar, place bigint, ${[...columns.values()].map(({ sql }) => `${sql} varchar`)})`,
  );
  for (const { sql } of tables) await run(`insert into cells by name ${sql}`);
  return [...columns.values()];
}

/** Programs save the same code as 3, 3.0 or 3,0, and the same flag as true, True or TRUE. */
const codeSql = (text: string): string =>
  String.raw`if(lower(${text}) in ('true', 'false'), lower(${text}), regexp_replace(${text}, '^(-?\d+)[.,]00?$', '\1'))`;

const wordSql = (text: string): string => `replace(nfc_normalize(${text}), chr(160), ' ')`;

async function load(run: Run, table: string, files: LogFile[], source: FileSource, reading: Reading): Promise<void> {
  const uses = new Map(reading.uses.map(([name, use]) => [nameKey(name), use]));
  const columns = await gather(run, files, uses);
  for (const column of columns) {
    const key = nameKey(column.name);
    const undeclared = !uses.has(key) && (reading.sql?.toLowerCase().includes(key) ?? true);
    if (undeclared && (await looksNumeric(run, column))) uses.set(key, 'number');
  }
  const numbers = columns.filter(({ name }) => uses.get(nameKey(name)) === 'number');
  const mark = source.decimal ?? (files.every(({ name }) => isJson(name)) ? '.' : await decimalMark(run, numbers));

  async function typed(column: TextColumn): Promise<string> {
    switch (uses.get(nameKey(column.name))) {
      case 'number':
        return numbersSql(run, column, mark);
      case 'time':
        return (await timeOf(run, column, reading.zones, source.dateOrder)).sql;
      case 'key': {
        const fix = 'is an id that a spreadsheet has rounded. Export the file again, with that column as text.';
        await refuseWhere(run, column, String.raw`regexp_full_match(${column.sql}, '\d[.,]\d+[eE]\+\d+')`, fix);
        return codeSql(column.sql);
      }
      case 'label':
        return codeSql(`nullif(${wordSql(column.sql)}, 'NA')`);
      case 'category':
        return codeSql(wordSql(column.sql));
      default:
        return column.sql;
    }
  }
  const selected = [];
  for (const column of columns) selected.push(`${await typed(column)} as ${identifier(column.name)}`);
  await run(`create or replace table ${table} as select ${selected} from cells`);
}

/** A copy of a file that ends at its last line break. */
async function wholeLines(file: LogFile, folder: string): Promise<LogFile> {
  const copy = path.join(folder, 'log');
  await copyFile(file.path, copy);
  const handle = await open(copy, 'r+');
  try {
    const start = Math.max(0, (await handle.stat()).size - LONGEST_LINE);
    const { buffer } = await handle.read(Buffer.alloc(LONGEST_LINE), 0, LONGEST_LINE, start);
    if (buffer.includes('\n')) await handle.truncate(start + buffer.lastIndexOf('\n') + 1);
    return { ...file, path: copy };
  } finally {
    await handle.close();
  }
}

/** Parses text files into `table`. A last line that is still being written is left for the next time. */
export async function loadLogs(
  database: Database,
  table: string,
  files: LogFile[],
  source: FileSource,
  reading: Reading,
): Promise<void> {
  const attempt = (some: LogFile[]): Promise<void> =>
    database.connected((connection) =>
      load(async (sql) => (await connection.runAndReadAll(sql)).getRows(), table, some, source, reading),
    );
  try {
    await attempt(files);
  } catch (error) {
    const newest = files.reduce((a, b) => (b.changedMs >= a.changedMs ? b : a));
    if (/\.(gz|zst)$/i.test(newest.name)) throw error;
    const folder = await mkdtemp(path.join(tmpdir(), 'driftwatch-'));
    try {
      const cut = await wholeLines(newest, folder);
      await attempt(files.map((file) => (file === newest ? cut : file)));
    } finally {
      await rm(folder, { recursive: true });
    }
  }
}
