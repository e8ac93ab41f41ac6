import type { Model } from '../config/model.js';
import { addDays, type Day, eachDay, earlier, type Span, spanLength } from '../profile/days.js';
import { MEMORY_DAYS } from './performance/training.js';
import { volumeHistory } from './quality/row-count.js';
import type { Track } from './timeline.js';

const LONGEST_SPAN = 84;
const FEWEST_WEEKLY_ROWS = 150;

/** A model with few rows is judged on longer spans, since a week of them would show nothing. */
export function spanLengths({ baseline }: Track, lengths: number[]): number[] {
  const weeklyRows =
    baseline.span && !baseline.ownSource ? (7 * baseline.whole.rows) / spanLength(baseline.span) : FEWEST_WEEKLY_ROWS;
  if (weeklyRows >= FEWEST_WEEKLY_ROWS) return lengths;
  return lengths.map((length) => (length === 7 ? 28 : length === 28 ? LONGEST_SPAN : length));
}

/** The earlier days that judging a span draws on. */
export function historyNeeded(model: Model, { from }: Span): Day[] {
  // A window that ends, or matures, in the span can start a month before.
  const volumes = volumeHistory(model.cadence, addDays(from, -31))[0] as Day;
  const labelled = model.labels ? addDays(from, -model.labels.delayDays - Math.max(LONGEST_SPAN, MEMORY_DAYS)) : from;
  return eachDay({ from: earlier(volumes, labelled), to: addDays(from, -1) });
}
