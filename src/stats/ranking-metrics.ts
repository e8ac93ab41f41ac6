import { at, total } from './arrays.js';

/** Positives and negatives in groups of rising score. They may be expected values, and so fractions. */
export interface Ranked {
  positives: number[];
  negatives: number[];
}

/** A metric, and how much one more positive or negative row in each group would change it. */
export interface Sensitive {
  value: number;
  perPositive: number[];
  perNegative: number[];
}

/** The chance that a positive outranks a negative, with ties counting half. */
export function rocAuc({ positives, negatives }: Ranked): Sensitive {
  const [allPositives, allNegatives] = [total(positives), total(negatives)];
  let [negativesBelow, positivesAbove] = [0, allPositives];
  const beaten: number[] = [];
  const beatenBy: number[] = [];
  positives.forEach((positive, group) => {
    beaten.push((negativesBelow + at(negatives, group) / 2) / allNegatives);
    beatenBy.push((positivesAbove - positive / 2) / allPositives);
    negativesBelow += at(negatives, group);
    positivesAbove -= positive;
  });
  const value = total(positives.map((positive, group) => positive * at(beaten, group))) / allPositives;
  return {
    value,
    perPositive: beaten.map((share) => (share - value) / allPositives),
    perNegative: beatenBy.map((share) => (share - value) / allNegatives),
  };
}

/** The mean precision at each positive. Where a group's scores are `tied` it is taken after the group, else midway. */
export function averagePrecision({ positives, negatives }: Ranked, tied: boolean[]): Sensitive {
  const allPositives = total(positives);
  let [positivesAbove, rowsAbove] = [allPositives, allPositives + total(negatives)];
  const steps = positives.map((positive, group) => {
    const rows = positive + at(negatives, group);
    positivesAbove -= positive;
    rowsAbove -= rows;
    const [hits, depth] = tied[group] ? [positive, rows] : [1 + Math.max(0, positive - 1) / 2, (rows + 1) / 2];
    const rank = Math.max(rowsAbove + depth, 1);
    return { positive, rank, precision: Math.min(1, (positivesAbove + hits) / rank) };
  });
  const value = total(steps.map(({ positive, precision }) => positive * precision)) / allPositives;
  let [gain, loss] = [0, 0];
  const perPositive: number[] = [];
  const perNegative: number[] = [];
  for (const { positive, rank, precision } of steps) {
    gain += (positive * (1 - precision)) / rank;
    loss += (positive * precision) / rank;
    perPositive.push((precision - value + gain) / allPositives);
    perNegative.push(-loss / allPositives);
  }
  return { value, perPositive, perNegative };
}
