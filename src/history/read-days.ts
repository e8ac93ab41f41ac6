import pLimit from 'p-limit';
import type { Model, Source } from '../config/model.js';
import { addDays, type Day, eachDay, type Span } from '../days/days.js';
import { allFinished } from '../plumbing/all-finished.js';
import type { Layout } from '../profile/layout.js';
import type { DayProfile, Profile } from '../profile/profile.js';
import { total } from '../stats/arrays.js';
import { type Headcount, takeCensus } from '../warehouse/census.js';
import { type Inspected, inspect } from '../warehouse/inspect.js';
import { columnRoles } from '../warehouse/rows.js';
import { type ScannedDay, scanDays } from '../warehouse/scan-days.js';
import { isThinned } from '../warehouse/scan-plan.js';
import { readTotals, type Totals } from '../warehouse/totals.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { batches } from './batches.js';

// One more than the usual connections, so that the warehouse works while the last answer is being stored.
const BATCHES_AT_ONCE = 3;
// A table with more columns gets fewer rows in each statement.
const NARROW_COLUMNS = 50;

/** For each day, what was found for each model version that has rows, in order of version. */
export type ByDay<T> = Map<Day, [version: string, found: T][]>;

export interface ScanOrder {
  layoutOf(version: string): Layout | Promise<Layout>;
  /** False for a day that needs its labels only. */
  needsFeatures(day: Day): boolean;
  /** Takes each batch of days as it is finished. */
  keep(days: ByDay<ScannedDay>): Promise<void> | void;
}

/** Reads days of one source. It touches the warehouse only when first asked for something. */
export class DayReader {
  private inspected?: Promise<Inspected>;

  constructor(
    private readonly warehouses: Warehouses,
    private readonly model: Model,
    /** Labels are read for days up to this one. */
    private readonly matureThrough: Day | undefined,
    private readonly ownSource?: Source,
  ) {}

  source(): Promise<Inspected> {
    this.inspected ??= inspect(this.warehouses, this.model, {
      source: this.ownSource,
      labels: this.matureThrough !== undefined,
    });
    return this.inspected;
  }

  isMature = (day: Day): boolean => this.matureThrough !== undefined && day <= this.matureThrough;

  columns(withFeatures: boolean): number[] {
    return [...(withFeatures ? columnRoles(this.model) : this.model.predictions.outputs).keys()];
  }

  /** `rowsPerDay` is a guess, which only decides how many days share a statement. */
  async census(days: Day[], rowsPerDay: number): Promise<ByDay<Headcount>> {
    return this.gather(await this.batches(days, 1, () => rowsPerDay), takeCensus);
  }

  async totals(
    days: Day[],
    {
      withFeatures,
      withLabels,
      rowsPerDay,
    }: { withFeatures: boolean; withLabels: (day: Day) => boolean; rowsPerDay: number },
  ): Promise<ByDay<Totals>> {
    const columns = this.columns(withFeatures);
    return this.gather(await this.batches(days, columns.length, () => rowsPerDay, withLabels), (source, span) =>
      readTotals(source, { span, columns, labels: withLabels(span.from) }),
    );
  }

  /** Scans the versions that the census lists, in order of day. */
  async scan(census: ByDay<Headcount>, { layoutOf, needsFeatures, keep }: ScanOrder): Promise<void> {
    const rowsOf = (day: Day): number => total((census.get(day) ?? []).map(([, { rows }]) => rows));
    if (![...census.keys()].some(rowsOf)) return;
    const source = await this.source();
    const kind = (day: Day): string =>
      isThinned(source, rowsOf(day)) ? day : `${this.isMature(day)} ${needsFeatures(day)}`;
    const spans = await this.batches([...census.keys()].filter(rowsOf).sort(), this.columns(true).length, rowsOf, kind);

    const scanBatch = async (span: Span): Promise<void> => {
      const days = eachDay(span);
      const scanned: ByDay<ScannedDay> = new Map(days.map((day) => [day, []]));
      const selection = { span, columns: this.columns(needsFeatures(span.from)), labels: this.isMature(span.from) };
      const counted = days.map((day) => new Map(census.get(day)));
      for (const version of [...new Set(counted.flatMap((versions) => [...versions.keys()]))].sort()) {
        const headcounts = counted.map((versions) => versions.get(version));
        const found = await scanDays(
          await this.source(),
          await layoutOf(version),
          { ...selection, version },
          headcounts,
        );
        found.forEach((one, place) => {
          if (one.profile.rows > 0) scanned.get(addDays(span.from, place))?.push([version, one]);
        });
      }
      await keep(scanned);
    };

    const limit = pLimit(BATCHES_AT_ONCE);
    let failed = false;
    const unlessFailed = async (span: Span): Promise<void> => {
      if (failed) return;
      await scanBatch(span).catch((error: unknown) => {
        failed = true;
        throw error;
      });
    };
    await allFinished(spans.map((span) => limit(unlessFailed, span)));
  }

  private async batches(
    days: Day[],
    columns: number,
    rowsOf: (day: Day) => number,
    kindOf: (day: Day) => unknown = () => 0,
  ): Promise<Span[]> {
    if (days.length === 0) return [];
    const { rowsPerStatement } = (await this.source()).engine.dialect;
    return batches(days, rowsPerStatement * Math.min(1, NARROW_COLUMNS / columns), rowsOf, kindOf);
  }

  private async gather<T>(
    spans: Span[],
    read: (source: Inspected, span: Span) => Promise<{ version: string; cell: number; found: T }[]>,
  ): Promise<ByDay<T>> {
    const days: ByDay<T> = new Map(spans.flatMap(eachDay).map((day) => [day, []]));
    await allFinished(
      spans.map(async (span) => {
        for (const { version, cell, found } of await read(await this.source(), span))
          days.get(addDays(span.from, cell))?.push([version, found]);
      }),
    );
    for (const versions of days.values()) versions.sort(([a], [b]) => (a < b ? -1 : 1));
    return days;
  }
}

/** A scan for labels alone skips the features, whose counts are kept from the earlier scan. */
export function withOutcomes(before: DayProfile, labelled: DayProfile): DayProfile {
  const join = (old: Profile, fresh: Profile | undefined): Profile => ({
    ...old,
    cells: fresh?.cells ?? old.cells,
    outcomes: fresh?.outcomes,
  });
  return {
    ...join(before, labelled),
    sample: labelled.sample,
    segments: before.segments?.map((groups, segment) =>
      groups.map((group, index) => join(group, labelled.segments?.[segment]?.[index])),
    ),
  };
}
