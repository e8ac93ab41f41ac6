import { addDays, type Day, type Span, spanLength } from '../days/days.js';

const DAYS_PER_STATEMENT = 120;

/** Splits ascending days into unbroken spans of one kind, each within a statement's `budget` of rows. */
export function batches(
  days: Day[],
  budget: number,
  rowsOf: (day: Day) => number,
  kindOf: (day: Day) => unknown,
): Span[] {
  const spans: Span[] = [];
  let rows = 0;
  for (const day of days) {
    const span = spans.at(-1);
    rows += rowsOf(day);
    const follows = span && addDays(span.to, 1) === day && kindOf(span.to) === kindOf(day);
    if (follows && rows <= budget && spanLength(span) < DAYS_PER_STATEMENT) span.to = day;
    else {
      spans.push({ from: day, to: day });
      rows = rowsOf(day);
    }
  }
  return spans;
}
