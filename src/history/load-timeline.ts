import { historyNeeded } from '../alerts/spans.js';
import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { contains, type Day, eachDay, type Span, spanLength } from '../days/days.js';
import type { Timeline } from '../measures/timeline.js';
import { allFinished } from '../plumbing/all-finished.js';
import { referencesInForce } from '../references/references.js';
import type { DaySummary } from '../store/fingerprints.js';
import { readAccepted } from '../store/model-states.js';
import { readCalendar } from '../store/plans.js';
import type { Synced } from './live-days.js';
import { type Recheck, syncDays } from './live-days.js';
import { loadTracks } from './load-tracks.js';
import { matureThrough as matureDay } from './shape.js';
import type { RunOptions, Sources } from './sources.js';

export interface TimelineOptions extends RunOptions {
  /** Applies to the span's own days. Earlier days, which only give context, are trusted. */
  recheck?: Recheck;
  /** For questions that need less than all five layers: the earlier days to load, and whether segments are wanted. */
  only?: { history: Day[]; segments: boolean };
}

export function refuseBadSpan(span: Span): void {
  if (span.from > span.to)
    throw new UserError(`The span ends on ${span.to}, before it starts on ${span.from}. Swap the two days.`);
  if (spanLength(span) > LIMITS.spanDays)
    throw new UserError(
      `That is ${spanLength(span)} days, and the limit is ${LIMITS.spanDays}. Ask for a shorter span.`,
    );
}

/** All that judging the span needs. Days that were never scanned are scanned now. */
export async function loadTimeline(
  sources: Sources,
  model: Model,
  span: Span,
  options: TimelineOptions,
): Promise<Timeline> {
  return (await prepare(sources, model, span, options)).load();
}

/**
 * Runs pure `work` on a timeline whose days have all been rechecked. Days rarely change, so it runs on the stored ones
 * while the warehouse sums them, and a second time only if one has changed.
 */
export async function onRecheckedTimeline<T>(
  sources: Sources,
  model: Model,
  span: Span,
  options: RunOptions,
  work: (timeline: Timeline) => Promise<T>,
): Promise<T> {
  const { load, isCurrent } = await prepare(sources, model, span, options);
  const [found, stands] = [load().then(work), isCurrent()];
  await allFinished<unknown>([found, stands]);
  return (await stands) ? found : work(await loadTimeline(sources, model, span, options));
}

/** Brings the store up to date for a span. `isCurrent` then rechecks the days that were taken on trust. */
async function prepare(
  sources: Sources,
  model: Model,
  span: Span,
  options: TimelineOptions,
): Promise<{ load(): Promise<Timeline>; isCurrent(): Promise<boolean> }> {
  refuseBadSpan(span);
  const { only } = options;
  const matureThrough = only ? undefined : matureDay(model, options);
  const references = await referencesInForce(sources, model, { ...options, matureThrough, adopt: false });

  // Days of the reference period are already profiled, and days before it are no part of this model's history.
  const periods = references.filter(({ spec }) => !spec.source);
  const start = periods.length === references.length ? periods.map(({ from }) => from).sort()[0] : undefined;
  const isFrozen = (day: Day): boolean =>
    model.predictions.version === undefined && periods.some((period) => contains(period, day));
  const history = (only?.history ?? historyNeeded(model, span)).filter((day) => day >= (start ?? day));
  const days = [...history.filter((day) => !isFrozen(day)), ...eachDay(span)];
  const recheck = (day: Day): Recheck => (contains(span, day) ? (options.recheck ?? 'none') : 'none');
  const synced = await syncDays(sources, model, references, days, { ...options, matureThrough, recheck });
  const summaries = days.map((day): [Day, DaySummary] => [day, synced.summaries.get(day) as DaySummary]);
  const doubtful = synced.trusted.filter((day) => contains(span, day));
  const stamps = ({ summaries }: Synced): string => JSON.stringify(doubtful.map((day) => summaries.get(day)?.stamp));
  return {
    async isCurrent() {
      const rechecked = await syncDays(sources, model, references, doubtful, {
        ...options,
        matureThrough,
        recheck: () => 'full',
      });
      return stamps(rechecked) === stamps(synced);
    },
    async load() {
      const details = only?.segments ?? true;
      const tracks = await loadTracks(sources, model, references, summaries, {
        details,
        matureThrough,
        takesFrozen: (day) => isFrozen(day) && day < span.from,
      });
      const withRows = tracks.flatMap((track) => [...track.days.keys()]).sort();
      return {
        model,
        references: references.map(({ id, number, version, spec, rows }) => ({
          id,
          number,
          version,
          span: spec.span,
          rows,
        })),
        tracks,
        calendar: await readCalendar(sources.store, model),
        accepted: await readAccepted(sources.store, model.name),
        firstDay: [withRows[0] ?? span.from, start ?? span.from, span.from].sort()[0] as Day,
        known: new Set([...days, ...history]),
        matureThrough,
        labelFailure: options.labelFailure,
        feedEndsEarly: new Set(summaries.flatMap(([day, summary]) => (summary.feedEndsEarly ? day : []))),
      };
    },
  };
}
