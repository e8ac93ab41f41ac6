import { memo } from '../../plumbing/memo.js';
import { binMeans } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import type { ColumnProfile } from '../../profile/profile.js';
import type { Bounds, Case, Check, Observation } from '../check.js';
import { type Compared, outputOf, reading, valuesIn } from '../columns.js';
import { eitherWay } from '../shares.js';

function varianceOf(column: ColumnProfile, bins: NumericBins): number {
  const [means, values, { counts }] = [binMeans(bins, column), valuesIn(column), column];
  const mean = column.sum / values;
  let squares = 0;
  for (let bin = 0; bin < counts.length; bin++)
    squares += (counts[bin] as number) * ((means[bin] as number) - mean) ** 2;
  return squares / values;
}

const referenceVariance = memo(varianceOf);

function measure({ bins, current, reference, values, referenceValues }: Compared<NumericBins>): Observation {
  // One huge score among tiny ones moves the mean, and widens the span's own spread as much.
  const variance = Math.max(referenceVariance(reference, bins), varianceOf(current, bins));
  return {
    value: current.sum / values,
    reference: reference.sum / referenceValues,
    size: Math.sqrt(referenceVariance(reference, bins)),
    samplingVariance: variance * (1 / values + 1 / referenceValues),
  };
}

function matters({ track, length, seen, usual }: Case): Bounds {
  // A probability is judged against its own size. A regression's prediction can be near zero, so against its spread.
  const size = track.baseline.layout.probabilities ? Math.min(usual, 1 - usual) : 1.25 * (seen.size as number);
  return eitherWay(usual, length === 1 ? 0.2 : 0.1, size);
}

export const meanScore: Check = {
  id: 'mean_score',
  layer: 2,
  subject: 'class',
  unit: 'share',
  spans: [1, 3, 7],
  bySegment: true,
  builtIn: {
    matters,
    alertsOnSlowMoves: true,
  },
  measure: (view, subject) => reading(view, outputOf(view.track, subject), measure),
};
