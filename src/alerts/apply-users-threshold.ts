import type { Threshold } from '../config/model.js';
import type { Check, Seen, View } from '../measures/check.js';
import { place } from './levels.js';
import { pastLevel } from './reasons.js';
import type { Result } from './result.js';
import { judgeByHistory } from './signal-history.js';

// Limits are tested every day, on overlapping spans. At three standard deviations chance crosses one about once a year.
const BEYOND_CHANCE = 3;
// On a single day, a value with less of that evidence is not even worth watching. A softer limit asks for less.
const WORTH_WATCHING = { pastLimit: 0.7, pastWatch: 0.5 };

/** A user's limit is literal. Only sampling can stand between crossing it and a breach; history has no say. */
export function applyUsersThreshold(result: Result, own: Threshold, check: Check, view: View, at: Seen): void {
  const { value, reference, samplingVariance } = at.seen;
  const { level, levelAt, valueAt } = place(check, at.seen);
  // The row count has no value in the reference, so its distances are from the usual one.
  const centre = check.ofWholeModel
    ? (judgeByHistory(check, view, at.subject, at.seen)?.expected.recent.centre ?? level)
    : 0;
  const baseline = check.ofWholeModel ? valueAt(centre) : reference;
  const underBaseline = (distance: number | undefined): number | undefined =>
    distance === undefined || baseline === undefined ? undefined : baseline - distance;
  const [above, below] = [own.above, own.below ?? underBaseline(own.drop)];
  const watch = own.drop === undefined ? own.watch : underBaseline(own.watch);
  const upwards =
    below === undefined || (above !== undefined && value >= Math.min(above, Math.max(below, baseline ?? 0)));
  const limit = upwards ? above : below;
  if (limit === undefined) return;

  const [side, sign] = upwards ? (['above', 1] as const) : (['below', -1] as const);
  const isPast = sign * (value - limit) > 0;
  const room = baseline === undefined ? 0 : sign * (limit - baseline);
  // Where the reference itself is past the limit, a value can be surely past it and no distance from the reference.
  const distance = Math.max(
    baseline === undefined ? 0 : Math.abs(level - centre),
    room > 0 ? 0 : sign * (level - levelAt(limit)),
  );
  const evidence = distance / Math.sqrt(samplingVariance) / BEYOND_CHANCE || 0;
  const overshoot = isPast ? 1 + Math.abs(value - limit) / (Math.abs(limit) || 1) : 0;
  const effect = room > 0 ? Math.max(0, (sign * (value - (baseline as number))) / room) : overshoot;
  Object.assign(result, { baseline, limit: { side, value: limit } });
  result.severity = Math.min(evidence >= 1 ? effect : Math.min(effect, evidence), 1e6);
  if (isPast) {
    result.status = evidence >= 1 ? 'breach' : 'watch';
    result.reason = `${pastLevel(result, side, 'limit', limit)}${evidence >= 1 ? '' : ', but chance could explain it'}.`;
    if (evidence >= 1 && check.builtIn?.blocks?.({ ...at, usual: baseline ?? 0, hasHistory: true }))
      result.blocks = true;
  } else if (watch !== undefined && sign * (value - watch) > 0) {
    Object.assign(result, { status: 'watch', reason: `${pastLevel(result, side, 'watch level', watch)}.` });
  }
  // Users want to hear that their own limit is crossed, except by drift on one day, which a longer span will confirm.
  const isOneDaysDrift = result.from === result.to && check.layer > 1 && !at.seen.caution;
  if (result.status === 'watch' && isOneDaysDrift && evidence <= WORTH_WATCHING[isPast ? 'pastLimit' : 'pastWatch'])
    result.excuse = 'chance';
}
