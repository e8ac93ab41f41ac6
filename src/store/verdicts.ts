import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Onsets } from '../account/onsets.js';
import type { Result, Verdict } from '../alerts/result.js';
import type { Signal } from '../alerts/signals.js';
import type { Day, Span } from '../days/days.js';
import { migratedSignals } from './older-documents.js';
import type { Sql } from './store.js';

/** A verdict without the routine `ok` results, and the signals that were open after it. */
export interface KeptVerdict extends Verdict {
  signals: Signal[];
  /** Absent in the verdicts of version 0.1.0. */
  onsets?: Onsets;
}

/** What a verdict was judged by. */
export interface Basis {
  /** Threshold versions up to this id were in force. */
  thresholdsThrough: number;
  referenceChoice: number;
}

export type StoredVerdict = KeptVerdict & Basis;

export interface PackedVerdict {
  day: Day;
  body: Uint8Array;
}

const LOGGED_DAILY = ['row_count', 'mean_score', 'flagged_share'];

const isKept = ({ status, check, from, to }: Result): boolean =>
  status !== 'ok' || check === 'psi' || (from === to && LOGGED_DAILY.includes(check));

// Digits past the seventh are noise, and noise does not compress.
const rounded = (_key: string, value: unknown): unknown =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value;

export function packVerdict(verdict: Verdict, signals: Signal[], onsets: Onsets): PackedVerdict {
  const kept: KeptVerdict = { ...verdict, results: verdict.results.filter(isKept), signals, onsets };
  return { day: verdict.day, body: deflateRawSync(JSON.stringify(kept, rounded)) };
}

/** A verdict that differs from the day's latest, or was judged by other rules, is added beside it. */
export async function saveVerdict(
  sql: Sql,
  model: string,
  { day, body }: PackedVerdict,
  { thresholdsThrough, referenceChoice, now }: Basis & { now: Date },
): Promise<void> {
  await sql.query(
    `with latest as (select * from verdicts where model = $1 and day = $2 order by revision desc limit 1)
     insert into verdicts select $1, $2, coalesce((select revision from latest), 0) + 1, $3, $4, $5, $6
     where not exists (select from latest where thresholds_through = $4 and reference_choice = $5 and body = $6)`,
    [model, day, now, thresholdsThrough, referenceChoice, body],
  );
}

/** The latest revision of each day, oldest day first. */
export async function readVerdicts(sql: Sql, model: string, { from, to }: Span): Promise<StoredVerdict[]> {
  const rows = await sql.query<Basis & { body: Uint8Array }>(
    `select distinct on (day) thresholds_through as "thresholdsThrough", reference_choice as "referenceChoice", body
     from verdicts where model = $1 and day between $2 and $3 order by day, revision desc`,
    [model, from, to],
  );
  return rows.map(({ body, ...basis }) => {
    const kept: KeptVerdict = JSON.parse(inflateRawSync(body).toString());
    return { ...kept, signals: migratedSignals(kept.signals), ...basis };
  });
}
