import { randomUUID } from 'node:crypto';
import { AUDIT_SEQ } from './audit-log.js';
import type { Content } from './outbox.js';
import type { Sql } from './store.js';

const FRESH_MS = 60 * 60_000;

const oldest = (now: Date): Date => new Date(now.getTime() - FRESH_MS);

export async function keepAnswer(sql: Sql, content: Content, now: Date): Promise<string> {
  const id = randomUUID();
  await sql.query('delete from answers where asked_at < $1', [oldest(now)]);
  await sql.query(`insert into answers values ($1, $2, $3, ${AUDIT_SEQ})`, [id, now, JSON.stringify(content)]);
  return id;
}

/** An answer can be taken once, so a double click shares it once, and only until something happens to a model. */
export async function takeAnswer(sql: Sql, id: string, now: Date): Promise<Content | undefined> {
  const [row] = await sql.query<{ content: Content }>(
    `delete from answers where id = $1 and asked_at >= $2
       and not exists (select from audit_log where seq > audit_seq and model is not null)
     returning content`,
    [id, oldest(now)],
  );
  return row?.content;
}
