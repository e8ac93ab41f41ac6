import type { Model } from '../config/model.js';
import { addDays, type Day, eachDay, type Span, spanLength, trailing } from '../days/days.js';
import type { Check } from '../measures/check.js';
import type { Track } from '../measures/timeline.js';

const LONGEST_SPAN = 84;
const FEWEST_WEEKLY_ROWS = 150;

const MEMORY = { quality: 91, others: 371 };
// The oldest lesson remembered was itself measured against the weeks before it.
const LEAD_DAYS = { quality: 28, others: 49 };

/** A model with few rows, or a batch a month, is judged on longer spans. */
export function spanLengths(track: Track, lengths: number[]): number[] {
  const { span, ownSource, whole } = track.baseline;
  const isThin = span && !ownSource && (7 * whole.rows) / spanLength(span) < FEWEST_WEEKLY_ROWS;
  const week = isThin ? 28 : 7;
  const month = isThin || track.model.cadence === 'monthly' ? LONGEST_SPAN : 28;
  return lengths.map((length) => (length === 7 ? week : length === 28 ? month : length));
}

/** How long a measure's history teaches. Drift remembers the same season a year ago; a gate must stay quick. */
export const memoryDays = ({ layer }: Check): number => (layer === 1 ? MEMORY.quality : MEMORY.others);

/** The earlier days that checking one batch draws on. */
export const batchHistory = (day: Day): Day[] =>
  eachDay(trailing(addDays(day, -1), MEMORY.quality + LEAD_DAYS.quality));

/** The earlier days that judging a span draws on. */
export function historyNeeded(model: Model, { from }: Span): Day[] {
  return eachDay(trailing(addDays(from, -1), MEMORY.others + LEAD_DAYS.others + (model.labels?.delayDays ?? 0)));
}
