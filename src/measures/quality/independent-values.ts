import { median } from 'simple-statistics';
import { memo } from '../../plumbing/memo.js';
import { psiCounts } from '../../profile/bins.js';
import { binsAt } from '../../profile/layout.js';
import { columnAt, type Profile } from '../../profile/profile.js';
import { at, clamp, shares, total } from '../../stats/arrays.js';
import type { View } from '../check.js';
import { type Compared, valuesAt } from '../columns.js';
import type { Baseline } from '../timeline.js';

// The median of a squared normal, which makes the median day stand for the mean one without its broken neighbours.
const MEDIAN_SQUARE = 0.455;

/** The part of a column's variation that all of a day's rows share: 0 for a customer's age, 1 for the weekday. */
const sharedWithinDays = memo(({ layout, days, whole }: Baseline, index: number): number => {
  const sharesBelow = (profile: Profile): number[] => {
    let below = 0;
    return shares(psiCounts(binsAt(layout, index), columnAt(profile, index).counts)).map((share) => (below += share));
  };
  const overall = sharesBelow(whole);
  const variation = total(overall.map((share) => share * (1 - share)));
  const parts = [...days.values()]
    .filter((day) => valuesAt(day, index) > 1)
    .map((day) => {
      const apart = total(sharesBelow(day).map((share, bin) => (share - at(overall, bin)) ** 2));
      return apart / variation - 1 / valuesAt(day, index);
    });
  return parts.length > 1 && variation > 1e-9 ? clamp(median(parts) / MEDIAN_SQUARE, 0, 1) : 0;
});

/**
 * How many separate draws of a column a span holds. By their nature, values that the reference lacks have no history
 * there to show how they come: one by one, or a whole hot day at a time.
 */
export function independentValues({ track, days }: View, { index, values }: Compared): number {
  return values / (1 + (values / days.length - 1) * sharedWithinDays(track.baseline, index));
}
