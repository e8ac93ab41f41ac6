import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import { messageOf, UserError } from '../config/errors.js';

/** Refuses before the work is done, not after. */
export function outArgument(file: string): string {
  if (!existsSync(path.dirname(file))) throw new InvalidArgumentError(`There is no folder ${path.dirname(file)}.`);
  return file;
}

export async function saveAs(file: string, text: string): Promise<void> {
  await writeFile(file, text).catch((error: unknown) => {
    throw new UserError(`Cannot write ${file}: ${messageOf(error)}. Give --out another file.`);
  });
  process.stderr.write(`Wrote ${file}\n`);
}
