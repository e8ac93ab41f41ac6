import { taskOf } from '../../estimate/tasks.js';
import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { subjectsFor } from '../columns.js';
import { wobble } from '../variation.js';
import {
  interval,
  isHeadline,
  isWellLabelled,
  measureOr,
  realisedIn,
  standingOf,
  totalVariance,
  whyNotRealised,
  worseBy,
} from './standing.js';

export function readRealised(view: View, metric: string): Reading {
  const { track, profile } = view;
  const measure = whyNotRealised(view) ?? realisedIn(track, profile)(metric);
  if (typeof measure === 'string') return notEvaluable(measure);
  if ('status' in measure) return measure;
  const { value } = measure;
  const rows = profile.outcomes?.labelled as number;
  const shown = { value, rows, interval: interval(track, metric, value, totalVariance(measure)) };
  const standing = standingOf(track);
  const before = measureOr(standing?.realised(metric));
  if (!standing || !before) return { ...shown, surprise: 0, error: Math.sqrt(totalVariance(measure)) };

  // A few rows can all be right, or all wrong, and then show no variance of their own.
  const variance = Math.max(totalVariance(measure), (totalVariance(before) * standing.frozen.rows) / rows);
  const sampling = variance + totalVariance(before);
  const excess = isHeadline(track, metric)
    ? wobble(view, `realised ${metric}`, (window) => {
        const found = isWellLabelled(window.profile) ? measureOr(realisedIn(track, window.profile)(metric)) : undefined;
        return found && { difference: found.value - before.value, variance: totalVariance(found) };
      })
    : 0;
  const distance = Math.abs(value - before.value);
  const rule = worseBy(
    track,
    metric,
    before.value,
    taskOf(track.model).matters(before.value).realised,
    distance / Math.sqrt(sampling + excess) / 3.5,
  );
  return {
    ...shown,
    baseline: before.value,
    surprise: distance / Math.sqrt(sampling || 1e-24),
    error: Math.sqrt(variance),
    rule,
  };
}

export const realised: Check = {
  id: 'realised',
  spans: [7, 28],
  needsMatureLabels: true,
  bySegment: true,
  builtIn: {
    limit: 'AUC is 0.05 under the reference, on 7 or 28 mature days',
    regressionLimit: 'MAE is 20% over the reference, on 7 or 28 mature days',
    why: 'The labels show that the model does clearly worse than when it was accepted.',
    action: 'Review for retraining.',
    opensReview: true,
  },
  subjects: subjectsFor('realised'),
  alerts: isHeadline,
  read: readRealised,
};
