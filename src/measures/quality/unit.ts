import { quantile } from 'simple-statistics';
import { memo } from '../../plumbing/memo.js';
import { binMeans, binMiddles, binOf } from '../../profile/bins.js';
import { binsAt, type NumericBins } from '../../profile/layout.js';
import { type ColumnProfile, columnAt, mergeProfiles } from '../../profile/profile.js';
import { total } from '../../stats/arrays.js';
import { LOGARITHM } from '../../stats/scales.js';
import type { Vector } from '../../stats/vectors.js';
import { type Check, notEvaluable, type Reading, type View } from '../check.js';
import { type Compared, reading, valuesIn } from '../columns.js';
import type { Baseline } from '../timeline.js';
import { independentValues } from './independent-values.js';

const FOLD = 8;
const FEWEST_VALUES = 10;
const STRAY_VALUES = 0.001;

const logSize = (value: number): number => Math.log(Math.abs(value));
const logMiddles = memo((bins: NumericBins): Vector => binMiddles(bins).map(logSize));

interface Sizes {
  rows: number;
  mean: number;
  variance: number;
}

/** Of the logarithms of the values' sizes. Zero has no size, and is the same in every unit. */
function sizesIn(column: ColumnProfile, bins: NumericBins): Sizes {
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

const referenceSizes = memo(sizesIn);

const isNear = (ratio: number): boolean => Math.abs(Math.log(ratio)) < Math.log(FOLD) / 2;

/** The reference without its days in another unit: how sizes vary there, and the bins that hold its values. */
const inUsualUnit = memo(({ layout, days }: Baseline, index: number) => {
  const bins = binsAt(layout, index) as NumericBins;
  const daily = [...days.values()]
    .map((day) => ({ day, ...sizesIn(columnAt(day, index), bins) }))
    .filter(({ rows }) => rows > 0);
  const usual = quantile(
    daily.map(({ mean }) => mean),
    0.5,
  );
  const alike = daily.filter(({ mean }) => isNear(Math.exp(mean - usual))).map(({ day }) => day);
  const column = columnAt(mergeProfiles(layout, alike), index);
  const [values, held] = [valuesIn(column), new Set<number>()];
  let below = 0;
  column.counts.forEach((count, bin) => {
    if (below + count > STRAY_VALUES * values && below < (1 - STRAY_VALUES) * values) held.add(bin);
    below += count;
  });
  return { variance: Math.max(0.01, sizesIn(column, bins).variance || 0), held };
});

function measure(view: View, compared: Compared<NumericBins>): Reading {
  const { index, bins, current, reference, values } = compared;
  const [now, before] = [sizesIn(current, bins), referenceSizes(reference, bins)];
  if (Math.min(now.rows, before.rows) < FEWEST_VALUES)
    return notEvaluable(`It needs ${FEWEST_VALUES} values other than zero.`);
  const value = Math.exp(now.mean - before.mean);
  // This runs on every column of every day, and nearly all are too near the reference for the variance to matter.
  if (isNear(value)) return { value, reference: 1, samplingVariance: before.variance / now.rows };
  const independent = Math.min(now.rows, (independentValues(view, compared) * now.rows) / values + 1);
  const { variance, held } = inUsualUnit(view.track.baseline, index);
  const zero = binOf(bins.edges, 0);
  const outside = total(current.counts.filter((_, bin) => !held.has(bin) && bin !== zero));
  return { value, reference: 1, samplingVariance: variance / independent, size: outside / now.rows };
}

export const unit: Check = {
  id: 'unit',
  layer: 1,
  subject: 'column',
  columnType: 'numeric',
  spans: [1],
  scale: LOGARITHM,
  builtIn: {
    matters: ({ usual }) => ({ above: FOLD * usual, below: usual / FOLD }),
    isHarmless: ({ seen }) => isNear(seen.value),
    // Fog takes visibility to a tenth, and still to values that the reference has.
    blocks: ({ seen: { size: shareOutside = 0 } }) => shareOutside > 0.5,
  },
  // A probability has no unit: the range check covers scores that turn into percentages.
  alerts: ({ baseline: { layout, columns } }, subject) =>
    !layout.probabilities || (columns.get(subject as string) as number) >= layout.outputs,
  measure: (view, subject) => reading<NumericBins>(view, subject, (compared) => measure(view, compared), FEWEST_VALUES),
};
