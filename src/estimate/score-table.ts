import { binMiddles } from '../profile/bins.js';
import type { NumericBins } from '../profile/layout.js';
import { NEGATIVE, POSITIVE, type Profile, UNLABELLED } from '../profile/profile.js';
import { at, clamp, type Numbers } from '../stats/arrays.js';
import { memo } from '../stats/memo.js';
import { nextUp } from '../stats/next-up.js';

/** One output's rows, in occupied groups of rising score. A group is a bin's unflagged rows, or its flagged ones. */
export interface ScoreTable {
  bin: number[];
  flagged: boolean[];
  positives: number[];
  negatives: number[];
}

export const binScores = memo((bins: NumericBins): number[] => binMiddles(bins).map((middle) => clamp(middle, 0, 1)));

const holdsOneScore = ({ edges }: NumericBins, bin: number): boolean =>
  bin > 0 && edges[bin] === nextUp(at(edges, bin - 1));

export const tiedBins = memo((bins: NumericBins): boolean[] =>
  binScores(bins).map((_, bin) => holdsOneScore(bins, bin)),
);

/** Rows by `cellKey`. */
export function tally(
  bins: NumericBins,
  profiles: readonly Profile[],
  output: number,
  weights?: Numbers,
): Float64Array {
  const rows = new Float64Array((bins.edges.length + 1) * 6);
  profiles.forEach((profile, index) => {
    const cells = profile.cells[output] as number[];
    const weight = weights ? (weights[index] as number) : 1;
    for (let pair = 0; pair < cells.length; pair += 2) {
      const key = cells[pair] as number;
      rows[key] = (rows[key] as number) + weight * (cells[pair + 1] as number);
    }
  });
  return rows;
}

export interface TableParts {
  /** A tally whose labels are taken as they are. */
  labelled?: Float64Array;
  /** A tally whose labels are replaced by the chance of a positive in each bin. */
  expected?: { rows: Float64Array; chance: Numbers; labelledOnly?: boolean };
}

export function scoreTable({ labelled, expected }: TableParts): ScoreTable {
  const table: ScoreTable = { bin: [], flagged: [], positives: [], negatives: [] };
  const length = (labelled ?? expected?.rows ?? []).length;
  for (let key = 0; key < length; key += 3) {
    const bin = Math.floor(key / 6);
    let positives = labelled ? (labelled[key + POSITIVE] as number) : 0;
    let negatives = labelled ? (labelled[key + NEGATIVE] as number) : 0;
    if (expected) {
      const { rows, chance, labelledOnly } = expected;
      const count =
        (rows[key + POSITIVE] as number) +
        (rows[key + NEGATIVE] as number) +
        (labelledOnly ? 0 : (rows[key + UNLABELLED] as number));
      positives += count * (chance[bin] as number);
      negatives += count * (1 - (chance[bin] as number));
    }
    if (positives + negatives === 0) continue;
    table.bin.push(bin);
    table.flagged.push(key % 6 === 3);
    table.positives.push(positives);
    table.negatives.push(negatives);
  }
  return table;
}
