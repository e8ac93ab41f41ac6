import { memo } from '../plumbing/memo.js';
import { binMiddles } from '../profile/bins.js';
import { binOfGroup, type Cells, groupOfKey, labelOfKey, NO_CELLS, POSITIVE, UNLABELLED } from '../profile/cells.js';
import type { NumericBins } from '../profile/layout.js';
import { clamp } from '../stats/arrays.js';
import { nextUp } from '../stats/next-up.js';
import { type Vector, vectors } from '../stats/vectors.js';

/** One output's rows, in occupied groups of rising score. */
export interface ScoreTable {
  groups: Uint16Array;
  positives: Vector;
  negatives: Vector;
}

export const binScores = memo((bins: NumericBins): Vector => binMiddles(bins).map((middle) => clamp(middle, 0, 1)));

/** Whether each bin holds one score only. */
export const tiedBins = memo(({ edges }: NumericBins): boolean[] => [
  false,
  ...edges.map((edge, index) => edges[index + 1] === nextUp(edge)),
]);

export interface TableParts {
  /** Rows whose labels are taken as they are. */
  labelled?: Cells;
  /** Rows whose labels are replaced by the chance of a positive in each bin. */
  expected?: { cells: Cells; chance: Vector; labelledOnly?: boolean };
}

const keyAt = (cells: Cells, pair: number): number => (pair < cells.length ? (cells[pair] as number) | 0 : 1e9);

export function scoreTable({ labelled = NO_CELLS, expected }: TableParts): ScoreTable {
  const { cells = NO_CELLS, chance = NO_CELLS, labelledOnly = false } = expected ?? {};
  const most = (labelled.length + cells.length) / 2;
  const groups = new Uint16Array(most);
  const [positives, negatives] = vectors(2, most) as [Vector, Vector];
  let last = -1;
  // Both lists ascend, so they are read side by side.
  for (let real = 0, guessed = 0; real < labelled.length || guessed < cells.length; ) {
    const isReal = keyAt(labelled, real) <= keyAt(cells, guessed);
    const key = isReal ? keyAt(labelled, real) : keyAt(cells, guessed);
    const rows = (isReal ? labelled[real + 1] : cells[guessed + 1]) as number;
    if (isReal) real += 2;
    else guessed += 2;
    if (labelOfKey(key) === UNLABELLED && (isReal || labelledOnly)) continue;
    const group = groupOfKey(key);
    if (last < 0 || groups[last] !== group) groups[++last] = group;
    const share = isReal ? Number(labelOfKey(key) === POSITIVE) : (chance[binOfGroup(group)] as number);
    positives[last] = (positives[last] as number) + rows * share;
    negatives[last] = (negatives[last] as number) + rows * (1 - share);
  }
  const size = last + 1;
  return {
    groups: groups.subarray(0, size),
    positives: positives.subarray(0, size),
    negatives: negatives.subarray(0, size),
  };
}
