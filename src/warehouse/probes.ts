import { addDays, type Day, dayAt, type Span } from '../days/days.js';
import { memo } from '../plumbing/memo.js';
import type { Field } from './fields.js';
import type { Inspected } from './inspect.js';
import { columnRoles, needsParsing, rowsSql, type Selection } from './rows.js';
import { taskSql } from './task-sql.js';
import { asInstant, dayStart, duringSql, storedTime } from './time.js';

/**
 * A scan makes a few passes over its rows. Reading them again is faster than holding a copy, unless they come from a
 * query, need converting, or take a read of the whole table to find.
 */
export const isCheapToReread = memo(async (source: Inspected): Promise<boolean> => {
  const { model, engine, relation, time, zones } = source;
  const { kind, where, columns } = model.predictions.source;
  if (kind === 'sql' || where || columns || model.features.some(({ sql }) => sql !== undefined)) return false;
  if (columnRoles(model).some((_, index) => needsParsing(source, index))) return false;
  const someDay = { from: '2000-01-01', to: '2000-01-01' };
  return !time || ((await engine.narrows?.(relation, duringSql(time, someDay, zones))) ?? true);
});

/** False once the warehouse has purged the day along with all before it. */
export async function reachesBackTo({ engine, relation, time, zones }: Inspected, day: Day): Promise<boolean> {
  if (!time) return true;
  const end = dayStart(time, addDays(day, 1), zones);
  const earlier = `${storedTime(time)} < ${end} and ${time.sql} is not null`;
  return (await engine.query(`select 1 from ${relation} where ${earlier} limit 1`)).length > 0;
}

/** Times outside this, such as 9999-12-31, year 1 and infinity, stand for "never" or "unknown". Tomorrow allows for time zones. */
const believable = (now: Date, zone: string): Span => ({ from: '1970-01-02', to: addDays(dayAt(now, zone), 1) });

async function daysOf(
  { engine, zones }: Inspected,
  relation: string,
  time: Field,
  now: Date,
): Promise<Span | undefined> {
  const { dialect } = engine;
  const ends = ['min', 'max'].map((end) =>
    dialect.epochSeconds(asInstant(dialect, { ...time, sql: `${end}(${time.sql})` }, zones)),
  );
  const during = duringSql(time, believable(now, zones.days), zones);
  const [[first, last] = []] = await engine.query(`select ${ends} from ${relation} where ${during}`);
  const day = (seconds: unknown): Day => dayAt(new Date(Number(seconds) * 1000), zones.days);
  return first === null ? undefined : { from: day(first), to: day(last) };
}

/** The day of the latest event in a table of positives. */
export async function lastEventDay(source: Inspected, now: Date): Promise<Day | undefined> {
  const { labels, relation } = source;
  return labels && (await daysOf(source, labels.relation ?? relation, labels.value, now))?.to;
}

/** The first and last day of a source that has times and rows. */
export async function daysCovered(source: Inspected, now: Date): Promise<Span | undefined> {
  return source.time && daysOf(source, source.relation, source.time, now);
}

export async function hasFutureRows({ engine, relation, time, zones }: Inspected, now: Date): Promise<boolean> {
  if (!time) return false;
  const end = dayStart(time, addDays(believable(now, zones.days).to, 1), zones);
  return (await engine.query(`select 1 from ${relation} where ${storedTime(time)} >= ${end} limit 1`)).length > 0;
}

/** The share of rows whose decision column holds something other than a class. */
export async function undecidedShare(source: Inspected, selection: Selection): Promise<number> {
  if (!source.decision) return 0;
  const { classes } = taskSql(source.model, source.engine.dialect);
  const rows = rowsSql(source, { ...selection, columns: [] });
  const [[undecided, all] = []] = await source.engine.query(
    `${rows} select count(*) filter (where h = ${classes}), count(*) from r`,
  );
  return Number(undecided) / Number(all);
}
