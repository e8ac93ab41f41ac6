import type { Health } from '../account/account.js';
import type { Sql } from './store.js';

export interface DigestRecord {
  /** When it was due, on the wall clock. */
  slot: string;
  states: [model: string, health: Health][];
}

export async function lastDigest(sql: Sql, channel: string): Promise<DigestRecord | undefined> {
  const latest = 'select slot, states from digests where channel = $1 order by slot desc limit 1';
  return (await sql.query<DigestRecord>(latest, [channel]))[0];
}

export async function saveDigest(sql: Sql, channel: string, { slot, states }: DigestRecord): Promise<void> {
  await sql.query('insert into digests values ($1, $2, $3)', [channel, slot, JSON.stringify(states)]);
}
