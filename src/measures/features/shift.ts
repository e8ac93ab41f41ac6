import { memo } from '../../plumbing/memo.js';
import { psiBinOf, psiCounts } from '../../profile/bins.js';
import type { Bins } from '../../profile/layout.js';
import type { ColumnProfile } from '../../profile/profile.js';
import { normalScores } from '../../stats/normal-scores.js';
import { dot } from '../../stats/vectors.js';
import type { Check, Observation } from '../check.js';
import { type Compared, isTop, reading, subjectsFor } from '../columns.js';

const EFFECT = 0.2;

/** A number for each bin, which has a mean of 0 and a variance of 1 in the reference. */
const binScores = memo(({ counts }: ColumnProfile, bins: Bins): Float64Array => {
  const coarse = normalScores(psiCounts(bins, counts));
  return Float64Array.from(psiBinOf(bins), (bin) => coarse[bin] as number);
});

function measure({ bins, current, reference, values, referenceValues }: Compared): Observation {
  const value = dot(current.counts, binScores(reference, bins)) / values;
  return { value, reference: 0, samplingVariance: 1 / values + 1 / referenceValues };
}

export const shift: Check = {
  id: 'shift',
  spans: [1, 7],
  bySegment: true,
  builtIn: {
    limit:
      'A top numeric feature moves suddenly by 0.2 standard deviations, to conditions that the model is not known to handle',
    why: 'A steady move one way changes the scores long before it takes PSI past 0.2.',
    action: 'Decide whether the shift is real. If it is, watch the estimated performance; if not, fix the source.',
    matters: ({ usual }) => ({ above: usual + EFFECT, below: usual - EFFECT }),
  },
  subjects: subjectsFor('shift'),
  alerts: isTop,
  measure: (view, subject) => reading(view, subject, measure),
};
