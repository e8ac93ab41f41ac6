import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import { spanOfDays } from '../days/days.js';
import { newBaseline, newTrack, type Track } from '../measures/timeline.js';
import { cached } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';
import { UNDATED } from '../references/build-reference.js';
import { frozenDays } from '../references/frozen-days.js';
import { configuredSpec } from '../references/references.js';
import type { DaySummary } from '../store/fingerprints.js';
import { loadProfiles } from '../store/profiles.js';
import { layoutOf, type Reference } from '../store/references.js';
import { liveShelf, referenceFor } from './day-records.js';
import type { Sources } from './sources.js';

export interface TrackOptions {
  details: boolean;
  matureThrough: Day | undefined;
  /** Whether a day of the reference is part of the track too. */
  takesFrozen(day: Day): boolean;
}

/** One track for each model version among the summarised days, which ascend, from the store. */
export async function loadTracks(
  sources: Sources,
  model: Model,
  references: Reference[],
  summaries: [Day, DaySummary][],
  { details, matureThrough, takesFrozen }: TrackOptions,
): Promise<Track[]> {
  const { store } = sources;
  const span = spanOfDays(summaries.map(([day]) => day));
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
    const stored = await loadProfiles(store, liveShelf(references, version), span, details);
    const profiles = new Map<Day, DayProfile>([...baseline.days].filter(([day]) => takesFrozen(day)));
    for (const [day, { versions: present }] of summaries)
      if (present.includes(version) && stored.has(day)) profiles.set(day, stored.get(day) as DayProfile);
    tracks.push(
      newTrack(model, baseline, profiles, {
        version: model.predictions.version && version,
        hasReference: reference.version === version,
      }),
    );
  }
  return tracks;
}
