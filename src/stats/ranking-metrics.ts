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
  const [perPositive, perNegative] = [positives.slice(), negatives.slice()];
  let [negativesBelow, positivesAbove, value] = [0, allPositives, 0];
  for (let group = 0; group < positives.length; group++) {
    const positive = positives[group] as number;
    const negative = negatives[group] as number;
    const beaten = (negativesBelow + negative / 2) / allNegatives;
    perPositive[group] = beaten;
    perNegative[group] = (positivesAbove - positive / 2) / allPositives;
    value += (positive * beaten) / allPositives;
    negativesBelow += negative;
    positivesAbove -= positive;
  }
  for (let group = 0; group < positives.length; group++) {
    perPositive[group] = ((perPositive[group] as number) - value) / allPositives;
    perNegative[group] = ((perNegative[group] as number) - value) / allNegatives;
  }
  return { value, perPositive, perNegative };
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
