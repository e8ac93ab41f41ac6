import { total } from '../stats/arrays.js';
import type { Lesson } from './lesson.js';

// Of a normal, the distance that one value in a hundred passes.
export const TAIL = { share: 0.01, deviations: 2.576 };
// What few spans showed is uncertain: with only this many, the variance beyond sampling counts twice.
const DOUBT = 4;

/** How earlier spans strayed. */
export interface Straying {
  /** The variance that sampling does not explain. */
  excess: number;
  /** How many spans that share no day this rests on. */
  separate: number;
  /** The stray that only one span in a hundred passed, in standard deviations. */
  worst: number;
}

export interface Spread {
  /** The standard deviation of ordinary spans. */
  usual: number;
  /** That of a normal that would reach as far as the worst of them. Storms make it much the wider. */
  tail: number;
  /** The part of the variance that a span's rows share, as they do the weather. */
  shared: number;
}

/** `overlap` lessons in a row cover the same days. The strays' variance has been multiplied by `inflation`. */
export function strayingOf(past: Lesson[], strays: number[], overlap: number, inflation = 1): Straying {
  if (past.length === 0) return { excess: 0, separate: 1, worst: 0 };
  const variances = past.map(({ samplingVariance }) => samplingVariance);
  const typical = total(variances) / past.length + Number.EPSILON ** 2;
  const squares = strays.map((stray) => stray ** 2 / inflation);
  let [weights, unexplained] = [0, 0];
  variances.forEach((variance, index) => {
    // A day of few rows says little of what lies beyond sampling.
    weights += 1 / (variance + typical);
    unexplained += ((squares[index] as number) - variance) / (variance + typical);
  });
  const excess = Math.max(0, unexplained / weights);
  const largest = new Array<number>(1 + Math.floor(TAIL.share * past.length)).fill(0);
  variances.forEach((variance, index) => {
    const square = (squares[index] as number) / (variance + excess);
    if (square > (largest[0] as number)) largest.fill(square, 0, 1).sort((a, b) => a - b);
  });
  return { excess, separate: Math.max(1, past.length / overlap), worst: Math.sqrt(largest[0] as number) };
}

export function spreadOf({ excess, separate, worst }: Straying, samplingVariance: number, inflation = 1): Spread {
  const usual = Math.sqrt(inflation * (samplingVariance + excess));
  const doubted = Math.sqrt(inflation * (samplingVariance + excess * (1 + DOUBT / separate)));
  const shared = excess / (samplingVariance + excess) || 0;
  return { usual, shared, tail: Math.max(doubted, (usual * worst) / TAIL.deviations) };
}
