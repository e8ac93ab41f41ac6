import { baseMetric, LOWER_IS_BETTER } from '../../config/catalog.js';
import { classesOf, headlineMetric } from '../../config/model.js';
import type { Frozen, Measure, Scorer, TaskContext } from '../../estimate/task.js';
import { taskOf } from '../../estimate/tasks.js';
import { memo } from '../../plumbing/memo.js';
import type { DayProfile, Profile } from '../../profile/profile.js';
import { mergeProfiles } from '../../profile/profile.js';
import { clamp } from '../../stats/arrays.js';
import { FEWEST_ROWS, notEvaluable, type Rule, type Unmeasured, type View } from '../check.js';
import { valuesAt } from '../columns.js';
import { percent } from '../numbers.js';
import { coverageOf, LEAST_COVERAGE } from '../quality/labels.js';
import type { Track } from '../timeline.js';
import { ofReference } from '../variation.js';

const MOST_BLOCKED = 0.1;
export const Z_95 = 1.96;

const contextOf = ({ model, baseline }: Track): TaskContext => ({
  layout: baseline.layout,
  classes: classesOf(model),
  businessValue: model.businessValue,
});

export const isWellLabelled = memo(
  (profile: Profile): boolean =>
    (profile.outcomes?.labelled ?? 0) >= LEAST_COVERAGE * Math.max(1, valuesAt(profile, 0)),
);

const realisedScorer = memo(
  (profile: Profile, track: Track): Scorer => taskOf(track.model).realised(contextOf(track), profile),
);

export const realisedIn = (track: Track, profile: Profile): Scorer => realisedScorer(profile, track);

/** How the model did in its reference, and the estimator that was frozen there. */
export interface Standing {
  days: DayProfile[];
  frozen: Frozen;
  realised: Scorer;
  /** The frozen estimator's view of the reference itself. */
  estimated: Scorer;
}

/** Absent while the reference has too few labels. Days with many labels missing would bias it, and are left out. */
export function standingOf(track: Track): Standing | undefined {
  const { baseline } = track;
  return ofReference(baseline, 'standing', () => {
    const days = [...baseline.days.values()].filter((day) => isWellLabelled(day));
    const whole = mergeProfiles(baseline.layout, days);
    if ((whole.outcomes?.labelled ?? 0) < FEWEST_ROWS) return undefined;
    const frozen = taskOf(track.model).freeze(contextOf(track), days);
    return {
      days,
      frozen,
      realised: realisedIn(track, whole),
      estimated: frozen.score({ profile: whole, labelledOnly: true }),
    };
  });
}

export const measureOr = (found: Measure | string | undefined): Measure | undefined =>
  typeof found === 'string' ? undefined : found;

export const totalVariance = ({ labelVariance, rowVariance }: Measure): number => labelVariance + rowVariance;

/** What the frozen estimator overstates a metric by on the rows that it was fitted to. */
export function optimism({ realised, estimated }: Standing, metric: string): number {
  const [truth, estimate] = [measureOr(realised(metric)), measureOr(estimated(metric))];
  return truth && estimate ? estimate.value - truth.value : 0;
}

export const isTooBroken = (view: View): boolean => view.blockedShare() > MOST_BLOCKED;

/** Why nothing can be estimated for this span, if so. */
export function whyNoEstimate(view: View): Unmeasured | undefined {
  if (isTooBroken(view))
    return notEvaluable('Blocked batches hold over a tenth of the rows, and an estimate can rise on broken inputs.');
  if (standingOf(view.track)) return undefined;
  const waiting = [...view.track.baseline.days.values()].some(({ outcomes }) => !outcomes);
  return waiting
    ? { status: 'pending', reason: "The reference's labels have not matured yet." }
    : notEvaluable('The reference has labels for too few of its rows.');
}

export const whyNotRealised = memo((view: View): Unmeasured | undefined => {
  const coverage = coverageOf(view);
  return coverage >= LEAST_COVERAGE
    ? undefined
    : notEvaluable(`Only ${percent(coverage || 0)} of rows have a label, and it needs ${percent(LEAST_COVERAGE)}.`);
});

export const isHeadline = ({ model }: Track, subject: string | null): boolean => subject === headlineMetric(model);

/** +1 where a higher value is better. */
export const goodness = (metric: string): number => (LOWER_IS_BETTER.includes(baseMetric(metric)) ? -1 : 1);

/** A rule on the side where a metric is worse. Only the headline metric has built-in limits. */
export function worseBy(
  track: Track,
  metric: string,
  baseline: number,
  distance: number,
  evidence: number,
): Rule | undefined {
  if (!isHeadline(track, metric)) return undefined;
  return goodness(metric) > 0 ? { below: baseline - distance, evidence } : { above: baseline + distance, evidence };
}

export function bounded({ baseline }: Track, metric: string, value: number): number {
  if (metric === 'business_value' || metric === 'bias') return value;
  return clamp(value, 0, baseline.layout.probabilities ? 1 : Number.POSITIVE_INFINITY);
}

export function interval(track: Track, metric: string, value: number, variance: number): [number, number] {
  const reach = Z_95 * Math.sqrt(variance);
  return [bounded(track, metric, value - reach), bounded(track, metric, value + reach)];
}
