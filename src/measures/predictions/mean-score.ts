import { binMeans } from '../../profile/bins.js';
import type { NumericBins } from '../../profile/layout.js';
import { columnAt } from '../../profile/profile.js';
import { at, total } from '../../stats/arrays.js';
import type { Check, Measured, View } from '../check.js';
import { type Compared, outputOf, outputSubjects, reading, valuesAt } from '../columns.js';
import { meanChange } from '../mean-change.js';
import { byLength, ofReference } from '../variation.js';

function read(view: View, { index, bins, reference, values, referenceValues }: Compared<NumericBins>): Measured {
  const { baseline } = view.track;
  const moment = (power: number): number =>
    ofReference(baseline, `moment ${index} ${power}`, () => {
      const terms = binMeans(bins, reference).map(
        (mean, bin) => at(reference.counts, bin) * (mean - reference.sum / referenceValues) ** power,
      );
      return total(terms) / referenceValues;
    });
  const variance = moment(2);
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
  // The mean of a few skewed scores, such as fraud's, has a long tail of its own (Cornish and Fisher).
  const skew = (Math.sign(value - expected) * moment(3)) / variance ** 1.5 / Math.sqrt(values);
  const forSkew = (Math.max(0, skew || 0) * (needed ** 2 - 1)) / 6;
  const rule = {
    above: expected + change * scale,
    below: expected - (change * scale) / (1 + change),
    evidence: z / (needed + forSkew + manyClasses(view)),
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
