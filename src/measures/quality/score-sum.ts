import { ARCSINE } from '../../stats/scales.js';
import type { Check } from '../check.js';
import { riseOf, shareOf } from '../shares.js';

export const scoreSum: Check = {
  id: 'score_sum',
  spans: [1],
  scale: ARCSINE,
  builtIn: {
    limit: 'Rows whose class scores do not sum to 1 are up 1 point',
    why: 'Scores that do not sum to 1 have lost a class or been mixed up, and every estimate rests on them.',
    action: 'Check that each class still has its column, and that nothing rescales the scores.',
    matters: riseOf(0.01),
    anchored: true,
    ignoresCalendar: true,
  },
  subjects: ({ baseline }) => (baseline.layout.outputs > 1 ? [null] : []),
  measure({ profile, track: { baseline } }) {
    const seen = shareOf([profile.offSum, profile.rows], [baseline.whole.offSum, baseline.whole.rows]);
    if (seen.value > 0.05) seen.caution = 'Many rows have scores that do not sum to 1, as in the reference.';
    return seen;
  },
};
