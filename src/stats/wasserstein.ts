import { at, total } from './arrays.js';

export interface Binned {
  counts: readonly number[];
  means: readonly number[];
}

/** The area between two cumulative distributions, with each bin's rows placed at their mean. In the column's unit. */
export function wasserstein(reference: Binned, current: Binned): number {
  const masses = ({ counts, means }: Binned, sign: number): { place: number; share: number }[] => {
    const rows = total(counts);
    return counts.flatMap((count, bin) => (count > 0 ? { place: at(means, bin), share: (sign * count) / rows } : []));
  };
  let [area, gap, previous] = [0, 0, 0];
  for (const { place, share } of [...masses(reference, 1), ...masses(current, -1)].sort((a, b) => a.place - b.place)) {
    area += Math.abs(gap) * (place - previous);
    gap += share;
    previous = place;
  }
  return area;
}
