import { addAt, at, total } from './arrays.js';
import { chiSquareQuantile } from './chi-square-quantile.js';
import { psi } from './psi.js';

export interface GuardedPsi {
  /** PSI without the part that sampling alone produces. */
  effect: number;
  beyondChance: boolean;
  /** PSI as a multiple of what sampling alone would give. */
  dispersion: number;
}

const LEAST_EXPECTED_ROWS = 5;
const LEAST_CATEGORY_SHARE = 0.01;
const CONFIDENCE = 0.9999;

/**
 * On few rows an empty bin alone takes PSI past 0.2. This merges bins, in the order given, until each group expects
 * five rows, and compares the result with its chance distribution, (1/n + 1/m)·χ²(groups − 1).
 */
export function guardedPsi(reference: readonly number[], current: readonly number[], categorical: boolean): GuardedPsi {
  const [referenceRows, rows] = [total(reference), total(current)];
  const leastShare = Math.max(
    LEAST_EXPECTED_ROWS / Math.min(rows, referenceRows),
    categorical ? LEAST_CATEGORY_SHARE : 0,
  );
  const before = [0];
  const after = [0];
  let novel = 0;
  reference.forEach((count, bin) => {
    if (count === 0) {
      novel += at(current, bin);
      return;
    }
    if (at(before, before.length - 1) >= leastShare * referenceRows) {
      before.push(0);
      after.push(0);
    }
    addAt(before, before.length - 1, count);
    addAt(after, after.length - 1, at(current, bin));
  });
  if (before.length > 1 && at(before, before.length - 1) < leastShare * referenceRows) {
    addAt(before, before.length - 2, before.pop() as number);
    addAt(after, after.length - 2, after.pop() as number);
  }
  // Bins that the reference left empty form a group of their own, or a constant that changes value would go unseen.
  if (novel >= LEAST_EXPECTED_ROWS) {
    before.push(0);
    after.push(novel);
  } else addAt(after, after.length - 1, novel);

  const degrees = before.length - 1;
  if (degrees === 0) return { effect: 0, beyondChance: false, dispersion: 1 };
  const smoothed = psi(
    before.map((count) => count + 0.5),
    after.map((count) => count + 0.5),
  );
  const scale = 1 / rows + 1 / referenceRows;
  return {
    dispersion: smoothed / (degrees * scale),
    effect: smoothed - degrees * scale,
    beyondChance: smoothed > scale * chiSquareQuantile(CONFIDENCE, degrees),
  };
}
