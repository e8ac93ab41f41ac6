import { gateResults } from '../checks/judge.js';
import { volumeHistory } from '../checks/quality/row-count.js';
import type { Result } from '../checks/result.js';
import { UserError } from '../config/errors.js';
import type { Model } from '../config/model.js';
import { type Day, dayAt } from '../profile/days.js';
import { loadTimeline } from './load-timeline.js';
import type { RunOptions, Sources } from './sources.js';

/** Layer 1 on one day's batch as it stands now, whether or not the day is over. It needs no labels. */
export async function runGate(sources: Sources, model: Model, day: Day, options: RunOptions): Promise<Result[]> {
  if (day > dayAt(options.now, model.timezone)) throw new UserError(`${day} has not begun in ${model.timezone}.`);
  const only = { history: volumeHistory(model.cadence, day), segments: false };
  return gateResults(
    await loadTimeline(sources, model, { from: day, to: day }, { ...options, recheck: 'gate', only }),
    day,
  );
}
