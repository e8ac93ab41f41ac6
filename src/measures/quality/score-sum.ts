import { ARCSINE } from '../../stats/scales.js';
import type { Check } from '../check.js';
import { riseOf, shareOf } from '../shares.js';

export const scoreSum: Check = {
  id: 'score_sum',
  layer: 1,
  subject: 'none',
  unit: 'percentage',
  tasks: ['multiclass'],
  spans: [1],
  scale: ARCSINE,
  builtIn: {
    matters: riseOf(0.01),
    anchored: true,
    ignoresCalendar: true,
  },
  measure({ profile, track: { baseline } }) {
    const seen = shareOf([profile.offSum, profile.rows], [baseline.whole.offSum, baseline.whole.rows]);
    if (seen.value > 0.05) seen.caution = 'Many rows have scores that do not sum to 1, as in the reference.';
    return seen;
  },
};
