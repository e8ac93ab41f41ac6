import type { Model } from '../config/model.js';
import type { Day } from '../days/days.js';
import { type ByDay, DayReader } from '../history/read-days.js';
import type { Sources } from '../history/sources.js';
import { type DayProfile, mergeProfiles, type Profile } from '../profile/profile.js';
import type { Shelving, TopUp } from '../profile/shelving.js';
import { type DayStamp, loadProfiles, markPurged, type Shelf, saveProfiles, shelvedDays } from '../store/profiles.js';
import type { Reference } from '../store/references.js';
import type { Headcount } from '../warehouse/census.js';
import { refuseMisread } from './build-reference.js';
import { configuredSpec } from './configured.js';

// A few rows erased on request leave a day as good as whole.
const INTACT_SHARE = 0.95;

export const frozenShelf = ({ id, version }: Reference): Shelf => ({ referenceId: id, version, frozen: true });
export const frozenStamp = ({ outcomes }: DayProfile): DayStamp => ({
  rows: 'frozen',
  labels: outcomes ? 'frozen' : null,
});

export const isIntact = ({ rows }: Profile, found: [string, Headcount][] | undefined): boolean =>
  (found?.[0]?.[1].rows ?? 0) >= INTACT_SHARE * rows;

export function referenceReader(
  { warehouses }: Sources,
  model: Model,
  { spec, version }: Reference,
  matureThrough: Day | undefined,
): DayReader {
  return new DayReader(
    warehouses,
    model,
    matureThrough,
    spec.source ? configuredSpec(model, version).source : undefined,
  );
}

/** The rows that some days of a reference have now. */
export async function referenceCensus(reader: DayReader, reference: Reference, days: Day[]): Promise<ByDay<Headcount>> {
  const versioned = (await reader.source()).version !== undefined;
  const census = await reader.census(days, reference.rows / days.length);
  return new Map(
    [...census].map(([day, versions]) => [
      day,
      versions.filter(([version]) => !versioned || version === reference.version),
    ]),
  );
}

/** Adds labels that have matured since the reference was frozen, and columns that are new, to the days that are intact. */
async function topUp(
  sources: Sources,
  model: Model,
  reference: Reference,
  shelving: Shelving,
  reader: DayReader,
): Promise<void> {
  const { store } = sources;
  const shelf = frozenShelf(reference);
  const wanted = new Map<Day, TopUp>();
  for (const shelved of await shelvedDays(store, [reference.id], true, reference)) {
    const lacking = shelved.purged ? undefined : reader.topUpFor(shelved, shelving, shelved.stamp.labels === null);
    if (lacking) wanted.set(shelved.day, lacking);
  }
  if (wanted.size === 0) return;

  const days = await loadProfiles(store, shelf, reference, true);
  const census = await referenceCensus(reader, reference, [...wanted.keys()]);
  const purged = [...wanted.keys()].filter((day) => !isIntact(days.get(day) as DayProfile, census.get(day)));
  for (const day of purged) census.delete(day);
  await reader.scan(census, {
    layoutOf: () => shelving.present,
    only: (day) => wanted.get(day),
    keep(scanned) {
      for (const [day, versions] of scanned)
        for (const [, { profile }] of versions)
          days.set(day, shelving.topUp(days.get(day) as DayProfile, profile, wanted.get(day) as TopUp));
    },
  });
  refuseMisread(model, shelving.stored, mergeProfiles(shelving.stored, [...days.values()]));
  const filled = [...days].filter(([day]) => census.has(day));
  await saveProfiles(
    store,
    shelf,
    filled.map(([day, profile]) => ({ day, profile, stamp: frozenStamp(profile) })),
  );
  await markPurged(store, shelf, purged);
}

/** A reference's days, in its present layout. What has been counted of them never changes. */
export async function frozenDays(
  sources: Sources,
  model: Model,
  reference: Reference,
  shelving: Shelving,
  { details, matureThrough }: { details: boolean; matureThrough: Day | undefined },
): Promise<Map<Day, DayProfile>> {
  await topUp(sources, model, reference, shelving, referenceReader(sources, model, reference, matureThrough));
  const stored = await loadProfiles(sources.store, frozenShelf(reference), reference, details);
  const days = new Map([...stored].map(([day, profile]) => [day, shelving.toPresent(profile)]));
  // A segment that only some days have would be judged against a part of the reference.
  const isWhole = shelving.present.segments.map((_, index) =>
    [...days.values()].every(({ segments }) => segments?.[index]?.length),
  );
  for (const profile of days.values())
    profile.segments &&= profile.segments.map((groups, index) => (isWhole[index] ? groups : []));
  return days;
}
