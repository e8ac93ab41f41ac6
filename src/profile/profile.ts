import { addInto, zeros } from '../stats/arrays.js';
import { binCount, type Layout } from './layout.js';

export interface ColumnProfile {
  /** Rows in each bin. The rest of the profile's rows are missing. */
  counts: number[];
  sum: number;
  /** Set when every value that is not missing is the same: that number, or that category's bin. */
  constant?: number;
  /** A category outside the reference's levels that enough rows hold for it to be shown. */
  example?: string;
}

/** Counts and sums over the rows that have both a score and a label. */
export type Outcomes = Record<string, number>;

/** Counts and sums over frozen bins. The profile of any window is the sum of its days' profiles. */
export interface Profile {
  rows: number;
  columns: ColumnProfile[];
  /** For each output, pairs of a `cellKey` and its rows. A key may repeat. */
  cells: number[][];
  /** Rows whose class scores do not sum to 1. */
  offSum: number;
  /** Columns that the source no longer has. */
  lost: string[];
  /** Absent until the labels have matured and been read. */
  outcomes?: Outcomes;
}

/**
 * Rows as bin numbers, one array for each of the layout's sampled columns, with -1 for missing.
 * `outcome` is the actual class, or a regression's error, or null where there is no label.
 */
export interface Sample {
  bins: number[][];
  predicted: number[];
  outcome: (number | null)[];
}

export interface DayProfile extends Profile {
  sample?: Sample;
  /** For each of the layout's segments, one profile for each group. */
  segments?: Profile[][];
}

export const [NEGATIVE, POSITIVE, UNLABELLED] = [0, 1, 2];

/** Keys rise with the score. */
export const cellKey = (bin: number, flagged: boolean, label: number): number =>
  (bin * 2 + Number(flagged)) * 3 + label;

export const columnAt = (profile: Profile, column: number): ColumnProfile => profile.columns[column] as ColumnProfile;

export function emptyProfile(layout: Layout): Profile {
  return {
    rows: 0,
    columns: layout.columns.map(({ bins }) => ({ counts: zeros(binCount(bins)), sum: 0 })),
    cells: Array.from({ length: layout.outputs }, () => []),
    offSum: 0,
    lost: [],
  };
}

function mergeColumn(columns: ColumnProfile[]): ColumnProfile {
  const counts = (columns[0] as ColumnProfile).counts.slice();
  for (const column of columns.slice(1)) addInto(counts, column.counts);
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

export function mergeProfiles(layout: Layout, all: readonly Profile[]): Profile {
  const profiles = all.length > 0 ? all : [emptyProfile(layout)];
  if (profiles.length === 1) return profiles[0] as Profile;
  let outcomes: Outcomes | undefined;
  for (const profile of profiles) {
    if (!profile.outcomes) continue;
    outcomes ??= {};
    for (const [name, sum] of Object.entries(profile.outcomes)) outcomes[name] = (outcomes[name] ?? 0) + sum;
  }
  let columns: ColumnProfile[] | undefined;
  let cells: number[][] | undefined;
  return {
    rows: profiles.reduce((rows, profile) => rows + profile.rows, 0),
    // Most spans are asked for only one of these two, and they are the costly part.
    get columns() {
      columns ??= layout.columns.map((_, index) => mergeColumn(profiles.map((profile) => columnAt(profile, index))));
      return columns;
    },
    get cells() {
      cells ??= Array.from({ length: layout.outputs }, (_, output) =>
        ([] as number[]).concat(...profiles.map((profile) => profile.cells[output] as number[])),
      );
      return cells;
    },
    offSum: profiles.reduce((rows, profile) => rows + profile.offSum, 0),
    lost: [...new Set(profiles.flatMap((profile) => profile.lost))],
    outcomes,
  };
}
