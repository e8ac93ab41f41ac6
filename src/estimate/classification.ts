import { type NumericBins, outputBins } from '../profile/layout.js';
import { type DayProfile, mergeProfiles, NEGATIVE, type Outcomes, POSITIVE, type Profile } from '../profile/profile.js';
import { at, total } from '../stats/arrays.js';
import { isotonic } from '../stats/isotonic.js';
import { classScorer } from './class-scorer.js';
import { correctForFeatures } from './feature-correction.js';
import { binScores, scoreTable, tally } from './score-table.js';
import type { BaseRate, Estimator, Frozen, Scorer, Task, TaskContext, WeightedDay } from './task.js';
import { effectiveRows } from './training-rows.js';

const eachOutput = <T>({ layout }: TaskContext, make: (bins: NumericBins, output: number) => T): T[] =>
  Array.from({ length: layout.outputs }, (_, output) => make(outputBins(layout, output), output));

/** The chance of a positive in each bin. */
function calibrate(bins: NumericBins, rows: Float64Array): Float64Array {
  const scores = binScores(bins);
  const having = (label: number): number[] =>
    scores.map((_, bin) => at(rows, bin * 6 + label) + at(rows, bin * 6 + 3 + label));
  const positives = having(POSITIVE);
  return isotonic(
    scores,
    having(NEGATIVE).map((negatives, bin) => negatives + at(positives, bin)),
    positives,
  );
}

function realised(context: TaskContext, profile: Profile): Scorer {
  const outcomes = profile.outcomes ?? {};
  const score = classScorer(
    context,
    eachOutput(context, (bins, output) => scoreTable({ labelled: tally(bins, [profile], output) })),
    outcomes,
  );
  return (metric) => {
    const measure = score(metric);
    if (metric !== 'brier' || typeof measure === 'string') return measure;
    // Bins round the scores, and the warehouse summed the exact errors.
    const errors = eachOutput(context, (_, output) => outcomes[`brier${output}`] ?? 0);
    return { ...measure, value: total(errors) / errors.length / (outcomes.labelled as number) };
  };
}

type Chances = (days: DayProfile[], output: number) => Float64Array;

function estimator(context: TaskContext, training: WeightedDay[], mistakes: Outcomes, chances: Chances): Estimator {
  return {
    rows: effectiveRows(training),
    score({ days, known = [], labelledOnly }) {
      const tables = eachOutput(context, (bins, output) =>
        scoreTable({
          labelled: known.length > 0 ? tally(bins, known, output) : undefined,
          expected: { rows: tally(bins, days, output), chance: chances(days, output), labelledOnly },
        }),
      );
      return classScorer(context, tables, mistakes);
    },
  };
}

function calibrations(context: TaskContext, training: WeightedDay[]): Float64Array[] {
  const [profiles, weights] = [training.map(({ profile }) => profile), training.map(({ weight }) => weight)];
  return eachOutput(context, (bins, output) => calibrate(bins, tally(bins, profiles, output, weights)));
}

function baseRate(bins: NumericBins, days: Profile[], output: number, chance: Float64Array): BaseRate {
  const rows = tally(bins, days, output);
  const { positives, negatives } = scoreTable({ expected: { rows, chance, labelledOnly: true } });
  const labelled = total(positives) + total(negatives);
  const spread = total(
    positives.map((positive, group) => (positive * at(negatives, group)) / (positive + at(negatives, group))),
  );
  const expected = total(positives) / labelled;
  return {
    observed: total(scoreTable({ labelled: rows }).positives) / labelled,
    expected,
    variance: Math.max(spread, 1) / labelled ** 2,
    matters: 0.15 * Math.min(expected, 1 - expected),
  };
}

function freeze(context: TaskContext, reference: DayProfile[]): Frozen {
  const { layout } = context;
  const mistakes = mergeProfiles(layout, reference).outcomes ?? {};
  const equally = reference.map((profile) => ({ profile, weight: 1 }));
  const frozen = calibrations(context, equally);
  return {
    ...estimator(context, equally, mistakes, (_, output) => frozen[output] as Float64Array),
    baseRate: (days, output) => baseRate(outputBins(layout, output), days, output, frozen[output] as Float64Array),
    refit(training) {
      const corrected = calibrations(context, training).map((chance, output) =>
        correctForFeatures(layout, training, output, chance),
      );
      return estimator(context, training, mistakes, (days, output) =>
        (corrected[output] as (typeof corrected)[number])(days),
      );
    },
  };
}

export const classification: Task = {
  probabilities: true,
  matters: () => ({ estimated: 0.03, realised: 0.05, gap: 0.015 }),
  realised,
  freeze,
};
