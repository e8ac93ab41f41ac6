import { readFileSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';

/** Adds the variables of .env that are not already set. */
export function loadEnvFile(): void {
  // A Python virtual environment is often a folder of the same name.
  if (!statSync('.env', { throwIfNoEntry: false })?.isFile()) return;
  // Node's own loader would take a byte-order mark for part of the first name.
  const variables = parseEnv(new TextDecoder().decode(readFileSync('.env')));
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}
