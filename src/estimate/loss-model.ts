import { memo } from '../plumbing/memo.js';
import { binsAt, type Layout } from '../profile/layout.js';
import { columnAt, type Profile, type Sample } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { applyTrees, boostTrees, LEVELS } from '../stats/boosted-trees.js';
import type { WeightedDay } from './task.js';
import { TrainingRows } from './training-rows.js';

const FITTED_ROWS = 25_000;

/** The absolute error that each sampled row is expected to have. */
export type LossModel = (sample: Sample) => Float64Array;

export type Encoder = (sample: Sample) => Uint8Array[];

/** Turns a sample's bins into the trees' levels: numbers by their rank in the reference, and 0 for missing. */
export function encoderFor(layout: Layout, reference: Profile): Encoder {
  const levels = layout.sampled.map((column) => {
    const { counts } = columnAt(reference, column);
    if (binsAt(layout, column).type === 'categorical') return counts.map((_, bin) => Math.min(bin + 1, LEVELS - 1));
    const rows = total(counts) + 1;
    let below = 0;
    return counts.map((count) => {
      below += count;
      return 1 + Math.floor(((LEVELS - 1) * (below - count / 2)) / rows);
    });
  });
  return memo((sample: Sample) =>
    sample.bins.map(
      (bins, position) => new Uint8Array(bins.map((bin) => (bin < 0 ? 0 : (levels[position]?.[bin] as number)))),
    ),
  );
}

/** Boosts on what `start` leaves unexplained of the absolute errors. */
export function fitLoss(
  layout: Layout,
  encode: Encoder,
  days: WeightedDay[],
  start: LossModel,
  trees: number,
): LossModel {
  const rows = new TrainingRows(days, 0, FITTED_ROWS);
  const columns = layout.sampled.map((_, position) => rows.levels((sample) => encode(sample)[position] as Uint8Array));
  const expected = rows.values(start);
  const misses = rows.values(({ outcome }) => outcome).map((error, row) => Math.abs(error) - (expected[row] as number));
  const offset = total(misses) / Math.max(1, rows.count);
  const fitted = boostTrees(
    columns,
    misses.map((miss) => miss - offset),
    trees,
  );
  return memo((sample: Sample) =>
    applyTrees(
      fitted,
      encode(sample),
      start(sample).map((loss) => loss + offset),
    ).map((loss) => Math.max(0, loss)),
  );
}
