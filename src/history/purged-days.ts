// A day that the warehouse no longer has is known only from the store, where it may be in another reference's bins.
import { contains, type Day, spanOfDays } from '../days/days.js';
import { cached } from '../plumbing/memo.js';
import { mover } from '../profile/move-profile.js';
import type { DayProfile } from '../profile/profile.js';
import { frozenShelf } from '../references/frozen-days.js';
import type { DaySummary, Fingerprint } from '../store/fingerprints.js';
import { loadProfiles, markPurged, type ShelvedDay, saveProfiles, shelvedDays } from '../store/profiles.js';
import { layoutOf } from '../store/references.js';
import type { Store } from '../store/store.js';
import type { Shelves } from './shelves.js';

/** Fingerprints for those of some ascending days that were counted for a reference. They hold the number of rows alone. */
export async function frozenFingerprints(store: Store, shelves: Shelves, days: Day[]): Promise<Fingerprint[]> {
  const found = new Map<Day, Map<string, number>>();
  for (const reference of shelves.stored.filter(({ spec }) => !spec.source)) {
    const within = days.filter((day) => contains(reference, day));
    if (within.length === 0) continue;
    for (const [day, { rows }] of await loadProfiles(store, frozenShelf(reference), spanOfDays(within), false))
      if (within.includes(day)) cached(found, day, () => new Map()).set(reference.version, rows);
  }
  return [...found].map(([day, rows]) => {
    const versions = [...rows.keys()].sort();
    return {
      day,
      summary: { stamp: { rows: 'frozen', labels: null }, versions, provisional: false, feedEndsEarly: false },
      totals: versions.map((version) => [
        version,
        { rows: rows.get(version) as number, sums: {}, values: {}, segments: {}, decisions: 0, offSum: 0 },
      ]),
    };
  });
}

/** The copy of a day that is closest to its rows as they last stood: up to date, counted and not moved, and labelled. */
function bestCopy(copies: ShelvedDay[], { stamp }: DaySummary, wanted: number): ShelvedDay | undefined {
  const merit = (copy: ShelvedDay): number =>
    8 * Number(copy.frozen || copy.stamp.rows === stamp.rows) +
    4 * Number(copy.covers !== '') +
    2 * Number(copy.referenceId === wanted) +
    Number(copy.stamp.labels !== null);
  return copies.toSorted(
    (a, b) => merit(b) - merit(a) || Number(a.frozen) - Number(b.frozen) || b.referenceId - a.referenceId,
  )[0];
}

/** Gives each of some ascending days a profile under the reference in force, and marks it as purged. */
export async function keepPurged(store: Store, shelves: Shelves, days: [Day, DaySummary][]): Promise<void> {
  if (days.length === 0) return;
  const span = spanOfDays(days.map(([day]) => day));
  const ids = (ofPeriods: boolean): number[] =>
    shelves.stored.flatMap(({ id, spec }) => (ofPeriods && spec.source ? [] : id));
  const copies = new Map<string, ShelvedDay[]>();
  for (const copy of [
    ...(await shelvedDays(store, ids(false), false, span)),
    ...(await shelvedDays(store, ids(true), true, span)),
  ])
    cached(copies, `${copy.day} ${copy.version}`, () => []).push(copy);

  const byShelf = new Map<string, [ShelvedDay, DaySummary][]>();
  for (const [day, summary] of days) {
    for (const version of summary.versions) {
      const [found = [], { id }] = [copies.get(`${day} ${version}`), shelves.referenceFor(version)];
      const isKept = found.some(
        (copy) => copy.purged && !copy.frozen && copy.referenceId === id && copy.stamp.rows === summary.stamp.rows,
      );
      const best = isKept ? undefined : bestCopy(found, summary, id);
      if (best) cached(byShelf, `${best.referenceId} ${best.frozen} ${version}`, () => []).push([best, summary]);
    }
  }
  for (const group of byShelf.values()) {
    const [[from]] = group as [[ShelvedDay, DaySummary]];
    const [to, purged] = [shelves.liveShelf(from.version), group.map(([{ day }]) => day)];
    if (from.frozen || from.referenceId !== to.referenceId) {
      const { stored } = await shelves.shelvingFor(from.version);
      const move = mover(
        from.referenceId === to.referenceId ? stored : await layoutOf(store, from.referenceId),
        stored,
      );
      const profiles = await loadProfiles(store, from, spanOfDays(purged), true);
      const moved = group.map(([{ day, stamp }, summary]) => ({
        day,
        profile: move(profiles.get(day) as DayProfile),
        stamp: { rows: summary.stamp.rows, labels: stamp.labels },
      }));
      await saveProfiles(store, to, moved);
    }
    await markPurged(store, to, purged);
  }
}
