import type { Result } from '../alerts/result.js';
import type { DayResults } from '../alerts/signals.js';
import { isPeriodic } from '../config/model.js';
import { type DatedSpan, eachDay, type Span, spanOfDays, windowOf } from '../days/days.js';
import { rowsOn, type Timeline } from '../measures/timeline.js';
import { cached } from '../plumbing/memo.js';

/** What people call the rows in a span: the days of its weekly batches, or the months of its monthly ones. */
export function batchesIn(timeline: Timeline, span: Span): DatedSpan['batches'] {
  const { cadence } = timeline.model;
  const days = isPeriodic(cadence) ? eachDay(span).filter((day) => rowsOn(timeline, day) > 0) : [];
  if (days.length === 0) return undefined;
  const { from, to } = spanOfDays(days);
  if (cadence === 'weekly') return { from, to };
  return { from: windowOf(from, 'month').from, to: windowOf(to, 'month').to, monthly: true };
}

export function datedByBatch(timeline: Timeline, results: Result[]): Result[] {
  if (!isPeriodic(timeline.model.cadence)) return results;
  const known = new Map<string, DatedSpan['batches']>();
  return results.map((result) => ({
    ...result,
    batches: cached(known, result.from + result.to, () => batchesIn(timeline, result)),
  }));
}

/** A batch is in a different trailing span every day, but has one name. */
export function* withBatches<Judged extends DayResults>(
  timeline: Timeline,
  verdicts: Iterable<Judged>,
): Generator<Judged> {
  for (const verdict of verdicts) yield { ...verdict, results: datedByBatch(timeline, verdict.results) };
}
