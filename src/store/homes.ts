import { DAY_MS } from '../days/days.js';
import { AUDIT_SEQ } from './audit-log.js';
import type { Sql } from './store.js';

// Opening the tab always redraws it, so these only bound how many that were left open are kept up to date.
const KEPT_MS = 7 * DAY_MS;
const MOST_KEPT = 50;

export async function noteHomeOpened(sql: Sql, member: string, now: Date): Promise<void> {
  await sql.query(
    `insert into homes values ($1, $2, ${AUDIT_SEQ})
     on conflict (member) do update set opened_at = $2, audit_seq = excluded.audit_seq`,
    [member, now],
  );
  await sql.query('delete from homes where member not in (select member from homes order by opened_at desc limit $1)', [
    MOST_KEPT,
  ]);
}

/** The members whose Home tab was drawn before the last change. The caller redraws them, and no other instance does. */
export async function takeStaleHomes(sql: Sql, now: Date): Promise<string[]> {
  const rows = await sql.query<{ member: string }>(
    `update homes set audit_seq = ${AUDIT_SEQ} where audit_seq < ${AUDIT_SEQ} and opened_at > $1 returning member`,
    [new Date(now.getTime() - KEPT_MS)],
  );
  return rows.map(({ member }) => member);
}
