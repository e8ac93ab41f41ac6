import { historyNeeded } from '../checks/spans.js';
import { newBaseline, newTrack, type Timeline, type Track } from '../checks/timeline.js';
import { UserError } from '../config/errors.js';
import { LIMITS } from '../config/limits.js';
import type { Model } from '../config/model.js';
import { contains, type Day, eachDay, type Span, spanLength } from '../profile/days.js';
import type { DayProfile } from '../profile/profile.js';
import { cached } from '../stats/memo.js';
import type { DaySummary } from '../store/fingerprints.js';
import { loadProfiles } from '../store/profiles.js';
import { layoutOf, type Reference } from '../store/references.js';
import { UNDATED } from './build-reference.js';
import { frozenDays } from './frozen-days.js';
import { liveShelf, type Recheck, referenceFor, syncDays } from './live-days.js';
import { configuredSpec, referencesInForce } from './references.js';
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
  refuseBadSpan(span);
  const { store } = sources;
  const { only } = options;
  const matureThrough = only ? undefined : matureDay(model, options.now);
  const details = only?.segments ?? true;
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
  const summaries = days.map((day): [Day, DaySummary] => [day, synced.get(day) as DaySummary]);

  const baselines = new Map<Reference, Promise<Track['baseline']>>();
  const baselineOf = (reference: Reference): Promise<Track['baseline']> =>
    cached(baselines, reference, async () => {
      const layout = await layoutOf(store, reference.id);
      const ownSource = reference.spec.source ? configuredSpec(model, reference.version).source : undefined;
      const frozen = await frozenDays(sources, model, reference, layout, { details, matureThrough, ownSource });
      return newBaseline(layout, frozen, {
        span: reference.from === UNDATED ? undefined : reference,
        ownSource: ownSource !== undefined,
      });
    });

  const versions = new Set(summaries.flatMap(([, summary]) => summary.versions));
  const tracks: Track[] = [];
  for (const version of versions.size > 0 ? versions : [(references.at(-1) as Reference).version]) {
    const reference = referenceFor(references, version);
    const baseline = await baselineOf(reference);
    const stored = await loadProfiles(
      store,
      liveShelf(references, version),
      { from: days[0] as Day, to: span.to },
      details,
    );
    const profiles = new Map<Day, DayProfile>([...baseline.days].filter(([day]) => isFrozen(day) && day < span.from));
    for (const [day, { versions: present }] of summaries)
      if (present.includes(version)) profiles.set(day, stored.get(day) as DayProfile);
    tracks.push(
      newTrack(model, baseline, profiles, {
        version: model.predictions.version && version,
        hasReference: reference.version === version,
      }),
    );
  }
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
    firstDay: [withRows[0] ?? span.from, start ?? span.from, span.from].sort()[0] as Day,
    known: new Set([...days, ...history]),
    matureThrough,
    feedEndsEarly: new Set(summaries.flatMap(([day, summary]) => (summary.feedEndsEarly ? day : []))),
  };
}
