import { CHECKS } from '../config/catalog.js';
import type { Model } from '../config/model.js';
import { addDays, contains, type Day, daysBetween, eachDay, later } from '../days/days.js';
import type { Recheck } from '../history/live-days.js';
import { refreshDays } from '../history/refresh-days.js';
import type { RunOptions, Sources } from '../history/sources.js';
import { needsMatureLabels } from '../measures/registry.js';
import type { Progress } from '../store/model-states.js';

/** A day whose rows or labels have changed since they were judged. Labels are judged on the day that they mature. */
export interface Revision {
  day: Day;
  judgedOn: Day;
}

export interface Rechecked {
  stamps: Progress['stamps'];
  revisions: Revision[];
  /** The earliest judged day that a revision bears on, from which to replay. */
  changedFrom?: Day;
  /** The most days that a label has just been seen to come after its delay. */
  labelsLateBy?: number;
}

const RECENT_DAYS = 3;
// The labels behind a signal can have gone wrong this long before it started.
const LEAD_DAYS = 7;

/** How long a broken batch is watched for a repair, and the furthest back that labels are read again. */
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
  const revisions: Revision[] = [];
  const lag = model.labels?.delayDays ?? 0;
  async function look(days: Day[], recheck: Recheck): Promise<void> {
    if (days.length === 0) return;
    for (const [day, stamp] of await refreshDays(sources, model, days, { ...options, recheck })) {
      const known = before.stamps[day];
      if (known && known.rows !== stamp.rows) revisions.push({ day, judgedOn: day });
      else if (known?.labels && known.labels !== stamp.labels) revisions.push({ day, judgedOn: addDays(day, lag) });
      stamps[day] = stamp;
    }
  }

  const recent = eachDay({ from: later(before.floor, addDays(before.through, 1 - RECENT_DAYS)), to: target });
  const matured = recent.map((day) => addDays(day, -lag)).filter((day) => day in before.stamps || day >= before.floor);
  const isNewDay = target > before.through;
  const onLabels = before.findings.filter(({ breach }) => needsMatureLabels(breach.check));
  // Joining labels is dear, so between two days it is repeated only while an incident may be waiting on their repair.
  const readsLabels = isNewDay || onLabels.length > 0 || before.labelOutage;
  await look(recent, 'full');
  if (readsLabels)
    await look(
      matured.filter((day) => !recent.includes(day)),
      'quick',
    );

  const haveNewLabels = (days: Day[]): Day[] =>
    days.filter((day) => before.stamps[day]?.labels && before.stamps[day].labels !== stamps[day]?.labels);
  const older = Object.keys(before.stamps)
    .filter((day) => day < addDays(recent[0] ?? target, -lag))
    .sort();
  // While labels are missing, all that the signal rests on are read once a day.
  const missing = isNewDay ? onLabels.filter(({ breach }) => CHECKS[breach.check].layer === 1) : [];
  const isSuspect = (day: Day): boolean => missing.some(({ since }) => day >= addDays(since, -lag - LEAD_DAYS));
  // Late labels are followed back for as long as days go on changing.
  for (let days = matured; older.length > 0 && (haveNewLabels(days).length > 0 || older.some(isSuspect)); ) {
    days = older.splice(-RECENT_DAYS);
    await look(days, 'gains');
  }
  // Labels that came with other rows, as after a change of time zone, are not late.
  const [oldestLate] = haveNewLabels(Object.keys(stamps))
    .filter((day) => before.stamps[day]?.rows === stamps[day]?.rows)
    .sort();

  // Reading every feature is dearer: older broken days are read once a day, or when the latest have been repaired.
  await look([...before.blockedDays.slice(-RECENT_DAYS), ...suspects], 'full');
  if (isNewDay || revisions.length > 0) await look(before.blockedDays.slice(0, -RECENT_DAYS), 'full');

  const oldest = addDays(target, -lag - REPAIR_DAYS);
  const judged = revisions.filter(({ judgedOn }) => contains({ from: before.floor, to: before.through }, judgedOn));
  return {
    changedFrom: judged.map(({ judgedOn }) => judgedOn).sort()[0],
    labelsLateBy: oldestLate === undefined ? undefined : daysBetween(addDays(oldestLate, lag), target),
    stamps: Object.fromEntries(Object.entries(stamps).filter(([day]) => day >= oldest)),
    revisions: judged,
  };
}
