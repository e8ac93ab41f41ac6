import type { Check, Reading, View } from '../check.js';
import { outputOf, outputSubjects } from '../columns.js';
import { manyClasses } from '../predictions/mean-score.js';
import { wobble } from '../variation.js';
import { isWellLabelled, type Standing, standingOf, whyNoEstimate, whyNotRealised } from './standing.js';

function read(view: View, subject: string): Reading {
  const { track, profile } = view;
  const unmeasured = whyNotRealised(view) ?? whyNoEstimate(view);
  if (unmeasured) return unmeasured;
  const { frozen } = standingOf(track) as Standing;
  const output = outputOf(track, subject);
  const { observed, expected, variance, matters } = frozen.baseRate(profile, output);
  const rows = profile.outcomes?.labelled as number;
  const sampling = variance * (1 + rows / frozen.rows);
  const excess = wobble(view, `base rate ${output}`, (window) => {
    const rate = isWellLabelled(window.profile) ? frozen.baseRate(window.profile, output) : undefined;
    return rate && { difference: rate.observed - rate.expected, variance: rate.variance };
  });
  const distance = Math.abs(observed - expected);
  const evidence = distance / Math.sqrt(sampling + excess) / (4 + manyClasses(view));
  const error = Math.sqrt(sampling);
  return {
    value: observed,
    rows,
    baseline: expected,
    surprise: distance / error,
    error,
    rule: { above: expected + matters, below: expected - matters, evidence },
  };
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
  },
  subjects: outputSubjects,
  read,
};
