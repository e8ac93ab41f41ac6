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
  spans: [1, 7],
  builtIn: {
    limit: 'The scores move suddenly by 0.25 standard deviations more than the top features explain',
    why: 'Weather and seasons move inputs and scores together. Scores that move alone come from another model or from a changed step before it.',
    action: 'Check which model version is running, and how its inputs are prepared.',
    matters: ({ usual }) => ({ above: usual + EFFECT, below: usual - EFFECT }),
    explainedBy: featurePsi,
  },
  subjects: ({ baseline: { layout } }) => (layout.sampled.length > layout.outputs ? [null] : []),
  measure,
};
