import type { Model, Source } from '../config/model.js';
import type { Day } from '../days/days.js';
import { DayReader, withOutcomes } from '../history/read-days.js';
import type { Sources } from '../history/sources.js';
import type { Layout } from '../profile/layout.js';
import { type DayProfile, mergeProfiles } from '../profile/profile.js';
import { type DayStamp, loadProfiles, type Shelf, saveProfiles } from '../store/profiles.js';
import type { Reference } from '../store/references.js';
import { refuseMisread } from './build-reference.js';

export const frozenShelf = ({ id, version }: Reference): Shelf => ({ referenceId: id, version, frozen: true });
export const frozenStamp = ({ outcomes }: DayProfile): DayStamp => ({
  rows: 'frozen',
  labels: outcomes ? 'frozen' : null,
});

export interface FrozenOptions {
  details: boolean;
  matureThrough: Day | undefined;
  ownSource?: Source;
}

/** A reference's days. Their counts never change, but labels that were not mature when it was frozen are added once. */
export async function frozenDays(
  { store, warehouses }: Sources,
  model: Model,
  reference: Reference,
  layout: Layout,
  options: FrozenOptions,
): Promise<Map<Day, DayProfile>> {
  const days = await loadProfiles(store, frozenShelf(reference), reference, options.details);
  const reader = new DayReader(warehouses, model, options.matureThrough, options.ownSource);
  const owed = [...days].flatMap(([day, { outcomes }]) => (reader.isMature(day) && !outcomes ? day : []));
  if (owed.length === 0) return days;

  const versioned = (await reader.source()).version !== undefined;
  const census = await reader.census(owed, reference.rows / days.size);
  for (const [day, versions] of census)
    census.set(
      day,
      versions.filter(([version]) => !versioned || version === reference.version),
    );
  await reader.scan(census, {
    layoutOf: () => layout,
    needsFeatures: () => false,
    keep(scanned) {
      for (const [day, versions] of scanned)
        for (const [, { profile }] of versions) days.set(day, withOutcomes(days.get(day) as DayProfile, profile));
    },
  });
  refuseMisread(model, layout, mergeProfiles(layout, [...days.values()]));
  const filled = [...days].filter(([day]) => census.get(day)?.length);
  await saveProfiles(
    store,
    frozenShelf(reference),
    filled.map(([day, profile]) => ({ day, profile, stamp: frozenStamp(profile) })),
  );
  return days;
}
