import { SQUARE_ROOT } from '../../stats/scales.js';
import type { Check } from '../check.js';
import { outputOf, reading } from '../columns.js';
import { measurePsi, PSI_LIMIT } from '../features/psi.js';

export const scorePsi: Check = {
  id: 'score_psi',
  layer: 2,
  subject: 'class',
  spans: [1, 7],
  scale: SQUARE_ROOT,
  bySegment: true,
  builtIn: {
    ...PSI_LIMIT,
    alertsOnSlowMoves: true,
  },
  measure: (view, subject) => reading(view, outputOf(view.track, subject), measurePsi),
};
