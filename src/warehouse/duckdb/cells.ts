import { UserError } from '../../config/errors.js';
import type { ColumnUse, Reading } from '../engine.js';

export type Run = (sql: string) => Promise<unknown[][]>;

/** A column of the table `cells`, which holds every file's rows as text, each with its `file` and `place`. */
export interface TextColumn {
  name: string;
  sql: string;
}

export const nameKey = (name: string): string => name.trim().toLowerCase();

export const usesByKey = ({ uses }: Reading): Map<string, ColumnUse> =>
  new Map(uses.map(([name, use]) => [nameKey(name), use]));

/** Any other column that one file lacks shows as missing values. Without a time or an id, its rows would not show at all. */
export function refuseLacking(files: { name: string; keys: string[] }[], uses: Map<string, ColumnUse>): void {
  for (const [key, use] of uses) {
    if ((use !== 'time' && use !== 'key') || !files.some(({ keys }) => keys.includes(key))) continue;
    const lacking = files.find(({ keys }) => !keys.includes(key));
    if (lacking) throw new UserError(`${lacking.name} has no column "${key}", as the other files do. Add it.`);
  }
}

/** Refuses the first value that meets a condition, saying where it is. */
export async function refuseWhere(run: Run, column: TextColumn, condition: string, problem: string): Promise<void> {
  const [found] = await run(`select file, place, ${column.sql} from cells where ${condition} limit 1`);
  if (!found) return;
  const [file, place, value] = found;
  throw new UserError(`${file}, row ${place}: "${String(value).slice(0, 60)}" in column "${column.name}" ${problem}`);
}
