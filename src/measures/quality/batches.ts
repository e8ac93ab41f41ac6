import { median } from 'simple-statistics';
import { type Cadence, isPeriodic } from '../../config/model.js';
import { addDays, type Day, daysBetween, eachDay, trailing, weekday } from '../../days/days.js';
import { memo } from '../../plumbing/memo.js';
import { total } from '../../stats/arrays.js';
import { rowsOn, type Timeline } from '../timeline.js';

const LIKE_WEEKS = 8;
const PERIOD_DAYS: Record<Cadence, number> = { daily: 1, weekdays: 1, weekly: 7, monthly: 31 };
// A day that expects fewer rows can be empty by chance.
const FEWEST_EXPECTED = 10;
const TAIL = { days: 3, share: 0.1 };

/** Each day of the references that are periods of the predictions, in order, with its rows. */
const referenceRows = memo(({ tracks }: Timeline): Map<Day, number> => {
  const baselines = [...new Set(tracks.map((track) => track.baseline))].filter(({ ownSource }) => !ownSource);
  const days = [...new Set(baselines.flatMap(({ span }) => (span ? eachDay(span) : [])))].sort();
  return new Map(days.map((day) => [day, total(baselines.map((baseline) => baseline.days.get(day)?.rows ?? 0))]));
});

export const rowsEver = (timeline: Timeline, day: Day): number =>
  rowsOn(timeline, day) || (referenceRows(timeline).get(day) ?? 0);

/** A few rows just after a weekly or monthly batch are its tail, and no batch of their own. */
export function isTail(timeline: Timeline, day: Day): boolean {
  if (!isPeriodic(timeline.model.cadence)) return false;
  const before = eachDay(trailing(addDays(day, -1), TAIL.days)).map((earlier) => rowsEver(timeline, earlier));
  return rowsEver(timeline, day) < TAIL.share * Math.max(...before);
}

const likeDaysBefore = (day: Day): Day[] =>
  Array.from({ length: LIKE_WEEKS }, (_, weeks) => addDays(day, -7 * (weeks + 1)));

/** The median rows of some days. Holidays, and weeks in which nothing came at all, say nothing of a weekday. */
function usualOn(timeline: Timeline, days: Day[]): number | undefined {
  const wasRunning = (day: Day): boolean => eachDay(trailing(day, 7)).some((one) => rowsEver(timeline, one) > 0);
  const rows = days.filter((day) => !timeline.calendar(day) && wasRunning(day)).map((day) => rowsEver(timeline, day));
  return rows.length > 0 ? median(rows) : undefined;
}

/** What a daily model usually has on this weekday. An outage does not lower it. */
export function usualRows(timeline: Timeline, day: Day): number | undefined {
  const recent = usualOn(timeline, likeDaysBefore(day));
  const alike = [...referenceRows(timeline).keys()].filter((other) => weekday(other) === weekday(day));
  return recent || (usualOn(timeline, alike) ?? recent);
}

/** The longest that the reference went from one batch to the next, up to half a period more than the cadence says. */
function allowedGap(timeline: Timeline, period: number): number {
  const batches = [...referenceRows(timeline)].flatMap(([day, rows]) => (rows > 0 ? day : []));
  const gaps = batches.slice(1).map((day, index) => daysBetween(batches[index] as Day, day));
  // A monthly job that keeps to working days moves by up to two.
  const leeway = period === PERIOD_DAYS.monthly && batches.every((day) => weekday(day) < 5) ? 2 : 0;
  return Math.min(Math.max(period + leeway, ...gaps), Math.ceil(1.5 * period));
}

export function isMissing(timeline: Timeline, day: Day): boolean {
  const { model, firstDay, calendar, known } = timeline;
  const isHoliday = (one: Day): boolean => calendar(one)?.kind === 'holiday';
  const isEmpty = (one: Day): boolean => one >= firstDay && rowsEver(timeline, one) === 0;
  if (!isEmpty(day) || isHoliday(day) || (model.cadence === 'weekdays' && weekday(day) > 4)) return false;
  const period = PERIOD_DAYS[model.cadence];
  if (period > 1) {
    // A batch that was due on a holiday may come the day after, or wait for its next turn.
    const gap = allowedGap(timeline, period);
    const isLate = (to: Day): boolean => eachDay(trailing(to, gap)).every(isEmpty);
    const dueOn = eachDay(trailing(day, period)).find(isLate);
    return isLate(day) && !(isHoliday(dueOn as Day) && !isLate(addDays(dueOn as Day, -1)));
  }
  const usual = usualRows(timeline, day);
  if (!usual) return usual === undefined;
  let expected = usual;
  for (let empty = addDays(day, -1); expected < FEWEST_EXPECTED && known.has(empty) && isEmpty(empty); ) {
    [expected, empty] = [expected + usual, addDays(empty, -1)];
  }
  return expected >= FEWEST_EXPECTED;
}

/** A day's rows by model version, the oldest version first. */
const rowsByVersion = ({ tracks }: Timeline, day: Day): number[] =>
  tracks.flatMap(({ days }) => days.get(day)?.rows ?? []);

const served = memo((_timeline: Timeline) => new Map<Day, number>());

/**
 * A day's rows, less those of versions that run in the shadow of an older one. Such a version adds to the rows, where
 * one that takes traffic leaves their total as it was.
 */
export function rowsServed(timeline: Timeline, day: Day): number {
  const versions = rowsByVersion(timeline, day);
  if (versions.length < 2) return rowsEver(timeline, day);
  const known = served(timeline).get(day);
  if (known !== undefined) return known;
  const earlier = isPeriodic(timeline.model.cadence) ? eachDay(trailing(addDays(day, -1), 70)) : likeDaysBefore(day);
  const alike = earlier.map((one) => rowsServed(timeline, one)).filter(Boolean);
  const totals = versions.map((_, last) => total(versions.slice(0, last + 1))).reverse();
  const miss = (rows: number): number => (alike.length > 0 ? Math.abs(Math.log(rows / median(alike))) : 0);
  const rows = totals.reduce((best, other) => (miss(other) < miss(best) ? other : best));
  served(timeline).set(day, rows);
  return rows;
}
