import type { Sql, Store } from './store.js';

const LOCK = 0x64726966;

/**
 * A transaction that runs alone among all instances. The audit chain needs one order anyway, and with it two clicks,
 * or a click and a run, cannot race. Keep the work short: no warehouse and no network.
 */
export function inTurn<T>(store: Store, work: (sql: Sql) => Promise<T>): Promise<T> {
  return store.transaction(async (sql) => {
    // A frozen process must not hold everyone else up.
    await sql.query("set local idle_in_transaction_session_timeout = '30s'");
    await sql.query('select pg_advisory_xact_lock($1)', [LOCK]);
    return work(sql);
  });
}
