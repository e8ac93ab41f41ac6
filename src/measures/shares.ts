import { shareVariance } from '../stats/scales.js';
import type { Bounds, Case, Observation } from './check.js';

export type Count = [hits: number, rows: number];

/** A share of rows beside the reference's, for a check on the arcsine scale. */
export function shareOf([hits, rows]: Count, [referenceHits, referenceRows]: Count, independent = rows): Observation {
  return {
    value: hits / rows,
    reference: referenceRows > 0 ? Math.min(1, referenceHits / referenceRows) : 0,
    samplingVariance: shareVariance(independent),
  };
}

export const riseOf =
  (points: number) =>
  ({ usual }: Case): Bounds => ({ above: usual + points });

/** A move of `change` times `size` upwards, and the same ratio downwards. */
export const eitherWay = (usual: number, change: number, size: number): Bounds => ({
  above: usual + change * size,
  below: usual - (change * size) / (1 + change),
});
