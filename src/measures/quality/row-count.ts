import { median, medianAbsoluteDeviation } from 'simple-statistics';
import { type Cadence, isPeriodic } from '../../config/model.js';
import { addDays, type Day, daysBetween, eachDay, trailing, weekday } from '../../days/days.js';
import { total } from '../../stats/arrays.js';
import type { Check, Reading, View } from '../check.js';
import { rowsOn, type Timeline } from '../timeline.js';
import { peakOn, referenceSpread, referenceVolumes } from './reference-volumes.js';

const COMPARED_BATCHES = 8;
const PERIOD_DAYS: Record<Cadence, number> = { daily: 1, weekdays: 1, weekly: 7, monthly: 31 };
// A day that expects fewer rows can be empty by chance.
const FEWEST_EXPECTED = 10;
const TAIL = { days: 3, share: 0.1 };

/** The earlier days that a day's volume is compared with. */
export function volumeHistory(cadence: Cadence, day: Day): Day[] {
  if (isPeriodic(cadence)) return eachDay(trailing(addDays(day, -1), 4 * PERIOD_DAYS[cadence]));
  return Array.from({ length: COMPARED_BATCHES }, (_, weeks) => addDays(day, -7 * (COMPARED_BATCHES - weeks)));
}

/** A few rows just after a weekly or monthly batch are its tail, and no batch of their own. */
function isTail(timeline: Timeline, day: Day): boolean {
  if (!isPeriodic(timeline.model.cadence)) return false;
  const before = eachDay(trailing(addDays(day, -1), TAIL.days)).map((earlier) => rowsOn(timeline, earlier));
  return rowsOn(timeline, day) < TAIL.share * Math.max(...before);
}

/** Recent batches like this day's, or the reference's where there are too few. An outage does not lower them. */
function usualVolumes(timeline: Timeline, day: Day): number[] {
  const { cadence } = timeline.model;
  const recent = volumeHistory(cadence, day)
    .filter((earlier) => !isTail(timeline, earlier))
    .map((earlier) => rowsOn(timeline, earlier))
    .filter(Boolean);
  if (recent.length >= 3) return recent;
  const alike = referenceVolumes(timeline).filter(([other]) => isPeriodic(cadence) || weekday(other) === weekday(day));
  return [
    ...alike
      .map(([, rows]) => rows)
      .filter(Boolean)
      .slice(-COMPARED_BATCHES),
    ...recent,
  ];
}

/** The longest that the reference went from one batch to the next, up to half a period more than the cadence says. */
function allowedGap(timeline: Timeline, period: number): number {
  const batches = referenceVolumes(timeline).flatMap(([day, rows]) => (rows > 0 ? day : []));
  const gaps = batches.slice(1).map((day, index) => daysBetween(batches[index] as Day, day));
  // A monthly job that keeps to working days moves by up to two.
  const leeway = period === PERIOD_DAYS.monthly && batches.every((day) => weekday(day) < 5) ? 2 : 0;
  return Math.min(Math.max(period + leeway, ...gaps), Math.ceil(1.5 * period));
}

function isMissing(timeline: Timeline, day: Day): boolean {
  const { cadence } = timeline.model;
  if (day < timeline.firstDay || rowsOn(timeline, day) > 0 || (cadence === 'weekdays' && weekday(day) > 4))
    return false;
  const period = PERIOD_DAYS[cadence];
  if (period > 1)
    return eachDay(trailing(day, allowedGap(timeline, period))).every(
      (other) => other >= timeline.firstDay && rowsOn(timeline, other) === 0,
    );
  const usual = usualVolumes(timeline, day);
  // A weekday that had no rows in a reference of two weeks or more is not one on which a batch is due.
  if (usual.length === 0) return referenceVolumes(timeline).length < 14;
  let expected = 0;
  for (
    let empty = day;
    expected < FEWEST_EXPECTED && timeline.known.has(empty) && rowsOn(timeline, empty) === 0;
    empty = addDays(empty, -1)
  ) {
    expected += median(usual);
  }
  return expected >= FEWEST_EXPECTED;
}

function read({ timeline, span }: View): Reading {
  const days = eachDay(span);
  const value = total(days.map((day) => rowsOn(timeline, day)));
  const batches = days
    .filter((day) => rowsOn(timeline, day) > 0 && !isTail(timeline, day))
    .map((day) => usualVolumes(timeline, day).map((rows) => rows * peakOn(timeline, day)));
  if (value === 0) {
    if (!days.some((day) => isMissing(timeline, day))) return { value, rows: value, surprise: 0, exempt: true };
    const usual = usualVolumes(timeline, span.to);
    const baseline = days.length === 1 && usual.length > 0 ? median(usual) : undefined;
    return {
      value,
      rows: value,
      baseline,
      surprise: Number.POSITIVE_INFINITY,
      broken: 'No rows arrived, and a batch was due.',
    };
  }
  const missing = days.filter((day) => isMissing(timeline, day));
  const caution = missing.length > 0 ? `No rows arrived on ${missing.join(', ')}.` : undefined;
  if (batches.length === 0) return { value, rows: value, surprise: 0, exempt: true };
  if (batches.some((usual) => usual.length < 2))
    return { value, rows: value, surprise: Number.POSITIVE_INFINITY, caution };

  const baseline = total(batches.map((usual) => median(usual)));
  const spreads = batches.map((usual) => 1.4826 * medianAbsoluteDeviation(usual.map(Math.log)));
  const spread = Math.hypot(
    Math.max(total(spreads) / spreads.length, referenceSpread(timeline)),
    1 / Math.sqrt(baseline),
  );
  const surprise = Math.abs(Math.log(value / baseline)) / spread;
  return {
    value,
    rows: value,
    baseline,
    surprise,
    caution,
    rule: { below: 0.6 * baseline, above: 2 * baseline, evidence: surprise / 4 },
  };
}

export const rowCount: Check = {
  id: 'row_count',
  spans: [1],
  builtIn: {
    limit:
      'No rows when a batch is due; or under 60% or over 200% of the last eight like batches, and 4 standard deviations out',
    why: 'A missing, partial or doubled batch means that the model acted on the wrong rows, or on none.',
    action: 'Check the scoring job and its input, then run the batch again. Do not retrain.',
  },
  subjects: () => [null],
  read,
};
