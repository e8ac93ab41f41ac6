import { evaluate } from '../alerts/evaluate.js';
import type { Result } from '../alerts/result.js';
import type { View } from '../measures/check.js';
import { compare, isTop, subjectsIn } from '../measures/columns.js';
import { js, ks, wassersteinDistance } from '../measures/features/distances.js';
import { featurePsi } from '../measures/features/psi.js';
import { nullRate } from '../measures/quality/null-rate.js';
import type { FeatureDrift } from './findings.js';
import { movesOf } from './moves.js';

export function featureDrift(view: View, feature: string): FeatureDrift {
  const { track } = view;
  const psi = evaluate(view, featurePsi, [feature])[0] as Result;
  const beside = [nullRate, ks, js, wassersteinDistance]
    .filter((check) => subjectsIn(track, check).includes(feature) && (check.bySegment || !track.segment))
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
