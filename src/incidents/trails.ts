import type { Result, Verdict } from '../checks/result.js';
import { CHECKS, type CheckId } from '../config/catalog.js';
import { type Day, spanLength } from '../profile/days.js';

/** The last few weeks of daily values behind the alerts, so that a breach can be drawn as it built up. */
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
const DAYS_KEPT = 20;

/** A model has too many columns to keep a trail for each, so they share one, of the worst. */
export const isWorstOfMany = (check: CheckId): boolean => ['column', 'feature'].includes(CHECKS[check].subject);

export const trailKey = (result: Result): string =>
  JSON.stringify([result.check, isWorstOfMany(result.check) ? null : result.subject, spanLength(result)]);

export function advanceTrails(before: Trails, { results }: Verdict): Trails {
  const worst = new Map<string, Result>();
  for (const result of results) {
    if (result.value === null || result.segment || !DRAWN.includes(result.check)) continue;
    const key = trailKey(result);
    if ((result.severity ?? 0) > (worst.get(key)?.severity ?? -1)) worst.set(key, result);
  }
  const advanced = [...worst].map(([key, { to, value }]): [string, Trails[string]] => {
    const earlier = (before[key] ?? []).filter(([day]) => day < to).slice(1 - DAYS_KEPT);
    return [key, [...earlier, [to, Number((value as number).toPrecision(4))]]];
  });
  return { ...before, ...Object.fromEntries(advanced) };
}
