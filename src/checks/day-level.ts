import { memo } from '../plumbing/memo.js';
import { columnAt } from '../profile/profile.js';
import { FEWEST_ROWS } from './check.js';
import { valuesIn } from './columns.js';
import type { Baseline } from './timeline.js';

const USUALLY = 0.9;

/**
 * A feature such as the weekday or an exchange rate has one value a day, and different ones over the reference.
 * However many rows a day has, it is a single observation of such a feature.
 */
export const isDayLevel = memo(({ days, layout }: Baseline, index: number): boolean => {
  const columns = [...days.values()].map((day) => columnAt(day, index)).filter((day) => valuesIn(day) >= FEWEST_ROWS);
  const constants = columns.flatMap(({ constant }) => constant ?? []);
  return index >= layout.outputs && constants.length >= USUALLY * columns.length && new Set(constants).size > 1;
});
