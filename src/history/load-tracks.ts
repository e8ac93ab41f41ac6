import type { Model } from '../config/model.js';
import { type Day, spanOfDays } from '../days/days.js';
import { type Baseline, newBaseline, newTrack, type Track } from '../measures/timeline.js';
import { cached } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';
import { UNDATED } from '../references/build-reference.js';
import { frozenDays } from '../references/frozen-days.js';
import type { DaySummary } from '../store/fingerprints.js';
import { loadVersions } from '../store/profiles.js';
import type { Reference } from '../store/references.js';
import type { Shelves } from './shelves.js';
import type { Sources } from './sources.js';

export interface TrackOptions {
  details: boolean;
  matureThrough: Day | undefined;
  /** The days that tracks take from their own references. */
  frozen: Day[];
}

/**
 * One track for each model version among the summarised days, which ascend, from the store. Versions that inherit a
 * reference share its baseline.
 */
export async function loadTracks(
  sources: Sources,
  model: Model,
  shelves: Shelves,
  summaries: [Day, DaySummary][],
  options: TrackOptions,
): Promise<Track[]> {
  const baselines = new Map<Reference, Promise<Baseline>>();
  const baselineOf = (reference: Reference): Promise<Baseline> =>
    cached(baselines, reference, async () => {
      const shelving = await shelves.shelvingOf(reference);
      return newBaseline(shelving.present, await frozenDays(sources, model, reference, shelving, options), {
        span: reference.from === UNDATED ? undefined : reference,
        ownSource: reference.spec.source !== undefined,
      });
    });

  const byVersion = new Map<string, Map<Day, DayProfile>>();
  const daysOf = (version: string): Map<Day, DayProfile> => cached(byVersion, version, () => new Map());
  for (const reference of shelves.references.filter(({ spec }) => !spec.source)) {
    for (const day of options.frozen.filter((one) => one >= reference.firstDay && one <= reference.lastDay)) {
      const profile = (await baselineOf(reference)).days.get(day);
      if (profile) daysOf(reference.version).set(day, profile);
    }
  }
  const versions = [...new Set(summaries.flatMap(([, summary]) => summary.versions))];
  const span = spanOfDays(summaries.map(([day]) => day));
  const stored = await loadVersions(
    sources.store,
    versions.map((version) => shelves.liveShelf(version)),
    span,
    options.details,
  );
  for (const [day, summary] of summaries) {
    for (const version of summary.versions) {
      const profile = stored.get(version)?.get(day);
      if (profile) daysOf(version).set(day, (await shelves.shelvingFor(version)).toPresent(profile));
    }
  }
  if (byVersion.size === 0) daysOf((shelves.references.at(-1) as Reference).version);

  const tracks: Track[] = [];
  for (const [version, days] of byVersion) {
    const reference = shelves.referenceFor(version);
    const inOrder = new Map([...days].sort(([a], [b]) => (a < b ? -1 : 1)));
    tracks.push(
      newTrack(model, await baselineOf(reference), inOrder, {
        version: model.predictions.version && version,
      }),
    );
  }
  return tracks;
}
