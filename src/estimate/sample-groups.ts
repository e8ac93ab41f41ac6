import { memo } from '../plumbing/memo.js';
import { binMiddles, psiBinOf } from '../profile/bins.js';
import { type Bins, binsAt, type Layout, outputBins } from '../profile/layout.js';
import type { Sample } from '../profile/profile.js';
import { at } from '../stats/arrays.js';
import { logOdds } from '../stats/logistic.js';
import type { Vector } from '../stats/vectors.js';

const MOST_LEVELS = 24;

/** Coarse groups of a column's bins, for models fitted on the sample. Group 0 is for missing values. */
export const coarseGroups = memo((bins: Bins): { of: number[]; count: number } => {
  const of = psiBinOf(bins).map((group) => 1 + Math.min(group, MOST_LEVELS));
  return { of, count: at(of, of.length - 1) + 1 };
});

/** The coarse group of each sampled row, in the sample's column at `position`. */
export function groupsOf(layout: Layout, sample: Sample, position: number): Uint8Array {
  const { of } = coarseGroups(binsAt(layout, at(layout.sampled, position)));
  const bins = sample.bins[position] as Int16Array;
  const groups = new Uint8Array(bins.length);
  for (let row = 0; row < bins.length; row++)
    groups[row] = (bins[row] as number) < 0 ? 0 : (of[bins[row] as number] as number);
  return groups;
}

export const groupsBySample = memo((sample: Sample, layout: Layout): Uint8Array[] =>
  layout.sampled.map((_, position) => groupsOf(layout, sample, position)),
);

/** Each bin's score on the scale where features add up: log-odds for a probability, else the value itself. */
export function additiveScale(layout: Layout, output: number): Vector {
  const bins = outputBins(layout, output);
  return layout.probabilities ? binMiddles(bins).map((score) => logOdds(score, 1e-3)) : binMiddles(bins);
}
