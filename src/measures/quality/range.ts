import { rowsOutside } from '../../profile/bins.js';
import { rangeEdges, SCORE_RANGE } from '../../profile/edges.js';
import type { NumericBins } from '../../profile/layout.js';
import { columnAt } from '../../profile/profile.js';
import type { Check, Measured, Rule, View } from '../check.js';
import { type Compared, isTop, reading, subjectsFor, valuesAt } from '../columns.js';
import type { Summed } from '../mean-change.js';
import { ofReference } from '../variation.js';
import { shareRise, unlessByChance } from './share-rise.js';

/** The range that values must keep to, as a left-closed pair of edges. */
function declared({ track: { model, baseline } }: View, subject: string, index: number): [number, number] | undefined {
  return ofReference(baseline, `declared ${index}`, () => {
    const isScore = index < baseline.layout.outputs && baseline.layout.probabilities;
    const range = isScore ? SCORE_RANGE : model.features.find(({ name }) => name === subject)?.range;
    return range && rangeEdges(range);
  });
}

function read(view: View, subject: string, compared: Compared<NumericBins>): Measured {
  const { index, bins } = compared;
  const range = declared(view, subject, index);
  const outside: Summed = (profile) => ({
    sum: rowsOutside(bins, columnAt(profile, index).counts, ...(range ?? bins.usual)),
    rows: valuesAt(profile, index),
  });
  // Drift takes a few rows out of any range, and in a minor feature drift is no reason to alert.
  const rise = isTop(view.track, subject) ? 0.1 : 0.25;
  if (!range) return unlessByChance(view, compared, shareRise(view, `range ${index}`, rise, outside));
  const measured = shareRise(view, `range ${index}`, 0, outside);
  const rule = measured.baseline === 0 ? { above: 0, evidence: Number.POSITIVE_INFINITY } : (measured.rule as Rule);
  const surprise = measured.baseline === 0 ? Number.POSITIVE_INFINITY : measured.surprise;
  return { ...measured, rule, surprise, blocks: true, detail: 'These values are outside the range that is allowed.' };
}

export const range: Check = {
  id: 'range',
  spans: [1],
  builtIn: {
    limit:
      'Any score outside 0 to 1, or value outside a declared range; else 10% of rows (25% for a minor feature) outside the reference range',
    why: 'The model was never tested on such values, and they usually come from a fault upstream.',
    action: 'Find where the values come from. If they are wrong, fix the source and score the batch again.',
  },
  subjects: subjectsFor('range'),
  read: (view, subject) => reading<NumericBins>(view, subject, (compared) => read(view, subject, compared), 1),
};
