import { setImmediate as letOthersRun } from 'node:timers/promises';
import { addDays, type Day, eachDay, later, type Span, trailing, windowOf } from '../days/days.js';
import type { Check, View } from '../measures/check.js';
import { subjectsIn } from '../measures/columns.js';
import { rowCount } from '../measures/quality/row-count.js';
import { ALL_CHECKS, BATCH_CHECKS, LATER_CHECKS } from '../measures/registry.js';
import { segmentTracks, type Timeline, type Track } from '../measures/timeline.js';
import { cached } from '../plumbing/memo.js';
import { holdsBack } from './blocks.js';
import { batchResults, evaluate } from './evaluate.js';
import type { Result, Verdict } from './result.js';
import { spanLengths } from './spans.js';
import { raisesAlerts } from './thresholds.js';
import { viewOf } from './view.js';

// A version that has had no rows for longer than a monthly batch takes is retired.
const RETIRED_AFTER_DAYS = 35;

const hasRows = (track: Track, span: Span): boolean => eachDay(span).some((day) => track.days.has(day));

/** The versions that have rows in the span, or the last one if none has, so that an empty span still gets results. */
function tracksIn({ tracks }: Timeline, span: Span): Track[] {
  const active = tracks.length > 1 ? tracks.filter((track) => hasRows(track, span)) : tracks;
  return active.length > 0 ? active : tracks.slice(-1);
}

const countRows = (timeline: Timeline, span: Span): Result[] =>
  evaluate(viewOf(timeline, timeline.tracks[0] as Track, span), rowCount);

/** Layer 1 on one day's batch. */
export function gateResults(timeline: Timeline, day: Day): Result[] {
  const tracks = timeline.tracks.filter((track) => isServing(timeline, track, day));
  return [
    ...countRows(timeline, { from: day, to: day }),
    ...tracks.flatMap((track) => batchResults(timeline, track, day)),
  ];
}

/** The spans that can raise alerts on a day. Matured spans that lie in the reference would only judge it against itself. */
function alertSpans(track: Track, check: Check, day: Day, matureThrough: Day | undefined): Span[] {
  const lengths = spanLengths(track, check.spans);
  if (!check.needsMatureLabels) return lengths.map((length) => trailing(day, length));
  const { span, ownSource } = track.baseline;
  const start = span && !ownSource ? addDays(span.to, 1) : '';
  if (matureThrough === undefined || matureThrough < start) return [];
  const starts = new Set(lengths.map((length) => later(trailing(matureThrough, length).from, start)));
  // A span cut short by the reference's end is judged only if a span that short would be.
  return [...starts]
    .filter((from) => from <= trailing(matureThrough, Math.min(...lengths)).from)
    .map((from) => ({ from, to: matureThrough }));
}

/** Whether a version scored the model's latest batch up to a day. One that did not has been replaced. */
function isServing({ tracks }: Timeline, track: Track, day: Day): boolean {
  if (tracks.length === 1) return true;
  const latest = eachDay(trailing(day, RETIRED_AFTER_DAYS)).findLast((one) => tracks.some(({ days }) => days.has(one)));
  return latest === undefined ? track === tracks.at(-1) : track.days.has(latest);
}

function alertResults(timeline: Timeline, track: Track, checks: Check[], day: Day, blocked: boolean): Result[] {
  const { labels } = timeline.model;
  const matureThrough = labels && addDays(day, -labels.delayDays);
  const [scores, scored] = [day, matureThrough ?? day].map((end) => isServing(timeline, track.parent ?? track, end));
  const views = new Map<string, View>();
  return checks
    .filter((check) => (check.needsMatureLabels ? scored : scores))
    .flatMap((check) => {
      const subjects = subjectsIn(track, check).filter((subject) => raisesAlerts(track, check, subject));
      return (subjects.length > 0 ? alertSpans(track, check, day, matureThrough) : []).flatMap((span) => {
        // A broken batch has been reported already. Left in, it would come back as drift once the block had lifted.
        const withoutBlocked = !(blocked && span.to === day);
        const view = cached(views, `${span.from} ${span.to}`, () =>
          viewOf(timeline, track, span, { matureThrough, withoutBlocked }),
        );
        return evaluate(view, check, subjects);
      });
    });
}

/** The first day to be judged learns from all before it, which takes seconds. This does so a check at a time. */
export async function learnUpTo(timeline: Timeline, day: Day): Promise<void> {
  gateResults(timeline, day);
  for (const track of timeline.tracks)
    for (const check of LATER_CHECKS) {
      await letOthersRun();
      alertResults(timeline, track, [check], day, false);
    }
}

const SEGMENT_CHECKS = ALL_CHECKS.filter(({ bySegment }) => bySegment);

/** What raises and clears alerts on the day that `day` is complete. It uses no label that was not mature by then. */
export function judgeAlerts(timeline: Timeline, day: Day): Omit<Verdict, 'windows'> {
  const gate = gateResults(timeline, day);
  const blocked = holdsBack(timeline, gate);
  const watchedSegments = [...new Set(timeline.model.thresholds.flatMap(({ segment }) => segment ?? []))];
  const rest = timeline.tracks.flatMap((track) => [
    ...alertResults(timeline, track, LATER_CHECKS, day, blocked),
    ...watchedSegments
      .flatMap((column) => segmentTracks(track, column))
      .flatMap((part) => alertResults(timeline, part, SEGMENT_CHECKS, day, blocked)),
  ]);
  return { day, blocked, results: [...gate, ...rest] };
}

export interface MeasureOptions {
  /** Defaults to all that the timeline has. */
  matureThrough?: Day;
  only?: (check: Check) => boolean;
}

/** Every check on any span. */
export function measureSpan(
  timeline: Timeline,
  span: Span,
  { matureThrough = timeline.matureThrough, only = () => true }: MeasureOptions = {},
): Result[] {
  const checks = [...BATCH_CHECKS, ...LATER_CHECKS].filter(only);
  const measured = tracksIn(timeline, span).flatMap((track) => {
    const view = viewOf(timeline, track, span, { matureThrough });
    return checks.flatMap((check) => evaluate(view, check));
  });
  return [...(only(rowCount) ? countRows(timeline, span) : []), ...measured];
}

/** Drift and performance in each value of a segment column, for the subjects that alert on the whole model. */
export function measureSegments(timeline: Timeline, span: Span, column: string): Result[] {
  return tracksIn(timeline, span)
    .flatMap((track) => segmentTracks(track, column))
    .flatMap((part) => {
      const view = viewOf(timeline, part, span, { matureThrough: timeline.matureThrough });
      return SEGMENT_CHECKS.flatMap((check) =>
        evaluate(
          view,
          check,
          subjectsIn(part, check).filter((subject) => check.alerts?.(part, subject) ?? true),
        ),
      );
    });
}

export function judgeDay(timeline: Timeline, day: Day): Verdict {
  const { window, labels } = timeline.model;
  const verdict = judgeAlerts(timeline, day);
  const matureThrough = labels && addDays(day, -labels.delayDays);
  const ending = (end: Day | undefined): Span[] =>
    end !== undefined && end >= timeline.firstDay && windowOf(end, window).to === end ? [windowOf(end, window)] : [];
  const only = (check: Check): boolean => check.needsMatureLabels === true;
  const windows = [
    ...ending(day).flatMap((span) => measureSpan(timeline, span, { matureThrough })),
    ...ending(matureThrough === day ? undefined : matureThrough).flatMap((span) =>
      measureSpan(timeline, span, { matureThrough, only }),
    ),
  ];
  return { ...verdict, windows };
}
