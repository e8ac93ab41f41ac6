import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { featurePsi } from '../features/psi.js';
import { referenceRelations, relationsIn } from '../relations.js';
import { WEAKEST_LINK } from './score-link.js';

const EFFECT = 0.25;

function measure(view: View): Reading {
  const { baseline } = view.track;
  const [relations, reference] = [relationsIn(view, baseline), referenceRelations(baseline)];
  if (!(reference.scoreWithFeatures() >= WEAKEST_LINK))
    return notEvaluable('The top features explain too little of the score in the reference.');
  const [now, before] = [relations.unexplained(), reference.unexplained()];
  return {
    value: (now.mean - before.mean) / before.deviation,
    reference: 0,
    samplingVariance: Math.max(now.variance, before.variance) / before.deviation ** 2 / relations.rows,
  };
}

export const scoreOffset: Check = {
  id: 'score_offset',
  layer: 2,
  subject: 'none',
  spans: [1, 7],
  builtIn: {
    matters: ({ usual }) => ({ above: usual + EFFECT, below: usual - EFFECT }),
    explainedBy: featurePsi,
  },
  subjects: ({ baseline: { layout } }) => (layout.sampled.length > layout.outputs ? [null] : []),
  measure,
};
