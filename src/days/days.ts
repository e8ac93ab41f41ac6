import { DateTime } from 'luxon';
import { cached } from '../plumbing/memo.js';

/** A calendar day, as YYYY-MM-DD. */
export type Day = string;

/** Both ends are included. */
export interface Span {
  from: Day;
  to: Day;
}

/** A span of a weekly or monthly model, which people know by the batches in it. */
export interface DatedSpan extends Span {
  batches?: Span & { monthly?: true };
}

export type WindowUnit = 'day' | 'week' | 'month';

export const DAY_MS = 86_400_000;

export function isDay(text: string): boolean {
  return (
    /^\d{4}-\d{2}-\d{2}$/.test(text) && !Number.isNaN(Date.parse(text)) && new Date(text).toISOString().startsWith(text)
  );
}

// A backtest converts the same few hundred days a million times.
const [numbers, names] = [new Map<Day, number>(), new Map<number, Day>()];
const dayNumber = (day: Day): number => numbers.get(day) ?? cached(numbers, day, () => Date.parse(day) / DAY_MS);
const dayName = (number: number): Day =>
  names.get(number) ?? cached(names, number, () => new Date(number * DAY_MS).toISOString().slice(0, 10));

export const addDays = (day: Day, days: number): Day => dayName(dayNumber(day) + days);

export const daysBetween = (from: Day, to: Day): number => dayNumber(to) - dayNumber(from);

/** Monday is 0. */
export const weekday = (day: Day): number => new Date(dayNumber(day) * DAY_MS - DAY_MS).getUTCDay();

export function spanLength({ from, to }: Span): number {
  return daysBetween(from, to) + 1;
}

export function eachDay(span: Span): Day[] {
  const days: Day[] = [];
  for (let number = dayNumber(span.from), last = dayNumber(span.to); number <= last; number++)
    days.push(dayName(number));
  return days;
}

/** From the first of some ascending days to the last. */
export const spanOfDays = (days: Day[]): Span => ({ from: days[0] as Day, to: days.at(-1) as Day });

export function contains(span: Span, day: Day): boolean {
  return day >= span.from && day <= span.to;
}

export function trailing(to: Day, days: number): Span {
  return { from: addDays(to, 1 - days), to };
}

export const earlier = (a: Day, b: Day): Day => (a < b ? a : b);
export const later = (a: Day, b: Day): Day => (a > b ? a : b);

/** The day, Monday-to-Sunday week or calendar month that holds `day`. */
export function windowOf(day: Day, unit: WindowUnit): Span {
  if (unit === 'day') return { from: day, to: day };
  if (unit === 'week') return trailing(addDays(day, 6 - weekday(day)), 7);
  const from = `${day.slice(0, 8)}01`;
  return { from, to: addDays(`${addDays(from, 31).slice(0, 8)}01`, -1) };
}

export function wholeWindows(span: Span, unit: WindowUnit): Span[] {
  const windows: Span[] = [];
  for (let next = windowOf(span.from, unit); next.to <= span.to; next = windowOf(addDays(next.to, 1), unit)) {
    if (next.from >= span.from) windows.push(next);
  }
  return windows;
}

// A named locale spares luxon a slow look-up of the system's.
const inZone = (zone: string): { zone: string; locale: string } => ({ zone, locale: 'en' });

export function dayAt(instant: Date, zone: string): Day {
  return DateTime.fromJSDate(instant, inZone(zone)).toISODate() as Day;
}

export function startOfDay(day: Day, zone: string): Date {
  return DateTime.fromISO(day, inZone(zone)).toJSDate();
}

/** What a clock in `zone` shows at `instant`, as YYYY-MM-DD HH:MM:SS. */
export function wallClock(instant: Date, zone: string): string {
  return DateTime.fromJSDate(instant, inZone(zone)).toFormat('yyyy-MM-dd HH:mm:ss');
}

/** In minutes ahead of UTC. */
export const zoneOffset = (instant: Date, zone: string): number => DateTime.fromJSDate(instant, inZone(zone)).offset;

/** A day is complete, and can be judged, `readyAfterMs` after it ends. */
export function lastCompleteDay(now: Date, clock: { timezone: string; readyAfterMs: number }): Day {
  return addDays(dayAt(new Date(now.getTime() - clock.readyAfterMs), clock.timezone), -1);
}
