import { total } from '../stats/arrays.js';
import { addInto, type Vector } from '../stats/vectors.js';
import { type Cells, mergeCells, NO_CELLS } from './cells.js';
import { binCount, binsAt, type Layout } from './layout.js';

export interface ColumnProfile {
  /** Rows in each bin. The rest of the profile's rows are missing. */
  counts: Vector;
  sum: number;
  /** Set when every value that is not missing is the same: that number, or that category's bin. */
  constant?: number;
  /** A category outside the reference's levels that enough rows hold for it to be shown. */
  example?: string;
  /** Adds the counts into `sums`, where that is cheaper than reading them. */
  addTo?(sums: Vector): void;
}

/** A gap in a stored profile. Checks never see one. */
export const NOT_COUNTED: ColumnProfile = { counts: new Float64Array(), sum: 0 };

/** Counts and sums over the rows that have both a score and a label. */
export type Outcomes = Record<string, number>;

/** Counts and sums over frozen bins. The profile of any window is the sum of its days' profiles. */
export interface Profile {
  rows: number;
  columns: ColumnProfile[];
  /** For each output. A regression has none. */
  cells: Cells[];
  /** Rows whose class scores do not sum to 1. */
  offSum: number;
  /** Columns that the source no longer has. */
  lost: string[];
  /** Features that could not be counted, because the warehouse had purged these rows. Ask `isCounted`. */
  uncounted?: string[];
  /** Absent until the labels have matured and been read. */
  outcomes?: Outcomes;
}

/**
 * Rows as bin numbers, one array for each of the layout's sampled columns, with -1 for missing.
 * `outcome` is the actual class, or a regression's error, or NaN where there is no label.
 */
export interface Sample {
  bins: Int16Array[];
  outcome: Vector;
}

export interface DayProfile extends Profile {
  sample?: Sample;
  /** For each of the layout's segments, one profile for each group. */
  segments?: Profile[][];
  /** Its rows were purged before this reference was set, so its counts were moved from an earlier one's bins. */
  approximate?: true;
}

export function columnAt(profile: Profile, column: number): ColumnProfile {
  return profile instanceof MergedProfile ? profile.column(column) : (profile.columns[column] as ColumnProfile);
}

/**
 * False if any day in the profile was never counted for this feature. Its counts on such a day are all zero, which
 * does not mean that its values were missing: nothing can be measured of it. A reference's days can be uncounted too.
 */
export const isCounted = ({ uncounted }: Profile, subject: string | null): boolean =>
  !uncounted?.includes(subject as string);

export function emptyProfile(layout: Layout): Profile {
  return {
    rows: 0,
    columns: layout.columns.map(({ bins }) => ({ counts: new Float64Array(binCount(bins)), sum: 0 })),
    cells: Array.from({ length: layout.outputs }, () => NO_CELLS),
    offSum: 0,
    lost: [],
  };
}

function mergeColumn(columns: ColumnProfile[]): ColumnProfile {
  const counts = new Float64Array((columns[0] as ColumnProfile).counts.length);
  for (const column of columns) {
    if (column.addTo) column.addTo(counts);
    else addInto(counts, column.counts);
  }
  const constant = columns.find((column) => column.constant !== undefined)?.constant;
  const staysConstant =
    constant !== undefined && columns.every((c) => c.constant === constant || !c.counts.some(Boolean));
  return {
    counts,
    sum: columns.reduce((sum, column) => sum + column.sum, 0),
    constant: staysConstant ? constant : undefined,
    example: columns.findLast((column) => column.example !== undefined)?.example,
  };
}

/** Columns and cells are merged when first asked for, since most spans are asked for only a few. */
class MergedProfile implements Profile {
  readonly rows: number;
  readonly offSum: number;
  readonly lost: string[];
  readonly uncounted: string[];
  readonly outcomes?: Outcomes;
  readonly #layout: Layout;
  readonly parts: readonly DayProfile[];
  readonly #columns: ColumnProfile[] = [];
  #cells?: Cells[];

  constructor(layout: Layout, parts: readonly Profile[]) {
    this.#layout = layout;
    this.parts = parts;
    this.rows = total(parts.map(({ rows }) => rows));
    this.offSum = total(parts.map(({ offSum }) => offSum));
    this.lost = [...new Set(parts.flatMap(({ lost }) => lost))];
    this.uncounted = [...new Set(parts.flatMap(({ uncounted }) => uncounted ?? []))];
    for (const { outcomes } of parts) {
      if (!outcomes) continue;
      this.outcomes ??= {};
      for (const name in outcomes) this.outcomes[name] = (this.outcomes[name] ?? 0) + (outcomes[name] as number);
    }
  }

  column(index: number): ColumnProfile {
    this.#columns[index] ??= mergeColumn(this.parts.map((part) => columnAt(part, index)));
    return this.#columns[index];
  }

  get columns(): ColumnProfile[] {
    return this.#layout.columns.map((_, index) => this.column(index));
  }

  get cells(): Cells[] {
    this.#cells ??= Array.from({ length: this.#layout.outputs }, (_, output) =>
      mergeCells(
        binCount(binsAt(this.#layout, output)),
        this.parts.map(({ cells }) => cells[output] as Cells),
      ),
    );
    return this.#cells;
  }
}

export function mergeProfiles(layout: Layout, profiles: readonly Profile[]): Profile {
  return profiles.length > 1 ? new MergedProfile(layout, profiles) : (profiles[0] ?? emptyProfile(layout));
}

/** The days that a profile is the sum of. Samples are not merged, and are read from these. */
export const daysIn = (profile: Profile): readonly DayProfile[] =>
  profile instanceof MergedProfile ? profile.parts : [profile];
