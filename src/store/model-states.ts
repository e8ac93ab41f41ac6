import type { Ledger } from '../account/ledger.js';
import type { Day } from '../days/days.js';
import { acceptedPeriods, type Responses } from '../incidents/mutes.js';
import type { Retrains } from '../incidents/versions.js';
import type { AcceptedPeriod } from '../measures/timeline.js';
import { migratedState } from './older-documents.js';
import type { Sql } from './store.js';

/** The labels cannot be read, and days are being judged without new ones. */
export interface LabelOutage {
  message: string;
  /** The first day whose labels have never been judged. */
  from: Day;
  /** Earlier than that if an older day has been judged again meanwhile. */
  replayFrom: Day;
}

/** How far a model has been judged, and what was found. */
export interface Progress extends Ledger {
  /** No day before this is judged again: it precedes the history, or the reference now in force. */
  floor: Day;
  /** What recent days looked like when they were judged. */
  stamps: Record<Day, { rows: string; labels: string | null }>;
  /** Recent days whose batch is broken, which are watched for a repair. */
  blockedDays: Day[];
  /** The id of the latest threshold version that was in force. */
  thresholdsThrough: number;
  labelOutage?: LabelOutage;
}

/** Runs that have failed in a row. */
export interface FailedRuns {
  since: string;
  attempts: number;
  message: string;
  /** Retrying did not help, so it is an incident. */
  lasting: boolean;
}

export interface ModelState extends Responses {
  /** Counts completed runs, so that a run can tell whether another overtook it. */
  runs: number;
  checkedAt: string;
  retryAt?: string;
  /** The id of the latest reference choice that has been recorded and judged against. */
  referenceChoice: number;
  progress?: Progress;
  failure?: FailedRuns;
  /** Each version's first day, so that none is announced twice. */
  arrived?: [version: string, day: Day][];
  retrains?: Retrains;
}

export interface LastCheck {
  model: string;
  checkedAt: Date;
  /** Set while the model's checks are failing. */
  retryAt: Date | null;
  newReference: boolean;
  newGateRun: boolean;
}

export async function readStates(sql: Sql, models: string[]): Promise<Map<string, ModelState>> {
  const rows = await sql.query<{ model: string; state: ModelState }>(
    'select model, state from model_states where model = any($1)',
    [models],
  );
  return new Map(rows.map(({ model, state }) => [model, migratedState(state)]));
}

export async function readState(sql: Sql, model: string): Promise<ModelState | undefined> {
  return (await readStates(sql, [model])).get(model);
}

export async function readAccepted(sql: Sql, model: string): Promise<AcceptedPeriod[]> {
  return acceptedPeriods((await readState(sql, model)) ?? { mutes: [] });
}

export async function saveState(sql: Sql, model: string, state: ModelState): Promise<void> {
  await sql.query(
    `insert into model_states values ($1, $2, $3, $4, $5)
     on conflict (model) do update set checked_at = $2, retry_at = $3, reference_choice = $4, state = $5`,
    [model, state.checkedAt, state.retryAt ?? null, state.referenceChoice, JSON.stringify(state)],
  );
}

/** Light enough to ask every few seconds. */
export async function lastChecks(sql: Sql, models: string[]): Promise<Map<string, LastCheck>> {
  const rows = await sql.query<LastCheck>(
    `select s.model, s.checked_at as "checkedAt", s.retry_at as "retryAt",
       exists (select from reference_choices c join reference_versions v on v.id = c.reference_id
               where v.model = s.model and c.id > s.reference_choice)
         or exists (select from reference_requests r where r.model = s.model) as "newReference",
       exists (select from blocked_batches b where b.model = s.model and b.seen < b.runs) as "newGateRun"
     from model_states s where s.model = any($1)`,
    [models],
  );
  return new Map(rows.map((row) => [row.model, row]));
}
