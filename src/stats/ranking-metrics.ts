import { type Vector, vectorTotal } from './vectors.js';

/** Positives and negatives in groups of rising score. They may be expected values, and so fractions. */
export interface Ranked {
  positives: Vector;
  negatives: Vector;
}

/** A metric, and how much one more positive or negative row in each group would change it. */
export interface Sensitive {
  value: number;
  perPositive: Vector;
  perNegative: Vector;
}

/** The chance that a positive outranks a negative, with ties counting half. */
export function rocAuc({ positives, negatives }: Ranked): Sensitive {
  const [allPositives, allNegatives] = [vectorTotal(positives), vectorTotal(negatives)];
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
export function averagePrecision({ positives, negatives }: Ranked, isTied: (group: number) => boolean): Sensitive {
  const allPositives = vectorTotal(positives);
  const [perPositive, perNegative] = [positives.slice(), negatives.slice()];
  let positivesAbove = allPositives;
  let rowsAbove = allPositives + vectorTotal(negatives);
  let [value, gain, loss] = [0, 0, 0];
  for (let group = 0; group < positives.length; group++) {
    const positive = positives[group] as number;
    const rows = positive + (negatives[group] as number);
    positivesAbove -= positive;
    rowsAbove -= rows;
    const hits = isTied(group) ? positive : 1 + Math.max(0, positive - 1) / 2;
    const rank = Math.max(rowsAbove + (isTied(group) ? rows : (rows + 1) / 2), 1);
    const precision = Math.min(1, (positivesAbove + hits) / rank);
    value += (positive * precision) / allPositives;
    gain += (positive * (1 - precision)) / rank;
    loss += (positive * precision) / rank;
    perPositive[group] = precision + gain;
    perNegative[group] = -loss / allPositives;
  }
  return { value, perPositive: perPositive.map((slope) => (slope - value) / allPositives), perNegative };
}
