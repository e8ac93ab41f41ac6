import pLimit from 'p-limit';
import type { Model, Source } from '../config/model.js';
import { addDays, type Day, eachDay } from '../profile/days.js';
import type { Layout } from '../profile/layout.js';
import type { DayProfile, Profile } from '../profile/profile.js';
import type { TotalsByVersion } from '../store/fingerprints.js';
import { type Inspected, inspect } from '../warehouse/inspect.js';
import { columnRoles } from '../warehouse/rows.js';
import { batches, scanDays } from '../warehouse/scan-days.js';
import { readTotals, type Totals } from '../warehouse/totals.js';
import type { Warehouses } from '../warehouse/warehouses.js';
import { allFinished } from './sources.js';

// One more than the usual connections, so that the warehouse works while the last answer is being stored.
const BATCHES_AT_ONCE = 3;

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

  async totals(
    days: Day[],
    options: { withFeatures: boolean; rowsPerDay: number },
  ): Promise<Map<Day, TotalsByVersion>> {
    const found = new Map(days.map((day): [Day, TotalsByVersion] => [day, []]));
    const spans = batches(days, () => options.rowsPerDay, this.isMature);
    await allFinished(
      spans.map(async (span) => {
        const selection = { span, columns: this.columns(options.withFeatures), labels: this.isMature(span.from) };
        for (const { version, cell, totals } of await readTotals(await this.source(), selection)) {
          found.get(addDays(span.from, cell))?.push([version, totals]);
        }
      }),
    );
    for (const versions of found.values()) versions.sort(([a], [b]) => (a < b ? -1 : 1));
    return found;
  }

  /** Scans the days that `totals` lists, in order, and hands each batch of profiles to `keep`. */
  async scan(
    layout: Layout,
    version: string | undefined,
    totals: Map<Day, Totals>,
    needsFeatures: (day: Day) => boolean,
    keep: (profiles: Map<Day, DayProfile>) => Promise<void>,
  ): Promise<void> {
    const kind = (day: Day): string => `${this.isMature(day)} ${needsFeatures(day)}`;
    const limit = pLimit(BATCHES_AT_ONCE);
    let failed = false;
    const spans = batches([...totals.keys()].sort(), (day) => totals.get(day)?.rows ?? 0, kind);
    await allFinished(
      spans.map((span) =>
        limit(async () => {
          if (failed) return;
          const days = eachDay(span);
          const selection = {
            span,
            version,
            columns: this.columns(needsFeatures(span.from)),
            labels: this.isMature(span.from),
          };
          const known = new Map(days.map((day) => [day, totals.get(day) as Totals]));
          const profiles = await scanDays(await this.source(), layout, selection, known).catch((error: unknown) => {
            failed = true;
            throw error;
          });
          await keep(new Map(days.map((day, index) => [day, profiles[index] as DayProfile])));
        }),
      ),
    );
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
