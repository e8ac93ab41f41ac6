import type { Compared } from '../measures/columns.js';
import { short } from '../measures/numbers.js';
import { psiCounts } from '../profile/bins.js';
import type { CategoryBins, NumericBins } from '../profile/layout.js';
import { at, shares, total } from '../stats/arrays.js';
import { nextDown, nextUp } from '../stats/next-up.js';
import { psiTerms } from '../stats/psi.js';
import type { Move } from './findings.js';

const MOST_MOVES = 2;

/** The words for PSI bins `first` to `last`. An edge just past a value stands for that value. */
function numberWords({ psiEdges }: NumericBins, first: number, last: number): string {
  const [low, high] = [psiEdges[first - 1], psiEdges[last]];
  const isJustPast = (edge: number): boolean => psiEdges.includes(nextDown(edge) + 0);
  const spell = (edge: number): string => short(isJustPast(edge) ? nextDown(edge) + 0 : edge);
  if (low === undefined)
    return high === undefined ? 'of any size' : `${isJustPast(high) ? 'up to' : 'below'} ${spell(high)}`;
  if (high === undefined) return `${isJustPast(low) ? 'above' : 'at or above'} ${spell(low)}`;
  return high === nextUp(low) ? `equal to ${short(low)}` : `between ${spell(low)} and ${spell(high)}`;
}

function categoryWords({ levels }: CategoryBins, bin: number, example: string | undefined): string {
  const name = levels[bin]?.name;
  if (bin < levels.length) return name === undefined ? `in hidden value ${bin + 1}` : `"${name}"`;
  return example === undefined ? 'in new or rare values' : `in new or rare values, such as "${example}",`;
}

/** The parts of a column that account for most of its PSI. Neighbouring bins that moved the same way are one part. */
export function movesOf({ bins, reference, current }: Compared, sensitive: boolean): Move[] {
  const [referenceCounts, counts] = [psiCounts(bins, reference.counts), psiCounts(bins, current.counts)];
  const [before, after, terms] = [shares(referenceCounts), shares(counts), psiTerms(referenceCounts, counts)];
  const parts: { first: number; last: number; before: number; after: number; term: number }[] = [];
  terms.forEach((term, bin) => {
    const part = parts.at(-1);
    const change = at(after, bin) - at(before, bin);
    if (bins.type === 'numeric' && part && change * (part.after - part.before) >= 0) {
      Object.assign(part, {
        last: bin,
        before: part.before + at(before, bin),
        after: part.after + at(after, bin),
        term: part.term + term,
      });
    } else parts.push({ first: bin, last: bin, before: at(before, bin), after: at(after, bin), term });
  });
  const where = ({ first, last }: (typeof parts)[number]): string => {
    if (bins.type === 'categorical') return categoryWords(bins, first, current.example);
    return sensitive
      ? `in its ${first === 0 ? 'lowest' : last === terms.length - 1 ? 'highest' : 'middle'} values`
      : numberWords(bins, first, last);
  };
  return parts
    .filter((part) => part.term >= 0.15 * total(terms) && Math.abs(part.after - part.before) >= 0.005)
    .sort((a, b) => b.term - a.term)
    .slice(0, MOST_MOVES)
    .sort((a, b) => b.after - b.before - (a.after - a.before))
    .map((part) => ({ where: where(part), before: part.before, after: part.after }));
}
