import { memo } from '../../plumbing/memo.js';
import { psiBinOf, psiCounts } from '../../profile/bins.js';
import type { Bins } from '../../profile/layout.js';
import type { ColumnProfile } from '../../profile/profile.js';
import { normalScores } from '../../stats/normal-scores.js';
import { dot } from '../../stats/vectors.js';
import type { Check, Observation } from '../check.js';
import { type Compared, isTop, reading } from '../columns.js';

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
  layer: 3,
  subject: 'feature',
  columnType: 'numeric',
  spans: [1, 7],
  bySegment: true,
  builtIn: {
    matters: ({ usual }) => ({ above: usual + EFFECT, below: usual - EFFECT }),
  },
  alerts: isTop,
  measure: (view, subject) => reading(view, subject, measure),
};
