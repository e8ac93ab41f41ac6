import { CHECKS } from '../config/catalog.js';
import { addDays, type Day, eachDay, type Span } from '../days/days.js';
import { type Check, FEWEST_ROWS, notEvaluable, type Reading, type Unmeasured, type View } from '../measures/check.js';
import { rowCount } from '../measures/quality/row-count.js';
import { BATCH_CHECKS } from '../measures/registry.js';
import type { Timeline, Track } from '../measures/timeline.js';
import { memo } from '../plumbing/memo.js';
import { isCounted, mergeProfiles } from '../profile/profile.js';
import { applyThreshold } from './apply-threshold.js';
import type { Result } from './result.js';

export interface ViewOptions {
  matureThrough?: Day;
  withoutBlocked?: boolean;
  without?: Day;
}

export function viewOf(
  timeline: Timeline,
  track: Track,
  span: Span,
  { matureThrough, withoutBlocked, without }: ViewOptions = {},
): View {
  const isBlocked = (day: Day): boolean => isBatchBlocked(timeline, track.parent ?? track, day);
  const days = eachDay(span).flatMap((day): View['days'] => {
    const profile = track.days.get(day);
    return profile && day !== without && !(withoutBlocked && isBlocked(day)) ? [[day, profile]] : [];
  });
  const profile = mergeProfiles(
    track.baseline.layout,
    days.map(([, day]) => day),
  );
  const blockedShare = (): number =>
    days.reduce((rows, [day, { rows: count }]) => rows + (isBlocked(day) ? count : 0), 0) / profile.rows;
  return { timeline, track, span, days, profile, matureThrough, blockedShare, isBlocked };
}

/** What stops a check before it looks at the rows. */
function obstacle({ timeline, track, span, profile, matureThrough }: View, check: Check): Unmeasured | undefined {
  const { layer } = CHECKS[check.id];
  const { labels } = track.model;
  if (check === rowCount) return undefined;
  if (layer >= 4 && !labels) return notEvaluable('This layer is off: the model has no labels.');
  if (check.needsMatureLabels && (matureThrough === undefined || span.to > matureThrough)) {
    return { status: 'pending', reason: `Its labels are mature after ${addDays(span.to, labels?.delayDays ?? 0)}.` };
  }
  if (check.needsMatureLabels && timeline.labelFailure !== undefined)
    return { status: 'error', reason: 'The labels could not be read.' };
  if (profile.rows === 0) return notEvaluable('There are no rows to judge.');
  if (layer === 1) return undefined;
  if (!track.hasReference)
    return notEvaluable(
      `Version "${track.version}" has no reference yet, so it gets quality checks only. Give it one under "references".`,
    );
  return profile.rows < FEWEST_ROWS
    ? notEvaluable(`There are ${profile.rows} rows, and it needs ${FEWEST_ROWS}.`)
    : undefined;
}

function uncounted({ track, profile }: View, check: Check, subject: string | null): Unmeasured | undefined {
  if (!isCounted(profile, subject))
    return notEvaluable('It was added after the warehouse had purged days of this span.');
  if (check.id === 'schema' || isCounted(track.baseline.whole, subject)) return undefined;
  return notEvaluable('It was added after the warehouse had purged days of the reference. Set a new reference.');
}

function resultOf(view: View, check: Check, subject: string | null, reading: Reading): Result {
  const { track, span, profile } = view;
  const value = Number.isFinite(reading.value) ? (reading.value as number) : null;
  const result: Result = {
    check: check.id,
    subject,
    from: span.from,
    to: span.to,
    rows: profile.rows,
    value,
    status: 'not_evaluable',
  };
  if (track.version !== undefined && check !== rowCount) result.version = track.version;
  if (track.segment) result.segment = track.segment;
  if ('status' in reading) return Object.assign(result, { status: reading.status, reason: reading.reason });
  if (value === null) return Object.assign(result, { reason: 'These rows give it no value.' });
  if (reading.rows !== undefined) result.rows = reading.rows;
  if (Number.isFinite(reading.baseline)) result.baseline = reading.baseline;
  if (reading.interval?.every(Number.isFinite)) result.interval = reading.interval;
  result.status = 'ok';
  applyThreshold(result, track, check, reading);
  return result;
}

export function evaluate(view: View, check: Check, subjects = check.subjects(view.track)): Result[] {
  const stopped = obstacle(view, check);
  return subjects.map((subject) =>
    resultOf(view, check, subject, stopped ?? uncounted(view, check, subject) ?? check.read(view, subject as string)),
  );
}

const blockedDays = memo((_track: Track) => new Map<Day, boolean>());

export function batchResults(timeline: Timeline, track: Track, day: Day): Result[] {
  const view = viewOf(timeline, track, { from: day, to: day });
  const results = BATCH_CHECKS.flatMap((check) => evaluate(view, check));
  blockedDays(track).set(
    day,
    results.some(({ blocks }) => blocks),
  );
  return results;
}

function isBatchBlocked(timeline: Timeline, track: Track, day: Day): boolean {
  if (!track.days.has(day)) return false;
  if (!blockedDays(track).has(day)) batchResults(timeline, track, day);
  return blockedDays(track).get(day) as boolean;
}
