import { type Account, accountOf } from '../account/account.js';
import type { Turn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import type { Failure } from '../incidents/incident.js';
import { advanceMutes, withMutes } from '../incidents/mutes.js';
import type { Seen } from '../incidents/news.js';
import { type ModelState, saveState } from '../store/model-states.js';
import { trackIncidents } from './track-incident.js';
import { trackReview } from './track-review.js';

/** A run that failed counts only once its retries have failed too. */
export function failureOf({ progress, failure }: ModelState): Failure | undefined {
  if (failure?.lasting) return { of: 'checks', message: failure.message };
  return progress?.labelOutage && { of: 'labels', message: progress.labelOutage.message };
}

export const accountIn = (model: Model, state: ModelState): Account =>
  accountOf(model, state.progress, { mutes: state.mutes, failure: failureOf(state) });

/** Saves a model's state, and brings its incidents and its review into line with it. */
export async function respond(
  turn: Turn,
  model: Model,
  given: ModelState,
  run: Omit<Seen, 'woken' | 'worsened'> = { ended: [], passed: [], revised: [], rulesChanged: false },
): Promise<void> {
  const { woken, worsened, ...responses } = advanceMutes(given, given.progress?.findings ?? [], run.ended, turn.now);
  const state = { ...given, ...responses };
  const account = accountIn(model, state);
  await saveState(turn.sql, model.name, state);
  const passed = withMutes(run.passed, state.mutes).filter(({ mute }) => !mute);
  await trackIncidents(turn, model, account, { ...run, passed, woken, worsened });
  await trackReview(turn, model, state, account);
}
