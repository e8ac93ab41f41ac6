import type { Model } from '../config/model.js';
import { addDays, type Day, eachDay, earlier, type Span, spanLength } from '../days/days.js';
import { lumpiness } from '../measures/lumpiness.js';
import { MEMORY_DAYS } from '../measures/performance/training.js';
import { volumeHistory } from '../measures/quality/row-count.js';
import type { Track } from '../measures/timeline.js';

const LONGEST_SPAN = 84;
const FEWEST_WEEKLY_ROWS = 150;

/** A model with few rows is judged on longer spans, and a lumpy one's drift on three days as well as on one. */
export function spanLengths(track: Track, lengths: number[]): number[] {
  const { span, ownSource, whole } = track.baseline;
  const isThin = span && !ownSource && (7 * whole.rows) / spanLength(span) < FEWEST_WEEKLY_ROWS;
  const stretched = lengths.map((length) =>
    isThin && length === 7 ? 28 : isThin && length === 28 ? LONGEST_SPAN : length,
  );
  return lengths.includes(1) && !lengths.includes(3) && lumpiness(track) > 1 ? [...stretched, 3] : stretched;
}

/** The earlier days that judging a span draws on. */
export function historyNeeded(model: Model, { from }: Span): Day[] {
  // A window that ends, or matures, in the span can start a month before.
  const volumes = volumeHistory(model.cadence, addDays(from, -31))[0] as Day;
  const labelled = model.labels ? addDays(from, -model.labels.delayDays - Math.max(LONGEST_SPAN, MEMORY_DAYS)) : from;
  return eachDay({ from: earlier(volumes, labelled), to: addDays(from, -1) });
}
