import type { Compared } from '../../measures/columns.js';
import { psiCounts } from '../../profile/bins.js';
import { at, shares, total } from '../../stats/arrays.js';
import { nextDown, nextUp } from '../../stats/next-up.js';

/** A group of values, with its share of the rows. Without a label, it is all the other categories. */
export interface Bar {
  label?: string;
  reference: number;
  current: number;
}

const MOST_LEVELS = 10;
// Rounding may move an edge by this part of the narrower bin beside it.
const TOLERANCE = 0.01;

/** One label for each bin. A bin holds its lower edge but not its upper one, and an edge just past a value stands for it. */
export function rangeLabels(edges: number[]): string[] {
  const isJustPast = (edge: number): boolean => edges.includes(nextDown(edge) + 0);
  const values = edges.filter((edge) => !isJustPast(edge));
  function spell(edge: number): string {
    const value = isJustPast(edge) ? nextDown(edge) + 0 : edge;
    const room = Math.min(
      Math.abs(value),
      ...values.filter((other) => other !== value).map((other) => Math.abs(other - value)),
    );
    let digits = Math.min(17, Math.max(3, String(Math.round(Math.abs(value))).length));
    while (digits < 17 && Math.abs(Number(value.toPrecision(digits)) - value) > TOLERANCE * room) digits++;
    return value.toLocaleString('en', { maximumSignificantDigits: digits });
  }
  return [undefined, ...edges].map((low, bin) => {
    const high = edges[bin];
    if (low === undefined) return high === undefined ? '' : `< ${spell(high)}`;
    if (high === undefined) return `${isJustPast(low) ? '>' : '≥'} ${spell(low)}`;
    return high === nextUp(low) ? spell(low) : `${isJustPast(low) ? '> ' : ''}${spell(low)} to < ${spell(high)}`;
  });
}

/** Categories without a name are too rare to be shown, and go with the smallest ones. */
export function barsOf({ bins, reference, current }: Compared): Bar[] {
  const [before, after] = [shares(psiCounts(bins, reference.counts)), shares(psiCounts(bins, current.counts))];
  const bar = (label: string, bin: number): Bar => ({ label, reference: at(before, bin), current: at(after, bin) });
  const size = (one: Bar): number => one.reference + one.current;
  if (bins.type === 'numeric') return rangeLabels(bins.psiEdges).map(bar).filter(size);

  const named = bins.levels
    .flatMap(({ name }, bin) => (name === undefined ? [] : bar(name, bin)))
    .sort((a, b) => size(b) - size(a))
    .slice(0, MOST_LEVELS);
  const left = (side: 'reference' | 'current'): number => Math.max(0, 1 - total(named.map((one) => one[side])));
  const others = { reference: left('reference'), current: left('current') };
  return size(others) > 1e-9 ? [...named, others] : named;
}
