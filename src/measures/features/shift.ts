import { psiBinOf } from '../../profile/bins.js';
import { columnAt, type Profile } from '../../profile/profile.js';
import { normalScores } from '../../stats/normal-scores.js';
import { dot } from '../../stats/vectors.js';
import type { Check, Measured, View } from '../check.js';
import { type Compared, isTop, reading, subjectsFor, valuesAt } from '../columns.js';
import { meanChange } from '../mean-change.js';
import { isTooShortFor, ofReference } from '../variation.js';
import { referencePsiCounts } from './psi.js';

const EFFECT = 0.2;

function shiftSums(view: View, compared: Compared): (profile: Profile) => { sum: number; rows: number } {
  const { index, bins } = compared;
  const scores = ofReference(view.track.baseline, `normal scores ${index}`, () => {
    const coarse = normalScores(referencePsiCounts(view, compared));
    return Float64Array.from(psiBinOf(bins), (bin) => coarse[bin] as number);
  });
  return (profile) => ({ sum: dot(columnAt(profile, index).counts, scores), rows: valuesAt(profile, index) });
}

function read(view: View, compared: Compared): Measured {
  const { value, expected, surprise, error, z } = meanChange(
    view,
    `shift ${compared.index}`,
    shiftSums(view, compared),
    1,
  );
  return {
    value: value - expected,
    baseline: 0,
    surprise,
    error,
    rule: isTooShortFor(view, compared.index) ? undefined : { above: EFFECT, below: -EFFECT, evidence: z / 4.5 },
  };
}

export const shift: Check = {
  id: 'shift',
  spans: [1, 7],
  bySegment: true,
  builtIn: {
    limit: 'A top numeric feature moves 0.2 standard deviations from the same weekdays of the reference',
    why: 'A steady move one way changes the scores long before it takes PSI past 0.2.',
    action: 'Decide whether the shift is real. If it is, watch the estimated performance; if not, fix the source.',
  },
  subjects: subjectsFor('shift'),
  alerts: isTop,
  read: (view, subject) => reading(view, subject, (compared) => read(view, compared)),
};
