import type { DateOrder } from '../../config/model.js';
import type { Zones } from '../engine.js';
import type { Field } from '../fields.js';
import { numbersAsTime } from '../number-times.js';
import { asTime } from '../time.js';
import { type Run, refuseWhere, type TextColumn } from './cells.js';
import { duckDbDialect } from './dialect.js';

const ISO_DAY = String.raw`^\d{4}-\d\d-\d\d($|[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?$)`;
const CLOCK = String.raw`(?i)(?:,? +|T)(\d{1,2}:\d\d)(:\d\d)?([.,]\d+)? ?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$`;
const PLAIN_FORMATS = ['%Y %m %d', '%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y'];
const FORMATS: Record<DateOrder, string[]> = {
  dmy: ['%d %m %y', '%d %b %y', '%d %m %Y'],
  mdy: ['%m %d %y', '%b %d %y', '%m %d %Y'],
  ymd: ['%y %m %d'],
};

/** The day that a text starts with. */
function daySql(text: string, order: DateOrder): string {
  const spaced = String.raw`regexp_replace(regexp_replace(${text}, '${CLOCK}', ''), '^(\d{4})(\d\d)(\d\d)$', '\1 \2 \3')`;
  const words = `trim(regexp_replace(${spaced}, '[-/., ]+', ' ', 'g'))`;
  // %Y would also take 26 for the year 26.
  const read = (formats: string[]): string => `try_strptime(${words}, [${formats.map((format) => `'${format}'`)}])`;
  const sure = `case when year(${read(PLAIN_FORMATS)}) > 1000 then ${read(PLAIN_FORMATS)} end`;
  return `cast(coalesce(${sure}, case when year(${read(FORMATS[order])}) > 1000 then ${read(FORMATS[order])} end) as date)`;
}

/** Respells a date or a time as ISO 8601. */
function isoSql(text: string, order: DateOrder): string {
  const part = (group: number): string => `regexp_extract(${text}, '${CLOCK}', ${group})`;
  const clock = `${part(1)} || coalesce(nullif(${part(2)}, ''), ':00')`;
  const hours = `if(${part(4)} = '', ${clock}, strftime(try_strptime(${clock} || ${part(4)}, '%I:%M:%S%p'), '%H:%M:%S'))`;
  const rest = `replace(${part(3)}, ',', '.') || regexp_replace(upper(${part(5)}), 'UTC|GMT', 'Z')`;
  return String.raw`case when regexp_matches(${text}, '${ISO_DAY}') then regexp_replace(${text}, '^(.{16})($|[-+Z])', '\1:00\2')
    else ${daySql(text, order)} || if(${part(1)} = '', '', ' ' || ${hours} || ${rest}) end`;
}

/** The order that reads the most values. Where another reads as many, but differently, the column is refused. */
async function dateOrder(run: Run, column: TextColumn): Promise<DateOrder> {
  const orders = Object.keys(FORMATS) as DateOrder[];
  const [counts = []] = await run(`select ${orders.map((order) => `count(${daySql('v', order)})`)}
    from (select distinct regexp_replace(${column.sql}, '${CLOCK}', '') as v from cells
      where not regexp_matches(${column.sql}, '${ISO_DAY}'))`);
  const most = Math.max(...counts.map(Number));
  const [best = 'ymd', ...rivals] = orders.filter((_, index) => Number(counts[index]) === most);
  for (const rival of most > 0 ? rivals : []) {
    const differs = `${daySql(column.sql, best)} <> ${daySql(column.sql, rival)}`;
    const fix = `could be either of two days. Set date_order: ${best} or date_order: ${rival} beside "file".`;
    await refuseWhere(run, column, differs, fix);
  }
  return best;
}

/** Whether a column holds nothing but times that the engine reads as they are. */
async function isIso(run: Run, { sql }: TextColumn): Promise<boolean> {
  const read = `regexp_matches(${sql}, '${ISO_DAY}') and try_cast(${sql} as timestamptz) is not null`;
  return (await run(`select 1 from cells where ${sql} is not null and not (${read}) limit 1`)).length === 0;
}

/** A column as dates, or else as instants. A value that is neither is refused, since its row would vanish unnoticed. */
export async function timeOf(run: Run, column: TextColumn, zones: Zones, order?: DateOrder): Promise<Field> {
  const any = async (condition: string): Promise<boolean> =>
    (await run(`select 1 from cells where ${condition} limit 1`)).length > 0;
  let iso = column.sql;
  if (!(await isIso(run, column))) {
    // Whole numbers are kept exact, since a double would round nanoseconds into the next day.
    const number = `try_cast(regexp_extract(${column.sql}, '^\\d{8,19}(\\.\\d+)?$') as decimal(28, 9))`;
    const time = await numbersAsTime({ dialect: duckDbDialect, query: run }, 'cells', number, zones);
    const words = isoSql(column.sql, order ?? (await dateOrder(run, column)));
    iso = `case when ${number} is null then ${words} else cast(${time?.sql ?? 'null'} as varchar) end`;
    const unread = `lower(trim(${column.sql})) not in ('', 'na') and try_cast(${iso} as timestamp) is null`;
    const fix = `is not a date or time${order ? ` in the order ${order}` : ' like the others'}. Write it as 2026-03-31 or 2026-03-31 14:05:00.`;
    await refuseWhere(run, column, unread, fix);
  }
  if (!(await any(`length(${iso}) > 10`))) return { sql: `cast(${iso} as date)`, kind: 'date' };
  // The lambda has the text respelled once, however often the reading names it.
  const { sql, kind } = asTime(duckDbDialect, { sql: 'iso_text', kind: 'text' }, zones);
  return { sql: `list_transform([${iso}], lambda iso_text: ${sql})[1]`, kind };
}
