import type { Vector } from '../stats/vectors.js';

/** One output's rows by score bin, decision and label: pairs of a `cellKey` and its rows, with the keys ascending. */
export type Cells = Vector;

export const [NEGATIVE, POSITIVE, UNLABELLED] = [0, 1, 2];

/** Keys rise with the score. */
export const cellKey = (bin: number, flagged: boolean, label: number): number =>
  (bin * 2 + Number(flagged)) * 3 + label;

export const labelOfKey = (key: number): number => key % 3;

/** A group is a bin's unflagged rows, or its flagged ones. */
export const groupOfKey = (key: number): number => (key / 3) | 0;
export const binOfGroup = (group: number): number => group >> 1;
export const isFlaggedGroup = (group: number): boolean => (group & 1) === 1;

export const NO_CELLS: Cells = new Float64Array();

// Allocating these afresh would cost more than the sums do. The first is all zero between calls.
let rowsByKey = new Float64Array();
let occupied = new Float64Array();

/** The sum of some lists of pairs, whose keys may repeat and be in any order. */
export function mergeCells(bins: number, parts: readonly Vector[], weights?: readonly number[]): Cells {
  const keys = cellKey(bins, false, 0);
  if (rowsByKey.length < keys) [rowsByKey, occupied] = [new Float64Array(keys), new Float64Array(2 * keys)];
  parts.forEach((pairs, part) => {
    addPairs(rowsByKey, pairs, weights?.[part] ?? 1);
  });
  return occupied.slice(0, drain(rowsByKey, keys, occupied));
}

function addPairs(sums: Vector, pairs: Vector, weight: number): void {
  for (let pair = 0; pair < pairs.length; pair += 2) {
    const key = (pairs[pair] as number) | 0;
    sums[key] = (sums[key] as number) + weight * (pairs[pair + 1] as number);
  }
}

/** Moves the sums that are not zero into pairs, and returns the length that they take. */
function drain(sums: Vector, keys: number, pairs: Vector): number {
  let next = 0;
  for (let key = 0; key < keys; key++) {
    if (sums[key] === 0) continue;
    pairs[next++] = key;
    pairs[next++] = sums[key] as number;
    sums[key] = 0;
  }
  return next;
}
