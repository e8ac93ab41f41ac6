import type { CategoryBins } from '../../profile/layout.js';
import { at } from '../../stats/arrays.js';
import { ARCSINE } from '../../stats/scales.js';
import type { Check, Observation, View } from '../check.js';
import { type Compared, isTop, reading } from '../columns.js';
import { shareOf } from '../shares.js';
import { independentValues } from './independent-values.js';

const RISE = { top: 0.05, minor: 0.25 };
// However much a day's rows share, a value that replaces all the usual ones is no chance.
const FEWEST_INDEPENDENT = 4;

function measure(view: View, compared: Compared<CategoryBins>): Observation {
  const { bins, current, reference, values, referenceValues } = compared;
  const others = bins.levels.length;
  // New values turn up about as often as the reference had values that it saw only once (Good and Turing).
  const seenOnce = reference.counts.slice(0, others).filter((count) => count === 1).length;
  const seen = shareOf(
    [at(current.counts, others), values],
    [at(reference.counts, others) + seenOnce, referenceValues],
    Math.max(independentValues(view, compared), Math.min(values, FEWEST_INDEPENDENT)),
  );
  return { ...seen, detail: current.example && `One such value is "${current.example}".` };
}

export const unseen: Check = {
  id: 'unseen',
  layer: 1,
  subject: 'column',
  unit: 'percentage',
  columnType: 'categorical',
  spans: [1],
  scale: ARCSINE,
  builtIn: {
    matters: ({ track, subject, usual }) => ({ above: usual + (isTop(track, subject) ? RISE.top : RISE.minor) }),
    isHarmless: ({ seen }) => seen.value <= RISE.top + (seen.reference as number),
  },
  measure: (view, subject) => reading<CategoryBins>(view, subject, (compared) => measure(view, compared), 1),
};
