import { probit } from 'simple-statistics';
import { at, clamp, shares, total } from './arrays.js';

const density = (cumulative: number): number =>
  cumulative < 1e-9 || cumulative > 1 - 1e-9 ? 0 : Math.exp(-(probit(cumulative) ** 2) / 2) / Math.sqrt(2 * Math.PI);

/** Each ordered bin's mean if the values were normal, scaled to a variance of 1. Skew and outliers do not touch it. */
export function normalScores(counts: readonly number[]): number[] {
  let below = 0;
  const scores = shares(counts).map((share) => {
    below += share;
    return share > 0 ? (density(below - share) - density(below)) / share : probit(clamp(below, 0.001, 0.999));
  });
  const spread = Math.sqrt(total(shares(counts).map((share, bin) => share * at(scores, bin) ** 2)));
  return scores.map((score) => score / (spread || 1));
}
