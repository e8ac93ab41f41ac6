import { gateResults } from '../alerts/judge.js';
import type { Result } from '../alerts/result.js';
import { batchHistory } from '../alerts/spans.js';
import { UserError } from '../config/errors.js';
import { isPeriodic, type Model } from '../config/model.js';
import { type Day, dayAt } from '../days/days.js';
import { loadTimeline } from '../history/load-timeline.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { rowsOn, type Timeline } from '../measures/timeline.js';
import { noteGateRun } from '../store/blocked-batches.js';

/** One day's batch as it stands now, whether or not the day is over. It needs no labels. */
export function readBatch(sources: Sources, model: Model, day: Day, options: RunOptions): Promise<Timeline> {
  const only = { history: batchHistory(day), segments: false };
  return loadTimeline(sources, model, { from: day, to: day }, { ...options, recheck: 'gate', only });
}

/** Layer 1 on one day's batch. A block is left in the store for the bot to report. */
export async function runGate(sources: Sources, model: Model, day: Day, options: RunOptions): Promise<Result[]> {
  if (day > dayAt(options.now, model.timezone)) throw new UserError(`${day} has not begun in ${model.timezone}.`);
  const timeline = await readBatch(sources, model, day, options);
  const results = gateResults(timeline, day);
  const blocked = results.some(({ blocks }) => blocks);
  // The bot allows such a batch some days' leeway. A pipeline that asks has just scored, and must not be told that all is well.
  if (!blocked && rowsOn(timeline, day) === 0 && isPeriodic(model.cadence))
    throw new UserError(
      `${model.name} has no rows on ${day}, so there is no batch to check. Check the scoring job, or give the batch's day with --date.`,
    );
  await noteGateRun(sources.store, model.name, day, blocked);
  return results;
}
