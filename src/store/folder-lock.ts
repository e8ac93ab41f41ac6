import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../config/errors.js';

function isRunning(pid: number): boolean {
  try {
    // In a container, the process that replaces a killed one often has the same id.
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Two processes in one embedded store would corrupt it. Returns the function that lets go. */
export function lockFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true });
  const file = path.join(folder, 'lock');
  try {
    writeFileSync(file, String(process.pid), { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const holder = Number(readFileSync(file, 'utf8'));
    if (isRunning(holder)) {
      throw new UserError(
        `Process ${holder} is using the embedded store in ${folder}, which serves one process at a time. ` +
          'Stop it, or set DATABASE_URL to a PostgreSQL database that both can share. ' +
          `If that process is not Driftwatch, delete ${file}.`,
      );
    }
    rmSync(file, { force: true });
    return lockFolder(folder);
  }
  return () => rmSync(file, { force: true });
}
