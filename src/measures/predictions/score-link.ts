import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { driftedFeatures } from '../features/psi.js';
import { referenceRelations, relationsIn } from '../relations.js';
import { type Window, widened, wobble } from '../variation.js';

const WEAKEST_LINK = 0.3;
const EVIDENCE = 5;

function read(view: View): Reading {
  const { baseline: reference } = view.track;
  const link = (window: Window): number => relationsIn(window, reference).scoreWithFeatures();
  const [value, baseline] = [link(view), referenceRelations(reference).scoreWithFeatures()];
  if (!(baseline >= WEAKEST_LINK))
    return notEvaluable('The top features explain too little of the score in the reference.', value);
  if (driftedFeatures(view).length > 0)
    return notEvaluable('The features have drifted, which changes how well they explain the score.', value);
  const variance = (window: Window): number => (1 - baseline ** 2) / relationsIn(window, reference).rows;
  const excess = wobble(view, 'score link', (window) =>
    Number.isFinite(link(window)) ? { difference: link(window) - baseline, variance: variance(window) } : undefined,
  );
  const fall = widened(view, 'score link', baseline / 4, (window) => baseline - link(window));
  const distance = Math.abs(value - baseline);
  return {
    value,
    baseline,
    surprise: distance / Math.sqrt(variance(view)),
    rule: {
      below: baseline - Math.min(fall, 0.75 * baseline),
      evidence: distance / Math.sqrt(variance(view) + excess) / EVIDENCE,
    },
  };
}

export const scoreLink: Check = {
  id: 'score_link',
  spans: [1, 7],
  builtIn: {
    limit: 'The correlation of the score with what the top features imply falls by a quarter',
    why: 'Scores that no longer follow the features belong to other rows or to another model, and no estimate can see that.',
    action: 'Check the join that attaches scores to rows, and which model version is running. Do not retrain.',
  },
  subjects: ({ baseline: { layout } }) => (layout.sampled.length > layout.outputs ? [null] : []),
  read,
};
