import { type Day, trailing } from '../days/days.js';
import { subjectsIn } from '../measures/columns.js';
import { baseRate } from '../measures/performance/base-rate.js';
import { gap } from '../measures/performance/gap.js';
import { realised } from '../measures/performance/realised.js';
import type { Timeline, Track } from '../measures/timeline.js';
import { cached, memo } from '../plumbing/memo.js';
import { evaluate } from './evaluate.js';
import { CALM_SEVERITY, isJudged } from './result.js';
import { spanLengths } from './spans.js';
import { raisesAlerts } from './thresholds.js';
import { viewOf } from './view.js';

const weeks = memo((_lineage: Track) => new Map<Day, boolean>());

/** Whether the labels of the week that ends on `to` show a model that works, by the thresholds in force. */
export function performedWell(timeline: Timeline, lineage: Track, to: Day): boolean {
  return cached(weeks(lineage), to, () => {
    const [length = 7] = spanLengths(lineage, [7]);
    const view = viewOf(timeline, lineage, trailing(to, length), { matureThrough: to, withoutBlocked: true });
    const results = [realised, gap, baseRate].flatMap((check) =>
      evaluate(
        { ...view, timeline: { ...timeline, labelFailure: undefined } },
        check,
        subjectsIn(lineage, check).filter((subject) => raisesAlerts(lineage, check, subject)),
      ),
    );
    return (
      results.some((result) => result.check === 'realised' && isJudged(result)) &&
      results.every(({ status, severity = 0 }) => status !== 'breach' && severity < CALM_SEVERITY)
    );
  });
}
