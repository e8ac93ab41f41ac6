import { closeSync, mkdirSync, openSync } from 'node:fs';
import path from 'node:path';
import { messageOf, UserError } from '../config/errors.js';

/**
 * Two processes in one embedded store would corrupt it. The kernel keeps this lock, so it holds across containers and
 * ends with its process. The file is never removed, or two processes could each lock a file of that name.
 * Returns the function that lets go, or nothing if another process has the lock.
 */
export async function lockFolder(folder: string): Promise<(() => void) | undefined> {
  try {
    const { tryLock } = await import('fs-native-extensions');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = openSync(path.join(folder, 'lock'), 'a', 0o600);
    if (tryLock(file)) return () => closeSync(file);
    closeSync(file);
    return undefined;
  } catch (error) {
    throw new UserError(
      `Cannot lock the embedded store in ${folder}: ${messageOf(error).split('\n')[0]}. ` +
        'It needs a local folder that you may write to, on macOS, Windows or Linux with glibc. Otherwise set DATABASE_URL.',
    );
  }
}
