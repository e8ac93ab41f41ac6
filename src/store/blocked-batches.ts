import type { Day } from '../days/days.js';
import type { Sql } from './store.js';

export interface BlockedBatch {
  day: Day;
  /** How many times the gate has run on it since it was blocked, and how many of those the bot has followed up. */
  runs: number;
  seen: number;
}

/** A pass leaves no trace, unless it follows a block. */
export async function noteGateRun(sql: Sql, model: string, day: Day, blocked: boolean): Promise<void> {
  await sql.query(
    blocked
      ? 'insert into blocked_batches values ($1, $2) on conflict (model, day) do update set runs = blocked_batches.runs + 1'
      : 'update blocked_batches set runs = runs + 1 where model = $1 and day = $2',
    [model, day],
  );
}

/** Those that the gate has run on since the last look, and those whose day is not complete. Oldest first. */
export function batchesToLookAt(sql: Sql, model: string, lastComplete: Day): Promise<BlockedBatch[]> {
  return sql.query(
    'select day, runs, seen from blocked_batches where model = $1 and (seen < runs or day > $2) order by day',
    [model, lastComplete],
  );
}

export async function hasUnseenBlock(sql: Sql, model: string, from: Day): Promise<boolean> {
  const rows = await sql.query('select 1 from blocked_batches where model = $1 and day >= $2 and seen = 0', [
    model,
    from,
  ]);
  return rows.length > 0;
}

/** A run of the gate that came in the meantime is still owed its look. */
export async function markLookedAt(
  sql: Sql,
  model: string,
  { day, runs, blocked }: BlockedBatch & { blocked: boolean },
): Promise<void> {
  await sql.query(
    blocked
      ? 'update blocked_batches set seen = $3 where model = $1 and day = $2'
      : 'delete from blocked_batches where model = $1 and day = $2 and runs = $3',
    [model, day, runs],
  );
}
