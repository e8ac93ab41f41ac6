import { type Vector, vectorTotal } from './vectors.js';

/** The largest gap between the two cumulative shares at a bin edge. It can only under-read, by less than one bin. */
export function kolmogorovSmirnov(reference: Vector, current: Vector): number {
  const [referenceRows, rows] = [vectorTotal(reference), vectorTotal(current)];
  let gap = 0;
  let largest = 0;
  for (let bin = 0; bin < reference.length; bin++) {
    gap += (reference[bin] as number) / referenceRows - (current[bin] as number) / rows;
    largest = Math.max(largest, Math.abs(gap));
  }
  return largest;
}
