import { binOfGroup, type Cells, groupOfKey, labelOfKey, mergeCells, POSITIVE, UNLABELLED } from '../profile/cells.js';
import { binCount, type NumericBins, outputBins } from '../profile/layout.js';
import { type DayProfile, daysIn, mergeProfiles, type Outcomes, type Profile } from '../profile/profile.js';
import { addAt, at, total } from '../stats/arrays.js';
import { isotonic } from '../stats/isotonic.js';
import type { Vector } from '../stats/vectors.js';
import { classScorer } from './class-scorer.js';
import { correctForFeatures } from './feature-correction.js';
import { binScores, scoreTable } from './score-table.js';
import type { BaseRate, Estimator, Frozen, Scorer, Task, TaskContext, WeightedDay } from './task.js';
import { effectiveRows } from './training-rows.js';

const eachOutput = <T>({ layout }: TaskContext, make: (bins: NumericBins, output: number) => T): T[] =>
  Array.from({ length: layout.outputs }, (_, output) => make(outputBins(layout, output), output));

/** The chance of a positive in each bin. */
function calibrate(bins: NumericBins, labelled: Cells): Vector {
  const table = scoreTable({ labelled });
  const [rows, positives] = [new Float64Array(binCount(bins)), new Float64Array(binCount(bins))];
  table.groups.forEach((group, place) => {
    addAt(rows, binOfGroup(group), at(table.positives, place) + at(table.negatives, place));
    addAt(positives, binOfGroup(group), at(table.positives, place));
  });
  return isotonic(binScores(bins), rows, positives);
}

function realised(context: TaskContext, profile: Profile): Scorer {
  const outcomes = profile.outcomes ?? {};
  const score = classScorer(
    context,
    eachOutput(context, (_, output) => scoreTable({ labelled: profile.cells[output] })),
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

type Chances = (profile: Profile, output: number) => Vector;

function estimator(context: TaskContext, training: WeightedDay[], mistakes: Outcomes, chances: Chances): Estimator {
  return {
    rows: effectiveRows(training),
    score({ profile, known, labelledOnly }) {
      const tables = eachOutput(context, (_, output) =>
        scoreTable({
          labelled: known?.cells[output],
          expected: { cells: profile.cells[output] as Cells, chance: chances(profile, output), labelledOnly },
        }),
      );
      return classScorer(context, tables, mistakes);
    },
  };
}

function calibrations(context: TaskContext, training: WeightedDay[]): Vector[] {
  const weights = training.map(({ weight }) => weight);
  return eachOutput(context, (bins, output) => {
    const days = training.map(({ profile }) => profile.cells[output] as Cells);
    return calibrate(bins, mergeCells(binCount(bins), days, weights));
  });
}

function baseRate(cells: Cells, chances: Vector): BaseRate {
  let [labelled, positives, promised, spread] = [0, 0, 0, 0];
  for (let pair = 0; pair < cells.length; pair += 2) {
    const key = (cells[pair] as number) | 0;
    const rows = labelOfKey(key) === UNLABELLED ? 0 : (cells[pair + 1] as number);
    const chance = chances[binOfGroup(groupOfKey(key))] as number;
    labelled += rows;
    positives += labelOfKey(key) === POSITIVE ? rows : 0;
    promised += rows * chance;
    spread += rows * chance * (1 - chance);
  }
  const expected = promised / labelled;
  return {
    observed: positives / labelled,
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
    baseRate: ({ cells }, output) => baseRate(cells[output] as Cells, frozen[output] as Vector),
    refit(training) {
      const corrected = calibrations(context, training).map((chance, output) =>
        correctForFeatures(layout, training, output, chance),
      );
      return estimator(context, training, mistakes, (profile, output) =>
        (corrected[output] as (typeof corrected)[number])(daysIn(profile)),
      );
    },
  };
}

export const classification: Task = {
  matters: () => ({ estimated: 0.03, realised: 0.05, gap: 0.015 }),
  realised,
  freeze,
};
