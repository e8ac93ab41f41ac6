import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { messageOf, UserError } from '../../config/errors.js';
import { standardQuote as quote } from '../sql-text.js';
import { nameKey, type Run } from './cells.js';
import type { LogFile } from './find-files.js';
import { copyAsPlainText, encodingOf, startOf } from './plain-text.js';

/** One file's rows as text: `select place, ...values from rows`. Names that are blank or repeat are kept. */
export interface TextTable {
  names: string[];
  values: string[];
  rows: string;
}

export const isJson = (name: string): boolean => /\.(jsonl?|ndjson)(\.(gz|zst))?$/i.test(name);

const ROWS_BEFORE_HEADER = 30;
// Types are left to us, since DuckDB's guesses rest on a sample.
const CSV = `header = false, all_varchar = true, quote = '"', escape = '"', comment = '', hive_partitioning = false`;
// With this `nullstr`, null means that a row ends early.
const EVERY_ROW = 'auto_detect = false, skip = 0, null_padding = true, nullstr = chr(1), parallel = false';

/** DuckDB sees past a title only when it is strict, and past a ragged row only when it is not. */
async function sniff(run: Run, file: string): Promise<{ delimiter: string; width: number }> {
  const attempt = (lenient: boolean): Promise<unknown[][]> =>
    run(
      `select Delimiter, len(Columns) from sniff_csv(${quote(file)}, ${CSV}, sample_size = 2048, ignore_errors = ${lenient})`,
    );
  const strict = await attempt(false).catch(() => []);
  const [[delimiter, width] = []] = Number(strict[0]?.[1]) > 1 ? strict : await attempt(true);
  return { delimiter: Number(width) > 1 ? String(delimiter) : ',', width: Number(width) };
}

async function readCsv(run: Run, file: string, name: string, table: string): Promise<TextTable> {
  const { delimiter, width: sniffed } = await sniff(run, file);
  // The spare column allows for a delimiter at the end of each row.
  const fields = Array.from({ length: sniffed + 1 }, (_, index) => `f${index}`);
  await run(`create or replace temp table ${table} as from read_csv(${quote(file)}, ${CSV}, ${EVERY_ROW},
    delim = ${quote(delimiter)}, columns = {${fields.map((field) => `${field}: 'varchar'`)}})`);

  // A title above the header fills fewer cells than the header does.
  const top = await run(`select rowid, ${fields} from ${table} order by rowid limit ${ROWS_BEFORE_HEADER}`);
  const filled = top.map(([, ...cells]) => cells.filter((cell) => String(cell ?? '').trim() !== '').length);
  const [place, ...header] = top[filled.findIndex((count) => count > Math.max(...filled) / 2)] ?? [-1];
  const names = header.map((cell) => String(cell ?? '').trim());
  const width = names.findLastIndex(Boolean) + 1;
  const values = fields.slice(0, width);
  const hasText = (some: string[]): string => `trim(concat(${["''", ...some]})) <> ''`;
  const isHeader = ['true', ...values.map((field, index) => `trim(${field}) = ${quote(names[index] as string)}`)];
  const rows = `(select rowid + 1 as place, * from ${table}
    where rowid > ${place} and ${hasText(fields)} and (${isHeader.join(' and ')}) is not true)`;

  // A byte-order mark where files were joined also fails here, and is gone from the copy that is read next.
  const [ragged] = await run(
    `select place from ${rows} where ${values.at(-1) ?? "''"} is null or ${hasText(fields.slice(width))}
      or starts_with(f0, chr(65279)) limit 1`,
  );
  if (ragged) {
    throw new UserError(
      `${name}, row ${ragged[0]}: it does not have the ${width} values that the header in row ${Number(place) + 1} names. ` +
        `Complete or remove the row, and put quotes round any value that holds "${delimiter}".`,
    );
  }
  return { names: names.slice(0, width), values, rows };
}

async function readJson(run: Run, file: string, table: string): Promise<TextTable> {
  await run(
    `create or replace temp table ${table} as select json from read_json_objects(${quote(file)}, format = 'auto')`,
  );
  const keys = (await run(`select distinct unnest(json_keys(json)) from ${table} order by 1`)).map(String);
  const names = keys.filter((key, index) => keys.findIndex((other) => nameKey(other) === nameKey(key)) === index);
  const pointers = keys.map((key) => quote(`/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`));
  const spellings = (name: string): string[] =>
    keys.flatMap((key, index) => (nameKey(key) === nameKey(name) ? `found[${index + 1}]` : []));
  return {
    names,
    values: names.map((name) => `coalesce(${spellings(name)})`),
    rows: `(select rowid + 1 as place, json_extract_string(json, [${pointers}]) as found from ${table})`,
  };
}

const SIGNATURES: [start: RegExp, format: string, ending: string][] = [
  [/^504152311[05]/, 'Parquet', '.parquet'],
  [/^1f8b/, 'compressed with gzip', '.gz'],
  [/^(efbbbf)?7b22/, 'JSON', '.jsonl'],
];

function refuseMisnamed(name: string, start: Buffer): void {
  const [, format, ending] = SIGNATURES.find(([pattern]) => pattern.test(start.toString('hex', 0, 8))) ?? [];
  if (format && !(format === 'JSON' && isJson(name)))
    throw new UserError(`Cannot read ${name}: it is ${format}, which its name must show. End it in ${ending}.`);
}

function explained(message: string, encoding: string): string {
  if (/invalid unicode|not valid for encoding/i.test(message))
    return `it is not ${encoding.toUpperCase()} text. Name its encoding beside "file", as with encoding: windows-1252 for Excel's CSV.`;
  if (/incorrect header check/.test(message)) return 'it is not compressed with gzip. Take .gz off its name.';
  if (/CSV Error|sniffing|state machine/.test(message)) {
    const line = /Line: (?!1\b)(\d+)/.exec(message)?.[1];
    const causes = 'Look for a quote left open, or a row with too many values.';
    return `its rows do not split into the same columns${line ? `, as line ${line} shows` : ''}. ${causes}`;
  }
  // Further lines quote the file's rows, and name options that only DuckDB's own users have.
  return message.split('\n')[0] as string;
}

/** Only text that does not parse may read better from a copy. An interrupt must not be lost. */
function unlessUnparsed(error: unknown): undefined {
  if (!(error instanceof UserError) && !/^Invalid Input|CSV|JSON/.test(messageOf(error))) throw error;
}

/** Reads CSV or JSON Lines, plain or compressed, into a temporary table. */
export async function readText(run: Run, file: LogFile, table: string, givenEncoding?: string): Promise<TextTable> {
  const { name } = file;
  if (/\.(xlsx?|ods|zip|orc|avro|feather|arrow|pkl|bz2|xz)$/i.test(name))
    throw new UserError(`Cannot read ${name}. Save it as CSV, Parquet or JSON Lines; gzip is fine.`);
  const read = (from: string): Promise<TextTable> =>
    isJson(name) ? readJson(run, from, table) : readCsv(run, from, name, table);
  let [encoding, folder] = ['utf-8', ''];
  try {
    const start = await startOf(file);
    refuseMisnamed(name, start);
    encoding = encodingOf(start, givenEncoding);
    if (/\.zst$/i.test(name)) return await read(file.path);
    // Most files need no copy.
    const direct = encoding === 'utf-8' && (await read(file.path).catch(unlessUnparsed));
    if (direct) return direct;
    folder = await mkdtemp(path.join(tmpdir(), 'driftwatch-'));
    await copyAsPlainText(file, encoding, path.join(folder, 'log'));
    return await read(path.join(folder, 'log'));
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause = explained(messageOf(error), encoding).replaceAll(folder ? path.join(folder, 'log') : file.path, name);
    throw new UserError(`Cannot read ${name}: ${cause}`);
  } finally {
    if (folder) await rm(folder, { recursive: true });
  }
}
