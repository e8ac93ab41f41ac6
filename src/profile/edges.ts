import { at } from '../stats/arrays.js';
import { sigmoid } from '../stats/logistic.js';
import { nextUp } from '../stats/next-up.js';
import { LARGEST_VALUE, type NumericBins } from './layout.js';

// Quantile levels are whole numbers over this, so that a decile's rank has no rounding error.
const WHOLE = 3000;
const DECILES = Array.from({ length: 11 }, (_, step) => step * 300);
const FINE = Array.from({ length: 121 }, (_, step) => step * 25);
const TAILS = [3, 10, WHOLE - 10, WHOLE - 3];

const position = (level: number, rows: number): [number, number] => {
  const scaled = level * (rows - 1);
  return [Math.floor(scaled / WHOLE), (scaled % WHOLE) / WHOLE];
};

/** The zero-based ranks whose values `numericBins` needs. */
export function ranksNeeded(rows: number): number[] {
  const ranks = [...FINE, ...TAILS].flatMap((level) => {
    const [rank, fraction] = position(level, rows);
    return fraction > 0 ? [rank, rank + 1] : [rank];
  });
  return rows === 0 ? [] : [...new Set(ranks)];
}

const ascending = (edges: number[]): number[] =>
  [...new Set(edges.map((edge) => edge + 0))].filter((edge) => Math.abs(edge) < LARGEST_VALUE).sort((a, b) => a - b);

const ownBin = (value: number): number[] => [value, nextUp(value)];
const repeated = (sorted: number[]): number[] => sorted.filter((value, index) => value === sorted[index + 1]);

/** Edges beyond the reference's bulk, so that a change of unit or a far shift is measured and not only noticed. */
function outerEdges(fine: number[]): number[] {
  const [low, high] = [at(fine, 1), at(fine, fine.length - 2)];
  const sizes = fine.map(Math.abs).filter((size) => size > 0);
  const typical = sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? 1;
  const scaled = [1e-6, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 3, 10, 30, 100, 300, 1e3, 1e4, 1e6].map(
    (factor) => typical * factor,
  );
  const shifted = [0.25, 0.5, 1, 2, 4].flatMap((widths) => [low - widths * (high - low), high + widths * (high - low)]);
  const negative = low < 0 ? scaled.map((edge) => -edge) : [];
  const smallest = sizes[0] ?? 0;
  return [...scaled, ...negative, ...shifted].filter((edge) => edge < low || edge > high || Math.abs(edge) < smallest);
}

/** Leaves room for the rounding of single-precision arithmetic. */
export const SCORE_RANGE: [number, number] = [-1e-6, 1 + 1e-6];

/** A column of single precision holds 0.7 as a number just under it, which has still reached that limit. */
export function lowestForm(limit: number): number {
  const single = Math.fround(limit);
  return Number.isFinite(single) ? Math.min(limit, single) : limit;
}

/** A range that includes both ends, as a left-closed pair of edges. */
export const rangeEdges = ([low, high]: [number, number]): [number, number] => [
  lowestForm(low),
  nextUp(-lowestForm(-high)),
];

/** Resolves probabilities that leave the reference's range, too. */
export function probabilityEdges(): number[] {
  return Array.from({ length: 1201 }, (_, step) => Number(sigmoid(step / 50 - 12).toPrecision(9)));
}

export interface EdgeOptions {
  /** Both ends are allowed values. */
  range?: [number, number];
  extra?: number[];
  sensitive?: boolean;
}

/** A quantile is a value that some row has. Rounding to two digits, or a hundredth of the spread, leaves it no one's. */
function blurred(value: number, spread: number): number {
  const step = 10 ** Math.floor(Math.log10(Math.min(Math.abs(value) / 10, spread / 100 || Number.POSITIVE_INFINITY)));
  return step > 0 ? Number((Math.round(value / step) * step).toPrecision(12)) : 0;
}

export function numericBins(
  rows: number,
  valueAt: (rank: number) => number,
  { range, extra = [], sensitive }: EdgeOptions,
): NumericBins {
  const declared = range ? rangeEdges(range) : [];
  if (rows === 0) return { type: 'numeric', edges: ascending([...declared, ...extra, 0]), psiEdges: [], usual: [0, 0] };
  const quantile = (level: number): number => {
    const [rank, fraction] = position(level, rows);
    const exact = fraction > 0 ? valueAt(rank) + fraction * (valueAt(rank + 1) - valueAt(rank)) : valueAt(rank);
    return sensitive ? blurred(exact, valueAt(rows - 1) - valueAt(0)) : exact;
  };
  const [deciles, fine] = [DECILES.map(quantile), FINE.map(quantile)];
  const psiEdges = ascending([...deciles.slice(1, -1), ...repeated(deciles).flatMap(ownBin)]);
  const usual: [number, number] = [quantile(3), nextUp(quantile(WHOLE - 3))];
  const ties = [0, ...repeated(fine)].flatMap(ownBin);
  const tails = [...TAILS.map(quantile), ...usual, nextUp(quantile(WHOLE)), ...outerEdges(fine)];
  return {
    type: 'numeric',
    edges: ascending([...fine, ...psiEdges, ...ties, ...tails, ...declared, ...extra]),
    psiEdges,
    usual,
  };
}
