import type { PoolClient } from 'pg';
import type { Environment } from '../config/environment.js';
import { messageOf, UserError } from '../config/errors.js';
import { openPool } from '../plumbing/postgres-pool.js';
import { needsMigrating } from '../store/migrate.js';
import { statementsOn } from '../store/postgres-store.js';
import { type Finding, fail, ok, warn } from './finding.js';

const ABILITIES = `select current_setting('transaction_read_only') = 'off' as writable,
  coalesce(has_schema_privilege(current_schema(), 'create'), false) as creates`;

/** Opening the store would migrate it, so this only looks. */
export async function checkStore({ DATABASE_URL: connectionString }: Environment): Promise<Finding> {
  if (!connectionString)
    return warn(
      'store',
      'History is kept in .driftwatch/. Set DATABASE_URL before running on a host that wipes its disk.',
    );
  if (!/^postgres(ql)?:\/\//.test(connectionString))
    return fail('store', 'DATABASE_URL is not a PostgreSQL address. Write postgres://USER:PASSWORD@HOST/DATABASE.');
  const pool = openPool(connectionString, { connectionTimeoutMillis: 10_000 });
  let client: PoolClient | undefined;
  try {
    client = await pool.connect();
    const { writable, creates } = (await client.query(ABILITIES)).rows[0];
    if (!writable) return fail('store', 'It is read-only. Point DATABASE_URL at a primary that the bot may write to.');
    const pending = await needsMigrating(statementsOn(client));
    if (pending && !creates)
      return fail('store', "Its tables cannot be made. Grant CREATE on the schema to DATABASE_URL's user.");
    return ok(
      'store',
      pending ? 'It can be reached. The first run will make or update its tables.' : 'It is up to date.',
    );
  } catch (error) {
    return fail('store', error instanceof UserError ? error.message : `${messageOf(error)}. Check DATABASE_URL.`);
  } finally {
    client?.release();
    await pool.end();
  }
}
