import type { View } from './check.js';
import { compare, isTop } from './columns.js';
import { evaluate } from './evaluate.js';
import { distances } from './features/distances.js';
import { featurePsi } from './features/psi.js';
import type { FeatureDrift } from './findings.js';
import { movesOf } from './moves.js';
import { nullRate } from './quality/null-rate.js';
import type { Result } from './result.js';

export function featureDrift(view: View, feature: string): FeatureDrift {
  const { track } = view;
  const psi = evaluate(view, featurePsi, [feature])[0] as Result;
  const beside = [nullRate, ...distances]
    .filter((check) => check.subjects(track).includes(feature) && (check.bySegment || !track.segment))
    .flatMap((check) => evaluate(view, check, [feature]));
  const sensitive = track.model.features.some((candidate) => candidate.name === feature && candidate.sensitive);
  return {
    feature,
    top: isTop(track, feature),
    psi,
    beside,
    moves: psi.value === null ? [] : movesOf(compare(view, feature), sensitive),
  };
}

export const worstFirst = (a: FeatureDrift, b: FeatureDrift): number => (b.psi.value ?? -1) - (a.psi.value ?? -1);
