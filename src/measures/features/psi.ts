import { memo } from '../../plumbing/memo.js';
import { psiCounts } from '../../profile/bins.js';
import type { Bins } from '../../profile/layout.js';
import type { ColumnProfile } from '../../profile/profile.js';
import { guardedPsi } from '../../stats/guarded-psi.js';
import { psi } from '../../stats/psi.js';
import { SQUARE_ROOT } from '../../stats/scales.js';
import type { Check, Observation } from '../check.js';
import { type Compared, isTop, reading } from '../columns.js';
import { riseOf } from '../shares.js';

export const PSI_LIMIT = { matters: riseOf(0.2), watchAbove: 0.1 };

const coarseCounts = memo(({ counts }: ColumnProfile, bins: Bins): number[] => psiCounts(bins, counts));

export const referencePsiCounts = ({ bins, reference }: Compared): number[] => coarseCounts(reference, bins);

/** The value is the standard PSI. What is judged leaves out the part that few rows would give it anyway. */
export function measurePsi(compared: Compared): Observation {
  const { bins, current } = compared;
  const [before, now] = [referencePsiCounts(compared), psiCounts(bins, current.counts)];
  const { effect, rootVariance } = guardedPsi(before, now, bins.type === 'categorical');
  const value = psi(before, now);
  return { value, reference: 0, level: SQUARE_ROOT.to(Math.min(effect, value)), samplingVariance: rootVariance };
}

export const featurePsi: Check = {
  id: 'psi',
  layer: 3,
  subject: 'feature',
  spans: [1, 7],
  scale: SQUARE_ROOT,
  bySegment: true,
  builtIn: {
    ...PSI_LIMIT,
  },
  alerts: isTop,
  measure: (view, subject) => reading(view, subject, measurePsi),
};
