import type { Model } from '../../config/model.js';
import type { Estimator, WeightedDay } from '../../estimate/task.js';
import { addDays, type Day, daysBetween, eachDay, trailing } from '../../profile/days.js';
import { total } from '../../stats/arrays.js';
import { memo } from '../../stats/memo.js';
import type { View } from '../check.js';
import type { Track } from '../timeline.js';
import { isWellLabelled, type Standing } from './standing.js';

const WINDOW_DAYS = { day: 7, week: 7, month: 30 };
const HALF_LIFE_WINDOWS = 3;
const REFERENCE_WINDOWS = 4;

const halfLife = (model: Model): number => HALF_LIFE_WINDOWS * WINDOW_DAYS[model.window];

/** How far back from the last mature day the estimator learns. Older days would weigh under a sixteenth. */
export const memoryDays = (model: Model): number => 4 * halfLife(model);

/** The last day whose labels were mature when the span ended. */
export const matureAtEnd = ({ track, span }: View): Day => addDays(span.to, -(track.model.labels?.delayDays ?? 0));

function trainingDays(view: View, standing: Standing, through: Day): WeightedDay[] {
  const { track } = view;
  const { model, baseline } = track;
  const referenceEnd = baseline.ownSource ? undefined : baseline.span?.to;
  const decay = (day: Day): number => 0.5 ** (daysBetween(day, through) / halfLife(model));
  const matured = eachDay(trailing(through, memoryDays(model))).flatMap((day) => {
    const profile = day > (referenceEnd ?? '') ? track.days.get(day) : undefined;
    const usable = profile && isWellLabelled(profile) && !view.timeline.feedEndsEarly.has(day) && !view.isBlocked(day);
    return usable ? { day, profile, weight: decay(day) } : [];
  });
  const [first] = matured;
  if (!first) return [];
  const rowsPerDay = total(matured.map(({ profile }) => profile.rows)) / (daysBetween(first.day, through) + 1);
  const share = Math.min(1, (REFERENCE_WINDOWS * WINDOW_DAYS[model.window] * rowsPerDay) / standing.frozen.rows);
  return [...standing.days.map((profile) => ({ profile, weight: share * decay(first.day) })), ...matured];
}

const latestFit = memo((_track: Track): { through?: Day; estimator?: Estimator } => ({}));

/** The estimator that has learned from every label mature through a day, or the frozen one where there are none. */
export function estimatorThrough(view: View, standing: Standing, through: Day): Estimator {
  const latest = latestFit(view.track);
  if (latest.through !== through) {
    const days = trainingDays(view, standing, through);
    Object.assign(latest, { through, estimator: days.length > 0 ? standing.frozen.refit(days) : standing.frozen });
  }
  return latest.estimator as Estimator;
}
