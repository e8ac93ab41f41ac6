import type { Check, Reading, View } from '../check.js';
import { outputOf, outputSubjects } from '../columns.js';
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
  spans: [7, 28],
  needsMatureLabels: true,
  bySegment: true,
  builtIn: {
    limit: 'Outcomes are 15% more or less frequent than the scores promised, on 7 or 28 mature days',
    regressionLimit:
      'The mean outcome misses the predictions by a quarter of the reference MAE, on 7 or 28 mature days',
    why: 'The ranking can hold while the level goes wrong, and cutoffs and budgets rest on the level.',
    action: 'Check whether the definition of the label changed. If not, recalibrate or review for retraining.',
    matters: ({ usual, seen: { size = 0 } }) => ({ above: usual + size, below: usual - size }),
    anchored: true,
  },
  subjects: outputSubjects,
  measure,
};
