import type { Estimator, Measure, Scorer } from '../../estimate/task.js';
import { taskOf } from '../../estimate/tasks.js';
import { memo } from '../../stats/memo.js';
import { type Check, type Measured, notEvaluable, type Reading, type View } from '../check.js';
import { compare, subjectsFor } from '../columns.js';
import { readPsi } from '../features/psi.js';
import { widened } from '../variation.js';
import { gapWobble } from './gap.js';
import { readRealised } from './realised.js';
import {
  bounded,
  goodness,
  interval,
  isHeadline,
  isWellLabelled,
  measureOr,
  optimism,
  type Standing,
  standingOf,
  totalVariance,
  whyNoEstimate,
  whyNotRealised,
  worseBy,
} from './standing.js';
import { estimatorThrough, matureAtEnd } from './training.js';

interface Estimate {
  estimator: Estimator;
  score: Scorer;
  /** The share of rows whose labels were not known. */
  unknown: number;
}

const plainEstimate = memo((view: View): Estimate => {
  const estimator = (standingOf(view.track) as Standing).frozen;
  return { estimator, score: estimator.score({ days: view.days.map(([, day]) => day) }), unknown: 1 };
});

/** Days whose labels were mature when the span ended count with their real labels. */
const bestEstimate = memo((view: View): Estimate => {
  const through = matureAtEnd(view);
  const estimator = estimatorThrough(view, standingOf(view.track) as Standing, through);
  const known = view.days.flatMap(([day, profile]) =>
    day <= through && isWellLabelled(profile) && !view.timeline.feedEndsEarly.has(day) ? profile : [],
  );
  const days = view.days.flatMap(([, profile]) => (known.includes(profile) ? [] : profile));
  return {
    estimator,
    score: estimator.score({ days, known }),
    unknown: days.reduce((rows, day) => rows + day.rows, 0) / view.profile.rows,
  };
});

const driftedFeature = memo((view: View): string | undefined =>
  view.track.top.find((feature) => {
    const compared = compare(view, feature);
    return compared.values > 0 && compared.referenceValues > 0 && (readPsi(view, compared).rule?.evidence ?? 0) >= 1;
  }),
);

function judged(
  view: View,
  metric: string,
  { estimator, unknown }: Estimate,
  measure: Measure,
  correction: number,
): Measured {
  const { track } = view;
  const standing = standingOf(track) as Standing;
  const value = bounded(track, metric, measure.value - correction);
  const fitting = (measure.labelVariance * unknown ** 2 * view.profile.rows) / estimator.rows;
  const shown = {
    value,
    interval: interval(
      track,
      metric,
      value,
      unknown * measure.labelVariance + fitting + unknown ** 2 * gapWobble(view, standing, metric),
    ),
  };
  const before = measureOr(standing.realised(metric));
  const error =
    Math.sqrt(
      measure.rowVariance + (1 - unknown) * measure.labelVariance + (estimator === standing.frozen ? 0 : fitting),
    ) || 1e-12;
  if (!before) return { ...shown, surprise: 0, error };

  const surprise =
    Math.abs(value - before.value) /
    Math.sqrt(error ** 2 + (estimator === standing.frozen ? before.rowVariance : totalVariance(before)));
  if (!isHeadline(track, metric)) return { ...shown, baseline: before.value, surprise, error };
  const matters = widened(
    view,
    `estimated ${metric}`,
    taskOf(track.model).matters(before.value).estimated,
    ({ days }) => {
      const window = measureOr(standing.frozen.score({ days: days.map(([, day]) => day) })(metric));
      return goodness(metric) * (before.value + optimism(standing, metric) - (window?.value ?? Number.NaN));
    },
  );
  const suspect =
    goodness(metric) * (value - before.value) > matters / 3 && surprise > 3 ? driftedFeature(view) : undefined;
  const caution =
    suspect &&
    `It improved while ${suspect} drifted. That is suspect: unfamiliar inputs can make a model sure and wrong.`;
  return {
    ...shown,
    baseline: before.value,
    surprise,
    error,
    caution,
    rule: worseBy(track, metric, before.value, matters, surprise / 3.5),
  };
}

function readEstimate(view: View, metric: string, estimateOf: (view: View) => Estimate, corrected: boolean): Reading {
  const withheld = whyNoEstimate(view);
  if (withheld) return withheld;
  const estimate = estimateOf(view);
  const measure = estimate.score(metric);
  if (typeof measure === 'string') return notEvaluable(measure);
  return judged(
    view,
    metric,
    estimate,
    measure,
    corrected ? estimate.unknown * optimism(standingOf(view.track) as Standing, metric) : 0,
  );
}

export const estimated: Check = {
  id: 'estimated',
  spans: [7],
  bySegment: true,
  builtIn: {
    limit: 'Estimated AUC is 0.03 under the reference, or estimated MAE 15% over it, on 7 days',
    why: 'The rows now being scored are ones that the model handles worse, and labels will take weeks to confirm it.',
    action: 'Review for retraining.',
    opensReview: true,
  },
  subjects: subjectsFor('estimated'),
  alerts: isHeadline,
  read(view, metric) {
    const labelsAreIn = matureAtEnd(view) >= view.span.to && !whyNotRealised(view) && view.blockedShare() <= 0.1;
    return labelsAreIn ? readRealised(view, metric) : readEstimate(view, metric, bestEstimate, true);
  },
};

export const cbpe: Check = {
  id: 'cbpe',
  spans: [7],
  bySegment: true,
  subjects: subjectsFor('cbpe'),
  alerts: isHeadline,
  read: (view, metric) => readEstimate(view, metric, plainEstimate, false),
};
