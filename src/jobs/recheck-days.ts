import { needsMatureLabels } from '../checks/registry.js';
import type { Model } from '../config/model.js';
import { refreshDays } from '../monitor/refresh-days.js';
import type { RunOptions, Sources } from '../monitor/sources.js';
import { addDays, type Day, eachDay, later } from '../profile/days.js';
import type { Progress } from '../store/model-states.js';

export interface Rechecked {
  stamps: Progress['stamps'];
  /** Days that were judged on data that has since changed. */
  revised: Day[];
}

const RECENT_DAYS = 3;

/** How long a broken batch is watched for a repair. */
export const REPAIR_DAYS = 35;

/** Scans the days up to `target` that are new, and finds the judged ones that have changed, `suspects` included. */
export async function recheckDays(
  sources: Sources,
  model: Model,
  before: Pick<Progress, 'floor' | 'through' | 'stamps' | 'blockedDays' | 'findings' | 'labelOutage'>,
  target: Day,
  suspects: Day[],
  options: RunOptions,
): Promise<Rechecked> {
  const stamps = { ...before.stamps };
  const revised = new Set<Day>();
  const lag = model.labels?.delayDays ?? 0;
  async function look(days: Day[], recheck: 'quick' | 'full'): Promise<void> {
    if (days.length === 0) return;
    for (const [day, stamp] of await refreshDays(sources, model, days, { ...options, recheck })) {
      const known = before.stamps[day];
      if (known && known.rows !== stamp.rows) revised.add(day);
      // A day's labels are judged on the day that they mature.
      else if (known?.labels && known.labels !== stamp.labels) revised.add(addDays(day, lag));
      stamps[day] = stamp;
    }
  }

  const recent = eachDay({ from: later(before.floor, addDays(before.through, 1 - RECENT_DAYS)), to: target });
  const matured = recent.map((day) => addDays(day, -lag)).filter((day) => day in before.stamps || day >= before.floor);
  // Joining labels is dear, so between two days it is repeated only while an incident may be waiting on their repair.
  const awaitsLabels = before.labelOutage || before.findings.some(({ breach }) => needsMatureLabels(breach.check));
  const readsLabels = target > before.through || awaitsLabels;
  await look([...new Set([...(readsLabels ? matured : []), ...recent])], 'quick');
  // So is reading every feature: older broken days are read once a day, or when the latest have been repaired.
  await look([...before.blockedDays.slice(-RECENT_DAYS), ...suspects], 'full');
  if (target > before.through || revised.size > 0) await look(before.blockedDays.slice(0, -RECENT_DAYS), 'full');

  const oldest = addDays(target, -Math.max(lag + RECENT_DAYS, REPAIR_DAYS));
  return {
    stamps: Object.fromEntries(Object.entries(stamps).filter(([day]) => day >= oldest)),
    revised: [...revised].filter((day) => day >= before.floor && day <= before.through).sort(),
  };
}
