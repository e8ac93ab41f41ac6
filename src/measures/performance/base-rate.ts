import type { Check, Reading, View } from '../check.js';
import { outputOf } from '../columns.js';
import { type Standing, standingOf, whyNoEstimate, whyNotRealised } from './standing.js';

function measure(view: View, subject: string): Reading {
  const { track, profile } = view;
  const unmeasured = whyNotRealised(view) ?? whyNoEstimate(view);
  if (unmeasured) return unmeasured;
  const { frozen } = standingOf(track) as Standing;
  const { observed, expected, variance, matters } = frozen.baseRate(profile, outputOf(track, subject));
  const rows = profile.outcomes?.labelled as number;
  const samplingVariance = variance * (1 + rows / frozen.rows);
  return { value: observed, rows, reference: expected, size: matters, samplingVariance };
}

export const baseRate: Check = {
  id: 'base_rate',
  layer: 5,
  subject: 'class',
  unit: 'share',
  spans: [7, 28],
  needsMatureLabels: true,
  bySegment: true,
  builtIn: {
    matters: ({ usual, seen: { size = 0 } }) => ({ above: usual + size, below: usual - size }),
    anchored: true,
  },
  measure,
};
