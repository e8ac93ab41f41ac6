import pLimit from 'p-limit';
import { messageOf, UserError } from '../config/errors.js';
import type { Source } from '../config/model.js';
import { cached } from '../plumbing/memo.js';
import type { Engine } from './engine.js';

export interface Warehouses {
  /** Connects on first use. */
  engineFor(source: Source): Promise<Engine>;
  close(): Promise<void>;
}

const FILE_TIMEOUT_MS = 600_000;

// Drivers load on demand, since start-up time is most of a small command's cost.
async function connect(source: Source): Promise<Engine> {
  if (source.kind === 'file') return (await import('./duckdb/engine.js')).openDuckDb(FILE_TIMEOUT_MS);
  if (source.warehouse.url.startsWith('trino:')) return (await import('./trino/engine.js')).openTrino(source.warehouse);
  return (await import('./postgres/engine.js')).openPostgres(source.warehouse);
}

const ADVICE: [RegExp, string][] = [
  [/statement timeout|time limit/i, 'Index the time column, or raise the warehouse\'s "timeout".'],
  [/maximum execution time/, 'Use Parquet, fewer files or simpler SQL, or load the rows into a warehouse.'],
  [/conflict with recovery/, 'Raise max_standby_streaming_delay on the replica, or turn on hot_standby_feedback.'],
  [/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|connection timeout/, 'Check its host and port, and that it is running.'],
  [
    /authentication failed|(role|database) ".*" does not exist|Invalid URL/,
    'Check the user, password and database in its address.',
  ],
  [/certificate/, "Name its authority's certificate in the address, as sslrootcert for PostgreSQL or ca for Trino."],
];

function adviceOn(error: unknown): string {
  const advice = ADVICE.find(([pattern]) => pattern.test(withoutValues(messageOf(error))));
  return advice ? ` ${advice[1]}` : '';
}

/** A failed conversion quotes the row's value, which must not reach Slack or the audit log. */
function withoutValues(message: string): string {
  if (!/invalid input|out of range|conver|cast|pars/i.test(message)) return message;
  return (message.split('\n')[0] as string).replace(/(["']).*(?:\1|$)/, '"…"').replace(/(cast to \w+): .*/i, '$1');
}

/** Caps how many statements run at once, and names the warehouse in their failures. */
function supervised(engine: Engine, source: Source, onSql?: (sql: string) => void): Engine {
  // One statement over files already uses every core.
  const [name, connections] =
    source.kind === 'file' ? ['the files', 1] : [`warehouse "${source.warehouse.name}"`, source.warehouse.connections];
  const limit = pLimit(connections);
  const supervise = <T>(run: () => Promise<T>, sql?: string): Promise<T> =>
    limit(async () => {
      if (sql) onSql?.(sql);
      try {
        return await run();
      } catch (error) {
        if (error instanceof UserError) throw error;
        throw new UserError(
          `Could not read ${name}: ${withoutValues(messageOf(error)).replace(/\.$/, '')}.${adviceOn(error)}`,
        );
      }
    });
  const { describe, query, narrows } = engine;
  return {
    ...engine,
    describe: (sql) => supervise(() => describe(sql), sql),
    query: (sql) => supervise(() => query(sql), sql),
    narrows: narrows && ((relation, condition) => supervise(() => narrows(relation, condition))),
  };
}

export function openWarehouses({ onSql }: { onSql?: (sql: string) => void } = {}): Warehouses {
  const engines = new Map<string, Promise<Engine>>();
  return {
    engineFor: (source) =>
      cached(engines, source.kind === 'file' ? '' : source.warehouse.name, async () =>
        supervised(await connect(source), source, onSql),
      ),
    async close() {
      await Promise.allSettled([...engines.values()].map(async (engine) => (await engine).close()));
    },
  };
}
