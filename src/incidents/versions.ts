import { contains, type Day, daysBetween, type Span } from '../days/days.js';
import { rowsOn, type Timeline } from '../measures/timeline.js';

/** The first batch of a model version. */
export interface Arrival {
  version: string;
  day: Day;
  rows: number;
  /** Its part of that day's rows. */
  share: number;
}

/** Versions that each came soon after the one before. They share one message, which is edited. */
export interface Retrains {
  first: Arrival;
  count: number;
  /** Latest first. */
  recent: Arrival[];
}

// Monthly retrains get a message each. Anything more frequent, even with a fortnight's pause, is routine.
const ROUTINE_WITHIN_DAYS = 21;
const RECENT_KEPT = 5;

/** The versions whose first rows are in the span, oldest first. */
export function arrivalsIn(timeline: Timeline, span: Span): Arrival[] {
  const arrivals = timeline.tracks.flatMap(({ version, days }) => {
    const [day] = [...days.keys()].sort();
    if (!version || day === undefined || !contains(span, day)) return [];
    const rows = days.get(day)?.rows ?? 0;
    return { version, day, rows, share: rows / rowsOn(timeline, day) };
  });
  return arrivals.sort((a, b) => a.day.localeCompare(b.day) || a.version.localeCompare(b.version));
}

export function withArrival(before: Retrains | undefined, arrival: Arrival): Retrains {
  const last = before?.recent[0];
  if (!last || daysBetween(last.day, arrival.day) > ROUTINE_WITHIN_DAYS)
    return { first: arrival, count: 1, recent: [arrival] };
  return { ...before, count: before.count + 1, recent: [arrival, ...before.recent].slice(0, RECENT_KEPT) };
}
