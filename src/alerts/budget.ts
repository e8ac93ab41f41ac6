import { probit } from 'simple-statistics';
import type { Check } from '../measures/check.js';
import { subjectsIn } from '../measures/columns.js';
import { ALL_CHECKS } from '../measures/registry.js';
import type { Track } from '../measures/timeline.js';
import { memo } from '../plumbing/memo.js';
import { total } from '../stats/arrays.js';

/**
 * The false alerts a year that one model's built-in limits would raise between them if every measure strayed like a
 * normal. Real ones stray further, so this is set at a third of the one a year that is aimed at.
 */
const FALSE_ALERTS_A_YEAR = 0.35;
// Column checks can stop a pipeline. Volume is noisy, and yet must show a part batch on its one day.
const WEIGHTS = { ofColumn: 0.1, ofWholeModel: 5, other: 1 };

const alerting = (track: Track, check: Check): number =>
  check.builtIn ? subjectsIn(track, check).filter((subject) => check.alerts?.(track, subject) ?? true).length : 0;

const weightOf = ({ subject, ofWholeModel }: Check): number =>
  WEIGHTS[ofWholeModel ? 'ofWholeModel' : subject === 'column' ? 'ofColumn' : 'other'];

/** The false alerts a year that fall to one subject of a check, on spans of one length. */
const yearlyShare = memo((track: Track, check: Check): number => {
  const weights = total(ALL_CHECKS.map((other) => (alerting(track, other) > 0 ? weightOf(other) : 0)));
  const limits = Math.max(1, alerting(track, check)) * check.spans.length;
  return (FALSE_ALERTS_A_YEAR * weightOf(check)) / weights / limits;
});

/** How many standard deviations a value must be out. Checks share the budget, and each splits its part among its limits. */
export function deviationsNeeded(track: Track, check: Check, length: number): number {
  // Overlapping spans cross a limit together.
  const chances = 365 / Math.sqrt(length);
  return -probit(yearlyShare(track, check) / chances / 2);
}
