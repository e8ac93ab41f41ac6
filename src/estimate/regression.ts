import { memo } from '../plumbing/memo.js';
import { binMiddles } from '../profile/bins.js';
import { outputBins } from '../profile/layout.js';
import { columnAt, type DayProfile, daysIn, mergeProfiles, type Outcomes, type Sample } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { encoderFor, fitLoss, type LossModel } from './loss-model.js';
import type { Estimator, Frozen, Measure, Scorer, Task, TaskContext, WeightedDay } from './task.js';
import { effectiveRows } from './training-rows.js';

const [FROZEN_TREES, FURTHER_TREES] = [80, 20];

/** Sums of errors, real or expected. The `…Of` sums are of squared expectations, the part of the spread due to the rows. */
const SUMS = [
  'labelled',
  'error',
  'absolute',
  'squared',
  'fourth',
  'nonZero',
  'relative',
  'relativeSquared',
  'absoluteOf',
  'squaredOf',
  'relativeOf',
] as const;
type Sums = Record<(typeof SUMS)[number], number>;

const sumOf = (parts: [Outcomes | undefined, weight: number][]): Sums =>
  Object.fromEntries(
    SUMS.map((name) => [name, total(parts.map(([sums, weight]) => weight * (sums?.[name] ?? 0)))]),
  ) as Sums;

function mean(rows: number, sum: number, squares: number, explained: number): Measure {
  const value = sum / rows;
  const spread = Math.max(0, squares / rows - value ** 2);
  const byRows = Math.min(spread, Math.max(0, explained / rows - value ** 2));
  return { value, labelVariance: (spread - byRows) / rows, rowVariance: byRows / rows, events: rows };
}

function scorer(sums: Sums): Scorer {
  const { labelled: rows } = sums;
  return (metric) => {
    if (!(rows > 0)) return 'No row has both a prediction and a label.';
    if (metric === 'mae') return mean(rows, sums.absolute, sums.squared, sums.absoluteOf);
    if (metric === 'bias') return mean(rows, sums.error, sums.squared, 0);
    if (metric === 'mape')
      return sums.nonZero > 0
        ? mean(sums.nonZero, sums.relative, sums.relativeSquared, sums.relativeOf)
        : 'Every label is 0, so MAPE is undefined.';
    const { value, labelVariance, rowVariance } = mean(rows, sums.squared, sums.fourth, sums.squaredOf);
    return {
      value: Math.sqrt(value),
      labelVariance: labelVariance / (4 * value),
      rowVariance: rowVariance / (4 * value),
      events: rows,
    };
  };
}

/** Powers of a day's expected losses, scaled up from its sample. */
function lossPowers(context: TaskContext, model: LossModel, day: DayProfile, labelledOnly: boolean): Outcomes {
  const sums = sumOf([]);
  if (!day.sample) return sums;
  const predictions = binMiddles(outputBins(context.layout, 0));
  const { bins, outcome } = day.sample;
  model(day.sample).forEach((loss, row) => {
    const prediction = predictions[bins[0]?.[row] as number];
    if (prediction === undefined || (labelledOnly && Number.isNaN(outcome[row]))) return;
    const relative = loss / Math.max(Math.abs(prediction), loss, 1e-30);
    sums.labelled++;
    sums.absolute += loss;
    sums.squared += loss * loss;
    sums.fourth += loss * loss * loss * loss;
    sums.relative += relative;
    sums.relativeSquared += relative * relative;
  });
  const rows = labelledOnly ? (day.outcomes?.labelled ?? 0) : total(columnAt(day, 0).counts);
  return sumOf([[sums, rows / Math.max(1, sums.labelled)]]);
}

/** One model of the absolute error serves every metric: each is scaled so that it matches the training days' exact sums. */
function estimator(context: TaskContext, model: LossModel, training: WeightedDay[]): Estimator {
  const powers = memo((day: DayProfile, labelledOnly: boolean) => lossPowers(context, model, day, labelledOnly));
  const real = sumOf(training.map(({ profile, weight }) => [profile.outcomes, weight]));
  const fitted = sumOf(training.map(({ profile, weight }) => [powers(profile, true), weight]));
  const scale = (name: keyof Sums): number => (fitted[name] > 0 ? real[name] / fitted[name] : 0);
  return {
    rows: effectiveRows(training),
    score({ profile, known, labelledOnly = false }) {
      if (context.layout.sampled.length === 0)
        return () => 'A loss is estimated for the whole model only, not by segment.';
      const raw = sumOf(daysIn(profile).map((day) => [powers(day, labelledOnly), 1]));
      const expected = {
        ...Object.fromEntries(SUMS.map((name) => [name, raw[name] * scale(name)])),
        labelled: raw.labelled,
        error: (raw.labelled * real.error) / real.labelled,
        nonZero: (raw.labelled * real.nonZero) / real.labelled,
        absoluteOf: raw.squared * scale('absolute') ** 2,
        squaredOf: raw.fourth * scale('squared') ** 2,
        relativeOf: raw.relativeSquared * scale('relative') ** 2,
      };
      return scorer(
        sumOf([
          [expected, 1],
          [known?.outcomes, 1],
        ]),
      );
    },
  };
}

function freeze(context: TaskContext, reference: DayProfile[]): Frozen {
  const { layout } = context;
  const whole = mergeProfiles(layout, reference);
  const encode = encoderFor(layout, whole);
  const equally = reference.map((profile) => ({ profile, weight: 1 }));
  const frozen = fitLoss(
    layout,
    encode,
    equally,
    ({ outcome }: Sample) => new Float64Array(outcome.length),
    FROZEN_TREES,
  );
  const before = sumOf([[whole.outcomes, 1]]);
  return {
    ...estimator(context, frozen, equally),
    refit: (training) => estimator(context, fitLoss(layout, encode, training, frozen, FURTHER_TREES), training),
    baseRate({ outcomes }) {
      const { labelled = 0, label = 0, error = 0, squared = 0 } = outcomes ?? {};
      const bias = before.error / before.labelled;
      const spreads = [before.squared / before.labelled - bias ** 2, squared / labelled - (error / labelled) ** 2];
      return {
        observed: label / labelled,
        expected: (label + error) / labelled - bias,
        variance: Math.max(...spreads) / labelled,
        matters: (0.25 * before.absolute) / before.labelled,
      };
    },
  };
}

export const regression: Task = {
  matters: (reference) => ({ estimated: 0.15 * reference, realised: 0.2 * reference, gap: 0.1 * reference }),
  realised: (_context, profile) => scorer(sumOf([[profile.outcomes, 1]])),
  freeze,
};
