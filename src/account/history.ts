import type { Result } from '../alerts/result.js';
import type { DayResults } from '../alerts/signals.js';
import { CHECKS, type CheckId } from '../config/catalog.js';
import { addDays, type Day, spanLength, weekday } from '../days/days.js';

/** A value, with the limit that was in force for it. Many are stored for each model, so they have no field names. */
export type Point = [day: Day, value: number, limit?: number, side?: 'above' | 'below'];

/** The recent past of what can alert, oldest first, by `seriesKey`. */
export type History = Record<string, Point[]>;

const DRAWN: readonly CheckId[] = [
  'row_count',
  'null_rate',
  'mean_score',
  'flagged_share',
  'score_psi',
  'psi',
  'estimated',
  'realised',
  'gap',
  'base_rate',
];
const [LATEST_KEPT, WEEKS_KEPT] = [20, 12];
// Long enough for labels to follow their rows by a year.
const FORGOTTEN_AFTER_DAYS = 420;
const SPAN_LENGTHS = [1, 7, 28, 84];
const SUNDAY = 6;
const NOISE = 1e-9;

/** A model has too many columns to keep a series for each, so they share one, of the worst. */
export const isWorstOfMany = (check: CheckId): boolean => CHECKS[check].subject === 'column';

/** A span that the reference's end cut short belongs with the whole ones. */
export const fullLength = (result: Result): number => SPAN_LENGTHS.find((days) => days >= spanLength(result)) ?? 0;

export const seriesKey = (result: Result): string =>
  JSON.stringify([result.check, isWorstOfMany(result.check) ? null : result.subject, fullLength(result)]);

const rounded = (value: number): number => (Math.abs(value) < NOISE ? 0 : Number(value.toPrecision(5)));

export function pointOf({ batches, to, value, limit }: Result): Point {
  const seen: Point = [batches?.to ?? to, rounded(value as number)];
  return limit ? [seen[0], seen[1], rounded(limit.value), limit.side] : seen;
}

const endsWeek = ([day]: Point): boolean => weekday(day) === SUNDAY;

/** A day or a batch that is judged again replaces its point, and those after it. */
function withPoint(points: Point[] = [], point: Point): Point[] {
  return [...points.filter(([day]) => day < point[0]), point];
}

function thinned(points: Point[]): Point[] {
  const oldest = addDays((points.at(-1) as Point)[0], -7 * WEEKS_KEPT);
  return points.filter((point, at) => at >= points.length - LATEST_KEPT || (point[0] > oldest && endsWeek(point)));
}

export const speaksBefore = (a: Result, b: Result): boolean =>
  (Number(a.status === 'breach') - Number(b.status === 'breach') ||
    a.rows - b.rows ||
    (a.severity ?? 0) - (b.severity ?? 0)) > 0;

export function advanceHistory(before: History, { day, results }: DayResults): History {
  const speakers = new Map<string, Result>();
  for (const result of results) {
    const { check, value, segment, rows, status } = result;
    if (!DRAWN.includes(check) || value === null || segment || (rows === 0 && status !== 'breach')) continue;
    const key = seriesKey(result);
    const other = speakers.get(key);
    if (!other || speaksBefore(result, other)) speakers.set(key, result);
  }
  const oldest = addDays(day, -FORGOTTEN_AFTER_DAYS);
  const history = Object.fromEntries(
    Object.entries(before).filter(([, points]) => (points.at(-1)?.[0] ?? '') > oldest),
  );
  for (const [key, result] of speakers) history[key] = thinned(withPoint(before[key], pointOf(result)));
  return history;
}

/** What led up to a reading, which is always the last point: week by week where that reaches further back. */
export function pointsUpTo(history: History, reading: Result): Point[] {
  if (reading.value === null || reading.segment || !DRAWN.includes(reading.check)) return [];
  const points = withPoint(history[seriesKey(reading)], pointOf(reading));
  const isWeekly = !reading.batches && fullLength(reading) > 1 && points.length > LATEST_KEPT + 1;
  return (isWeekly ? points.filter((point) => endsWeek(point) || point === points.at(-1)) : points).slice(-LATEST_KEPT);
}
