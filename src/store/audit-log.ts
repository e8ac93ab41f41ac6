import { createHash } from 'node:crypto';
import type { Sql, Store } from './store.js';

export type AuditKind =
  | `run.${'done' | 'missed' | 'failed' | 'unlabelled' | 'revised' | 'blocked' | 'rewound'}`
  | `signal.${'breached' | 'recovered' | 'snoozed' | 'expected' | 'unmuted'}`
  | `incident.${'opened' | 'acknowledged' | 'reminded' | 'closed'}`
  | `threshold.${'set' | 'changed' | 'removed'}`
  | 'reference.chosen'
  | 'version.started'
  | `plan.${'added' | 'removed'}`
  | `review.${'opened' | 'refreshed' | 'approved' | 'rejected' | 'expired' | 'reopened' | 'withdrawn'}`
  | `pipeline.${'accepted' | 'failed' | 'retried'}`
  | `digest.queued`
  | `route.${'sent' | 'failing' | 'abandoned'}`
  | `delivery.${'refused' | 'abandoned'}`;

export interface AuditEvent {
  kind: AuditKind;
  /** Null for what concerns a whole channel. */
  model: string | null;
  /** A Slack member id, `configuration`, or whoever ran a command. Absent when Driftwatch itself acted. */
  actor?: string;
  /** The actor's name in Slack at the time. */
  actorName?: string;
  reason?: string;
  detail: Record<string, unknown>;
}

export interface AuditHead {
  seq: number;
  hash: string;
}

export interface AuditEntry extends AuditEvent, AuditHead {
  /** ISO 8601, in UTC. */
  at: string;
}

export type AuditCheck = { intact: true; head: AuditHead } | { intact: false; seq: number; problem: string };

interface Row extends AuditHead {
  model: string | null;
  entry: string;
}

/** SQL for the number of the last entry. Whatever changes how a model stands moves it on. */
export const AUDIT_SEQ = '(select seq from audit_head)';

const PAGE = 2000;

const chained = (previous: string, seq: number, entry: string): string =>
  createHash('sha256').update(`${previous}\n${seq}\n${entry}`).digest('hex');

export async function auditHead(sql: Sql): Promise<AuditHead> {
  const [head] = await sql.query<AuditHead>('select seq, hash from audit_head');
  return head ?? { seq: 0, hash: '' };
}

/** Call it inside `inTurn`. */
export async function appendAudit(sql: Sql, now: Date, events: AuditEvent[]): Promise<void> {
  if (events.length === 0) return;
  let head = await auditHead(sql);
  const rows = events.map((event): Row => {
    const entry = JSON.stringify({ at: now.toISOString(), ...event });
    head = { seq: head.seq + 1, hash: chained(head.hash, head.seq + 1, entry) };
    return { ...head, model: event.model, entry };
  });
  await sql.query('insert into audit_log select * from json_populate_recordset(null::audit_log, $1)', [
    JSON.stringify(rows),
  ]);
  await sql.query('update audit_head set seq = $1, hash = $2', [head.seq, head.hash]);
}

/** Oldest first: one model's entries, or all of them. */
export async function readAudit(sql: Sql, model?: string): Promise<AuditEntry[]> {
  const rows = await sql.query<Row>('select * from audit_log where $1::text is null or model = $1 order by seq', [
    model ?? null,
  ]);
  return rows.map(({ seq, hash, entry }) => ({ seq, ...JSON.parse(entry), hash }));
}

function problemWith(row: Row, previous: AuditHead, witness: AuditHead | undefined): string | undefined {
  if (row.seq !== previous.seq + 1) return 'was removed';
  const same = row.hash === chained(previous.hash, row.seq, row.entry) && JSON.parse(row.entry).model === row.model;
  if (!same) return 'was changed';
  if (witness?.seq === row.seq && !row.hash.startsWith(witness.hash)) {
    return 'does not match the given head, so it or an earlier entry was rewritten';
  }
  return undefined;
}

/**
 * Recomputes the chain. Someone who can write to the store can also rebuild the chain; a `witness`, the head printed
 * in a digest (the start of the hash is enough), shows that too.
 */
export async function verifyAudit(store: Store, witness?: AuditHead): Promise<AuditCheck> {
  const head = await auditHead(store);
  let previous: AuditHead = { seq: 0, hash: '' };
  for (let more = true; more; ) {
    const rows = await store.query<Row>('select * from audit_log where seq > $1 order by seq limit $2', [
      previous.seq,
      PAGE,
    ]);
    for (const row of rows) {
      const problem = problemWith(row, previous, witness) ?? problemWith(row, previous, head);
      if (problem) return { intact: false, seq: previous.seq + 1, problem };
      previous = { seq: row.seq, hash: row.hash };
    }
    more = rows.length === PAGE;
  }
  if (previous.seq < Math.max(head.seq, witness?.seq ?? 0)) {
    return { intact: false, seq: previous.seq + 1, problem: 'was removed' };
  }
  return { intact: true, head: previous };
}
