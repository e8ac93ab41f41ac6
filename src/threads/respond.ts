import type { Turn } from '../bot/context.js';
import type { Model } from '../config/model.js';
import type { Trouble } from '../incidents/incident.js';
import { advanceMutes, withMutes } from '../incidents/mutes.js';
import type { Seen } from '../incidents/news.js';
import { type ModelState, saveState } from '../store/model-states.js';
import { trackIncident } from './track-incident.js';
import { trackReview } from './track-review.js';

export function troubleOf({ progress, failure, mutes }: ModelState): Trouble {
  return {
    findings: withMutes(progress?.findings ?? [], mutes),
    diagnosis: progress?.diagnosis,
    failure: failure?.lasting ? failure.message : undefined,
    labelFailure: progress?.labelOutage?.message,
  };
}

/** Saves a model's state, and brings its incident and its review into line with it. */
export async function respond(
  turn: Turn,
  model: Model,
  given: ModelState,
  run: Omit<Seen, 'woken' | 'worsened'> = { passed: [], revised: [], rulesChanged: false },
): Promise<void> {
  const { kept, woken, worsened } = advanceMutes(given.mutes, given.progress?.findings ?? [], turn.now);
  const state = { ...given, mutes: kept };
  const trouble = troubleOf(state);
  await saveState(turn.sql, model.name, state);
  const passed = withMutes(run.passed, kept).filter(({ mute }) => !mute);
  await trackIncident(turn, model, trouble, state.progress?.standing, { ...run, passed, woken, worsened });
  await trackReview(turn, model, state, trouble);
}
