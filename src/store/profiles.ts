import { addDays, type Day, type Span } from '../days/days.js';
import type { DayProfile } from '../profile/profile.js';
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

// Reading in pages bounds the memory, and lets Slack be answered in between.
const DAYS_PER_PAGE = { counts: 128, details: 32 };

const ON_SHELF = 'reference_id = $1 and model_version = $2 and frozen = $3 and day between $4 and $5';
const key = ({ referenceId, version, frozen }: Shelf): unknown[] => [referenceId, version, frozen];

export async function saveProfiles(sql: Sql, shelf: Shelf, days: StampedProfile[]): Promise<void> {
  if (days.length === 0) return;
  const values: unknown[][] = [];
  for (const { day, stamp, profile } of days) {
    const { counts, details } = await encodeProfile(profile);
    values.push([day, stamp.rows, stamp.labels, counts, details]);
  }
  const rows = values.map(
    (row, index) => `($1, $2, $3, ${row.map((_, field) => `$${4 + index * row.length + field}`)})`,
  );
  await sql.query(
    `insert into profiles (reference_id, model_version, frozen, day, rows_stamp, labels_stamp, counts, details) values ${rows}
     on conflict (reference_id, model_version, frozen, day) do update set
       rows_stamp = excluded.rows_stamp, labels_stamp = excluded.labels_stamp, counts = excluded.counts, details = excluded.details`,
    [...key(shelf), ...values.flat()],
  );
}

export async function profileStamps(sql: Sql, shelf: Shelf, span: Span): Promise<Map<Day, DayStamp>> {
  const rows = await sql.query<{ day: Day } & DayStamp>(
    `select day, rows_stamp as rows, labels_stamp as labels from profiles where ${ON_SHELF}`,
    [...key(shelf), span.from, span.to],
  );
  return new Map(rows.map(({ day, ...stamp }) => [day, stamp]));
}

/** In order of day. Cells, samples and segments come only with `details`. */
export async function loadProfiles(
  sql: Sql,
  shelf: Shelf,
  span: Span,
  details: boolean,
): Promise<Map<Day, DayProfile>> {
  const profiles = new Map<Day, DayProfile>();
  const page = DAYS_PER_PAGE[details ? 'details' : 'counts'];
  for (let from: Day | undefined = span.from; from !== undefined; ) {
    const rows: ({ day: Day } & ProfileBytes)[] = await sql.query(
      `select day, counts${details ? ', details' : ''} from profiles where ${ON_SHELF} order by day limit ${page}`,
      [...key(shelf), from, span.to],
    );
    for (const row of rows) profiles.set(row.day, decodeProfile(row));
    const last = rows[page - 1];
    from = last && addDays(last.day, 1);
  }
  return profiles;
}
