import { type Day, spanLength } from '../days/days.js';
import type { Check, Reading, Seen, View } from '../measures/check.js';
import { subjectsIn } from '../measures/columns.js';
import { BATCH_CHECKS } from '../measures/registry.js';
import type { Timeline, Track } from '../measures/timeline.js';
import { memo } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';
import { applyBuiltIn } from './apply-built-in.js';
import { applyUsersThreshold } from './apply-users-threshold.js';
import { holdsBack } from './blocks.js';
import { observe } from './observe.js';
import type { Result } from './result.js';
import { builtInId, raisesAlerts, usersThreshold } from './thresholds.js';
import { viewOf } from './view.js';

const LABELS_UNREAD: Reading = { status: 'error', reason: 'The labels could not be read.' };

function whyNoAlert(track: Track, check: Check): string {
  if (track.segment) return 'Segments alert only under a threshold of their own.';
  const minor = check.subject === 'feature' ? 'It is not a top feature, so it' : 'It';
  return `${minor} alerts only under a threshold of its own.`;
}

/** Fills in the status, limit and reason of a result that is `ok` so far. A year's backtest does this 100,000 times. */
function judge(result: Result, check: Check, view: View, at: Seen): void {
  const { seen, track } = at;
  if (seen.broken) {
    const threshold = builtInId(check.id);
    Object.assign(result, { status: 'breach', reason: seen.broken, threshold, severity: 10, blocks: true });
    return;
  }
  const own = usersThreshold(track, check, result.subject);
  const alerts = raisesAlerts(track, check, result.subject);
  if (own && !seen.exempt) applyUsersThreshold(result, own, check, view, at);
  else if (check.builtIn && !seen.exempt) applyBuiltIn(result, check, view, at, alerts);
  if (alerts) result.threshold = own?.id ?? builtInId(check.id);
  else if (result.status === 'watch' && !result.excuse) result.reason += ` ${whyNoAlert(track, check)}`;
  if (track.segment) result.blocks = undefined;
  if (result.status !== 'ok' && seen.detail) result.reason += ` ${seen.detail}`;
  else if (result.status === 'ok' && seen.caution) Object.assign(result, { status: 'watch', reason: seen.caution });
}

/** Rows that are compared with themselves can show no drift. */
function noteOverlap(result: Result, { track: { baseline }, span }: View): void {
  const reference = baseline.ownSource ? undefined : baseline.span;
  if (!reference || result.status !== 'ok' || span.from > reference.to || span.to < reference.from) return;
  const isInside = span.from >= reference.from && span.to <= reference.to;
  if (isInside) Object.assign(result, { status: 'watch', excuse: 'reference' });
  result.reason = `${isInside ? 'These days are' : 'Some of these days are'} in the reference, so they are compared with themselves.`;
}

function resultOf(view: View, check: Check, subject: string | null): Result {
  const { timeline, track, span, profile } = view;
  const observed = observe(view, check, subject);
  const isUnread = check.needsMatureLabels && timeline.labelFailure !== undefined;
  const seen = isUnread && !('status' in observed && observed.status === 'pending') ? LABELS_UNREAD : observed;
  const value = Number.isFinite(seen.value) ? (seen.value as number) : null;
  const result: Result = {
    check: check.id,
    subject,
    from: span.from,
    to: span.to,
    rows: profile.rows,
    value,
    status: 'not_evaluable',
  };
  if (track.version !== undefined && !check.ofWholeModel) result.version = track.version;
  if (track.segment) result.segment = track.segment;
  if ('status' in seen) return Object.assign(result, { status: seen.status, reason: seen.reason });
  if (value === null) return Object.assign(result, { reason: 'These rows give it no value.' });
  if (seen.rows !== undefined) result.rows = seen.rows;
  if (Number.isFinite(seen.reference)) result.baseline = seen.reference;
  if (seen.interval?.every(Number.isFinite)) result.interval = seen.interval;
  result.status = 'ok';
  judge(result, check, view, { track, length: spanLength(span), subject: subject as string, seen });
  if (check.layer > 1) noteOverlap(result, view);
  return result;
}

export const evaluate = (view: View, check: Check, subjects = subjectsIn(view.track, check)): Result[] =>
  subjects.map((subject) => resultOf(view, check, subject));

const blockedBatches = memo((_tracks: Track[]) => new Map<DayProfile | undefined, boolean>());

export function batchResults(timeline: Timeline, track: Track, day: Day, checks = BATCH_CHECKS): Result[] {
  const view = viewOf(timeline, track, { from: day, to: day });
  const results = checks.flatMap((check) => evaluate(view, check));
  blockedBatches(timeline.tracks).set(track.days.get(day), holdsBack(timeline, results));
  return results;
}

const BLOCKING_CHECKS = BATCH_CHECKS.filter(({ builtIn }) => builtIn?.blocks);

export function isBatchBlocked(timeline: Timeline, track: Track, day: Day): boolean {
  const [profile, known] = [track.days.get(day), blockedBatches(timeline.tracks)];
  if (!profile) return false;
  if (!known.has(profile)) batchResults(timeline, track, day, BLOCKING_CHECKS);
  return known.get(profile) as boolean;
}
