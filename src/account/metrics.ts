import { evaluate } from '../alerts/evaluate.js';
import type { Result } from '../alerts/result.js';
import { viewOf } from '../alerts/view.js';
import { type Day, eachDay, type Span } from '../days/days.js';
import { datedByBatch } from '../explain/batches.js';
import type { Finding } from '../incidents/findings.js';
import type { Check } from '../measures/check.js';
import { estimated } from '../measures/performance/estimated.js';
import { gap } from '../measures/performance/gap.js';
import { realised } from '../measures/performance/realised.js';
import { segmentTracks, type Timeline } from '../measures/timeline.js';
import { isSame, type Measure, type Readings, spokenFor } from './readings.js';

export interface Performance {
  /** Estimated, realised and gap, for every metric and version. */
  metrics: Result[];
  /** The blocked days in their spans. A broken batch is no evidence of how good the model is. */
  leftOut: Day[];
}

export const PERFORMANCE_CHECKS: Check[] = [estimated, realised, gap];

/** Every metric, on the span that `spanOf` gives each check, and in each value of the segment `by`. */
export function measurePerformance(
  timeline: Timeline,
  spanOf: (check: Check) => Span | undefined,
  by?: string,
): Performance {
  const [metrics, leftOut]: [Result[], Set<Day>] = [[], new Set()];
  for (const check of PERFORMANCE_CHECKS) {
    const span = spanOf(check);
    if (!span) continue;
    for (const track of timeline.tracks) {
      for (const part of by === undefined ? [track] : segmentTracks(track, by)) {
        const view = viewOf(timeline, part, span, { matureThrough: timeline.matureThrough, withoutBlocked: true });
        for (const day of eachDay(span)) if (view.isBlocked(day)) leftOut.add(day);
        if (view.profile.rows > 0) metrics.push(...evaluate(view, check));
      }
    }
  }
  return { metrics: datedByBatch(timeline, metrics), leftOut: [...leftOut].sort() };
}

/** The other metrics on the headline's spans. One that has a reading of its own keeps it. */
export function performanceBeside(
  timeline: Timeline,
  ledger: Readings & Performance & { findings: Finding[] },
): Performance {
  const headlines = PERFORMANCE_CHECKS.flatMap(({ id }) => ledger.measures[id as Measure] ?? []);
  const spanOf = ({ id }: Check): Span | undefined =>
    headlines.find(({ check, value }) => check === id && value !== null);
  const { metrics, leftOut } = measurePerformance(timeline, spanOf);
  const spoken = [...headlines, ...spokenFor(ledger.findings, ledger)];
  const told = metrics.map((one) => spoken.find((other) => isSame(one, other) && one.version === other.version) ?? one);
  return { metrics: [...new Set([...headlines, ...told])].filter(({ value }) => value !== null), leftOut };
}
