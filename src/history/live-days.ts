import type { Model } from '../config/model.js';
import { addDays, type Day, lastCompleteDay, spanLength, spanOfDays } from '../days/days.js';
import { refuseManyVersions } from '../references/build-reference.js';
import { total } from '../stats/arrays.js';
import type { DaySummary, Fingerprint, TotalsByVersion } from '../store/fingerprints.js';
import type { Reference } from '../store/references.js';
import { lastEventDay, reachesBackTo } from '../warehouse/probes.js';
import type { ScannedDay } from '../warehouse/scan-days.js';
import type { Totals } from '../warehouse/totals.js';
import { DayRecords, type Lack } from './day-records.js';
import { hasShrunk, type Look, nextSummary, sameLabels, sameRows } from './fingerprint.js';
import type { ByDay } from './read-days.js';
import { DayReader } from './read-days.js';
import type { RunOptions, Sources } from './sources.js';

/**
 * How far to doubt a day that was scanned before. `quick` reads no feature column; `gains` is the same for an
 * old day, whose losses are taken for the warehouse's retention and ignored; `full` also notices features
 * rewritten in place; `gate` also notices a column that has been dropped since.
 */
export type Recheck = 'none' | 'gains' | 'quick' | 'full' | 'gate';

export interface Synced {
  summaries: Map<Day, DaySummary>;
  /** The days that were taken from the store without a look at the warehouse. */
  trusted: Day[];
}

export interface LiveOptions extends RunOptions {
  matureThrough: Day | undefined;
  recheck: (day: Day) => Recheck;
}

/** Compares days with the warehouse, and scans those that need it. */
class DaySync {
  private lastEvent?: Promise<Day | undefined>;

  constructor(
    private readonly model: Model,
    private readonly reader: DayReader,
    private readonly records: DayRecords,
    /** What the days summed to when they were last read. */
    private readonly before: ByDay<Totals>,
    private readonly rowsPerDay: number,
    private readonly options: LiveOptions,
  ) {}

  async failingQuickCheck(days: Day[]): Promise<Day[]> {
    const { reader, rowsPerDay } = this;
    const fresh = await reader.totals(days, { withFeatures: false, withLabels: reader.isMature, rowsPerDay });
    return [...fresh].flatMap(([day, totals]) => {
      const known = this.before.get(day) ?? [];
      if (this.options.recheck(day) === 'gains' && hasShrunk(this.model, known, totals)) return [];
      return sameRows(known, totals) && sameLabels(known, totals) && !this.records.summaries.get(day)?.feedEndsEarly
        ? []
        : day;
    });
  }

  /** Sums every column, to find the days whose rows have changed and those that need only their labels read. */
  async recheck(days: Day[], owingLabels: Set<Day>): Promise<{ changed: Day[]; unlabelled: ByDay<Totals> }> {
    const { reader, rowsPerDay } = this;
    const withLabels = (day: Day): boolean => reader.isMature(day) && !owingLabels.has(day);
    const fresh = await reader.totals([...days, ...owingLabels].sort(), { withFeatures: true, withLabels, rowsPerDay });
    const changed: Day[] = [];
    const unlabelled: ByDay<Totals> = new Map();
    const closed: Fingerprint[] = [];
    for (const [day, totals] of fresh) {
      const old = this.records.summaries.get(day) as DaySummary;
      const next = await this.fingerprintOf(day, totals);
      if (next.summary.stamp.rows !== old.stamp.rows) changed.push(day);
      else if (owingLabels.has(day) || next.summary.stamp !== old.stamp) unlabelled.set(day, totals);
      else if (next.summary.provisional !== old.provisional) closed.push(next);
    }
    await this.records.save(closed);
    return { changed, unlabelled };
  }

  async scan(whole: Day[], unlabelled: ByDay<Totals>): Promise<void> {
    const census = await this.reader.census([...whole, ...unlabelled.keys()].sort(), this.rowsPerDay);
    for (const versions of census.values()) refuseManyVersions(this.model, versions.length);
    const empty = [...census].flatMap(([day, versions]) => (versions.length === 0 ? day : []));
    await this.records.save(
      await Promise.all((await this.withoutPurged(empty)).map((day) => this.fingerprintOf(day, []))),
    );

    const versionsOf = (days: ByDay<unknown>, day: Day): string =>
      JSON.stringify(days.get(day)?.map(([version]) => version));
    const needsFeatures = (day: Day): boolean => versionsOf(unlabelled, day) !== versionsOf(census, day);
    let done = 0;
    await this.reader.scan(census, {
      needsFeatures,
      layoutOf: this.records.layoutOf,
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

  /** A scan for labels alone does not sum the features, whose totals are those that were just `checked`. */
  private async keep(scanned: ByDay<ScannedDay>, checked: ByDay<Totals> | undefined): Promise<void> {
    const fingerprints: Fingerprint[] = [];
    for (const [day, versions] of scanned) {
      const ofRows = new Map(checked?.get(day));
      const totals: TotalsByVersion = versions.map(([version, { totals }]) => [
        version,
        { ...(ofRows.get(version) ?? totals), outcomes: totals.outcomes },
      ]);
      fingerprints.push(await this.fingerprintOf(day, totals));
    }
    await this.records.saveScanned(fingerprints, scanned, checked !== undefined);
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
    return { day, ...nextSummary(this.records.summaries.get(day), this.before.get(day) ?? [], look) };
  }
}

/** A guess at a day's size, from the latest days and the references. */
function usualRows(before: ByDay<Totals>, references: Reference[]): number {
  const recent = [...before.values()].slice(-7).map((versions) => total(versions.map(([, { rows }]) => rows)));
  return Math.max(...recent, ...references.map((reference) => reference.rows / spanLength(reference)));
}

/** Scans the days that are new or changed, and returns what is known of each day in their span. */
export async function syncDays(
  sources: Sources,
  model: Model,
  references: Reference[],
  asked: Day[],
  options: LiveOptions,
): Promise<Synced> {
  if (asked.length === 0) return { summaries: new Map(), trusted: [] };
  const days = [...new Set(asked)].sort();
  const reader = new DayReader(sources.warehouses, model, options.matureThrough);
  const records = await DayRecords.open(sources.store, model, references, spanOfDays(days));
  const lacks = await Promise.all(days.map((day) => records.lackOf(day, reader.isMature(day))));
  const lacking = (lack: Lack): Day[] => days.filter((_, index) => lacks[index] === lack);
  const stored = (recheck: Recheck): Day[] => lacking('nothing').filter((day) => options.recheck(day) === recheck);

  const trusted = stored('none');
  if (trusted.length < days.length) {
    const before = await records.totals();
    const sync = new DaySync(model, reader, records, before, usualRows(before, references), options);
    const doubted = [
      ...(await sync.failingQuickCheck([...stored('gains'), ...stored('quick')].sort())),
      ...stored('full'),
      ...stored('gate'),
      ...lacking('closing'),
    ];
    const { changed, unlabelled } = await sync.recheck(doubted, new Set(lacking('labels')));
    await sync.scan([...lacking('counts'), ...changed], unlabelled);
  }
  return { summaries: records.summaries, trusted };
}
