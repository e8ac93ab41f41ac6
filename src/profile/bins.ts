import { memo } from '../plumbing/memo.js';
import { at, clamp, zeros } from '../stats/arrays.js';
import { nextUp } from '../stats/next-up.js';
import { dot, type Vector } from '../stats/vectors.js';
import { type Bins, binCount, type NumericBins } from './layout.js';
import type { ColumnProfile } from './profile.js';

/** The bin that holds `value`. */
export function binOf(edges: readonly number[], value: number): number {
  let [low, high] = [0, edges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (value >= (edges[middle] as number)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For each bin, the PSI bin that it is part of. */
export const psiBinOf = memo((bins: Bins): number[] =>
  bins.type === 'numeric'
    ? [0, ...bins.edges.map((edge) => binOf(bins.psiEdges, edge))]
    : Array.from({ length: binCount(bins) }, (_, bin) => bin),
);

export function psiCounts(bins: Bins, counts: Vector): number[] {
  if (bins.type === 'categorical') return Array.from(counts);
  const coarse = zeros(bins.psiEdges.length + 1);
  const groups = psiBinOf(bins);
  for (let bin = 0; bin < counts.length; bin++) {
    const group = groups[bin] as number;
    coarse[group] = (coarse[group] as number) + (counts[bin] as number);
  }
  return coarse;
}

/** Rows below `low` or from `high` up, where both are edges. */
export function rowsOutside({ edges }: NumericBins, counts: Vector, low: number, high: number): number {
  const [first, end] = [binOf(edges, low), binOf(edges, high)];
  let rows = 0;
  for (let bin = 0; bin < first; bin++) rows += counts[bin] as number;
  for (let bin = high > (edges[edges.length - 1] as number) ? end + 1 : end; bin < counts.length; bin++)
    rows += counts[bin] as number;
  return rows;
}

/** The middle of each bin. An open bin gets its one edge, and a bin of one value gets that value. */
export const binMiddles = memo(({ edges }: NumericBins): Vector => {
  const middles = edges.map((edge, index) => {
    const next = edges[index + 1];
    return next === undefined || next === nextUp(edge) ? edge : (edge + next) / 2;
  });
  return new Float64Array([at(edges, 0), ...middles]);
});

const halfWidths = memo(
  (bins: NumericBins): Vector =>
    binMiddles(bins).map((middle, bin) => (bin === 0 ? 0 : middle - at(bins.edges, bin - 1))),
);

/**
 * A likely mean for each bin. The middles miss the column's exact sum by some amount, which is shared among the bins
 * by their widths. That puts it in the wide tails, where it arises.
 */
export function binMeans(bins: NumericBins, { counts, sum }: ColumnProfile): Vector {
  const [middles, halves] = [binMiddles(bins), halfWidths(bins)];
  const missed = sum - dot(counts, middles);
  const open = missed > 0 ? bins.edges.length : 0;
  if (at(counts, open) > 0) return middles.with(open, at(middles, open) + missed / at(counts, open));
  const room = dot(counts, halves);
  const moved = room > 0 ? clamp(missed / room, -1, 1) : 0;
  const means = middles.slice();
  for (let bin = 0; bin < means.length; bin++) means[bin] = (means[bin] as number) + moved * (halves[bin] as number);
  return means;
}
