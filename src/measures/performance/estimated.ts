import type { Estimator, Measure } from '../../estimate/task.js';
import { taskOf } from '../../estimate/tasks.js';
import { memo } from '../../plumbing/memo.js';
import { mergeProfiles } from '../../profile/profile.js';
import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { reading } from '../columns.js';
import { measurePsi, PSI_LIMIT } from '../features/psi.js';
import { measureRealised, realised } from './realised.js';
import {
  bounded,
  goodness,
  interval,
  isHeadline,
  isTooBroken,
  measureOr,
  optimism,
  type Standing,
  standingOf,
  whyNoEstimate,
  whyNotRealised,
  worseBy,
} from './standing.js';
import { hasUsableLabels, learnedBy, matureAtEnd } from './training.js';

/** A metric's estimate, and the variance of what the estimator has learned. */
type Estimate = (metric: string) => (Measure & { fitVariance: number }) | string;

const fitVariance = (view: View, measure: Measure, { rows }: Estimator): number =>
  (measure.labelVariance * view.profile.rows) / rows;

const plainEstimate = memo((view: View): Estimate => {
  const { frozen } = standingOf(view.track) as Standing;
  const score = frozen.score({ profile: view.profile });
  return (metric) => {
    const measure = score(metric);
    return typeof measure === 'string' ? measure : { ...measure, fitVariance: fitVariance(view, measure, frozen) };
  };
});

/** Days whose labels were mature when the span ended count with their real labels. */
const bestEstimate = memo((view: View): Estimate => {
  const standing = standingOf(view.track) as Standing;
  const { estimator, drift } = learnedBy(view, standing);
  const known = view.days.flatMap(([day, profile]) =>
    day <= matureAtEnd(view) && hasUsableLabels(view, day, profile) ? profile : [],
  );
  const { layout } = view.track.baseline;
  const others = view.days.flatMap(([, day]) => (known.includes(day) ? [] : day));
  const profile = known.length > 0 ? mergeProfiles(layout, others) : view.profile;
  const score = estimator.score({ profile, known: known.length > 0 ? mergeProfiles(layout, known) : undefined });
  const unknown = profile.rows / view.profile.rows;
  return (metric) => {
    const measure = score(metric);
    if (typeof measure === 'string') return measure;
    const { departure, variance } = drift(metric);
    return {
      ...measure,
      value: measure.value - unknown * (optimism(standing, metric) + departure),
      labelVariance: unknown * measure.labelVariance,
      rowVariance: measure.rowVariance + (1 - unknown) * measure.labelVariance,
      fitVariance: unknown ** 2 * Math.max(variance, fitVariance(view, measure, estimator)),
    };
  };
});

function hasDrifted(view: View, feature: string): boolean {
  const seen = reading(view, feature, measurePsi);
  return 'level' in seen && (seen.level as number) ** 2 > PSI_LIMIT.watchAbove;
}

function measureEstimate(view: View, metric: string, estimateOf: (view: View) => Estimate): Reading {
  const { track } = view;
  const measure = whyNoEstimate(view) ?? estimateOf(view)(metric);
  if (typeof measure === 'string') return notEvaluable(measure);
  if ('status' in measure) return measure;
  const standing = standingOf(track) as Standing;
  const value = bounded(track, metric, measure.value);
  const shown = { value, interval: interval(track, metric, value, measure.labelVariance + measure.fitVariance) };
  const before = measureOr(standing.realised(metric));
  const samplingVariance = measure.rowVariance + measure.fitVariance + (before?.rowVariance ?? 0);
  const seen = { ...shown, reference: before?.value, samplingVariance };
  if (!before || !isHeadline(track, metric)) return seen;

  const gain = goodness(metric) * (value - before.value);
  const isGain =
    gain > Math.max(taskOf(track.model).matters(before.value).estimated / 3, 3 * Math.sqrt(samplingVariance));
  const isGuess = matureAtEnd(view) < view.span.from;
  const suspect = isGain && isGuess ? track.top.find((feature) => hasDrifted(view, feature)) : undefined;
  const caution =
    suspect &&
    `It improved while ${suspect} drifted. That is suspect: unfamiliar inputs can make a model sure and wrong.`;
  return { ...seen, caution };
}

export const estimated: Check = {
  id: 'estimated',
  layer: 4,
  subject: 'metric',
  unit: 'share',
  spans: [7],
  bySegment: true,
  builtIn: {
    opensReview: true,
    matters: worseBy('estimated'),
    anchored: true,
    straysAs: realised,
  },
  alerts: isHeadline,
  measure(view, metric) {
    const labelsAreIn = matureAtEnd(view) >= view.span.to && !whyNotRealised(view) && !isTooBroken(view);
    return labelsAreIn ? measureRealised(view, metric) : measureEstimate(view, metric, bestEstimate);
  },
};

export const cbpe: Check = {
  id: 'cbpe',
  layer: 4,
  subject: 'metric',
  unit: 'share',
  spans: [7],
  bySegment: true,
  alerts: isHeadline,
  measure: (view, metric) => measureEstimate(view, metric, plainEstimate),
};
