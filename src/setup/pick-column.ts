import { suggest, UserError } from '../config/errors.js';
import { snake } from '../config/personal.js';
import type { ColumnFacts } from './column-facts.js';

/** The first column whose name fits the earliest pattern. */
export function pick(columns: ColumnFacts[], ...patterns: RegExp[]): ColumnFacts | undefined {
  return patterns.flatMap((pattern) => columns.filter(({ name }) => pattern.test(snake(name))))[0];
}

export function named(columns: ColumnFacts[], name: string | undefined): ColumnFacts | undefined {
  const found = columns.find((column) => column.name.toLowerCase() === name?.toLowerCase());
  if (found || name === undefined) return found;
  const names = columns.map((column) => column.name);
  throw new UserError(`There is no column "${name}". ${suggest(name, names)}`);
}
