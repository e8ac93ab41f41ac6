import pLimit from 'p-limit';
import type { Model, Source } from '../config/model.js';
import { addDays, type Day, eachDay, type Span, spanOfDays } from '../days/days.js';
import { allFinished } from '../plumbing/all-finished.js';
import { cached } from '../plumbing/memo.js';
import type { Layout } from '../profile/layout.js';
import type { Shelving, TopUp } from '../profile/shelving.js';
import { total } from '../stats/arrays.js';
import type { ShelvedDay } from '../store/profiles.js';
import { type Headcount, takeCensus } from '../warehouse/census.js';
import { type Inspected, inspect } from '../warehouse/inspect.js';
import { columnRoles } from '../warehouse/rows.js';
import { type ScannedDay, scanDays } from '../warehouse/scan-days.js';
import { isThinned } from '../warehouse/scan-plan.js';
import { readTotals, type Totals } from '../warehouse/totals.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { batches } from './batches.js';
import { keyedTotals } from './shape.js';

// One more than the usual connections, so that the warehouse works while the last answer is being stored.
const BATCHES_AT_ONCE = 3;
// A table with more columns gets fewer rows in each statement.
const NARROW_COLUMNS = 50;

/** For each day, what was found for each model version that has rows, in order of version. */
export type ByDay<T> = Map<Day, [version: string, found: T][]>;

export interface ScanOrder {
  layoutOf(version: string): Layout | Promise<Layout>;
  /** What to read of a day that has been counted before. Any other is read whole. */
  only?(day: Day): TopUp | undefined;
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

  /** What a stored day must be read for, if anything. */
  topUpFor({ day, stamp, covers }: ShelvedDay, shelving: Shelving, owesLabels: boolean): TopUp | undefined {
    const gaps = shelving.gapsIn(covers);
    const labels = owesLabels && this.isMature(day);
    // A sample that has outcomes is replaced only while they can be read again.
    const sample = gaps.sample && (this.isMature(day) || stamp.labels === null);
    if (!labels && !sample && gaps.columns.length === 0) return undefined;
    return { columns: [...new Set([...this.columns(false), ...gaps.columns])], labels, sample };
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
    return this.gather(await this.batches(days, columns.length, () => rowsPerDay, withLabels), async (source, span) => {
      const cells = await readTotals(source, { span, columns, labels: withLabels(span.from) });
      return cells.map((cell) => ({ ...cell, found: keyedTotals(this.model, columns, cell.found) }));
    });
  }

  /** Scans the versions that the census lists, in order of day. */
  async scan(census: ByDay<Headcount>, { layoutOf, only, keep }: ScanOrder): Promise<void> {
    const rowsOf = (day: Day): number => total((census.get(day) ?? []).map(([, { rows }]) => rows));
    if (![...census.keys()].some(rowsOf)) return;
    const source = await this.source();
    const kind = (day: Day): string =>
      isThinned(source, rowsOf(day)) ? day : `${this.isMature(day)} ${JSON.stringify(only?.(day))}`;
    const spans = await this.batches([...census.keys()].filter(rowsOf).sort(), this.columns(true).length, rowsOf, kind);

    const scanBatch = async (span: Span): Promise<void> => {
      const scanned: ByDay<ScannedDay> = new Map(eachDay(span).map((day) => [day, []]));
      const columns = only?.(span.from)?.columns ?? this.columns(true);
      const byVersion = new Map<string, Map<Day, Headcount>>();
      for (const day of scanned.keys())
        for (const [version, headcount] of census.get(day) ?? [])
          cached(byVersion, version, () => new Map()).set(day, headcount);
      for (const [version, headcounts] of [...byVersion].sort(([a], [b]) => (a < b ? -1 : 1))) {
        const own = spanOfDays([...headcounts.keys()]);
        const selection = { span: own, version, columns, labels: this.isMature(span.from) };
        const found = await scanDays(
          source,
          await layoutOf(version),
          selection,
          eachDay(own).map((day) => headcounts.get(day)),
        );
        found.forEach(({ profile, totals }, place) => {
          if (profile.rows > 0)
            scanned
              .get(addDays(own.from, place))
              ?.push([version, { profile, totals: keyedTotals(this.model, columns, totals) }]);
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
