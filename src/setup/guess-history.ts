import { median } from 'simple-statistics';
import type { Cadence } from '../config/model.js';
import { addDays, type Day, daysBetween, later, type Span, spanLength, weekday } from '../days/days.js';

const LONGEST_REFERENCE = 91;
const DAYS_OF_HISTORY = 730;
const YOUNGEST_VERSION_DAYS = 28;

/** From ascending days that have rows. */
export function guessCadence(days: Day[]): Cadence {
  if (days.length < 3) return 'daily';
  const gap = median(days.slice(1).map((day, index) => daysBetween(days[index] as Day, day)));
  if (gap > 20) return 'monthly';
  if (gap > 3) return 'weekly';
  return days.length > 5 && days.every((day) => weekday(day) < 5) ? 'weekdays' : 'daily';
}

/** The oldest whole weeks of recent history, leaving at least half of it to be judged. */
export function guessReference(covered: Span): Span {
  const from = later(covered.from, addDays(covered.to, -DAYS_OF_HISTORY));
  const half = Math.min(LONGEST_REFERENCE, Math.ceil(spanLength({ from, to: covered.to }) / 2));
  return { from, to: addDays(from, (half < 7 ? half : half - (half % 7)) - 1) };
}

/** From a version's ascending days that have rows. Nothing, if it is too young to have been seen working. */
export function guessVersionReference(days: Day[]): Span | undefined {
  const span = { from: days[0] as Day, to: days.at(-1) as Day };
  return spanLength(span) >= YOUNGEST_VERSION_DAYS ? guessReference(span) : undefined;
}
