import { at, total } from './arrays.js';

/** The largest gap between the two cumulative shares at a bin edge. It can only under-read, by less than one bin. */
export function kolmogorovSmirnov(reference: readonly number[], current: readonly number[]): number {
  const [referenceRows, rows] = [total(reference), total(current)];
  let gap = 0;
  let largest = 0;
  reference.forEach((count, bin) => {
    gap += count / referenceRows - at(current, bin) / rows;
    largest = Math.max(largest, Math.abs(gap));
  });
  return largest;
}
