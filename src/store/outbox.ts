import type { KnownBlock } from '@slack/types';
import type { Sql } from './store.js';

export interface Content {
  /** What notifications and screen readers get. */
  text: string;
  blocks: KnownBlock[];
}

export interface Outgoing {
  /** Names the message for good. Showing the same key again edits it. */
  key: string;
  channel: string;
  /** The key of the thread's first message. */
  parent?: string;
  /** Messages that a later one may replace while they are unsent: see `takeUnsent`. */
  series?: string;
  facts?: unknown;
  content: Content;
}

export interface Pending {
  key: string;
  channel: string;
  content: Content;
  revision: number;
  ts: string | null;
  threadTs: string | null;
  attemptedAt: Date | null;
  notBefore: Date | null;
  refusal: string | null;
  /** In a row, and of kinds that the message itself may cause. */
  failures: number;
}

export interface Backlog {
  channel: string;
  messages: number;
  since: Date;
  refusal: string | null;
}

const UNSENT = 'ts is null and attempted_at is null';

export async function show(sql: Sql, now: Date, message: Outgoing): Promise<void> {
  const { key, channel, parent = null, series = null, facts = null, content } = message;
  await sql.query(
    `insert into outbox (key, channel, parent, series, facts, content, queued_at) values ($1, $2, $3, $4, $5, $6, $7)
     on conflict (key) do update set content = excluded.content, revision = outbox.revision + 1,
       queued_at = case when outbox.pending then outbox.queued_at else $7 end
     where outbox.content::text <> excluded.content::text`,
    [key, channel, parent, series, JSON.stringify(facts), JSON.stringify(content), now],
  );
}

/** Withdraws the messages of a series that Slack has certainly not seen, and returns their facts, oldest first. */
export async function takeUnsent<Facts>(sql: Sql, series: string): Promise<Facts[]> {
  const rows = await sql.query<{ facts: Facts }>(
    `with taken as (delete from outbox where pending and series = $1 and ${UNSENT} returning id, facts)
     select facts from taken order by id`,
    [series],
  );
  return rows.map(({ facts }) => facts);
}

/** Also locks the message, so that the answer holds until the transaction ends. */
export async function isUnsent(sql: Sql, key: string): Promise<boolean> {
  return (await sql.query(`select 1 from outbox where key = $1 and ${UNSENT} for update`, [key])).length > 0;
}

export function backlogs(sql: Sql): Promise<Backlog[]> {
  return sql.query(
    `select channel, count(*) as messages, min(queued_at) as since, max(refusal) as refusal
     from outbox where pending group by channel`,
  );
}

/** By then every plainer form of a message has been tried. */
export const FAILURES_TO_STEP_ASIDE = 5;

/**
 * The oldest waiting message of a channel. One that keeps failing, and any edit that has failed, lets others go first
 * until it is next due. Only its own replies wait for it.
 */
export async function nextPending(sql: Sql, channel: string, now: Date): Promise<Pending | undefined> {
  const [next] = await sql.query<Pending>(
    `select m.key, m.channel, m.content, m.revision, m.ts, p.ts as "threadTs",
       m.attempted_at as "attemptedAt", m.not_before as "notBefore", m.refusal, m.failures
     from outbox m left join outbox p on p.key = m.parent
     where m.pending and m.channel = $1 and (p.id is null or p.ts is not null or p.failures < $3)
       and (m.failures < case when m.ts is null then $3 else 1 end or m.not_before is null or m.not_before <= $2)
     order by m.id limit 1`,
    [channel, now, FAILURES_TO_STEP_ASIDE],
  );
  return next;
}

/** Records that a post is about to be made. False if the message has changed or someone else is posting it. */
export async function beginPost(sql: Sql, { key, revision }: Pending, now: Date): Promise<boolean> {
  const begun = await sql.query(
    `update outbox set attempted_at = $3, sent_revision = revision
     where key = $1 and revision = $2 and ${UNSENT} returning key`,
    [key, revision, now],
  );
  return begun.length > 0;
}

const SETTLED = 'attempted_at = null, not_before = null, refusal = null, failures = 0';

/** Unless it was posted `whole`, an edit is owed: what failed may have been Slack, and not the message. */
export async function markPosted(sql: Sql, key: string, ts: string, whole: boolean): Promise<void> {
  await sql.query(
    `update outbox set ts = $2, sent_revision = case when $3 then sent_revision else 0 end, ${SETTLED} where key = $1`,
    [key, ts, whole],
  );
}

export async function markEdited(sql: Sql, { key, revision }: Pending): Promise<void> {
  await sql.query(`update outbox set sent_revision = $2, ${SETTLED} where key = $1`, [key, revision]);
}

/** The post that began at `attemptedAt` certainly did not reach Slack. */
export async function markAbsent(sql: Sql, key: string, attemptedAt: Date): Promise<void> {
  await sql.query('update outbox set attempted_at = null where key = $1 and attempted_at = $2', [key, attemptedAt]);
}

/** Slack no longer has the message, so it is posted afresh. */
export async function forget(sql: Sql, key: string): Promise<void> {
  await sql.query('update outbox set ts = null where key = $1', [key]);
}

export async function postpone(sql: Sql, key: string, until: Date, refusal: string | null): Promise<void> {
  await sql.query('update outbox set not_before = $2, refusal = $3 where key = $1', [key, until, refusal]);
}

export async function countFailure(sql: Sql, key: string): Promise<void> {
  await sql.query('update outbox set failures = failures + 1 where key = $1', [key]);
}

/** Whether a message has waited since before `since`, while Slack has taken a later one for the same channel. */
export async function isLeftBehind(sql: Sql, key: string, since: Date): Promise<boolean> {
  const found = await sql.query(
    `select from outbox m join outbox later on later.channel = m.channel and later.id > m.id and not later.pending
     where m.key = $1 and m.queued_at < $2 and later.queued_at >= m.queued_at limit 1`,
    [key, since],
  );
  return found.length > 0;
}

/** By Slack's own clock. */
export async function lastPostedAt(sql: Sql, channel: string): Promise<Date | undefined> {
  const [last] = await sql.query<{ ts: string }>(
    'select ts from outbox where channel = $1 and ts is not null order by id desc limit 1',
    [channel],
  );
  return last && new Date(Number(last.ts) * 1000);
}

export async function discard(sql: Sql, key: string): Promise<void> {
  await sql.query('delete from outbox where key = $1', [key]);
}

export function postedAs(sql: Sql, keys: string[]): Promise<{ key: string; channel: string; ts: string }[]> {
  return sql.query('select key, channel, ts from outbox where key = any($1) and ts is not null', [keys]);
}
