import type { Model } from '../config/model.js';
import { cached } from '../plumbing/memo.js';
import { addDays, type Day, lastCompleteDay, type Span, spanLength } from '../profile/days.js';
import type { Layout } from '../profile/layout.js';
import type { DayProfile } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import {
  type DaySummary,
  type Fingerprint,
  loadSummaries,
  loadTotals,
  type Shaped,
  saveFingerprints,
  type TotalsByVersion,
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
import { lastEventDay, reachesBackTo } from '../warehouse/probes.js';
import type { ScannedDay } from '../warehouse/scan-days.js';
import type { Totals } from '../warehouse/totals.js';
import { refuseManyVersions } from './build-reference.js';
import { type Look, nextSummary, sameLabels, sameRows } from './fingerprint.js';
import type { ByDay } from './read-days.js';
import { DayReader, withOutcomes } from './read-days.js';
import { shapeOf } from './shape.js';
import type { RunOptions, Sources } from './sources.js';

/**
 * How far to doubt a day that was scanned before. `quick` reads no feature column; `full` also notices features
 * rewritten in place; `gate` also notices a column that has been dropped since.
 */
export type Recheck = 'none' | 'quick' | 'full' | 'gate';

/** What the store lacks of a day. `closing` is a last look at one that was read before it was complete. */
type Lack = 'counts' | 'labels' | 'closing' | 'nothing';

export interface Synced {
  summaries: Map<Day, DaySummary>;
  /** The days that were taken from the store without a look at the warehouse. */
  trusted: Day[];
}

export interface LiveOptions extends RunOptions {
  matureThrough: Day | undefined;
  recheck: (day: Day) => Recheck;
}

/** A version without a reference of its own is counted in the bins of the newest one. */
export function referenceFor(references: Reference[], version: string): Reference {
  return references.find((reference) => reference.version === version) ?? (references.at(-1) as Reference);
}

export function liveShelf(references: Reference[], version: string): Shelf {
  return { referenceId: referenceFor(references, version).id, version, frozen: false };
}

/** Brings the stored profiles of some days up to date with the warehouse. */
class DaySync {
  private readonly reader: DayReader;
  private readonly shaped: Shaped;
  private readonly span: Span;
  private readonly stamps = new Map<string, Promise<Map<Day, DayStamp>>>();
  private summaries = new Map<Day, DaySummary>();
  private before: ByDay<Totals> = new Map();
  private rowsPerDay = 0;
  private lastEvent?: Promise<Day | undefined>;

  constructor(
    private readonly sources: Sources,
    private readonly model: Model,
    private readonly references: Reference[],
    private readonly days: Day[],
    private readonly options: LiveOptions,
  ) {
    this.reader = new DayReader(sources.warehouses, model, options.matureThrough);
    this.shaped = { model: model.name, shape: shapeOf(model) };
    this.span = { from: days[0] as Day, to: days.at(-1) as Day };
  }

  async run(): Promise<Synced> {
    const { store } = this.sources;
    this.summaries = await loadSummaries(store, this.shaped, this.span);
    const lacking = new Map<Day, Lack>();
    for (const day of this.days) lacking.set(day, await this.lackOf(day));
    const having = (lack: Lack, ...rechecks: Recheck[]): Day[] =>
      this.days.filter(
        (day) => lacking.get(day) === lack && (rechecks.length === 0 || rechecks.includes(this.options.recheck(day))),
      );
    const synced = { summaries: this.summaries, trusted: having('nothing', 'none') };
    if (synced.trusted.length === this.days.length) return synced;

    this.before = await loadTotals(store, this.shaped, this.span);
    this.rowsPerDay = Math.max(
      ...[...this.before.values()].slice(-7).map((versions) => total(versions.map(([, { rows }]) => rows))),
      ...this.references.map((reference) => reference.rows / spanLength(reference)),
    );
    const doubted = [
      ...(await this.failingQuickCheck(having('nothing', 'quick'))),
      ...having('nothing', 'full', 'gate'),
    ];
    const { changed, unlabelled } = await this.recheck([...doubted, ...having('closing')], new Set(having('labels')));
    await this.scan([...having('counts'), ...changed], unlabelled);
    return synced;
  }

  private async lackOf(day: Day): Promise<Lack> {
    const summary = this.summaries.get(day);
    if (!summary) return 'counts';
    const stamps: (DayStamp | undefined)[] = [];
    for (const version of summary.versions) {
      const shelf = liveShelf(this.references, version);
      stamps.push(
        (await cached(this.stamps, version, () => profileStamps(this.sources.store, shelf, this.span))).get(day),
      );
    }
    const { rows, labels } = summary.stamp;
    if (stamps.some((stamp) => stamp?.rows !== rows)) return 'counts';
    if (this.reader.isMature(day) && (labels === null || stamps.some((stamp) => stamp?.labels !== labels)))
      return 'labels';
    return summary.provisional ? 'closing' : 'nothing';
  }

  private async failingQuickCheck(days: Day[]): Promise<Day[]> {
    const { reader, rowsPerDay } = this;
    const fresh = await reader.totals(days, { withFeatures: false, withLabels: reader.isMature, rowsPerDay });
    return [...fresh].flatMap(([day, totals]) => {
      const known = this.before.get(day) ?? [];
      return sameRows(known, totals) && sameLabels(known, totals) && !this.summaries.get(day)?.feedEndsEarly ? [] : day;
    });
  }

  /** Sums every column, to find the days whose rows have changed and those that need only their labels read. */
  private async recheck(days: Day[], owingLabels: Set<Day>): Promise<{ changed: Day[]; unlabelled: ByDay<Totals> }> {
    const { reader, rowsPerDay } = this;
    const withLabels = (day: Day): boolean => reader.isMature(day) && !owingLabels.has(day);
    const fresh = await reader.totals([...days, ...owingLabels].sort(), { withFeatures: true, withLabels, rowsPerDay });
    const changed: Day[] = [];
    const unlabelled: ByDay<Totals> = new Map();
    const closed: Fingerprint[] = [];
    for (const [day, totals] of fresh) {
      const old = this.summaries.get(day) as DaySummary;
      const next = await this.fingerprintOf(day, totals);
      if (next.summary.stamp.rows !== old.stamp.rows) changed.push(day);
      else if (owingLabels.has(day) || next.summary.stamp !== old.stamp) unlabelled.set(day, totals);
      else if (next.summary.provisional !== old.provisional) closed.push(next);
    }
    await this.save(closed);
    return { changed, unlabelled };
  }

  private async scan(whole: Day[], unlabelled: ByDay<Totals>): Promise<void> {
    const census = await this.reader.census([...whole, ...unlabelled.keys()].sort(), this.rowsPerDay);
    for (const versions of census.values()) refuseManyVersions(this.model, versions.length);
    const empty = [...census].flatMap(([day, versions]) => (versions.length === 0 ? day : []));
    await this.save(await Promise.all((await this.withoutPurged(empty)).map((day) => this.fingerprintOf(day, []))));

    const versionsOf = (days: ByDay<unknown>, day: Day): string =>
      JSON.stringify(days.get(day)?.map(([version]) => version));
    const layouts = new Map<number, Promise<Layout>>();
    const needsFeatures = (day: Day): boolean => versionsOf(unlabelled, day) !== versionsOf(census, day);
    let done = 0;
    await this.reader.scan(census, {
      needsFeatures,
      layoutOf: (version) => {
        const { id } = referenceFor(this.references, version);
        return cached(layouts, id, () => layoutOf(this.sources.store, id));
      },
      keep: async (scanned) => {
        await this.keep(scanned, [...scanned.keys()].some(needsFeatures) ? undefined : unlabelled);
        done += scanned.size;
        this.options.onProgress?.({ doing: 'Scanning days', done, total: census.size - empty.length });
      },
    });
  }

  /** Days that the warehouse's retention has removed keep the profiles that they have. */
  private async withoutPurged(empty: Day[]): Promise<Day[]> {
    const emptied = empty.filter((day) => this.before.get(day)?.length && this.options.recheck(day) !== 'gate');
    for (const day of emptied.toReversed()) {
      if (!(await reachesBackTo(await this.reader.source(), day)))
        return empty.filter((other) => other > day || !emptied.includes(other));
    }
    return empty;
  }

  /** A scan for labels alone adds to the stored profiles, and to the totals that were just `checked`. */
  private async keep(scanned: ByDay<ScannedDay>, checked: ByDay<Totals> | undefined): Promise<void> {
    const { store } = this.sources;
    const days = [...scanned.keys()];
    const span = { from: days[0] as Day, to: days.at(-1) as Day };
    const fingerprints: Fingerprint[] = [];
    const byVersion = new Map<string, StampedProfile[]>();
    for (const [day, versions] of scanned) {
      const ofRows = new Map(checked?.get(day));
      const fingerprint = await this.fingerprintOf(
        day,
        versions.map(([version, { totals }]) => [
          version,
          { ...(ofRows.get(version) ?? totals), outcomes: totals.outcomes },
        ]),
      );
      fingerprints.push(fingerprint);
      const { rows, labels } = fingerprint.summary.stamp;
      for (const [version, { profile }] of versions)
        cached(byVersion, version, () => []).push({
          day,
          profile,
          stamp: { rows, labels: profile.outcomes ? labels : null },
        });
    }
    for (const [version, profiles] of byVersion) {
      const shelf = liveShelf(this.references, version);
      const earlier = checked && (await loadProfiles(store, shelf, span, true));
      if (earlier)
        for (const one of profiles) one.profile = withOutcomes(earlier.get(one.day) as DayProfile, one.profile);
      await saveProfiles(store, shelf, profiles);
    }
    await this.save(fingerprints);
  }

  private async fingerprintOf(day: Day, totals: TotalsByVersion): Promise<Fingerprint> {
    const { model, options, reader } = this;
    const source = await reader.source();
    const mature = reader.isMature(day);
    const readsEvents = mature && model.labels?.eventTime !== undefined;
    if (readsEvents) this.lastEvent ??= lastEventDay(source);
    const look: Look = {
      totals,
      mature,
      lost: [...source.lost.keys()],
      heedsLost: options.recheck(day) === 'gate',
      provisional: day > lastCompleteDay(options.now, model),
      feedEndsEarly: readsEvents && ((await this.lastEvent) ?? '') < addDays(day, model.labels?.delayDays ?? 0),
    };
    return { day, ...nextSummary(this.summaries.get(day), this.before.get(day) ?? [], look) };
  }

  private async save(fingerprints: Fingerprint[]): Promise<void> {
    await saveFingerprints(this.sources.store, this.shaped, fingerprints);
    for (const { day, summary } of fingerprints) this.summaries.set(day, summary);
  }
}

/** Scans the days that are new or changed, and returns what is known of each day in their span. */
export async function syncDays(
  sources: Sources,
  model: Model,
  references: Reference[],
  days: Day[],
  options: LiveOptions,
): Promise<Synced> {
  if (days.length === 0) return { summaries: new Map(), trusted: [] };
  return new DaySync(sources, model, references, [...new Set(days)].sort(), options).run();
}
