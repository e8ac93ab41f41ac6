import type { Layout } from '../profile/layout.js';
import type { Sample } from '../profile/profile.js';
import { at, total } from '../stats/arrays.js';
import { type Vector, vectors } from '../stats/vectors.js';
import { additiveScale, groupsOf } from './sample-groups.js';

// Past this many, features are ordered by what they add to those already chosen, without choosing again.
const CHOSEN_ONE_BY_ONE = 16;
const MOST_GROUPS = 26;

function groupMeans(groups: Uint8Array, values: Vector): { means: Vector; gain: number } {
  const [rows, sums] = vectors(2, MOST_GROUPS) as [Vector, Vector];
  let squares = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row] as number;
    if (Number.isNaN(value)) continue;
    const group = groups[row] as number;
    rows[group] = (rows[group] as number) + 1;
    sums[group] = (sums[group] as number) + value;
    squares += value * value;
  }
  const means = sums.map((sum, group) => sum / Math.max(1, at(rows, group)));
  // Every group explains some variance by chance, which would favour features with many.
  const byChance = (rows.filter(Boolean).length * squares) / Math.max(1, total(rows));
  return { means, gain: total(means.map((mean, group) => mean * at(sums, group))) - byChance };
}

/**
 * Orders features by how much of the score's variance each explains beyond those before it, so that a mere proxy of
 * an important feature does not rank beside it. The sample must hold every column.
 */
export function rankFeatures(layout: Layout, sample: Sample): string[] {
  let residuals = Array.from({ length: layout.outputs }, (_, output): Vector => {
    const scale = additiveScale(layout, output);
    const scores = new Float64Array(sample.bins[output] as Int16Array).map((bin) => scale[bin] ?? Number.NaN);
    const known = scores.filter(Number.isFinite);
    const mean = total(known) / known.length;
    return scores.map((score) => score - mean);
  });
  let candidates = layout.columns
    .slice(layout.outputs)
    .map(({ name }, index) => ({ name, groups: groupsOf(layout, sample, layout.outputs + index), gain: 0 }));
  const chosen: string[] = [];
  while (chosen.length < CHOSEN_ONE_BY_ONE && candidates.length > 0) {
    for (const candidate of candidates)
      candidate.gain = total(residuals.map((values) => groupMeans(candidate.groups, values).gain));
    const [best, ...rest] = candidates.sort((a, b) => b.gain - a.gain) as [
      (typeof candidates)[number],
      ...typeof candidates,
    ];
    residuals = residuals.map((values) => {
      const { means } = groupMeans(best.groups, values);
      return values.map((value, row) => value - at(means, at(best.groups, row)));
    });
    chosen.push(best.name);
    candidates = rest;
  }
  return [...chosen, ...candidates.map(({ name }) => name)];
}
