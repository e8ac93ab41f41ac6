import { memo } from '../../plumbing/memo.js';
import type { ColumnProfile } from '../../profile/profile.js';
import { ARCSINE } from '../../stats/scales.js';
import type { Check, Observation } from '../check.js';
import { type Compared, reading } from '../columns.js';
import { shareOf } from '../shares.js';

const ALMOST_ALL = 0.999;
const NEARLY_CONSTANT = 0.9;

/** Bins that the reference left empty are wide, and can hold all the rows of a day in another unit. */
function largestBin({ counts }: ColumnProfile, reference: ColumnProfile): number {
  let most = 0;
  for (let bin = 0; bin < counts.length; bin++)
    if ((counts[bin] as number) > most && reference.counts[bin] !== 0) most = counts[bin] as number;
  return most;
}

const largestInReference = memo((reference: ColumnProfile) => largestBin(reference, reference));

/** A feature such as an exchange rate is constant every day, so only its value can show that it was left empty. */
function isZeroed({ bins, current, reference }: Compared): boolean {
  if (bins.type !== 'numeric' || current.constant !== 0 || reference.constant !== undefined) return false;
  const [low, high] = bins.usual;
  return Math.max(low, -high) > 2 * (high - low);
}

function measure(compared: Compared): Observation {
  const { current, reference, values, referenceValues } = compared;
  const seen = shareOf(
    [current.constant === undefined ? largestBin(current, reference) : values, values],
    [largestInReference(reference), referenceValues],
  );
  if (isZeroed(compared)) seen.broken = 'Every row is 0, which is far from any value in the reference.';
  // One bin can hold all the rows and many values.
  if (current.constant === undefined) seen.value = Math.min(seen.value, ALMOST_ALL);
  else seen.detail = 'Every row has the same value.';
  return seen;
}

export const constant: Check = {
  id: 'constant',
  layer: 1,
  subject: 'column',
  unit: 'percentage',
  spans: [1],
  scale: ARCSINE,
  builtIn: {
    matters: ({ usual }) => ({ above: Math.max(usual, ALMOST_ALL) }),
    isHarmless: ({ seen }) => seen.value < 1,
    habitFrom: 0.6,
    blocks: ({ usual }) => usual <= NEARLY_CONSTANT,
  },
  measure: (view, subject) => reading(view, subject, measure, 10),
};
