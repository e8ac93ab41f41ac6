import { existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { PGlite, type Transaction } from '@electric-sql/pglite';
import type { ClientBase } from 'pg';
import { lockFolder } from './folder-lock.js';
import { migrate, needsMigrating } from './migrate.js';
import { COLUMN_PARSERS, type Sql, type Store } from './store.js';

function statementsOn(database: PGlite | Transaction): Sql {
  return { query: async <Row>(text: string, params?: unknown[]) => (await database.query<Row>(text, params)).rows };
}

/** The part of a `pg` client that the migration runner uses. Only `exec` takes several statements at once. */
function asClient(database: PGlite): ClientBase {
  const query = async (text: string, params?: unknown[]): Promise<unknown> =>
    params ? database.query(text, params) : (await database.exec(text)).at(-1);
  return { query } as ClientBase;
}

/** A new database gets its name only once it is whole, so a kill cannot leave half of one. */
async function dataIn(folder: string): Promise<string> {
  const dataDir = path.join(folder, 'store');
  if (existsSync(dataDir)) return dataDir;
  const draft = `${dataDir}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create({ dataDir: draft })).close();
  renameSync(draft, dataDir);
  return dataDir;
}

/** Without a folder the store lives in memory. */
export async function openEmbeddedStore(folder?: string): Promise<Store> {
  const unlock = folder === undefined ? undefined : lockFolder(folder);
  const database = await PGlite.create({ dataDir: folder && (await dataIn(folder)), parsers: COLUMN_PARSERS });
  const store: Store = {
    ...statementsOn(database),
    transaction: (work) => database.transaction((transaction) => work(statementsOn(transaction))),
    close: () => database.close().finally(unlock),
  };
  try {
    if (await needsMigrating(store)) await migrate(asClient(database));
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}
