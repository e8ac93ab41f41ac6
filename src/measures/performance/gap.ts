import { taskOf } from '../../estimate/tasks.js';
import { memo } from '../../plumbing/memo.js';
import { type Bounds, type Case, type Check, notEvaluable, type Reading, type View, type Window } from '../check.js';
import type { Track } from '../timeline.js';
import {
  goodness,
  isHeadline,
  measureOr,
  optimism,
  realisedIn,
  type Standing,
  standingOf,
  totalVariance,
  whyNoEstimate,
  whyNotRealised,
  Z_95,
} from './standing.js';

// With about this many rows of the rarer class, or fewer, the gap has a long tail that its standard error misses.
const FEW_EVENTS = 20;

interface Gap {
  difference: number;
  variance: number;
  events: number;
  seenVariance: number;
}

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

function measure(view: View, metric: string): Reading {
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
  const sampling = variance + (found.variance * rows) / standing.frozen.rows;
  const tailAllowance = (sampling * FEW_EVENTS) / Math.max(1, found.events);
  const reach = Z_95 * Math.sqrt(sampling);
  const [now, before] = [measureOr(realisedIn(track, profile)(metric)), measureOr(standing.realised(metric))];
  const loss = goodness(metric) * ((before?.value ?? Number.NaN) - (now?.value ?? Number.NaN));
  const size = taskOf(track.model).matters(before?.value ?? 0).gap;
  const byChance = now && before ? Z_95 * Math.sqrt(totalVariance(now) + totalVariance(before)) : 0;
  const isAsGood = loss < Math.max(size / 2, Math.abs(value) / 3, byChance);
  return {
    // Easier rows promise more. If they give no more, the model is still as good as the one that was accepted.
    harmless: isAsGood ? 'the model does about as well as in the reference' : undefined,
    size,
    value,
    rows,
    reference: 0,
    samplingVariance: sampling + tailAllowance,
    tailAllowance,
    interval: [value - reach, value + reach],
  };
}

const matters = ({ subject, seen: { size = 0 } }: Case): Bounds =>
  goodness(subject) > 0 ? { above: size } : { below: -size };

export const gap: Check = {
  id: 'gap',
  layer: 5,
  subject: 'metric',
  unit: 'share',
  spans: [1, 7, 28],
  needsMatureLabels: true,
  bySegment: true,
  builtIn: {
    opensReview: true,
    matters,
    anchored: true,
  },
  alerts: isHeadline,
  measure,
};
