import { memo } from '../../plumbing/memo.js';
import { binMeans, binMiddles, binOf, rowsOutside } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import { type ColumnProfile, columnAt } from '../../profile/profile.js';
import { at } from '../../stats/arrays.js';
import type { Vector } from '../../stats/vectors.js';
import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { type Compared, reading, subjectsFor } from '../columns.js';
import { lumpiness } from '../lumpiness.js';
import { ofReference, widened } from '../variation.js';

const FOLD = 8;
const FEWEST_VALUES = 10;

const logSize = (value: number): number => Math.log(Math.abs(value));
const logMiddles = memo((bins: NumericBins): Vector => binMiddles(bins).map(logSize));

/** The mean and variance of the logarithm of the values' sizes. Zero has no size, and is the same in every unit. */
function sizes(bins: NumericBins, column: ColumnProfile): { rows: number; mean: number; variance: number } {
  const { counts } = column;
  const logs = counts[0] || counts.at(-1) ? binMeans(bins, column).map(logSize) : logMiddles(bins);
  let [rows, sum, squares] = [0, 0, 0];
  for (let bin = 0; bin < counts.length; bin++) {
    const count = counts[bin] as number;
    const log = logs[bin] as number;
    if (count === 0 || log < -700) continue;
    rows += count;
    sum += count * log;
    squares += count * log * log;
  }
  return { rows, mean: sum / rows, variance: Math.max(0, squares / rows - (sum / rows) ** 2) };
}

function read(view: View, { index, bins, current, reference }: Compared<NumericBins>): Reading {
  const [now, before] = [
    sizes(bins, current),
    ofReference(view.track.baseline, `sizes ${index}`, () => sizes(bins, reference)),
  ];
  if (Math.min(now.rows, before.rows) < FEWEST_VALUES)
    return notEvaluable(`It needs ${FEWEST_VALUES} values other than zero.`);
  const surprise =
    Math.abs(now.mean - before.mean) / Math.sqrt(Math.max(before.variance, 0.01) * (1 / now.rows + 1 / before.rows));
  const fold = Math.exp(
    widened(view, `unit ${index}`, Math.log(FOLD), ({ profile }) => {
      const window = sizes(bins, columnAt(profile, index));
      return window.rows < FEWEST_VALUES ? 0 : Math.abs(window.mean - before.mean);
    }),
  );
  const together = lumpiness(view.track);
  const evidence = now.rows / together < FEWEST_VALUES ? 0 : surprise / Math.sqrt(together) / 6;
  const zerosOutside = bins.usual[0] > 0 || bins.usual[1] <= 0 ? at(current.counts, binOf(bins.edges, 0)) : 0;
  const blocks = rowsOutside(bins, current.counts, ...bins.usual) - zerosOutside > now.rows / 2;
  return {
    value: Math.exp(now.mean - before.mean),
    baseline: 1,
    surprise,
    blocks,
    rule: { above: fold, below: 1 / fold, evidence },
  };
}

export const unit: Check = {
  id: 'unit',
  spans: [1],
  builtIn: {
    limit: 'The typical size of the values is 8 times the reference, or an eighth of it',
    why: 'Real behaviour rarely moves this far. A change of unit, such as dollars to cents, does.',
    action: 'Hold the batch, restore the unit upstream and score it again. Do not retrain.',
  },
  subjects: subjectsFor('unit'),
  // A probability has no unit: the range check covers scores that turn into percentages.
  alerts: ({ baseline: { layout, columns } }, subject) =>
    !layout.probabilities || (columns.get(subject as string) as number) >= layout.outputs,
  read: (view, subject) => reading<NumericBins>(view, subject, (compared) => read(view, compared), FEWEST_VALUES),
};
