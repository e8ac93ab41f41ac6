import { judgeAlerts } from '../alerts/judge.js';
import { verdictsOver } from '../alerts/replay.js';
import { thresholdsOf, UNWORDED } from '../alerts/thresholds.js';
import type { Span } from '../days/days.js';
import type { Timeline } from '../measures/timeline.js';
import { keepLedger, type LedgerDay } from './ledger.js';

/** Each day of a span as the bot would have had it under today's thresholds, starting with nothing open. */
export function replayLedger(timeline: Timeline, span: Span): Generator<LedgerDay> {
  const thresholds = thresholdsOf(timeline.model, UNWORDED).map((threshold) => ({ ...threshold, version: 1 }));
  const verdicts = verdictsOver(span, (day) => judgeAlerts(timeline, day));
  return keepLedger(timeline, verdicts, { thresholds });
}
