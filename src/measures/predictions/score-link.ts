import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { featurePsi } from '../features/psi.js';
import { referenceRelations, relationsIn } from '../relations.js';

export const WEAKEST_LINK = 0.3;

function measure(view: View): Reading {
  const { baseline } = view.track;
  const relations = relationsIn(view, baseline);
  const [value, reference] = [relations.scoreWithFeatures(), referenceRelations(baseline).scoreWithFeatures()];
  if (!(reference >= WEAKEST_LINK))
    return notEvaluable('The top features explain too little of the score in the reference.', value);
  return { value, reference, samplingVariance: (1 - reference ** 2) / relations.rows };
}

export const scoreLink: Check = {
  id: 'score_link',
  layer: 2,
  subject: 'none',
  unit: 'share',
  spans: [1, 7],
  builtIn: {
    matters: ({ usual }) => ({ below: 0.75 * usual }),
    explainedBy: featurePsi,
    ignoresCalendar: true,
  },
  subjects: ({ baseline: { layout } }) => (layout.sampled.length > layout.outputs ? [null] : []),
  measure,
};
