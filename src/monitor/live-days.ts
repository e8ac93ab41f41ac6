import type { Model } from '../config/model.js';
import { addDays, type Day, lastCompleteDay, type Span, spanLength } from '../profile/days.js';
import type { DayProfile } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { cached } from '../stats/memo.js';
import {
  type DaySummary,
  loadSummaries,
  loadTotals,
  type Shaped,
  saveFingerprints,
  type TotalsByVersion,
} from '../store/fingerprints.js';
import { type DayStamp, loadProfiles, profileStamps, type Shelf, saveProfiles } from '../store/profiles.js';
import { layoutOf, type Reference } from '../store/references.js';
import { lastEventDay, reachesBackTo } from '../warehouse/probes.js';
import type { Totals } from '../warehouse/totals.js';
import { refuseManyVersions } from './build-reference.js';
import { sameLabels, sameRows } from './fingerprint.js';
import { DayReader, withOutcomes } from './read-days.js';
import { digestOf, shapeOf } from './shape.js';
import type { RunOptions, Sources } from './sources.js';

/**
 * How far to doubt a day that was scanned before. `quick` reads no feature column; `full` also notices features
 * rewritten in place; `gate` also notices a column that has been dropped since.
 */
export type Recheck = 'none' | 'quick' | 'full' | 'gate';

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

  async run(): Promise<Map<Day, DaySummary>> {
    this.summaries = await loadSummaries(this.sources.store, this.shaped, this.span);
    const [quick, full]: [Day[], Day[]] = [[], []];
    for (const day of this.days) {
      const recheck = (await this.isStored(day)) ? this.options.recheck(day) : 'full';
      if (recheck !== 'none') (recheck === 'quick' ? quick : full).push(day);
    }
    if (quick.length + full.length === 0) return this.summaries;

    const before = await loadTotals(this.sources.store, this.shaped, this.span);
    const recentRows = [...before.values()].slice(-7).map((versions) => total(versions.map(([, { rows }]) => rows)));
    const rowsPerDay = Math.max(
      ...recentRows,
      ...this.references.map((reference) => reference.rows / spanLength(reference)),
    );
    for (const [day, fresh] of await this.reader.totals(quick, { withFeatures: false, rowsPerDay })) {
      const known = before.get(day) ?? [];
      if (!sameRows(known, fresh) || !sameLabels(known, fresh) || this.summaries.get(day)?.feedEndsEarly)
        full.push(day);
    }
    const fresh = await this.reader.totals(full.sort(), { withFeatures: true, rowsPerDay });
    await this.dropPurged(before, fresh);
    await this.fingerprint(before, fresh);
    for (const version of new Set([...fresh.values()].flatMap((versions) => versions.map(([name]) => name)))) {
      await this.scanVersion(version, fresh);
    }
    return this.summaries;
  }

  private storedStamps(version: string): Promise<Map<Day, DayStamp>> {
    return cached(this.stamps, version, () =>
      profileStamps(this.sources.store, liveShelf(this.references, version), this.span),
    );
  }

  private async isStored(day: Day): Promise<boolean> {
    const summary = this.summaries.get(day);
    if (!summary || summary.provisional || (this.reader.isMature(day) && summary.stamp.labels === null)) return false;
    for (const version of summary.versions) {
      const stamp = (await this.storedStamps(version)).get(day);
      if (stamp?.rows !== summary.stamp.rows || (this.reader.isMature(day) && stamp.labels !== summary.stamp.labels))
        return false;
    }
    return true;
  }

  /** Days that the warehouse's retention has removed keep the profiles that they have. */
  private async dropPurged(before: Map<Day, TotalsByVersion>, fresh: Map<Day, TotalsByVersion>): Promise<void> {
    const emptied = [...fresh].flatMap(([day, now]) =>
      now.length === 0 && before.get(day)?.length && this.options.recheck(day) !== 'gate' ? day : [],
    );
    let purged = false;
    for (const day of emptied.reverse()) {
      purged ||= !(await reachesBackTo(await this.reader.source(), day));
      if (purged) fresh.delete(day);
    }
  }

  private async fingerprint(before: Map<Day, TotalsByVersion>, fresh: Map<Day, TotalsByVersion>): Promise<void> {
    if (fresh.size === 0) return;
    const { labels } = this.model;
    const source = await this.reader.source();
    const readsEvents = labels?.eventTime !== undefined && [...fresh.keys()].some(this.reader.isMature);
    const lastEvent = readsEvents ? ((await lastEventDay(source)) ?? '') : undefined;
    const lastComplete = lastCompleteDay(this.options.now, this.model);
    const changed = [...fresh].flatMap(([day, totals]) => {
      refuseManyVersions(this.model, totals.length);
      const [old, known, mature] = [this.summaries.get(day), before.get(day) ?? [], this.reader.isMature(day)];
      const lostSince = this.options.recheck(day) === 'gate' && source.lost.size > 0;
      const rowsKept = old && sameRows(known, totals) && !lostSince;
      const feedEndsEarly = mature && lastEvent !== undefined && lastEvent < addDays(day, labels?.delayDays ?? 0);
      const labelsKept =
        rowsKept &&
        (!mature || (old.stamp.labels !== null && sameLabels(known, totals) && old.feedEndsEarly === feedEndsEarly));
      const provisional = day > lastComplete;
      if (labelsKept && old.provisional === provisional) return [];
      const rows = rowsKept
        ? old.stamp.rows
        : digestOf([totals.map(([version, { outcomes, ...sums }]) => [version, sums]), [...source.lost.keys()]]);
      const stamp = labelsKept
        ? old.stamp
        : { rows, labels: mature ? digestOf([totals.map(([, { outcomes }]) => outcomes), feedEndsEarly]) : null };
      const summary = { stamp, versions: totals.map(([version]) => version), provisional, feedEndsEarly };
      this.summaries.set(day, summary);
      return { day, summary, totals };
    });
    await saveFingerprints(this.sources.store, this.shaped, changed);
  }

  private async scanVersion(version: string, fresh: Map<Day, TotalsByVersion>): Promise<void> {
    const { store } = this.sources;
    const [shelf, stored] = [liveShelf(this.references, version), await this.storedStamps(version)];
    const stampOf = (day: Day): DayStamp => (this.summaries.get(day) as DaySummary).stamp;
    const needsFeatures = (day: Day): boolean => stored.get(day)?.rows !== stampOf(day).rows;
    const owed = new Map<Day, Totals>();
    for (const [day, versions] of fresh) {
      const totals = versions.find(([name]) => name === version)?.[1];
      if (
        totals &&
        (needsFeatures(day) || (this.reader.isMature(day) && stored.get(day)?.labels !== stampOf(day).labels))
      )
        owed.set(day, totals);
    }
    if (owed.size === 0) return;
    let done = 0;
    await this.reader.scan(await layoutOf(store, shelf.referenceId), version, owed, needsFeatures, async (profiles) => {
      const days = [...profiles.keys()];
      const span = { from: days[0] as Day, to: days.at(-1) as Day };
      const earlier = needsFeatures(span.from) ? undefined : await loadProfiles(store, shelf, span, true);
      const scanned = [...profiles].map(([day, profile]) => ({
        day,
        stamp: { rows: stampOf(day).rows, labels: profile.outcomes ? stampOf(day).labels : null },
        profile: earlier ? withOutcomes(earlier.get(day) as DayProfile, profile) : profile,
      }));
      await saveProfiles(store, shelf, scanned);
      done += days.length;
      this.options.onProgress?.({ doing: 'Scanning days', done, total: owed.size });
    });
  }
}

/** Scans the days that are new or changed, and returns what is known of each day in their span. */
export async function syncDays(
  sources: Sources,
  model: Model,
  references: Reference[],
  days: Day[],
  options: LiveOptions,
): Promise<Map<Day, DaySummary>> {
  if (days.length === 0) return new Map();
  return new DaySync(sources, model, references, [...new Set(days)].sort(), options).run();
}
