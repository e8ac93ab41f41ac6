import { CHECKS, type CheckId } from '../config/catalog.js';
import { type Model, type Threshold, thresholdId } from '../config/model.js';
import { subjectsOf, whyUnused } from '../config/resolve-thresholds.js';
import type { Check } from '../measures/check.js';
import { ALL_CHECKS } from '../measures/registry.js';
import type { Track } from '../measures/timeline.js';
import { memo } from '../plumbing/memo.js';

/** A missing batch breaches whatever limit the user sets on the row count, so that built-in threshold stays beside theirs. */
export const builtInId = (check: string): string => (check === 'row_count' ? 'row_count (default)' : check);

const thresholdsById = memo((model: Model) => new Map(model.thresholds.map((threshold) => [threshold.id, threshold])));

/** The user's threshold that names this subject, or else the one that covers all subjects that alert. */
export function usersThreshold(track: Track, check: Check, subject: string | null): Threshold | undefined {
  if (track.model.thresholds.length === 0) return undefined;
  const named = (name: string | null): Threshold | undefined =>
    thresholdsById(track.model).get(thresholdId(check.id, name, track.segment?.column));
  return named(subject) ?? ((check.alerts?.(track, subject) ?? true) ? named(null) : undefined);
}

export function raisesAlerts(track: Track, check: Check, subject: string | null): boolean {
  const byDefault = check.builtIn !== undefined && !track.segment && (check.alerts?.(track, subject) ?? true);
  return byDefault || usersThreshold(track, check, subject) !== undefined;
}

/** Gives a built-in threshold's words. */
export type BuiltInWords = (check: CheckId, part: 'limit' | 'why' | 'action') => string;

/** For callers that never show them. */
export const UNWORDED: BuiltInWords = (check) => check;

/** The user's thresholds, then the built-in ones that still cover something. */
export function thresholdsOf(model: Model, words: BuiltInWords): Threshold[] {
  const builtIns = ALL_CHECKS.flatMap(({ id, builtIn }): Threshold[] => {
    const hasSubjects = ['none', 'class'].includes(CHECKS[id].subject) || subjectsOf(model, id).length > 0;
    const isReplaced = model.thresholds.some((threshold) => threshold.id === builtInId(id));
    if (!builtIn || !hasSubjects || isReplaced || (id !== 'schema' && whyUnused(model, id))) return [];
    const [limit, why, action] = [words(id, 'limit'), words(id, 'why'), words(id, 'action')];
    return [
      {
        id: builtInId(id),
        check: id,
        subject: null,
        builtIn: limit,
        why,
        action,
        opensReview: builtIn.opensReview ?? false,
      },
    ];
  });
  return [...model.thresholds, ...builtIns];
}
