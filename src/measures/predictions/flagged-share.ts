import { memo } from '../../plumbing/memo.js';
import { type Cells, groupOfKey, isFlaggedGroup } from '../../profile/cells.js';
import type { Profile } from '../../profile/profile.js';
import { ARCSINE } from '../../stats/scales.js';
import type { Check, Observation, View } from '../check.js';
import { type Compared, outputOf, reading } from '../columns.js';
import { eitherWay, shareOf } from '../shares.js';

export const flaggedRows = memo((profile: Profile, output: number): number => {
  const cells = profile.cells[output] as Cells;
  let rows = 0;
  for (let pair = 0; pair < cells.length; pair += 2)
    if (isFlaggedGroup(groupOfKey(cells[pair] as number))) rows += cells[pair + 1] as number;
  return rows;
});

function measure({ profile, track }: View, { index, values, referenceValues }: Compared): Observation {
  const flagged = flaggedRows(profile, index);
  const seen = shareOf([flagged, values], [flaggedRows(track.baseline.whole, index), referenceValues]);
  // Anscombe's correction, without which a day that flags nothing would seem rarer than it is.
  const fewer = ARCSINE.to((flagged + 3 / 8) / (values + 3 / 4));
  return { ...seen, level: seen.value < (seen.reference as number) ? fewer : undefined };
}

export const flaggedShare: Check = {
  id: 'flagged_share',
  layer: 2,
  subject: 'class',
  unit: 'percentage',
  tasks: ['binary', 'multiclass'],
  spans: [1, 7],
  scale: ARCSINE,
  bySegment: true,
  builtIn: {
    matters: ({ length, usual }) => eitherWay(usual, length === 1 ? 0.5 : 0.25, Math.min(usual, 1 - usual)),
    alertsOnSlowMoves: true,
  },
  measure: (view, subject) => reading(view, outputOf(view.track, subject), (compared) => measure(view, compared)),
};
