import { CHECKS } from '../config/catalog.js';
import type { Model, Threshold } from '../config/model.js';
import { subjectsOf, whyUnused } from '../config/resolve-thresholds.js';
import { ALL_CHECKS } from '../measures/registry.js';
import { builtInId } from './apply-threshold.js';

/** The user's thresholds, then the built-in ones that still cover something. */
export function thresholdsOf(model: Model): Threshold[] {
  const builtIns = ALL_CHECKS.flatMap(({ id, builtIn }): Threshold[] => {
    const hasSubjects = ['none', 'class'].includes(CHECKS[id].subject) || subjectsOf(model, id).length > 0;
    const isReplaced = model.thresholds.some((threshold) => threshold.id === builtInId(id));
    if (!builtIn || !hasSubjects || isReplaced || (id !== 'schema' && whyUnused(model, id))) return [];
    const { why, action, opensReview = false } = builtIn;
    const limit = (model.task === 'regression' && builtIn.regressionLimit) || builtIn.limit;
    return [{ id: builtInId(id), check: id, subject: null, builtIn: limit, why, action, opensReview }];
  });
  return [...model.thresholds, ...builtIns];
}
