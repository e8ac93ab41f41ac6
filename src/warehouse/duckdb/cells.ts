import { UserError } from '../../config/errors.js';

export type Run = (sql: string) => Promise<unknown[][]>;

/** A column of the table `cells`, which holds every file's rows as text, each with its `file` and `place`. */
export interface TextColumn {
  name: string;
  sql: string;
}

export const nameKey = (name: string): string => name.trim().toLowerCase();

/** Refuses the first value that meets a condition, saying where it is. */
export async function refuseWhere(run: Run, column: TextColumn, condition: string, problem: string): Promise<void> {
  const [found] = await run(`select file, place, ${column.sql} from cells where ${condition} limit 1`);
  if (!found) return;
  const [file, place, value] = found;
  throw new UserError(`${file}, row ${place}: "${String(value).slice(0, 60)}" in column "${column.name}" ${problem}`);
}
