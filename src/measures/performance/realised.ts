import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import {
  interval,
  isHeadline,
  measureOr,
  realisedIn,
  standingOf,
  totalVariance,
  whyNotRealised,
  worseBy,
} from './standing.js';

export function measureRealised(view: View, metric: string): Reading {
  const { track, profile } = view;
  const measure = whyNotRealised(view) ?? realisedIn(track, profile)(metric);
  if (typeof measure === 'string') return notEvaluable(measure);
  if ('status' in measure) return measure;
  const { value } = measure;
  const rows = profile.outcomes?.labelled as number;
  const shown = { value, rows, interval: interval(track, metric, value, totalVariance(measure)) };
  const standing = standingOf(track);
  const before = measureOr(standing?.realised(metric));
  if (!standing || !before) return { ...shown, samplingVariance: totalVariance(measure) };
  // A few rows can all be right, or all wrong, and then show no variance of their own.
  const variance = Math.max(totalVariance(measure), (totalVariance(before) * standing.frozen.rows) / rows);
  return { ...shown, reference: before.value, samplingVariance: variance + totalVariance(before) };
}

export const realised: Check = {
  id: 'realised',
  layer: 5,
  subject: 'metric',
  unit: 'share',
  spans: [7, 28],
  needsMatureLabels: true,
  bySegment: true,
  builtIn: {
    opensReview: true,
    matters: worseBy('realised'),
    anchored: true,
    ignoresCalendar: true,
  },
  alerts: isHeadline,
  measure: measureRealised,
};
