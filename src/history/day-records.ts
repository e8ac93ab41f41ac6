import type { Model } from '../config/model.js';
import { type Day, type Span, spanOfDays } from '../days/days.js';
import { cached } from '../plumbing/memo.js';
import type { Layout } from '../profile/layout.js';
import type { DayProfile } from '../profile/profile.js';
import {
  type DaySummary,
  type Fingerprint,
  loadSummaries,
  loadTotals,
  type Shaped,
  saveFingerprints,
} from '../store/fingerprints.js';
import {
  type DayStamp,
  loadProfiles,
  profileStamps,
  type Shelf,
  type StampedProfile,
  saveProfiles,
} from '../store/profiles.js';
import { layoutOf, type Reference } from '../store/references.js';
import type { Store } from '../store/store.js';
import type { ScannedDay } from '../warehouse/scan-days.js';
import type { Totals } from '../warehouse/totals.js';
import type { ByDay } from './read-days.js';
import { withOutcomes } from './read-days.js';
import { shapeOf } from './shape.js';

/** What the store lacks of a day. `closing` is a last look at one that was read before it was complete. */
export type Lack = 'counts' | 'labels' | 'closing' | 'nothing';

/** A version without a reference of its own is counted in the bins of the newest one. */
export function referenceFor(references: Reference[], version: string): Reference {
  return references.find((reference) => reference.version === version) ?? (references.at(-1) as Reference);
}

export function liveShelf(references: Reference[], version: string): Shelf {
  return { referenceId: referenceFor(references, version).id, version, frozen: false };
}

/** What the store holds of one model's live days over a span: their fingerprints, and the profiles stamped with them. */
export class DayRecords {
  private readonly stamps = new Map<string, Promise<Map<Day, DayStamp>>>();
  private readonly layouts = new Map<number, Promise<Layout>>();

  private constructor(
    private readonly store: Store,
    private readonly shaped: Shaped,
    private readonly references: Reference[],
    private readonly span: Span,
    readonly summaries: Map<Day, DaySummary>,
  ) {}

  static async open(store: Store, model: Model, references: Reference[], span: Span): Promise<DayRecords> {
    const shaped = { model: model.name, shape: shapeOf(model) };
    return new DayRecords(store, shaped, references, span, await loadSummaries(store, shaped, span));
  }

  async lackOf(day: Day, isMature: boolean): Promise<Lack> {
    const summary = this.summaries.get(day);
    if (!summary) return 'counts';
    const stamps = await Promise.all(summary.versions.map(async (version) => (await this.stampsOf(version)).get(day)));
    const { rows, labels } = summary.stamp;
    if (stamps.some((stamp) => stamp?.rows !== rows)) return 'counts';
    if (isMature && (labels === null || stamps.some((stamp) => stamp?.labels !== labels))) return 'labels';
    return summary.provisional ? 'closing' : 'nothing';
  }

  totals(): Promise<ByDay<Totals>> {
    return loadTotals(this.store, this.shaped, this.span);
  }

  layoutOf = (version: string): Promise<Layout> => {
    const { id } = referenceFor(this.references, version);
    return cached(this.layouts, id, () => layoutOf(this.store, id));
  };

  async save(fingerprints: Fingerprint[]): Promise<void> {
    await saveFingerprints(this.store, this.shaped, fingerprints);
    for (const { day, summary } of fingerprints) this.summaries.set(day, summary);
  }

  /** Stores a batch of scanned days. One that was read for its `labelsOnly` is added to the profiles that it had. */
  async saveScanned(fingerprints: Fingerprint[], scanned: ByDay<ScannedDay>, labelsOnly: boolean): Promise<void> {
    const byVersion = new Map<string, StampedProfile[]>();
    for (const { day, summary } of fingerprints) {
      for (const [version, { profile }] of scanned.get(day) ?? []) {
        const stamp = { rows: summary.stamp.rows, labels: profile.outcomes ? summary.stamp.labels : null };
        cached(byVersion, version, () => []).push({ day, profile, stamp });
      }
    }
    for (const [version, profiles] of byVersion) {
      const shelf = liveShelf(this.references, version);
      if (labelsOnly) {
        const earlier = await loadProfiles(this.store, shelf, spanOfDays(profiles.map(({ day }) => day)), true);
        for (const one of profiles) one.profile = withOutcomes(earlier.get(one.day) as DayProfile, one.profile);
      }
      await saveProfiles(this.store, shelf, profiles);
    }
    await this.save(fingerprints);
  }

  private stampsOf(version: string): Promise<Map<Day, DayStamp>> {
    return cached(this.stamps, version, () =>
      profileStamps(this.store, liveShelf(this.references, version), this.span),
    );
  }
}
