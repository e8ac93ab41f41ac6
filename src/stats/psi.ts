import { at, total } from './arrays.js';

const SHARE_FLOOR = 1e-6;

/** Each bin's part of the population stability index: (c − r)·ln(c / r) over shares. */
export function psiTerms(reference: readonly number[], current: readonly number[]): number[] {
  const [referenceRows, currentRows] = [total(reference), total(current)];
  return reference.map((count, bin) => {
    const before = Math.max(count / referenceRows, SHARE_FLOOR);
    const after = Math.max(at(current, bin) / currentRows, SHARE_FLOOR);
    return (after - before) * Math.log(after / before);
  });
}

export const psi = (reference: readonly number[], current: readonly number[]): number =>
  total(psiTerms(reference, current));
