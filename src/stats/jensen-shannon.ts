import { at, shares, total } from './arrays.js';

/** The Jensen-Shannon distance in base 2: 0 for equal shares, 1 for disjoint ones. */
export function jensenShannon(reference: readonly number[], current: readonly number[]): number {
  const after = shares(current);
  const bits = (share: number, middle: number): number => (share > 0 ? share * Math.log2(share / middle) : 0);
  const terms = shares(reference).map((before, bin) => {
    const middle = (before + at(after, bin)) / 2;
    return (bits(before, middle) + bits(at(after, bin), middle)) / 2;
  });
  return Math.sqrt(Math.max(0, total(terms)));
}
