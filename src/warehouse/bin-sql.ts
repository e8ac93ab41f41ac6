import { binsAt, type CategoryBins, LARGEST_VALUE, type Layout, type NumericBins } from '../profile/layout.js';
import { nextUp } from '../stats/next-up.js';
import type { Binning, Dialect } from './engine.js';
import type { Inspected } from './inspect.js';
import { levelKeySql } from './level-keys.js';
import { positionCase } from './sql-text.js';

export const NAME_LENGTH = 60;

/** Two more edges put NaN and the infinities in outer buckets of their own, so bucket `i + 1` is bin `i`. */
export function binning(index: number, edges: number[]): Binning {
  return { index, value: `c${index}`, edges: [nextUp(-LARGEST_VALUE), ...edges, LARGEST_VALUE] };
}

export const edgesAt = (layout: Layout, index: number): number[] => (binsAt(layout, index) as NumericBins).edges;

/** The bin of a category's value. */
export function levelSql({ engine, model }: Inspected, layout: Layout, index: number, text: string): string {
  const { dialect } = engine;
  const { levels } = binsAt(layout, index) as CategoryBins;
  return positionCase(
    levelKeySql(dialect, model, layout.salt, text),
    levels.map(({ key }) => dialect.quote(key)),
  );
}

export const looksUnlike = (dialect: Dialect, text: string, pattern: string): string =>
  `not (${dialect.matches(text, dialect.quote(pattern))})`;
