import { ARCSINE } from '../../stats/scales.js';
import { type Bounds, type Case, type Check, notEvaluable } from '../check.js';
import { compare } from '../columns.js';
import { shareOf } from '../shares.js';

const RISE = 0.05;
// A holdout has usually been cleaned, so production's first days may differ from it by this much.
const RISE_WITHOUT_HISTORY = 0.25;

function matters({ track, seen, usual, hasHistory }: Case): Bounds {
  const isFromHoldout = track.baseline.ownSource && !hasHistory;
  // A column that is nearly always empty cannot rise by five points, and can still die.
  const rise = seen.value === 1 ? Math.min(RISE, (1 - usual) / 2) : isFromHoldout ? RISE_WITHOUT_HISTORY : RISE;
  return { above: usual + rise };
}

export const nullRate: Check = {
  id: 'null_rate',
  layer: 1,
  subject: 'column',
  unit: 'percentage',
  spans: [1],
  scale: ARCSINE,
  bySegment: true,
  builtIn: {
    matters,
    isHarmless: ({ seen }) => seen.value <= RISE,
    habitFrom: 0.9,
    blocks: ({ seen, usual }) => seen.value - usual > RISE,
  },
  measure(view, subject) {
    if (view.profile.lost.includes(subject)) return notEvaluable('The source no longer has this column.', 1);
    const { values, referenceValues } = compare(view, subject);
    const [rows, referenceRows] = [view.profile.rows, view.track.baseline.whole.rows];
    return shareOf([Math.max(0, rows - values), rows], [referenceRows - referenceValues, referenceRows]);
  },
};
