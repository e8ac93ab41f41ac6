import type { Model } from '../config/model.js';
import { type Day, type Span, spanOfDays } from '../days/days.js';
import { cached } from '../plumbing/memo.js';
import type { DayProfile } from '../profile/profile.js';
import type { TopUp } from '../profile/shelving.js';
import {
  type DaySummary,
  type Fingerprint,
  loadSummaries,
  loadTotals,
  type Shaped,
  saveFingerprints,
} from '../store/fingerprints.js';
import { loadProfiles, type ShelvedDay, type StampedProfile, saveProfiles, shelvedDays } from '../store/profiles.js';
import type { Store } from '../store/store.js';
import type { ScannedDay } from '../warehouse/scan-days.js';
import type { Totals } from '../warehouse/totals.js';
import type { ByDay, DayReader } from './read-days.js';
import { shapeOf } from './shape.js';
import type { Shelves } from './shelves.js';

/**
 * What the store lacks of a day: its `counts` as the rows now stand, its counts in the `bins` of the reference in
 * force, or a top-up of its labels or of new columns.
 */
export type Lack = 'counts' | 'bins' | TopUp | undefined;

const placeOf = (referenceId: number, day: Day, version: string): string => `${referenceId} ${day} ${version}`;

/** What the store holds of one model's live days over a span: their fingerprints, and the profiles stamped with them. */
export class DayRecords {
  private constructor(
    private readonly store: Store,
    private readonly shaped: Shaped,
    private readonly shelves: Shelves,
    private readonly span: Span,
    readonly summaries: Map<Day, DaySummary>,
    private readonly shelved: Map<string, ShelvedDay>,
  ) {}

  static async open(store: Store, model: Model, shelves: Shelves, span: Span): Promise<DayRecords> {
    const shaped = { model: model.name, shape: shapeOf(model) };
    const summaries = await loadSummaries(store, shaped, span);
    const shelved = await shelvedDays(
      store,
      shelves.references.map(({ id }) => id),
      false,
      span,
    );
    const byPlace = new Map(shelved.map((one) => [placeOf(one.referenceId, one.day, one.version), one]));
    return new DayRecords(store, shaped, shelves, span, summaries, byPlace);
  }

  /** A day that was found purged lacks nothing, unless it is to be tried `again`. */
  async lackOf(day: Day, reader: DayReader, again: boolean): Promise<Lack> {
    const summary = this.summaries.get(day);
    if (!summary) return 'counts';
    const { rows, labels } = summary.stamp;
    const owesLabels =
      summary.versions.some((version) => this.shelvedOn(day, version)?.stamp.labels !== labels) || labels === null;
    const topUps: TopUp[] = [];
    for (const version of summary.versions) {
      const shelved = this.shelvedOn(day, version);
      if (shelved?.purged && !again) continue;
      if (!shelved?.covers) return 'bins';
      if (shelved.stamp.rows !== rows) return 'counts';
      const topUp = reader.topUpFor(shelved, await this.shelves.shelvingFor(version), owesLabels);
      if (topUp) topUps.push(topUp);
    }
    if (summary.versions.length === 0 && owesLabels && reader.isMature(day))
      return { columns: [], labels: true, sample: false };
    if (topUps.length === 0) return undefined;
    return {
      columns: [...new Set(topUps.flatMap(({ columns }) => columns))].sort((a, b) => a - b),
      labels: topUps.some((topUp) => topUp.labels),
      sample: topUps.some((topUp) => topUp.sample),
    };
  }

  totals(): Promise<ByDay<Totals>> {
    return loadTotals(this.store, this.shaped, this.span);
  }

  async save(fingerprints: Fingerprint[]): Promise<void> {
    await saveFingerprints(this.store, this.shaped, fingerprints);
    for (const { day, summary } of fingerprints) this.summaries.set(day, summary);
  }

  /** Stores a batch of scanned days. Those that were read for a `topUp` are added to the profiles that they had. */
  async saveScanned(fingerprints: Fingerprint[], scanned: ByDay<ScannedDay>, topUp: TopUp | undefined): Promise<void> {
    const byVersion = new Map<string, StampedProfile[]>();
    for (const { day, summary } of fingerprints)
      for (const [version, { profile }] of scanned.get(day) ?? [])
        cached(byVersion, version, () => []).push({ day, profile, stamp: summary.stamp });
    for (const [version, found] of byVersion) {
      const [shelf, shelving] = [this.shelves.liveShelf(version), await this.shelves.shelvingFor(version)];
      const earlier = topUp && (await loadProfiles(this.store, shelf, spanOfDays(found.map(({ day }) => day)), true));
      const profiles = found.map(({ day, profile: fresh, stamp }): StampedProfile => {
        const profile = topUp
          ? shelving.topUp(earlier?.get(day) as DayProfile, fresh, topUp)
          : shelving.toStored(fresh);
        const labels =
          topUp && !topUp.labels ? this.shelvedOn(day, version)?.stamp.labels : profile.outcomes && stamp.labels;
        return { day, profile, stamp: { rows: stamp.rows, labels: labels ?? null } };
      });
      await saveProfiles(this.store, shelf, profiles);
    }
    await this.save(fingerprints);
  }

  private shelvedOn(day: Day, version: string): ShelvedDay | undefined {
    return this.shelved.get(placeOf(this.shelves.referenceFor(version).id, day, version));
  }
}
