import { historyNeeded } from '../alerts/spans.js';
import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { contains, type Day, eachDay, type Span, spanLength } from '../days/days.js';
import type { Timeline } from '../measures/timeline.js';
import { allFinished } from '../plumbing/all-finished.js';
import type { DaySummary } from '../store/fingerprints.js';
import { readAccepted } from '../store/model-states.js';
import { readCalendar } from '../store/plans.js';
import { periodOf } from '../store/references.js';
import { firstDayOf } from './first-day.js';
import type { Synced } from './live-days.js';
import { type Recheck, syncDays } from './live-days.js';
import { loadTracks } from './load-tracks.js';
import { matureThrough as matureDay } from './shape.js';
import { Shelves } from './shelves.js';
import type { RunOptions, Sources } from './sources.js';

const FEW_DAYS = 35;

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

/**
 * For a question that must be answered at once. Stored days are `trusted`, unless the warehouse had to be read for
 * others and they are few enough to recheck as well.
 */
export async function loadOnTrust(
  sources: Sources,
  model: Model,
  span: Span,
  options: TimelineOptions,
): Promise<{ timeline: Timeline; trusted: Day[] }> {
  const { load, isCurrent, trusted } = await prepare(sources, model, span, options);
  if (trusted.length === spanLength(span) || trusted.length > FEW_DAYS) return { timeline: await load(), trusted };
  return { timeline: await ((await isCurrent()) ? load() : loadTimeline(sources, model, span, options)), trusted: [] };
}

/** Brings the store up to date for a span. `isCurrent` then rechecks the days that were taken on trust. */
async function prepare(
  sources: Sources,
  model: Model,
  span: Span,
  options: TimelineOptions,
): Promise<{ load(): Promise<Timeline>; isCurrent(): Promise<boolean>; trusted: Day[] }> {
  refuseBadSpan(span);
  const { only } = options;
  const matureThrough = only ? undefined : matureDay(model, options);
  const shelves = await Shelves.open(sources, model, { ...options, matureThrough, adopt: false });
  const { references } = shelves;

  // Days of the reference period are already profiled, and days before it are no part of this model's history.
  const periods = references.filter(({ spec }) => !spec.source);
  const start = periods.length === references.length ? periods.map(({ from }) => from).sort()[0] : undefined;
  const history = (only?.history ?? historyNeeded(model, span)).filter((day) => day >= (start ?? day));
  const days = [...history.filter((day) => !shelves.isFrozen(day)), ...eachDay(span)];
  const recheck = (day: Day): Recheck => (contains(span, day) ? (options.recheck ?? 'none') : 'none');
  const synced = await syncDays(sources, model, shelves, days, { ...options, matureThrough, recheck });
  const summaries = days.map((day): [Day, DaySummary] => [day, synced.summaries.get(day) as DaySummary]);
  const doubtful = synced.trusted.filter((day) => contains(span, day));
  const stamps = ({ summaries }: Synced): string => JSON.stringify(doubtful.map((day) => summaries.get(day)?.stamp));
  return {
    trusted: doubtful,
    async isCurrent() {
      const rechecked = await syncDays(sources, model, shelves, doubtful, {
        ...options,
        matureThrough,
        recheck: () => 'full',
      });
      return stamps(rechecked) === stamps(synced);
    },
    async load() {
      const details = only?.segments ?? true;
      // One model's reference is all its past. Of many versions' references, only the recent ones are wanted.
      const past = model.predictions.version ? history : periods.flatMap(eachDay);
      const frozen = past.filter((day) => day < span.from && shelves.isFrozen(day));
      const tracks = await loadTracks(sources, model, shelves, summaries, { details, matureThrough, frozen });
      return {
        model,
        references: references.map((reference) => {
          const { id, number, version, rows } = reference;
          return { id, number, version, span: periodOf(reference), rows };
        }),
        tracks,
        calendar: await readCalendar(sources.store, model),
        accepted: await readAccepted(sources.store, model.name),
        firstDay: await firstDayOf(sources, model, shelves, tracks, span, only !== undefined),
        known: new Set([...days, ...history]),
        matureThrough,
        labelFailure: options.labelFailure,
        feedEndsEarly: new Set(summaries.flatMap(([day, summary]) => (summary.feedEndsEarly ? day : []))),
      };
    },
  };
}
