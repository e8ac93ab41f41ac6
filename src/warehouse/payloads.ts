import { binCount, binsAt, type Layout } from '../profile/layout.js';
import type { Sample } from '../profile/profile.js';

const parseList = (payload: unknown): (number | null)[] => JSON.parse(`[${payload}]`);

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
  const width = columns.length + 2;
  const field = (offset: number): (number | null)[] => {
    const picked: (number | null)[] = [];
    for (let index = offset; index < values.length; index += width) picked.push(values[index] as number | null);
    return picked;
  };
  const bins = columns.map((column, offset) => {
    const count = binCount(binsAt(layout, column));
    return field(offset).map((bucket) => (bucket === null || bucket > count ? -1 : bucket - 1));
  });
  return { bins, predicted: field(width - 2) as number[], outcome: field(width - 1) };
}
