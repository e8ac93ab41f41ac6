import { at } from '../stats/arrays.js';
import { nextUp } from '../stats/next-up.js';
import { type Vector, vectorTotal } from '../stats/vectors.js';
import { binOf, psiBinOf } from './bins.js';
import { type Bins, binCount, type CategoryBins, type NumericBins } from './layout.js';

// Past these shares of a day's rows, a guess at where they belong could make up a drift or hide one.
const MOST_IN_SPLIT_BIN = 0.05;
const MOST_UNMATCHED = 0.01;

/** The bins that one bin's rows go to, each with the share of them that has been placed once it has had its own. */
type Spread = [bin: number, upTo: number][];

export interface Rebinning {
  spreads: Spread[];
  bins: number;
  /** Whether these counts can be moved without much guessing. */
  suits(counts: Vector): boolean;
}

/** Values are taken to lie evenly within a bin, but for the wide bins of the tails, where they lie at the inner end. */
function ofNumbers({ edges, usual }: NumericBins, to: NumericBins): Rebinning {
  const psiBin = psiBinOf(to);
  const split: number[] = [];
  const spreads = Array.from({ length: edges.length + 1 }, (_, bin): Spread => {
    const [low = -Infinity, high = Infinity] = [edges[bin - 1], edges[bin]];
    const [first, last] = [binOf(to.edges, low), binOf(to.edges, high === Infinity ? high : -nextUp(-high))];
    if (psiBin[first] !== psiBin[last]) split.push(bin);
    if (bin === 0 || high <= usual[0]) return [[last, 1]];
    if (bin === edges.length || low >= usual[1]) return [[first, 1]];
    const inner = to.edges
      .slice(first, last)
      .map((edge, step): Spread[number] => [first + step, (edge - low) / (high - low)]);
    return [...inner, [last, 1]];
  });
  const suits = (counts: Vector): boolean => {
    const most = MOST_IN_SPLIT_BIN * vectorTotal(counts);
    return split.every((bin) => at(counts, bin) <= most);
  };
  return { spreads, bins: binCount(to), suits };
}

/** Levels are matched by their hash, or where the `salts` differ by their name. */
function ofCategories({ levels }: CategoryBins, to: CategoryBins, sameSalt: boolean): Rebinning {
  const places = levels.map(({ key, name }) =>
    to.levels.findIndex((level) => (sameSalt ? level.key === key : name !== undefined && level.name === name)),
  );
  const spreads = [...places, -1].map((place): Spread => [[place < 0 ? to.levels.length : place, 1]]);
  const hasNewLevels = to.levels.some((_, place) => !places.includes(place));
  const isUnknown = (bin: number): boolean => bin === levels.length || (!sameSalt && levels[bin]?.name === undefined);
  const suits = (counts: Vector): boolean =>
    !hasNewLevels || vectorTotal(counts.filter((_, bin) => isUnknown(bin))) <= MOST_UNMATCHED * vectorTotal(counts);
  return { spreads, bins: binCount(to), suits };
}

/** How to move counts between two references' bins for one column. */
export function rebinning(from: Bins, to: Bins, sameSalt: boolean): Rebinning {
  return from.type === 'numeric'
    ? ofNumbers(from, to as NumericBins)
    : ofCategories(from, to as CategoryBins, sameSalt);
}

/** Shares out a bin's rows in whole numbers. A `phase` from 0 to 1 decides where the remainders go. */
export function spreadRows(
  { spreads }: Rebinning,
  bin: number,
  rows: number,
  phase: number,
  give: (bin: number, rows: number) => void,
): void {
  let given = 0;
  for (const [target, upTo] of spreads[bin] as Spread) {
    const placed = Math.floor(rows * upTo + phase);
    if (placed > given) give(target, placed - given);
    given = placed;
  }
}
