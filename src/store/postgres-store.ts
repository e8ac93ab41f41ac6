import pg from 'pg';
import { messageOf, UserError } from '../config/errors.js';
import { openPool } from '../plumbing/postgres-pool.js';
import { migrate, needsMigrating } from './migrate.js';
import { COLUMN_PARSERS, type Sql, type Store } from './store.js';

const SETTINGS: pg.PoolConfig = {
  connectionTimeoutMillis: 10_000,
  keepAlive: true,
  // A connection that has gone silent would hold its work for ever. This is longer than a wait for `inTurn`.
  query_timeout: 45_000,
  // Dates are read as ISO 8601, whatever the server's locale would write.
  onConnect: (client) => client.query("set datestyle = 'ISO'"),
  types: {
    getTypeParser: (oid: number) => COLUMN_PARSERS[oid] ?? pg.types.getTypeParser(oid),
  } as pg.CustomTypesConfig,
};

export function statementsOn(client: pg.PoolClient): Sql {
  return { query: async (text, params) => (await client.query(text, params)).rows };
}

function whyNotOpened(error: unknown): UserError {
  if (error instanceof UserError) return error;
  // The migration library puts a stack trace in its message.
  const [problem = ''] = messageOf(error).split('\n');
  const fix = /permission denied/.test(problem)
    ? 'Grant CREATE on its schema to the role in'
    : /certificate/.test(problem)
      ? "Check the host, and name its authority's certificate as sslrootcert, in"
      : 'Check';
  return new UserError(`Cannot open the store: ${problem}. ${fix} DATABASE_URL.`);
}

async function connectAndMigrate(url: string): Promise<Store> {
  const pool = openPool(url, SETTINGS);

  async function withClient<T>(work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    const client = await pool.connect();
    try {
      const value = await work(client);
      client.release();
      return value;
    } catch (error) {
      // Closing the connection rolls back whatever was under way.
      client.release(true);
      throw error;
    }
  }

  const store: Store = {
    query: (text, params) => withClient((client) => statementsOn(client).query(text, params)),
    transaction: (work) =>
      withClient(async (client) => {
        await client.query('begin');
        const value = await work(statementsOn(client));
        await client.query('commit');
        return value;
      }),
    close: () => pool.end(),
  };
  try {
    if (await needsMigrating(store)) await withClient(migrate);
  } catch (error) {
    await pool.end();
    throw error;
  }
  return store;
}

export async function openPostgresStore(url: string): Promise<Store> {
  // pg would take any other text for the name of a database on a host called "base".
  if (!/^postgres(ql)?:\/\//.test(url)) throw new UserError('DATABASE_URL must start with postgres://.');
  return connectAndMigrate(url).catch((error: unknown) => Promise.reject(whyNotOpened(error)));
}
