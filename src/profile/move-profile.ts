import { addAt } from '../stats/arrays.js';
import { binOfGroup, type Cells, cellKey, groupOfKey, isFlaggedGroup, labelOfKey, mergeCells } from './cells.js';
import { binsAt, keyOf, type Layout, segmentLayout } from './layout.js';
import {
  type ColumnProfile,
  type DayProfile,
  emptyProfile,
  mergeProfiles,
  NOT_COUNTED,
  type Profile,
  type Sample,
} from './profile.js';
import { type Rebinning, rebinning, spreadRows } from './rebin.js';

/** Where a column is in the layout that a profile was counted in, and how its bins differ there. */
interface Origin {
  index: number;
  rebin?: Rebinning;
}

// Steps of the golden ratio spread the remainders evenly, so that single rows do not all round one way.
const phaseOf = (step: number): number => (step * 0.618_033_988_75) % 1;

function originsOf(from: Layout, to: Layout): (Origin | undefined)[] {
  const places = new Map(from.columns.map((column, index) => [keyOf(column), index]));
  return to.columns.map((column) => {
    const index = places.get(keyOf(column));
    if (index === undefined) return undefined;
    const bins = binsAt(from, index);
    return { index, rebin: bins === column.bins ? undefined : rebinning(bins, column.bins, from.salt === to.salt) };
  });
}

function movedCells(cells: Cells, rebin: Rebinning): Cells {
  const pairs: number[] = [];
  for (let pair = 0; pair < cells.length; pair += 2) {
    const [key, rows] = [cells[pair] as number, cells[pair + 1] as number];
    const group = groupOfKey(key);
    spreadRows(rebin, binOfGroup(group), rows, phaseOf(key), (bin, part) =>
      pairs.push(cellKey(bin, isFlaggedGroup(group), labelOfKey(key)), part),
    );
  }
  return mergeCells(rebin.bins, [new Float64Array(pairs)]);
}

function movedColumn(column: ColumnProfile, rebin: Rebinning, isNumeric: boolean): ColumnProfile {
  const counts = new Float64Array(rebin.bins);
  column.counts.forEach((rows, bin) => {
    spreadRows(rebin, bin, rows, phaseOf(bin), (target, part) => addAt(counts, target, part));
  });
  const constant = isNumeric || column.constant === undefined ? column.constant : counts.findIndex(Boolean);
  return { counts, sum: column.sum, constant };
}

function movedBins(bins: Int16Array, rebin: Rebinning): Int16Array {
  const moved = bins.slice();
  bins.forEach((bin, row) => {
    if (bin >= 0) spreadRows(rebin, bin, 1, phaseOf(row), (target) => moved.fill(target, row, row + 1));
  });
  return moved;
}

/**
 * Lays profiles that were counted in one layout out in another, column by column. What they lack is left as a gap:
 * a column that is `NOT_COUNTED`, an empty column of the sample, or a segment without groups.
 */
export function mover(from: Layout, to: Layout): (profile: DayProfile) => DayProfile {
  const origins = originsOf(from, to);
  const coarse = segmentLayout(from);

  function moveCounts(profile: Profile, isSegment: boolean): Profile {
    const { rows, offSum, lost, outcomes, columns: counted } = profile;
    const columns = origins.map((origin, index) => {
      const column = (origin && counted[origin.index]) ?? NOT_COUNTED;
      if (!origin?.rebin || column === NOT_COUNTED) return column;
      // A segment's features are in deciles, which are too coarse to move.
      if (index >= to.outputs && (isSegment || !origin.rebin.suits(column.counts))) return NOT_COUNTED;
      return movedColumn(column, origin.rebin, binsAt(to, index).type === 'numeric');
    });
    const cells = profile.cells.map((some, output) => {
      const rebin = origins[output]?.rebin;
      return rebin ? movedCells(some, rebin) : some;
    });
    return { rows, offSum, lost, outcomes, columns, cells };
  }

  const moveSample = ({ bins, outcome }: Sample, columns: ColumnProfile[]): Sample => ({
    outcome,
    bins: to.sampled.map((index) => {
      const origin = origins[index];
      const found = (origin && bins[from.sampled.indexOf(origin.index)]) ?? new Int16Array();
      if (!origin?.rebin) return found;
      return columns[index] === NOT_COUNTED ? new Int16Array() : movedBins(found, origin.rebin);
    }),
  });

  function moveSegment(segments: Profile[][], segment: Layout['segments'][number]): Profile[] {
    const place = from.segments.findIndex((one) => one.key === segment.key && one.column === segment.column);
    const [groups = [], values = []] = [segments[place], from.segments[place]?.values];
    if (values === segment.values) return groups.map((group) => moveCounts(group, true));
    // The rows of a value that had no group of its own cannot be told from the rest.
    if (groups.length === 0 || (groups.at(-1)?.rows && segment.values.some((value) => !values.includes(value))))
      return [];
    const outputs = { ...coarse, columns: coarse.columns.slice(0, from.outputs) };
    const rest = groups.filter((_, group) => !segment.values.includes(values[group] as string));
    const named = segment.values.map((value) => groups[values.indexOf(value)] ?? emptyProfile(outputs));
    return [...named, mergeProfiles(outputs, rest)].map((group) => moveCounts(group, true));
  }

  return (profile) => {
    const { sample, segments, approximate } = profile;
    const moved = moveCounts(profile, false);
    return {
      ...moved,
      sample: sample && moveSample(sample, moved.columns),
      segments: segments && to.segments.map((segment) => moveSegment(segments, segment)),
      approximate: approximate || origins[0]?.rebin !== undefined || undefined,
    };
  };
}
