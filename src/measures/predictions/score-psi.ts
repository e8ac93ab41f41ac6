import type { Check } from '../check.js';
import { outputOf, outputSubjects, reading } from '../columns.js';
import { readPsi } from '../features/psi.js';

export const scorePsi: Check = {
  id: 'score_psi',
  spans: [1, 7],
  bySegment: true,
  builtIn: {
    limit: 'PSI above 0.2 beyond sampling noise; watch from 0.1',
    why: 'The spread of the scores can change while their mean holds, which changes who is ranked first.',
    action: 'Look for the input that moved, and check whether a new model version went out.',
  },
  subjects: outputSubjects,
  read: (view, subject) => reading(view, outputOf(view.track, subject), (compared) => readPsi(view, compared)),
};
