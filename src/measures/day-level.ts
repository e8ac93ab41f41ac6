import { memo } from '../plumbing/memo.js';
import { columnAt } from '../profile/profile.js';
import { FEWEST_ROWS } from './check.js';
import { type Compared, valuesIn } from './columns.js';
import type { Baseline } from './timeline.js';

const USUALLY = 0.9;
const FAR_IN_WIDTHS = 2;

const dailyValues = memo(({ days, layout }: Baseline, index: number): number[] => {
  const columns = [...days.values()].map((day) => columnAt(day, index)).filter((day) => valuesIn(day) >= FEWEST_ROWS);
  const constants = columns.flatMap(({ constant }) => constant ?? []);
  const applies = index >= layout.outputs && constants.length >= USUALLY * columns.length;
  return applies && new Set(constants).size > 1 ? constants : [];
});

/**
 * A feature such as the weekday or an exchange rate has one value a day, and different ones over the reference.
 * However many rows a day has, it is a single observation of such a feature.
 */
export const isDayLevel = (baseline: Baseline, index: number): boolean => dailyValues(baseline, index).length > 0;

/** Whether such a feature could take a value that the reference lacks by chance: a near number, or one more one-off category. */
export function mayBeNewByChance(baseline: Baseline, { index, bins, current, values }: Compared): boolean {
  const seen = dailyValues(baseline, index);
  if (seen.length === 0) return false;
  if (bins.type === 'categorical') return seen.some((value) => seen.indexOf(value) === seen.lastIndexOf(value));
  const [[low, high], mean] = [bins.usual, current.sum / values];
  return Math.max(low - mean, mean - high) < FAR_IN_WIDTHS * (high - low);
}
