import { CHECKS, isPercentage } from '../config/catalog.js';
import { type Model, type Threshold, thresholdId } from '../config/model.js';
import type { Check, Measured, Rule } from '../measures/check.js';
import { percent, short } from '../measures/numbers.js';
import type { Track } from '../measures/timeline.js';
import { memo } from '../plumbing/memo.js';
import type { Result } from './result.js';

// Limits are tested every day, on overlapping spans. At three standard deviations chance crosses one about once a year.
const BEYOND_CHANCE = 3;
// The evidence up to which a watch is faint. A softer limit asks for less, being about half as far out.
const FAINT = { pastLimit: 0.7, pastWatch: 0.5 };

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

function usersRule({ above, below, drop, watch }: Threshold, { value, baseline, surprise, error }: Measured): Rule {
  const underBaseline = (distance: number | undefined): number | undefined =>
    distance === undefined || baseline === undefined ? undefined : baseline - distance;
  const floor = below ?? underBaseline(drop);
  // Where the reference itself is past the limit, a value can be surely past it and no distance from the reference.
  const pastLimit = Math.max(value - (above ?? value), (floor ?? value) - value) / (error ?? Number.POSITIVE_INFINITY);
  return {
    above,
    below: floor,
    watch: drop === undefined ? watch : underBaseline(watch),
    evidence: Math.max(surprise, pastLimit || 0) / BEYOND_CHANCE,
  };
}

function applyRule(
  result: Result,
  { above, below, watch, evidence }: Rule,
  { value, baseline = 0 }: Measured,
  mayBeFaint: boolean,
): void {
  const upwards = below === undefined || (above !== undefined && value >= Math.min(above, Math.max(below, baseline)));
  const limit = upwards ? above : below;
  if (limit === undefined) return;
  const side = upwards ? 'above' : 'below';
  const sign = upwards ? 1 : -1;
  const past = sign * (value - limit) > 0;
  const room = sign * (limit - baseline);
  const overshoot = past ? 1 + Math.abs(value - limit) / (Math.abs(limit) || 1) : 0;
  const effect = room > 0 ? Math.max(0, (sign * (value - baseline)) / room) : overshoot;
  result.limit = { side, value: limit };
  result.severity = Math.min(evidence >= 1 ? effect : Math.min(effect, evidence), 1e6);
  const spell = isPercentage(result.check) ? percent : short;
  if (past) {
    const doubt = evidence >= 1 ? '' : ', but chance could explain it';
    result.status = doubt ? 'watch' : 'breach';
    result.reason = `${spell(value)} is ${side} the limit of ${spell(limit)}${doubt}.`;
  } else if (watch !== undefined && sign * (value - watch) > 0) {
    result.status = 'watch';
    result.reason = `${spell(value)} is ${side} the watch level of ${spell(watch)}.`;
  }
  if (result.status === 'watch' && mayBeFaint && evidence <= (past ? FAINT.pastLimit : FAINT.pastWatch))
    result.faint = true;
}

function whyNoAlert(track: Track, check: Check): string {
  if (track.segment) return 'Segments alert only under a threshold of their own.';
  const minor = CHECKS[check.id].subject === 'feature' ? 'It is not a top feature, so it' : 'It';
  return `${minor} alerts only under a threshold of its own.`;
}

/** Fills in the status, limit and reason of a result that is `ok` so far. A year's backtest does this 100,000 times. */
export function applyThreshold(result: Result, track: Track, check: Check, reading: Measured): void {
  if (reading.broken) {
    const threshold = builtInId(check.id);
    Object.assign(result, { status: 'breach', reason: reading.broken, threshold, severity: 10, blocks: true });
    return;
  }
  const own = usersThreshold(track, check, result.subject);
  const rule = own ? usersRule(own, reading) : reading.rule;
  // Users want to hear that their own limit is crossed, except by drift on one day, which a longer span will confirm.
  const mayBeFaint = !reading.caution && (!own || (result.from === result.to && CHECKS[check.id].layer > 1));
  if (rule && !reading.exempt) applyRule(result, rule, reading, mayBeFaint);
  if (raisesAlerts(track, check, result.subject)) {
    result.threshold = own?.id ?? builtInId(check.id);
    if (result.status === 'breach' && reading.blocks && !track.segment) result.blocks = true;
  } else if (result.status === 'breach') {
    result.status = 'watch';
    result.reason += ` ${whyNoAlert(track, check)}`;
  }
  if (result.status !== 'ok' && reading.detail) result.reason += ` ${reading.detail}`;
  else if (result.status === 'ok' && reading.caution) {
    result.status = 'watch';
    result.reason = reading.caution;
  }
}
