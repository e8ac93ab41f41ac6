import { CHECKS } from '../config/catalog.js';
import { type Model, type Threshold, thresholdId } from '../config/model.js';
import { memo } from '../stats/memo.js';
import type { Check, Measured, Rule } from './check.js';
import { short } from './numbers.js';
import type { Result } from './result.js';
import type { Track } from './timeline.js';

// Limits are tested every day, on overlapping spans. At three standard deviations chance crosses one about once a year.
const BEYOND_CHANCE = 3;

type Judgement = Pick<Result, 'status' | 'reason' | 'limit' | 'threshold' | 'severity' | 'blocks'>;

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

function applyRule({ above, below, watch, evidence }: Rule, { value, baseline = 0 }: Measured): Judgement {
  const upwards = below === undefined || (above !== undefined && value >= Math.min(above, Math.max(below, baseline)));
  const limit = upwards ? above : below;
  if (limit === undefined) return { status: 'ok' };
  const [side, sign] = upwards ? (['above', 1] as const) : (['below', -1] as const);
  const past = sign * (value - limit) > 0;
  const room = sign * (limit - baseline);
  const effect =
    room > 0
      ? Math.max(0, (sign * (value - baseline)) / room)
      : past
        ? 1 + Math.abs(value - limit) / (Math.abs(limit) || 1)
        : 0;
  const judged = {
    limit: { side, value: limit },
    severity: Math.min(evidence >= 1 ? effect : Math.min(effect, evidence), 1e6),
  };
  if (past) {
    const crossed = `${short(value)} is ${side} the limit of ${short(limit)}`;
    return evidence >= 1
      ? { ...judged, status: 'breach', reason: `${crossed}.` }
      : { ...judged, status: 'watch', reason: `${crossed}, but chance could explain it.` };
  }
  if (watch === undefined || sign * (value - watch) <= 0) return { ...judged, status: 'ok' };
  return { ...judged, status: 'watch', reason: `${short(value)} is ${side} the watch level of ${short(watch)}.` };
}

export function applyThreshold(track: Track, check: Check, subject: string | null, reading: Measured): Judgement {
  if (reading.broken)
    return { status: 'breach', reason: reading.broken, threshold: builtInId(check.id), severity: 10, blocks: true };
  const own = usersThreshold(track, check, subject);
  const rule = own ? usersRule(own, reading) : reading.rule;
  const judgement = rule && !reading.exempt ? applyRule(rule, reading) : ({ status: 'ok' } as Judgement);
  if (raisesAlerts(track, check, subject)) {
    judgement.threshold = own?.id ?? builtInId(check.id);
    if (judgement.status === 'breach' && reading.blocks && !track.segment) judgement.blocks = true;
  } else if (judgement.status === 'breach') {
    const why = track.segment
      ? 'Segments alert'
      : CHECKS[check.id].subject === 'feature'
        ? 'It is not a top feature, so it alerts'
        : 'It alerts';
    judgement.status = 'watch';
    judgement.reason += ` ${why} only under a threshold of its own.`;
  }
  if (judgement.status === 'ok' && reading.caution) return { ...judgement, status: 'watch', reason: reading.caution };
  if (judgement.reason && reading.detail) judgement.reason += ` ${reading.detail}`;
  return judgement;
}
