import type { Source } from '../config/model.js';

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const standardQuote = (value: string): string => `'${value.replaceAll("'", "''")}'`;

/** Written with an exponent, which engines that have decimal literals read as a double. */
export const double = (value: number): string => value.toExponential();

/** The line breaks keep a trailing comment in the user's SQL from swallowing ours. */
export const enclosed = (sql: string): string => `(\n${sql}\n)`;

export function tableOrQuery(source: Source): string {
  if (source.kind === 'file') throw new Error('Files are read by the file engine.');
  return source.kind === 'table' ? source.table.split('.').map(identifier).join('.') : enclosed(source.sql);
}

/** How many of the ascending `limits` are at or below `value`, as a binary search. A null value gives them all. */
export function searchCase(value: string, limits: string[], low = 0, high = limits.length): string {
  if (low === high) return String(low);
  const middle = (low + high) >> 1;
  const [under, over] = [searchCase(value, limits, low, middle), searchCase(value, limits, middle + 1, high)];
  return `case when ${value} < ${limits[middle]} then ${under} else ${over} end`;
}

/** The position of `value` among `options`, or their count for any other value. */
export function positionCase(value: string, options: string[]): string {
  if (options.length === 0) return '0';
  return `case ${value} ${options.map((option, index) => `when ${option} then ${index}`).join(' ')} else ${options.length} end`;
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
