import { memo } from '../../plumbing/memo.js';
import { type Cells, groupOfKey, isFlaggedGroup } from '../../profile/cells.js';
import type { Profile } from '../../profile/profile.js';
import { shareSurprise } from '../../stats/share-surprise.js';
import type { Check, Measured, View } from '../check.js';
import { type Compared, outputOf, outputSubjects, reading, valuesAt } from '../columns.js';
import { meanChange } from '../mean-change.js';
import { byLength } from '../variation.js';
import { manyClasses } from './mean-score.js';

export const flaggedRows = memo((profile: Profile, output: number): number => {
  const cells = profile.cells[output] as Cells;
  let rows = 0;
  for (let pair = 0; pair < cells.length; pair += 2)
    if (isFlaggedGroup(groupOfKey(cells[pair] as number))) rows += cells[pair + 1] as number;
  return rows;
});

function read(view: View, { index, values, referenceValues }: Compared): Measured {
  const share = (flaggedRows(view.track.baseline.whole, index) + 0.5) / (referenceValues + 1);
  const change = meanChange(
    view,
    `flagged ${index}`,
    (profile) => ({ sum: flaggedRows(profile, index), rows: valuesAt(profile, index) }),
    share * (1 - share),
  );
  const { value, expected } = change;
  // With few flagged rows the standard error overstates the evidence.
  const surprise = Math.min(
    change.surprise,
    Math.abs(shareSurprise(value * values, values, expected * referenceValues, referenceValues)),
  );
  const [rise, needed] = byLength(view, [
    [0.5, 5],
    [0.25, 4],
    [0.25, 4],
  ]);
  const scale = Math.min(expected, 1 - expected);
  const evidence = Math.min(change.z, surprise) / (needed + manyClasses(view));
  return {
    value,
    baseline: expected,
    surprise,
    rule: { above: expected + rise * scale, below: expected - (rise * scale) / (1 + rise), evidence },
  };
}

export const flaggedShare: Check = {
  id: 'flagged_share',
  spans: [1, 7],
  bySegment: true,
  builtIn: {
    limit: 'The share moves 50% in a day, or 25% over 7 days, from the same weekdays of the reference',
    why: 'The flagged share sets the workload and the spend that follow from the model.',
    action: 'Look for the input that moved, and check that the cutoff and the model version are unchanged.',
  },
  subjects: (track) => (track.baseline.layout.probabilities ? outputSubjects(track) : []),
  read: (view, subject) => reading(view, outputOf(view.track, subject), (compared) => read(view, compared)),
};
