import { memo } from '../../plumbing/memo.js';
import { psiCounts } from '../../profile/bins.js';
import { columnAt } from '../../profile/profile.js';
import { type GuardedPsi, guardedPsi } from '../../stats/guarded-psi.js';
import { psi } from '../../stats/psi.js';
import type { Check, Measured, View } from '../check.js';
import { type Compared, compare, isTop, reading, subjectsFor } from '../columns.js';
import { lumpiness } from '../lumpiness.js';
import { isTooShortFor, ofReference, widened } from '../variation.js';

const [WATCH, BREACH] = [0.1, 0.2];

export function referencePsiCounts({ track }: View, { index, bins, reference }: Compared): number[] {
  return ofReference(track.baseline, `psi counts ${index}`, () => psiCounts(bins, reference.counts));
}

export function readPsi(view: View, compared: Compared): Measured {
  const { index, bins, current } = compared;
  const before = referencePsiCounts(view, compared);
  const guarded = (counts: number[]): GuardedPsi => guardedPsi(before, counts, bins.type === 'categorical');
  const now = psiCounts(bins, current.counts);
  const sampled = guarded(now);
  const together = lumpiness(view.track);
  const { effect, beyondChance } = together > 1 ? guarded(now.map((rows) => rows / together)) : sampled;
  const above = widened(
    view,
    `psi ${index}`,
    BREACH,
    ({ profile }) => guarded(psiCounts(bins, columnAt(profile, index).counts)).effect,
  );
  const evidence = beyondChance ? effect / above : Math.min(Math.max(0, effect) / above, 0.5);
  return {
    value: psi(before, now),
    baseline: 0,
    surprise: sampled.beyondChance ? Number.POSITIVE_INFINITY : 0,
    rule: isTooShortFor(view, index) ? undefined : { above, watch: WATCH, evidence },
  };
}

/** The top features that have clearly moved on their own, if only by half of what raises an alert. */
export const driftedFeatures = memo((view: View): string[] =>
  view.track.top.filter((feature) => {
    const compared = compare(view, feature);
    return compared.values > 0 && compared.referenceValues > 0 && (readPsi(view, compared).rule?.evidence ?? 0) > 0.5;
  }),
);

export const featurePsi: Check = {
  id: 'psi',
  spans: [1, 7],
  bySegment: true,
  builtIn: {
    limit: 'PSI above 0.2 beyond sampling noise, on the top features; watch from 0.1',
    why: 'A feature that the model leans on now describes a different population from the one it was checked on.',
    action: 'Decide whether the shift is real. If it is, watch the estimated performance; if not, fix the source.',
  },
  subjects: subjectsFor('psi'),
  alerts: isTop,
  read: (view, subject) => reading(view, subject, (compared) => readPsi(view, compared)),
};
