import type { TotalsByVersion } from '../store/fingerprints.js';
import type { Totals } from '../warehouse/totals.js';

// Sums of doubles differ in their last digits with the order of the rows.
const close = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-11 * Math.max(Math.abs(a), Math.abs(b), 100);

function agree(
  before: TotalsByVersion,
  fresh: TotalsByVersion,
  same: (before: Totals, fresh: Totals) => boolean,
): boolean {
  return (
    before.length === fresh.length &&
    fresh.every(([version, totals], index) => before[index]?.[0] === version && same(before[index][1], totals))
  );
}

const covers = (before: Record<string, number> = {}, fresh: Record<string, number> = {}): boolean =>
  Object.entries(fresh).every(([name, sum]) => close(before[name] ?? Number.NaN, sum));

/** Only the columns just read are compared, so dropping a column today does not rewrite the days that had it. */
export function sameRows(before: TotalsByVersion, fresh: TotalsByVersion): boolean {
  return agree(before, fresh, (a, b) => a.rows === b.rows && a.decisions === b.decisions && covers(a.sums, b.sums));
}

export function sameLabels(before: TotalsByVersion, fresh: TotalsByVersion): boolean {
  return agree(before, fresh, (a, b) => covers(a.outcomes, b.outcomes));
}
