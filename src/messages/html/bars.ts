import type { Compared } from '../../measures/columns.js';
import { short } from '../../measures/numbers.js';
import { psiCounts } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import { at, shares, total } from '../../stats/arrays.js';
import { nextDown, nextUp } from '../../stats/next-up.js';

/** A group of values, with its share of the rows. */
export interface Bar {
  label: string;
  reference: number;
  current: number;
}

const MOST_LEVELS = 10;

function rangeLabel({ psiEdges }: NumericBins, bin: number): string {
  const [low, high] = [psiEdges[bin - 1], psiEdges[bin]];
  // A value with a bin of its own has an edge just past it, which stands for that value.
  const isJustPast = (edge: number): boolean => psiEdges.includes(nextDown(edge) + 0);
  const spell = (edge: number): string => short(isJustPast(edge) ? nextDown(edge) + 0 : edge);
  if (low === undefined) return high === undefined ? '' : `< ${spell(high)}`;
  if (high === undefined) return `${isJustPast(low) ? '>' : '≥'} ${spell(low)}`;
  return high === nextUp(low) ? spell(low) : `${spell(low)} – ${spell(high)}`;
}

/** Categories without a name are too rare to be shown, and go with the smallest ones under the label `rest`. */
export function barsOf({ bins, reference, current }: Compared, rest: string): Bar[] {
  const [before, after] = [shares(psiCounts(bins, reference.counts)), shares(psiCounts(bins, current.counts))];
  const bar = (label: string, bin: number): Bar => ({ label, reference: at(before, bin), current: at(after, bin) });
  const size = (one: Bar): number => one.reference + one.current;
  if (bins.type === 'numeric') return before.map((_, bin) => bar(rangeLabel(bins, bin), bin)).filter(size);

  const named = bins.levels
    .flatMap(({ name }, bin) => (name === undefined ? [] : bar(name, bin)))
    .sort((a, b) => size(b) - size(a))
    .slice(0, MOST_LEVELS);
  const left = (side: 'reference' | 'current'): number => Math.max(0, 1 - total(named.map((one) => one[side])));
  const others = { label: rest, reference: left('reference'), current: left('current') };
  return size(others) > 1e-9 ? [...named, others] : named;
}
