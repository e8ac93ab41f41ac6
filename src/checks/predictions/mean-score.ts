import { binMeans } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import { columnAt } from '../../profile/profile.js';
import { at, total } from '../../stats/arrays.js';
import type { Check, Measured, View } from '../check.js';
import { type Compared, outputOf, outputSubjects, reading, valuesAt } from '../columns.js';
import { byLength, meanChange, ofReference } from '../variation.js';

function read(view: View, { index, bins, reference, referenceValues }: Compared<NumericBins>): Measured {
  const { baseline } = view.track;
  const variance = ofReference(baseline, `variance ${index}`, () => {
    const squares = binMeans(bins, reference).map(
      (mean, bin) => at(reference.counts, bin) * (mean - reference.sum / referenceValues) ** 2,
    );
    return total(squares) / referenceValues;
  });
  const { value, expected, surprise, error, z } = meanChange(
    view,
    `mean ${index}`,
    (profile) => ({ sum: columnAt(profile, index).sum, rows: valuesAt(profile, index) }),
    variance,
  );
  const [change, needed] = byLength(view, [
    [0.2, 4.5],
    [0.1, 4],
    [0.1, 3.5],
  ]);
  // A probability is judged against its own size. A regression's prediction can be near zero, so against its spread.
  const scale = baseline.layout.probabilities ? Math.min(expected, 1 - expected) : 1.25 * Math.sqrt(variance);
  const rule = {
    above: expected + change * scale,
    below: expected - (change * scale) / (1 + change),
    evidence: z / (needed + manyClasses(view)),
  };
  return { value, baseline: expected, surprise, error, rule };
}

/** Each further class is another chance of a false alert, which a little more evidence offsets. */
export const manyClasses = ({ track }: View): number => 0.3 * Math.log(track.baseline.layout.outputs);

export const meanScore: Check = {
  id: 'mean_score',
  spans: [1, 3, 7],
  bySegment: true,
  builtIn: {
    limit: 'The mean moves 20% in a day, or 10% over 3 or 7 days, from the same weekdays of the reference',
    regressionLimit:
      'The mean moves 0.25 standard deviations in a day, or 0.125 over 3 or 7 days, from the same weekdays of the reference',
    why: 'Scores that move mean inputs that moved, and this often shows before any single input does.',
    action: 'Look for the input that moved, and decide whether the change is real.',
  },
  subjects: outputSubjects,
  read: (view, subject) =>
    reading<NumericBins>(view, outputOf(view.track, subject), (compared) => read(view, compared)),
};
