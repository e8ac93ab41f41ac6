import { copyFile, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { UserError } from '../../config/errors.js';
import type { FileSource } from '../../config/model.js';
import type { ColumnUse, Reading } from '../engine.js';
import { identifier, standardQuote as quote } from '../sql-text.js';
import { nameKey, type Run, refuseLacking, refuseWhere, type TextColumn, usesByKey } from './cells.js';
import type { Database } from './database.js';
import type { LogFile } from './find-files.js';
import { keepRows } from './keep-rows.js';
import { decimalMark, looksNumeric, numbersSql } from './numbers.js';
import { encodingOf, startOf } from './plain-text.js';
import { isJson, readText } from './read-text.js';
import { timeOf } from './times.js';

// NA is not here, since it is also a region and a country. As an "in" list, this would cost DuckDB a join for each column.
const BLANK = String.raw`'(|NULL|null|\\N|NaN|nan|NaT|#N/A)'`;
const LONGEST_LINE = 2_000_000;

/** Trimming is slow. ASCII without spaces needs none, and no blank is longer than four bytes. */
const trimmedSql = (text: string): string =>
  `case when strlen(${text}) > 4 and strlen(${text}) = length(${text}) and not contains(${text}, ' ') then ${text}
    when not regexp_full_match(trim(${text}), ${BLANK}) then trim(${text}) end`;

/** Fills the table `cells` from every file, matching columns by name. */
async function gather(
  run: Run,
  files: LogFile[],
  uses: Map<string, ColumnUse>,
  encoding?: string,
): Promise<TextColumn[]> {
  const columns = new Map<string, TextColumn>();
  const tables = [];
  for (const [index, file] of files.entries()) {
    const { names, values, rows } = await readText(run, file, `text_${index}`, encoding);
    for (const [name, value] of names.length > 0 ? file.partitions : []) {
      if (names.some((own) => nameKey(own) === nameKey(name))) continue;
      names.push(name);
      values.push(quote(value === '__HIVE_DEFAULT_PARTITION__' ? '' : value));
    }
    const keys = names.map(nameKey);
    const repeated = keys.find((key, at) => uses.has(key) && keys.indexOf(key) < at);
    if (repeated) throw new UserError(`${file.name} has two columns named "${repeated}". Rename one.`);
    const selected = keys.flatMap((key, at) => {
      if (key === '' || keys.indexOf(key) < at) return [];
      const column = columns.get(key) ?? { name: names[at] as string, sql: `v${columns.size}` };
      columns.set(key, column);
      return `${trimmedSql(values[at] as string)} as ${column.sql}`;
    });
    if (selected.length > 0)
      tables.push({
        name: file.name,
        keys,
        table: `text_${index}`,
        sql: `select ${quote(file.name)} as file, place, ${selected} from ${rows}`,
      });
  }
  if (tables.length === 0) throw new UserError(`${files[0]?.name} is empty. It needs a header and rows.`);
  refuseLacking(tables, uses);
  await run(
    `create temp table cells (file varchar, place bigint, ${[...columns.values()].map(({ sql }) => `${sql} varchar`)})`,
  );
  for (const { sql, table } of tables) await run(`insert into cells by name ${sql}; drop table ${table}`);
  return [...columns.values()];
}

/** Programs save the same code as 3, 3.0 or 3,0, and the same flag as true, True or TRUE. */
const codeSql = (text: string): string =>
  String.raw`if(lower(${text}) in ('true', 'false'), lower(${text}), regexp_replace(${text}, '^(-?\d+)[.,]00?$', '\1'))`;

const wordSql = (text: string): string => `replace(nfc_normalize(${text}), chr(160), ' ')`;

/** A query for the files' typed rows, which holds on this connection only. */
async function typedRows(run: Run, files: LogFile[], source: FileSource, reading: Reading): Promise<string> {
  const uses = usesByKey(reading);
  const columns = await gather(run, files, uses, source.encoding);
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
  return `select ${selected} from cells`;
}

/** A copy of a file that ends at its last line break. */
async function wholeLines(file: LogFile, folder: string, encoding?: string): Promise<LogFile> {
  const copy = path.join(folder, 'log');
  await copyFile(file.path, copy);
  const handle = await open(copy, 'r+');
  try {
    const start = Math.max(0, (await handle.stat()).size - LONGEST_LINE);
    const { buffer } = await handle.read(Buffer.alloc(LONGEST_LINE), 0, LONGEST_LINE, start);
    const end = buffer.lastIndexOf('\n') + 1;
    // In UTF-16 a line break has a second byte.
    const isWide = encodingOf(await startOf(file), encoding) === 'utf-16le';
    if (end > 0) await handle.truncate(start + end + Number(isWide));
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
    keepRows(database, table, some, (run) => typedRows(run, some, source, reading));
  try {
    await attempt(files);
  } catch (error) {
    const newest = files.reduce((a, b) => (b.changedMs >= a.changedMs ? b : a));
    if (/\.(gz|zst)$/i.test(newest.name)) throw error;
    const folder = await mkdtemp(path.join(tmpdir(), 'driftwatch-'));
    try {
      const cut = await wholeLines(newest, folder, source.encoding);
      await attempt(files.map((file) => (file === newest ? cut : file)));
    } finally {
      await rm(folder, { recursive: true });
    }
  }
}
