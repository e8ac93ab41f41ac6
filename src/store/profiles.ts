import { addDays, type Day, earlier, type Span } from '../days/days.js';
import { cached } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';
import { coversOf } from '../profile/shelving.js';
import { decodeProfile, encodeProfile, type ProfileBytes } from './profile-bytes.js';
import type { Sql } from './store.js';

/** Changes when a day's rows do, and when its labels do. `labels` is null until they have matured and been read. */
export interface DayStamp {
  rows: string;
  labels: string | null;
}

/** The days of one model version in one reference's bins: the frozen ones, or the live ones. */
export interface Shelf {
  referenceId: number;
  version: string;
  frozen: boolean;
}

export interface StampedProfile {
  day: Day;
  stamp: DayStamp;
  profile: DayProfile;
}

/** What is known of a stored profile without opening it. */
export interface ShelvedDay extends Shelf {
  day: Day;
  stamp: DayStamp;
  /** As `coversOf` gives it. */
  covers: string;
  /** The warehouse no longer had its rows when they were last wanted. */
  purged: boolean;
}

// Reading in pages bounds the memory, and lets Slack be answered in between.
const DAYS_PER_PAGE = { counts: 128, details: 32 };

const key = ({ referenceId, version, frozen }: Shelf): unknown[] => [referenceId, version, frozen];

export async function saveProfiles(sql: Sql, shelf: Shelf, days: StampedProfile[]): Promise<void> {
  if (days.length === 0) return;
  const values: unknown[][] = [];
  for (const { day, stamp, profile } of days) {
    const { counts, details } = await encodeProfile(profile);
    values.push([day, stamp.rows, stamp.labels, coversOf(profile), counts, details]);
  }
  const rows = values.map(
    (row, index) => `($1, $2, $3, ${row.map((_, field) => `$${4 + index * row.length + field}`)})`,
  );
  await sql.query(
    `insert into profiles (reference_id, model_version, frozen, day, rows_stamp, labels_stamp, covers, counts, details) values ${rows}
     on conflict (reference_id, model_version, frozen, day) do update set rows_stamp = excluded.rows_stamp,
       labels_stamp = excluded.labels_stamp, covers = excluded.covers, purged = false, counts = excluded.counts, details = excluded.details`,
    [...key(shelf), ...values.flat()],
  );
}

export async function markPurged(sql: Sql, shelf: Shelf, days: Day[]): Promise<void> {
  if (days.length === 0) return;
  await sql.query(
    `update profiles set purged = true
     where reference_id = $1 and model_version = $2 and frozen = $3 and day = any($4::text[]::date[]) and not purged`,
    [...key(shelf), days],
  );
}

export async function markCovers(sql: Sql, referenceId: number, covers: string): Promise<void> {
  await sql.query('update profiles set covers = $2 where reference_id = $1', [referenceId, covers]);
}

/** Of every version, in order of day. */
export async function shelvedDays(
  sql: Sql,
  referenceIds: number[],
  frozen: boolean,
  span: Span,
): Promise<ShelvedDay[]> {
  const rows = await sql.query<Omit<ShelvedDay, 'stamp'> & DayStamp>(
    `select reference_id as "referenceId", model_version as version, frozen, day, rows_stamp as rows, labels_stamp as labels, covers, purged
     from profiles where reference_id = any($1::integer[]) and frozen = $2 and day between $3 and $4 order by day`,
    [referenceIds, frozen, span.from, span.to],
  );
  return rows.map(({ rows, labels, ...shelved }) => ({ ...shelved, stamp: { rows, labels } }));
}

/** How many different days some references hold within a span. */
export async function countFrozenDays(sql: Sql, referenceIds: number[], span: Span): Promise<number> {
  return new Set((await shelvedDays(sql, referenceIds, true, span)).map(({ day }) => day)).size;
}

/** By version, which has one of the shelves, and in order of day. Cells, samples and segments come only with `details`. */
export async function loadVersions(
  sql: Sql,
  shelves: Shelf[],
  span: Span,
  details: boolean,
): Promise<Map<string, Map<Day, DayProfile>>> {
  const profiles = new Map<string, Map<Day, DayProfile>>();
  if (shelves.length === 0) return profiles;
  const page = DAYS_PER_PAGE[details ? 'details' : 'counts'];
  for (let from = span.from; from <= span.to; from = addDays(from, page)) {
    const rows: ({ day: Day; version: string } & ProfileBytes)[] = await sql.query(
      `select day, model_version as version, counts${details ? ', details' : ''}
       from json_to_recordset($1::text::json) as shelf ("referenceId" integer, version text, frozen boolean)
       join profiles p on (reference_id, model_version, p.frozen) = ("referenceId", version, shelf.frozen)
       where day between $2 and $3 order by day`,
      [JSON.stringify(shelves, ['referenceId', 'version', 'frozen']), from, earlier(span.to, addDays(from, page - 1))],
    );
    for (const row of rows) cached(profiles, row.version, () => new Map()).set(row.day, decodeProfile(row));
  }
  return profiles;
}

export async function loadProfiles(
  sql: Sql,
  shelf: Shelf,
  span: Span,
  details: boolean,
): Promise<Map<Day, DayProfile>> {
  return (await loadVersions(sql, [shelf], span, details)).get(shelf.version) ?? new Map();
}
