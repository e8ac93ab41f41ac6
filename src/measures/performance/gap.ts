import { taskOf } from '../../estimate/tasks.js';
import { memo } from '../../plumbing/memo.js';
import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { subjectsFor } from '../columns.js';
import type { Track } from '../timeline.js';
import { comparableLength, type Residual, type Window, wobble } from '../variation.js';
import {
  goodness,
  isHeadline,
  isWellLabelled,
  measureOr,
  optimism,
  realisedIn,
  type Standing,
  standingOf,
  whyNoEstimate,
  whyNotRealised,
  Z_95,
} from './standing.js';

// With fewer rows of the rarer class, the gap's distribution is too skewed for its standard error, so it needs more.
const FEWEST_EVENTS = 100;

type Gap = Residual & { events: number; seenVariance: number };

const gapsIn = memo((window: Window, track: Track): ((metric: string) => Gap | string) => {
  const standing = standingOf(track) as Standing;
  const expectedIn = standing.frozen.score({ profile: window.profile, labelledOnly: true });
  return (metric) => {
    const [expected, truth] = [expectedIn(metric), realisedIn(track, window.profile)(metric)];
    if (typeof truth === 'string') return truth;
    if (typeof expected === 'string') return expected;
    return {
      difference: expected.value - truth.value - optimism(standing, metric),
      variance: expected.labelVariance,
      events: expected.events,
      seenVariance: truth.labelVariance - expected.rowVariance,
    };
  };
});

/** The frozen estimate less the truth, less that difference in the reference. The track must have a standing. */
export const gapIn = (track: Track, window: Window, metric: string): Gap | string => gapsIn(window, track)(metric);

/** How far the frozen estimate and the truth drifted apart between the reference's own windows, beyond sampling. */
function gapWobble(view: View, metric: string): number {
  return wobble(view, `gap ${metric}`, (window) => {
    const found = isWellLabelled(window.profile) ? gapIn(view.track, window, metric) : undefined;
    return typeof found === 'string' ? undefined : found;
  });
}

function read(view: View, metric: string): Reading {
  const { track, profile } = view;
  const unmeasured = whyNotRealised(view) ?? whyNoEstimate(view);
  if (unmeasured) return unmeasured;
  const standing = standingOf(track) as Standing;
  const found = gapIn(track, view, metric);
  if (typeof found === 'string') return notEvaluable(found);
  const rows = profile.outcomes?.labelled as number;
  const value = found.difference;
  // A regression's errors have no bound, and one huge error is a wide spread, not a drift.
  const variance = Math.max(found.variance, track.baseline.layout.probabilities ? 0 : found.seenVariance);
  const sampling = Math.max(variance + (found.variance * rows) / standing.frozen.rows, 1e-12);
  const error = Math.sqrt(sampling);
  const measured = {
    value,
    rows,
    baseline: 0,
    surprise: Math.abs(value) / error,
    error,
    interval: [value - Z_95 * error, value + Z_95 * error] as [number, number],
  };
  if (!isHeadline(track, metric)) return measured;

  const z = Math.abs(value) / Math.sqrt(sampling + gapWobble(view, metric));
  const needed = found.events < FEWEST_EVENTS ? 6 : comparableLength(view) === 1 ? 4.25 : 3.5;
  const evidence = found.events < FEWEST_EVENTS / 5 ? 0 : z / needed;
  const matters = taskOf(track.model).matters(measureOr(standing.realised(metric))?.value ?? 0).gap;
  return { ...measured, rule: goodness(metric) > 0 ? { above: matters, evidence } : { below: -matters, evidence } };
}

export const gap: Check = {
  id: 'gap',
  spans: [1, 7, 28],
  needsMatureLabels: true,
  bySegment: true,
  builtIn: {
    limit: 'AUC is 0.015 worse than the scores promised, on 1, 7 or 28 mature days',
    regressionLimit: 'MAE is 10% worse than was expected of these rows, on 1, 7 or 28 mature days',
    why: 'The same inputs now lead to other outcomes. This is concept drift, which only labels can show.',
    action: 'Review for retraining on recent labels.',
    opensReview: true,
  },
  subjects: subjectsFor('gap'),
  alerts: isHeadline,
  read,
};
