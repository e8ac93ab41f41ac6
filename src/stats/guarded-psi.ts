import { probit } from 'simple-statistics';
import { addAt, at, total } from './arrays.js';
import { chiSquareQuantile } from './chi-square-quantile.js';
import { psi } from './psi.js';

export interface GuardedPsi {
  /** PSI without the part that sampling alone produces. */
  effect: number;
  /** Of the effect's square root: that of a normal with the same far tail. */
  rootVariance: number;
}

const LEAST_EXPECTED_ROWS = 5;
const LEAST_CATEGORY_SHARE = 0.01;
const CONFIDENCE = 0.9999;
const NORMAL_TAIL = probit(CONFIDENCE);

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
  const scale = 1 / rows + 1 / referenceRows;
  if (degrees === 0) return { effect: 0, rootVariance: scale };
  const smoothed = psi(
    // The same share on both sides, or a group that the reference lacks would count by how large the reference is.
    before.map((count) => count + 0.5 * Math.max(1, referenceRows / rows)),
    after.map((count) => count + 0.5),
  );
  return {
    effect: smoothed - degrees * scale,
    rootVariance: (scale * (chiSquareQuantile(CONFIDENCE, degrees) - degrees)) / NORMAL_TAIL ** 2,
  };
}
