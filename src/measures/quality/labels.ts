import { memo } from '../../plumbing/memo.js';
import type { Profile } from '../../profile/profile.js';
import { total } from '../../stats/arrays.js';
import { ARCSINE } from '../../stats/scales.js';
import { shareSurprise } from '../../stats/share-surprise.js';
import type { Check, Reading, View } from '../check.js';
import { valuesAt } from '../columns.js';
import { percent } from '../numbers.js';
import { type Count, riseOf, shareOf } from '../shares.js';
import type { Baseline } from '../timeline.js';

export const LEAST_COVERAGE = 0.9;

const labelledShare = (profile: Profile): number =>
  Math.min(1, (profile.outcomes?.labelled ?? 0) / valuesAt(profile, 0));

/**
 * In a table of positives every row has a label by definition, so a dead feed would read as a run of negatives.
 * When the table has no event as late as it should, coverage is the share of the usual positives that did arrive.
 */
function feedCoverage({ timeline, track, days, profile }: View): number {
  if (!days.some(([day]) => timeline.feedEndsEarly.has(day))) return 1;
  const [{ label = 0, labelled = 0 }, { label: before = 0, labelled: of = 0 }] = [
    profile.outcomes ?? {},
    track.baseline.whole.outcomes ?? {},
  ];
  if (before === 0) return label > 0 ? 1 : 0;
  return shareSurprise(label, labelled, before, of) < -3 ? label / labelled / (before / of) : 1;
}

/** The share of scored rows that have a label. */
export const coverageOf = (view: View): number => labelledShare(view.profile) * feedCoverage(view);

/** A reference whose labels have yet to mature is taken to have them all. */
const referenceCoverage = memo(({ days }: Baseline): Count => {
  const labelled = [...days.values()].filter(({ outcomes }) => outcomes?.labelled);
  const rows = total(labelled.map((day) => valuesAt(day, 0)));
  return rows > 0 ? [total(labelled.map(({ outcomes }) => outcomes?.labelled ?? 0)), rows] : [1, 1];
});

function measureCoverage(view: View): Reading {
  const [value, rows] = [coverageOf(view), valuesAt(view.profile, 0)];
  if (rows === 0) return { status: 'not_evaluable', reason: 'No row has a score.' };
  return {
    ...shareOf([value * rows, rows], referenceCoverage(view.track.baseline)),
    value,
    caution:
      value < LEAST_COVERAGE
        ? `Only ${percent(value)} of rows have a label, too few to measure performance.`
        : undefined,
    detail: feedCoverage(view) < 1 ? 'The table of positives seems to have stopped.' : undefined,
  };
}

export const labelCoverage: Check = {
  id: 'label_coverage',
  layer: 1,
  subject: 'none',
  unit: 'percentage',
  spans: [7],
  scale: ARCSINE,
  needsMatureLabels: true,
  builtIn: {
    matters: ({ usual }) => ({ below: Math.min(LEAST_COVERAGE, usual - 0.05) }),
    anchored: true,
    ignoresCalendar: true,
  },
  measure: measureCoverage,
};

const invalidIn = ({ outcomes, rows }: Profile): Count => [outcomes?.invalid ?? 0, rows];

export const invalidLabels: Check = {
  id: 'invalid_labels',
  layer: 1,
  subject: 'none',
  unit: 'percentage',
  spans: [7],
  scale: ARCSINE,
  needsMatureLabels: true,
  builtIn: {
    matters: riseOf(0.01),
    anchored: true,
    ignoresCalendar: true,
  },
  measure: ({ profile, track }) => shareOf(invalidIn(profile), invalidIn(track.baseline.whole)),
};
