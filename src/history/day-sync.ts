import type { Model } from '../config/model.js';
import { addDays, type Day, lastCompleteDay } from '../days/days.js';
import type { TopUp } from '../profile/shelving.js';
import { refuseManyVersions } from '../references/build-reference.js';
import { total } from '../stats/arrays.js';
import type { DaySummary, Fingerprint, TotalsByVersion } from '../store/fingerprints.js';
import type { Store } from '../store/store.js';
import type { Headcount } from '../warehouse/census.js';
import { lastEventDay, reachesBackTo } from '../warehouse/probes.js';
import type { ScannedDay } from '../warehouse/scan-days.js';
import type { Totals } from '../warehouse/totals.js';
import type { DayRecords } from './day-records.js';
import { hasShrunk, type Look, nextSummary, sameLabels, sameRows, withNewColumns } from './fingerprint.js';
import type { LiveOptions } from './live-days.js';
import { frozenFingerprints, keepPurged } from './purged-days.js';
import type { ByDay, DayReader } from './read-days.js';
import type { Shelves } from './shelves.js';

const rowsIn = (versions: [string, { rows: number }][] = []): number => total(versions.map(([, { rows }]) => rows));
const rowsOfEach = (versions: [string, { rows: number }][] = []): string =>
  JSON.stringify(versions.map(([version, { rows }]) => [version, rows]));

/** Compares days with the warehouse, and scans those that need it. */
export class DaySync {
  private lastEvent?: Promise<Day | undefined>;

  constructor(
    private readonly store: Store,
    private readonly model: Model,
    private readonly shelves: Shelves,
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
  async recheck(days: Day[], owingLabels: Set<Day>): Promise<{ changed: Day[]; unlabelled: Day[] }> {
    const { reader, rowsPerDay } = this;
    const withLabels = (day: Day): boolean => reader.isMature(day) && !owingLabels.has(day);
    const all = [...new Set([...days, ...owingLabels])].sort();
    const [changed, unlabelled, closed]: [Day[], Day[], Fingerprint[]] = [[], [], []];
    for (const [day, totals] of await reader.totals(all, { withFeatures: true, withLabels, rowsPerDay })) {
      const old = this.records.summaries.get(day) as DaySummary;
      const next = await this.fingerprintOf(day, totals);
      if (next.summary.stamp.rows !== old.stamp.rows) changed.push(day);
      else if (owingLabels.has(day) || next.summary.stamp !== old.stamp) unlabelled.push(day);
      else if (next.summary.provisional !== old.provisional) closed.push(next);
    }
    await this.records.save(closed);
    return { changed, unlabelled };
  }

  /** `settled` days are not in doubt, and are read only because the configuration or the reference has changed. */
  async scan(whole: Day[], topUps: Map<Day, TopUp>, settled: Set<Day>): Promise<void> {
    const { reader, records, shelves } = this;
    const census = await reader.census([...new Set([...whole, ...topUps.keys()])].sort(), this.rowsPerDay);
    for (const [day, versions] of census) {
      refuseManyVersions(this.model, versions.length);
      for (const [version] of versions) shelves.noteRows(version, day);
    }
    await this.setAsidePurged(census, settled);
    const empty = [...census].flatMap(([day, versions]) => (versions.length === 0 ? day : []));
    await records.save(await Promise.all(empty.map((day) => this.fingerprintOf(day, []))));

    const only = (day: Day): TopUp | undefined =>
      !whole.includes(day) && rowsOfEach(census.get(day)) === rowsOfEach(this.before.get(day))
        ? topUps.get(day)
        : undefined;
    const rewritten: Day[] = [];
    let done = 0;
    await reader.scan(census, {
      only,
      layoutOf: async (version) => (await shelves.shelvingFor(version)).present,
      keep: async (scanned) => {
        rewritten.push(...(await this.keep(scanned, only([...scanned.keys()][0] as Day))));
        done += scanned.size;
        this.options.onProgress?.({ doing: 'Scanning days', done, total: census.size - empty.length });
      },
    });
    if (rewritten.length > 0) await this.scan(rewritten, new Map(), settled);
  }

  /** Days that the warehouse's retention has removed, in whole or in part, keep the profiles that they have. */
  private async setAsidePurged(census: ByDay<Headcount>, settled: Set<Day>): Promise<void> {
    const { store, shelves, records } = this;
    const days = [...census.keys()].filter((day) => this.options.recheck(day) !== 'gate').sort();
    const frozen = await frozenFingerprints(
      store,
      shelves,
      days.filter((day) => !records.summaries.has(day)),
    );
    const had = new Map([...this.before, ...frozen.map(({ day, totals }): [Day, TotalsByVersion] => [day, totals])]);
    const shrunk = days.filter((day) => rowsIn(census.get(day)) < rowsIn(had.get(day)));
    // Retention takes the oldest rows first. A later day that has lost rows was withdrawn or repaired.
    let lastPurged = '';
    for (const day of shrunk.filter((one) => !settled.has(one)).reverse()) {
      if (await reachesBackTo(await this.reader.source(), addDays(day, -1))) continue;
      lastPurged = day;
      break;
    }
    const purged = shrunk.filter((day) => day <= lastPurged || settled.has(day));
    await records.save(frozen.filter(({ day }) => purged.includes(day)));
    await keepPurged(
      store,
      shelves,
      purged.map((day) => [day, records.summaries.get(day) as DaySummary]),
    );
    for (const day of purged) census.delete(day);
  }

  /** Returns the days that could not be topped up, because their rows turn out to have changed. */
  private async keep(scanned: ByDay<ScannedDay>, topUp: TopUp | undefined): Promise<Day[]> {
    const [fingerprints, rewritten]: [Fingerprint[], Day[]] = [[], []];
    for (const [day, versions] of scanned) {
      const fresh: TotalsByVersion = versions.map(([version, { totals }]) => [version, totals]);
      const known = this.before.get(day) ?? [];
      if (!topUp) fingerprints.push(await this.fingerprintOf(day, fresh));
      else if (!sameRows(known, fresh)) rewritten.push(day);
      else if (topUp.labels) fingerprints.push(await this.fingerprintOf(day, withNewColumns(known, fresh, fresh)));
      else
        fingerprints.push({
          day,
          summary: this.records.summaries.get(day) as DaySummary,
          totals: withNewColumns(known, fresh, known),
        });
    }
    await this.records.saveScanned(fingerprints, scanned, topUp);
    return rewritten;
  }

  private async fingerprintOf(day: Day, totals: TotalsByVersion): Promise<Fingerprint> {
    const { model, options, reader } = this;
    const source = await reader.source();
    const mature = reader.isMature(day);
    const readsEvents = mature && model.labels?.eventTime !== undefined;
    if (readsEvents) this.lastEvent ??= lastEventDay(source, options.now);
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
