import type { Check } from '../check.js';
import { shareRise } from './share-rise.js';

export const scoreSum: Check = {
  id: 'score_sum',
  spans: [1],
  builtIn: {
    limit: 'Rows whose class scores do not sum to 1 are up 1 point',
    why: 'Scores that do not sum to 1 have lost a class or been mixed up, and every estimate rests on them.',
    action: 'Check that each class still has its column, and that nothing rescales the scores.',
  },
  subjects: ({ baseline }) => (baseline.layout.outputs > 1 ? [null] : []),
  read(view) {
    const reading = shareRise(view, 'off sum', 0.01, ({ offSum, rows }) => ({ sum: offSum, rows }));
    return {
      ...reading,
      caution: reading.value > 0.05 ? 'Many rows have scores that do not sum to 1, as in the reference.' : undefined,
    };
  },
};
