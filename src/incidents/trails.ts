import type { Result, Verdict } from '../alerts/result.js';
import { CHECKS, type CheckId } from '../config/catalog.js';
import { type Cadence, isPeriodic } from '../config/model.js';
import { type Day, spanLength } from '../days/days.js';

/** The values of the last few days or batches behind the alerts, so that a breach can be drawn as it built up. */
export type Trails = Record<string, [day: Day, value: number][]>;

const DRAWN: readonly CheckId[] = [
  'row_count',
  'null_rate',
  'mean_score',
  'flagged_share',
  'psi',
  'estimated',
  'realised',
  'gap',
];
const POINTS_KEPT = 20;

const rounded = (value: number): number => Number(value.toPrecision(4));

/** A model has too many columns to keep a trail for each, so they share one, of the worst. */
export const isWorstOfMany = (check: CheckId): boolean => ['column', 'feature'].includes(CHECKS[check].subject);

export const trailKey = (result: Result): string =>
  JSON.stringify([result.check, isWorstOfMany(result.check) ? null : result.subject, spanLength(result)]);

/** Between weekly or monthly batches, a span is empty or holds only what its trail has drawn already. */
function isBetweenBatches({ rows, status, from, value }: Result, trail: Trails[string]): boolean {
  const [day = '', drawn] = trail.at(-1) ?? [];
  return (rows === 0 && status !== 'breach') || (day >= from && drawn === rounded(value as number));
}

export function advanceTrails(before: Trails, { results }: Verdict, cadence: Cadence): Trails {
  const worst = new Map<string, Result>();
  for (const result of results) {
    if (result.value === null || result.segment || !DRAWN.includes(result.check)) continue;
    const key = trailKey(result);
    if ((result.severity ?? 0) > (worst.get(key)?.severity ?? -1)) worst.set(key, result);
  }
  const advanced = [...worst].map(([key, result]): [string, Trails[string]] => {
    const earlier = (before[key] ?? []).filter(([day]) => day < result.to);
    if (isPeriodic(cadence) && isBetweenBatches(result, earlier)) return [key, earlier];
    return [key, [...earlier.slice(1 - POINTS_KEPT), [result.to, rounded(result.value as number)]]];
  });
  return { ...before, ...Object.fromEntries(advanced) };
}
