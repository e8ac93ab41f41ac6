import { randomUUID } from 'node:crypto';
import { DAY_MS } from '../days/days.js';
import type { Content } from './outbox.js';
import type { Sql } from './store.js';

export async function keepAnswer(sql: Sql, content: Content, now: Date): Promise<string> {
  const id = randomUUID();
  await sql.query('delete from answers where asked_at < $1', [new Date(now.getTime() - DAY_MS)]);
  await sql.query('insert into answers values ($1, $2, $3)', [id, now, JSON.stringify(content)]);
  return id;
}

/** An answer can be taken once, so a double click shares it once. */
export async function takeAnswer(sql: Sql, id: string): Promise<Content | undefined> {
  const [row] = await sql.query<{ content: Content }>('delete from answers where id = $1 returning content', [id]);
  return row?.content;
}
