import { cached } from '../plumbing/memo.js';
import { binCount, binsAt, keyOf, type Layout, segmentLayout } from './layout.js';
import { mover } from './move-profile.js';
import { type ColumnProfile, type DayProfile, NOT_COUNTED, type Profile } from './profile.js';

/** What a day that is already counted has to be read for. */
export interface TopUp {
  /** Positions in the present layout, the outputs' among them. */
  columns: number[];
  labels: boolean;
  sample: boolean;
}

export interface Gaps {
  /** Positions in the present layout. A segment that is lacking needs them all. */
  columns: number[];
  sample: boolean;
}

const marks = <T>(parts: T[] | undefined, has: (part: T) => boolean): string =>
  (parts ?? []).map((part) => Number(has(part))).join('');

/** Which of its layout's columns, sampled columns and segments a profile has, as in "1101 11 0". An approximate one has none. */
export function coversOf({ columns, sample, segments, approximate }: DayProfile): string {
  if (approximate) return '';
  return [
    marks(columns, (column) => column !== NOT_COUNTED),
    marks(sample?.bins, ({ length }) => length > 0),
    marks(segments, ({ length }) => length > 0),
  ].join(' ');
}

export const coversAll = ({ columns, sampled, segments }: Layout): string =>
  [columns, sampled, segments].map(({ length }) => '1'.repeat(length)).join(' ');

/** A reference's day may have gained or lost a few rows since it was frozen. Shares are kept, in whole rows. */
function scaled(column: ColumnProfile, factor: number): ColumnProfile {
  if (factor === 1 || column === NOT_COUNTED) return column;
  let [passed, given] = [0, 0];
  const counts = column.counts.map((rows) => {
    passed += rows;
    const part = Math.round(passed * factor) - given;
    given += part;
    return part;
  });
  return { ...column, counts, sum: column.sum * factor };
}

/**
 * A reference's layout as it is `stored`, with every column that it ever had, and as the `present` configuration
 * selects from it. Scans and checks see the second, and the store holds profiles in the first.
 */
export class Shelving {
  readonly toStored: (scanned: DayProfile) => DayProfile;
  private readonly select: (stored: DayProfile) => DayProfile;
  private readonly coarse: Layout;
  private readonly places: number[];
  private readonly gaps = new Map<string, Gaps>();

  constructor(
    readonly stored: Layout,
    readonly present: Layout,
  ) {
    this.toStored = mover(present, stored);
    this.select = mover(stored, present);
    this.coarse = segmentLayout(present);
    const places = new Map(stored.columns.map((column, index) => [keyOf(column), index]));
    this.places = present.columns.map((column) => places.get(keyOf(column)) as number);
  }

  /** Gaps become features that are `uncounted`, and a day without a sample. */
  toPresent(stored: DayProfile): DayProfile {
    const { sample, segments, ...counts } = this.select(stored);
    return {
      ...withoutGaps(this.present, counts),
      sample: sample?.bins.every(({ length }) => length > 0) ? sample : undefined,
      segments: segments?.length
        ? segments.map((groups) => groups.map((group) => withoutGaps(this.coarse, group)))
        : undefined,
    };
  }

  gapsIn(covers: string): Gaps {
    return cached(this.gaps, covers, () => {
      const { stored, present, places } = this;
      const [columns = '', sampled = '', segments = ''] = covers.split(' ');
      const lacksSegment = present.segments.some((segment) => segments[stored.segments.indexOf(segment)] !== '1');
      return {
        columns: places.flatMap((place, index) => (lacksSegment || columns[place] !== '1' ? index : [])),
        sample: present.sampled.some((index) => sampled[stored.sampled.indexOf(places[index] as number)] !== '1'),
      };
    });
  }

  /** Fills a stored profile's gaps from a scan of the same day. Nothing that it had counted is replaced. */
  topUp(old: DayProfile, scanned: DayProfile, wanted: TopUp): DayProfile {
    const fresh = this.toStored(scanned);
    const read = new Set(wanted.columns.map((index) => this.places[index]));
    const join = (had: Profile, found: Profile | undefined): Profile => {
      if (!found) return had;
      const isNew = (index: number): boolean => read.has(index) && (had.columns[index] ?? NOT_COUNTED) === NOT_COUNTED;
      const added = this.stored.columns.flatMap(({ name }, index) => (isNew(index) ? name : []));
      const { cells, outcomes } = wanted.labels ? found : had;
      return {
        rows: had.rows,
        offSum: had.offSum,
        lost: [
          ...had.lost.filter((name) => !added.includes(name)),
          ...added.filter((name) => found.lost.includes(name)),
        ],
        columns: found.columns.map((column, index) =>
          isNew(index) ? scaled(column, had.rows / (found.rows || 1)) : (had.columns[index] ?? NOT_COUNTED),
        ),
        cells,
        outcomes,
      };
    };
    const isWhole = wanted.columns.length === this.places.length;
    return {
      ...join(old, fresh),
      sample: wanted.labels || wanted.sample ? fresh.sample : old.sample,
      segments: this.stored.segments.map((_, index) => {
        const [had = [], found = []] = [old.segments?.[index], fresh.segments?.[index]];
        return had.length === 0 && isWhole ? found : had.map((group, place) => join(group, found[place]));
      }),
    };
  }
}

function withoutGaps<Counted extends Profile>(layout: Layout, profile: Counted): Counted {
  if (!profile.columns.includes(NOT_COUNTED)) return profile;
  return {
    ...profile,
    uncounted: layout.columns.flatMap(({ name }, index) => (profile.columns[index] === NOT_COUNTED ? name : [])),
    columns: profile.columns.map((column, index) =>
      column === NOT_COUNTED ? { counts: new Float64Array(binCount(binsAt(layout, index))), sum: 0 } : column,
    ),
  };
}
