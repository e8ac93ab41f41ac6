import { readdirSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ClientBase } from 'pg';
import { UserError } from '../config/errors.js';
import type { Sql } from './store.js';

const FOLDER = fileURLToPath(new URL('../../migrations', import.meta.url));
const TABLE = 'driftwatch_migrations';
const LOCK = 0x6d696772;

export async function needsMigrating(sql: Sql): Promise<boolean> {
  const known = readdirSync(FOLDER).map((file) => path.parse(file).name);
  const [table] = await sql.query<{ found: boolean }>('select to_regclass($1) is not null as found', [TABLE]);
  const applied = table?.found ? await sql.query<{ name: string }>(`select name from ${TABLE}`) : [];
  const unknown = applied.find(({ name }) => !known.includes(name));
  if (unknown) {
    throw new UserError(
      `A newer Driftwatch wrote this store (migration ${unknown.name}). Upgrade Driftwatch to open it.`,
    );
  }
  return applied.length < known.length;
}

/**
 * Forward only, in one transaction. A second instance waits for the first. The runner's own lock and search path would
 * belong to a session, which a transaction pooler hands on to others.
 */
export async function migrate(dbClient: ClientBase): Promise<void> {
  const { runner } = await import('node-pg-migrate');
  const { rows } = await dbClient.query<{ schema: string }>('select current_schema() as schema');
  await dbClient.query('begin isolation level read committed');
  await dbClient.query('select pg_advisory_xact_lock($1)', [LOCK]);
  await runner({
    dbClient,
    dir: FOLDER,
    migrationsSchema: rows[0]?.schema,
    migrationsTable: TABLE,
    direction: 'up',
    singleTransaction: true,
    noLock: true,
    log: () => {},
  });
  // The runner has committed already, unless it found nothing left to do.
  await dbClient.query('commit');
}
