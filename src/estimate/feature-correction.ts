import { memo } from '../plumbing/memo.js';
import { binsAt, type Layout } from '../profile/layout.js';
import type { DayProfile, Sample } from '../profile/profile.js';
import { at, clamp, total } from '../stats/arrays.js';
import { addInto, type Vector, vectors } from '../stats/vectors.js';
import { coarseGroups, groupsBySample } from './sample-groups.js';
import type { WeightedDay } from './task.js';
import { TrainingRows } from './training-rows.js';

const FITTED_ROWS = 40_000;
const PASSES = 2;
// Effects measured in one period hold only in part in the next.
const TRUST = 0.7;

/** What each coarse group of one sampled column multiplies the odds of a positive by. */
interface Term {
  position: number;
  factors: Float64Array;
}

const oddsOf = (chance: number): number => {
  const inside = clamp(chance, 1e-3, 1 - 1e-3);
  return inside / (1 - inside);
};

function slopesByGroup(
  count: number,
  groups: Uint8Array,
  targets: Vector,
  odds: Vector,
): [gradient: Vector, information: Vector] {
  const slopes = vectors(2, count) as [Vector, Vector];
  const [gradient, information] = slopes;
  for (let row = 0; row < odds.length; row++) {
    const group = groups[row] as number;
    const chance = 1 - 1 / (1 + (odds[row] as number));
    gradient[group] = (gradient[group] as number) + (targets[row] as number) - chance;
    information[group] = (information[group] as number) + chance * (1 - chance);
  }
  return slopes;
}

function scaleByGroup(values: Vector, groups: Uint8Array, factors: Vector): void {
  for (let row = 0; row < values.length; row++)
    values[row] = (values[row] as number) * (factors[groups[row] as number] as number);
}

/** Each row's label as 0 or 1, and the odds and the chance that its score alone gives it. */
function startingPoint(
  rows: TrainingRows,
  output: number,
  scored: number,
  binOdds: Vector,
): Record<'labels' | 'odds' | 'calibrated', Vector> {
  const point = {
    labels: rows.values(({ outcome }) => outcome),
    odds: rows.values(({ bins }) => bins[output] as Int16Array),
    calibrated: new Float64Array(rows.count),
  };
  const { labels, odds, calibrated } = point;
  for (let row = 0; row < odds.length; row++) {
    labels[row] = Number(labels[row] === scored);
    odds[row] = binOdds[odds[row] as number] as number;
    calibrated[row] = (odds[row] as number) / (1 + (odds[row] as number));
  }
  return point;
}

/**
 * One Newton step for one column's groups, which also updates the rows' odds. With `shrink`, effects shrink by how
 * little they stand out from chance, so a model that is right everywhere gets none.
 */
function improve(
  { factors }: Term,
  groups: Uint8Array,
  targets: Float64Array,
  odds: Float64Array,
  shrink: boolean,
): void {
  const [gradient, information] = slopesByGroup(factors.length, groups, targets, odds);
  const pulls = gradient.map((value, group) => value + at(information, group) * Math.log(at(factors, group)));
  const informed = information.filter((value) => value > 1).length;
  const chiSquare = total(
    pulls.map((pull, group) => (at(information, group) > 1 ? pull ** 2 / at(information, group) : 0)),
  );
  const spread = shrink ? (chiSquare - informed - 2 * Math.sqrt(2 * informed)) / total(information) : 10;
  if (!(spread > 0)) return;
  const steps = pulls.map((pull, group) =>
    Math.exp(clamp(pull / (at(information, group) + 1 / spread) - Math.log(at(factors, group)), -1, 1)),
  );
  factors.set(factors.map((factor, group) => factor * at(steps, group)));
  scaleByGroup(odds, groups, steps);
}

/** Logistic backfitting of the labels on the features, starting from the calibrated score. */
function fitTerms(layout: Layout, days: WeightedDay[], output: number, binOdds: Float64Array): Term[] {
  const rows = new TrainingRows(days, output, FITTED_ROWS);
  const { labels, odds, calibrated } = startingPoint(rows, output, layout.outputs > 1 ? output : 1, binOdds);
  const termAt = (position: number): Term & { groups: Uint8Array } => ({
    position,
    factors: new Float64Array(coarseGroups(binsAt(layout, at(layout.sampled, position))).count).fill(1),
    groups: rows.levels((sample) => groupsBySample(sample, layout)[position] as Uint8Array),
  });
  const features = [...layout.sampled.keys()].slice(layout.outputs).map(termAt);
  const score = termAt(output);
  const useful = (): Term[] => features.filter(({ factors }) => factors.some((factor) => factor !== 1));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const term of features) improve(term, term.groups, labels, odds, true);
    if (useful().length === 0) return [];
    // The calibration saw every row and the sample only some, so each band of scores is held to the calibration.
    for (let step = 0; step <= pass; step++) improve(score, score.groups, calibrated, odds, false);
  }
  return [...useful(), score].map(({ position, factors }) => ({ position, factors }));
}

/** For each score bin: what the features add to its rows' chances in all, and those rows. */
type Moves = [moved: Vector, seen: Vector];

function movesOf(layout: Layout, sample: Sample, rows: number, output: number, binOdds: Vector, terms: Term[]): Moves {
  const bins = sample.bins[output] as Int16Array;
  const multiples = new Float64Array(bins.length).fill(1);
  for (const { position, factors } of terms)
    scaleByGroup(multiples, groupsBySample(sample, layout)[position] as Uint8Array, factors);
  const [moved, seen] = vectors(2, binOdds.length) as Moves;
  const weight = rows / bins.length;
  for (let row = 0; row < bins.length; row++) {
    const bin = bins[row] as number;
    if (bin < 0) continue;
    const odds = binOdds[bin] as number;
    moved[bin] = (moved[bin] as number) + weight * (1 / (1 + odds) - 1 / (1 + odds * (multiples[row] as number)));
    seen[bin] = (seen[bin] as number) + weight;
  }
  return [moved, seen];
}

/**
 * A score can be calibrated overall and wrong for particular inputs, which matters once the mix of inputs changes.
 * Returns each bin's chance of a positive for some days, moved by what their sampled rows' features imply.
 */
export function correctForFeatures(
  layout: Layout,
  training: WeightedDay[],
  output: number,
  chance: Float64Array,
): (days: readonly DayProfile[]) => Float64Array {
  const binOdds = chance.map(oddsOf);
  const terms = layout.sampled.length > layout.outputs ? fitTerms(layout, training, output, binOdds) : [];
  // A day is part of seven trailing weeks.
  const movesIn = memo(
    ({ sample, rows }: DayProfile): Moves | undefined =>
      sample && movesOf(layout, sample, rows, output, binOdds, terms),
  );
  return (days) => {
    if (terms.length === 0) return chance;
    const [moved, seen] = vectors(2, chance.length) as Moves;
    for (const [dayMoved, daySeen] of days.map((day) => movesIn(day)).filter((moves) => moves !== undefined)) {
      addInto(moved, dayMoved);
      addInto(seen, daySeen);
    }
    const corrected = chance.slice();
    for (let bin = 0; bin < chance.length; bin++) {
      const rows = seen[bin] as number;
      if (rows > 0) corrected[bin] = clamp((chance[bin] as number) + (TRUST * (moved[bin] as number)) / rows, 0, 1);
    }
    return corrected;
  };
}
