import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { PGlite, type Transaction } from '@electric-sql/pglite';
import type { ClientBase } from 'pg';
import { messageOf, UserError } from '../config/errors.js';
import { guardRoom, ROOM_NEEDED_MB } from './disk-room.js';
import { lockFolder } from './folder-lock.js';
import { migrate, needsMigrating } from './migrate.js';
import { borrowStore, lendStore } from './shared-store.js';
import { COLUMN_PARSERS, type Sql, type Store } from './store.js';

// PostgreSQL's classes of error for failed input or output, and for corruption.
const DAMAGE = /^(58|XX)/;
const READ_ONLY = '25006';

function unreadable(folder: string | undefined, cause: unknown): UserError {
  if (cause instanceof UserError) return cause;
  // The engine's file system throws bare objects, and its aborts end in advice for its own developers.
  const problem =
    cause instanceof Error || typeof cause === 'string'
      ? messageOf(cause).split(/\n|\. Build with/)[0]
      : 'a file failed';
  return new UserError(
    `The embedded store in ${folder} cannot be read: ${problem}. Check that the disk has room and that the files are yours. ` +
      'If so, it is damaged: move the folder aside, then restore a backup, or start afresh without its history and audit log.',
  );
}

function statementsOn(database: PGlite | Transaction, folder?: string): Sql {
  return {
    async query<Row>(text: string, params?: unknown[]) {
      try {
        return (await database.query<Row>(text, params)).rows;
      } catch (error) {
        const { code = '' } = error as { code?: string };
        if (code === READ_ONLY)
          throw new UserError(`The disk that holds ${folder} has under ${ROOM_NEEDED_MB} MB free. Make room on it.`);
        throw DAMAGE.test(code) ? unreadable(folder, error) : error;
      }
    },
  };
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
  if (existsSync(path.join(dataDir, 'PG_VERSION'))) return dataDir;
  // Without that file, the engine would make a new database over the old one.
  if (existsSync(dataDir) && readdirSync(dataDir).length > 0) throw unreadable(folder, 'store/PG_VERSION is missing');
  const draft = `${dataDir}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create({ dataDir: draft })).close();
  renameSync(draft, dataDir);
  return dataDir;
}

async function openDatabase(folder: string | undefined): Promise<Store> {
  const database = await PGlite.create({ dataDir: folder && (await dataIn(folder)), parsers: COLUMN_PARSERS });
  const checkRoom = folder ? guardRoom(database, folder) : async () => {};
  const store: Store = {
    query: (text, params) => checkRoom().then(() => statementsOn(database, folder).query(text, params)),
    transaction: (work) => checkRoom().then(() => database.transaction((one) => work(statementsOn(one, folder)))),
    close: () => database.close(),
  };
  try {
    if (await needsMigrating(store)) await migrate(asClient(database));
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}

async function besideItsHolder(folder: string, lends: boolean): Promise<Store> {
  const store = lends ? undefined : await borrowStore(folder);
  if (!store) {
    throw new UserError(
      `Another process is using the embedded store in ${folder}. Only "serve" shares it, with commands of the same user. ` +
        'Wait or stop it, or set DATABASE_URL to a PostgreSQL database that both can share.',
    );
  }
  if (await needsMigrating(store))
    throw new UserError(`An older Driftwatch is serving the store in ${folder}. Restart it, so that it is upgraded.`);
  return store;
}

/** Without a folder the store lives in memory. A process that `lends` it lets commands use it meanwhile. */
export async function openEmbeddedStore(folder?: string, lends = false): Promise<Store> {
  if (folder === undefined) return openDatabase(folder);
  const unlock = await lockFolder(folder);
  if (!unlock) return besideItsHolder(folder, lends);
  try {
    const own = await openDatabase(folder);
    const store = lends ? await lendStore(own, folder) : own;
    return { ...store, close: () => store.close().finally(unlock) };
  } catch (error) {
    unlock();
    throw unreadable(folder, error);
  }
}
