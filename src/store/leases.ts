import { randomUUID } from 'node:crypto';
import type { Sql } from './store.js';

const TERM = "interval '30 seconds'";
const RENEW_MS = 8000;

/**
 * Shares work between instances. Terms run on the database's clock, since they are about whether a process is alive.
 * A lease only saves effort: whatever is done under one also checks, as it commits, that nobody got there first.
 */
export class Leases {
  readonly #holder = randomUUID();

  constructor(private readonly sql: Sql) {}

  /** Does nothing if another instance holds the lease. */
  async holding(name: string, work: () => Promise<void>): Promise<void> {
    const mine = [name, this.#holder];
    const taken = await this.sql.query(
      `insert into leases values ($1, $2, now() + ${TERM})
       on conflict (name) do update set holder = $2, expires_at = excluded.expires_at
       where leases.holder = $2 or leases.expires_at < now() returning name`,
      mine,
    );
    if (taken.length === 0) return;
    const renew = `update leases set expires_at = now() + ${TERM} where name = $1 and holder = $2`;
    // If the store is away, the work's own next statement reports it.
    const renewal = setInterval(() => this.sql.query(renew, mine).catch(() => {}), RENEW_MS).unref();
    try {
      await work();
    } finally {
      clearInterval(renewal);
      await this.sql.query('delete from leases where name = $1 and holder = $2', mine);
    }
  }

  async releaseAll(): Promise<void> {
    await this.sql.query('delete from leases where holder = $1', [this.#holder]);
  }
}
