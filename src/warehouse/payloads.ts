import { shuffled } from '../profile/draws.js';
import { binCount, binsAt, type Layout } from '../profile/layout.js';
import type { Sample } from '../profile/profile.js';
import type { Dialect } from './engine.js';
import { chunks } from './sql-text.js';

/** Numbers as text, with commas between. */
export function listSql(dialect: Dialect, numbers: string[]): string {
  const fields = numbers.map((number) => `coalesce(cast(${number} as ${dialect.text}), 'null')`);
  // A function takes at most 100 arguments in PostgreSQL, and few more in Trino.
  return `concat_ws(',', ${chunks(fields, 90).map((some) => `concat_ws(',', ${some.join(', ')})`)})`;
}

export const parseList = (payload: unknown): (number | null)[] => JSON.parse(`[${payload}]`);

/** Calls back for each bin of a histogram, but not for its missing values. Returns all the rows that it lists. */
export function eachBin(payload: unknown, bins: number, visit: (bin: number, rows: number) => void): number {
  const pairs = parseList(payload) as number[];
  let listed = 0;
  for (let index = 0; index < pairs.length; index += 2) {
    const bin = (pairs[index] as number) - 1;
    const rows = pairs[index + 1] as number;
    if (bin >= 0 && bin < bins) visit(bin, rows);
    listed += rows;
  }
  return listed;
}

export function readSample(layout: Layout, columns: number[], payload: unknown): Sample {
  const values = parseList(payload);
  const width = columns.length + 1;
  const rows = values.length / width;
  const bins = columns.map((column, offset) => {
    const [count, found] = [binCount(binsAt(layout, column)), new Int16Array(rows)];
    for (let row = 0; row < rows; row++) {
      const bucket = values[row * width + offset] ?? 0;
      found[row] = bucket > count ? -1 : bucket - 1;
    }
    return found;
  });
  const outcome = new Float64Array(rows).map((_, row) => values[row * width + width - 1] ?? Number.NaN);
  return shuffled({ bins, outcome });
}
