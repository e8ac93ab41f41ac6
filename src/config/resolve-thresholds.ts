import { baseMetric, CHECKS, type CheckId, scoreSubject } from './catalog.js';
import { suggest } from './errors.js';
import { classesOf, type Feature, type Model, metricsOf, type Threshold, thresholdId } from './model.js';
import { type Report, within } from './problems.js';
import type { RawThreshold } from './schema.js';

export function subjectsOf(model: Model, check: CheckId): string[] {
  const suits = (type: Feature['type']): boolean => (CHECKS[check].columnType ?? type) === type;
  const features = model.features.filter(({ type }) => suits(type)).map(({ name }) => name);
  const scores = suits('numeric') ? model.predictions.outputs.map((output) => scoreSubject(output.class)) : [];
  const subjects = {
    none: [],
    feature: features,
    column: [...scores, ...features],
    class: classesOf(model),
    metric: metricsOf(model),
  };
  return subjects[CHECKS[check].subject];
}

/** Why a check never runs for this model, if it does not. */
export function whyUnused(model: Model, check: CheckId): string | undefined {
  const { layer, needsMatureLabels, tasks } = CHECKS[check];
  if ((layer >= 4 || needsMatureLabels) && !model.labels) return 'Add "labels" to the model: this check needs them.';
  if (check === 'schema') return 'Remove it: a lost column always blocks its batch.';
  if (tasks && !tasks.includes(model.task)) return `Remove it: it is for ${tasks.join(' and ')} models.`;
  return undefined;
}

function isShare(model: Model, { check, subject }: RawThreshold): boolean {
  const inOwnUnits = model.task === 'regression' && (CHECKS[check].layer >= 4 || check === 'mean_score');
  return CHECKS[check].unit !== undefined && !inOwnUnits && baseMetric(subject ?? '') !== 'business_value';
}

function checkLimits(raw: RawThreshold, share: boolean, report: Report): void {
  const { above, below, drop, watch } = raw;
  const given = [above, below, drop].filter((limit) => limit !== undefined).length;
  if (given === 0) report([], 'has no limit', 'Add one of above, below and drop.');
  if (below !== undefined && drop !== undefined) report(['drop'], 'repeats "below"', 'Keep one of the two.');
  if (above !== undefined && below !== undefined && below >= above)
    report(['below'], 'is not under "above"', 'Swap them.');
  for (const key of ['above', 'below'] as const) {
    const limit = raw[key];
    if (share && limit !== undefined && limit > 1)
      report([key], 'is over 1', `Write a share: ${limit / 100}, not ${limit}.`);
  }
  if (watch === undefined) return;
  const softer = below === undefined ? watch < (above ?? drop ?? Number.POSITIVE_INFINITY) : watch > below;
  if (given > 1) report(['watch'], 'needs a single limit', 'Remove it, or keep one of above and below.');
  else if (!softer) report(['watch'], 'is not softer than the limit', 'Put it between the usual value and the limit.');
}

export function resolveThreshold(raw: RawThreshold, model: Model, report: Report): Threshold {
  const { check, subject = null, segment, above, below, why, action, owner } = raw;
  const unused = whyUnused(model, check);
  if (unused) report(['check'], 'cannot take a threshold here', unused);
  const subjects = subjectsOf(model, check);
  if (subject !== null && !subjects.includes(subject)) {
    report(
      ['subject'],
      `is not a subject of ${check}`,
      subjects.length > 0 ? suggest(subject, subjects) : 'Remove it.',
    );
  }
  if (segment !== undefined && !model.segments.includes(segment)) {
    report(['segment'], 'is not one of the segments', 'List it under the model\'s "segments".');
  }
  const share = isShare(model, raw);
  // A share cannot fall by 1 or more, so such a drop is in percentage points.
  const scale = share && (raw.drop ?? 0) >= 1 ? 0.01 : 1;
  const [drop, watch] = [raw.drop, raw.watch].map((points) => (points === undefined ? undefined : points * scale));
  checkLimits(raw, share, report);
  const id = thresholdId(check, subject, segment);
  return {
    id,
    check,
    subject,
    segment,
    above,
    below,
    drop,
    watch,
    why,
    action,
    owner,
    opensReview: raw.opens_review,
    reviewBy: raw.review_by,
  };
}

export function resolveThresholds(raws: RawThreshold[], model: Model, report: Report): Threshold[] {
  const thresholds = raws.map((raw, index) => resolveThreshold(raw, model, within(report, index)));
  thresholds.forEach(({ id }, index) => {
    if (thresholds.findIndex((other) => other.id === id) < index) {
      report(
        [index],
        `is a second threshold for ${id}`,
        'Keep one: it may have both "above" and "below", or a "watch".',
      );
    }
  });
  return thresholds;
}
