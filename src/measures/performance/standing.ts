import { baseMetric, LOWER_IS_BETTER } from '../../config/catalog.js';
import { classesOf, headlineMetric } from '../../config/model.js';
import { spanLength } from '../../days/days.js';
import type { Frozen, Measure, Scorer, TaskContext } from '../../estimate/task.js';
import { taskOf } from '../../estimate/tasks.js';
import { cached, memo } from '../../plumbing/memo.js';
import type { DayProfile, Profile } from '../../profile/profile.js';
import { columnAt, mergeProfiles } from '../../profile/profile.js';
import { clamp, total } from '../../stats/arrays.js';
import { type Bounds, type Case, FEWEST_ROWS, notEvaluable, type Unmeasured, type View } from '../check.js';
import { valuesAt } from '../columns.js';
import { percent } from '../numbers.js';
import { coverageOf, LEAST_COVERAGE } from '../quality/labels.js';
import type { Baseline, Track } from '../timeline.js';

const MOST_BLOCKED = 0.1;
export const Z_95 = 1.96;

// A rarer class is absent from some spans and has one row in others, and would swing a mean over classes.
const AVERAGED_FROM = { weeklyRows: 10, share: 0.01 };

/** Fixed by what the reference's scores promise, so that every span is a mean over the same classes. */
const averagedClasses = memo(({ layout, whole, span, ownSource }: Baseline): number[] => {
  const weeks = span && !ownSource ? Math.max(1, spanLength(span) / 7) : Number.POSITIVE_INFINITY;
  const fewest = Math.min(AVERAGED_FROM.weeklyRows * weeks, AVERAGED_FROM.share * whole.rows);
  return Array.from({ length: layout.outputs }, (_, output) => output).filter(
    (output) => columnAt(whole, output).sum >= fewest,
  );
});

const contextOf = ({ model, baseline, parent }: Track): TaskContext => ({
  layout: baseline.layout,
  classes: classesOf(model),
  averaged: averagedClasses(parent?.baseline ?? baseline),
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

const standings = new WeakMap<Baseline, Standing | undefined>();

/** Absent while the reference has too few labels. Days with many labels missing would bias it, and are left out. */
export function standingOf(track: Track): Standing | undefined {
  const { baseline } = track;
  return cached(standings, baseline, () => {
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

export const isTooBroken = ({ days, profile, isBlocked }: View): boolean =>
  total(days.map(([day, { rows }]) => (isBlocked(day) ? rows : 0))) > MOST_BLOCKED * profile.rows;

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

/** The nearest value of the headline metric that matters to a check. */
export const worseBy =
  (check: 'estimated' | 'realised') =>
  ({ track, subject, usual }: Case): Bounds => {
    const distance = taskOf(track.model).matters(usual)[check];
    return goodness(subject) > 0 ? { below: usual - distance } : { above: usual + distance };
  };

export function bounded({ baseline }: Track, metric: string, value: number): number {
  if (metric === 'business_value' || metric === 'bias') return value;
  return clamp(value, 0, baseline.layout.probabilities ? 1 : Number.POSITIVE_INFINITY);
}

export function interval(track: Track, metric: string, value: number, variance: number): [number, number] {
  const reach = Z_95 * Math.sqrt(variance);
  return [bounded(track, metric, value - reach), bounded(track, metric, value + reach)];
}
