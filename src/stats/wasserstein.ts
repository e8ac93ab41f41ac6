import { type Vector, vectorTotal } from './vectors.js';

/** Both sides have the same bins, and each bin's mean lies inside it. */
export interface Binned {
  counts: Vector;
  means: Vector;
}

/** The area between two cumulative distributions, with each bin's rows placed at their mean. In the column's unit. */
export function wasserstein(reference: Binned, current: Binned): number {
  const [referenceRows, rows] = [vectorTotal(reference.counts), vectorTotal(current.counts)];
  let [area, gap, previous] = [0, 0, 0];
  for (let bin = 0; bin < current.counts.length; bin++) {
    const before = (reference.counts[bin] as number) / referenceRows;
    const after = (current.counts[bin] as number) / rows;
    if (before === 0 && after === 0) continue;
    const from = (before > 0 ? reference : current).means[bin] as number;
    const to = (after > 0 ? current : reference).means[bin] as number;
    area += Math.abs(gap) * (Math.min(from, to) - previous);
    area += Math.abs(from < to ? gap + before : gap - after) * Math.abs(to - from);
    gap += before - after;
    previous = Math.max(from, to);
  }
  return area;
}
