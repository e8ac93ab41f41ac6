import type { Day } from '../days/days.js';
import { segmentTracks, type Timeline, type Track } from '../measures/timeline.js';
import { memo } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';

const lineages = memo((tracks: Track[], baseline: Track['baseline']): Track => {
  const versions = tracks.filter((track) => track.baseline === baseline);
  const days = new Map<Day, DayProfile>(baseline.ownSource ? [] : baseline.days);
  for (const [day, profile] of versions.flatMap((track) => [...track.days])) {
    if (profile.rows >= (days.get(day)?.rows ?? 0)) days.set(day, profile);
  }
  return {
    ...(versions[0] as Track),
    version: undefined,
    days: new Map([...days].sort(([a], [b]) => (a < b ? -1 : 1))),
  };
});

/** The versions that share a reference, as one track: on each day, the one that scored most. They have one history. */
export function lineageOf({ tracks }: Timeline, { baseline, parent, segment }: Track): Track {
  const lineage = lineages(tracks, (parent ?? { baseline }).baseline);
  if (!segment) return lineage;
  return segmentTracks(lineage, segment.column).find((part) => part.segment?.value === segment.value) as Track;
}

/** A lineage's reference, as a track whose days can be measured like any others. */
export const referenceOf = memo(
  (lineage: Track): Track => ({
    ...lineage,
    parent: lineage.parent && referenceOf(lineage.parent),
    days: lineage.baseline.days,
  }),
);
