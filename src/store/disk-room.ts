import { statfsSync } from 'node:fs';
import type { PGlite } from '@electric-sql/pglite';

/** Two files of the write-ahead log. If one of those cannot be made, the engine hangs the whole process. */
export const ROOM_NEEDED_MB = 32;

/** The returned function makes the database read-only while its disk is nearly full, and writable once it is not. */
export function guardRoom(database: PGlite, folder: string): () => Promise<void> {
  let readOnly = false;
  return async () => {
    const { bavail, bsize } = statfsSync(folder);
    const isFull = bavail * bsize < ROOM_NEEDED_MB * 2 ** 20;
    if (isFull === readOnly) return;
    await database.exec(`set default_transaction_read_only = ${isFull}`);
    readOnly = isFull;
  };
}
