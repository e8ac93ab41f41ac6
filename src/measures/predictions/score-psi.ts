import { SQUARE_ROOT } from '../../stats/scales.js';
import type { Check } from '../check.js';
import { outputOf, outputSubjects, reading } from '../columns.js';
import { measurePsi, PSI_LIMIT } from '../features/psi.js';

export const scorePsi: Check = {
  id: 'score_psi',
  spans: [1, 7],
  scale: SQUARE_ROOT,
  bySegment: true,
  builtIn: {
    limit: 'PSI rises by 0.2, to conditions that the model is not known to handle',
    why: 'The spread of the scores can change while their mean holds, which changes who is ranked first.',
    action: 'Look for the input that moved, and check whether a new model version went out.',
    ...PSI_LIMIT,
    alertsOnSlowMoves: true,
  },
  subjects: outputSubjects,
  measure: (view, subject) => reading(view, outputOf(view.track, subject), measurePsi),
};
