import { toExplain } from '../alerts/blocks.js';
import { breachesOn, type ReplayedDay } from '../alerts/replay.js';
import type { Day } from '../days/days.js';
import { beginningOf } from '../explain/diagnose.js';
import { isBlocking } from '../incidents/findings.js';
import type { Timeline } from '../measures/timeline.js';

/** When the open break in the data, and the open change, began. Each is dated once, on the day that it is found. */
export interface Onsets {
  broken?: Day;
  change?: Day;
}

export function advanceOnsets(before: Onsets, timeline: Timeline, replayed: ReplayedDay): Onsets {
  const { verdict, open } = replayed;
  const breaches = toExplain(timeline, breachesOn(replayed));
  const found = (isFound: boolean): Day | undefined =>
    isFound && breaches.length > 0 ? beginningOf(timeline, breaches) : undefined;
  return {
    broken: open.some(isBlocking) ? (before.broken ?? found(verdict.blocked)) : undefined,
    change: open.some(({ breach }) => !breach.blocks) ? (before.change ?? found(!verdict.blocked)) : undefined,
  };
}
