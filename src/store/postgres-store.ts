import pg from 'pg';
import { messageOf, UserError } from '../config/errors.js';
import { migrate, needsMigrating } from './migrate.js';
import { COLUMN_PARSERS, type Sql, type Store } from './store.js';

function statementsOn(client: pg.Pool | pg.PoolClient): Sql {
  return { query: async (text, params) => (await client.query(text, params)).rows };
}

function whyNotOpened(error: unknown): UserError {
  // The migration library puts a stack trace in its message.
  const [problem = ''] = messageOf(error).split('\n');
  const fix = /permission denied/.test(problem) ? 'Grant CREATE on its schema to the role in' : 'Check';
  return new UserError(`Cannot open the store: ${problem}. ${fix} DATABASE_URL.`);
}

export async function openPostgresStore(connectionString: string): Promise<Store> {
  // pg would take any other text for the name of a database on a host called "base".
  if (!/^postgres(ql)?:\/\//.test(connectionString)) throw new UserError('DATABASE_URL must start with postgres://.');
  const pool = new pg.Pool({
    connectionString,
    application_name: 'driftwatch',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // A connection that has gone silent would hold its work for ever. This is longer than a wait for `inTurn`.
    query_timeout: 45_000,
    // Dates are read as ISO 8601, whatever the server's locale would write.
    onConnect: (client) => client.query("set datestyle = 'ISO'"),
    types: {
      getTypeParser: (oid: number) => COLUMN_PARSERS[oid] ?? pg.types.getTypeParser(oid),
    } as pg.CustomTypesConfig,
  });
  // A lost connection fails the query that is using it. Without listeners it would also end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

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
    ...statementsOn(pool),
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
    throw error instanceof UserError ? error : whyNotOpened(error);
  }
  return store;
}
