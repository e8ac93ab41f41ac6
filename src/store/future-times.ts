import type { Day } from '../days/days.js';
import type { Sql } from './store.js';

// No wait that the bot sets itself, or that Slack asks for, is longer.
const LONGEST_WAIT = "interval '1 hour'";

/** The latest time at which these models, their pipelines' calls or any waiting message were worked on. */
export async function lastWorkedAt(sql: Sql, models: string[]): Promise<Date | null> {
  const [row] = await sql.query<{ at: Date | null }>(
    `select greatest(
       (select max(checked_at) from model_states where model = any($1)),
       (select max(call_at) - ${LONGEST_WAIT} from reviews where model = any($1)),
       (select max(greatest(queued_at, attempted_at, not_before - ${LONGEST_WAIT})) from outbox where pending)) as at`,
    [models],
  );
  return row?.at ?? null;
}

/** Brings the times of waiting messages back to `now`. */
export async function rewindOutbox(sql: Sql, now: Date): Promise<void> {
  await sql.query(
    `update outbox set queued_at = least(queued_at, $1), not_before = null,
       attempted_at = case when attempted_at > $1 then $1 else attempted_at end where pending`,
    [now],
  );
}

/** So that each is sent when its time really comes. `wallClock` is the present, as slots are written. */
export async function forgetDigestsAfter(sql: Sql, wallClock: string): Promise<void> {
  await sql.query('delete from digests where slot > $1', [wallClock]);
}

/** The first day that was first judged at a time later than `now`. */
export async function firstJudgedAfter(sql: Sql, model: string, now: Date): Promise<Day | undefined> {
  const [row] = await sql.query<{ day: Day | null }>(
    'select min(day) as day from verdicts where model = $1 and revision = 1 and judged_at > $2',
    [model, now],
  );
  return row?.day ?? undefined;
}

/** Days that were read before they came. Those with rows are kept, since it may be the present clock that is wrong. */
export async function forgetEmptyDaysAfter(sql: Sql, model: string, day: Day): Promise<void> {
  await sql.query(
    "delete from fingerprints where model = $1 and day > $2 and json_array_length(summary -> 'versions') = 0",
    [model, day],
  );
}
