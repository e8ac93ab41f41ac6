import { setImmediate as letOthersRun } from 'node:timers/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRawSync } from 'node:zlib';
import type { Day, Span } from '../profile/days.js';
import type { DayProfile } from '../profile/profile.js';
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

const ON_SHELF = 'reference_id = $1 and model_version = $2 and frozen = $3 and day between $4 and $5';
const key = ({ referenceId, version, frozen }: Shelf): unknown[] => [referenceId, version, frozen];

const pack = (value: unknown): Promise<Buffer> => promisify(deflateRaw)(JSON.stringify(value), { level: 3 });
const unpack = (bytes: Uint8Array): Partial<DayProfile> =>
  JSON.parse(inflateRawSync(bytes, { chunkSize: 65_536 }).toString());

export async function saveProfiles(
  sql: Sql,
  shelf: Shelf,
  days: { day: Day; stamp: DayStamp; profile: DayProfile }[],
): Promise<void> {
  if (days.length === 0) return;
  const values: unknown[][] = [];
  for (const { day, stamp, profile } of days) {
    const { cells, sample, segments, ...counts } = profile;
    values.push([day, stamp.rows, stamp.labels, await pack(counts), await pack({ cells, sample, segments })]);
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

/** In order of day. Cells, samples and segments are most of the bytes, and come only with `details`. */
export async function loadProfiles(
  sql: Sql,
  shelf: Shelf,
  span: Span,
  details: boolean,
): Promise<Map<Day, DayProfile>> {
  const rows = await sql.query<{ day: Day; counts: Uint8Array; details?: Uint8Array }>(
    `select day, counts${details ? ', details' : ''} from profiles where ${ON_SHELF} order by day`,
    [...key(shelf), span.from, span.to],
  );
  const profiles = new Map<Day, DayProfile>();
  for (const row of rows) {
    profiles.set(row.day, { cells: [], ...unpack(row.counts), ...(row.details && unpack(row.details)) } as DayProfile);
    if (profiles.size % 16 === 0) await letOthersRun();
  }
  return profiles;
}
