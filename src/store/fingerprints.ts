import type { Day, Span } from '../days/days.js';
import type { Totals } from '../warehouse/totals.js';
import type { DayStamp } from './profiles.js';
import type { Sql } from './store.js';

export interface DaySummary {
  stamp: DayStamp;
  /** Model versions that have rows. */
  versions: string[];
  /** Read before the day was complete, as the gate does. */
  provisional: boolean;
  /** For a table of positives: it had no event as late as the end of this day's delay. */
  feedEndsEarly: boolean;
}

export type TotalsByVersion = [version: string, totals: Totals][];

export interface Fingerprint {
  day: Day;
  summary: DaySummary;
  totals: TotalsByVersion;
}

export interface Shaped {
  model: string;
  shape: string;
}

async function load<T>(
  sql: Sql,
  column: 'summary' | 'totals',
  { model, shape }: Shaped,
  span: Span,
): Promise<Map<Day, T>> {
  const rows = await sql.query<{ day: Day; value: T }>(
    `select day, ${column} as value from fingerprints where model = $1 and shape = $2 and day between $3 and $4 order by day`,
    [model, shape, span.from, span.to],
  );
  return new Map(rows.map(({ day, value }) => [day, value]));
}

export const loadSummaries = (sql: Sql, shaped: Shaped, span: Span): Promise<Map<Day, DaySummary>> =>
  load(sql, 'summary', shaped, span);
export const loadTotals = (sql: Sql, shaped: Shaped, span: Span): Promise<Map<Day, TotalsByVersion>> =>
  load(sql, 'totals', shaped, span);

export async function saveFingerprints(sql: Sql, { model, shape }: Shaped, days: Fingerprint[]): Promise<void> {
  if (days.length === 0) return;
  await sql.query(
    `insert into fingerprints select $1, $2, day, summary, totals
     from json_to_recordset($3::text::json) as given (day date, summary json, totals json) order by day
     on conflict (model, shape, day) do update set summary = excluded.summary, totals = excluded.totals`,
    [model, shape, JSON.stringify(days)],
  );
}

/** The first day on which each model version is known to have had rows. */
export async function firstDays(sql: Sql, { model, shape }: Shaped): Promise<Map<string, Day>> {
  const rows = await sql.query<{ version: string; day: Day }>(
    `select version, min(day) as day from fingerprints, json_array_elements_text(summary -> 'versions') version
     where model = $1 and shape = $2 group by 1`,
    [model, shape],
  );
  return new Map(rows.map(({ version, day }) => [version, day]));
}

/** Moves fingerprints to another shape, but for the days that already have one there. */
export async function refileFingerprints(
  sql: Sql,
  from: Shaped,
  shape: string,
  convert: (totals: Totals) => Totals,
): Promise<void> {
  const moved = await sql.query<Fingerprint>(
    `delete from fingerprints old where model = $1 and shape = $2
       and not exists (select from fingerprints where model = $1 and shape = $3 and day = old.day)
     returning day, summary, totals`,
    [from.model, from.shape, shape],
  );
  for (const one of moved) one.totals = one.totals.map(([version, totals]) => [version, convert(totals)]);
  await saveFingerprints(sql, { ...from, shape }, moved);
}
