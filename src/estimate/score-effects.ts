import { binsAt, type Layout } from '../profile/layout.js';
import type { Sample } from '../profile/profile.js';
import { addAt, at, total, zeros } from '../stats/arrays.js';
import { joined, type Vector } from '../stats/vectors.js';
import { coarseGroups, groupsOf } from './sample-groups.js';

const PASSES = 4;
const SHRINKAGE_ROWS = 5;

export function joinSamples(layout: Layout, samples: readonly Sample[]): Sample {
  return {
    bins: layout.sampled.map((_, position) =>
      joined(
        Int16Array,
        samples.map(({ bins }) => bins[position] as Int16Array),
      ),
    ),
    outcome: joined(
      Float64Array,
      samples.map(({ outcome }) => outcome),
    ),
  };
}

/** An additive model of one output: for each sampled feature, what each of its coarse groups adds to the mean. */
export function scoreEffects(
  layout: Layout,
  sample: Sample,
  output: number,
  middles: Vector,
): { column: number; effects: number[] }[] {
  const scores = new Float64Array(sample.bins[output] as Int16Array).map((bin) => middles[bin] ?? Number.NaN);
  const known = scores.filter(Number.isFinite);
  const mean = total(known) / known.length;
  const residuals = scores.map((score) => (Number.isNaN(score) ? 0 : score - mean));
  const features = layout.sampled.slice(layout.outputs).map((column, index) => ({
    column,
    groups: groupsOf(layout, sample, layout.outputs + index),
    effects: zeros(coarseGroups(binsAt(layout, column)).count),
  }));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const { groups, effects } of features) {
      const [rows, sums] = [new Float64Array(effects.length), new Float64Array(effects.length)];
      for (let row = 0; row < residuals.length; row++) {
        const group = groups[row] as number;
        rows[group] = (rows[group] as number) + 1;
        sums[group] = (sums[group] as number) + (residuals[row] as number);
      }
      const steps = sums.map(
        (sum, group) => (sum - SHRINKAGE_ROWS * at(effects, group)) / (at(rows, group) + SHRINKAGE_ROWS),
      );
      for (let row = 0; row < residuals.length; row++)
        residuals[row] = (residuals[row] as number) - (steps[groups[row] as number] as number);
      for (const [group, step] of steps.entries()) addAt(effects, group, step);
    }
  }
  return features.map(({ column, effects }) => ({ column, effects }));
}
