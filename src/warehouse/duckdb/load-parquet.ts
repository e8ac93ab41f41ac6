import { messageOf, UserError } from '../../config/errors.js';
import type { FileSource } from '../../config/model.js';
import type { ColumnUse, Reading } from '../engine.js';
import { asNumber, asText, type Field, isNumeric, isTime } from '../fields.js';
import { numbersAsTime } from '../number-times.js';
import { identifier, standardQuote as quote } from '../sql-text.js';
import { asInstant, asTime } from '../time.js';
import { nameKey, type Run, refuseLacking, usesByKey } from './cells.js';
import { duckDbDialect as dialect, kindOf } from './dialect.js';
import type { LogFile } from './find-files.js';
import { timeOf } from './times.js';

/** Files that have the same columns and types. `name` is the first one's. */
interface Group {
  name: string;
  from: string;
  columns: Map<string, Field & { name: string }>;
}

async function groupsOf(run: Run, files: LogFile[]): Promise<Group[]> {
  const alike = await run(`select to_json(list(file_name order by file_name))
    from (select file_name, list((name, duckdb_type) order by column_id) as layout
      from parquet_schema([${files.map(({ path }) => quote(path))}]) group by 1)
    group by layout order by 1`).catch((error: unknown) => {
    const broken = files.find(({ path }) => messageOf(error).includes(path));
    if (!broken) throw error;
    throw new UserError(`Cannot read ${broken.name}: it is not Parquet, or is not yet written to its end.`);
  });
  const groups: Group[] = [];
  for (const [list] of alike) {
    const names: string[] = JSON.parse(String(list));
    const from = `read_parquet([${names.map(quote)}])`;
    const columns = (await run(`describe from ${from}`)).map(([name, type]) => ({
      name: String(name),
      // Few functions take pandas's zoned nanoseconds.
      sql: type === 'TIMESTAMPTZ_NS' ? `cast(${identifier(String(name))} as timestamptz)` : identifier(String(name)),
      kind: kindOf(String(type)),
    }));
    groups.push({ name: names[0] as string, from, columns: new Map(columns.map((own) => [nameKey(own.name), own])) });
  }
  return groups;
}

/** Text that the engine cannot read as it is goes by the rules of a text file. */
async function readTimes(
  run: Run,
  { from, columns }: Group,
  key: string,
  source: FileSource,
  reading: Reading,
): Promise<void> {
  const column = columns.get(key);
  if (column?.kind !== 'text') return;
  const { sql } = column;
  await run(
    `create or replace temp view cells as select filename as file, file_row_number + 1 as place, ${sql} from ${from}`,
  );
  const odd = String.raw`not regexp_matches(${sql}, '^\d{4}-') or try_cast(${sql} as timestamp) is null`;
  if ((await run(`select 1 from cells where ${sql} is not null and (${odd}) limit 1`)).length > 0)
    Object.assign(column, await timeOf(run, column, reading.zones, source.dateOrder));
}

/** A column whose type differs between files. Left to DuckDB, a zoneless time would be UTC, and 3.0 would not be 3. */
async function inCommon(
  run: Run,
  group: Group,
  field: Field & { name: string },
  all: Field[],
  use: ColumnUse | undefined,
  { zones }: Reading,
): Promise<string> {
  if (use === 'time') {
    if ((await run(`select 1 from ${group.from} where ${field.sql} is not null limit 1`)).length === 0) return 'null';
    const time = isNumeric(field)
      ? await numbersAsTime({ dialect, query: run }, group.from, field.sql, zones)
      : asTime(dialect, field, zones);
    if (time && isTime(time)) return asInstant(dialect, time, zones);
    throw new UserError(
      `Column "${field.name}" in ${group.name} holds neither dates nor times, as it does in other files.`,
    );
  }
  if (all.every((own) => isNumeric(own) || own.kind === 'boolean')) return field.sql;
  if (use === 'number') return asNumber(dialect, field);
  return all.every(isTime) ? field.sql : asText(dialect, field);
}

/** Makes `view`, which reads Parquet files in place and matches their columns by name. */
export async function loadParquet(
  run: Run,
  view: string,
  files: LogFile[],
  source: FileSource,
  reading: Reading,
): Promise<void> {
  const [groups, uses] = [await groupsOf(run, files), usesByKey(reading)];
  const names = new Map(groups.flatMap(({ columns }) => [...columns].map(([key, { name }]) => [key, name] as const)));
  refuseLacking(
    groups.map(({ name, columns }) => ({ name, keys: [...columns.keys()] })),
    uses,
  );
  for (const [key, use] of uses)
    if (use === 'time') for (const group of groups) await readTimes(run, group, key, source, reading);
  const selects = [];
  for (const group of groups) {
    const selected = [];
    for (const [key, field] of group.columns) {
      const all = groups.flatMap(({ columns }) => columns.get(key) ?? []);
      const isAlike = all.every(({ kind }) => kind === field.kind);
      const sql = isAlike ? field.sql : await inCommon(run, group, field, all, uses.get(key), reading);
      selected.push(`${sql} as ${identifier(names.get(key) as string)}`);
    }
    selects.push(`select ${selected} from ${group.from}`);
  }
  await run(`create or replace view ${view} as ${selects.join(' union all by name ')}`);
}
